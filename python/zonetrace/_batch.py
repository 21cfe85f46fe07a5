"""One question, asked of many traces."""

from __future__ import annotations

import contextlib
import operator
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Protocol

from . import _core
from ._errors import ArgumentError, BatchWarning, Error, warn_caller
from ._filters import Filters, lasting, native_filter
from ._progress import ProgressBar
from ._sources import Path, find_files, inputs_of, load_options
from ._sql import Parameters, plain_parameters
from ._table import Table
from ._trace import Trace

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

    from typing_extensions import Unpack

    from ._jobs import Answer, Job, Progress

_FILES_NAMED = 5


class DaskClient(Protocol):
    def get_executor(self) -> Executor: ...


class BatchResult(Table):
    """The rows of all traces, in the order of their paths, behind the column `trace`."""

    failures: dict[str, str]
    """The files that gave no rows, each with its reason."""
    warnings: dict[str, list[str]]
    """The traces whose rows may be wrong, each with its reasons."""

    def _messages(self) -> list[str]:
        return [_listed("failed", self.failures)] if self.failures else []


def _listed(what: str, reasons: Mapping[str, str]) -> str:
    named = [f"{path} ({reason})" for path, reason in list(reasons.items())[:_FILES_NAMED]]
    more = f", and {len(reasons) - _FILES_NAMED:,} more" if len(reasons) > _FILES_NAMED else ""
    return f"{len(reasons):,} file{'' if len(reasons) == 1 else 's'} {what}: {', '.join(named)}{more}"


def _answers_from(executor: Executor, job: Job, paths: list[str], progress: Progress | None) -> list[Answer]:
    """Each path has one place, and so one answer, however often a cluster had to run it."""
    from concurrent.futures import as_completed

    from ._jobs import Answer, answer_files, describe

    answers: dict[int, Answer] = {}

    def keep(place: int, answer: Answer) -> None:
        answers[place] = answer
        if progress:
            progress(len(answers), len(paths))

    places: dict[Future[list[Answer]], int] = {}
    try:
        for place, path in enumerate(paths):
            places[executor.submit(answer_files, job, [path])] = place
        for future in as_completed(places):
            if future.exception() is None:
                keep(places[future], future.result()[0])

        # When a worker dies, Dask may blame the files that only waited there, and its executor may drop an
        # answer that was on its way. So what the executor failed on runs once more, alone.
        for place in sorted(set(range(len(paths))) - set(answers)):
            future = executor.submit(answer_files, job.renewed(), [paths[place]])
            places[future] = place
            error = future.exception()
            if error and type(error).__name__ == "KilledWorker":
                keep(place, Answer(failure=describe(error)))
            else:
                keep(place, future.result()[0])
    finally:
        for future in places:
            future.cancel()
    return [answers[place] for place in range(len(paths))]


def _result_of(paths: list[str], answers: list[Answer]) -> BatchResult:
    pairs = list(zip(paths, answers, strict=True))
    failures = {path: answer.failure for path, answer in pairs if answer.failure is not None}
    if all(answer.failure is not None for answer in answers):
        raise Error(f"{_listed('failed, and none worked', failures)}\n{answers[0].traceback}".rstrip())

    parts = [Table({"trace": []}, types={"trace": "text"})._native]
    notes: dict[str, list[str]] = {}
    for path, answer in pairs:
        if answer.rows is not None:
            parts.append(answer.rows._native.labelled("trace", os.fsencode(path)))
            for note in answer.rows.notes:
                notes.setdefault(note, []).append(path)
    merged = [
        f"{where[0]}{f' and {len(where) - 1:,} more' if where[1:] else ''}: {note}"
        for note, where in notes.items()
    ]
    result = BatchResult._of(_core.stack(parts, [os.fsencode(note) for note in merged[:_FILES_NAMED]]))
    result._inputs = inputs_of(*paths)
    result.failures = failures
    result.warnings = {path: answer.warnings for path, answer in pairs if answer.warnings}
    return result


def batch(
    paths: Path | Iterable[Path],
    question: str | Callable[[Trace], Any],
    parameters: Parameters = (),
    *,
    executor: Executor | DaskClient | None = None,
    jobs: int = 0,
    progress: bool | Progress | None = None,
    member: str = "",
    max_size: int | None = None,
    **filters: Unpack[Filters],
) -> BatchResult:
    """Asks each trace one question, and gives all the rows as one table.

    paths: files, folders and patterns such as "runs/**/*.pftrace".
    question: SQL, with its parameters and filters; or a function that takes a `Trace` and gives a `Table`,
        a data frame, a dict, a list of dicts, one value, a list of values, or None for no rows.
    executor: any `concurrent.futures.Executor`, or a Dask client. By default, threads of this process.
    jobs: how many of those threads, and so how many traces are in memory at once; 0 takes all cores.
    progress: whether to draw a bar, by default on a terminal or in a notebook; or a function of
        (done, total).

    A bad file costs only its own rows: it is in the result's `failures`, and a `BatchWarning` names it. If no
    file works, or the SQL could work on none, this raises.
    """
    from ._jobs import Job, answer_files

    load_options(jobs, member, max_size)
    if isinstance(question, str):
        parameters, filters = plain_parameters(parameters), lasting(filters)
        _core.check_query(question, parameters, native_filter(filters))
        question = operator.methodcaller("query", question, parameters, **filters)
    elif not callable(question) or parameters or filters:
        raise TypeError("batch takes SQL with its parameters and filters, or else a function alone")
    files = [
        file
        for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
        for file in find_files(path)
    ]
    if not files:
        raise ArgumentError("there are no files to ask")

    job = Job(question, 1 if executor else jobs, member, max_size)
    with contextlib.ExitStack() as stack:
        if progress is True or (progress is None and ProgressBar.has_a_viewer()):
            progress = ProgressBar()
            stack.callback(progress.wipe)
        if executor is None:
            answers = answer_files(job, files, progress or None)
        else:
            workers = executor.get_executor() if hasattr(executor, "get_executor") else executor
            answers = _answers_from(workers, job, files, progress or None)
    result = _result_of(files, answers)

    if result.failures:
        warn_caller([_listed("failed", result.failures)], BatchWarning)
    if result.warnings:
        warn_caller(
            [_listed("may give wrong answers", {path: why[0] for path, why in result.warnings.items()})]
        )
    return result
