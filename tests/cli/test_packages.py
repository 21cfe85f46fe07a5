"""The list of packages: its table, the names that it gives, and debuggable builds."""

from perfetto_traces import bundle, mark, message, packet, switch
from polled_traces import MS, packages, process_stats
from running import query, run
from test_kernel_counters import converted
from test_memory import sections

LISTED = packages(
    ("org.example.game", 10100, 1),
    ("org.example.bystander", 10101, 1),
    ("org.example.shared.one", 10102, 0),
    ("org.example.shared.two", 10102, 0),
    ("android", 1000, 0),
)


def start_of(package):
    tree = packet(0, f2=message(f1=[message(f1=1, f3="system_server"), message(f1=7, f3=package)]))
    events = [
        switch(1 * MS, 0, 0, 1),
        mark(2 * MS, 1, f"S|1|launching: {package}|0"),
        switch(3 * MS, 1, 1, 7),
        mark(4 * MS, 7, "B|7|bindApplication"),
        mark(800 * MS, 7, "E|7"),
        mark(801 * MS, 7, "B|7|activityResume"),
        mark(802 * MS, 7, "E|7"),
        switch(803 * MS, 7, 1, 1),
        mark(804 * MS, 1, f"F|1|launching: {package}|0"),
        switch(805 * MS, 1, 1, 0),
    ]
    return LISTED + tree + bundle(0, *events)


def test_a_list_alone_opens_and_a_repeat_adds_no_rows():
    assert query(LISTED * 2, "select * from package", "--name", "*game") == [
        ["org.example.game", 10100, 35, 1]
    ]
    assert sections(LISTED, "Build") == ["The phone has 5 packages, 2 of them debuggable."]


def test_a_process_is_named_by_its_uid_only_if_it_has_no_better_name():
    cases = [
        ("<pre-initialized>", 10100, "org.example.game"),
        (None, 1010100, "org.example.game"),  # in a work profile
        ("org.example.game:remote", 10100, "org.example.game:remote"),
        ("mple.shared.two", 10102, "org.example.shared.two"),
        ("<pre-initialized>", 10102, "<pre-initialized>"),
        (None, 1000, None),
    ]
    tree = [message(f1=pid, f3=name, f5=uid) for pid, (name, uid, _) in enumerate(cases, 1)]
    trace = packet(0, f2=message(f1=tree)) + b"".join(
        process_stats(1, pid + 1, rss=1) for pid in range(len(cases))
    )
    assert query(trace + LISTED, "select name from process order by pid") == [[name] for *_, name in cases]


def test_a_debuggable_app_is_called_so_once():
    trace = start_of("org.example.game")
    page = run("summary", "-", "--wide", stdin=trace)[0]
    assert page.count("is debuggable") == 1
    assert "org.example.game is debuggable, so it is slower than a release." in page
    assert "bystander" not in page
    assert run("startups", "-", stdin=trace)[0].count("slower than a release") == 1
    assert "debuggable, so it is slower than a release" in query(trace, "select advice from startup")[0][0]
    for command in ("summary", "startups"):
        assert "debuggable" not in run(command, "-", stdin=start_of("org.example.shared.one"))[0]


def test_the_whole_trace_keeps_the_list_and_a_cut_keeps_none(tmp_path):
    trace = start_of("org.example.game")
    run("view", "-", "-o", tmp_path / "page.html", stdin=trace)
    for form in (tmp_path / "page.html", converted(trace, tmp_path, form="perfetto")):
        assert query(form, "select * from package") == query(trace, "select * from package")
    for flags in (["--process", "7"], ["--to", "+500ms"]):
        for form in ("perfetto", "sqlite"):
            assert b"bystander" not in converted(trace, tmp_path, *flags, form=form).read_bytes()
        run("view", "-", "-o", tmp_path / "cut.html", *flags, stdin=trace)
        assert query(tmp_path / "cut.html", "select * from package") == []
