"""Power rails, the battery, heat and suspends."""

import pytest
from polled_traces import MS, battery, energies, rail_names
from running import SHARED, query, run
from test_kernel_counters import converted, in_every_format, text
from test_memory import kept_whole, sections

RAILS = "select name, subsystem, ts / 1000000, dur / 1000000, energy_uws, mean_mw, readings from power_rail"
METERED = (
    rail_names(("GPU_1", "GPU"), ("DISP", "Display"))
    + energies(1000, 50, 7000)
    + energies(2000, 1050, 107000)
    + energies(3000, 1050, 407000)
)
REAL = SHARED / "traces/phone/perfetto-power-rails.pftrace"


def test_energy_and_mean_power_of_each_rail(tmp_path):
    for form in kept_whole(METERED, tmp_path):
        assert query(form, RAILS) == [
            ["DISP", "Display", 1000, 2000, 400000, 200.0, 3],
            ["GPU_1", "GPU", 1000, 2000, 1000, 0.5, 3],
        ]
        assert query(form, "select name, unit from counter limit 1") == [["power.GPU_1_uws", "µWs"]]


@pytest.mark.parametrize(
    ("start", "end", "row"),
    [
        ("1.5", "2.5", [1500, 1000, 200000, 200.0, 1]),
        ("2.1", "2.2", [2100, 100, 30000, 300.0, 0]),
        ("2.5", "9", [2500, 500, 150000, 300.0, 1]),
        ("3", "9", [None, None, None, None, 1]),
        ("0", "1", [None, None, None, None, 0]),
    ],
)
def test_a_range_is_interpolated_between_readings_and_unknown_outside_them(start, end, row):
    assert query(METERED, RAILS, "--from", start, "--to", end, "--name", "DISP") == [
        ["DISP", "Display", *row]
    ]


def test_a_cut_moves_no_reading(tmp_path):
    cut = converted(METERED, tmp_path, "--from", "1.5", form="perfetto")
    assert query(cut, RAILS, "--name", "DISP") == [["DISP", "Display", 2000, 1000, 300000, 300.0, 2]]


def test_a_meter_that_starts_again_loses_only_that_stretch():
    trace = rail_names(("A", "a")) + b"".join(
        energies(1000 * (i + 1), e) for i, e in enumerate([0, 900, 5, 105])
    )
    assert query(trace, "select dur / 1000000, energy_uws from power_rail") == [[2000, 1000]]


def test_each_session_numbers_its_rails_and_may_name_them_late_or_never():
    trace = b"".join(
        energies(1000 * i, session * i, session=session) for i in (1, 2) for session in (30, 20, 10)
    )
    trace += rail_names(("A", "a"), session=30) + rail_names(("B", "b"), session=20)
    assert query(trace, "select name, energy_uws from power_rail") == [
        ["A", 30],
        ["B", 20],
        ["unnamed_0", 10],
    ]


def test_the_battery(tmp_path):
    trace = battery(1, 80.5, f1=4000000, f3=-300000) + battery(2, 80, f1=3998000, f3=-500000)
    trace += battery(3, float("nan"), f5="spare", f7=3900000)
    for form in kept_whole(trace, tmp_path):
        assert query(form, "select name, value, unit from counter where ts != 2000000") == [
            ["batt.capacity_pct", 80.5, "%"],
            ["batt.charge_uah", 4000000, "µAh"],
            ["batt.current_ua", -300000, "µA"],
            ["batt.spare.voltage_uv", 3900000, "µV"],
        ]
    assert sections(trace, "Power") == [
        "The battery was at 80% and lost 2.0 mAh and reported a mean current of -400 mA."
    ]


def test_the_steps_of_a_suspend_are_slices(tmp_path):
    steps = [
        (5, "machine_suspend[1] begin"),
        (6, "timekeeping_freeze[2] begin"),
        (7, "timekeeping_freeze[3] end"),
    ]
    trace = text(
        *((tid, tid, "suspend_resume: " + step) for tid, step in [*steps, (5, "machine_suspend[1] end")])
    )
    for form in in_every_format(trace, tmp_path):
        assert query(form, "select name, dur, track from slice") == [
            ["machine_suspend(1)", 3 * MS, "Suspend/Resume Latency"],
            ["timekeeping_freeze(0)", MS, "Suspend/Resume Latency"],
        ]
    assert sections(trace, "Power") == ["The device was suspended for 1.00 ms."]


def hot_phone(device, state=3):
    """CPUs 0 and 4 are two clusters. An app draws on 4, and its last frames take three times as long."""
    lines = []

    def log(ms, cpu, body, tid=0):
        lines.append(f"t{tid}-{tid} ({tid or '-----'}) [00{cpu}] .... {1 + ms / 1000:.6f}: {body}\n")

    def switch(ms, prev, to):
        log(
            ms,
            4,
            f"sched_switch: prev_comm=t{prev} prev_pid={prev} prev_prio=120 prev_state=S ==> "
            f"next_comm=t{to} next_pid={to} next_prio=120",
            prev,
        )

    log(0, 0, "cpu_frequency: state=500000 cpu_id=0")
    log(0, 4, "cpu_frequency: state=2400000 cpu_id=4")
    for i in range(30):
        if i == 24:
            log(
                20 * i - 3,
                0,
                "thermal_temperature: thermal_zone=cpu-hw-trip-0 id=1 temp_prev=95000 temp=95000",
            )
            log(20 * i - 3, 0, "thermal_temperature: thermal_zone=BIG id=0 temp_prev=80000 temp=87000")
            log(20 * i - 2, 0, f"cdev_update: type={device} target={state}")
            log(20 * i - 1, 4, "cpu_frequency: state=800000 cpu_id=4")
        end = 20 * i + (12 if i >= 24 else 4)
        switch(20 * i, 0, 7)
        log(20 * i, 4, "tracing_mark_write: B|7|step", 7)
        log(end, 4, "tracing_mark_write: E|7", 7)
        switch(end, 7, 0)
    log(600, 0, "cpu_frequency: state=600000 cpu_id=0")
    return "".join(lines).encode()


LAST_STEP = "select diagnosis, detail from why_diagnosis where slice_id = 29 limit 1"


@pytest.mark.parametrize("device", ["cpufreq-cpu4", "thermal-cpufreq-1", "thermal-cpufreq-4"])
def test_a_cooling_device_shows_throttling_where_no_limit_is_logged(device):
    ((diagnosis, detail),) = query(hot_phone(device), LAST_STEP)
    assert diagnosis == "throttled"
    assert detail.endswith("a cooling device had lowered the clock's ceiling; BIG reached 87 °C")
    ((detail,),) = query(hot_phone(device), "select detail from finding where kind = 'capped_frequency'")
    assert f"800 of 2400 MHz while it had work, by the cooling device {device}; BIG reached 87 °C" in detail


@pytest.mark.parametrize(
    ("device", "state"),
    [("cpufreq-cpu4", 0), ("cpufreq-cpu0", 3), ("thermal-cpufreq-0", 3), ("panel0-backlight", 3)],
)
def test_other_cooling_is_no_throttling(device, state):
    assert query(hot_phone(device, state), LAST_STEP)[0][0] == "low_clock"
    assert query(hot_phone(device, state), "select * from finding where kind = 'capped_frequency'") == []


def test_a_cut_of_one_process_keeps_what_throttled_it(tmp_path):
    assert (
        query(converted(hot_phone("cpufreq-cpu4"), tmp_path, "--process", "7"), LAST_STEP)[0][0]
        == "throttled"
    )


def test_heat_takes_one_line_beside_findings():
    trace = hot_phone("cpufreq-cpu4")
    gist = "Heat     The hottest zone was BIG at 87 °C; 1 cooling device came on.\n"
    assert gist + "Trust" in run("summary", "-", stdin=trace)[0]
    assert gist + "         Cooling: cpufreq-cpu4." in run("summary", "-", "--wide", stdin=trace)[0]


@pytest.mark.skipif(not REAL.exists(), reason="needs the shared traces")
def test_a_real_recording_of_rails(tmp_path):
    run("convert", REAL, "-o", tmp_path / "again.pftrace")
    for trace in (REAL, tmp_path / "again.pftrace"):
        assert query(trace, "select count(*), min(readings), max(readings) from power_rail") == [[16, 6, 6]]
        assert query(trace, "select count(*) from counter where name = 'batt.charge_uah'") == [[6]]
        assert query(trace, "select name, energy_uws, dur from power_rail limit 1") == [
            ["VSYS_PWR_DISPLAY", 1257250, 4596 * MS]
        ]
    assert run("summary", REAL)[0].startswith("Power    16 rails drew")
