"""The GPU's counters, render stages, clock, load, memory and fences, and what a verdict makes of them."""

import pytest
from perfetto_traces import bundle, event, interned, message, packet
from polled_traces import MS
from running import SHARED, query, run
from test_kernel_counters import converted, in_every_format, text
from test_memory import kept_whole, sections

REAL = SHARED / "traces/phone/perfetto-gpu-counters.pftrace"
VALUES = "select ts / 1000000, name, value, unit from counter order by name, ts, value"
SLICES = "select ts / 1000000, dur / 1000000, name, track, pid from slice"
BYTE, MILLISECOND, SECOND, PIXEL, PERCENT = 7, 21, 22, 26, 37


def spec(number, name, of=None, per=None, **more):
    return message(f1=number, f2=name, f7=of, f8=per, **more)


def values(ms, counters, sequence=1, **more):
    listed = [
        message(f1=number, **{"f3" if isinstance(value, float) else "f2": value})
        for number, value in counters.items()
    ]
    return packet(ms * MS, sequence, f52=message(f2=listed, **more))


def stage(ms, dur, **more):
    return packet(ms * MS, f53=message(f1=ms, f2=dur * MS, **more))


def test_a_value_is_of_the_time_before_it_unless_its_descriptor_says_otherwise(tmp_path):
    specs = [
        spec(1, "Read", BYTE, SECOND, f3="From memory."),
        spec(2, "Busy", PERCENT, f11=2),
        spec(3, "Misses", None, [PIXEL, MILLISECOND]),
        spec(4, "Unused"),
    ]
    trace = packet(0, f52=message(f1=message(f1=specs)))
    trace += values(10, {1: 5, 2: 0.0, 3: 1}) + values(20, {1: 6, 2: 12.5, 9: 3}) + values(30, {1: 7})
    forms = kept_whole(trace, tmp_path)
    for form in forms:
        assert query(form, VALUES) == [
            [10, "Busy", 0, "%"],
            [20, "Busy", 12.5, "%"],
            [20, "GPU counter 9", 3, None],
            [10, "Misses", 1, "1/pixel·ms"],
            [10, "Read", 5, "bytes/s"],
            [10, "Read", 6, "bytes/s"],
            [20, "Read", 7, "bytes/s"],
        ]
        assert "Read 6 bytes/s" in " ".join(sections(form if form is trace else form.read_bytes(), "GPU"))
    assert b"GPU counter: " not in forms[-1].read_bytes(), "a track event would spell out the label"
    assert query(trace, "select detail from diagnostic") == [
        ["the driver describes 4 GPU counters, and 3 of them were sampled"]
    ]


def test_each_gpu_and_each_sequence_has_counters_of_its_own():
    def described(sequence, name, gpu):
        held = message(f1=1, f2=message(f1=spec(1, name)), f3=gpu)
        return packet(0, sequence, f13=1, f12=message(f47=held))

    trace = described(2, "Pixels", 0) + described(3, "Cycles", 1)
    trace += values(1, {1: 10}, 2, f4=1) + values(1, {1: 20}, 3, f4=1, f3=5)
    trace += (
        values(1, {1: 30}, f3=2) + values(1, {1: 40}) + packet(0, f52=message(f1=message(f1=spec(1, "Old"))))
    )
    assert query(trace, "select name, value from counter order by value") == [
        ["Pixels", 10],
        ["Cycles (GPU 1)", 20],
        ["Old (GPU 2)", 30],
        ["Old", 40],
    ]


def test_a_value_that_is_no_number_is_left_out_and_one_without_a_time_is_damage():
    trace = values(1, {1: float("nan"), 2: 4}) + packet(f52=message(f2=message(f1=2, f2=5)))
    assert query(trace, "select value from counter") == [[4]]
    assert query(trace, "select name, count from diagnostic") == [["damaged_packets", 1]]


def test_render_stages_are_slices_on_their_queues(tmp_path):
    names = message(f24=interned("Graphics", "Surface", "Binning"), f23=message(f1=77, f2=700))
    trace = packet(0, f13=1, f12=names)
    trace += stage(10, 8, f13=1, f14=2, f5=77, f10=42, f6=message(f1="width", f2="1080"))
    trace += stage(12, 9, f13=1, f14=3, f5=77) + stage(30, 1, f13=1, f14=3, f17="Shadows", f11=1)
    trace += stage(40, 2, f3=1, f4=0, f5=5) + stage(50, 2, f3=7, f4=7)
    older = message(f1=message(f1=5, f2=800), f2=[message(f1="A"), message(f1="B")], f3=message(f1="Blit"))
    trace += packet(0, f53=message(f7=older))
    forms = kept_whole(trace, tmp_path)
    for form in forms:
        assert query(form, SLICES) == [
            [10, 8, "Surface", "GPU queue: Graphics", 700],
            [12, 9, "Binning", "GPU queue: Graphics", 700],
            [30, 1, "Shadows", "GPU queue: Graphics (GPU 1)", None],
            [40, 2, "Blit", "GPU queue: B", 800],
            [50, 2, "stage #7", "GPU queue: queue #7", None],
        ]
        assert query(form, "select args from slice_detail limit 1") == [
            ['{"submission_id":42,"width":"1080"}']
        ]
    assert b"GPU queue" not in forms[-1].read_bytes(), "a track event would spell out the track"
    assert sections(trace, "GPU")[0].startswith(
        "Render stages ran for 16.0 ms (Binning 9.00 ms, Surface 8.00 ms)"
    )


def test_the_kernels_clocks_loads_and_memory(tmp_path):
    lines = [
        "gpu_frequency: state=434000 gpu_id=1",
        "gpu_frequency: gpu_freq=585000Khz gpu_id=0",
        "kgsl_pwrlevel: d_name=kgsl-3d0 pwrlevel=1 freq=310000000 prev_pwrlevel=2 prev_freq=200000000",
        "devfreq_frequency: dev_name=13000000.mali     freq=850000000    prev_freq=400000000    load=97",
        "devfreq_frequency: dev_name=ddr     freq=1    prev_freq=2    load=97",
        "kgsl_pwrstats: d_name=kgsl-3d0 total=10000 busy=4855 ram_time=0 ram_wait=0",
        "kgsl_pwrstats: d_name=kgsl-3d0 total=0 busy=0 ram_time=0 ram_wait=0",
        "mali_utilization_stats: util=80 norm_util=40 norm_freq=500",
        "clock_set_rate: gpu_util_gl state=100 cpu_id=0",
        "clock_set_rate: UCLAMP_MIN_grp_ta state=553 cpu_id=0",
        "clock_set_rate: BTS_DECON0_rd_bw state=7 cpu_id=0",
        "clock_set_rate: gpu0 state=434000 cpu_id=0",
        "gpu_mem_total: gpu_id=0 pid=0 size=8192",
        "gpu_mem_total: gpu_id=0 pid=7 size=4096",
        "gpu_work_period: gpu_id=0 uid=10123 start_time_ns=100 end_time_ns=300 total_active_duration_ns=50",
    ]
    trace = text(*((7, 7, line) for line in lines))
    for form in in_every_format(trace, tmp_path):
        assert query(form, "select name, value, unit, pid from counter") == [
            ["gpufreq 1", 434000, "kHz", None],
            ["gpufreq", 585000, "kHz", None],
            ["gpufreq", 310000, "kHz", None],
            ["gpufreq", 850000, "kHz", None],
            ["gpu_util", 49, "%", None],
            ["gpu_util", 80, "%", None],
            ["gpu_util_gl", 100, "%", None],
            ["UCLAMP_MIN_grp_ta", 553, None, None],
            ["BTS_DECON0_rd_bw", 7, None, None],
            ["gpu0 Frequency", 434000, None, None],
            ["gpu_mem_total", 8192, "bytes", None],
            ["gpu_mem_total", 4096, "bytes", 7],
            ["gpu_work uid 10123", 25, "%", None],
        ]
    assert "GPU memory peaked at 8 KiB." in sections(trace, "GPU")


def test_the_memory_at_the_start_joins_the_kernels():
    trace = packet(MS, f71=message(f2=7, f3=100)) + bundle(
        0, event(2 * MS, 7, f340=message(f2=7, f3=200, f1=0))
    )
    assert query(trace, "select name, value, unit, pid from counter") == [
        ["gpu_mem_total", size, "bytes", 7] for size in (100, 200)
    ]


KGSL = "driver=kgsl-timeline timeline=kgsl-3d0_7-game(7)-Render(8) context=13"
DISPLAY = "driver=sde_fence:crtc128:1 timeline=crtc128 context=4"


@pytest.mark.parametrize("prefix", ["dma_fence", "fence"])
def test_a_fence_is_a_slice_until_it_signals_and_so_is_a_wait_for_it(tmp_path, prefix):
    trace = text(
        (8, 7, f"{prefix}_init: {KGSL} seqno=1"),
        (8, 7, f"{prefix}_init: {KGSL} seqno=2"),
        (9, 9, f"{prefix}_init: {DISPLAY} seqno=1"),
        (9, 9, f"{prefix}_wait_start: {KGSL} seqno=1"),
        (5, 5, f"{prefix}_signaled: {KGSL} seqno=1"),
        (9, 9, f"{prefix}_wait_end: {KGSL} seqno=1"),
        (5, 5, f"{prefix}_signaled: {DISPLAY} seqno=1"),
    )
    timeline = "GPU fences: kgsl-3d0_7-game(7)-Render(8)"
    for form in [*in_every_format(trace, tmp_path), converted(trace, tmp_path, "--to", "9", form="perfetto")]:
        assert query(form, SLICES) == [
            [1000, 4, "dma_fence", timeline, 7],
            [1001, None, "dma_fence", timeline, 7],
            [1002, 4, "dma_fence", "Fences: crtc128", None],
            [1003, 2, "dma_fence_wait", "fence", 9],
        ]


def waiting_for_the_gpu(before=(), after=()):
    """Thread 7 waits from 1.010 to 1.030."""
    lines = [
        *((0, line) for line in before),
        (10, "tracing_mark_write: B|7|glFinish"),
        (30, "tracing_mark_write: E|7"),
        *((30, line) for line in after),
    ]
    return "".join(f"game-7 (7) [000] .... 1.{ms:03}000: {line}\n" for ms, line in lines).encode()


def period(uid, active):
    return f"gpu_work_period: gpu_id=0 uid={uid} start_time_ns=5 end_time_ns={5 + 30 * MS} {active}"


@pytest.mark.parametrize(
    ("before", "after", "evidence"),
    [
        ([], [], ""),
        (
            ["clock_set_rate: gpu_util state=3 cpu_id=0", "gpu_frequency: state=251000 gpu_id=0"],
            ["clock_set_rate: gpu_util state=97 cpu_id=0", "gpu_frequency: state=848000 gpu_id=0"],
            "the GPU was 97% busy at 251 MHz (its highest was 848 MHz)",
        ),
        (
            [],
            [period(uid, f"total_active_duration_ns={ms * MS}") for uid, ms in [(1000, 3), (10123, 27)]],
            "the GPU worked 90% of the time for uid 10123 and 10% for uid 1000",
        ),
        (
            [f"dma_fence_init: {fence} seqno=1" for fence in (KGSL, DISPLAY)],
            [f"dma_fence_signaled: {fence} seqno=1" for fence in (KGSL, DISPLAY)],
            "a GPU fence took 30.0 ms to signal (for game)",
        ),
    ],
)
def test_a_verdict_says_what_the_gpu_did_meanwhile(before, after, evidence):
    page = " ".join(
        run("why", "-", "--name", "glFinish", stdin=waiting_for_the_gpu(before, after))[0].split()
    )
    assert "gpu: game (7) waited 20.0 ms for the GPU in glFinish" in page
    assert page.partition("; meanwhile ")[2].partition(". Do ")[0] == evidence


def test_a_verdict_tells_of_another_processs_render_stages(tmp_path):
    trace = converted(waiting_for_the_gpu(), tmp_path, form="perfetto").read_bytes()
    contexts = [message(f1=pid, f2=pid) for pid in (7, 9)]
    trace += packet(0, f13=1, f12=message(f24=interned("Queue", "Render", "Blur"), f23=contexts))
    trace += stage(1005, 17, f13=1, f14=3, f5=9) + stage(1022, 7, f13=1, f14=2, f5=7)
    page = " ".join(run("why", "-", "--name", "glFinish", stdin=trace)[0].split())
    assert "render stages ran for 19.0 ms (Blur 12.0 ms, Render 7.00 ms), 12.0 ms of that for pid 9." in page


def test_sampled_counters_take_their_place_in_time_and_show_in_why(tmp_path):
    samples = [(900, 1), (990, 2), (1020, 4), (2000, 8)]
    lines = [f"# zonetrace sample: {ms * MS} - {value}e9 cycles/s cpu.cycles\n" for ms, value in samples]
    lines += ["# zonetrace sample: 1 - nan % bad\n", "# zonetrace sample: 1 99999 5 % bad\n"]
    trace = waiting_for_the_gpu(after=["tracing_mark_write: C|7|own|1"]) + "".join(lines).encode()
    for form in kept_whole(trace, tmp_path):
        assert query(form, "select ts / 1000000, name, value, unit from counter") == [
            [1010, "cpu.cycles", 2e9, "cycles/s"],
            [1020, "cpu.cycles", 4e9, "cycles/s"],
            [1030, "own", 1, None],
        ]
        page = run("why", "-", "--name", "glFinish", stdin=form if form is trace else form.read_bytes())[0]
        assert "Means  cpu.cycles 3G cycles/s (2G cycles/s to 4G cycles/s)." in page
    cut = converted(trace, tmp_path, "--from", "1.025", "--process", "7", form="perfetto")
    assert query(cut, "select value from counter where name = 'cpu.cycles'") == [[4e9]]


@pytest.mark.skipif(not REAL.exists(), reason="no shared traces")
def test_real_counters_of_an_adreno(tmp_path):
    for form in [REAL, converted(REAL.read_bytes(), tmp_path, form="perfetto")]:
        assert query(form, "select name, unit, count(*) from counter group by 1") == [
            ["% Linear Filtered", "%", 5782],
            ["% Vertex Fetch Stall", "%", 5782],
        ]
    page = " ".join(run("summary", REAL)[0].split())
    assert page.startswith("GPU The driver sampled 2 GPU counters, up to 5,782 times each.")
    assert "describes 48 GPU counters, and 2 of them were sampled" in page


@pytest.mark.skipif(not REAL.exists(), reason="no shared traces")
def test_real_loads_and_fences():
    pixel = SHARED / "traces/perfetto-pixel6a-startup.pftrace"
    assert query(pixel, "select count(*), unit from counter where name = 'gpu_util'") == [[75, "%"]]
    assert query(pixel, "select name, count(dur) from slice where name like 'dma_fence%' group by 1") == [
        ["dma_fence", 17],
        ["dma_fence_wait", 54],
    ]
