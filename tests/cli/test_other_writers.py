"""What other tools write, each in its own way: PyTorch, V8, OpenHarmony, drivers and the kernel's log."""

import json

import pytest
from perfetto_traces import BEGIN, COUNTER, END, bundle, event, mark, message, packet, track_event
from running import query, run

DIAGNOSTICS = "select name, count from diagnostic"
FLOWS = """select a.name source, b.name target from flow
join slice a on a.id = from_slice_id join slice b on b.id = to_slice_id order by 1, 2"""


def chrome(*events):
    return json.dumps({"traceEvents": events}).encode()


def at(phase, ts, tid=1, **fields):
    return {"ph": phase, "ts": ts, "pid": 1, "tid": tid, **fields}


def call(name, ts, dur, tid=1, **fields):
    return at("X", ts, tid, name=name, dur=dur, **fields)


def stop(phase, ts, tid=1, flow=1):
    return at(phase, ts, tid, name="link", id=flow, bp="e")


def converted(trace, suffix, folder):
    run("convert", "-", "-o", folder / f"copy.{suffix}", stdin=trace)
    return folder / f"copy.{suffix}"


KERNEL = [call("kernel", 50, 5, tid=2), stop("f", 50, tid=2)]
FLOW_CASES = {
    "an empty call before": ([call("empty", 10, 0), call("launch", 10, 7), stop("s", 10), *KERNEL], "launch"),
    "an empty call after": ([call("launch", 10, 7), stop("s", 10), call("empty", 10, 0), *KERNEL], "launch"),
    "the empty call's own": ([call("empty", 10, 0), stop("s", 10), call("next", 10, 7), *KERNEL], "empty"),
    "two empty calls": ([call("a", 10, 0), stop("s", 10), call("b", 10, 0), *KERNEL], "a"),
    "an empty child": ([call("op", 10, 7), call("empty", 10, 0), stop("s", 10), *KERNEL], "empty"),
    "a child written first": ([call("child", 10, 2), call("op", 10, 7), stop("s", 10), *KERNEL], "child"),
    "a call that overlaps": ([call("a", 0, 20), call("late", 10, 30), stop("s", 12), *KERNEL], "late"),
    "after the overlap": (
        [call("all", 0, 45), call("a", 1, 19), call("late", 10, 20), stop("s", 35), *KERNEL],
        "all",
    ),
    "just before an end": (
        [call("x", 0, 1), at("B", 5, name="pair"), stop("s", 10), at("E", 10), *KERNEL],
        "pair",
    ),
    "the end written first": ([*KERNEL, call("launch", 50, 7), stop("s", 50)], "launch"),
}


@pytest.mark.parametrize(("events", "source"), FLOW_CASES.values(), ids=FLOW_CASES)
def test_a_flow_starts_in_the_call_that_made_it(events, source):
    assert query(chrome(*events), FLOWS) == [[source, "kernel"]]


@pytest.mark.parametrize("order", ["stf", "fts", "fst", "tsf", "tfs"])
def test_the_stops_of_one_time_come_in_any_order(order):
    tids = {"s": 1, "t": 2, "f": 3}
    trace = chrome(*(one for p in order for one in (call(p, 10, 5, tids[p]), stop(p, 10, tids[p]))))
    assert query(trace, FLOWS) == [["s", "t"], ["t", "f"]]
    assert query(trace, DIAGNOSTICS) == []


def test_an_id_may_be_used_again_as_its_flow_ends():
    events = [call("a", 0, 5), stop("s", 0), call("b", 9, 5, 2), stop("f", 9, 2), stop("s", 9, 2)]
    assert query(chrome(*events, call("c", 20, 5), stop("f", 20)), FLOWS) == [["a", "b"], ["b", "c"]]


def test_stops_that_link_nothing_are_counted():
    trace = chrome(call("a", 0, 5), stop("f", 1), stop("s", 2), stop("s", 9, flow=2))
    assert query(trace, FLOWS) == []
    assert query(trace, DIAGNOSTICS) == [["unlinked_flows", 2]]


@pytest.mark.parametrize("suffix", ["json", "pftrace"])
def test_a_conversion_keeps_a_flow_on_the_parent(suffix, tmp_path):
    trace = chrome(call("op", 10, 9), call("child", 10, 2), stop("s", 15), *KERNEL)
    assert query(converted(trace, suffix, tmp_path), FLOWS) == [["op", "kernel"]]


def pair(name, start, end, named=True):
    return [at("B", start, name=name), at("E", end, **({"name": name} if named else {}))]


@pytest.mark.parametrize("named", [True, False])
def test_pairs_may_be_written_in_any_order(named):
    spans = {"a": (10, 12), "b": (10, 14), "c": (14, 30), "all": (10, 30)}
    expected = [["all", 20_000, 0], ["b", 4000, 1], ["a", 2000, 2], ["c", 16_000, 1]]
    for order in (["a", "b", "c", "all"], ["c", "b", "a", "all"], ["all", "c", "a", "b"]):
        trace = chrome(*(one for name in order for one in pair(name, *spans[name], named)))
        assert query(trace, "select name, dur, depth from slice") == expected, order


def test_the_names_of_ends_untie_a_sorted_file():
    events = sorted(pair("inner", 10, 14) + pair("outer", 10, 30), key=lambda one: one["ts"])
    assert query(chrome(*events), "select name, dur from slice") == [["outer", 20_000], ["inner", 4000]]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ('{"a": inf, "b": [-nan, NaN, -Infinity, 1.#INF, -nan(ind)]}', {"a": None, "b": [None] * 5}),
        (
            '{"a": 0x1f, "b": True, "c": 007, "d": two words }',
            dict(a="0x1f", b="True", c="007", d="two words"),
        ),
        (r'{"path": "C:\dir\users\\x", "ok": "\u00e9\n"}', {"path": r"C:\dir\users\x", "ok": "\xe9\n"}),
        ('{"a": [1, 2, ], "b": , c: -1.5e+3,}', {"a": [1, 2], "b": None, "c": -1500}),
        ('{"a": 1 "b": 2}', {"unparsed": '{"a": 1 "b": 2}'}),
    ],
)
def test_args_are_always_json(written, read):
    trace = f'[{{"ph":"X","name":"a","ts":1,"dur":1,"args":{written}}}]'.encode()
    [[args]] = query(trace, "select json(args) from slice_detail")
    assert json.loads(args) == read


@pytest.mark.parametrize("phases", ["BE", "be"])
def test_the_args_of_an_end_replace_those_of_its_begin(phases):
    first = {'a,"b': "}", "status": {"status": [1, 2]}, "url": "/a"}
    trace = chrome(at(phases[0], 1, id=1, args=first), at(phases[1], 2, id=1, args={"n": 1, "status": "ok"}))
    [[args]] = query(trace, "select args from slice_detail")
    assert json.loads(args, object_pairs_hook=list) == [*(first | {"status": "ok", "n": 1}).items()]


def test_a_zone_that_was_still_open_has_not_ended():
    still = {"open": True}
    trace = chrome(call("main", 0, 900, args=still), call("done", 0, 5), call("hung", 5, 895, args=still))
    assert query(trace, "select name, dur, depth from slice") == [
        ["main", None, 0],
        ["done", 5000, 1],
        ["hung", None, 1],
    ]
    assert (
        json.loads(run("summary", "-", "--format", "json", stdin=trace)[0])["overview"][0]["dur"] == 900_000
    )


def test_another_programs_args_may_say_open():
    trace = chrome(call("menu", 0, 5, args={"open": True}), call("draw", 9, 5))
    assert query(trace, "select dur, depth from slice") == [[5000, 0], [5000, 0]]


def node(number, function, url="app.js", **links):
    return {"id": number, "callFrame": {"functionName": function, "url": url}, **links}


def profile(ts, name, tid, number=1, **data):
    return at("P", ts, tid, name=name, id=hex(number), args={"data": data})


NODES = [node(1, "(root)", ""), node(2, "main", parent=1), node(3, "", "https://a.test/b.js", parent=2)]
START = profile(1000, "Profile", 1, startTime=1000)
CHUNKS = [
    profile(1400, "ProfileChunk", 9, cpuProfile={"nodes": NODES, "samples": [3, 2]}, timeDeltas=[100, 200]),
    profile(1900, "ProfileChunk", 9, cpuProfile={"samples": [3]}, timeDeltas=[-50]),
    profile(2000, "ProfileChunk", 9, endTime=2000),
]
WHOLE = {
    "nodes": [
        node(3, "", "https://a.test/b.js"),
        node(1, "(root)", children=[2]),
        node(2, "main", children=[3]),
    ],
    "startTime": 1000,
    "samples": [3, 2, 3],
    "timeDeltas": [100, 200, -50],
}
V8_SAMPLES = """select ts, s.function, s.module, p.function caller from sample s
join stack k on k.id = stack_id left join stack p on p.id = k.parent_id"""
V8_ROWS = [
    [1_100_000, "(anonymous)", "https://a.test/b.js", "main"],
    [1_250_000, "(anonymous)", "https://a.test/b.js", "main"],
    [1_300_000, "main", "app.js", None],
]


@pytest.mark.parametrize(
    ("trace", "tid"),
    [
        (chrome(START, *CHUNKS), 1),
        (chrome(*reversed(CHUNKS), START), 1),
        (chrome(at("I", 2000, 4, name="CpuProfile", args={"data": {"cpuProfile": WHOLE}})), 4),
        (json.dumps(WHOLE, indent=1).encode(), 0),
    ],
    ids=["chunks", "backwards", "one event", "cpuprofile"],
)
def test_v8s_samples_are_on_the_sampled_thread(trace, tid):
    assert query(trace, V8_SAMPLES) == V8_ROWS
    assert query(trace, "select distinct tid from sample") == [[tid]]
    assert query(trace, DIAGNOSTICS) == []


def test_each_v8_profile_has_its_own_nodes():
    other = {"nodes": [node(2, "worker")], "samples": [2]}
    second = [
        profile(0, "Profile", 5, 2, startTime=7),
        profile(9, "ProfileChunk", 9, 2, cpuProfile=other, timeDeltas=[1]),
    ]
    rows = query(
        chrome(START, *second, *CHUNKS), "select tid, function from sample where function not like '(%'"
    )
    assert rows == [[5, "worker"], [1, "main"]]


@pytest.mark.parametrize("suffix", ["json", "pftrace"])
def test_samples_survive_conversion(suffix, tmp_path):
    bare = {"ph": "P", "ts": 5000, "tid": 7, "name": "cycles", "comm": "no stack"}
    copy = converted(chrome(START, *CHUNKS, bare), suffix, tmp_path)
    assert query(copy, V8_SAMPLES) == V8_ROWS
    assert query(copy, "select pid, thread_name, event, stack_id from sample where tid = 7") == [
        [None, "no stack", "cycles", None]
    ]


def perf_sample(**fields):
    return packet(5, f66=message(**fields))


SLICE = track_event(1, BEGIN, 0, "a") + track_event(2, END, 0)
GRAPH = b"# tracer: function_graph\n1.000000 | 0) sh-7 | 1.000 us | f();\n"


@pytest.mark.parametrize(
    ("trace", "name", "trust"),
    [
        (chrome(call("a", 0, 1), *CHUNKS), "lost_samples", "partial"),
        (chrome(call("a", 0, 1), at("x", 1)), "malformed_json_events", "partial"),
        (chrome(call("a", 0, 1), at("M", 0, name="trace_buffer_overflowed")), "full_buffers", "partial"),
        (chrome(at("P", 0, sf=3)), "missing_stacks", None),
        (
            chrome(call("a", 0, 1))[:-1] + b',"systemTraceEvents":{"name":"ETW"}}',
            "skipped_json_members",
            None,
        ),
        (SLICE + track_event(3, COUNTER, 4, f44=float("nan")), "skipped_counter_values", "partial"),
        (SLICE + perf_sample(f19=message(f1=1)), "sampling_stopped", "partial"),
        (perf_sample(f2=1, f3=1, f4=9), "missing_stacks", None),
        (packet(f1=message(f1=0, f2=mark(1, 7, "x"), f8=message(f2=17))), "malformed_events", "partial"),
        (bundle(0, mark(1, 7, "x")) + packet(f1=message(f1=0, f8=message(f2=4))), "lost_events", "partial"),
        (GRAPH + b"1.000002 | 0) sh-7 | | /* B|7|a */\n", "unnested_markers", None),
        (GRAPH + b" (Overruns: 3)\n", "untraced_calls", None),
        (
            GRAPH.replace(b"0) ", b"") + b"1.000002 | sh-7 | | /* C|7|a|1 */\n",
            "events_without_cpu",
            "partial",
        ),
        (b"> CPU:1 [LOST 5 EVENTS]\n> a-1 [001] 1.000000: tick: a\n", None, "partial"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_skipped_is_counted(trace, name, trust):
    found = [row[0] for row in query(trace, DIAGNOSTICS)]
    assert found == [name] or (name is None and found)
    overview = json.loads(run("summary", "-", "--format", "json", stdin=trace)[0])["overview"][0]
    assert trust in (None, overview["trust"])


def test_a_page_that_is_padded_with_zeros_is_no_damage():
    assert query(packet(f1=message(f1=0, f2=mark(1, 7, "x"), f8=message(f2=12))), DIAGNOSTICS) == []


def on_machine(machine, name):
    return packet(1, f11=message(f9=BEGIN, f23=name), f98=machine) + packet(
        2, f11=message(f9=END), f98=machine
    )


@pytest.mark.parametrize("first", [None, 7])
def test_the_trace_is_of_its_first_packets_machine(first):
    trace = packet(f36=b"sync") + on_machine(first, "own") + on_machine(8, "guest")
    assert query(trace, "select name, dur from slice") == [["own", 1]]
    assert query(trace, DIAGNOSTICS) == [["skipped_packets", 2]]


# Each driver's message, with the numbers of its fields for the letter, the pid, the name and the value.
DRIVERS = {
    "f333": (3, 1, 2, 4),
    "f348": (5, 1, 4, 6),
    "f349": (5, 1, 4, 6),
    "f350": (3, 2, 1, 4),
    "f484": (4, 1, 2, 5),
}


@pytest.mark.parametrize("kind", DRIVERS)
def test_a_drivers_value_is_no_part_of_a_name(kind):
    def marker(ts, letter, name, value):
        fields = zip(DRIVERS[kind], (ord(letter), 30, name, value), strict=True)
        return event(ts, 30, **{kind: message(**{f"f{number}": one for number, one in fields})})

    trace = bundle(
        0, marker(1, "B", "a|0", 3), marker(2, "I", "i", 0), marker(3, "C", "c", 4), marker(5, "E", "", 0)
    )
    assert query(trace, "select name, dur from slice") == [["a|0", 4], ["i", 0]]
    assert query(trace, "select name, value from counter") == [["c", 4]]


def ftrace(*bodies):
    return "".join(f"app-7 [001] 1.00000{i}: {body}\n" for i, body in enumerate(bodies)).encode()


@pytest.mark.parametrize(
    "writer",
    [
        "tracing_mark_write <ffffffff8123a4c0>",
        "tracing_mark_write+0x8c/0x1a0 [msm_drm] <ffffffffc123a4c0>",
        "tracing_mark_write+0x8c/0x1a0 [msm_drm]",
        "bprint:       tracing_mark_write",
        "bprint:       tracing_mark_write.constprop.0 ",
        "bputs:        0xffffffc0001f2e10s",
    ],
)
@pytest.mark.parametrize("suffix", [None, "json", "pftrace", "txt"])
def test_every_spelling_of_the_writer_gives_markers(writer, suffix, tmp_path):
    trace = ftrace(f"{writer}: B|7|a", f"{writer}: C|7|c|4", "bprint: debug: E|7", f"{writer}: E|7")
    trace = converted(trace, suffix, tmp_path) if suffix else trace
    assert query(trace, "select name, dur from slice") == [["a", 3000]]
    assert query(trace, "select name, value from counter") == [["c", 4]]
    assert query(trace, "select name from event where args like 'debug%'") == [["bprint"]]


@pytest.mark.parametrize("suffix", [None, "json", "pftrace", "txt"])
def test_in_text_the_end_tells_a_drivers_value_from_a_name(suffix, tmp_path):
    markers = ["B|7|commit|0", "E|7||0", "B|7|tile|0", "E|7"]
    trace = ftrace(*(f"tracing_mark_write: {marker}" for marker in markers))
    trace = converted(trace, suffix, tmp_path) if suffix else trace
    assert query(trace, "select name from slice") == [["commit"], ["tile|0"]]


def test_kernel_text_with_no_readable_line_is_counted():
    trace = json.dumps({"traceEvents": [call("a", 0, 1)], "systemTraceEvents": "a-1 [001] 1.0000\n"})
    assert query(trace.encode(), DIAGNOSTICS) == [["unparsed_lines", 1]]


def test_a_hitrace_chain_is_no_part_of_a_name():
    markers = [
        "B|7|H:[a92ab94c18e1341,0,0]#draw|M62|user=root",
        "S|7|H:[a92ab94c18e1341,0,0]#load|428|M62",
        "C|7|H:[a92ab94c18e1341,0,0]#bytes 5",
        "C|7|H:[a92ab94c18e1341,0,0]#bytes|6|M62",
        "C|7|H:bytes|7|M62",
        "F|7|H:[a92ab94c18e1341,3c41d07,0]#load 428",
        "E|7|M62",
        "B|7|H:[ui]#1|M62",
    ]
    trace = ftrace(*(f"tracing_mark_write: {marker}" for marker in markers))
    assert query(trace, "select name, dur from slice") == [
        ["H:draw", 6000],
        ["H:load", 4000],
        ["H:[ui]#1", None],
    ]
    assert query(trace, "select name, value from counter") == [["H:bytes", value] for value in (5, 6, 7)]


@pytest.mark.parametrize("suffix", [None, "json", "pftrace"])
def test_adrenos_frequency_is_in_khz(suffix, tmp_path):
    text = ftrace("gpu_frequency: gpu_freq=680000Khz gpu_id=0")
    for trace in (text, bundle(0, event(1, 7, f509=message(f1=680000, f2=0)))):
        trace = converted(trace, suffix, tmp_path) if suffix else trace
        assert query(trace, "select name, value from counter") == [["gpufreq", 680000]]


def kernel_log(prefix, *lines):
    return "".join(f"{prefix} {line}\n" for line in lines).encode()


DUMP = ["Dumping ftrace buffer:", "-" * 33, "  sh-12  1d..2 7us : tick: a", "-" * 33]


@pytest.mark.parametrize(
    "prefix", ["[   62.000040]", "<4>[   62.000040][    T1]", "[Mon Jan  1 10:00:00 2024]"]
)
def test_a_whole_dump_in_the_kernels_log_is_whole(prefix):
    assert query(kernel_log(prefix, *DUMP), DIAGNOSTICS) == []
    log = kernel_log(prefix, *["usb 1-1: new device"] * 30, *DUMP, "Kernel panic - not syncing")
    assert query(log, DIAGNOSTICS) == [["log_lines", 31]]
    damaged = kernel_log(prefix, *DUMP[:2], "CPU:1 [LOST 5 EVENTS]", DUMP[2], "usb 1-1: gone", DUMP[3])
    assert query(damaged, DIAGNOSTICS) == [["lost_events", 5], ["unparsed_lines", 1]]
