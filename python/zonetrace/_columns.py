"""Gathered columns as NumPy and pandas arrays, over the memory that they were gathered in."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

# These seldom repeat, so categories would only be in the way.
_SENTENCES = {"args", "detail"}


def _numbers(kind: str, values: _core.Buffer) -> NDArray[Any]:
    return np.asarray(values).view({"integer": np.int64, "real": np.float64, "text": np.int32}[kind])


def _objects(table: _core.Table, place: int, column: "_core.Gathered") -> NDArray[Any]:
    kind, values, _, words = column
    if kind == "mixed":
        return np.array(table.cells(place, 0, table.row_count()), dtype=object)
    # NULL has the code -1, which is the last place.
    return np.array([*words, None], dtype=object).take(_numbers(kind, values))


def to_numpy(table: _core.Table, place: int) -> NDArray[Any]:
    [column] = table.with_columns([place]).gather()
    kind, values, nulls, _ = column
    array = _numbers(kind, values) if kind in ("integer", "real") else _objects(table, place, column)
    array.flags.writeable = False
    if nulls is None:
        return array
    mask = np.asarray(nulls).view(np.bool_)
    mask.flags.writeable = False
    masked: Any = np.ma.MaskedArray
    return np.asanyarray(masked(array, mask))


def to_pandas(table: _core.Table) -> Any:
    try:
        import pandas
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("to_pandas() needs pandas: pip install pandas", name="pandas") from error

    arrays = {}
    for place, (name, column) in enumerate(zip(table.names(), table.gather(), strict=True)):
        kind, values, nulls, words = column
        if kind == "mixed" or (kind == "text" and name in _SENTENCES):
            arrays[name] = _objects(table, place, column)
        elif kind == "text":
            arrays[name] = pandas.Categorical.from_codes(
                _numbers(kind, values), pandas.Index(words, dtype=str)
            )
        elif kind == "integer" and nulls is not None:
            arrays[name] = pandas.arrays.IntegerArray(
                _numbers(kind, values), np.asarray(nulls).view(np.bool_)
            )
        else:
            arrays[name] = _numbers(kind, values)
    return pandas.DataFrame(arrays, copy=False)


def picked_rows(key: Any, count: int) -> list[int]:
    """The rows that a mask or a list of row numbers picks. As in SQL, a comparison with NULL picks none."""
    is_nullable_mask = str(getattr(key, "dtype", "")) == "boolean"  # of pandas
    picks = key.to_numpy(bool, na_value=False) if is_nullable_mask else np.asarray(key)
    if picks.dtype == bool and isinstance(key, np.ma.MaskedArray):
        picks = picks & ~key.mask
    if picks.ndim != 1 or (picks.size and picks.dtype.kind not in "biu"):
        raise TypeError("a table takes a column's name, a list of names, a row number, a slice or a mask")
    rows: list[int] = np.arange(count)[picks].tolist() if picks.size else []
    return rows
