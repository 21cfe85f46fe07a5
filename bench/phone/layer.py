"""A layer's buffer queue and fences. The queue is in SurfaceFlinger, or from Android 12 in the app."""

import math
from collections.abc import Generator
from typing import NamedTuple

from .binder import Service
from .compositor import Compositor
from .frame import BEHIND, FULL_QUEUE, Frame
from .kernel import BIG, LITTLE, US, Body, Kernel, Mailbox, Step, Worker


class Buffer(NamedTuple):
    slot: int
    # When its release fence signals: it has left the screen, and the GPU may draw into it.
    free_at: int


class FenceMonitor:
    """What libgui's class of that name writes while tracing is on."""

    def __init__(self, kernel: Kernel, pid: int, name: str, irq: str) -> None:
        self.kernel, self.name, self.irq = kernel, name, irq
        self._worker = Worker(kernel, pid, name, 110, LITTLE)
        self._seen = self._pending = 0

    def watch(self, signal_ts: int) -> None:
        self._seen += 1
        if signal_ts <= self.kernel.now:
            self.kernel.mark("B", f"{self.name} fence {self._seen} has signaled")
        else:
            self.kernel.mark("B", f"Trace {self.name} fence {self._seen}")
            self._pending += 1
            self._worker.post(self._wait(self._seen, signal_ts))
            self.kernel.mark("C", self.name, self._pending)
        self.kernel.mark("E")

    def _wait(self, number: int, signal_ts: int) -> Body:
        with self.kernel.slice(f"waiting for {self.name} {number}"), self.kernel.slice("waitForever"):
            if signal_ts > self.kernel.now:
                yield from self.kernel.sleep_until(signal_ts, self.irq)
        self._pending -= 1
        self.kernel.mark("C", self.name, self._pending)


class Layer:
    def __init__(self, compositor: Compositor, app: Service, window: str, game_interval: int = 0) -> None:
        """A game draws to a SurfaceView, and has each picture stay for `game_interval` refreshes."""
        self.compositor, self.app = compositor, app
        self.kernel, self.setup = kernel, setup = compositor.kernel, compositor.setup
        self.interval = game_interval or 1
        if not setup.has_blast:
            self.name = self._consumer = f"SurfaceView - {window}#0" if game_interval else f"{window}#0"
        elif game_interval:
            self.name, self._queue = f"SurfaceView[{window}](BLAST)#212", f"SurfaceView[{window}]#1"
        else:
            self.name, self._queue = f"{window}#211", f"VRI[{window.rsplit('.')[-1]}]#1"
        if setup.has_blast:
            self._consumer = f"{self._queue}(BLAST Consumer)1"
        self.waiting: list[Frame] = []
        self._free = Mailbox[Buffer](kernel)
        self._free.items.extend(Buffer(slot, 0) for slot in range(setup.buffers))
        self._buffers: dict[Frame, Buffer] = {}
        self._on_screen: list[Frame] = []
        self._latched: list[Frame] = []
        self._last_latch = -self.interval
        self._submitted = self._gpu_free_at = 0
        self._gpu_fences = FenceMonitor(kernel, app.pid, "GPU completion", "kgsl-3d0")
        self._release_fences = FenceMonitor(kernel, app.pid, "HWC release", "msm_drm")
        # While the consumer keeps buffers: those, and how long the producer is to wait for them.
        self._kept: list[Buffer] = []
        self._keep_for: float = 0
        self._keeper = Worker(kernel, compositor.pid, "surfaceflinger", 118, BIG)
        compositor.layers.append(self)

    def keep_buffers(self, duration: float) -> None:
        self._keep_for = duration

    def dequeue(self, frame: Frame) -> Body:
        with self.kernel.slice("dequeueBuffer"):
            take = self._take(frame)
            yield from take if self.setup.has_blast else self.compositor.service.call(2, take)
            self._release_fences.watch(self._buffers[frame].free_at)

    def queue(self, frame: Frame, gpu_time: float) -> Body:
        kernel = self.kernel
        ready = max(kernel.now, self._buffers[frame].free_at)
        frame.costs[BEHIND] += max(0, self._gpu_free_at - ready)
        frame.costs["gpu"] += frame.extra_gpu_time
        self._gpu_free_at = round(max(ready, self._gpu_free_at) + gpu_time + frame.extra_gpu_time)
        frame.rendered = self._gpu_free_at
        with kernel.slice("queueBuffer"):
            frame.queued = kernel.now
            give = self._give(frame)
            yield from give if self.setup.has_blast else self.compositor.service.call(6, give)
            self._gpu_fences.watch(frame.rendered)

    def latch(self, vsync: int) -> Generator[Step, None, list[Frame]]:
        kernel = self.kernel
        drawn_by = math.inf if self.setup.latches_unsignaled else kernel.now
        ready = [frame for frame in self.waiting if frame.rendered <= drawn_by and frame.not_before <= vsync]
        if not ready or vsync < self._last_latch + self.interval:
            return []
        self._last_latch = vsync
        self._latched = ready if self.setup.discards else ready[:1]
        with kernel.slice("latchBuffer"):
            yield kernel.about(25 * US)
            del self.waiting[: len(self._latched)]
            for frame in self._latched:
                frame.latched, frame.discarded = kernel.now, frame is not self._latched[-1]
            if self.setup.has_blast:
                for left in reversed(range(len(self._latched))):
                    kernel.mark("C", f"BufferTX - {self.name}", len(self.waiting) + left)
            else:
                with kernel.slice("updateTexImage"), kernel.slice("acquireBuffer"):
                    self._name_slot(self._buffers[self._latched[-1]])
                    kernel.mark("C", self.name, len(self.waiting))
        return self._latched

    def present(self, refresh: int, ts: int) -> Body:
        if not self._latched:
            return
        for frame in self._latched:
            frame.shown = refresh
        released = [Buffer(self._buffers.pop(frame).slot, 0) for frame in self._latched[:-1]]
        released += [Buffer(self._buffers.pop(frame).slot, ts) for frame in self._on_screen]
        self._on_screen, self._latched = self._latched[-1:], []
        if self._keep_for:
            self._kept += released
        else:
            yield from self._release(released)

    def _name_slot(self, buffer: Buffer) -> None:
        self.kernel.mark("B", f"{self._consumer}: {buffer.slot}")
        self.kernel.mark("E")

    def _count_submitted(self, change: int) -> None:
        self._submitted += change
        self.kernel.mark("C", f"QueuedBuffer - {self._queue}BLAST#1", self._submitted)

    def _take(self, frame: Frame) -> Body:
        kernel = self.kernel
        with kernel.slice("dequeueBuffer"):
            yield kernel.about(15 * US)
            began, is_planted = kernel.now, self._keep_for and not self._free.items
            if is_planted:
                self._keeper.post(self._release_kept())
            self._buffers[frame] = yield from self._free.get()
            frame.costs["buffer_wait" if is_planted else FULL_QUEUE] += kernel.now - began
            self._name_slot(self._buffers[frame])

    def _give(self, frame: Frame) -> Body:
        kernel = self.kernel
        with kernel.slice("queueBuffer"):
            self._name_slot(self._buffers[frame])
            yield kernel.about(25 * US)
            if not self.setup.has_blast:
                self._arrive(frame, self.name)
                return
            with kernel.slice(f"onFrameAvailable - {self._queue}(f:0,a:{self._submitted})"):
                self._count_submitted(+1)
                with kernel.slice("acquireBuffer"):
                    self._name_slot(self._buffers[frame])
                yield kernel.about(30 * US)
                self.compositor.service.send(8, self._transaction(frame))

    def _transaction(self, frame: Frame) -> Body:
        with self.kernel.slice("setTransactionState"):
            yield self.kernel.about(20 * US)
            self._arrive(frame, f"BufferTX - {self.name}")

    def _arrive(self, frame: Frame, counter: str) -> None:
        self.waiting.append(frame)
        self.kernel.mark("C", counter, len(self.waiting))
        self.compositor.schedule()

    def _release_kept(self) -> Body:
        yield from self.kernel.sleep(self._keep_for, "msm_drm")
        kept, self._kept, self._keep_for = self._kept, [], 0
        yield from self._release(kept)

    def _release(self, buffers: list[Buffer]) -> Body:
        def free() -> Body:
            for buffer in buffers:
                with self.kernel.slice("releaseBuffer"):
                    yield self.kernel.about(10 * US)
                    self._name_slot(buffer)
                    self._free.put(buffer)
                if self.setup.has_blast:
                    self._count_submitted(-1)

        if self.setup.has_blast:
            self.app.send(1, free())
        else:
            yield from free()
