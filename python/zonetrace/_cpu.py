"""What the CPU is."""

import os

from . import _core
from ._errors import ArgumentError
from ._sources import Path, inputs_of
from ._table import Table


def cpu(root: Path | None = None, *, features: bool = False, caches: bool = False) -> Table:
    """A row for each CPU of this machine, with its class, design and clocks; or its features; or its caches.

    root: another machine's files: a dump, a folder of proc/ and sys/, or a copy of /proc/cpuinfo.

    The table's notes say why a fact is NULL.
    """
    if features and caches:
        raise ArgumentError("choose features or caches, not both")
    cpus, feature_table, cache_table = _core.cpu_tables(None if root is None else os.fsencode(root))
    return Table._of(feature_table if features else cache_table if caches else cpus, inputs_of(root))
