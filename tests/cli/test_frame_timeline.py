"""`frames` on a trace that has the compositor's frame timeline."""

import json

from perfetto_traces import bundle, event, field, mark, message, packet, surface_frame, switch
from running import query, run

MS = 1_000_000


def in_ms(*times):
    return tuple(time * MS for time in times)


def marked(tid, name, start, end):
    return mark(start * MS, tid, f"B|7|{name}"), mark(end * MS, tid, "E|7")


def frame(vsync, start, draw, end):
    ui = marked(7, f"Choreographer#doFrame {vsync}", start, draw)
    return bundle(0, *ui) + bundle(1, *marked(8, f"DrawFrames {vsync}", draw, end))


RUNNING = bundle(0, switch(1, 0, 0, 7), switch(99 * MS, 7, 1, 0)) + bundle(
    1, switch(1, 0, 0, 8), switch(99 * MS, 8, 1, 0)
)


def test_the_timeline_gives_the_span_the_budget_and_the_verdict():
    trace = RUNNING + frame(1, 11, 14, 16) + surface_frame(7, 1, in_ms(10, 18), in_ms(10, 17))
    trace += frame(2, 23, 27, 28) + surface_frame(7, 2, in_ms(20, 28), in_ms(23, 29), jank=64 | 128)
    trace += frame(3, 40, 41, 42) + surface_frame(7, 3, in_ms(40, 48), in_ms(40, 60), jank=64)
    trace += frame(4, 70, 71, 72)
    assert query(trace, f"select ts / {MS}, dur / {MS}, budget / {MS}, missed, jank, cause from frame") == [
        [10, 7, 8, 0, "none", "running"],
        [23, 6, 5, 1, "app_deadline_missed, buffer_stuffing", "running"],
        [40, 20, 8, 1, "app_deadline_missed", "unknown"],
        [70, 2, 16, 0, None, "running"],
    ]
    rows = json.loads(run("frames", "-", "--budget", "6.5ms", "--format", "json", stdin=trace)[0])
    assert [row["missed"] for row in rows] == [1, 0, 1, 0]


def test_the_surfaces_of_one_vsync_are_one_frame_even_without_markers():
    trace = surface_frame(7, 1, in_ms(10, 18), in_ms(10, 12))
    trace += surface_frame(7, 1, in_ms(10, 18), in_ms(11, 25), jank=64, layer="TX - popup")
    assert query(trace, "select dur, pid, missed, jank, slice_id from frame") == [
        [15 * MS, 7, 1, "app_deadline_missed", None]
    ]
    assert ": 1 frame, 1 slow" in run("frames", "-", "--process", "7", stdin=trace)[0]
    assert "over budget" in run("summary", "-", stdin=trace)[0]


def test_a_late_frame_is_joined_by_the_id_that_it_resynced_to():
    begin, end = marked(7, "Choreographer#doFrame 1", 10, 30)
    trace = RUNNING + bundle(
        0, begin, *marked(7, "Choreographer#doFrame - resynced to 5 in 9.0ms", 11, 29), end
    )
    trace += bundle(1, *marked(8, "DrawFrames 5", 30, 33))
    assert query(trace, "select dur from frame") == [[23 * MS]]
    assert query(trace + surface_frame(7, 5, in_ms(9, 17), in_ms(9, 34)), "select dur from frame") == [
        [25 * MS]
    ]


def test_a_frame_left_over_from_before_the_recording_does_not_stretch_it():
    trace = surface_frame(7, 1, in_ms(1, 9), in_ms(1, 5)) + surface_frame(7, 2, in_ms(48, 56), in_ms(48, 52))
    trace += packet(50 * MS, f69=message(f2=1))
    assert query(trace, "select ts from frame") == [[48 * MS]]
    assert query(trace, "select name, count from diagnostic") == [["stale_frames", 1]]


def actual_alone(token, start, end, **fields):
    surface = message(f1=start, f2=token, f4=7, f5="TX - main", **fields)
    return packet(start * MS, f76=message(f4=surface)) + packet(end * MS, f76=message(f5=message(f1=start)))


def test_a_frame_whose_prediction_expired_begins_with_its_markers(tmp_path):
    placeholder = actual_alone(2, 89, 91, f9=64, f10=2)
    sql = f"select ts / {MS}, dur / {MS}, missed, jank from frame"
    assert query(placeholder, sql) == [[89, None, None, "app_deadline_missed"]]
    (tmp_path / "late").write_bytes(RUNNING + frame(2, 20, 89, 90) + placeholder)
    for name in ("late.pftrace", "late.txt", "late.json"):
        run("convert", tmp_path / "late", "-o", tmp_path / name)
        assert query(tmp_path / name, sql) == [[20, 71, 1, "app_deadline_missed"]], name


def test_a_buffer_that_was_dropped_and_never_classified_is_jank():
    assert query(actual_alone(1, 10, 15, f6=4, f9=1), "select jank from frame") == [["dropped"]]


def test_a_cut_through_a_frame_of_the_timeline_does_not_judge_it_by_its_markers(tmp_path):
    trace = RUNNING + frame(1, 12, 14, 16) + surface_frame(7, 1, in_ms(10, 18), in_ms(10, 30), jank=64)
    run("convert", "-", "--from", f"{11 * MS}ns", "-o", tmp_path / "cut.pftrace", stdin=trace)
    assert query(tmp_path / "cut.pftrace", "select dur, missed from frame") == [[None, None]]


def shown(token, start, ready, present, jank=1, layer="TX - org.ex.app/org.ex.app.Main#7", due=10):
    """A frame that is due 10 ms after its start, and the compositor's frame that takes 5 ms to show it."""
    out = b""
    times = {
        1: (present - 5, present),
        2: (present - 5, present),
        3: (start, start + due),
        4: (start, ready),
    }
    for number, (begin, end) in times.items():
        cookie = token * 8 + number
        if number < 3:
            fields = message(f1=cookie, f2=token + 1000, f3=9)
        else:
            fields = message(f1=cookie, f2=token, f3=token + 1000, f4=7, f5=layer, f9=jank)
        out += packet(begin * MS, f76=field(number, fields))
        out += packet(end * MS, f76=message(f5=message(f1=cookie)))
    return out


def on_time(first, end, stuffed=False):
    late, jank = (25, 128) if stuffed else (15, 1)
    return b"".join(shown(n, n * 10, n * 10 + 4, n * 10 + late, jank) for n in range(first, end))


def test_the_timeline_tells_drops_and_stuffing_alone_is_none():
    trace = on_time(1, 20) + shown(20, 200, 212, 225, jank=64) + on_time(21, 30, stuffed=True)
    assert query(
        trace, f"select ts / {MS}, dropped, present_ts / {MS} from frame where diagnosis not null"
    ) == [[200, 1, 225]]
    assert query(trace, "select layer, process_name, buffers, dropped from surface") == [
        ["org.ex.app/org.ex.app.Main#7", "org.ex.app", 29, 1]
    ]


def test_a_frame_that_was_ready_and_shown_late_is_the_compositors():
    trace = on_time(1, 20) + shown(20, 200, 204, 225, jank=16) + on_time(21, 30, stuffed=True)
    assert query(trace, "select missed, dropped, diagnosis from frame where diagnosis not null") == [
        [0, 1, "compositor"]
    ]


def test_a_short_wait_to_be_shown_does_not_make_many_drops_the_compositors():
    # The app was stuck for 100 ms, and its next frame has the deadline of a later vsync.
    trace = on_time(1, 20) + shown(20, 200, 304, 315, jank=64, due=110) + on_time(31, 40)
    assert query(trace, "select dropped, diagnosis from frame where dropped") == [[10, "unknown"]]


def test_layers_that_only_hold_a_surface_view_are_no_surfaces():
    names = ["Bounds for - org.ex.app/Main#0", "SurfaceView[org.ex.app/Main]#0", "org.ex.app/Main#0"]
    trace = b"".join(shown(n, n * 10, n * 10 + 4, n * 10 + 15, layer=name) for n, name in enumerate(names, 1))
    assert query(trace, "select layer from surface") == [["org.ex.app/Main#0"]]


THREADS = {7: ("org.ex.app", 7), 8: ("RenderThread", 7), 11: ("binder:7_1", 7), 12: ("app", 9)}


def runs(tid, start, end, wakes=None):
    """Each thread has a CPU of its own. It wakes another just before it sleeps."""
    name, start, end = THREADS[tid][0], int(start * MS), int(end * MS)
    events = [event(start, 0, f4=message(f1="idle", f2=0, f4=0, f5=name, f6=tid, f7=120))]
    if wakes:
        events.append(event(end - 1000, tid, f20=message(f1=THREADS[wakes][0], f2=wakes, f3=120, f5=wakes)))
    events.append(event(end, tid, f4=message(f1=name, f2=tid, f3=120, f4=1, f5="idle", f6=0)))
    return bundle(tid, *events)


def diagnosis_without_markers(activity, late_frame):
    threads = [message(f1=tid, f2=name, f3=pid) for tid, (name, pid) in THREADS.items()]
    trace = packet(0, f2=message(f2=threads)) + activity + on_time(1, 20) + late_frame
    return query(trace, "select diagnosis from frame where dropped")


def test_without_markers_a_wait_for_the_binder_pool_is_for_a_buffer():
    activity = runs(8, 200.1, 201) + runs(11, 210.8, 211, wakes=8) + runs(8, 211, 211.9)
    assert diagnosis_without_markers(activity, shown(20, 200, 212, 225, jank=64)) == [["buffer_wait"]]


def test_without_markers_the_next_frames_work_is_no_part_of_one_on_the_gpu():
    activity = b"".join(
        runs(12, at - 0.1, at, wakes=7) + runs(7, at, at + 2, wakes=8) + runs(8, at + 2, at + 3.5)
        for at in range(10, 240, 10)
    )
    assert diagnosis_without_markers(activity, shown(20, 200, 225, 235, jank=64)) == [["gpu"]]


def test_without_markers_a_stuffed_frame_only_queued():
    trace = on_time(1, 20) + shown(20, 200, 212, 225, jank=64) + shown(21, 210, 223, 235, jank=128)
    assert query(trace, "select dropped, diagnosis from frame where id = 20") == [[0, "previous_frame"]]


def test_a_frame_that_begins_after_its_deadline_still_has_a_budget():
    trace = surface_frame(7, 1, in_ms(10, 18), in_ms(30, 60), jank=64)
    assert query(trace, "select budget > 0, missed from frame") == [[1, 1]]
