"""Loading, and asking one trace."""

import gzip
import io
import json
import os
import signal
import subprocess
import sys
import threading
import zipfile
from datetime import timedelta

import pytest
from running import EXAMPLE, ROOT, SHARED, run
from runs import app_run

import zonetrace

ENDLESS = "with t(n) as (select 1 union all select n from t) select max(n) from t"


def printed(*arguments):
    return json.loads(run(*arguments, "--format", "json")[0])


def dicts(table):
    return [dict(row) for row in table]


def test_every_kind_of_source_gives_the_same_rows(trace):
    text = EXAMPLE.read_bytes()
    packed = gzip.compress(text)
    with EXAMPLE.open("rb") as binary, EXAMPLE.open() as decoded:
        sources = [str(EXAMPLE), text, packed, bytearray(text), memoryview(text), binary, decoded]
        for source in [*sources, io.StringIO(text.decode()), gzip.GzipFile(fileobj=io.BytesIO(packed))]:
            assert dicts(zonetrace.load(source).events()) == dicts(trace.events())


def test_member_picks_a_trace_of_an_archive(trace):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("app.txt", app_run())
        members.write(EXAMPLE, "player.txt")
    assert len(zonetrace.load(archive.getvalue(), member="play*").events()) == len(trace.events())
    assert len(zonetrace.load(archive.getvalue(), member="app.txt").events()) == 42


@pytest.mark.parametrize(
    ("command", "keywords"),
    [
        *[(name, {}) for name in ("processes", "threads", "events", "sched", "states", "slices", "counters")],
        *[(name, {}) for name in ("why", "frames", "startups", "hotspots")],
        ("events --thread Audio* --thread 4121 --cpu 0-1,3", {"thread": ["Audio*", 4121], "cpu": ["0-1", 3]}),
        ("sched --process com.example.player", {"process": "com.example.player"}),
        ("sched --from +2ms --to 5120.02", {"from_": timedelta(milliseconds=2), "to": 5120.02}),
        ("sched --from 5120.004040 --to +5ms", {"from_": 5_120_004_040_000, "to": "+5ms"}),
        ("why --name layout --typical", {"name": "layout", "typical": True}),
        ("why --slice 2 --chain", {"slice": 2, "chain": True}),
        ("frames --budget 2ms --stats", {"budget": "2ms", "stats": True}),
        ("startups --phases", {"phases": True}),
        ("hotspots --view bottom-up --by-thread", {"view": "bottom-up", "by_thread": True}),
    ],
)
def test_a_method_gives_what_its_command_prints(trace, command, keywords):
    name, *flags = command.split()
    rows = dicts(getattr(trace, name)(**keywords))
    assert rows and rows == printed(name, EXAMPLE, *flags)


def test_any_table_is_reached_by_its_name(trace):
    for name in trace.table_names():
        assert trace.table(name).columns == trace.query(f"select * from {name}").columns


def test_a_tables_own_method_gives_its_columns(trace):
    others = {
        "process": trace.processes,
        "thread_state": trace.states,
        "why_chain": lambda: trace.why(chain=True),
        "why_typical": lambda: trace.why(typical=True),
        "frame_stats": lambda: trace.frames(stats=True),
        "binder_stats": lambda: trace.binder_calls(stats=True),
        "lock_stats": lambda: trace.lock_waits(stats=True),
        "startup_phase": lambda: trace.startups(phases=True),
    }
    for name in trace.table_names():
        method = others.get(name) or getattr(trace, name, None) or getattr(trace, f"{name}s", None)
        assert method is None or method().columns == trace.query(f"select * from {name}").columns


def test_pages_print_as_on_the_command_line(trace):
    assert f"{trace.summary()}\n" == run("summary", EXAMPLE)[0]
    assert dicts(trace.summary().findings) == printed("summary", EXAMPLE)["findings"]
    assert dicts(trace.summary().headline) == printed("summary", EXAMPLE)["headline"]
    assert f"{trace.explain(name='layout')}\n" == run("why", EXAMPLE, "--name", "layout")[0]


def test_memory_power_and_packages_are_the_commands_tables():
    path = ROOT / "tests/fuzz/inputs/perfetto/polls.pftrace"
    polls = zonetrace.load(path)
    assert dicts(polls.summary().sections) == printed("summary", path)["sections"] != []
    assert dicts(polls.power_rails()) == printed("query", path, "select * from power_rail") != []
    assert dicts(polls.process_memory()) == printed("query", path, "select * from process_memory") != []
    assert dicts(polls.packages()) == printed("query", path, "select * from package") != []


def test_cpu_is_the_commands_table():
    for flags, keywords in [([], {}), (["--caches"], {"caches": True}), (["--features"], {"features": True})]:
        assert dicts(zonetrace.cpu(**keywords)) == printed("cpu", *flags)


def test_cpu_reads_a_compressed_dump(tmp_path):
    dump = ROOT / "tests/promises/0.1/stored/phone-v1.tar"
    (tmp_path / "cpu.tar.gz").write_bytes(gzip.compress(dump.read_bytes()))
    assert dicts(zonetrace.cpu(tmp_path / "cpu.tar.gz")) == dicts(zonetrace.cpu(dump))


def test_tuner_is_the_commands_table():
    saved = ROOT / "tests/promises/0.1/stored/tuner.json"
    assert dicts(zonetrace.tuner(saved)) == printed("tuner", saved) != []
    with pytest.raises(zonetrace.Error, match="^the input: it is no tuner"):
        zonetrace.tuner(b"{}")


def test_parameters_stay_values(trace):
    values = ["'; drop table slice --", 2**63 - 1, 0.5, None, trace.events()["ts"][0]]
    assert list(trace.query("select ?, ?, ?, ?, ?", values)[0]) == values
    assert trace.query("select :b - :a + :b", {"a": 1, "b": 5})[0] == (9,)
    for sql, wrong in [("select ?", []), ("select 1", [1]), ("select :a", {"b": 1}), ("select ?", {"a": 1})]:
        with pytest.raises(zonetrace.ArgumentError):
            trace.query(sql, wrong)
    with pytest.raises(TypeError, match=r"write \['ab'\]"):
        trace.query("select ?, ?", "ab")


def test_views_last_and_filters_narrow_the_tables(trace):
    trace.query("create view mixes as select * from slice where name = 'mix'")
    assert len(trace.query("select * from mixes")) == 3
    assert trace.query("select distinct cpu from sched", cpu=2).to_dict() == {"cpu": [2]}


@pytest.mark.parametrize(
    ("ask", "words", "status"),
    [
        (lambda _: zonetrace.load("gone.txt"), ["sched", "gone.txt"], 1),
        (lambda _: zonetrace.load(__file__), ["sched", __file__], 1),
        (lambda trace: trace.query("select nothing_"), ["query", EXAMPLE, "select nothing_"], 1),
        (lambda trace: trace.sched(to="soon"), ["sched", EXAMPLE, "--to", "soon"], 2),
    ],
)
def test_errors_have_the_commands_messages(trace, ask, words, status):
    with pytest.raises(zonetrace.Error) as caught:
        ask(trace)
    assert f" {caught.value}\n" in run(*words, status=status)[1]
    assert isinstance(caught.value, ValueError) == (status == 2)


def test_slips_are_named(trace):
    with pytest.raises(FileNotFoundError, match="give it as bytes"):
        zonetrace.load(EXAMPLE.read_text())
    with pytest.raises(TypeError, match="'threads' is no keyword"):
        trace.sched(threads="a")
    with pytest.raises(ValueError, match="empty list"):
        trace.sched(thread=[])
    with pytest.raises(zonetrace.Error, match="raise max_size"):
        zonetrace.load(io.BytesIO(app_run()), max_size=100)


def test_a_lossy_trace_warns_at_the_callers_line():
    with pytest.warns(zonetrace.TraceWarning, match="lost") as caught:
        trace = zonetrace.load(app_run(lossy=True))
    assert (caught[0].filename, trace.warnings) == (__file__, [str(caught[0].message)])


def test_a_load_lets_other_threads_run(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Timer(0.05, pipe.write_bytes, [app_run()])
    writer.start()
    assert len(zonetrace.load(pipe).events()) == 42


@pytest.mark.parametrize(
    "work",
    [
        f"trace.query({ENDLESS!r})",
        "zonetrace.load('/dev/stdin')",
        f"zonetrace.batch([path] * 9, {ENDLESS!r})",
        f"zonetrace.batch([path] * 9, lambda each: each.query({ENDLESS!r}))",
    ],
)
def test_ctrl_c_stops_the_work_and_not_the_program(work):
    """A second thread says when to send it, which it can do only if the work lets go of the interpreter."""
    script = f"""if True:
        import signal, threading, zonetrace
        signal.signal(signal.SIGINT, signal.default_int_handler)
        trace = zonetrace.load(path := {str(EXAMPLE)!r})
        try:
            threading.Timer(0.1, print, ["working"]).start()
            {work}
        except KeyboardInterrupt:
            print(trace.query("select 6 * 7")[0][0])
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-uc", script], **pipes) as child:
        try:
            assert child.stdout.readline() == "working\n"
            child.send_signal(signal.SIGINT)
            assert (child.wait(60), child.stdout.read()) == (0, "42\n")
        finally:
            child.kill()


@pytest.mark.filterwarnings("ignore::zonetrace.TraceWarning")
@pytest.mark.parametrize(
    "name", ["perfetto-galaxy-s20-sched.pftrace", "perfetto-emulator-cpu-samples.pftrace", "atrace-z.trace"]
)
def test_real_traces_give_data_frames_of_every_table(name):
    if not (SHARED / "traces" / name).exists():
        pytest.skip("the public sample files are missing")
    trace = zonetrace.load(SHARED / "traces" / name)
    for table in map(trace.table, trace.table_names()):
        frame = table[-50:].to_pandas()
        assert frame.astype(object).where(frame.notna(), None).to_dict("list") == table[-50:].to_dict()


def test_a_filter_of_none_keeps_the_views_of_earlier_queries(trace):
    trace.query("create view mine as select 7")
    assert trace.query("select * from mine", process=None)[0] == (7,)


@pytest.mark.parametrize("bare", [16, 16.7, "16.7", "16.7 ", "16.", True])
def test_a_length_of_time_needs_its_unit(trace, bare):
    for ask in [
        lambda: trace.frames(budget=bare),
        lambda: zonetrace.Profiler().start_sampling(bare),
        lambda: zonetrace.Profiler().set_budget("frame", bare, "slow.json"),
    ]:
        with pytest.raises(zonetrace.ArgumentError, match="with its unit"):
            ask()
    for budget in ["16.7ms", timedelta(milliseconds=16.7)]:
        assert trace.frames(budget=budget)[0].budget == 16_700_000
