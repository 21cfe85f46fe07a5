"""Perfetto traces from real devices, against protoc's counts and against the same recording as text."""

from collections import Counter

import pytest
from running import SHARED, query

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="the folder of public samples is missing")
PIXEL, GALAXY, EMULATOR = (
    SHARED / f"traces/perfetto-{name}.pftrace"
    for name in ("pixel6a-startup", "galaxy-s20-sched", "emulator-cpu-samples")
)
PIXEL_AS_TEXT = SHARED / "traces/android-benchmark.txt.gz"


@pytest.mark.parametrize(
    ("trace", "counts"),
    [(PIXEL, [60614, 11086, 1365, 1442]), (GALAXY, [35877, 15267, 0, 168]), (EMULATOR, [64287, 23536, 0, 0])],
    ids=["pixel", "galaxy", "emulator"],
)
def test_every_event_is_read(trace, counts):
    kinds = ", ".join(
        f"sum(name = '{name}')" for name in ("sched_switch", "binder_transaction", "cpu_frequency")
    )
    assert query(trace, f"select count(*), {kinds} from event") == [counts]
    harmless = {"skipped_packets", "unmatched_ends", "unfinished_slices", "stale_frames"}
    found = {name for [name] in query(trace, "select name from diagnostic")}
    assert found - harmless == ({"lost_samples"} if trace == EMULATOR else set())


@pytest.mark.parametrize(
    ("columns", "table", "only_in_protobuf"),
    [
        ("(ts + dur + 500) / 1000, cpu, tid, end_state, priority", "sched", 8),
        ("(ts + dur + 500) / 1000, tid, name, kind, depth", "slice", 0),
        ("(ts + dur + 500) / 1000, package, type, pid", "startup", 0),
        # The text has only the kernel's events, and none of the polls.
        ("name, value, pid, cpu", "counter", 1796),
        # Text has the value field of a driver's every marker.
        ("cpu, tid, name, iif(name = 'sched_blocked_reason', '', replace(args, '|0', ''))", "event", 16),
    ],
)
def test_the_text_of_the_same_recording_gives_the_same_rows(columns, table, only_in_protobuf):
    sql = f"select (ts + 500) / 1000, {columns} from {table}"
    protobuf, text = (Counter(map(tuple, query(trace, sql))) for trace in (PIXEL, PIXEL_AS_TEXT))
    assert text and not text - protobuf
    assert (protobuf - text).total() == only_in_protobuf


def test_the_display_drivers_slices_have_their_own_names():
    assert query(PIXEL, "select name, count(*) from slice where name like 'commit_planes%'") == [
        ["commit_planes", 14]
    ]


def test_the_samples_that_are_no_reports_of_loss_have_stacks():
    assert query(EMULATOR, "select count(stack_id), event from sample group by 2") == [
        [5003, "sched:sched_switch"]
    ]


def test_an_event_of_the_sdk_is_on_its_thread():
    assert query(GALAXY, "select name, thread_name from slice") == [["Hello Trace", "TraceLogApiTest"]]
