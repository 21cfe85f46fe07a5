"""The result of every question."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, TypeVar, overload

from . import _core, _display
from ._errors import ArgumentError, index_of
from ._inputs import Inputs
from ._row import Row, no_such_column, row_type

if TYPE_CHECKING:
    import pandas
    from numpy.typing import NDArray

Path = str | os.PathLike[str]
Format = Literal["table", "csv", "json", "jsonl"]
_T = TypeVar("_T", bound="Table")
_UNITS = ("none", "timestamp", "duration", "percent")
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
    ) -> None:
        """Copies columns of None, ints, floats and strs. A unit is "timestamp", "duration" or "percent"."""
        cells = [
            column.tolist() if hasattr(column, "tolist") else list(column) for column in columns.values()
        ]
        if len({len(column) for column in cells}) > 1:
            raise ArgumentError("the columns differ in length")
        unit_numbers = [index_of("unit", (units or {}).get(name, "none"), _UNITS) for name in columns]
        self._native = _core.Table([str(name) for name in columns], unit_numbers, cells, list(notes))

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
        return self._native.text(index_of("format", format, _display.FORMATS), 0)

    def save(self, path: Path, format: Format | None = None) -> None:
        """Writes all rows, whole or not at all. By default, the file's ending names the format."""
        _core.check_output(os.fsencode(path), _display.FORMATS, self._inputs)
        chosen = format or os.path.splitext(path)[1][1:].lower()
        self._native.save(index_of("format", chosen, _display.FORMATS), os.fsencode(path))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Arrow's stream interface: one batch of int64, float64 and string columns."""
        return self._native.arrow_stream()

    def _remarks(self) -> list[str]:
        return []

    def __repr__(self) -> str:
        return _display.as_text(self._native, self._remarks())

    def _repr_html_(self) -> str:
        return _display.as_html(self._native, self._remarks())

    def __reduce__(self) -> tuple[Any, ...]:
        units = {name: _UNITS[unit] for name, unit in zip(self.columns, self._native.units(), strict=True)}
        facts = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return type(self), (self.to_dict(), units, self.notes), facts
