"""The zone profiler, for a Python program."""

from __future__ import annotations

import functools
import os
from typing import Literal, get_args, overload

from . import _core
from ._errors import count_of, index_of
from ._filters import Duration, nanoseconds
from ._sources import Loaded, Path
from ._table import Table
from ._zone import Function, Zone, ZoneOwner

Mode = Literal["timed", "sampled", "off"]
Weight = Literal["automatic", "samples", "milliseconds", "microseconds", "nanoseconds", "calls"]
_MODES: tuple[Mode, ...] = get_args(Mode)
_WEIGHTS = get_args(Weight)


class _Reports(Loaded):
    """What a profile tells, with all threads merged."""

    def _snapshot(self) -> _core.Profile:
        raise NotImplementedError

    def _run(self) -> _core.Run:
        return _core.Run(self._snapshot(), b"")

    def paths(self) -> Table:
        """Each zone under its callers, as "frame;physics", with its calls, times and percentiles."""
        return Table._of(self._snapshot().paths())

    def path_count(self) -> int:
        """How many rows `paths` has."""
        return self._snapshot().path_count()

    def hot_spots(self, count: int = 10) -> Table:
        """The paths with the most self time, largest first."""
        return Table._of(self._snapshot().hot_spots(count_of("count", count)))

    def ticks(self) -> int:
        """Wake-ups of the sampler, in a zone or not."""
        return self._snapshot().ticks()

    def folded(self, weight: Weight = "automatic") -> str:
        """Folded stacks. By default: samples if any, else milliseconds, or a finer unit if shares need it."""
        return self._snapshot().folded(index_of("weight", weight, _WEIGHTS))

    def write_folded_to(self, path: Path, weight: Weight = "automatic") -> None:
        """Writes `folded`, whole or not at all."""
        _core.save_bytes(os.fsencode(path), self.folded(weight).encode(), _core.SaveOptions([], []))

    def write_json(self, path: Path) -> None:
        """Saves all of the profile, as `hotspots`, `diff` and `convert` read it."""
        self._snapshot().write_json(os.fsencode(path))

    def explain(self) -> str:
        """Where the time lives and how far to trust that, in sentences, and then the tree of paths."""
        return self._snapshot().explain()

    def show(self) -> None:
        """Prints `explain`."""
        print(self.explain(), end="")


class Profile(_Reports):
    """What a profiler knew at one moment."""

    def __init__(self, native: _core.Profile) -> None:
        self._native = native

    def _snapshot(self) -> _core.Profile:
        return self._native

    def __repr__(self) -> str:
        return self.explain().rstrip("\n")


class Profiler(_Reports, ZoneOwner):
    """Learns where the time lives. Any thread may call any method.

    The caps are for each thread; zones past them go to a child called `_overflow`. Percentiles take 5 KB for
    each path of each thread.
    """

    def __init__(self, *, max_paths: int = 4096, max_depth: int = 128, percentiles: bool = True) -> None:
        self._adopt(
            _core.Profiler(count_of("max_paths", max_paths), count_of("max_depth", max_depth), percentiles)
        )

    def _snapshot(self) -> _core.Profile:
        return self._native.snapshot()

    @overload
    def zone(self, name: str, /, *, why: bool = False) -> Zone: ...
    @overload
    def zone(self, function: Function, /, *, why: bool = False) -> Function: ...
    def zone(self, what: str | Function, /, *, why: bool = False) -> Zone | Function:
        """As `zonetrace.zone`, on this profiler."""
        if isinstance(what, str):
            return Zone(self, what, why)
        if not callable(what):
            raise TypeError(f"a zone takes a name or a function, not {type(what).__name__}")
        return Zone(self, getattr(what, "__qualname__", type(what).__name__), why)(what)

    def enter(self, name: str, *, why: bool = False) -> None:
        """Opens a zone within the calling thread's innermost one."""
        self._enter(name, why)

    def leave(self) -> None:
        """Closes the innermost zone."""
        self._leave()

    def depth(self) -> int:
        """How many zones the calling thread has open."""
        return self._native.depth()

    @property
    def mode(self) -> Mode:
        """ "timed" reads the clock twice for each zone, "sampled" only counts, and "off" does nothing."""
        return _MODES[self._native.mode()]

    @mode.setter
    def mode(self, mode: Mode) -> None:
        self._native.set_mode(index_of("mode", mode, _MODES))

    def start_sampling(self, interval: Duration = "1ms") -> None:
        """Starts a thread that notes each thread's innermost zone. It never takes the interpreter lock."""
        self._native.start_sampling(nanoseconds("interval", interval))

    def stop_sampling(self) -> None:
        """Ends that thread. Its samples stay."""
        self._native.stop_sampling()

    def is_sampling(self) -> bool:
        """Whether that thread runs."""
        return self._native.is_sampling()

    def snapshot(self) -> Profile:
        """All threads, living and ended, as of now."""
        return Profile(self._snapshot())

    def reset(self) -> None:
        """Forgets all that was measured. Open zones stay open, and count from now."""
        self._native.reset()

    def name_thread(self, name: str) -> None:
        """Replaces the system's name for the calling thread in reports."""
        self._native.name_thread(name)

    def start_timeline(self, zones_per_thread: int = 16384) -> None:
        """Keeps each thread's newest zones, at 24 bytes each."""
        self._native.start_timeline(count_of("zones_per_thread", zones_per_thread))

    def stop_timeline(self) -> None:
        """What was kept can still be written."""
        self._native.stop_timeline()

    def write_timeline(self, path: Path) -> None:
        """Writes those zones as Chrome trace JSON."""
        self._native.write_timeline(os.fsencode(path))

    def set_budget(self, zone: str, budget: Duration, path: Path, max_files: int = 10) -> None:
        """Writes the timeline whenever the zone passes the budget: to `path`, then "NAME-2.json"."""
        self._native.set_budget(
            zone, nanoseconds("budget", budget), os.fsencode(path), count_of("max_files", max_files)
        )

    def start_markers(self, path: Path = "") -> None:
        """Also sends zones to the system's trace: to this marker file, or else to ftrace's."""
        self._native.start_markers(os.fsencode(path))

    def stop_markers(self) -> None:
        """Keeps zones out of the system's trace again."""
        self._native.stop_markers()


@functools.cache
def profiler() -> Profiler:
    """The one default profiler of the process, which C and C++ modules in it share.

    ZONETRACE_OUT=FILE saves it at exit, and `zonetrace record` puts its zones in the trace.
    """
    default = Profiler.__new__(Profiler)
    default._adopt(_core.default_profiler())
    return default


@overload
def zone(name: str, /, *, why: bool = False) -> Zone: ...
@overload
def zone(function: Function, /, *, why: bool = False) -> Function: ...
def zone(what: str | Function, /, *, why: bool = False) -> Zone | Function:
    """A zone of the default profiler: `with zone("load"):`, `@zone("load")`, or `@zone` alone.

    why: also learns whether it ran, waited for a CPU or slept. That takes system calls, so keep it for zones
        of 100 us or more.
    """
    return Zone(profiler(), what, why) if isinstance(what, str) else profiler().zone(what, why=why)
