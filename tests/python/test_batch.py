"""One question, asked of many traces."""

import multiprocessing
import sys
import threading
import weakref
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from runs import app_run, numbered_traces

import zonetrace

COUNT = "select count(*) n from event"


@pytest.fixture
def paths(tmp_path):
    return numbered_traces(tmp_path, 3)


def test_files_folders_and_patterns_give_rows_in_order(tmp_path):
    paths = numbered_traces(tmp_path / "a", 30)
    for given in [paths, iter(paths), tmp_path, f"{tmp_path}/**/*.txt"]:
        assert list(zonetrace.batch(given, COUNT)) == [(str(path), n + 1) for n, path in enumerate(paths)]


def test_sql_takes_parameters_and_filters(paths):
    result = zonetrace.batch(paths, "select count(*) * :by n from event", {"by": 10}, to="+1.5s")
    assert result["n"].tolist() == [10, 20, 20]


def test_generators_of_parameters_and_names_serve_every_file(paths):
    result = zonetrace.batch(paths, "select count(*) * ? n from event", iter([10]), name=iter(["tick"]))
    assert result["n"].tolist() == [10, 20, 30]


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda trace: trace.events()[["id"]], {"id": [0, 0, 1]}),
        (lambda trace: trace.events()[["id"]][-1], {"id": [0, 1]}),
        (lambda trace: trace.events().to_pandas()[["id"]], {"id": [0, 0, 1]}),
        (lambda trace: trace.events().to_pandas().groupby("cpu").id.max(), {"cpu": [0, 0], "id": [0, 1]}),
        (lambda trace: trace.events().to_pandas().agg({"id": ["max"]}), {"index": ["max"] * 2, "id": [0, 1]}),
        (
            lambda trace: trace.events().to_pandas().groupby("cpu").agg({"id": ["max"]}),
            {"cpu": [0, 0], "id_max": [0, 1]},
        ),
        (lambda trace: {"id": trace.events()["id"], "a": "x"}, {"id": [0, 0, 1], "a": ["x"] * 3}),
        (lambda trace: [{f"c{len(trace.events())}": 1}], {"c1": [1, None], "c2": [None, 1]}),
        (lambda trace: trace.events()["id"].mean(), {"value": [0, 0.5]}),
        (lambda trace: np.int64(7) if len(trace.events()) > 1 else None, {"value": [7]}),
    ],
)
def test_a_function_may_give_rows_in_any_shape(paths, function, expected):
    columns = zonetrace.batch(paths[:2], function).to_dict()
    assert list(columns)[0] == "trace" and {**columns, "trace": 0} == {**expected, "trace": 0}


@pytest.mark.parametrize(
    "shape",
    [
        lambda table: table["value"],
        lambda table: {"value": table["value"]},
        lambda table: [table["value"].max(), table["value"][1:].max()],
        lambda table: table.to_pandas(),
        lambda table: list(table.to_pandas()["value"]),
    ],
)
def test_null_stays_null_in_any_shape(paths, shape):
    result = zonetrace.batch(paths[0], lambda _: shape(zonetrace.Table({"value": [2**62 + 1, None]})))
    assert result.to_dict()["value"] == [2**62 + 1, None]


def test_a_bad_file_costs_only_its_own_rows(paths, tmp_path):
    paths[1].write_bytes(b"\0junk")
    with pytest.warns(zonetrace.BatchWarning, match="2 files failed: .*001.txt"):
        result = zonetrace.batch([*paths, tmp_path / "gone"], COUNT)
    assert result["n"].tolist() == [1, 3]
    assert list(result.failures) == [str(paths[1]), str(tmp_path / "gone")]
    assert "2 files failed" in repr(result)


def test_so_does_a_function_that_fails_on_one(paths):
    with pytest.warns(zonetrace.BatchWarning, match="ZeroDivisionError"):
        result = zonetrace.batch(paths, lambda trace: 2 / (len(trace.events()) - 1))
    assert result["value"].tolist() == [2, 1]


def test_lossy_traces_give_one_warning(paths):
    for path in paths[1:]:
        path.write_bytes(app_run(lossy=True))
    with pytest.warns(zonetrace.TraceWarning, match="2 files may give wrong answers") as caught:
        result = zonetrace.batch(paths, COUNT)
    assert (len(caught), len(result), list(result.warnings)) == (1, 3, [str(path) for path in paths[1:]])


def test_what_works_on_no_file_raises(paths):
    with pytest.raises(zonetrace.Error, match="^SQL: no such table: evnt"):
        zonetrace.batch(["never read"], "select * from evnt")
    with pytest.raises(zonetrace.Error, match="(?s)none worked.*Traceback.*no attribute 'evnts'"):
        zonetrace.batch(paths, lambda trace: trace.evnts())
    with pytest.raises(zonetrace.ArgumentError, match="no files"):
        zonetrace.batch([], COUNT)


def test_no_more_traces_are_alive_than_jobs(tmp_path):
    alive = weakref.WeakSet()

    def count_alive(trace):
        alive.add(trace)
        return len(alive)

    assert zonetrace.batch(numbered_traces(tmp_path, 30), count_alive, jobs=2)["value"].max() <= 2


def test_progress(paths, capsys, monkeypatch):
    seen = []
    zonetrace.batch(paths, COUNT, progress=lambda *counts: seen.append(counts))
    assert seen == [(1, 3), (2, 3), (3, 3)]
    monkeypatch.setattr("zonetrace._progress.FIRST_DRAWING_AFTER", 0)
    zonetrace.batch(paths, COUNT)
    assert capsys.readouterr().err == ""
    zonetrace.batch(paths, COUNT, progress=True)
    drawn = capsys.readouterr().err
    assert "33% 1 of 3 traces" in drawn and drawn.endswith(" \r")


def test_progress_runs_on_the_calling_thread_and_can_end_the_batch(paths):
    def give_up(done, total):
        raise InterruptedError(threading.current_thread().name)

    with pytest.raises(InterruptedError, match="MainThread"):
        zonetrace.batch(paths, COUNT, progress=give_up)


def test_a_function_that_exits_ends_the_batch(paths):
    with pytest.raises(SystemExit):
        zonetrace.batch(paths, lambda trace: sys.exit(3))


def test_a_relative_path_names_its_rows_and_its_failure(paths, monkeypatch):
    monkeypatch.chdir(paths[0].parent)
    paths[0].rename("-")
    for executor in [None, ThreadPoolExecutor(1)]:
        with pytest.warns(zonetrace.BatchWarning):
            result = zonetrace.batch(["-", "gone"], lambda trace: trace.name, executor=executor)
        assert (list(result), result.failures) == ([("-", "-")], {"gone": "No such file or directory"})


def test_what_an_executor_drops_is_run_again_but_only_once(paths):
    class Dropping(ThreadPoolExecutor):
        def submit(self, *call):
            return super().submit(*([int, "dropped"] if next(drops) else call))

    with Dropping() as executor:
        drops = iter([False, True, False, False])
        assert zonetrace.batch(paths, COUNT, executor=executor)["n"].tolist() == [1, 2, 3]
        drops = iter([False, True, False, True])
        with pytest.raises(ValueError, match="dropped"):
            zonetrace.batch(paths, COUNT, executor=executor)


def test_a_function_runs_on_the_executors_own_thread(paths):
    own = threading.local()
    with ThreadPoolExecutor(2, initializer=lambda: setattr(own, "value", 7)) as executor:
        assert zonetrace.batch(paths, lambda _: own.value, executor=executor)["value"].tolist() == [7] * 3


def test_any_executor_will_do(paths):
    for executor in [ThreadPoolExecutor(2), ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))]:
        with executor:
            assert zonetrace.batch(paths, COUNT, executor=executor)["n"].tolist() == [1, 2, 3]
