"""Where the time lives, and what changed."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, get_args

from . import _core
from ._errors import ArgumentError, BatchWarning, index_of, warn_caller
from ._filters import Filters, native_filter, words_of
from ._pages import Page
from ._sources import Loaded, Run, find_files, inputs_of, load_options, named_file
from ._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

Weight = Literal["time", "samples", "calls", "bytes", "live-bytes", "cpu"]
Verdict = Literal["passed", "failed", "unknown"]
_VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
_WEIGHTS = get_args(Weight)
_VIEWS = ("top-down", "bottom-up", "flat")


class Diff(Table):
    """The rows of `diff`: first "(all)", then starts and frames, then the zones by their change."""

    verdict: Verdict | None
    """What the command tells by the exit statuses 0, 3 and 5; None without `fail_above`."""
    failures: list[str]
    """Empty only if the gate is passed: each row that grew by more, or else why it cannot tell."""
    set_aside: dict[str, str]
    """The runs of a set that were not used, each with its reason."""
    warnings: list[str]
    """Reasons why it may be wrong, such as lost events."""

    def view(self, title: str = "What changed") -> Page:
        """A flame graph that is coloured by change, as a page that a notebook shows."""
        outcome = self.failures, self.set_aside, self.warnings
        return Page(_core.view_diff(self._native, *outcome, os.fsencode(title)), self._inputs)

    def _messages(self) -> list[str]:
        return [f"set aside: {name}: {reason}" for name, reason in self.set_aside.items()] + [
            failure if self.verdict == "unknown" else f"failed: {failure}" for failure in self.failures
        ]


def native_run(run: Run, files: contextlib.ExitStack) -> _core.Run:
    """What is no file yet gets a temporary one, which lasts as long as `files`."""
    if isinstance(run, Loaded):
        return run._run()
    path, name = files.enter_context(named_file(run, load_options()))
    return _core.Run(path, os.fsencode(name))


def zone_options(
    view: str,
    weight: str | None,
    event: str | None,
    kind: str | Iterable[str] | None,
    by_thread: bool,
    filters: Filters,
) -> _core.ZoneOptions:
    weight_number = None if weight is None else index_of("weight", weight, _WEIGHTS)
    return _core.ZoneOptions(
        native_filter(filters),
        words_of("kind", kind),
        by_thread,
        weight_number,
        event,
        index_of("view", view, _VIEWS),
    )


def _percentage(keyword: str, given: float | str) -> float:
    with contextlib.suppress(ValueError):
        number = float(given.strip().removesuffix("%") if isinstance(given, str) else given)
        if 0 <= number < float("inf"):
            return number
    raise ArgumentError(f"{keyword} {given!r} is not a percentage, such as 10 or '2.5%'")


def hotspots(
    run: Run,
    *,
    view: Literal["top-down", "bottom-up", "flat"] = "top-down",
    weight: Weight | None = None,
    event: str | None = None,
    kind: str | Iterable[str] | None = None,
    by_thread: bool = False,
    min_share: float | str = 0,
    **filters: Unpack[Filters],
) -> Table:
    """Adds up the zones of a trace, a profile or folded stacks, be that loaded, live or in a file.

    view: zones under their callers, callers under their zones, or each name once.
    weight: what to measure by; by default the first that the run has.
    event: of a trace with stack samples of several events, the one to add up.
    kind: of a trace's slices: "thread" (the default), "async" or "kernel".
    by_thread: puts each thread's zones under its name.
    min_share: leaves out rows below this percentage of the whole.
    """
    options = zone_options(view, weight, event, kind, by_thread, filters)
    with contextlib.ExitStack() as files:
        table, warnings = _core.hot_spots(
            native_run(run, files), options, _percentage("min_share", min_share)
        )
    warn_caller(warnings)
    return Table._of(table, inputs_of(run))


def _runs_of(side: Any, files: contextlib.ExitStack, inputs: list[bytes]) -> tuple[list[_core.Run], bool]:
    """Also tells whether they are a set, and adds their files to `inputs`."""
    if isinstance(side, str | os.PathLike):
        # A missing file is for the library to judge: of a set, it is only set aside.
        paths = find_files(side)
        inputs += inputs_of(*paths)
        return [_core.Run(os.fsencode(path), b"") for path in paths], paths != [os.fsdecode(side)]
    if (
        isinstance(side, bytes | bytearray | memoryview)
        or hasattr(side, "read")
        or not isinstance(side, Iterable)
    ):
        inputs += inputs_of(side)
        return [native_run(side, files)], False
    return [run for each in side for run in _runs_of(each, files, inputs)[0]], True


def diff(
    old: Run | Iterable[Run],
    new: Run | Iterable[Run],
    *,
    fail_above: float | str | None = None,
    min_share: float | str = 1,
    per: str | None = None,
    keep_lossy: bool = False,
    view: Literal["top-down", "flat"] = "top-down",
    weight: Weight | None = None,
    event: str | None = None,
    kind: str | Iterable[str] | None = None,
    by_thread: bool = False,
    **filters: Unpack[Filters],
) -> Diff:
    """What got slower or faster between two runs, or two sets: lists, folders or patterns.

    Sets also compare start times and frame percentiles, and tell which changes stand out from noise.

    fail_above: the percentage by which a row may grow before the result's `verdict` is "failed".
    min_share: a zone below this percentage of the whole cannot fail.
    per: divides each run by its calls of this zone, such as a frame.
    keep_lossy: also judges runs that lost events, by what is left of them.

    The other keywords are those of `hotspots`.
    """
    options = zone_options(view, weight, event, kind, by_thread, filters)
    threshold = None if fail_above is None else _percentage("fail_above", fail_above)
    rules = _core.DiffRules(per, threshold, _percentage("min_share", min_share), keep_lossy)
    inputs: list[bytes] = []
    with contextlib.ExitStack() as files:
        (before, old_is_set), (after, new_is_set) = _runs_of(old, files, inputs), _runs_of(new, files, inputs)
        table, failures, set_aside, warnings, verdict = _core.diff(
            before, after, old_is_set or new_is_set, options, rules
        )
    warn_caller((f"set aside {name}: {reason}" for name, reason in set_aside.items()), BatchWarning)
    warn_caller(warnings)
    result = Diff._of(table, tuple(inputs))
    result.failures, result.set_aside, result.warnings = failures, set_aside, warnings
    result.verdict = None if verdict is None else _VERDICTS[verdict]
    return result
