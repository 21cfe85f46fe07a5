"""Touches, from the screen's interrupt through system_server to a window."""

from collections.abc import Callable

from .kernel import BIG, BOOT, US, Body, Kernel, Worker


class Touchscreen:
    def __init__(self, kernel: Kernel, system_server: int, window: str) -> None:
        self.kernel, self.window = kernel, window
        self._reader = Worker(kernel, system_server, "InputReader", 112, BIG)
        self._dispatcher = Worker(kernel, system_server, "InputDispatcher", 112, BIG)
        self._channel = f"cfff362 {window} (server)"
        self._unfinished = 0
        # The id and the time of each touch that the app has not read.
        self._unread: list[tuple[int, int]] = []

    def swipe(self, times: list[float], on_down: Callable[[], None]) -> None:
        """Only the first touch wakes the app: it reads moves once a frame."""
        for ts in times:
            self._reader.post(self._read(ts, on_down if ts == times[0] else None))

    def deliver(self) -> Body:
        """Runs on the app's main thread. The moves so far are one batch, which has the id of the last."""
        kernel, batch, self._unread = self.kernel, self._unread, []
        if not batch:
            return
        event, ts = batch[-1]
        kernel.mark("C", f"aq:pending:{self.window}", 1)
        kernel.mark("C", f"aq:pending:{self.window}", 0)
        kernel.mark("S", "deliverInputEvent", event)
        yield from kernel.work(
            f"deliverInputEvent src=0x1002 eventTimeNano={BOOT + ts} id={event:#x}", 150 * US
        )
        kernel.mark("F", "deliverInputEvent", event)
        self._dispatcher.post(self._finish(len(batch)))

    def _read(self, ts: float, wake_app: Callable[[], None] | None) -> Body:
        kernel = self.kernel
        yield from kernel.sleep_until(ts, "fts_ts")
        touch = kernel.random.getrandbits(30), kernel.now
        with kernel.slice(f"notifyMotion(id={touch[0]:#x})"):
            yield kernel.about(40 * US)
            kernel.mark("C", "iq", 1)
            self._dispatcher.post(self._dispatch(touch, wake_app))

    def _dispatch(self, touch: tuple[int, int], wake_app: Callable[[], None] | None) -> Body:
        kernel = self.kernel
        kernel.mark("C", "iq", 0)
        with kernel.slice(f"prepareDispatchCycleLocked(inputChannel={self._channel}, id={touch[0]:#x})"):
            self._count("oq", 1)
            yield kernel.about(60 * US)
            self._unread.append(touch)
            if wake_app:
                wake_app()
            self._unfinished += 1
            self._count("oq", 0)
            self._count("wq", self._unfinished)

    def _finish(self, count: int) -> Body:
        for _ in range(count):
            yield self.kernel.about(15 * US)
            self._unfinished -= 1
            self._count("wq", self._unfinished)

    def _count(self, queue: str, length: int) -> None:
        # The dispatcher prints these names into 40 bytes.
        self.kernel.mark("C", f"{queue}:{self._channel}"[:39], length)
