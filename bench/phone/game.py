"""A game or a toolkit like Flutter: one thread runs the logic, and another draws into a SurfaceView."""

from .frame import BEHIND, FULL_QUEUE, Frame, vsync_id
from .kernel import BIG, LITTLE, MS, US, Body, Mailbox, Worker
from .layer import Layer
from .system import Phone

PACINGS = ("vsync", "sleep", "queue")


class Game:
    """It begins a frame every `interval` vsyncs, or after a sleep, or as soon as its queue lets it."""

    is_game = True

    def __init__(self, phone: Phone, pacing: str, interval: int, rests: bool = False) -> None:
        """A toolkit `rests` between gestures, and a game never does."""
        self.rests = rests
        self._wants_vsync = False
        self.phone, self.kernel, self.pacing, self.interval = phone, phone.kernel, pacing, interval
        self.layer = Layer(phone.compositor, phone.service, phone.window, interval)
        self._frame_time = interval * phone.setup.period
        self._main = Worker(self.kernel, phone.pid, None, 110, BIG)
        self._logic = Worker(self.kernel, phone.pid, "1.ui" if rests else "GameThread", 110, BIG)
        self._render = Worker(self.kernel, phone.pid, "1.raster" if rests else "GfxWorker", 110, BIG)
        self._choreographer = Worker(self.kernel, phone.pid, "VsyncThread", 110, LITTLE)
        self._ticks = Mailbox[int](self.kernel)

    def play(self, gestures: list[list[Frame]]) -> None:
        for frames in gestures if self.rests else [[frame for gesture in gestures for frame in gesture]]:
            self._logic.post(self._loop(frames))

    def _on_vsync(self, vsync: int) -> None:
        self._choreographer.post(self._callback(vsync))

    def _callback(self, vsync: int) -> Body:
        suffix = f" {vsync_id(vsync)}" if self.phone.setup.has_blast else ""
        with self.kernel.slice(f"Choreographer#doFrame{suffix}"), self.kernel.slice("animation"):
            yield self.kernel.about(40 * US)
            self._ticks.put(vsync)
            if self._wants_vsync:
                self.phone.compositor.request_app_vsync(self._on_vsync)

    def _loop(self, frames: list[Frame]) -> Body:
        kernel, vsyncs, thread = self.kernel, self.phone.compositor.app_vsync, self._logic.thread
        self._wants_vsync = self.pacing == "vsync"
        if self._wants_vsync:
            self.phone.compositor.request_app_vsync(self._on_vsync)
        taken = Mailbox[None](kernel)
        start = vsyncs.latest
        for number, frame in enumerate(frames):
            thread.cpus = frame.main_cpus
            while self.pacing == "vsync" and vsyncs.latest < start + self.interval:
                yield from self._ticks.get()
            if self.pacing == "sleep" and vsyncs.latest < start + self.interval:
                yield from kernel.sleep_until(vsyncs.time_of(start + self.interval))
            start, frame.began, thread.costs = vsyncs.latest, kernel.now, frame.costs
            if self.pacing != "queue":
                frame.not_before = start + self.interval
            if number == 0:
                frame.due = frame.not_before
            # As a game does when a level begins, by a hint to the power service.
            if number == 12:
                self._main.post(self.kernel.work("onWindowFocusChanged", 100 * US))
                self.phone.governor.boost(True)
            for plant in frame.at_start:
                yield from plant
            yield kernel.about(0.3 * self._frame_time, 0.05)
            for plant in frame.in_main:
                yield from plant
            thread.costs = None
            self._render.thread.cpus = frame.render_cpus
            self._render.post(self._draw(frame, kernel.now, taken))
            yield from taken.get()
        self._wants_vsync = False
        yield from self._rest()

    def _rest(self) -> Body:
        """It sleeps until the main thread has a touch for it."""
        yield from self._main.run(self.kernel.sleep(self.kernel.random.uniform(90 * MS, 250 * MS), "fts_ts"))

    def _draw(self, frame: Frame, posted: int, taken: Mailbox[None]) -> Body:
        kernel = self.kernel
        frame.costs[BEHIND] += kernel.now - posted
        self._render.thread.costs = frame.costs
        taken.put(None)
        yield kernel.about(0.02 * self._frame_time)
        yield from self.layer.dequeue(frame)
        if self.pacing == "queue":
            # These waits are how it keeps time.
            frame.costs[BEHIND] = frame.costs[FULL_QUEUE] = 0
        yield kernel.about(0.25 * self._frame_time, 0.05)
        for plant in frame.in_render:
            yield from plant
        with kernel.slice("eglSwapBuffers"):
            yield kernel.about(100 * US)
            yield from self.layer.queue(frame, kernel.about(0.15 * self._frame_time, 0.05))
        self._render.thread.costs = None
        for plant in frame.once_queued:
            yield from plant
