"""The profiler, hot spots and diff."""

import asyncio
import json
import os
import random
import subprocess
import sys
import threading
import time

import pytest
from running import run
from runs import app_run
from samples import GAME, saved

import zonetrace


@pytest.fixture
def profiler():
    return zonetrace.Profiler()


def calls(profile):
    return {row.path: row.calls for row in profile.paths()}


def test_zones_nest_and_end_with_an_exception(profiler):
    @profiler.zone("step")
    def step():
        """Fails."""
        time.sleep(0.002)
        raise KeyError

    for _ in range(2):
        with pytest.raises(KeyError), profiler.zone("frame"):
            step()
    assert (calls(profiler), profiler.depth(), step.__doc__) == ({"frame": 2, "frame;step": 2}, 0, "Fails.")
    assert profiler.hot_spots(1)[0].total >= 3_900_000


def test_a_bare_decorator_takes_the_functions_name_and_threads_merge(profiler):
    threads = [threading.Thread(target=profiler.zone(os.getpid)) for _ in range(3)]
    for thread in threads:
        thread.start()
        thread.join()
    assert calls(profiler) == {"getpid": 3}


def test_a_generator_is_in_its_zone_only_while_it_runs(profiler):
    @profiler.zone("read")
    def read():
        yield from [profiler.depth()] * 2

    assert [(inside, profiler.depth()) for inside in read()] == [(1, 0), (1, 0)]


def test_tasks_that_take_turns_keep_their_own_zones(profiler):
    async def work(name):
        with profiler.zone("wait"):
            await asyncio.sleep(0)
        return name

    async def both():
        return await asyncio.gather(*(profiler.zone(name)(work)(name) for name in "ab"))

    assert asyncio.run(both()) == ["a", "b"]
    assert calls(profiler) == {"a": 1, "a;wait": 1, "b": 1, "b;wait": 1}


def test_sampling_modes_and_reset(profiler):
    profiler.start_sampling("1ms")
    with profiler.zone("busy"):
        while not profiler.paths()[0].samples:
            time.sleep(0.001)
    profiler.stop_sampling()
    assert profiler.folded().startswith("busy ") and profiler.ticks() > 0 and not profiler.is_sampling()
    profiler.reset()
    profiler.mode = "off"
    with profiler.zone("unseen"):
        assert profiler.path_count() == 0


def test_a_timeline_is_a_trace(profiler, tmp_path):
    profiler.start_timeline()
    with profiler.zone("outer"), profiler.zone("inner"):
        pass
    profiler.write_timeline(tmp_path / "zones.json")
    assert list(zonetrace.load(tmp_path / "zones.json").slices()[["name", "depth"]]) == [
        ("outer", 0),
        ("inner", 1),
    ]


def test_the_default_profiler_is_saved_at_exit(tmp_path):
    script = "from zonetrace import zone\nwith zone('main'): zone('part')(int)()"
    saved_at = tmp_path / "run.json"
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"ZONETRACE_OUT": str(saved_at)}, check=True
    )
    assert zonetrace.hotspots(saved_at)["path"].tolist() == ["main", "main;part"]


def test_hotspots_reads_a_profile_live_saved_or_as_bytes(profiler, tmp_path):
    with profiler.zone("a"), profiler.zone("b"):
        pass
    profiler.write_json(path := tmp_path / "run.json")
    for source in [profiler, profiler.snapshot(), path, path.read_bytes()]:
        assert zonetrace.hotspots(source, name="b")["path"].tolist() == ["b"]


def test_diff_is_the_commands(tmp_path):
    for side, start in {"old": 100, "new": 130}.items():
        (tmp_path / side).mkdir()
        for number in range(4):
            (tmp_path / side / str(number)).write_bytes(app_run(start + number, lossy=number == 3))
    with pytest.warns(zonetrace.BatchWarning, match="set aside"):
        found = zonetrace.diff(tmp_path / "old", sorted(tmp_path.glob("new/*")), fail_above="10%")
    out, err = run(
        "diff", tmp_path / "old", tmp_path / "new", "--fail-above", 10, "--format", "json", status=3
    )
    assert [dict(row) for row in found] == json.loads(out)
    assert [failure in err for failure in found.failures] == [True]
    assert list(found.set_aside) == [str(tmp_path / "old/3"), str(tmp_path / "new/3")]
    assert set(zonetrace.diff(GAME, GAME, fail_above=0)["status"]) == {"same"}


@pytest.mark.filterwarnings("ignore::zonetrace.TraceWarning")
@pytest.mark.parametrize(
    ("new", "verdict", "status"),
    [(app_run(), "passed", 0), (app_run(frame=10), "failed", 3), (app_run(lossy=True), "unknown", 5)],
    ids=["same", "slower", "lossy"],
)
def test_the_verdict_is_the_commands_exit_status(tmp_path, new, verdict, status):
    (old_path := tmp_path / "old").write_bytes(app_run())
    (new_path := tmp_path / "new").write_bytes(new)
    found = zonetrace.diff(old_path, new_path, fail_above=10)
    _, err = run("diff", old_path, new_path, "--fail-above", 10, status=status)
    assert (found.verdict, bool(found.failures)) == (verdict, status != 0)
    assert all(failure in err for failure in found.failures)
    assert zonetrace.diff(old_path, new_path).verdict is None


@pytest.mark.parametrize(("slowdown", "fewest", "most"), [(1, 0, 5), (1.2, 95, 100)])
def test_of_100_nights_few_cry_wolf_and_few_miss_a_slowdown(slowdown, fewest, most):
    """Five runs a side, and ten zones that each vary by 3%. The first may slow down."""
    chance = random.Random(1)

    def runs(factor):
        times = [[chance.lognormvariate(3, 0.03) for _ in range(10)] for _ in range(5)]
        return [
            saved({"main": {f"z{n}": (1, ms * factor ** (n == 0)) for n, ms in enumerate(each)}})
            for each in times
        ]

    assert (
        fewest <= sum(zonetrace.diff(runs(1), runs(slowdown))["stands_out"].any() for _ in range(100)) <= most
    )


def test_why_holds_however_a_zone_is_made():
    def work():
        pass

    zonetrace.profiler().reset()
    zonetrace.zone(work, why=True)()
    with zonetrace.zone("truthy", why=1):
        pass
    assert [row.on_cpu is not None for row in zonetrace.hotspots(zonetrace.profiler())] == [True, True]


@pytest.mark.parametrize(
    "call",
    [
        lambda trace: zonetrace.Profiler(max_paths=-1),
        lambda trace: zonetrace.Profiler(max_depth=-1),
        lambda trace: zonetrace.Profiler().hot_spots(-1),
        lambda trace: zonetrace.Profiler().start_timeline(-1),
        lambda trace: zonetrace.Profiler().set_budget("frame", "1ms", "slow.json", -1),
        lambda trace: trace.view(max_events=-1),
        lambda trace: trace.explain(limit=-1),
    ],
)
def test_a_negative_count_is_a_wrong_argument(call, trace):
    with pytest.raises(zonetrace.ArgumentError, match="cannot be negative"):
        call(trace)
