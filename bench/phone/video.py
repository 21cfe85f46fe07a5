"""Another app's video in a corner of the screen, so that the compositor has a second layer to latch."""

from .binder import Service
from .frame import Frame
from .kernel import LITTLE, US, Body
from .layer import Layer
from .system import Phone


def play_video(phone: Phone) -> None:
    kernel, vsyncs, interval = phone.kernel, phone.compositor.app_vsync, phone.setup.hz // 30
    pid = kernel.new_process("com.example.video")
    service = Service(kernel, pid, phone.setup.android)
    layer = Layer(phone.compositor, service, "com.example.video/com.example.video.Player", interval)

    def decode() -> Body:
        while True:
            vsync = vsyncs.latest + interval
            yield from kernel.sleep_until(vsyncs.time_of(vsync))
            frame = Frame(not_before=vsync + interval)
            yield from layer.dequeue(frame)
            yield kernel.about(200 * US)
            yield from layer.queue(frame, gpu_time=0)

    kernel.spawn(pid, None, 120, LITTLE, phone.chores())
    kernel.spawn(pid, "MediaCodec_loop", 110, LITTLE, decode())
