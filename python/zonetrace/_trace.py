"""Loading a trace, and the questions that it answers."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from . import _core
from ._compare import hotspots
from ._errors import ArgumentError, count_of, warn_caller
from ._exports import Format, convert, view
from ._filters import Duration, Filters, nanoseconds, native_filter, words_of
from ._pages import Explanation, Page, Summary
from ._sources import Inputs, Loaded, Path, Source, inputs_of, load_options, named_file
from ._sql import Connection, Parameters
from ._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

SliceIds = int | Iterable[int] | None


def _slice_ids(given: SliceIds) -> list[int]:
    words = words_of("slice", given)
    if not all(word.isdecimal() for word in words):
        raise ArgumentError(f"slice {given!r} is not an id; `name` takes a name")
    return [int(word) for word in words]


class Trace(Loaded):
    """What `load` gives. It never changes, and any thread may ask it questions.

    Each method takes the keywords of `Filters`, as in `trace.sched(process="com.example.*", to="+2s")`.
    """

    def __init__(self, native: _core.Trace, name: str, inputs: Inputs = ()) -> None:
        self._native = native
        self._inputs = inputs
        self._connection: Connection | None = None
        self.name = name
        """The path that it was loaded from; empty for bytes."""

    def _run(self) -> _core.Run:
        return _core.Run(self._native, os.fsencode(self.name))

    @property
    def warnings(self) -> list[str]:
        """A sentence for each reason why answers may be wrong; none for a sound trace."""
        return self._native.warnings()

    @staticmethod
    def table_names() -> list[str]:
        """What `table` and SQL know: the trace's own tables, then those that are worked out on demand."""
        return _core.table_names()

    def table(self, table: str, /, **filters: Unpack[Filters]) -> Table:
        """Any of `table_names()`, by the name that SQL knows."""
        return Table._of(self._native.table(table, native_filter(filters)), self._inputs)

    def processes(self, **filters: Unpack[Filters]) -> Table:
        """Each process, with its CPU time."""
        return self.table("process", **filters)

    def threads(self, **filters: Unpack[Filters]) -> Table:
        """Each thread, with its process and CPU time."""
        return self.table("thread", **filters)

    def events(self, **filters: Unpack[Filters]) -> Table:
        """Kernel events; for a thread or process, also those that woke it or switched to it."""
        return self.table("event", **filters)

    def sched(self, **filters: Unpack[Filters]) -> Table:
        """Each sched slice: a thread on a CPU."""
        return self.table("sched", **filters)

    def states(self, **filters: Unpack[Filters]) -> Table:
        """When each thread ran, waited, slept and was blocked."""
        return self.table("thread_state", **filters)

    def slices(self, **filters: Unpack[Filters]) -> Table:
        """Marked sections, interrupts and binder calls."""
        return self.table("slice", **filters)

    def counters(self, **filters: Unpack[Filters]) -> Table:
        """Samples of counters, CPU frequency and idle state."""
        return self.table("counter", **filters)

    def logs(
        self, *, priority: str = "V", grep: str | Iterable[str] | None = None, **filters: Unpack[Filters]
    ) -> Table:
        """Lines of Android's log; `name` is the tag.

        priority: the lowest to keep, of V, D, I, W, E and F.
        grep: text that the tag or the message holds, in any letter case; of several, any.
        """
        found = self._native.logs(native_filter(filters), priority, words_of("grep", grep))
        return Table._of(found, self._inputs)

    def incidents(self, **filters: Unpack[Filters]) -> Table:
        """ANRs, kills for memory, crashes and pauses of the garbage collector; `name` is the kind."""
        return self.table("incident", **filters)

    def slice_details(self, **filters: Unpack[Filters]) -> Table:
        """The category and arguments of the slices that a program recorded itself."""
        return self.table("slice_detail", **filters)

    def flows(self, **filters: Unpack[Filters]) -> Table:
        """Links between slices, such as a binder call and its handling."""
        return self.table("flow", **filters)

    def samples(self, **filters: Unpack[Filters]) -> Table:
        """Stack samples, each with the id of its innermost row in `stacks`."""
        return self.table("sample", **filters)

    def stacks(self, **filters: Unpack[Filters]) -> Table:
        """The frames of those samples, each with its caller."""
        return self.table("stack", **filters)

    def cpus(self, **filters: Unpack[Filters]) -> Table:
        """Each CPU, with its cluster, class and highest frequency."""
        return self.table("cpu", **filters)

    def metadata(self, **filters: Unpack[Filters]) -> Table:
        """Facts about the recording: format, clock, kernel, device."""
        return self.table("metadata", **filters)

    def diagnostics(self, **filters: Unpack[Filters]) -> Table:
        """Each kind of loss or oddity that was seen."""
        return self.table("diagnostic", **filters)

    def gaps(self, **filters: Unpack[Filters]) -> Table:
        """Each stretch whose events are missing."""
        return self.table("gap", **filters)

    def findings(self, **filters: Unpack[Filters]) -> Table:
        """What a user felt or what wasted the device, each with a diagnosis, advice and a command."""
        return self.table("finding", **filters)

    def sched_latency(self, **filters: Unpack[Filters]) -> Table:
        """How long each thread waited for a CPU."""
        return self.table("sched_latency", **filters)

    def cpu_time(self, **filters: Unpack[Filters]) -> Table:
        """Each thread's time on each class of core."""
        return self.table("cpu_time", **filters)

    def frequency_time(self, **filters: Unpack[Filters]) -> Table:
        """The time at each CPU frequency."""
        return self.table("frequency_time", **filters)

    def process_memory(self, **filters: Unpack[Filters]) -> Table:
        """Each process's peak size and growth."""
        return self.table("process_memory", **filters)

    def power_rails(self, **filters: Unpack[Filters]) -> Table:
        """The energy and mean power of each rail."""
        return self.table("power_rail", **filters)

    def packages(self, **filters: Unpack[Filters]) -> Table:
        """The apps that are installed."""
        return self.table("package", **filters)

    def query(self, sql: str, parameters: Parameters = (), **filters: Unpack[Filters]) -> Table:
        """Runs SQL. A list of parameters fills each `?`, and a dict each `:name`.

        Views and tables that a query makes stay for later ones. With filters, the query has a connection of
        its own, whose tables hold only the rows that pass.
        """
        if any(given is not None for given in filters.values()):
            return self.connect(**filters).query(sql, parameters)
        self._connection = self._connection or self.connect()
        return self._connection.query(sql, parameters)

    def connect(self, **filters: Unpack[Filters]) -> Connection:
        """A further SQL connection: for filters that last, or for a thread that should not wait."""
        return Connection(self._native.sql(native_filter(filters)), self._inputs)

    def summary(self, **filters: Unpack[Filters]) -> Summary:
        """What the trace holds and how far to trust it. Filters narrow the CPU times and the findings."""
        text, tables = self._native.summary(native_filter(filters), os.fsencode(self.name or "-"))
        return Summary(text, tables, self._inputs)

    def why(
        self,
        slice: SliceIds = None,
        *,
        chain: bool = False,
        typical: bool = False,
        **filters: Unpack[Filters],
    ) -> Table:
        """The causes of each slice's time, largest first. They add up to its duration exactly.

        It explains the slices with these ids; else those that `name` matches; else, given a thread and a
        time, that stretch of the thread; else the slowest frames and app starts. Instead of the causes,
        `chain` gives the chain of wakers, and `typical` how each slice differs from the usual one.
        """
        if chain and typical:
            raise ArgumentError("give chain or typical, not both")
        native = self._native
        question = native.why_chain if chain else native.why_typical if typical else native.why
        return Table._of(question(native_filter(filters), _slice_ids(slice)), self._inputs)

    def explain(self, slice: SliceIds = None, *, limit: int = 6, **filters: Unpack[Filters]) -> Explanation:
        """All the answers of `why` for the first `limit` slices. It prints as `zonetrace why` does."""
        ids = _slice_ids(slice)
        text, tables = self._native.explain(
            native_filter(filters), ids, max(count_of("limit", limit), len(ids))
        )
        return Explanation(text, tables, self._inputs)

    def frames(
        self, *, budget: Duration | None = None, stats: bool = False, **filters: Unpack[Filters]
    ) -> Table:
        """Each frame, with what the user saw of it and a diagnosis; with `name`, the slices of that name.

        budget: what a frame may take, as a timedelta or text such as "11.1ms"; by default the refresh period.
        stats: gives each process's counts and percentiles instead.
        """
        allowed = None if budget is None else nanoseconds("budget", budget)
        return Table._of(self._native.frames(native_filter(filters), allowed, stats), self._inputs)

    def surfaces(self, **filters: Unpack[Filters]) -> Table:
        """Each layer that got buffers, with its frame rate, its drops and what it is bound by."""
        return self.table("surface", **filters)

    def input_events(self, **filters: Unpack[Filters]) -> Table:
        """Each touch or key, and the time from it to the latch of the frame that followed."""
        return self.table("input_event", **filters)

    def binder_calls(self, *, stats: bool = False, **filters: Unpack[Filters]) -> Table:
        """Each binder transaction, with its server; with `stats`, what they cost each thread."""
        return self.table("binder_stats" if stats else "binder_call", **filters)

    def lock_waits(self, *, stats: bool = False, **filters: Unpack[Filters]) -> Table:
        """Each wait for a lock, with its owner; with `stats`, what they cost each thread."""
        return self.table("lock_stats" if stats else "lock_wait", **filters)

    def startups(self, *, phases: bool = False, **filters: Unpack[Filters]) -> Table:
        """App starts, and the main cause of each; with `phases`, the phases of each start."""
        return self.table("startup_phase" if phases else "startup", **filters)

    def hotspots(self, **options: Any) -> Table:
        """Where the time lives. It takes the keywords of `zonetrace.hotspots`."""
        return hotspots(self, **options)

    def cut(
        self,
        *,
        whole_slices: bool = False,
        keep_names: bool = False,
        keep_arguments: bool = False,
        **filters: Unpack[Filters],
    ) -> Trace:
        """A smaller trace: the rows that pass, and what `why` needs to explain them.

        whole_slices: widens the time range to hold the slices that cross its edges.
        keep_names: with `process` or `thread`, other apps keep their names and do not get neutral ones.
        keep_arguments: keeps the arguments of a recorded command.
        """
        options = _core.CutOptions(whole_slices, keep_names, keep_arguments)
        return Trace(_core.cut(self._native, native_filter(filters), options), self.name, self._inputs)

    def convert(self, path: Path, format: Format | None = None, **options: Any) -> list[str]:
        """Writes a file for another tool. It takes the keywords of `zonetrace.convert`."""
        return convert(self, path, format, **options)

    def view(self, **options: Any) -> Page:
        """The timeline, as a page that a notebook shows. It takes the keywords of `zonetrace.view`."""
        return view(self, **options)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(self.table(name)):,} {name}s" for name in ("event", "thread", "slice"))
        return f"<zonetrace.Trace {self.name!r}: {sizes}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Trace stays in its process; send its path, or a Table")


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


def merge(*sources: Trace | Source, offsets: Sequence[int | None] = ()) -> Trace:
    """One timeline from a trace and a log, a method trace, stack samples or the library's timeline.

    offsets: for each source, the nanoseconds to add to its times, or None to go by its clock.
    """
    if offsets and len(offsets) != len(sources):
        raise ArgumentError(f"there are {len(sources)} sources and {len(offsets)} offsets")
    traces = [source if isinstance(source, Trace) else load(source) for source in sources]
    parts = [
        (trace._native, os.fsencode(trace.name or f"source {i}"), offsets[i] if offsets else None)
        for i, trace in enumerate(traces)
    ]
    return Trace(_core.merge(parts), traces[0].name, sum((trace._inputs for trace in traces), ()))
