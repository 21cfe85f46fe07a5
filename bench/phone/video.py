"""Another app's video in a corner of the screen, so that the compositor has a second layer to latch."""

import itertools

from .binder import Service
from .frame import Frame
from .kernel import LITTLE, US, Body
from .layer import Layer
from .system import Phone


def play_video(phone: Phone, fps: int) -> None:
    """At 24 fps on most screens its pictures stay for two lengths of time by turns, and that is no jank."""
    kernel, hz = phone.kernel, phone.setup.hz
    pid = kernel.new_process("com.example.video")
    service = Service(kernel, pid, phone.setup.android)
    layer = Layer(phone.compositor, service, "com.example.video/com.example.video.Player", hz // fps)

    def decode() -> Body:
        for picture in itertools.count(1):
            yield from kernel.sleep_until(max(kernel.now, picture * 1e9 / fps))
            frame = Frame(not_before=picture * hz // fps + 3)
            yield from layer.dequeue(frame)
            yield kernel.about(200 * US)
            yield from layer.queue(frame, gpu_time=0)

    kernel.spawn(pid, None, 120, LITTLE, phone.chores())
    kernel.spawn(pid, "MediaCodec_loop", 110, LITTLE, decode())
