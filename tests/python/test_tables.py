"""A result as arrays, rows, a data frame, Arrow and text."""

import ctypes
import gc
import pickle
from html.parser import HTMLParser

import numpy as np
import pytest
from running import EXAMPLE, run

import zonetrace

# No double holds this.
LATE = 2**62 + 1
CELLS = {"ts": [LATE, 2, 3], "dur": [LATE, None, 0], "share": [0.5, None, 2], "name": ["é", None, ""]}


@pytest.fixture
def table():
    return zonetrace.Table(CELLS)


def test_numbers_are_exact_and_null_stays_apart(table):
    assert {name: table[name].tolist() for name in table.columns} == CELLS
    assert [table[name].dtype for name in table.columns] == [np.int64, np.int64, np.float64, object]
    assert type(table["ts"]) is np.ndarray
    assert table["dur"].sum() == LATE


def test_a_column_of_mixed_kinds_keeps_each_cell():
    cells = {"words": [1, "a", None], "numbers": [LATE, 0.5, None]}
    table = zonetrace.Table(cells)
    assert {name: table[name].tolist() for name in cells} == table.to_pandas().to_dict("list") == cells


def test_an_array_is_no_copy_cannot_change_and_outlives_its_trace():
    events = zonetrace.load(EXAMPLE.read_bytes()).events()
    expected, times = [row.ts for row in events], events["ts"]
    assert not times.flags.owndata and np.shares_memory(times, events["ts"])
    with pytest.raises(ValueError, match="read-only"):
        times[0] = 0
    del events
    gc.collect()
    zonetrace.load(EXAMPLE).events()["id"]
    assert times.tolist() == expected


def test_rows_are_tuples_with_names(trace):
    [row] = trace.query("select 1 count, null b, count(*), 'x' b from cpu")
    assert row == (1, None, 4, "x")
    assert (row.count, row["count(*)"], row[-1]) == (1, 4, "x")
    assert dict(row) == {"count": 1, "b": None, "count(*)": 4, "b:2": "x"}
    assert pickle.loads(pickle.dumps(row)).count == 1
    with pytest.raises(AttributeError, match="the columns are: count b"):
        _ = row.c


def test_indexing(table):
    assert table[-1].ts == 3
    assert "dur" in table and "when" not in table and table[1] in table
    assert table[::-1][:2][["name", "ts"]].to_dict() == {"name": ["", None], "ts": [3, 2]}
    assert table[table["dur"] >= 0]["ts"].tolist() == [LATE, 3]
    assert table[table.to_pandas().dur >= 0]["ts"].tolist() == [LATE, 3]
    assert table[np.argsort(table["ts"])]["ts"].tolist() == [2, 3, LATE]
    for key, error in [(3, IndexError), ([3], IndexError), ("when", KeyError), (0.5, TypeError)]:
        with pytest.raises(error):
            table[key]


def test_a_data_frame_has_categories_and_exact_nullable_integers(table):
    frame = table.to_pandas()
    assert list(map(str, frame.dtypes)) == ["int64", "Int64", "float64", "category"]
    assert frame.astype(object).where(frame.notna(), None).to_dict("list") == CELLS
    frame.loc[0, "ts"] = 0
    assert table["ts"][0] == table.to_pandas()["ts"][0] == LATE


def test_a_long_table_is_gathered_whole(trace):
    count = 300_000
    numbers = f"with t(n) as (select 0 union all select n + 1 from t limit {count})"
    frame = trace.query(f"{numbers} select n, nullif(n, 7) gap, 'w' || (n % 5000) name from t").to_pandas()
    assert frame["n"].tolist() == list(range(count))
    assert frame.index[frame["gap"].isna()].tolist() == [7]
    assert frame["name"].tolist() == [f"w{n % 5000}" for n in range(count)]


def test_no_rows_keep_their_types_and_say_why(trace):
    nothing = trace.sched(thread="Audio Mixr")
    assert [str(kind) for kind in nothing.to_pandas().dtypes[["ts", "thread_name"]]] == ["int64", "category"]
    assert "Audio Mixer" in repr(nothing)


@pytest.mark.parametrize("rows", ["", "where 0"])
def test_a_column_has_its_type_under_any_name_and_with_no_rows(trace, rows):
    found = trace.query(f"select name as n, ts as name, depth as detail from slice {rows}")
    assert bool(len(found)) == (not rows)
    for table in [found, pickle.loads(pickle.dumps(found))]:
        assert [table[name].dtype for name in table.columns] == [object, np.int64, np.int64]
        assert list(map(str, table.to_pandas().dtypes)) == ["category", "int64", "int64"]
        assert arrow_formats(table) == [b"U", b"l", b"l"]


def test_an_aggregate_with_no_rows_is_as_it_would_be_with_some(trace):
    sql = "select count(*), sum(depth), min(name) from slice where {} group by utid"
    some, none = (list(map(str, trace.query(sql.format(rows)).to_pandas().dtypes)) for rows in "10")
    assert some == none == ["int64", "int64", "category"]


def test_every_table_declares_its_types(trace):
    """So a script still works on a trace that has, say, no frames."""
    bare = zonetrace.load(b"a-1 [000] 1.0: tick: x\n")
    for name in trace.table_names():
        assert "any" not in declared_types(bare.table(name)).values(), name
        assert declared_types(bare.table(name)) == declared_types(trace.table(name)), name
    for table in [
        trace.hotspots(),
        zonetrace.diff(trace, trace),
        zonetrace.cpu(),
        zonetrace.Profiler().paths(),
    ]:
        assert "any" not in declared_types(table).values()


def declared_types(table):
    return table.__reduce__()[1][3]


def arrow_formats(table):
    """Read through the C stream interface, so that no Arrow library is needed."""
    pointer_of = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_void_p), ctypes.py_object, ctypes.c_char_p)
    capsule = table.__arrow_c_stream__()
    stream = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"arrow_array_stream")
    schema = (ctypes.c_void_p * 9)()
    assert ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(stream[0])(stream, schema) == 0
    children = ctypes.cast(schema[5], ctypes.POINTER(ctypes.POINTER(ctypes.c_char_p)))
    formats = [children[place][0] for place in range(schema[4])]
    ctypes.CFUNCTYPE(None, ctypes.c_void_p)(schema[7])(schema)
    return formats


def test_stray_bytes_in_a_name_become_replacement_characters():
    threads = zonetrace.load(b"caf\xe9-1 [000] 1.0: tick: x\n").threads()
    assert threads[0].name == threads["name"][0] == threads.to_pandas()["name"][0] == "caf\ufffd"


def test_text_is_the_commands(trace, tmp_path):
    trace.sched().save(tmp_path / "rows.CSV")
    expected = run("sched", EXAMPLE, "--format", "csv")[0]
    assert (tmp_path / "rows.CSV").read_text() == trace.sched().to_string("csv") == expected


def test_a_long_table_prints_its_ends(trace):
    lines = repr(trace.events()[["ts", "name"]]).splitlines()
    assert (len(lines), lines[11], lines[-1]) == (23, "...", "167 rows")
    assert lines[1].split() == ["5120.000000", "sched_switch"]


def test_in_a_notebook_text_stays_text():
    class Reader(HTMLParser):
        texts = []
        handle_data = texts.append

    table = zonetrace.Table({"<b>": ["<script>&"], "dur": [1_500_000]}, {"dur": "duration"}, ["<i>"])
    Reader().feed(table._repr_html_())
    assert Reader.texts == ["<b>", "dur", "<script>&", "1.50 ms", "1 row", "note: <i>"]


def test_a_pickled_table_is_the_same(trace):
    assert repr(pickle.loads(pickle.dumps(trace.slices()))) == repr(trace.slices())


def test_pyarrow_takes_a_table(table, trace):
    pyarrow = pytest.importorskip("pyarrow", minversion="15")
    for each in [table, table[:0], trace.events(), trace.slices()]:
        taken = pyarrow.table(each)
        taken.validate(full=True)
        assert taken.to_pydict() == each.to_dict()


def test_polars_takes_a_table(table):
    polars = pytest.importorskip("polars")
    assert polars.DataFrame(table).to_dict(as_series=False) == CELLS


def test_duckdb_takes_a_table(trace):
    duckdb = pytest.importorskip("duckdb")
    sched = trace.sched()  # noqa: F841 (DuckDB finds it by its name)
    sql = "select thread_name, sum(dur), count(dur), max(ts) from sched group by 1 order by 1"
    assert duckdb.sql(sql).fetchall() == list(trace.query(sql))
