"""What diagnoses rest on: the classes of cores, what ended a sleep, and the names of processes."""

import pytest
from perfetto_traces import bundle, compact, event, mark, message, surface_frame, switch
from running import SHARED, query, run

TRACES = SHARED / "traces"
needs_shared = pytest.mark.skipif(not TRACES.exists(), reason="the shared traces are absent")
MS = 1_000_000
CLASSES = "select class, capacity from cpu"


def phone_with_limits():
    lines = []
    for second, (cpus, ceiling) in enumerate([((0, 1), 1800000), ((2, 3), 2400000)], 1):
        start = f"perfd-9 (9) [000] .... {second}.000000: "
        lines += [f"{start}cpu_frequency: state=600000 cpu_id={cpu}" for cpu in cpus]
        lines.append(f"{start}cpu_frequency_limits: min={second}00000 max={ceiling} cpu_id={cpus[0]}")
    for second, marker in enumerate(["B|5|work", "E|5"], 3):
        lines.append(f"app-5 (5) [000] .... {second}.000000: tracing_mark_write: {marker}")
    return "\n".join([*lines, ""]).encode()


@pytest.mark.parametrize(
    "command",
    [
        ["view"],
        ["view", "--name", "work"],
        ["convert", "--format", "systrace", "--name", "work"],
        ["convert", "--format", "perfetto", "--from", "2.5"],
        ["convert", "--format", "chrome", "--process", "5"],
    ],
    ids=" ".join,
)
def test_classes_outlive_the_events_that_showed_them(tmp_path, command):
    run(command[0], "-", *command[1:], "-o", tmp_path / "out", stdin=phone_with_limits())
    assert query(tmp_path / "out", CLASSES) == [["efficiency", None]] * 2 + [["performance", None]] * 2
    assert query(tmp_path / "out", "select value from metadata where name = 'core_classes_by'") == [
        ["the ceilings in cpu_frequency_limits"]
    ]


def test_a_cut_can_ask_for_the_boost(tmp_path):
    flags = ["--format", "systrace", "--name", "cpu_min_frequency_limit", "-o", tmp_path / "out"]
    run("convert", "-", *flags, stdin=phone_with_limits())
    boosts = "select cpu, value from counter where name = 'cpu_min_frequency_limit'"
    assert query(tmp_path / "out", boosts) == [[0, 100000], [2, 200000]]


def test_capacities_in_a_perfetto_trace_reach_its_page(tmp_path):
    trace = bundle(
        0, *(event(MS, 5, f421=message(f2=100, f3=most, f4=cpu)) for cpu, most in enumerate([160, 1024]))
    )
    run("view", "-", "-o", tmp_path / "page.html", stdin=trace)
    for source in trace, tmp_path / "page.html":
        assert query(source, CLASSES) == [["efficiency", 160], ["performance", 1024]]


@pytest.mark.parametrize("form", ["perfetto", "systrace"])
@pytest.mark.parametrize(
    ("flags", "words"), [(0x08, "an interrupt"), (0x10, "a soft interrupt"), (0, "t7 (7)")]
)
def test_perfettos_flags_say_what_woke_a_thread(tmp_path, form, flags, words):
    events = [switch(MS, 0, 0, 5), mark(2 * MS, 5, "B|5|work"), switch(3 * MS, 5, 1, 7)]
    events += [switch(10 * MS, 7, 0, 5), mark(11 * MS, 5, "E|5")]
    trace = bundle(0, *events, compact=compact(wakings=[(9_500_000, 5, flags)]))
    run("convert", "-", "--format", form, "-o", tmp_path / "out", stdin=trace)
    for source in trace, tmp_path / "out":
        assert query(source, "select detail from why where cause = 'sleeping'") == [[f"woken by {words}"]]


@pytest.mark.parametrize(
    ("layers", "name"),
    [
        (["TX - com.example.app/com.example.app.Main#0", "TX - PopupWindow:4f2#1"], "com.example.app"),
        (["TX - Splash Screen com.example.app#3"], None),
        (["TX - Surface(name=4f2 com.example.app/com.example.app.Main)/@0x5a - animation-leash#0"], None),
        (["TX - com.example.one/.Main#0", "TX - com.example.two/.Main#1"], None),
    ],
)
def test_a_process_with_no_name_takes_the_package_of_its_own_window(layers, name):
    trace = b"".join(
        surface_frame(5, i, (i * MS, i * MS + 9), (i * MS, i * MS + 9), layer=layer)
        for i, layer in enumerate(layers, 1)
    )
    assert query(trace, "select name from process") == [[name]]


def test_a_cut_name_is_completed_by_a_window():
    trace = (
        b"xample.gameshop-5 (5) [000] .... 1.000000: tracing_mark_write: B|5|work\n"
        b"sf-6 (6) [000] 1.000001: tracing_mark_write: C|6|SurfaceView - com.example.gameshop/.Main#0|1\n"
    )
    assert query(trace, "select name from process where pid = 5") == [["com.example.gameshop"]]


@needs_shared
@pytest.mark.parametrize(
    ("name", "classes"),
    [
        ("phone/systrace-xiaomi-launcher.html.gz", ["efficiency"] * 4 + ["performance"] * 3 + ["prime"]),
        ("phone/systrace-flutter.html.gz", ["efficiency"] * 4 + ["performance"] * 3 + ["prime"]),
        ("phone/perfetto-pixel2-traceur.pftrace", ["efficiency"] * 4 + ["performance"] * 4),
        ("systrace-8cpu-surfaceflinger.html", ["efficiency"] * 4 + ["performance"] * 4),
        ("perfetto-galaxy-s20-sched.pftrace", [None] * 7),
    ],
)
def test_the_classes_of_real_phones(name, classes):
    assert [row[0] for row in query(TRACES / name, CLASSES)] == classes


@needs_shared
def test_the_launchers_boost_ends():
    ended = "select ts, value from counter where name = 'cpu_min_frequency_limit' order by ts desc limit 1"
    assert query(TRACES / "phone/systrace-xiaomi-launcher.html.gz", ended) == [[28306204764000, 710400]]


@needs_shared
def test_the_sleep_in_on_resume_looks_timed():
    longest = (
        "select dur / 1000000, detail from why where slice_id in "
        "(select id from slice where name = 'sleep' and tid = 7663) order by dur desc limit 1"
    )
    assert query(TRACES / "perfetto-pixel6a-startup.pftrace", longest) == [
        [100, "woken by an interrupt, likely a timer"]
    ]
