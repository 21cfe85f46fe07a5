"""The clock of the simulation, its CPUs and its scheduler. A thread is a generator, and times are in ns."""

import heapq
import itertools
import random
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

US = 1_000
MS = 1_000_000
# The time in the trace at which the simulation begins.
BOOT = 5_120 * 1_000 * MS
LITTLE = (0, 1, 2, 3)
BIG = (4, 5, 6, 7)
# Work is measured in the time that a big core takes for it at this clock.
USUAL_KHZ = 2_246_400

T = TypeVar("T")
# A thread yields an amount of work to do, or the state to sleep in until it is woken.
Step = float | str
Body = Generator[Step, None, None]
Costs = defaultdict[str, float]


@dataclass(eq=False)
class Thread:
    tid: int
    pid: int
    name: str
    prio: int
    cpus: tuple[int, ...]
    body: Body
    # The lowest rank runs. It is the priority, unless a plant stands in for the turns that CFS gives.
    rank: int
    last_cpu: int
    asleep: bool = False
    work: float = 0
    # While it is in state D: whether that is for I/O, and the kernel function.
    blocked: tuple[int, str] | None = None
    # Where the time that slow hardware takes from it is booked.
    costs: Costs | None = None


@dataclass
class Cluster:
    cpus: tuple[int, ...]
    work_per_cycle: float
    steps: tuple[int, ...]
    khz: int
    # The diagnosis for the time that a frame loses here.
    handicap: str | None = None


@dataclass(eq=False)
class Cpu:
    number: int
    cluster: Cluster
    thread: Thread | None = None
    queue: list[Thread] = field(default_factory=list)
    since: int = 0
    # Counts the changes of plan, so that an outdated end of work is ignored.
    turn: int = 0

    @property
    def speed(self) -> float:
        return self.cluster.work_per_cycle * self.cluster.khz / USUAL_KHZ


class Event(NamedTuple):
    ts: int
    cpu: int
    thread: Thread | None
    in_irq: bool
    name: str
    fields: tuple[int | str, ...]


class Kernel:
    def __init__(self, seed: str, traces_irqs: bool) -> None:
        self.random = random.Random(seed)
        self.traces_irqs = traces_irqs
        self.now = 0
        self.events: list[Event] = []
        self.threads: list[Thread] = []
        self.processes: dict[int, str] = {}
        little_steps = (300_000, 691_200, 1_075_200, 1_324_800, 1_516_800, 1_708_800, 1_804_800)
        big_steps = (710_400, 825_600, 1_056_000, 1_574_400, 2_150_400, USUAL_KHZ, 2_342_400, 2_419_200)
        self.little = Cluster(LITTLE, 0.45, little_steps, 1_516_800, "little_core")
        self.big = Cluster(BIG, 1.0, big_steps, USUAL_KHZ)
        self.cpus = [Cpu(n, cluster) for cluster in (self.little, self.big) for n in cluster.cpus]
        self.cpu = self.cpus[0]
        self._in_irq = False
        self._agenda: list[tuple[int, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._ids = itertools.accumulate(iter(lambda: self.random.randint(1, 40), 0), initial=300)

    @property
    def current(self) -> Thread:
        assert self.cpu.thread
        return self.cpu.thread

    def about(self, amount: float, spread: float = 0.1) -> float:
        return amount * self.random.uniform(1 - spread, 1 + spread)

    def at(self, ts: float, action: Callable[[], None]) -> None:
        heapq.heappush(self._agenda, (int(ts), next(self._order), action))

    def run_while(self, condition: Callable[[], bool]) -> None:
        while condition():
            ts, _, action = heapq.heappop(self._agenda)
            self.now = max(self.now, ts)
            action()

    def emit(self, name: str, *fields: int | str) -> None:
        self.events.append(Event(self.now, self.cpu.number, self.cpu.thread, self._in_irq, name, fields))
        self.now += US

    def mark(self, kind: str, *parts: int | str) -> None:
        self.emit("tracing_mark_write", "|".join(map(str, (kind, self.current.pid, *parts))))

    @contextmanager
    def slice(self, name: str) -> Iterator[None]:
        self.mark("B", name)
        yield
        self.mark("E")

    def work(self, name: str, amount: float) -> Body:
        with self.slice(name):
            yield self.about(amount)

    def new_process(self, name: str) -> int:
        pid = next(self._ids)
        self.processes[pid] = name
        return pid

    def spawn(self, pid: int, name: str | None, prio: int, cpus: tuple[int, ...], body: Body) -> Thread:
        """Without a name it is the main thread, which Android names after the end of the process's name."""
        process = self.processes[pid]
        program = process.rsplit("/")[-1] if process.startswith("/") else process
        tid, comm = (next(self._ids), name[:15]) if name else (pid, program[-15:])
        thread = Thread(tid, pid, comm, prio, cpus, body, prio, self.random.choice(cpus))
        self.threads.append(thread)
        self._enqueue(thread)
        return thread

    def wake(self, thread: Thread) -> None:
        assert thread.asleep
        thread.asleep = False
        self.emit("sched_waking", thread.name, thread.tid, thread.prio, self._enqueue(thread))
        if thread.blocked:
            self.emit("sched_blocked_reason", thread.tid, *thread.blocked)
            thread.blocked = None

    def sleep_until(self, ts: float, irq: str = "arch_timer", blocked: tuple[int, str] | None = None) -> Body:
        """A timer fires on the CPU that set it, and a device interrupts CPU 0."""
        thread = self.current
        cpu, number = (self.cpu, 3) if irq == "arch_timer" else (self.cpus[0], 100 + sum(irq.encode()) % 200)

        def interrupt() -> None:
            self.cpu, self._in_irq = cpu, True
            if self.traces_irqs:
                self.emit("irq_handler_entry", number, irq)
            self.wake(thread)
            if self.traces_irqs:
                self.emit("irq_handler_exit", number, 1)
            self._in_irq = False

        self.at(ts, interrupt)
        thread.blocked = blocked
        yield "D" if blocked else "S"

    def sleep(self, duration: float, irq: str = "arch_timer", blocked: tuple[int, str] | None = None) -> Body:
        return self.sleep_until(self.now + duration, irq, blocked)

    def set_clock(self, cluster: Cluster, khz: int, handicap: str | None) -> None:
        # The caller's own CPU is between two steps.
        busy = [self.cpus[n] for n in cluster.cpus if self.cpus[n].thread and n != self.cpu.number]
        for cpu in busy:
            self._account(cpu)
        changed = cluster.khz != khz
        cluster.khz, cluster.handicap = khz, handicap
        for cpu in busy:
            self._proceed(cpu)
        for number in cluster.cpus if changed else ():
            self.emit("cpu_frequency", khz, number)

    def _enqueue(self, thread: Thread) -> int:
        """As with energy-aware scheduling, a thread is placed when it wakes and is not moved afterwards."""

        def unfitness(cpu: Cpu) -> tuple[int, bool]:
            ranks = [other.rank for other in (cpu.thread, *cpu.queue) if other]
            return -min(ranks, default=1000), cpu.number != thread.last_cpu

        cpu = min((self.cpus[number] for number in thread.cpus), key=unfitness)
        cpu.queue.append(thread)
        latency = self.random.uniform(8, 20) if cpu.thread else self.random.uniform(15, 70)
        self.at(self.now + latency * US, lambda: self._preempt(cpu))
        return cpu.number

    def _preempt(self, cpu: Cpu) -> None:
        if any(not cpu.thread or waiting.rank < cpu.thread.rank for waiting in cpu.queue):
            if cpu.thread:
                self._account(cpu)
                cpu.queue.append(cpu.thread)
            self._switch(cpu, "R+" if cpu.thread else "R")

    def _switch(self, cpu: Cpu, state: str) -> None:
        def described(thread: Thread | None) -> tuple[str, int, int]:
            return (thread.name, thread.tid, thread.prio) if thread else (f"swapper/{cpu.number}", 0, 120)

        following = min(cpu.queue, key=lambda thread: thread.rank, default=None)
        self.cpu = cpu
        self.emit("sched_switch", *described(cpu.thread), state, *described(following))
        cpu.thread = following
        cpu.turn += 1
        if following:
            cpu.queue.remove(following)
            following.last_cpu = cpu.number
            self._proceed(cpu)

    def _account(self, cpu: Cpu) -> None:
        assert cpu.thread
        elapsed = self.now - cpu.since
        cpu.thread.work = max(0, cpu.thread.work - elapsed * cpu.speed)
        if cpu.thread.costs is not None and cpu.cluster.handicap:
            cpu.thread.costs[cpu.cluster.handicap] += elapsed * (1 - cpu.speed)

    def _proceed(self, cpu: Cpu) -> None:
        assert cpu.thread
        cpu.since = self.now
        cpu.turn += 1
        turn = cpu.turn
        self.at(self.now + cpu.thread.work / cpu.speed, lambda: self._step(cpu, turn))

    def _step(self, cpu: Cpu, turn: int) -> None:
        if turn != cpu.turn:
            return
        self._account(cpu)
        self.cpu = cpu
        thread = self.current
        step = next(thread.body, "S")
        if isinstance(step, str):
            thread.asleep, thread.work = True, 3 * US
            self._switch(cpu, step)
        else:
            thread.work = step
            self._proceed(cpu)


class Mailbox(Generic[T]):
    """A queue that threads sleep on: a looper, a futex or a socket."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.items: deque[T] = deque()
        self._sleepers: list[Thread] = []

    def put(self, item: T) -> None:
        self.items.append(item)
        if self._sleepers:
            self.kernel.wake(self._sleepers.pop())

    def get(self) -> Generator[Step, None, T]:
        while not self.items:
            self._sleepers.append(self.kernel.current)
            yield "S"
        return self.items.popleft()


class Worker:
    """A thread that runs the jobs that it is given, in order."""

    def __init__(self, kernel: Kernel, pid: int, name: str | None, prio: int, cpus: tuple[int, ...]) -> None:
        self.kernel = kernel
        self._jobs = Mailbox[Body](kernel)
        self.post = self._jobs.put
        self.thread = kernel.spawn(pid, name, prio, cpus, self._serve())

    def _serve(self) -> Body:
        while True:
            yield from (yield from self._jobs.get())

    def run(self, job: Body) -> Body:
        """The calling thread sleeps until the job is done."""
        done = Mailbox[None](self.kernel)

        def reporting() -> Body:
            yield from job
            done.put(None)

        self.post(reporting())
        yield from done.get()
