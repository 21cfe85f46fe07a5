"""One row of a table."""

from __future__ import annotations

import functools
from typing import Any, SupportsIndex


class Row(tuple[Any, ...]):
    """A tuple that also knows its columns: `row.ts`, `row["count(*)"]`, `dict(row)`. NULL is None."""

    __slots__ = ()
    _fields: tuple[str, ...] = ()

    def keys(self) -> tuple[str, ...]:
        """The names of the columns."""
        return self._fields

    def __getitem__(self, key: str | SupportsIndex | slice) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        if key not in self._fields:
            raise KeyError(no_such_column(key, self._fields))
        return super().__getitem__(self._fields.index(key))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(no_such_column(name, self._fields))

    def __repr__(self) -> str:
        return (
            f"Row({', '.join(f'{name}={value!r}' for name, value in zip(self._fields, self, strict=True))})"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Row._of, (self._fields, tuple(self))

    @classmethod
    def _of(cls, columns: tuple[str, ...], cells: tuple[Any, ...]) -> Row:
        return row_type(columns)(cells)


def no_such_column(name: str, columns: tuple[str, ...]) -> str:
    return f"there is no column {name!r}; the columns are: {' '.join(columns)}"


@functools.lru_cache(maxsize=256)
def row_type(columns: tuple[str, ...]) -> type[Row]:
    members: dict[str, Any] = {"__slots__": (), "_fields": columns}
    for place, name in enumerate(columns):
        if name != "keys" and not name.startswith("_"):
            members[name] = property(functools.partial(_cell, place))
    return type("Row", (Row,), members)


def _cell(place: int, row: Row) -> Any:
    return tuple.__getitem__(row, place)
