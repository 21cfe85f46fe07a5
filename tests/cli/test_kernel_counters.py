"""Counters from the kernel's events, in every format that can hold them."""

from perfetto_traces import bundle, event, message, process_tree
from running import query, run

COUNTERS = "select name, value, pid from counter"


def text(*lines):
    """Each line is a thread, its process and what it logs. They are a millisecond apart."""
    return "".join(
        f"t{tid}-{tid} ({pid or '-----'}) [000] .... 1.{i:03}000: {body}\n"
        for i, (tid, pid, body) in enumerate(lines)
    ).encode()


def converted(trace, folder, *flags, form="systrace"):
    run("convert", "-", "--format", form, "-o", folder / form, *flags, stdin=trace)
    return folder / form


def in_every_format(trace, folder):
    run("view", "-", "-o", folder / "page.html", stdin=trace)
    return [
        trace,
        folder / "page.html",
        *(converted(trace, folder, form=f) for f in ("systrace", "perfetto", "chrome")),
    ]


def rss(mm, curr, size, member=1):
    return f"rss_stat: mm_id={mm} curr={curr} member={member} size={size}B"


def test_memory_is_counted_for_the_process_that_owns_it(tmp_path):
    trace = text(
        (8, 7, rss(1, 1, 90038272)),
        (7, 7, "rss_stat: mm_id=1 curr=1 type=MM_SHMEMPAGES size=4096B"),
        (50, 50, rss(1, 0, 8192, member=2)),  # kswapd takes the app's pages
        (50, 50, rss(2, 0, 111)),  # nobody has called this memory its own
        (8, 7, rss(1, 0, 222)),  # torn down by an exec
        (9, 9, rss(1, 0, 333)),  # the id goes to the child of a fork
        (9, 9, "rss_stat: member=0 size=444B"),
        (9, 9, rss(3, 1, -4096)),
    )
    for form in in_every_format(trace, tmp_path):
        assert query(form, COUNTERS) == [
            ["mem.rss.anon", 90038272, 7],
            ["mem.rss.shmem", 4096, 7],
            ["mem.swap", 8192, 7],
            ["mem.rss.file", 444, 9],
        ]
        assert query(form, "select max(arg(id, 'size')), count(*) from event") == [[90038272, 8]]
        assert query(form, "select arg(id, 'member') from event limit 3") == [[1], [3], [2]]


def test_messages_that_differ_in_one_number_each_keep_their_own():
    sizes = [0, 5, 6, 4096, 8192, 2**64 - 4096, 2**62]
    events = [event(1 + i, 8, f313=message(f1=1, f2=size, f3=1, f4=77)) for i, size in enumerate(sizes)]
    assert query(bundle(0, *events), "select value from counter") == [[n] for n in sizes if n < 2**63]


def test_memory_finds_a_process_that_is_listed_later_and_guesses_none():
    events = [
        event(1, 8, f313=message(f1=1, f2=5, f3=1, f4=77)),
        event(2, 9, f359=message(f1=1, f2=0, f3=78, f4=6)),
    ]
    trace = bundle(0, *events) + process_tree(10, [(7, "app")], [(7, 8)])
    assert query(trace, COUNTERS) == [["mem.rss.anon", 5, 7], ["mem.rss.file", 6, None]]


def test_a_cut_keeps_the_memory_of_its_process_and_charges_none_to_the_dead(tmp_path):
    leaves = "sched_switch: prev_comm=t5 prev_pid=5 prev_prio=120 prev_state=X ==> "
    leaves += "next_comm=t7 next_pid=7 next_prio=120"
    trace = text(
        (7, 7, rss(1, 1, 10)),
        (5, 5, rss(2, 1, 20)),
        (5, 5, leaves),
        (7, 7, rss(2, 0, 30)),
        (50, 50, rss(1, 0, 40)),
    )
    for flags in (["--from", "1.0025"], ["--process", "7"]):
        assert query(converted(trace, tmp_path, *flags), "select value, pid from counter") == [
            [10, 7],
            [40, 7],
        ]


def test_an_oom_score_is_of_the_process_that_it_names(tmp_path):
    trace = text(
        (3, 3, "oom_score_adj_update: pid=8 comm=t8 oom_score_adj=900"),
        (3, 3, "oom_score_adj_update: pid=20 comm=a pid=1 oom_score_adj=-800"),
        (8, 7, "tick: the thread's process shows only now"),
    )
    for form in in_every_format(trace, tmp_path):
        assert query(form, COUNTERS) == [["oom_score_adj", 900, 7], ["oom_score_adj", -800, 20]]
    assert query(converted(trace, tmp_path, "--process", "7"), COUNTERS) == [["oom_score_adj", 900, 7]]
    unsigned = bundle(0, event(1, 3, f326=message(f1="app", f2=65536 - 800, f3=20)))
    assert query(unsigned, "select value, pid, process_name from counter") == [[-800, 20, "app"]]


def test_an_apps_counter_stays_its_own_under_the_name_of_a_cpus(tmp_path):
    trace = text((7, 7, "tracing_mark_write: C|7|cpufreq|5"))
    assert query(trace, "select name, unit from counter") == [["cpufreq", None]]
    assert '"ph":"C"' in converted(trace, tmp_path, form="chrome").read_text()


def test_each_thermal_zone_has_a_temperature(tmp_path):
    trace = text((3, 3, "thermal_temperature: thermal_zone=big cpu id=0 temp_prev=62357 temp=-5000"))
    fields = [message(f1="temp", f4=-5000), message(f1="thermal_zone", f3="big cpu")]
    generic = bundle(0, event(1, 3, f327=message(f1="thermal_temperature", f2=fields)))
    script = b"kworker 3 [000] 1.000000: thermal:thermal_temperature: "
    script += b"thermal_zone=big cpu id=0 temp_prev=1 temp=-5000\n"
    for form in [*in_every_format(trace, tmp_path), generic, script]:
        assert query(form, COUNTERS) == [["big cpu Temperature", -5000, None]]
