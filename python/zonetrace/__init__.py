"""Where the time went, and why: traces and profiles as tables.

>>> trace = zonetrace.load("trace.html")
>>> trace.events(thread="Player*")["ts"]
>>> trace.query("select name, cpu_dur from process order by 2 desc limit 5").to_pandas()

`load` reads one trace, `batch` asks many, `hotspots` and `diff` add up and compare zones, `view` and
`convert` draw and export them, `zone` and `Profiler` measure this program, and `cpu` describes the
machine. Times are integer nanoseconds.
"""

# The modules import what is slow to load where they use it, so that a short script starts quickly.
from . import _core
from ._batch import BatchResult, batch
from ._compare import Diff, diff, hotspots
from ._cpu import cpu
from ._errors import ArgumentError, BatchWarning, Error, MissingFileError, TraceWarning
from ._exports import convert, view
from ._filters import Filters
from ._pages import Explanation, Page, Summary
from ._profiler import Profile, Profiler, profiler, zone
from ._row import Row
from ._sql import Connection
from ._table import Table
from ._trace import Trace, load, merge
from ._tuner import tuner
from ._zone import Zone

__version__ = _core.version

__all__ = [
    "ArgumentError",
    "BatchResult",
    "BatchWarning",
    "Connection",
    "Diff",
    "Error",
    "Explanation",
    "Filters",
    "MissingFileError",
    "Page",
    "Profile",
    "Profiler",
    "Row",
    "Summary",
    "Table",
    "Trace",
    "TraceWarning",
    "Zone",
    "batch",
    "convert",
    "cpu",
    "diff",
    "hotspots",
    "load",
    "merge",
    "profiler",
    "tuner",
    "view",
    "zone",
]

# Tracebacks, help() and pickles then give the public names, which outlast the private modules.
for _name in __all__:
    globals()[_name].__module__ = __name__
