"""query on many traces."""

import csv
import io
import json
import os

import pytest
from running import run
from runs import app_run, numbered_traces

COUNT = "select count(*) n from event"


def rows(*arguments, status=0):
    out, err = run("query", *arguments, "--format", "json", status=status)
    return [tuple(row.values()) for row in json.loads(out)], err


@pytest.mark.parametrize("jobs", [1, 2, 7])
def test_rows_come_in_the_order_of_the_files(tmp_path, jobs):
    paths = numbered_traces(tmp_path, 40)
    assert rows(tmp_path, "--sql", COUNT, "-j", jobs) == ([(str(p), n + 1) for n, p in enumerate(paths)], "")


def test_a_folder_is_read_at_any_depth_without_hidden_files_pipes_or_loops(tmp_path):
    [deep] = numbered_traces(tmp_path / "a/b", 1)
    numbered_traces(tmp_path / ".cache", 1)
    (tmp_path / ".DS_Store").write_text("junk")
    (tmp_path / "a/up").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    assert rows(tmp_path, COUNT) == ([(str(deep), 1)], "")


def test_every_format_gives_one_table(tmp_path):
    paths = numbered_traces(tmp_path, 3)
    sql = "select id + 1 from event where id > 0"
    expected = [[str(paths[1]), "2"], [str(paths[2]), "2"], [str(paths[2]), "3"]]

    def printed(format):
        return run("query", tmp_path, "--sql", sql, "--format", format)[0]

    assert list(csv.reader(io.StringIO(printed("csv")))) == [["trace", "id + 1"], *expected]
    assert [json.loads(line) for line in printed("jsonl").splitlines()] == json.loads(printed("json"))
    assert [line.split() for line in printed("table").splitlines()[1:]] == expected


def test_limit_columns_and_filters_apply_to_the_whole(tmp_path):
    numbered_traces(tmp_path, 4)
    sql = "select id, ts from event"
    assert rows(tmp_path, "--sql", sql, "--columns", "id", "--limit", 4)[0] == [(0,), (0,), (1,), (0,)]
    assert rows(tmp_path, "--sql", COUNT, "--columns", "n", "--to", "+1.5s")[0] == [(1,), (2,), (2,), (2,)]


def test_bad_and_lossy_files_are_named(tmp_path):
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(100))
    (tmp_path / "b.txt").write_bytes(app_run(lossy=True))
    found, err = rows(tmp_path, "--sql", "select count(*) from startup", status=1)
    assert found == [(str(tmp_path / "b.txt"), 1)]
    assert f"error: {tmp_path}/a.png: " in err
    assert f"warning: {tmp_path}/b.txt: " in err
    assert "1 of 2 files" in err


def test_wrong_sql_is_reported_once(tmp_path):
    numbered_traces(tmp_path, 3)
    out, err = run("query", tmp_path, "--sql", "create view v as select 1 a; select b from v", status=1)
    assert (out, err.count("no such column: b")) == ("", 1)


def test_an_older_result_survives_a_batch_with_no_good_file(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    run("query", "gone-1", "gone-2", "--sql", COUNT, "-o", tmp_path / "out.csv", status=1)
    assert (tmp_path / "out.csv").read_text() == "old"


def test_a_trace_of_the_batch_is_never_overwritten(tmp_path):
    [path, _] = numbered_traces(tmp_path, 2)
    run("query", tmp_path, "--sql", COUNT, "-o", path, status=2)
    assert "tick" in path.read_text()


def test_an_empty_folder_is_an_error(tmp_path):
    assert "holds no files" in run("query", tmp_path, "--sql", COUNT, status=1)[1]
