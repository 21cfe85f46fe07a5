"""SQL on a trace's tables."""

import threading
from collections.abc import Iterable, Mapping
from typing import Any

from . import _core
from ._sources import Inputs
from ._table import Table

Parameters = Iterable[Any] | Mapping[str, Any]


def plain_parameters(parameters: Parameters) -> list[Any] | dict[str, Any]:
    if isinstance(parameters, Mapping):
        return dict(parameters)
    if isinstance(parameters, str | bytes) or not isinstance(parameters, Iterable):
        raise TypeError(f"the parameters are a list or a dict; for one, write [{parameters!r}]")
    return list(parameters)


class Connection:
    """A SQLite connection to a trace. It keeps its views and tables, and runs one query at a time."""

    def __init__(self, connection: _core.Sql, inputs: Inputs) -> None:
        self._inputs = inputs
        self._connection = connection
        # Ctrl-C must stop this thread's query, never that of a thread which it only waits for.
        self._turn = threading.Lock()

    def query(self, sql: str, parameters: Parameters = ()) -> Table:
        """Runs each statement, and gives the rows of the last one that has columns.

        A list of parameters fills each `?`, and a dict each `:name`.
        """
        values = plain_parameters(parameters)
        with self._turn:
            return Table._of(self._connection.query(sql, values), self._inputs)
