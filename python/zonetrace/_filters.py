"""Python's values as the command line's filters and times."""

from collections.abc import Iterable
from datetime import timedelta
from numbers import Integral, Real
from typing import TypedDict, cast

from . import _core
from ._errors import ArgumentError

Names = str | int | Iterable[str | int]
Time = str | int | float | timedelta
Duration = str | timedelta


class Filters(TypedDict, total=False):
    """The keywords that pick rows. A list widens a filter, and different filters narrow each other.

    process, thread: an id, or a name with `*` as a wildcard.
    name: the row's own name, likewise.
    cpu: a number, or a list such as "0-3,6".
    from_, to: a half-open range. An int is nanoseconds, as in `ts`; a float or "14186.69" is seconds on the
        same clock; a timedelta or "+250ms" counts from the trace's start.
    """

    process: Names | None
    thread: Names | None
    name: Names | None
    cpu: Names | None
    from_: Time | None
    to: Time | None


def words_of(keyword: str, given: Names | None) -> list[str]:
    if given is None:
        return []
    items: list[object] = [given]
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        items = list(given)
    if not items:
        raise ArgumentError(f"{keyword} is an empty list; give None to keep all rows")
    for item in items:
        if not isinstance(item, str | Integral):
            raise TypeError(f"{keyword} takes names and whole numbers, not {item!r}")
    return [str(item) for item in items]


def _time_text(keyword: str, time: Time | None) -> str | None:
    if time is None or isinstance(time, str):
        return time
    if isinstance(time, timedelta):
        return f"+{time // timedelta(microseconds=1)}us"
    if isinstance(time, Integral):
        return f"{time}ns"
    if isinstance(time, Real):
        return f"{time:.9f}"
    raise TypeError(f"{keyword} takes a time, such as '+250ms' or a row's ts, not {time!r}")


def nanoseconds(keyword: str, span: Time) -> int:
    """A length of time: a timedelta, or text with a unit. A bare number could mean any unit."""
    text = str(_time_text(keyword, span) if isinstance(span, timedelta) else span).strip().removeprefix("+")
    length = _core.parse_duration(text)
    if not length or not text[-1].isalpha():
        raise ArgumentError(f"{keyword} {span!r} is not a time with its unit, such as '16.7ms'")
    return length


def lasting(filters: Filters) -> Filters:
    """The same filters, fit to be used again and to be pickled, which a generator of names is not."""
    listed = {
        keyword: list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else given
        for keyword, given in filters.items()
    }
    return cast(Filters, listed)


def native_filter(filters: Filters) -> _core.Filter:
    for keyword in filters.keys() - Filters.__annotations__.keys():
        raise TypeError(
            f"{keyword!r} is no keyword here; the filters are {', '.join(Filters.__annotations__)}"
        )
    return _core.Filter(
        words_of("process", filters.get("process")),
        words_of("thread", filters.get("thread")),
        words_of("name", filters.get("name")),
        words_of("cpu", filters.get("cpu")),
        _time_text("from_", filters.get("from_")),
        _time_text("to", filters.get("to")),
    )
