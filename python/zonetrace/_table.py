"""The result of every question."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, TypeVar, overload

from . import _core, _display
from ._display import FORMATS, TYPES
from ._errors import ArgumentError, index_of
from ._row import Row, no_such_column, row_type
from ._sources import Inputs, Path

if TYPE_CHECKING:
    import pandas
    from numpy.typing import NDArray

Format = Literal["table", "csv", "json", "jsonl"]
_T = TypeVar("_T", bound="Table")
_UNITS = ("none", "timestamp", "duration", "percent", "bytes")
_ROWS_AT_A_TIME = 2048


class Table:
    """Rows under named columns. It never changes, and keeps alive the trace that it reads.

    `table["ts"]` is a column as a read-only NumPy array: int64, float64, or objects for text. Numbers with a
    NULL among them come as a masked array, and NULL text is None. `table[0]` and iteration give `Row`s.
    `table[["ts", "dur"]]`, `table[:10]` and `table[table["dur"] > 0]` give tables. Polars, DuckDB and PyArrow
    take a table as it is.
    """

    _native: _core.Table
    _inputs: Inputs = ()

    def __init__(
        self,
        columns: Mapping[str, Iterable[Any]],
        units: Mapping[str, str] | None = None,
        notes: Sequence[str] = (),
        types: Mapping[str, str] | None = None,
    ) -> None:
        """Copies columns of None, ints, floats and strs.

        units: "timestamp", "duration", "percent" or "bytes".
        types: "integer", "real", "number" (both) or "text", for a column whose cells may not tell.
        """
        cells = [
            column.tolist() if hasattr(column, "tolist") else list(column) for column in columns.values()
        ]
        if len({len(column) for column in cells}) > 1:
            raise ArgumentError("the columns differ in length")
        declared = [
            _core.Column(
                str(name),
                index_of("unit", (units or {}).get(name, "none"), _UNITS),
                index_of("type", (types or {}).get(name, "any"), TYPES),
            )
            for name in columns
        ]
        self._native = _core.Table(declared, cells, list(notes))

    @classmethod
    def _of(cls: type[_T], native: _core.Table, inputs: Inputs = ()) -> _T:
        table = cls.__new__(cls)
        table._native, table._inputs = native, inputs
        return table

    @property
    def columns(self) -> tuple[str, ...]:
        """The names. One that a join repeats becomes "name:2"."""
        return tuple(self._native.names())

    @property
    def notes(self) -> list[str]:
        """What a person should know beside the rows, such as why there are none."""
        return self._native.notes()

    def __len__(self) -> int:
        return self._native.row_count()

    def __contains__(self, item: object) -> bool:
        return item in self.columns if isinstance(item, str) else any(item == row for row in self)

    def __iter__(self) -> Iterator[Row]:
        make, places = row_type(self.columns), range(len(self.columns))
        for first in range(0, len(self), _ROWS_AT_A_TIME):
            cells = (self._native.cells(place, first, first + _ROWS_AT_A_TIME) for place in places)
            yield from map(make, zip(*cells, strict=True))

    @overload
    def __getitem__(self, key: str) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, key: int) -> Row: ...
    @overload
    def __getitem__(self, key: slice | list[str] | list[int] | NDArray[Any]) -> Table: ...
    def __getitem__(self, key: Any) -> NDArray[Any] | Row | Table:
        if isinstance(key, str):
            return self._array(key)
        if isinstance(key, slice):
            return Table._of(self._native.with_rows(range(len(self))[key]), self._inputs)
        if isinstance(key, SupportsIndex) and not hasattr(key, "__len__"):
            if not -len(self) <= operator.index(key) < len(self):
                raise IndexError(f"there is no row {key} among {len(self)}")
            return next(iter(Table._of(self._native.with_rows([operator.index(key) % len(self)]))))
        if isinstance(key, list) and key and all(isinstance(name, str) for name in key):
            return Table._of(self._native.with_columns([self._place(name) for name in key]), self._inputs)
        from ._columns import picked_rows

        return Table._of(self._native.with_rows(picked_rows(key, len(self))), self._inputs)

    def _place(self, name: str) -> int:
        if name not in self.columns:
            raise KeyError(no_such_column(name, self.columns))
        return self.columns.index(name)

    def _array(self, name: str) -> NDArray[Any]:
        # NumPy takes longer to import than most traces take to load, so it waits until here.
        from ._columns import to_numpy

        arrays: dict[str, NDArray[Any]] = self.__dict__.setdefault("_arrays", {})
        if name not in arrays:
            arrays[name] = to_numpy(self._native, self._place(name))
        return arrays[name]

    def to_pandas(self) -> pandas.DataFrame:
        """A data frame of its own. Names are categorical, and integers with a NULL among them are Int64."""
        from ._columns import to_pandas

        return to_pandas(self._native)

    def to_dict(self) -> dict[str, list[Any]]:
        """Each column as a list of plain values."""
        return {name: self._native.cells(place, 0, len(self)) for place, name in enumerate(self.columns)}

    def to_string(self, format: Format = "table") -> str:
        """All rows, as the command line's `--format` writes them."""
        return self._native.text(index_of("format", format, FORMATS), 0)

    def save(self, path: Path, format: Format | None = None) -> None:
        """Writes all rows, whole or not at all. By default, the file's ending names the format."""
        chosen = index_of("format", format or os.path.splitext(path)[1][1:].lower(), FORMATS)
        self._native.save(chosen, os.fsencode(path), _core.SaveOptions(FORMATS, self._inputs))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Arrow's stream interface: one batch of int64, float64 and string columns."""
        return self._native.arrow_stream()

    def _messages(self) -> list[str]:
        return []

    def __repr__(self) -> str:
        return _display.as_text(self._native, self._messages())

    def _repr_html_(self) -> str:
        return _display.as_html(self._native, self._messages())

    def __reduce__(self) -> tuple[Any, ...]:
        declared = dict(zip(self.columns, self._native.columns(), strict=True))
        units = {name: _UNITS[column.unit] for name, column in declared.items()}
        types = {name: TYPES[column.type] for name, column in declared.items()}
        facts = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return type(self), (self.to_dict(), units, self.notes, types), facts
