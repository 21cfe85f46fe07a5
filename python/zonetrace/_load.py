"""Reading a trace from a path, from bytes or from a file object."""

import os

from . import _core
from ._errors import warn_caller
from ._inputs import inputs_of
from ._sources import Source, load_options, named_file
from ._trace import Trace


def load(source: Source, *, jobs: int = 0, member: str = "", max_size: int | None = None) -> Trace:
    """Reads a trace of any known format, compressed or not, from a path, bytes or an open file.

    jobs: threads to load with; 0 takes the cores, up to 8.
    member: which trace of an archive that holds several, with `*` as a wildcard.
    max_size: the most bytes to take from compressed input or an open file. The default is 16 GiB, and also
        refuses data that expands hundreds of times over; any other value lifts that.

    A `TraceWarning` tells of each reason why answers from this trace may be wrong.
    """
    options = load_options(jobs, member, max_size)
    if isinstance(source, bytes):
        trace = Trace(_core.load_bytes(source, options), "")
    else:
        with named_file(source, options) as (path, name):
            trace = Trace(_core.load_file(path, os.fsencode(name), options), name, inputs_of(source))
    warn_caller(f"{trace.name}: {warning}" if trace.name else warning for warning in trace.warnings)
    return trace
