"""What can go wrong. The messages are those of the command line."""

import warnings
from collections.abc import Iterable, Sequence

from . import _core


class Error(Exception):
    """The input, the query or the system is at fault."""


class ArgumentError(Error, ValueError):
    """The caller asked for something that makes no sense."""


class MissingFileError(Error, FileNotFoundError):
    """There is no such file."""


class TraceWarning(UserWarning):
    """Answers may be wrong, as when a trace lost events."""


class BatchWarning(UserWarning):
    """Some files of a batch or a set gave nothing."""


def warn_caller(sentences: Iterable[str], category: type[Warning] = TraceWarning) -> None:
    """For a public function to call: the warnings point at the line that called it."""
    for sentence in sentences:
        warnings.warn(_core.printable(sentence), category, stacklevel=3)


def count_of(keyword: str, given: int) -> int:
    if given < 0:
        raise ArgumentError(f"{keyword} cannot be negative")
    return given


def index_of(what: str, choice: str, choices: Sequence[str]) -> int:
    if choice not in choices:
        raise ArgumentError(f"{what} {choice!r} is not one of {', '.join(choices)}")
    return choices.index(choice)
