"""However a trace is wrapped or saved, it gives the same tables."""

import bz2
import gzip
import io
import json
import lzma
import subprocess
import tarfile
import zipfile
import zlib

import pytest
from running import EXAMPLE, query, run

TEXT = EXAMPLE.read_bytes()
CONTENT = """select ts, cpu, tid, thread_name, process_name, name, args from event
             union all select 0, 0, 0, 0, 0, name, count from diagnostic"""
CLEAN = query(EXAMPLE, CONTENT)
VIEWER = b"""<!DOCTYPE html>\n<html>\n<script>
if (/^  var linuxPerfData = "(.*)/.test(x) || y == '<script class="trace-data">') {}\n</script>\n"""


def block(data):
    return b'  <script class="trace-data" type="application/text">\n' + data + b"</script>\n"


def old_page(text):
    escaped = (
        text.replace(b"\n", b"\\n\\\n") + b"dummy-0000 [000] 0.0: 0: trace_event_clock_sync: parent_ts=0.0"
    )
    return VIEWER + b'<script>\n  var linuxPerfData = "\\\n' + escaped + b'\\n";\n</script>\n</html>\n'


def as_json(text):
    return json.dumps({"traceEvents": [{"ph": "M"}], "systemTraceEvents": text.decode()}).encode()


def zipped(*members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return out.getvalue()


def tarred(data):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        member = tarfile.TarInfo("trace")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return out.getvalue()


def atrace_z(text):
    return b"capturing trace... done\nTRACE:\n" + zlib.compress(text)


def long_trace():
    line = b"a-1 [000] %d.000000: tracing_mark_write: C|1|n|%d\n"
    return b"".join(line % (i, i * 7919 % 10007) for i in range(12_000))


HALF = TEXT.index(b"\n", len(TEXT) // 2) + 1
FORMS = {
    "plain": TEXT,
    "no last line end": TEXT.rstrip(),
    "CRLF": TEXT.replace(b"\n", b"\r\n"),
    "CR": TEXT.replace(b"\n", b"\r"),
    "blank rows": TEXT.replace(b"\n", b"\n \n"),
    "UTF-8 mark": b"\xef\xbb\xbf" + TEXT,
    "UTF-16": TEXT.decode().replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": b"\xfe\xff" + TEXT.decode().encode("utf-16-be"),
    "pasted": b"Slow frame\n```\nC:\\> adb shell atrace\n" + TEXT + b"C:\\Users\\me>\n```\n",
    "from a web page": TEXT.replace(b" ", "\u00a0".encode()),
    "through grep --color": TEXT.replace(b"sched_switch", b"\x1b[01;31m\x1b[Ksched_switch\x1b[m\x1b[K"),
    "JSON in a code fence": b"```json\n" + as_json(TEXT) + b"\n```\n",
    "adb on Windows": (b"capturing trace... done\nTRACE:\n" + TEXT).replace(b"\n", b"\r\r\n"),
    "atrace -z": atrace_z(TEXT),
    "atrace -z through a terminal": atrace_z(TEXT).replace(b"\n", b"\r\n") + b"phone:/ $ ",
    "atrace -z through two": atrace_z(TEXT).replace(b"\n", b"\r\r\n"),
    "old page": old_page(TEXT),
    "old page with CRLF": old_page(TEXT).replace(b"\n", b"\r\n"),
    "page": VIEWER + block(b"CGROUP DUMP\n/top-app\n") + block(TEXT.rstrip()) + block(b'{"traceEvents": []}'),
    "page in capitals": b"<HTML>\n<SCRIPT CLASS=trace-data>\n" + TEXT + b"</SCRIPT>",
    "page with two blocks": VIEWER + block(TEXT[:HALF]) + block(TEXT[HALF:]),
    "page with JSON": VIEWER + block(as_json(TEXT)),
    "JSON": as_json(TEXT),
    "gzip": gzip.compress(TEXT),
    "two gzip members": gzip.compress(TEXT[:100]) + gzip.compress(TEXT[100:]),
    "xz": lzma.compress(TEXT),
    "bzip2": bz2.compress(TEXT),
    "zstd": subprocess.run(["zstd", "-c"], input=TEXT, capture_output=True, check=True).stdout,
    "zip from a Mac": zipped(("dir/", b""), ("dir/t.txt", TEXT), ("__MACOSX/._t.txt", b"\0")),
    "tar.gz": tarred(TEXT),
    "tar.xz": lzma.compress(gzip.decompress(tarred(TEXT))),
    "page in gzip in zip": zipped(("t", gzip.compress(old_page(TEXT)))),
    "atrace -z in xz": lzma.compress(atrace_z(TEXT)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_result(form, tmp_path):
    path = tmp_path / "misleading.json.gz"
    path.write_bytes(FORMS[form])
    assert query(path, CONTENT) == CLEAN
    assert query(FORMS[form], CONTENT) == CLEAN


WRAPPERS = {
    "gzip": gzip.compress,
    "xz": lzma.compress,
    "zip": lambda text: zipped(("t", text)),
    "atrace -z": lambda text: atrace_z(text).replace(b"\n", b"\r\n"),
    "page": lambda text: VIEWER + block(text),
    "old page": old_page,
    "JSON": as_json,
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_long_file_is_whole_and_a_cut_one_keeps_its_start(wrapper):
    data = WRAPPERS[wrapper](long_trace())
    wrong = "count(*) filter (where value != ts / 1000000000 * 7919 % 10007)"
    sql = f"select count(*), {wrong}, (select group_concat(name) from diagnostic) from counter"
    assert query(data, sql) == [[12_000, 0, None]]
    [[kept, damaged, diagnostics]] = query(data[: len(data) * 3 // 4], sql)
    assert (6000 < kept < 12_000, damaged, diagnostics) == (True, 0, "truncated")


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress])
def test_a_cut_around_a_tar_keeps_what_was_unpacked(pack):
    member = tarfile.TarInfo("trace")
    text = b"".join(b"a-1 [000] 1.%06d: tick: %d\n" % (time, time**3) for time in range(6000))
    member.size = len(text)
    packed = pack(member.tobuf() + text + bytes(2048))
    sql = "select count(*) > 1000, (select group_concat(name) from diagnostic) from event"
    assert query(packed[: len(packed) * 6 // 10], sql) == [[1, "truncated"]]


def test_a_cut_zlib_stream_keeps_every_whole_line():
    cut = zlib.compress(TEXT)[:-300]
    whole_lines = zlib.decompressobj().decompress(cut).rsplit(b"\n", 1)[0]
    events = sum(not line.startswith(b"#") for line in whole_lines.splitlines())
    assert query(b"TRACE:\n" + cut, "select count(*) from event") == [[events]]


def test_what_is_not_read_is_named():
    skipped = "select name, count from diagnostic where name like 'skipped%'"
    archive = zipped(("README", b"notes"), ("a.txt", TEXT), ("b.txt", TEXT))
    assert query(archive, skipped) == [["skipped_members", 2]]
    assert query(atrace_z(TEXT) + b"\x01\x02junk", skipped) == [["skipped_members", 1]]
    assert "only README" in run("summary", "-", stdin=zipped(("README", b"notes")), status=1)[1]


def one_event(name):
    return b"a-1 [000] 1.000000: %s: x=1\n" % name


SEVERAL = zipped(
    ("README", b"notes"),
    ("runs/first.txt", one_event(b"first")),
    ("runs/second.txt.gz", gzip.compress(one_event(b"second"))),
    ("more.zip", zipped(("a.txt", one_event(b"inner_a")), ("b.txt", one_event(b"inner_b")))),
)


def test_an_archive_with_several_traces_lists_them():
    out, warning = run("events", "-", stdin=SEVERAL)
    assert "first" in out
    assert "this is runs/first.txt, and --member picks another: runs/second.txt.gz, more.zip" in warning


@pytest.mark.parametrize(
    ("member", "event"),
    [
        ("runs/second.txt.gz", "second"),
        ("second.txt.gz", "second"),
        ("sec*", "second"),
        ("more.zip/b.txt", "inner_b"),
    ],
)
def test_member_picks_a_trace(member, event):
    out, warning = run("events", "-", "--member", member, "--format", "json", stdin=SEVERAL)
    assert ([row["name"] for row in json.loads(out)], warning) == ([event], "")


@pytest.mark.parametrize(
    ("data", "member", "message"),
    [
        (SEVERAL, "third.txt", "it holds README, runs/first.txt, runs/second.txt.gz, more.zip"),
        (SEVERAL, "runs/first.txt/x", "within runs/first.txt, which is no archive"),
        (gzip.compress(TEXT), "a.txt", "this is none"),
    ],
    ids=["no such member", "no inner archive", "no archive"],
)
def test_a_wrong_member_is_wrong_usage(data, member, message):
    assert message in run("summary", "-", "--member", member, stdin=data, status=2)[1]


def test_a_page_names_processes_and_counts_lines_as_the_file_does():
    dump = b"""PROCESS DUMP
USER PID PPID VSZ RSS WCHAN PC S NAME COMM
u0_a1 5 1 100 50 0 0 S org.example.reader app_process64
root 9 2 0 0 worker 0 S [irq/9-a b] 9-a b
USER PID TID CMD
u0_a1 5 6 Page Loader
"""
    events = b"<...>-6 [000] 1.0: tracing_mark_write: B|5|</script>\n<...>-9 [000] 1.1: tick:\ngarbage\n"
    page = VIEWER + block(dump) + block(events)
    assert query(page, "select name, process_name from thread") == [
        ["Page Loader", "org.example.reader"],
        [None, "irq/9-a b"],
    ]
    assert query(page, "select name from slice") == [["</script>"]]
    [[detail]] = query(page, "select detail from diagnostic where name = 'unparsed_lines'")
    assert f"line {page.splitlines().index(b'garbage') + 1}:" in detail


def test_files_of_single_cpus_joined_together_are_sorted():
    lines = long_trace().splitlines(keepends=True)
    joined = gzip.compress(b"".join(lines[::2] + lines[1::2]))
    assert query(joined, "select count(*) from event where ts = id * 1000000000 and args like 'C|1|n|%'") == [
        [12_000]
    ]


def test_a_name_cut_inside_a_character_does_not_spoil_json():
    cut = b'{"systemTraceEvents": "ab\xe6\xb8-5 [000] 1.0: tick:\\n"}'
    assert query(cut, "select name from thread") == [["ab??"]]


def test_the_chunks_of_android_studio_are_all_read_and_their_holes_are_gaps():
    dumps = [
        b"# tracer: nop\n a-1 [000] %d.0: tick: x\n a-1 [000] %d.5: tick: x\n" % (i, i) for i in (1, 2, 3)
    ]
    chunks = b"".join(b"TRACE:\n" + zlib.compress(dump) for dump in dumps)
    assert query(chunks, "select count(*) from event") == [[6]]
    assert query(chunks, "select ts, dur, cpu from gap") == [[ts * 10**8, 5 * 10**8, None] for ts in (15, 25)]
