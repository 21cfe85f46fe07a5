"""What is asked of the simulation, and what it notes of each frame."""

from collections import defaultdict
from dataclasses import dataclass, field

from .kernel import BIG, Body, Costs

# Time lost behind an earlier frame, or behind a queue that an earlier frame filled. Neither is planted.
BEHIND = "previous_frame"
FULL_QUEUE = "full_queue"


@dataclass(frozen=True)
class Setup:
    hz: int
    android: int
    buffers: int
    # How long after the apps' vsync the compositor wakes, in refreshes.
    compositor_phase: float
    # Whether a newer buffer that is ready replaces an older one that was never shown.
    discards: bool
    # Whether a buffer is latched while the GPU still draws it; the screen then waits for it.
    latches_unsignaled: bool
    traces_irqs: bool
    # The Pixel 6a, for one, writes no VSYNC counters.
    traces_vsync: bool

    @property
    def period(self) -> int:
        return round(1e9 / self.hz)

    @property
    def has_blast(self) -> bool:
        return self.android >= 12


@dataclass(eq=False)
class Frame:
    draws: bool = True

    # What is planted. The main thread of a game is the one that runs its logic.
    before: list[Body] = field(default_factory=list)
    at_start: list[Body] = field(default_factory=list)
    in_main: list[Body] = field(default_factory=list)
    in_render: list[Body] = field(default_factory=list)
    once_queued: list[Body] = field(default_factory=list)
    before_latch: list[Body] = field(default_factory=list)
    after_latch: list[Body] = field(default_factory=list)
    main_cpus: tuple[int, ...] = BIG
    render_cpus: tuple[int, ...] = BIG
    extra_gpu_time: float = 0

    # What happened. Vsyncs and refreshes are numbered: the frame of vsync N is due at refresh N + 1.
    costs: Costs = field(default_factory=lambda: defaultdict(float))
    vsync: int = 0
    due: int = 0
    # A game that paces itself asks that it is shown no earlier than this refresh.
    not_before: int = 0
    began: int = 0
    queued: int = 0
    rendered: int = 0
    latched: int = 0
    # The refresh that showed it or, if it was discarded, the one that showed its successor.
    shown: int | None = None
    discarded: bool = False


def vsync_id(vsync: int, of_compositor: bool = False) -> int:
    """Apps and the compositor draw their ids from one counter, several at each vsync."""
    return 191_000 + 15 * vsync + (8 if of_compositor else 0)
