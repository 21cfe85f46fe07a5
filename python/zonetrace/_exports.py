"""Pages to look at, and files for other tools."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from . import _core
from ._compare import Weight, native_run, zone_options
from ._errors import ArgumentError, count_of, index_of, warn_caller
from ._filters import Filters
from ._pages import Page
from ._sources import Path, Run, inputs_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Format = Literal["perfetto", "chrome", "systrace", "sqlite", "folded", "speedscope", "svg", "profile"]
_TRACE_FORMATS = ("perfetto", "chrome", "systrace", "sqlite")
_PROFILE_FORMATS = ("folded", "speedscope", "svg", "profile")


def _title(given: str | None, run: Run) -> bytes:
    name = run if isinstance(run, str | os.PathLike) else getattr(run, "name", None)
    own = os.path.basename(name) if isinstance(name, str | os.PathLike) else ""
    return os.fsencode(given or own or "zonetrace")


def view(
    run: Run,
    *,
    title: str | None = None,
    max_events: int | None = None,
    keep_names: bool = False,
    keep_arguments: bool = False,
    weight: Weight | None = None,
    event: str | None = None,
    kind: str | Iterable[str] | None = None,
    by_thread: bool = False,
    **filters: Unpack[Filters],
) -> Page:
    """The page of `zonetrace view`: a trace's timeline, or a profile's flame graph.

    max_events: a trace with more is refused; by default 10 million.
    keep_names, keep_arguments: as in `Trace.cut`.

    The other keywords are those of `hotspots`.
    """
    options = zone_options("top-down", weight, event, kind, by_thread, filters)
    most_events = max_events and count_of("max_events", max_events)
    kept = _core.CutOptions(False, keep_names, keep_arguments)
    with contextlib.ExitStack() as files:
        html, warnings = _core.view(native_run(run, files), options, _title(title, run), most_events, kept)
    warn_caller(warnings)
    return Page(html, inputs_of(run))


def convert(
    run: Run,
    path: Path,
    format: Format | None = None,
    *,
    whole_slices: bool = False,
    keep_names: bool = False,
    keep_arguments: bool = False,
    unit: Literal["ms", "us", "ns"] | None = None,
    title: str | None = None,
    weight: Weight | None = None,
    event: str | None = None,
    kind: str | Iterable[str] | None = None,
    by_thread: bool = False,
    **filters: Unpack[Filters],
) -> list[str]:
    """Writes a file for another tool, whole or not at all. By default, the file's ending names the format.

    whole_slices, keep_names, keep_arguments: as in `Trace.cut`, which the filters of a trace format make.
    unit: of time in folded stacks.
    title: of a flame graph.

    The other keywords are those of `hotspots`. It gives notes, such as on what the format could not hold.
    """
    target = os.fsencode(path)
    chosen = format or _core.format_of_path(target, _TRACE_FORMATS + _PROFILE_FORMATS)
    if chosen is None:
        raise ArgumentError(f"the ending of {os.fsdecode(path)} names no format; give one")
    index_of("format", chosen, _TRACE_FORMATS + _PROFILE_FORMATS)
    if chosen in _TRACE_FORMATS and (unit or title or weight or event or kind or by_thread):
        raise ArgumentError(
            "unit, title, weight, event, kind and by_thread are for the formats that hold a profile: "
            + ", ".join(_PROFILE_FORMATS)
        )
    if chosen in _PROFILE_FORMATS and whole_slices:
        raise ArgumentError(f"whole_slices is for the formats that hold a trace: {', '.join(_TRACE_FORMATS)}")

    zones = zone_options("top-down", weight, event, kind, by_thread, filters)
    cut = _core.CutOptions(whole_slices, keep_names, keep_arguments)
    flame = _core.FlameOptions(unit, _title(title, run))
    save = _core.SaveOptions(("json", *_TRACE_FORMATS, *_PROFILE_FORMATS), inputs_of(run))
    with contextlib.ExitStack() as files:
        notes, warnings = _core.convert(native_run(run, files), zones, chosen, cut, flame, target, save)
    warn_caller(warnings)
    return notes
