"""What `record` asks a phone for, against fake_adb.py, and `--counters` there."""

import re
import sys
import time

import pytest
from perfetto_traces import bundle, mark
from running import ZONETRACE, query
from test_record_adb import perfetto_phone, phone  # noqa: F401

# ruff: noqa: F811

# Of the fields in Android 10's perfetto_config.proto, those that may be used.
ANDROID_10 = """
buffers size_kb duration_ms max_file_size_bytes write_into_file file_write_period_ms flush_period_ms
data_sources config name ftrace_config buffer_size_kb atrace_categories atrace_apps ftrace_events
process_stats_config scan_all_processes_on_start proc_stats_poll_ms sys_stats_config meminfo_period_ms
meminfo_counters vmstat_period_ms vmstat_counters android_log_config log_ids android_power_config
battery_poll_ms battery_counters collect_power_rails heapprofd_config sampling_interval_bytes
process_cmdline continuous_dump_config dump_phase_ms dump_interval_ms
"""


def config_of(phone, *flags):
    phone.record("-t", "1ms", *flags)
    return (phone.home / "config.txt").read_text()


def sources(config):
    return set(re.findall(r'config \{ name: "(.*?)"', config))


def test_the_defaults_and_each_preset_add_their_sources(perfetto_phone):
    config = config_of(perfetto_phone)
    usual = sources(config)
    assert {"android.log", "android.packages_list", "linux.sys_stats"} < usual
    assert "proc_stats_poll_ms: 1000" in config
    assert usual - sources(config_of(perfetto_phone, "--no-logs")) == {"android.log"}
    config = config_of(perfetto_phone, "--preset", "all", "--app", "com.example")
    assert sources(config) - usual == {"android.power", "gpu.renderstages", "android.gpu.memory"}
    assert 'ftrace_events: "power/gpu_work_period"' in config
    config = config_of(perfetto_phone, "--preset", "heap", "--app", "com.example")
    assert sources(config) - usual == {"android.heapprofd"} and 'process_cmdline: "com.example"' in config


def test_android_10_gets_no_field_that_it_lacks(perfetto_phone):
    perfetto_phone.put("ro.build.version.sdk", "29\n")
    config = config_of(perfetto_phone, "--preset", "all,heap", "--app", "com.example")
    assert set(re.findall(r"(\w+)(?::| \{)", re.sub('".*?"', "", config))) == set(ANDROID_10.split())
    assert config.count("{") == config.count("}")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--preset", "heap"], "--app with its whole name"),
        (["--preset", "heap", "--app", "com.*"], "--app with its whole name"),
        (["--preset", "heap", "--app", "com.example", "--atrace"], "needs Perfetto"),
        (["--counters", "a';b"], "no counter's name"),
        (["--counter-interval", "1s"], "needs --counters"),
    ],
)
def test_wrong_usage(perfetto_phone, flags, words):
    assert words in perfetto_phone.record("-t", "1ms", *flags, status=2)


def test_a_phone_without_the_probe_is_told_how_to_get_it(perfetto_phone):
    said = perfetto_phone.record("-t", "1ms", "--counters", "default", status=1)
    assert "adb push zonetrace-probe /data/local/tmp/zonetrace-probe" in said
    assert not (perfetto_phone.home / "config.txt").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs the boot clock")
def test_the_probe_samples_on_the_phones_clock(perfetto_phone):
    phone = perfetto_phone
    folder = phone.home / "root/data/local/tmp"
    folder.mkdir(parents=True)
    (folder / "zonetrace-probe").symlink_to(ZONETRACE)
    now = time.clock_gettime_ns(time.CLOCK_BOOTTIME)
    (phone.home / "trace.pftrace").write_bytes(bundle(1, mark(now, 7, "B|7|run"), mark(now + 10**12, 7, "E")))
    until_sampled = f"until grep -qs sample: {folder}/*.txt; do sleep 0.05; done"
    said = phone.record("--counters", "wall.time,cpu.ipc", "--", "sh", "-c", until_sampled)
    assert "no value for cpu.ipc: that takes one process" in said
    ((name, unit, first),) = query(phone.out, "select name, unit, min(ts) from counter group by 1")
    assert (name, unit) == ("wall.time", "ns/s") and now < first < time.clock_gettime_ns(time.CLOCK_BOOTTIME)
    assert [path.name for path in folder.iterdir()] == ["zonetrace-probe"]
    assert "a clock that the probe cannot read" in phone.record(
        "-t", "1ms", "--atrace", "--counters", "wall.time"
    )
