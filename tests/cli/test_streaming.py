"""`query` prints rows as it finds them, and stops at --limit."""

import csv
import io
import json
import subprocess

import pytest
from running import EXAMPLE, ZONETRACE, run

NUMBERS = "with t(n) as (select 1 union all select n + 1 from t) select n from t"
WAYS = {
    "one": lambda sql: ([EXAMPLE, sql], b""),
    "many": lambda sql: ([EXAMPLE, EXAMPLE, EXAMPLE, "--sql", sql, "--columns", "n"], b""),
    "prompt": lambda sql: ([EXAMPLE], sql.encode()),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("limit", [0, 3, 8192, 20_000])
def test_an_endless_query_stops_at_the_limit(way, limit):
    arguments, stdin = WAYS[way](f"create view v as {NUMBERS}; select * from v; /* all */; -- of them")

    def printed(form):
        return run("query", *arguments, "--limit", limit, "--format", form, stdin=stdin)[0]

    numbers = range(1, limit + 1)
    assert json.loads(printed("json")) == [{"n": n} for n in numbers]
    assert list(csv.reader(io.StringIO(printed("csv")))) == [["n"], *([str(n)] for n in numbers)]
    assert printed("table").split() == ["N", *map(str, numbers)]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("condition", ["1", "n < 3"], ids=["many rows", "few rows"])
def test_an_endless_query_prints(way, condition):
    arguments, stdin = WAYS[way](f"{NUMBERS} where {condition}; /* all */; -- of them")
    command = [ZONETRACE, "query", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            process.stdin.write(stdin)
            process.stdin.close()
            assert [process.stdout.readline().strip() for _ in range(3)] == [b"N", b"1", b"2"]
        finally:
            process.kill()


def test_only_the_last_statement_prints_and_the_limit_cuts_no_change():
    sql = f"create table a(n); insert into a {NUMBERS} limit 9 returning n; {NUMBERS}; select max(n) m from a"
    assert run("query", EXAMPLE, sql, "--limit", 2, "--format", "csv")[0] == "m\n9\n"


def test_a_late_error_fails_and_spares_the_old_file(tmp_path):
    (out := tmp_path / "out.csv").write_text("old")
    sql = f"select iif(n < 20000, n, json('x')) from ({NUMBERS})"
    assert "malformed JSON" in run("query", EXAMPLE, sql, "-o", out, status=1)[1]
    assert out.read_text() == "old"
