"""The page as a file. What a browser shows of it is tested in viewer/test."""

import base64
import gzip
import re
import shlex
import zlib
from pathlib import Path

import pytest
from running import EXAMPLE, ROOT, SHARED, query, run

DATA = ROOT / "tests/data/pages"
SAMPLES = [
    "derived-trace-pipe-lost-events.txt",
    "systrace-8cpu-surfaceflinger.html",
    "chrome-android-samples.json",
    "perfetto-pixel6a-startup.pftrace",
]


def tables_of(trace):
    def answer(script):
        return run("query", trace, "--format", "csv", stdin=script.encode())[0]

    names = [line.split(",")[0] for line in answer(".tables").splitlines()[1:]]
    assert {"slice", "gap", "why"} < set(names)
    return answer("".join(f"select * from {name};\n" for name in names))


def page_of(trace, *flags):
    return run("view", trace, "-o", "-", *flags)[0]


@pytest.fixture(scope="module")
def page():
    return page_of(EXAMPLE)


@pytest.mark.parametrize("trace", [EXAMPLE, DATA / "source.json"], ids=lambda path: path.name)
def test_a_page_reads_back_with_the_same_tables(trace, tmp_path):
    run("view", trace, "-o", tmp_path / "page.html")
    assert tables_of(tmp_path / "page.html") == tables_of(trace)


@pytest.mark.parametrize("name", SAMPLES)
def test_the_page_of_a_public_traces_page_is_the_same_page(name, tmp_path):
    trace = SHARED / "traces" / name
    if not trace.exists():
        pytest.skip(f"{trace} is missing")
    run("view", trace, "--title", "t", "-j", 2, "-o", tmp_path / "page.html")
    assert page_of(tmp_path / "page.html", "--title", "t") == page_of(trace, "--title", "t", "-j", 1)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: gzip.compress(text.encode()),
        lambda text: ("\n<!-- saved from url=(0014)about:internet -->\n" + text).encode(),
        lambda text: re.sub(r"([\w+/]{76})", "\\1\r\n", text).encode(),
        lambda text: text[:-20_000].encode(),
    ],
    ids=["crlf", "utf-16", "bom", "gzip", "saved by a browser", "wrapped", "cut in the viewer"],
)
def test_a_resaved_page_gives_the_same_rows(page, resave):
    assert query(resave(page), "select * from event") == query(EXAMPLE, "select * from event")


def with_column(page, name, change):
    found = re.search(rf'(data-column="{name}".*? data-bytes=")\d+">([^<]*)', page)
    changed = change(zlib.decompress(base64.b64decode(found[2])))
    return page.replace(
        found[0], f'{found[1]}{len(changed)}">{base64.b64encode(zlib.compress(changed)).decode()}'
    )


def without(page, columns):
    return re.sub(rf'<script[^>]* data-column="{columns}".*\n', "", page)


def with_list(page, change):
    def change_texts(data):
        names = change(re.findall(r"[a-z_]+\.[a-z_]+", re.sub("[^a-z_.]", " ", data.decode())))
        return b"".join(bytes([len(name)]) + name.encode() for name in names)

    return with_column(page, "column.name", change_texts)


@pytest.mark.parametrize("stored", [None, "0.1/stored/page.html", "0.2/stored/lossy-cut.html"])
def test_a_page_that_has_lost_any_column_or_table_is_refused(page, stored):
    text = (ROOT / "tests/promises" / stored).read_text() if stored else page
    names = re.findall(r'data-column="([\w.]+)"', text[: text.index('data-column="string.base"')])
    assert len(names) > 90
    # A page of version 1 may be from before its gaps were stored.
    tables = {name.split(".")[0] + r"\.\w+" for name in names} - {r"missing\.\w+"}
    for lost in [*map(re.escape, names), *tables]:
        assert "lacks its column" in run("threads", "-", stdin=without(text, lost).encode(), status=1)[1], (
            lost
        )


def test_a_page_may_lack_what_was_declared_after_it_was_written(page):
    later = r"(thread_state\.blocked_function|counter\.\w+)"
    older = with_list(
        without(page, later), lambda names: [n for n in names if not re.fullmatch(later, n)]
    ).encode()
    sql = "select count(*), count(blocked_function), (select count(*) from counter) from thread_state"
    [[states, functions, counters]] = query(EXAMPLE, sql)
    assert functions > 0 and counters > 0
    assert query(older, sql) == [[states, 0, 0]]


def test_a_page_may_hold_what_only_a_later_release_reads(page):
    line = re.search(r'<script[^>]* data-column="sched.cpu".*\n', page)[0]
    later = page.replace(line, line + line.replace("sched.cpu", "sched.new") + line.replace("sched.", "new."))
    later = with_list(later, lambda names: [*names, "new.cpu", "sched.new"])
    assert query(later.encode(), "select * from sched") == query(EXAMPLE, "select * from sched")
    [[detail]] = query(later.encode(), "select detail from diagnostic where name = 'skipped_columns'")
    assert detail.endswith("new.cpu, sched.new")


@pytest.mark.parametrize("stored", ["0.1/stored/page.html", "0.2/stored/lossy-cut.html"])
def test_a_page_of_version_1_becomes_one_of_version_2_with_the_same_tables(stored, tmp_path):
    old = ROOT / "tests/promises" / stored
    assert 'version" content="1"' in old.read_text()
    run("view", old, "--keep-arguments", "-o", tmp_path / "page.html")
    assert tables_of(tmp_path / "page.html") == tables_of(old)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.replace('version" content="2"', 'version" content="3"'), "version 3 is newer"),
        (lambda text: text[: text.index('data-column="slice.ts"') + 90], "cut off"),
        (
            lambda text: re.sub(r'(data-column="slice.ts"[^>]*>.{8}).{4}', r"\1AAAA", text),
            "slice.ts: it does not unpack",
        ),
        (lambda text: re.sub(r'(slice.ts"[^>]*bytes=")\d+', r"\g<1>40000000", text), "cannot be as long"),
        (lambda text: with_column(text, "slice.track_id", lambda data: data[:-1]), "rows, and its table"),
        (lambda text: with_column(text, "slice.track_id", lambda data: data[:-1] + b"\x7e"), "cannot be 63"),
        (lambda text: with_column(text, "sched.cpu", lambda data: data[:-1] + b"\x7e"), "cannot be 63"),
        (lambda text: with_column(text, "slice.parent_id", lambda data: data[:-1] + b"\x7e"), "cannot be 63"),
        (
            lambda text: with_column(text, "thread_state.waker_utid", lambda data: data[:-1] + b"\x02"),
            "cannot be 1",
        ),
        (lambda text: without(text, r"sched\.utid"), "lacks its column sched.utid"),
        (lambda text: with_column(text, "string.text", lambda data: data[:-1]), "does not end"),
    ],
)
def test_a_damaged_page_is_refused_by_name(page, spoil, message):
    assert message in run("summary", "-", stdin=spoil(page).encode(), status=1)[1]


def test_the_page_of_a_profile_is_no_trace():
    page = run("view", "-", "-o", "-", stdin=b"a;b 1\n")[0]
    assert "shows a profile" in run("hotspots", "-", stdin=page.encode(), status=1)[1]


def test_a_marker_that_quotes_a_page_is_no_page():
    marker = '<html><meta name="generator" content="zonetrace">'
    assert query(f"a-1 [000] 1.0: tracing_mark_write: B|1|{marker}\n".encode(), "select name from slice") == [
        [marker]
    ]


def test_past_the_limit_it_names_a_cut_that_fits(tmp_path):
    out = tmp_path / "page.html"
    message = run("view", EXAMPLE, "--max-events", 120, "-o", out, status=1)[1]
    assert "167 events, and the limit is 120" in message
    assert not out.exists()
    flags = shlex.split(re.search(r"--from [\d.]+ --to \d+\.\d+", message)[0])
    run("view", EXAMPLE, "--max-events", 120, *flags, "-o", out)
    assert 90 <= query(out, "select count(*) from event")[0][0] <= 120


def test_slices_that_never_end_do_not_make_the_page_grow_with_their_square():
    lines = (
        f"a-1 [000] 1.{n:06}: tracing_mark_write: B|1|step{chr(97 + n % 26)}{chr(97 + n // 26 % 26)}\n"
        for n in range(2000)
    )
    page = run("view", "-", "-o", "-", stdin="".join(lines).encode())[0]
    assert int(re.search(r'share.dur"[^>]*data-rows="(\d+)', page)[1]) < 550_000


def test_without_a_file_it_opens_a_browser(tmp_path, monkeypatch):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    browser.chmod(0o755)
    for name, value in {"TMPDIR": tmp_path, "BROWSER": browser, "PATH": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    out, err = run("view", EXAMPLE)
    opened = Path((tmp_path / "opened").read_text().strip())
    assert (out, opened.name, opened.parent.stat().st_mode & 0o777) == ("", "music-player.html", 0o700)
    assert f"opened {opened}" in err
    assert query(opened, "select count(*) from event") == [[167]]

    browser.write_text("#!/bin/sh\nexit 3\n")
    assert "no browser could be started; open " in run("view", EXAMPLE)[1]


def test_it_does_not_overwrite_its_input(page, tmp_path):
    (tmp_path / "page.html").write_text(page)
    assert "overwrite" in run("view", tmp_path / "page.html", "-o", tmp_path / "page.html", status=2)[1]
