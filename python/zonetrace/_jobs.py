"""What a worker does with one file of a batch. All of it can be pickled."""

from __future__ import annotations

import os
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from . import _core
from ._errors import Error
from ._filters import Filters
from ._load import read_trace
from ._row import Row
from ._sources import load_options
from ._sql import Parameters
from ._table import Table
from ._trace import Trace


@dataclass
class Answer:
    rows: Table | None = None
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None
    # Where the user's function failed.
    traceback: str = ""


@dataclass
class Query:
    sql: str
    parameters: Parameters
    filters: Filters

    def __call__(self, trace: Trace) -> Table:
        return trace.query(self.sql, self.parameters, **self.filters)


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


def answer_file(job: Job, path: str) -> Answer:
    """Raises nothing of the file's or the function's, since not every exception survives pickling."""
    answer = Answer()
    try:
        trace = read_trace(
            os.path.join(job.folder, path), load_options(job.threads, job.member, job.max_size), path
        )
        answer.warnings = trace.warnings
        answer.rows = _own_rows(job.ask(trace))
    except Exception as error:
        answer.failure = describe(error).removeprefix(f"{path}: ")
        answer.traceback = "" if isinstance(error, Error) else traceback.format_exc()
    return answer


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"


def _is_one_value(thing: Any) -> bool:
    return isinstance(thing, str) or not isinstance(thing, Iterable) or getattr(thing, "ndim", 1) == 0


def _own_rows(result: Any) -> Table | None:
    """What a function gave, as rows that do not keep its trace in memory."""
    if result is None:
        return None
    if isinstance(result, Table):
        return Table._of(_core.stack([result._native], [note.encode() for note in result.notes]))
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
