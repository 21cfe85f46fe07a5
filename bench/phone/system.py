"""The phone around the app: clocks, system_server, the app's runtime, and work that harms no frame."""

from collections.abc import Callable

from .binder import Service
from .compositor import Compositor
from .frame import Setup
from .kernel import BIG, LITTLE, MS, US, Body, Cluster, Kernel, Worker


class Governor:
    """It keeps the clocks near their tops, as under steady load, unless a plant holds the big cores down."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self._worker = Worker(kernel, kernel.new_process("sugov:0"), None, 49, LITTLE)
        self._ceiling = kernel.big.steps[-1]
        self._held_at: int | None = None
        self._boosted = False

    def wander(self) -> None:
        self._worker.post(self._choose())

    def hold(self, khz: int | None) -> None:
        self._held_at = khz
        self.wander()

    def limit(self, khz: int) -> None:
        self._ceiling = khz
        self._worker.post(self._announce(self.kernel.big))
        self.wander()

    def boost(self, on: bool) -> None:
        self._boosted = on
        for cluster in self.kernel.little, self.kernel.big:
            self._worker.post(self._announce(cluster))

    def _announce(self, cluster: Cluster) -> Body:
        yield self.kernel.about(5 * US)
        is_big = cluster is self.kernel.big
        floor = cluster.steps[3 if self._boosted and not is_big else 0]
        ceiling = self._ceiling if is_big else cluster.steps[-1]
        self.kernel.emit("cpu_frequency_limits", floor, ceiling, cluster.cpus[0])

    def _choose(self) -> Body:
        kernel = self.kernel
        yield kernel.about(5 * US)
        wanted = self._held_at or kernel.random.choice(kernel.big.steps[-4:])
        handicap = "throttled" if wanted > self._ceiling else "low_clock" if self._held_at else None
        kernel.set_clock(kernel.big, min(wanted, self._ceiling), handicap)
        kernel.set_clock(kernel.little, kernel.random.choice(kernel.little.steps[-4:]), "little_core")


class Phone:
    def __init__(self, setup: Setup, seed: str, package: str) -> None:
        self.setup = setup
        self.kernel = kernel = Kernel(seed, setup.traces_irqs)
        self.governor = Governor(kernel)
        self.kswapd = Worker(kernel, kernel.new_process("kswapd0"), None, 120, LITTLE)
        self.thermal = Worker(kernel, kernel.new_process("/vendor/bin/thermal-engine"), None, 100, LITTLE)
        # It wakes the threads that the app did not ask for.
        self.waker = Worker(kernel, kernel.new_process("kworker/0:1H"), None, 100, LITTLE)
        self.compositor = Compositor(kernel, setup)
        self.system_server = Service(kernel, kernel.new_process("system_server"), setup.android, cpus=BIG)
        self.system_worker = Worker(kernel, self.system_server.pid, "android.display", 117, BIG)
        self.neighbour = kernel.new_process("com.example.backup")
        self.neighbour_threads = [
            Worker(kernel, self.neighbour, f"upload-{n}", 110, LITTLE) for n in range(8)
        ]

        self.pid = kernel.new_process(package)
        self.window = f"{package}/{package}.MainActivity"
        self.service = Service(kernel, self.pid, setup.android)
        self.worker = Worker(kernel, self.pid, "pool-2-thread-1", 120, BIG)
        self.collector = Worker(kernel, self.pid, "HeapTaskDaemon", 124, BIG)
        self.jit = Worker(kernel, self.pid, "Jit thread pool", 129, LITTLE)

        kernel.spawn(self.system_server.pid, None, 118, LITTLE, self.chores())
        kernel.spawn(self.neighbour, None, 120, LITTLE, self.chores())
        for name in "kworker/u16:3", "rcu_preempt":
            kernel.spawn(
                kernel.new_process(name), None, 120, LITTLE + BIG, self._now_and_then(15 * MS, self._spin)
            )
        kernel.spawn(
            self.system_server.pid, "android.bg", 130, LITTLE, self._now_and_then(12 * MS, self._stir)
        )

    def collect(self, amount: float, cause: str = "Background") -> Body:
        kernel = self.kernel
        kind = "mark compact" if self.setup.android >= 14 else "copying"
        with kernel.slice(f"{cause} concurrent {kind} GC"):
            yield from kernel.work("MarkingPhase", 0.7 * amount)
            yield from kernel.work("ReclaimPhase", 0.3 * amount)
        kernel.mark("C", "Heap size (KB)", kernel.random.randint(20_000, 30_000))

    def compile(self, amount: float) -> Body:
        method = "void com.example.Feed.bind(int)"
        kind = "(kind=Baseline)" if self.setup.has_blast else "(baseline=0, osr=0)"
        with self.kernel.slice(f"JIT compiling {method} {kind}"):
            yield from self.kernel.work("Compiling", amount)

    def reclaim(self, amount: float) -> Body:
        self.kernel.emit("mm_vmscan_kswapd_wake", 0, 0)
        yield amount
        self.kernel.emit("mm_vmscan_kswapd_sleep", 0)

    def chores(self) -> Body:
        return self._now_and_then(40 * MS, self._spin)

    def _spin(self) -> Body:
        yield self.kernel.random.uniform(20 * US, 200 * US)

    def _stir(self) -> Body:
        """The collector, the JIT and kswapd also run when they are not to blame."""
        yield from self._spin()
        self.governor.wander()
        luck = self.kernel.random.random()
        if luck < 0.03:
            self.collector.post(self.collect(6 * MS, "Background young"))
        elif luck < 0.12:
            self.jit.post(self.compile(1 * MS))
        elif luck < 0.13:
            self.kswapd.post(self.reclaim(0.5 * MS))

    def _now_and_then(self, interval: float, job: Callable[[], Body]) -> Body:
        while True:
            yield from self.kernel.sleep(self.kernel.about(interval, 0.8))
            yield from job()
