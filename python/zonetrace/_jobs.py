"""A question for the library's batch engine, here or in an executor's worker. All of it can be pickled."""

from __future__ import annotations

import os
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from . import _core
from ._errors import Error
from ._row import Row
from ._sources import inputs_of, load_options
from ._table import Table
from ._trace import Trace

Progress = Callable[[int, int], object]


@dataclass
class Answer:
    rows: Table | None = None
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None
    # Where the user's function failed.
    traceback: str = ""


@dataclass
class Job:
    ask: Callable[[Trace], Any]
    threads: int
    member: str
    max_size: int | None
    # A worker's own working directory may be anywhere.
    folder: str = field(default_factory=os.getcwd)
    # Dask gives equal calls one result, but the files may have changed since the last batch.
    unique: bytes = field(default_factory=lambda: os.urandom(16))

    def renewed(self) -> Job:
        return replace(self, unique=os.urandom(16))


def answer_files(job: Job, paths: list[str], progress: Progress | None = None) -> list[Answer]:
    """Raises nothing of a file's or the function's, since not every exception survives pickling."""
    files = [os.fsencode(os.path.join(job.folder, path)) for path in paths]
    names = dict(zip(files, paths, strict=True))
    tracebacks: dict[bytes, str] = {}
    answers: list[Answer] = []
    held: list[_core.Trace] = []

    def ask(native: _core.Trace, file: bytes) -> _core.Table | str:
        try:
            return _rows_of(job.ask(Trace(native, names[file], inputs_of(os.fsdecode(file)))))._native
        except Exception as error:
            tracebacks[file] = "" if isinstance(error, Error) else traceback.format_exc()
            return describe(error)

    def hold(native: _core.Trace, file: bytes) -> _core.Table:
        """A lone file is asked on the calling thread: in an executor, the function may need its state."""
        held.append(native)
        return Table({})._native

    def take(rows: _core.Table | bytes | str, warnings: list[str]) -> None:
        file = files[len(answers)]
        if held and isinstance(rows := ask(held.pop(), file), _core.Table):
            rows = _core.stack([rows], [note.encode() for note in rows.notes()])  # lets the trace go
        if isinstance(rows, bytes | str):
            lines = os.fsdecode(rows).removeprefix(f"{os.fsdecode(file)}: ").split("\n")
            failure = "\n".join(map(_core.printable, lines))
            answers.append(Answer(None, warnings, failure, tracebacks.get(file, "")))
        else:
            answers.append(Answer(Table._of(rows), warnings))
        if progress:
            progress(len(answers), len(paths))

    options = load_options(job.threads, job.member, job.max_size)
    _core.ask_each(files, ask if files[1:] else hold, options, take)
    return answers


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"


def _is_one_value(thing: Any) -> bool:
    return isinstance(thing, str) or not isinstance(thing, Iterable) or getattr(thing, "ndim", 1) == 0


def _rows_of(result: Any) -> Table:
    if result is None:
        return Table({})
    if isinstance(result, Table):
        return result
    if hasattr(result, "reset_index"):
        return _rows_of_pandas(result)
    if isinstance(result, Row):
        result = dict(zip(result.keys(), result, strict=True))
    if isinstance(result, Mapping):
        lists = {name: list(cells) for name, cells in result.items() if not _is_one_value(cells)}
        count = max(map(len, lists.values()), default=1)
        return Table({name: lists.get(name, [value] * count) for name, value in result.items()})
    items = [result] if _is_one_value(result) else list(result)
    if not all(isinstance(item, Mapping | Row) for item in items):
        return Table({"value": items})
    rows = [dict(item) for item in items]
    return Table(
        {name: [row.get(name) for row in rows] for name in {name: 0 for row in rows for name in row}}
    )


def _rows_of_pandas(result: Any) -> Table:
    """An index counts as columns if it has a name, as after a groupby, or holds more than row numbers."""
    frame = result.to_frame(result.name or "value") if result.ndim == 1 else result
    if any(frame.index.names) or frame.index.dtype.kind != "i":
        frame = frame.reset_index()
    return Table({_flat_name(name): cells.tolist() for name, cells in frame.items()})


def _flat_name(name: object) -> str:
    """Several aggregates of a column give names such as ("dur", "max")."""
    return "_".join(str(part) for part in name if part != "") if isinstance(name, tuple) else str(name)
