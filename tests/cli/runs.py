"""Made-up runs of an app, for the tests of many traces."""

LOST = b"CPU:0 [LOST 12 EVENTS]\n"


def app_run(start=100.0, frame=8.0, decode=3.0, lossy=False):
    """A cold start, then ten frames. Times are in ms."""
    marks = [(0, 1, "S|1|launching: org.ex.app|0"), (start, 1, "F|1|launching: org.ex.app|0")]
    for number in range(10):
        at = 1000 + 50 * number
        marks += [
            (at, 5, f"B|5|Choreographer#doFrame {number}"),
            (at, 5, "B|5|decode"),
            (at + decode, 5, "E|5"),
            (at + frame, 5, "E|5"),
        ]
    names = {1: "system_server", 5: "org.ex.app"}
    lines = [
        f"{names[tid]}-{tid} ({tid}) [000] ...1 {100 + ms / 1000:.6f}: tracing_mark_write: {mark}\n".encode()
        for ms, tid, mark in marks
    ]
    return b"".join(lines[:6] + [LOST] * lossy + lines[6:])


def night(start=100, frame=8, decode=3):
    """Five runs that differ by up to 2%."""
    return [app_run(start * each, frame * each, decode * each) for each in (0.98, 1.0, 1.02, 0.99, 1.01)]


def numbered_traces(folder, count):
    """Trace N has N + 1 events, so that no two give the same rows."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{number:03}.txt" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_text("".join(f"a-1 [000] {second + 1}.0: tick: x\n" for second in range(number + 1)))
    return paths
