"""An app of views, with Choreographer and RenderThread. It scrolls in gestures, with pauses between them."""

from collections import deque

from .frame import BEHIND, Frame, vsync_id
from .kernel import BIG, MS, US, Body, Mailbox, Worker
from .layer import Layer
from .system import Phone
from .touch import Touchscreen


class App:
    is_game = False

    def __init__(self, phone: Phone) -> None:
        self.phone, self.kernel, self.setup = phone, phone.kernel, phone.setup
        self.layer = Layer(phone.compositor, phone.service, phone.window)
        self._main = Worker(self.kernel, phone.pid, None, 110, BIG)
        self._render = Worker(self.kernel, phone.pid, "RenderThread", 110, BIG)
        self._touchscreen = Touchscreen(self.kernel, phone.system_server.pid, phone.window)
        self._gestures: deque[deque[Frame]] = deque()
        # Shares of a refresh: apps differ in which thread has more to do.
        self._main_share = self.kernel.random.uniform(0.18, 0.32)
        self._render_share = 0.53 - self._main_share

    def play(self, gestures: list[list[Frame]]) -> None:
        self._gestures.extend(map(deque, gestures))
        self._main.post(self._await_touch(20 * MS))

    def _await_touch(self, pause: float) -> Body:
        yield 10 * US
        start = self.kernel.now + pause
        touches = [
            start + n * 8.3 * MS for n in range(len(self._gestures[0]) * self.setup.period // (12 * MS))
        ]
        self._touchscreen.swipe(touches, lambda: self._main.post(self._touch_down()))

    def _touch_down(self) -> Body:
        self.phone.governor.boost(True)
        yield from self._touchscreen.deliver()
        self.phone.compositor.request_app_vsync(self._on_vsync)

    def _on_vsync(self, vsync: int) -> None:
        self._main.post(self._callback(vsync))

    def _callback(self, vsync: int) -> Body:
        kernel, thread, gesture = self.kernel, self._main.thread, self._gestures[0]
        frame = gesture.popleft()
        frame.vsync, frame.due, frame.began = vsync, vsync + 1, kernel.now
        lateness = kernel.now - self.phone.compositor.app_vsync.time_of(vsync)
        if not frame.before:
            frame.costs[BEHIND] += lateness
        thread.costs = frame.costs
        with kernel.slice(self._numbered("Choreographer#doFrame", vsync)):
            if self.setup.android >= 14 and lateness >= self.setup.period:
                frame.vsync = self.phone.compositor.app_vsync.latest
                lead = (self.phone.compositor.vsync.time_of(frame.vsync + 1) - kernel.now) / MS
                name = f"Choreographer#doFrame - resynced to {vsync_id(frame.vsync)} in {lead:.1f}ms"
                with kernel.slice(name):
                    yield from self._do_frame(frame, bool(gesture))
            else:
                yield from self._do_frame(frame, bool(gesture))
        thread.costs = None
        thread.cpus = gesture[0].main_cpus if gesture else BIG
        if gesture:
            for message in gesture[0].before:
                yield from message
            return
        self.phone.governor.boost(False)
        self._gestures.popleft()
        if self._gestures:
            yield from self._await_touch(kernel.random.uniform(90 * MS, 250 * MS))

    def _do_frame(self, frame: Frame, goes_on: bool) -> Body:
        kernel, amount = self.kernel, self._main_share * self.setup.period
        for plant in frame.at_start:
            yield from plant
        with kernel.slice("input"):
            yield from self._touchscreen.deliver()
        with kernel.slice("animation"):
            if goes_on:
                self.phone.compositor.request_app_vsync(self._on_vsync)
            yield kernel.about(0.2 * amount)
            if kernel.random.random() < 0.2:
                yield from self.phone.system_server.call(12, kernel.work("getDisplayInfo", 60 * US))
        if not frame.draws:
            return
        with kernel.slice("traversal"):
            with kernel.slice("layout"):
                yield kernel.about(0.3 * amount)
                with kernel.slice("RV OnBindView"):
                    yield kernel.about(0.15 * amount)
                    for plant in frame.in_main:
                        yield from plant
            with kernel.slice("draw"):
                yield from kernel.work("Record View#draw()", 0.35 * amount)
                if self.setup.has_blast:
                    with kernel.slice("postAndWait"):
                        yield from self._post_and_wait(frame)
                else:
                    yield from self._post_and_wait(frame)
                yield kernel.about(20 * US)

    def _post_and_wait(self, frame: Frame) -> Body:
        synced = Mailbox[None](self.kernel)
        self._render.thread.cpus = frame.render_cpus
        self._render.post(self._draw(frame, self.kernel.now, synced))
        yield from synced.get()

    def _draw(self, frame: Frame, posted: int, synced: Mailbox[None]) -> Body:
        kernel, blast, amount = self.kernel, self.setup.has_blast, self._render_share * self.setup.period
        frame.costs[BEHIND] += kernel.now - posted
        self._render.thread.costs = frame.costs
        with kernel.slice(self._numbered("DrawFrames" if blast else "DrawFrame", frame.vsync)):
            with kernel.slice("syncFrameState"):
                yield from kernel.work("prepareTree", 0.1 * amount)
            synced.put(None)
            yield from self.layer.dequeue(frame)
            yield kernel.about(0.4 * amount)
            with kernel.slice("flush commands"):
                yield kernel.about(0.4 * amount)
                for plant in frame.in_render:
                    yield from plant
            with kernel.slice("eglSwapBuffersWithDamageKHR"):
                yield kernel.about(0.1 * amount)
                yield from self.layer.queue(frame, kernel.about(0.13 * self.setup.period))
            yield kernel.about(30 * US)
        self._render.thread.costs = None
        for plant in frame.once_queued:
            yield from plant

    def _numbered(self, name: str, vsync: int) -> str:
        return f"{name} {vsync_id(vsync)}" if self.setup.has_blast else name
