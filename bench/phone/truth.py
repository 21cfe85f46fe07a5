"""What the user of the simulated phone saw, and which answers about each frame are right."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from .cases import Run
from .frame import BEHIND, FULL_QUEUE, Frame

# A cause is the clear one if it cost this many times as much as any other.
CLEARLY = 1.5


@dataclass
class Truth:
    frame: Frame
    dropped: int
    # The diagnosis that must be given, if the frame dropped or was slow and one cause is clear.
    diagnosis: str | None
    # Those that are not wrong.
    allowed: set[str]


def drops(run: Run) -> Iterator[int]:
    """A refresh with no new picture is the fault of the oldest frame still to come, if that was due."""
    last_shown = None
    for frame in run.frames:
        if frame.shown is None or last_shown is None:
            yield 0
        else:
            yield max(0, frame.shown - max(frame.due, last_shown + run.app.layer.interval))
        last_shown = frame.shown or last_shown


def costliest(costs: Mapping[str, float], least: float) -> set[str]:
    """With any that come close."""
    largest = max([least, *costs.values()])
    return {cause for cause, cost in costs.items() if cost * CLEARLY > largest}


def causes_of(frame: Frame, frame_time: int) -> set[str]:
    """A frame that is slow by itself did not only queue, and one that is nearly so may be called either."""
    own = {cause: cost for cause, cost in frame.costs.items() if cause not in (BEHIND, FULL_QUEUE)}
    if sum(own.values()) > 0.5 * frame_time:
        return costliest(own, 0.1 * frame_time)
    sizable = {cause for cause, cost in frame.costs.items() if cost > 0.25 * frame_time}
    return costliest(frame.costs, 0.1 * frame_time) | sizable


def truths(run: Run) -> list[Truth]:
    """One for each frame of the run, with those before the recording."""
    setup = run.phone.setup
    frame_time = run.app.layer.interval * setup.period
    # A stall further down the pipeline fills the queue, and then is as true a cause of the waits that follow.
    downstream = {"gpu", "compositor"} & set(run.case.subjects)
    queueing = {"previous_frame", "buffer_wait", *downstream}
    result: list[Truth] = []
    for frame, dropped in zip(run.frames, drops(run), strict=True):
        causes = causes_of(frame, frame_time)
        is_slow = (
            frame.queued - frame.began > (1.1 + setup.compositor_phase) * frame_time and not run.app.is_game
        )
        follows_plant = bool(result) and result[-1].diagnosis not in (
            None,
            BEHIND,
            "buffer_wait",
            *downstream,
        )
        allowed = causes - {FULL_QUEUE}
        if FULL_QUEUE in causes or (BEHIND in causes and not follows_plant):
            allowed |= queueing
        if not causes and frame.shown is not None and frame.shown > frame.due:
            allowed = queueing
        is_clear = len(allowed) == 1 and (dropped > 0 or is_slow)
        result.append(Truth(frame, dropped, min(allowed) if is_clear else None, allowed))
    return result
