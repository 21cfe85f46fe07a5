"""Flags, formats, exit status and what goes where."""

import csv
import io
import json
import re
import shlex
import shutil
import subprocess

import pytest
from running import EXAMPLE, ROOT, ZONETRACE, query, run

TABLES = {
    "processes": "process",
    "threads": "thread",
    "events": "event",
    "sched": "sched",
    "states": "thread_state",
    "slices": "slice",
    "counters": "counter",
}


@pytest.mark.parametrize("command", TABLES)
def test_a_command_prints_its_table_in_every_format(command):
    rows = query(EXAMPLE, f"select * from {TABLES[command]}")
    objects = json.loads(run(command, EXAMPLE, "--format", "json")[0])
    assert [list(row.values()) for row in objects] == rows
    assert [
        json.loads(line) for line in run(command, EXAMPLE, "--format", "JSONL")[0].splitlines()
    ] == objects
    header, *lines = csv.reader(io.StringIO(run(command, EXAMPLE, "--format", "csv")[0]))
    assert header == list(objects[0])
    assert lines == [["" if cell is None else str(cell) for cell in row] for row in rows]
    out, err = run(command, EXAMPLE)
    assert (len(out.splitlines()), err) == (len(rows) + 1, "")


def test_summary_has_parts():
    parts = json.loads(run("summary", EXAMPLE, "--format", "json")[0])
    assert list(parts) == [
        "overview",
        "cpus",
        "processes",
        "diagnostics",
        "hints",
        "metadata",
        "findings",
        "headline",
        "sections",
    ]
    assert parts["overview"][0]["trust"] == "good"
    lines = run("summary", EXAMPLE, "--format", "jsonl")[0].splitlines()
    assert len([json.loads(line)["part"] for line in lines]) == sum(map(len, parts.values()))
    assert "overview,0,trust,good\n" in run("summary", EXAMPLE, "--format", "csv")[0]


def test_filters_may_stand_before_the_file_and_hold_commas():
    flags = [
        "--thread",
        "[a,b]",
        "--thread",
        "4130",
        "--cpu",
        "0-1,3",
        EXAMPLE,
        "--columns",
        "tid",
        "--limit",
        "2",
    ]
    out, err = run("sched", *flags, "--format", "csv")
    assert (out, err) == ("tid\n4130\n4130\n", "note: no thread matches '[a,b]'\n")


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["frobnicate"],
        ["events"],
        ["events", EXAMPLE, "--format", "xml"],
        ["events", EXAMPLE, "--cpu", "big"],
        ["events", EXAMPLE, "--from", "soon"],
        ["events", EXAMPLE, "--limit", "-1"],
        ["events", EXAMPLE, "--columns", "colour"],
        ["query", EXAMPLE, "select", "1"],
        ["query", EXAMPLE, " "],
        ["query", "-"],
        ["why", EXAMPLE, "--slice", "frame"],
        ["why", EXAMPLE, "--thread", "*", "--from", "+1ms"],
        ["frames", EXAMPLE, "--budget", "16"],
    ],
)
def test_wrong_usage_is_status_2(arguments):
    out, err = run(*arguments, status=2)
    assert not out and err


@pytest.mark.parametrize(
    "arguments", [["summary", "missing.txt"], ["summary", ROOT], ["query", EXAMPLE, "selec"]]
)
def test_a_failure_is_status_1(arguments):
    out, err = run(*arguments, status=1)
    assert not out and err.startswith("error: ")


def test_an_output_file_is_replaced_whole_or_not_at_all(tmp_path):
    output = tmp_path / "out.csv"
    run("query", EXAMPLE, "select 1 as n", "--format", "csv", "-o", output)
    run("query", EXAMPLE, "select nothing", "-o", output, status=1)
    assert ([path.name for path in tmp_path.iterdir()], output.read_text()) == (["out.csv"], "n\n1\n")
    assert "No space left" in run("events", EXAMPLE, "-o", "/dev/full", status=1)[1]


def test_the_input_is_never_overwritten(tmp_path):
    trace = shutil.copy(EXAMPLE, tmp_path)
    run("events", trace, "-o", tmp_path / "." / EXAMPLE.name, status=2)
    assert (tmp_path / EXAMPLE.name).read_bytes() == EXAMPLE.read_bytes()


def test_a_closed_pipe_ends_quietly():
    many = "select * from event a, event b"
    with subprocess.Popen(
        [ZONETRACE, "query", EXAMPLE, many], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_names_stay_text(form):
    trace = b"=\x1b[2J\xe6\xb8-5 (5) [000] 1.0: tracing_mark_write: B|5|\x1b]0;x\x07\n"
    trace += b"\x1b]0;garbage\na-6 [000] 1.1: b:\n"
    for command in (
        ["summary"],
        ["slices"],
        ["why"],
        ["frames", "--name", "*"],
        ["events"],
        ["threads", "--name", "2J"],
    ):
        out, err = run(*command, "-", "--format", form, stdin=trace)
        assert not re.search("[\x1b\x07]", out + err)
        if form == "json":
            json.loads(out)
        if form == "csv":
            assert not any(cell.startswith("=") for row in csv.reader(io.StringIO(out)) for cell in row)


def test_sql_comes_from_a_file_or_standard_input(tmp_path):
    script = "-- a title\r\ncreate view v as\r\n\r\nselect 'é' as n;\r\nSELECT * FROM v; -- done\r\n"
    (tmp_path / "q.sql").write_bytes(script.encode("utf-16"))
    assert run("query", EXAMPLE, "--sql-file", tmp_path / "q.sql", "--format", "csv")[0] == "n\né\n"
    assert run("query", EXAMPLE, stdin=b".format csv\n" + script.encode())[0] == "n\né\n"


def test_of_several_traces_a_bad_one_costs_only_its_rows():
    out, err = run(
        "query", "missing.txt", EXAMPLE, "--sql", "select count(*) n from cpu", "--format", "json", status=1
    )
    assert json.loads(out) == [{"trace": str(EXAMPLE), "n": 4}]
    assert "missing.txt" in err


def test_help_and_version():
    assert re.fullmatch(r"zonetrace \d+\.\d+\.\d+\n", run("--version")[0])
    for command in ["summary", "query", "why", "frames", "startups", *TABLES]:
        assert f"Examples:\n  zonetrace {command} " in run(command, "--help")[0]


def shown_runs():
    """In the docs, a command on the example trace, and the output below it."""
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        pattern = r"^\$ zonetrace (.*examples/music-player(?:.*\\\n)*.*)\n((?:(?!```|\$ ).*\n)*)"
        for command, output in re.findall(pattern, page.read_text(), re.MULTILINE):
            yield shlex.split(command.replace("\\\n", "")), output


def test_the_docs_show_real_output():
    runs = list(shown_runs())
    assert runs
    for arguments, shown in runs:
        assert "".join(run(*arguments)).strip() == shown.strip()


def test_each_finding_names_a_command_that_works(tmp_path):
    trace = shutil.copy(EXAMPLE, tmp_path / "it's a trace.txt")
    commands = re.findall(r"^ +zonetrace (.*)", run("summary", trace)[0], re.MULTILINE)
    assert len(commands) == 1
    for command in commands:
        out, err = run(*shlex.split(command))
        assert out and all("reached the screen" in line for line in err.splitlines())


def test_a_link_to_an_open_file_with_no_name_is_written_through(tmp_path):
    link = tmp_path / "link"
    link.symlink_to("/dev/fd/1")
    with (tmp_path / "gone").open("w+") as out:
        (tmp_path / "gone").unlink()
        subprocess.run(
            [ZONETRACE, "query", EXAMPLE, "select 1 n", "--format", "csv", "-o", link], stdout=out, check=True
        )
        assert (link.is_symlink(), out.read()) == (True, "n\n1\n")


@pytest.mark.parametrize("typed", ["0-9999", "1 , 0", "0 - 1"])
def test_a_list_of_cpus_may_be_wide_or_spaced(typed):
    assert (
        run("query", EXAMPLE, "select count(*) from cpu where cpu < 2", "--cpu", typed)[0].split()[-1] == "2"
    )
