"""SurfaceFlinger: it hands out vsyncs, latches buffers and presents them."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Protocol

from .binder import Service
from .frame import Frame, Setup, vsync_id
from .kernel import BIG, LITTLE, MS, US, Body, Kernel, Step, Worker

# The screen refreshes this long after the compositor wakes, in refreshes.
PRESENT_DELAY = 0.6


class Source(Protocol):
    """A layer, as the compositor sees it."""

    waiting: list[Frame]

    def latch(self, vsync: int) -> Generator[Step, None, list[Frame]]: ...
    def present(self, refresh: int, ts: int) -> Body: ...


@dataclass
class Composition:
    vsync: int
    began: int
    ended: int
    refresh: int


class Vsync:
    """It ticks, and its counter toggles, only while someone has asked for it."""

    def __init__(self, kernel: Kernel, pid: int, name: str, setup: Setup, phase: float) -> None:
        self.kernel, self.name, self.is_traced = kernel, name, setup.traces_vsync
        self.period, self.offset = setup.period, phase * setup.period
        self._timer = Worker(kernel, pid, "TimerDispatch", 97, LITTLE)
        self._events = Worker(kernel, pid, name, 97, LITTLE)
        self._listeners: list[Callable[[int], None]] = []
        self._level = 0

    def time_of(self, vsync: int) -> int:
        return round(vsync * self.period + self.offset)

    @property
    def latest(self) -> int:
        return math.floor((self.kernel.now - self.offset) / self.period)

    def request(self, listener: Callable[[int], None]) -> None:
        if not self._listeners:
            self._timer.post(self._tick(self.latest + 1))
        if listener not in self._listeners:
            self._listeners.append(listener)

    def _tick(self, vsync: int) -> Body:
        yield from self.kernel.sleep_until(self.time_of(vsync))
        yield self.kernel.about(10 * US)
        self._level ^= 1
        if self.is_traced:
            self.kernel.mark("C", f"VSYNC-{self.name}", self._level)
        self._events.post(self._deliver(vsync, self._listeners))
        self._listeners = []

    def _deliver(self, vsync: int, listeners: list[Callable[[int], None]]) -> Body:
        for listener in listeners:
            yield self.kernel.about(10 * US)
            listener(vsync)


class Compositor:
    def __init__(self, kernel: Kernel, setup: Setup) -> None:
        self.kernel, self.setup = kernel, setup
        self.pid = kernel.new_process("/system/bin/surfaceflinger")
        self.main = Worker(kernel, self.pid, None, 97, BIG)
        self.service = Service(kernel, self.pid, setup.android, prio=110)
        self.app_vsync = Vsync(kernel, self.pid, "app", setup, 0)
        self.vsync = Vsync(kernel, self.pid, "sf", setup, setup.compositor_phase)
        self.layers: list[Source] = []
        self.compositions: list[Composition] = []
        hal = kernel.new_process("/vendor/bin/hw/composer-service")
        self.hal = Service(kernel, hal, setup.android, prio=97)
        self._is_scheduled = False

    def refresh_time(self, refresh: int) -> int:
        return self.vsync.time_of(refresh) + round(PRESENT_DELAY * self.setup.period)

    def request_app_vsync(self, listener: Callable[[int], None]) -> None:
        def handle() -> Body:
            yield from self.kernel.work("requestNextVsync", 6 * US)
            self.app_vsync.request(listener)

        self.service.send(3, handle())

    def schedule(self) -> None:
        if not self._is_scheduled:
            self._is_scheduled = True
            self.vsync.request(lambda vsync: self.main.post(self._frame(vsync)))

    def _frame(self, vsync: int) -> Body:
        kernel, period, blast = self.kernel, self.setup.period, self.setup.has_blast
        self._is_scheduled = False
        began, token = kernel.now, vsync_id(vsync, of_compositor=True)
        lead = (self.refresh_time(vsync) - began) / MS
        with kernel.slice(f"commit {token} vsyncIn {lead:.2f}ms" if blast else "onMessageInvalidate"):
            # Back pressure: nothing is latched while the last composition has yet to reach the screen.
            pending = bool(self.compositions) and self.refresh_time(self.compositions[-1].refresh) > began
            kernel.mark("C", "PrevFrameMissed", int(pending))
            yield kernel.about(20 * US)
            latched = [] if pending else (yield from self._latch(vsync))
            if any(layer.waiting for layer in self.layers):
                self.schedule()
        if not latched:
            return
        with kernel.slice(f"composite {token}" if blast else "onMessageRefresh"):
            with kernel.slice("present"):
                yield kernel.about(0.05 * period)
                for frame in latched:
                    while frame.after_latch:
                        yield from frame.after_latch.pop()
                with kernel.slice("postFramebuffer"):
                    yield from self.hal.call(5, kernel.work("HWCSession::PresentDisplay::", 0.04 * period))
            refresh = vsync
            while self.refresh_time(refresh) < max(kernel.now, *(frame.rendered for frame in latched)):
                refresh += 1
            self.compositions.append(Composition(vsync, began, kernel.now, refresh))
            with kernel.slice("postComposition"):
                yield kernel.about(0.01 * period)
                for layer in self.layers:
                    yield from layer.present(refresh, self.refresh_time(refresh))

    def _latch(self, vsync: int) -> Generator[Step, None, list[Frame]]:
        kernel, blast = self.kernel, self.setup.has_blast
        with kernel.slice("commitTransactions" if blast else "handleMessageTransaction"):
            yield kernel.about(0.01 * self.setup.period)
            for layer in self.layers:
                while layer.waiting and layer.waiting[0].before_latch:
                    yield from layer.waiting[0].before_latch.pop()
        latched = []
        with kernel.slice("latchBuffers" if blast else "handlePageFlip"):
            for layer in self.layers:
                latched += yield from layer.latch(vsync)
        return latched
