"""No output replaces an input or a read-only file, or takes a name that stands for another format."""

import json
import os
import shutil
import sqlite3
import subprocess

import pytest
from running import EXAMPLE, run, run_under

READERS = [
    ["summary"],
    ["slices"],
    ["why"],
    ["hotspots"],
    ["diff", EXAMPLE],
    ["query", "--sql", "select 1"],
    ["query", "--sql", "select 1", EXAMPLE],
    ["convert", "--format", "systrace"],
    ["convert", "--format", "folded"],
    ["view"],
    ["tuner"],
    ["cpu", "--root"],
]


@pytest.fixture
def trace(tmp_path):
    yield shutil.copyfile(EXAMPLE, tmp_path / "in.txt")
    assert (tmp_path / "in.txt").read_bytes() == EXAMPLE.read_bytes()


@pytest.mark.parametrize("command", READERS, ids=lambda command: command[0])
def test_the_input_is_spared_under_any_name(command, trace, tmp_path):
    (tmp_path / "soft").symlink_to(trace)
    os.link(trace, tmp_path / "hard")
    for redirection, arguments in [
        ("", [trace, "-o", tmp_path / "soft"]),
        ("", [tmp_path / "soft", "-o", tmp_path / "hard"]),
        (f"<'{trace}'", ["-", "-o", trace]),
        (f"<'{trace}'", ["-", "-o", "/dev/stdin"]),
        (f">>'{trace}'", [trace, "-o", "-"]),
    ]:
        done = run_under(f"exec {redirection}", *command, *arguments)
        assert (done.returncode, b"overwrite the input" in done.stderr) == (2, True), arguments


def test_the_files_of_a_root_are_inputs(tmp_path):
    (tmp_path / "proc").mkdir()
    (cpuinfo := tmp_path / "proc/cpuinfo").write_text("processor : 0\n")
    run("cpu", "--root", tmp_path, "-o", cpuinfo, status=2)
    assert cpuinfo.read_text() == "processor : 0\n"
    for _ in range(2):
        run("cpu", "--root", tmp_path, "-o", tmp_path / "cpus.csv")


def test_the_sql_and_what_it_attaches_are_inputs(trace):
    assert run_under(f"exec <'{trace}'", "query", EXAMPLE, "--sql-file", "-", "-o", trace).returncode == 2
    run("query", EXAMPLE, "--sql-file", trace, "-o", trace, status=2)
    run("query", EXAMPLE, f"attach '{trace}' as other; select 1", "-o", trace, status=2)


@pytest.mark.parametrize("command", ["record", "stat"])
@pytest.mark.parametrize(
    "words", [["{}"], ["cat", "{}"], ["true", "--level={}"], ["true", "-f{}"], ["sh", "-c", "cat <{};true"]]
)
def test_a_file_that_the_command_names_is_spared(command, words, trace):
    said = run(command, "-o", trace, "--", *(word.format(trace) for word in words), status=2)[1]
    assert "named in the command" in said


@pytest.mark.parametrize("command", ["record", "stat"])
def test_a_program_and_the_commands_input_are_spared(command, trace, tmp_path):
    game = shutil.copy(shutil.which("true"), tmp_path / "game")
    done = run_under(f"PATH='{tmp_path}':$PATH", command, "-o", game, "--", "game")
    assert (done.returncode, subprocess.run([game]).returncode) == (2, 0)
    assert run_under(f"exec <'{trace}'", command, "-o", trace, "--", "cat").returncode == 2


@pytest.mark.parametrize(
    "command",
    [
        ["slices", EXAMPLE, "-o"],
        ["convert", EXAMPLE, "--format", "perfetto", "-o"],
        ["view", EXAMPLE, "-o"],
        ["cpu", "--dump"],
        ["record", "--adb", "-o"],
    ],
    ids=lambda command: command[0],
)
def test_a_read_only_file_is_spared_even_by_root(command, trace, monkeypatch):
    monkeypatch.setenv("PATH", "")  # no real adb may be found
    trace.chmod(0o444)
    assert "read-only" in run(*command, trace, status=1)[1]


@pytest.mark.parametrize(
    "command, ending, flags",
    [
        (["diff", EXAMPLE, EXAMPLE], "html", ["--format", "html"]),
        (["slices", EXAMPLE], "CSV", ["--format", "csv"]),
        (["summary", EXAMPLE], "json", ["--format", "json"]),
        (["query", EXAMPLE, "select 1"], "ndjson", ["--format", "jsonl"]),
        (["slices", EXAMPLE], "txt", []),
    ],
)
def test_the_ending_chooses_the_format(command, ending, flags, tmp_path):
    run(*command, "-o", out := tmp_path / f"out.{ending}")
    assert out.read_text() == run(*command, *flags)[0]


def test_the_flag_chooses_before_the_ending(tmp_path):
    run("query", EXAMPLE, "select 1 n", "--format", "jsonl", "-o", out := tmp_path / "out.json")
    assert json.loads(out.read_text()) == {"n": 1}


@pytest.mark.parametrize(
    "command, ending",
    [
        (["slices", EXAMPLE], "pftrace"),
        (["slices", EXAMPLE, "--format", "csv"], "csv.gz"),
        (["summary", EXAMPLE], "html"),
        (["hotspots", EXAMPLE], "svg"),
        (["query", EXAMPLE, "select 1"], "db"),
        (["view", EXAMPLE], "json"),
        (["convert", EXAMPLE, "--format", "chrome"], "json.gz"),
        (["cpu"], "xlsx"),
    ],
)
def test_an_ending_of_another_format_is_refused(command, ending, tmp_path):
    assert "names no format" in run(*command, "-o", tmp_path / f"out.{ending}", status=2)[1]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "sql",
    [
        "vacuum into '{}'",
        "/* all */ VACUUM main INTO '' || '{}'",
        "attach '{}' as saved; create virtual table saved.slice using zonetrace_slice",
        "attach '{}' as saved; begin; create table saved.slice as select * from slice",
    ],
)
def test_sql_never_succeeds_in_saving_nothing(sql, tmp_path):
    sql = sql.format(tmp_path / "out.db")
    assert "save" in run("query", EXAMPLE, sql, status=1)[1]
    assert "save" in run("query", EXAMPLE, stdin=sql.encode(), status=1)[1]
    assert "save" in run("query", EXAMPLE, EXAMPLE, "-j", 1, "--sql", sql, status=1)[1]


def test_sql_saves_a_result_to_an_attached_file(tmp_path):
    out = tmp_path / "out.db"
    run("query", EXAMPLE, f"vacuum; attach '{out}' as saved; create table saved.c as select * from cpu")
    assert sqlite3.connect(out).execute("select count(*) from c").fetchall() == [(4,)]
