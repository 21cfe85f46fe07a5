"""Input past a stated limit is refused by name, within a gigabyte of memory."""

import gzip
import lzma
import subprocess
import tarfile
import zlib

import pytest
from running import EXAMPLE, SANITIZED, query, run, run_under

TEXT = EXAMPLE.read_bytes()
MIB = 1 << 20
INSTANT = b"a-1 [000] 1.0: tracing_mark_write: I|1|x\n"

costly = pytest.mark.skipif(SANITIZED, reason="a sanitizer needs more memory and time")


def refusal(data, *flags, command="summary"):
    done = run_under("" if SANITIZED else "ulimit -v 1000000", command, "-", *flags, stdin=data)
    assert (done.returncode, done.stdout) == (1, b""), done.stderr
    return done.stderr.decode()


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


def repeated(pack, start, piece, mebibytes):
    """Packed streams may be joined, so one is packed and used many times."""
    return pack(start) + pack(piece * (8 * MIB // len(piece))) * (mebibytes // 8)


def tar_header(name, size):
    member = tarfile.TarInfo(name)
    member.size = size
    return member.tobuf()


@costly
@pytest.mark.parametrize(
    ("pack", "start", "piece", "command", "times"),
    [
        (gzip.compress, b"", INSTANT, "summary", 200),
        (zstd, b"[", b'{"ph":"i","name":"x","ts":1,"pid":1,"tid":1},\n', "summary", 1000),
        (zstd, b'{"traceEvents":[],"other":"', b"x", "summary", 1000),
        (gzip.compress, b"", b"main;work 1\n", "hotspots", 200),
        (zstd, tar_header("zeros", 4000 * MIB), b"\0", "summary", 1000),
    ],
    ids=["kernel text", "JSON events", "one JSON value", "folded stacks", "a member that is passed over"],
)
def test_a_small_file_may_not_unpack_to_gigabytes(pack, start, piece, command, times):
    message = refusal(repeated(pack, start, piece, 4000), command=command)
    assert f"more than {times} times its own size" in message and "--max-size" in message


@costly
def test_a_chosen_size_lifts_the_limit_on_expansion():
    data = repeated(gzip.compress, tar_header("zeros", 160 * MIB), b"\0", 160)
    data += gzip.compress(tar_header("trace", len(TEXT)) + TEXT + bytes(2048))
    assert "200 times" in refusal(data)
    assert "limit of 100 MiB" in refusal(data, "--max-size", "100")
    assert "ftrace" in run("summary", "-", "--max-size", "200", stdin=data)[0]


@costly
def test_stacks_that_repeat_are_no_expansion():
    frames = b"".join(b"\t%16x descend<%s> (/bin/game)\n" % (depth, b"Node, " * 30) for depth in range(1, 60))
    sample = b"game 7 1.000000: 1 cycles:\n" + frames + b"\n"
    data = repeated(zstd, sample, sample, 160)
    assert len(data) < 160 * MIB / 1000
    assert query(data, "select count(*) from sample") == [[1 + 8 * MIB // len(sample) * 20]]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
def test_piped_and_packed_input_has_a_size_limit(pack):
    data = pack((b"a-1 [000] 1.0: tick: " + b"x" * 1000 + b"\n") * 1100)
    assert "limit of 1 MiB; --max-size raises that" in refusal(data, "--max-size", "1")
    assert (
        run("query", "-", "select count(*) from event", "--max-size", "2", stdin=data)[0].split()[1] == "1100"
    )


@pytest.mark.parametrize("pack", [gzip.compress, zlib.compress, lzma.compress, zstd])
def test_containers_nest_eight_deep(pack):
    data = INSTANT
    for _ in range(8):
        data = pack(data)
    assert query(data, "select name from slice") == [["x"]]
    assert "more than 8 times over" in refusal(pack(data))


def test_a_line_may_take_a_mebibyte():
    head = b"a-1 [000] 1.0: tick: "
    longest = head + b"x" * (MIB - 1 - len(head))
    assert query(longest + b"\n", "select length(args) from event") == [[MIB - 1 - len(head)]]
    assert "1 MiB" in refusal(longest + b"x\n")
    assert "1 MiB" in refusal(repeated(gzip.compress, head, b"x", 4000))


def test_cpus_are_numbered_up_to_8191():
    line = b"a-1 [%d] 1.0: tick:\n"
    assert query(line % 8191, "select cpu from event") == [[8191]]
    assert "the limit is 8,191" in refusal(line % 0 + line % 8192)


def test_cpu_time_adds_up_to_292_years_with_the_stays_that_never_ended():
    def running_for_126_years(cpus):
        switch = (
            b"i-0 [%d] 1.0: sched_switch: prev_comm=i prev_pid=0 prev_prio=120 prev_state=R"
            b" ==> next_comm=t next_pid=%d next_prio=120\n"
        )
        return b"".join(switch % (cpu, cpu + 5) for cpu in range(cpus)) + b"a-1 [9] 4000000000.0: tick:\n"

    assert query(running_for_126_years(2), "select count(*) from sched") == [[2]]
    assert "more than 292 years" in refusal(running_for_126_years(3))


def test_the_cost_of_a_finding_stops_at_the_largest_duration():
    mark = b"t-%d (5) [000] %d.0: tracing_mark_write: %s\n"
    begins = b"".join(mark % (tid, 1, b"B|5|Choreographer#doFrame") for tid in range(5, 9))
    ends = b"".join(mark % (tid, 4_000_000_000, b"E|5") for tid in range(5, 9))
    assert query(begins + ends, "select kind, cost from finding") == [["missed_frames", 2**63 - 1]]


@costly
def test_slices_nest_a_million_deep():
    begins = b"a-1 [000] 1.0: print: B|1|x\n" * 1_000_000
    assert query(begins, "select max(depth) from slice") == [[999_999]]
    assert "1,000,000 deep" in refusal(begins + begins[:28])


def test_json_nests_1024_deep():
    def nested(depth):
        return b'[{"ph":"i","name":"x","ts":1,"args":{"a":' + b"[" * depth + b"]" * depth + b"}}]"

    assert query(nested(1000), "select name from slice") == [["x"]]
    assert "1,024" in refusal(nested(100_000))
