"""The causes that can be planted in a frame. Each has one or more forms, and adds about `amount` to it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from .frame import Frame
from .kernel import LITTLE, US, Body, Worker
from .layer import Layer
from .system import Phone


@dataclass
class Site:
    phone: Phone
    layer: Layer
    frame: Frame
    amount: float

    def __post_init__(self) -> None:
        self.kernel = self.phone.kernel


Plant = Callable[[Site], None]
Action = Callable[[Site], Body]
# By diagnosis, and then by the name of the form.
PLANTS: dict[str, dict[str, Plant]] = defaultdict(dict)


def plants(diagnosis: str) -> Callable[[Plant], None]:
    def register(plant: Plant) -> None:
        PLANTS[diagnosis][plant.__name__] = plant

    return register


def runs(diagnosis: str, stage: str = "in_main") -> Callable[[Action], None]:
    """The action runs at that stage of the frame, and its time is booked to the diagnosis."""

    def booked(site: Site, action: Action) -> Body:
        costs, thread = site.frame.costs, site.kernel.current.costs
        began, others = site.kernel.now, sum(costs.values())
        yield from action(site)
        lost_to_hardware = sum(costs.values()) - others if thread is costs else 0
        costs[diagnosis] += site.kernel.now - began - lost_to_hardware

    def register(action: Action) -> None:
        def plant(site: Site) -> None:
            getattr(site.frame, stage).append(booked(site, action))

        PLANTS[diagnosis][action.__name__] = plant

    return register


def instantly(action: Callable[[], None]) -> Body:
    action()
    yield US


def lose_cpu(site: Site, worker: Worker, job: Body) -> Body:
    """The worker does its job on this thread's CPU and ahead of it, as CFS lets a thread that slept long."""
    thread, cpu, usual = worker.thread, site.kernel.cpu.number, worker.thread.cpus
    done: list[bool] = []

    def ahead() -> Body:
        thread.cpus, thread.rank = (cpu,), 100
        yield from site.kernel.sleep(20 * US)
        yield from job
        thread.cpus, thread.rank = usual, thread.prio
        done.append(True)

    site.phone.waker.post(instantly(partial(worker.post, ahead())))
    while not done:
        yield 50 * US


def wait_for_monitor(site: Site, owner: Worker, holding: Body) -> Body:
    thread = owner.thread
    held_at = "void com.example.Store.refresh()(Store.java:88)"
    wanted_at = "java.lang.Object com.example.Store.get(int)(Store.java:41)"
    holder = f"{thread.name} ({thread.tid})"
    name = f"monitor contention with owner {holder} at {held_at} waiters=0 blocking from {wanted_at}"
    with (
        site.kernel.slice(name),
        site.kernel.slice(f"Lock contention on a monitor lock (owner tid: {thread.tid})"),
    ):
        yield from owner.run(holding)


def computing(amount: float) -> Body:
    yield amount


@runs("own_work")
def inflates(site: Site) -> Body:
    yield from site.kernel.work("inflate", site.amount)


@runs("own_work")
def computes_unmarked(site: Site) -> Body:
    yield site.amount


@runs("own_work", "in_render")
def uploads_texture(site: Site) -> Body:
    yield from site.kernel.work("Texture upload(41) 2048x2048", site.amount)


@plants("little_core")
def both_threads_on_little(site: Site) -> None:
    site.frame.main_cpus = site.frame.render_cpus = LITTLE


@plants("little_core")
def render_thread_on_little(site: Site) -> None:
    site.frame.render_cpus = LITTLE


@plants("low_clock")
def governor_is_slow(site: Site) -> None:
    governor = site.phone.governor
    site.frame.at_start.append(instantly(lambda: governor.hold(site.kernel.big.steps[0])))
    site.frame.once_queued.append(instantly(lambda: governor.hold(None)))


@plants("throttled")
def ceiling_is_lowered(site: Site) -> None:
    kernel, governor = site.kernel, site.phone.governor

    def heat() -> Body:
        governor.limit(kernel.big.steps[0])
        yield from kernel.sleep(kernel.random.uniform(3, 6) * site.layer.interval * site.phone.setup.period)
        governor.limit(kernel.big.steps[-1])

    site.frame.at_start.append(instantly(lambda: site.phone.thermal.post(heat())))


@runs("cpu_contention")
def one_thread_takes_the_cpu(site: Site) -> Body:
    yield from lose_cpu(site, site.phone.neighbour_threads[0], computing(site.amount))


@runs("cpu_contention")
def all_cpus_are_busy(site: Site) -> Body:
    mine, *others = site.phone.neighbour_threads
    cpus = [cpu for cpu in site.kernel.cpus if cpu is not site.kernel.cpu]
    for worker, cpu in zip(others, cpus, strict=True):
        worker.thread.cpus, worker.thread.rank = (cpu.number,), 115
        site.phone.waker.post(instantly(partial(worker.post, computing(site.amount * cpu.speed))))
    yield from lose_cpu(site, mine, computing(site.amount))


@runs("timed_sleep")
def sleeps(site: Site) -> Body:
    yield from site.kernel.sleep(site.amount)


@runs("timed_sleep")
def polls(site: Site) -> Body:
    for _ in range(4):
        yield from site.kernel.sleep(site.amount / 4)
        yield 20 * US


@runs("lock")
def owner_computes(site: Site) -> Body:
    yield from wait_for_monitor(site, site.phone.worker, computing(site.amount))


@runs("lock")
def owner_sleeps(site: Site) -> Body:
    yield from wait_for_monitor(site, site.phone.worker, site.kernel.sleep(site.amount))


@runs("binder")
def one_slow_call(site: Site) -> Body:
    name = "AIDL::java::IPackageManager::queryIntentActivities::server"
    handler = site.kernel.work(name, site.amount) if site.phone.setup.has_blast else computing(site.amount)
    yield from site.phone.system_server.call(31, handler)


@runs("binder")
def many_calls(site: Site) -> Body:
    for _ in range(12):
        yield from site.phone.system_server.call(9, computing(site.kernel.about(site.amount / 12)))


@runs("binder")
def server_waits_for_lock(site: Site) -> Body:
    handler = wait_for_monitor(site, site.phone.system_worker, computing(site.amount))
    yield from site.phone.system_server.call(17, handler)


@runs("other_thread")
def waits_for_result(site: Site) -> Body:
    yield from site.phone.worker.run(site.kernel.work("decodeBitmap", site.amount))


@runs("other_thread")
def waits_for_unmarked_work(site: Site) -> Body:
    yield from site.phone.worker.run(computing(site.amount))


@runs("disk")
def faults_pages_in(site: Site) -> Body:
    for _ in range(8):
        yield 30 * US
        yield from site.kernel.sleep(
            site.kernel.about(site.amount / 8), "ufshcd", (1, "__lock_page_killable")
        )


@runs("disk")
def syncs_a_file(site: Site) -> Body:
    yield from site.kernel.sleep(site.amount, "ufshcd", (1, "wait_on_page_bit"))


@runs("memory_pressure")
def reclaims_directly(site: Site) -> Body:
    site.phone.kswapd.post(site.phone.reclaim(0.5 * site.amount))
    for _ in range(3):
        site.kernel.emit("mm_vmscan_direct_reclaim_begin", 0)
        yield site.amount / 3
        site.kernel.emit("mm_vmscan_direct_reclaim_end", 32)
        yield 20 * US


@runs("memory_pressure")
def kswapd_takes_the_cpu(site: Site) -> Body:
    yield from lose_cpu(site, site.phone.kswapd, site.phone.reclaim(site.amount))


@runs("gc")
def waits_for_collector(site: Site) -> Body:
    with site.kernel.slice("GC: Wait For Completion Alloc"):
        yield from site.phone.collector.run(site.phone.collect(site.amount))


@runs("gc")
def collects_itself(site: Site) -> Body:
    yield from site.phone.collect(site.amount, "Alloc")


@runs("jit")
def waits_for_code_cache(site: Site) -> Body:
    jit = site.phone.jit
    with site.kernel.slice(f"Lock contention on Jit code cache (owner tid: {jit.thread.tid})"):
        yield from jit.run(site.phone.compile(site.amount * site.kernel.cpus[0].speed))


@runs("jit")
def jit_takes_the_cpu(site: Site) -> Body:
    yield from lose_cpu(site, site.phone.jit, site.phone.compile(site.amount))


@runs("class_loading")
def verifies_classes(site: Site) -> Body:
    for name in "Card", "CardBinder", "Badge":
        yield from site.kernel.work(f"VerifyClass com.example.feed.{name}", site.amount / 3)


@runs("class_loading")
def defines_classes(site: Site) -> Body:
    for number in range(20):
        yield from site.kernel.work(f"Lcom/example/feed/Card${number};", site.amount / 20)


@runs("shader_compile", "in_render")
def compiles_shader(site: Site) -> Body:
    with site.kernel.slice("shader_compile"), site.kernel.slice("cache_miss"):
        yield from site.kernel.work("driver_compile_shader", 0.3 * site.amount)
        yield from site.kernel.work("driver_link_program", 0.7 * site.amount)


@plants("gpu")
def gpu_is_slow(site: Site) -> None:
    site.frame.extra_gpu_time = site.amount


@plants("buffer_wait")
def consumer_keeps_buffers(site: Site) -> None:
    site.frame.at_start.append(instantly(lambda: site.layer.keep_buffers(site.amount)))


@runs("compositor", "before_latch")
def latches_late(site: Site) -> Body:
    yield site.amount


@runs("compositor", "after_latch")
def composes_slowly(site: Site) -> Body:
    yield from site.kernel.work("composeSurfaces", site.amount)
