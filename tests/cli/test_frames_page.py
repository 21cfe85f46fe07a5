"""The page of `frames` leads with what the user saw."""

import json
import re
import shlex
import textwrap

import pytest
from running import EXAMPLE, SHARED, query, run

TRACES = SHARED / "traces"
needs_traces = pytest.mark.skipif(not TRACES.is_dir(), reason="the folder of public samples is missing")


def scroll(slow_ms, frames=40, slow_at=(20,), idle_callbacks=0, latches=True, lead_ms=0):
    """An app at 60 Hz. It has no spare buffer, unless its frames start `lead_ms` before their latch."""
    period, lines, layer = 16.667, [], "org.ex.app/org.ex.app.Main#0"

    def mark(ms, tid, text):
        name, pid = {5: ("org.ex.app", 5), 6: ("RenderThread", 5), 8: ("org.ex.idle", 8)}.get(
            tid, ("surfaceflinger", 30)
        )
        lines.append((ms, f"{name}-{tid} ({pid}) [000] ...1 {1 + ms / 1000:.6f}: tracing_mark_write: {text}"))

    start = latch = 0
    for frame in range(frames):
        begin = start * period
        end = begin + (slow_ms if frame in slow_at else 3)
        mark(begin, 5, "B|5|Choreographer#doFrame")
        mark(end - 0.2, 6, "B|5|DrawFrame")
        mark(end, 5, "E|5")
        mark(end + 1, 6, "B|5|queueBuffer")
        mark(end + 1.2, 31, f"queued {layer}")
        mark(end + 1.4, 6, "E|5")
        mark(end + 1.5, 6, "E|5")
        start = int(end // period) + 1
        latch = max(latch + 1, int((end + 2) // period) + 1, int((begin + lead_ms) // period) + 1)
        mark(latch * period - 0.1, 30, f"latched {layer}")
    for tick in range(latch + 2):
        mark(tick * period, 32, f"C|30|VSYNC-app|{tick % 2}")
        if tick < idle_callbacks:
            mark(tick * period + 0.1, 8, "B|8|Choreographer#doFrame")
            mark(tick * period + 0.4, 8, "E|8")
    text, waiting = [], 0
    for _, line in sorted(lines, key=lambda each: each[0]):
        if change := re.search(r"(queued|latched) (.*)", line):
            waiting += 1 if change[1] == "queued" else -1
            line = line.replace(change[0], f"C|30|{layer}|{waiting}")
        if latches or not change:
            text.append(line)
    return "\n".join([*text, ""]).encode()


def page(trace, *flags):
    return run("frames", "-", *flags, stdin=trace)[0]


def test_it_leads_with_the_drops_and_groups_them():
    said = page(scroll(22, slow_at=(10, 20, 30)))
    assert said.startswith("org.ex.app: 40 frames, 3 slow, 3 dropped")
    assert re.search(r"^ +5 +40 +55\.\d +3 +3 .* org\.ex\.app/\.Main#0$", said, re.M), said
    assert len(re.findall(r"^Dropped .*3 slow, 3 dropped", said, re.M)) == 1
    assert re.search(r"^ +zonetrace why - --", said, re.M)


def test_a_slow_frame_behind_a_spare_buffer_is_no_drop():
    said = page(scroll(15.9, lead_ms=20))
    assert said.startswith("org.ex.app: 40 frames, 1 slow, none dropped.")
    assert "Dropped " not in said and re.search(r"^Unseen .*1 slow, which the user never saw", said, re.M)


def test_callbacks_that_drew_nothing_are_mentioned_once():
    said = page(scroll(3, idle_callbacks=30))
    assert said.startswith("org.ex.app: 40 frames, none slow, none dropped.")
    assert said.count("org.ex.idle") == 1 and "30 callbacks drew nothing" in said
    assert page(scroll(3, idle_callbacks=30), "--process", "8").startswith("Nothing was drawn.")


def test_without_the_compositor_it_says_what_to_record():
    said = page(scroll(22, latches=False))
    assert "1 slow. The trace cannot tell if any was dropped." in said and "none dropped" not in said
    assert re.search(r"^Lacks .*record with", said, re.M)


def test_a_time_range_has_its_own_counts_and_rate():
    said = page(scroll(22, slow_at=(5,)), "--from", "+300ms")
    assert "none slow, none dropped" in said and " 60.0 " in said


@pytest.mark.parametrize(("flag", "table"), [("--surfaces", "surface"), ("--stats", "frame_stats")])
def test_a_flag_gives_the_rows_of_a_table(flag, table):
    rows = json.loads(page(scroll(22), flag, "--format", "json"))
    assert rows and [list(row.values()) for row in rows] == query(scroll(22), f"select * from {table}")


@pytest.mark.parametrize("flags", ["--stats --input", "--surfaces --input", "--surfaces --budget 5ms"])
def test_flags_that_do_not_go_together_are_refused(flags):
    assert "--" in run("frames", EXAMPLE, *flags.split(), status=2)[1]


@needs_traces
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "phone/systrace-xiaomi-launcher.html.gz",
            r"com\.miui\.home: .* 4 dropped, one cause\.\n"
            r".*\nDropped  little_core: \d+ slow, 4 dropped; 4 only"
            r".*\nInput .*median of 28\.\d ms.* worst took 37\.0 ms.*\nIdle .*328 in ",
        ),
        ("phone/systrace-flutter.html.gz", r"com\.thl\.fluwanandroid: [^\n]* 2 dropped.* 59\.4 .*\nBound "),
        ("perfetto-pixel6a-startup.pftrace", r"androidx\.benchmark\S*: 3 frames, none slow, none dropped"),
        ("phone/studio-chunks.ctrace", r"com\.example\.android\.displayingbitmaps: .*\nDropped "),
        ("phone/perfetto-emulator-logs.pftrace", r".*\nDropped "),
    ],
)
def test_a_real_phone_fits_a_screen_and_its_commands_run(name, expected):
    said = run("frames", TRACES / name)[0]
    assert re.match(expected, said, re.S), said
    lines = said.replace(str(TRACES / name), "FILE").splitlines()
    assert sum(len(textwrap.wrap(line, 100)) or 1 for line in lines) <= 34
    for command in re.findall(r"^ +zonetrace (.*)", said, re.M)[:1]:
        assert run(*shlex.split(command))[0]


@needs_traces
def test_input_has_a_row_for_each_touch():
    rows = json.loads(
        run("frames", TRACES / "phone/perfetto-pixel2-traceur.pftrace", "--input", "--format", "json")[0]
    )
    assert [row["window"] for row in rows] == ["StatusBar"] * 11


@needs_traces
def test_the_command_for_a_frame_without_slices_shows_its_cause_and_not_its_idle_time():
    said = run("frames", TRACES / "phone/systrace-flutter.html.gz")[0]
    command = re.search(r"^Dropped +low_clock:.*?^ +zonetrace ([^\n]*)", said, re.S | re.M)[1]
    assert re.search(r"^Why +low_clock:", run(*shlex.split(command))[0], re.M)
