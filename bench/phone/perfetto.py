"""Writes a run as Perfetto does, with SurfaceFlinger's frame timeline."""

import itertools
from collections.abc import Iterator
from functools import cache

from .cases import Run
from .compositor import Composition
from .frame import vsync_id
from .kernel import BOOT, Event

# The number of each event in FtraceEvent, and those of its fields in the order in which they are emitted.
EVENTS = {
    "tracing_mark_write": (3, (2,)),
    "sched_switch": (4, (1, 2, 3, 4, 5, 6, 7)),
    "sched_waking": (20, (1, 2, 3, 5)),
    "sched_blocked_reason": (18, (1, 3, 2)),
    "irq_handler_entry": (36, (1, 2)),
    "irq_handler_exit": (37, (1, 2)),
    "cpu_frequency": (11, (1, 2)),
    "cpu_frequency_limits": (12, (1, 2, 3)),
    "binder_transaction": (50, (1, 2, 3, 4, 5, 7, 6)),
    "binder_transaction_received": (51, (1,)),
    "mm_vmscan_direct_reclaim_begin": (46, (1,)),
    "mm_vmscan_direct_reclaim_end": (47, (1,)),
    "mm_vmscan_kswapd_wake": (48, (1, 2)),
    "mm_vmscan_kswapd_sleep": (49, (1,)),
}
STATES: dict[int | str, int] = {"R": 0, "S": 1, "D": 2, "R+": 0x100}
HARD_IRQ = 0x08
ON_TIME, LATE, DROPPED = 1, 2, 4
NO_JANK, COMPOSITOR_SCHEDULING, DISPLAY_HAL, COMPOSITOR_DEADLINE = 1, 2, 8, 16
APP_DEADLINE, STUFFING, DISCARDED = 64, 128, 1024


def varint(number: int) -> bytes:
    out = bytearray()
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    out.append(number)
    return bytes(out)


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def message(**fields: int | str | bytes) -> bytes:
    """`f8=5` is field 8 with the value 5."""
    return b"".join(field(int(name[1:]), value) for name, value in fields.items())


def packet(**fields: int | str | bytes) -> bytes:
    return field(1, message(f10=1, **fields))


@cache
def payload(name: str, values: tuple[int | str, ...]) -> bytes:
    number, numbers = EVENTS[name]
    return field(number, b"".join(map(field, numbers, values)))


def ftrace_event(event: Event, symbols: dict[int | str, int]) -> bytes:
    values, flags = event.fields, b""
    if event.name == "tracing_mark_write":
        values = (f"{values[0]}\n",)
    elif event.name == "sched_switch":
        values = (*values[:3], STATES[values[3]], *values[4:])
    elif event.name == "sched_blocked_reason":
        values = (*values[:2], symbols.setdefault(values[2], len(symbols) + 1))
    elif event.name == "sched_waking":
        flags = field(5, 1 | HARD_IRQ * event.in_irq)
    tid = event.thread.tid if event.thread else 0
    return field(2, field(1, BOOT + event.ts) + field(2, tid) + flags + payload(event.name, values))


def frame_timeline(run: Run) -> Iterator[bytes]:
    """The verdicts follow SurfaceFrame::classifyJankLocked. The timeline does not cover a SurfaceView."""
    compositor, period = run.phone.compositor, run.phone.setup.period
    cookies = itertools.count(1)

    def span(kind: int, start: int, end: int, **fields: int | str) -> Iterator[bytes]:
        cookie = next(cookies)
        if start >= run.start:
            yield packet(f8=BOOT + start, f76=field(kind, message(f1=cookie, **fields)))
            yield packet(f8=BOOT + end, f76=field(5, message(f1=cookie)))

    def jank_of(one: Composition) -> int:
        if one.refresh == one.vsync:
            return 0
        return COMPOSITOR_DEADLINE if one.ended > compositor.refresh_time(one.vsync) else DISPLAY_HAL

    for one in compositor.compositions:
        token, jank = vsync_id(one.vsync, of_compositor=True), jank_of(one)
        ids = {"f2": token, "f3": compositor.pid}
        yield from span(1, compositor.vsync.time_of(one.vsync), compositor.refresh_time(one.vsync), **ids)
        present, in_time = LATE if jank else ON_TIME, jank != COMPOSITOR_DEADLINE
        end = compositor.refresh_time(one.refresh)
        yield from span(2, one.began, end, **ids, f4=present, f5=int(in_time), f7=jank or NO_JANK, f8=1)

    compositions = {one.refresh: one for one in compositor.compositions}
    last_latch = 0
    for frame in () if run.app.is_game else run.frames:
        if frame.shown is None:
            continue
        one, end = compositions[frame.shown], max(frame.queued, frame.rendered)
        deadline = compositor.vsync.time_of(frame.vsync + 1)
        present, jank, in_time = ON_TIME, NO_JANK, end <= deadline
        if frame.discarded:
            present, jank = DROPPED, DISCARDED
        elif frame.shown > frame.vsync + 1:
            present, jank = LATE, 0
            if deadline <= last_latch:
                jank, in_time = STUFFING, end < last_latch + period
            jank |= (0 if in_time else APP_DEADLINE) | jank_of(one)
            jank = jank or COMPOSITOR_SCHEDULING
        if not frame.discarded:
            last_latch = frame.latched
        names: dict[str, int | str] = {
            "f2": vsync_id(frame.vsync),
            "f3": vsync_id(one.vsync, of_compositor=True),
            "f4": run.phone.pid,
            "f5": f"TX - {run.app.layer.name}",
        }
        yield from span(3, compositor.app_vsync.time_of(frame.vsync), deadline, **names)
        yield from span(4, frame.began, end, **names, f6=present, f7=int(in_time), f9=jank, f10=1, f11=1)


def perfetto(run: Run) -> bytes:
    kernel = run.phone.kernel
    symbols: dict[int | str, int] = {}
    by_cpu: list[list[bytes]] = [[] for _ in kernel.cpus]
    for event in kernel.events:
        if event.ts >= run.start:
            by_cpu[event.cpu].append(ftrace_event(event, symbols))
    payload.cache_clear()

    clocks = (b"".join(field(2, khz) for khz in cpu.cluster.steps) for cpu in kernel.cpus)
    tree = [field(1, message(f1=pid, f2=1, f3=name)) for pid, name in kernel.processes.items()]
    tree += [
        field(2, message(f1=one.tid, f2=one.name, f3=one.pid)) for one in kernel.threads if one.tid != one.pid
    ]
    interned = b"".join(field(26, message(f1=iid, f2=name)) for name, iid in symbols.items())
    system = message(f1=message(f1="Linux", f3="5.15.110", f4="aarch64"), f5=34, f8=len(kernel.cpus))
    packets = [
        packet(f45=system),
        packet(f67=b"".join(field(1, steps) for steps in clocks)),
        packet(f8=BOOT + run.start, f2=b"".join(tree)),
        packet(f13=1, f12=interned),
        *(packet(f1=field(1, cpu) + b"".join(events)) for cpu, events in enumerate(by_cpu)),
        *frame_timeline(run),
    ]
    return b"".join(packets)
