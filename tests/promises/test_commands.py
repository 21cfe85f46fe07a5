"""Holds the commands to the lists and stored files of each release. Additions pass."""

import json
import re

import offers
import pytest


def each(pattern):
    files = sorted(offers.FOLDER.glob(f"[0-9]*/{pattern}"))
    assert files, pattern
    return pytest.mark.parametrize("file", files, ids=lambda file: str(file.relative_to(offers.FOLDER)))


def keeps(now, then):
    """Whether all that a JSON value held is still in it."""
    if isinstance(then, dict):
        return all(key in now and keeps(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(keeps, now, then))
    return now == then


@each("flags.txt")
def test_every_command_keeps_its_flags(file):
    offered = offers.flags()
    for command, flags in offers.read_list(file).items():
        # A flag that had choices may come to take any value.
        lost = [flag for flag in flags if not {flag, re.sub("=.*", "=", flag)} & set(offered[command])]
        assert lost == [], command


@each("sql.txt")
def test_sql_keeps_its_functions_and_its_columns_in_their_order(file):
    offered, promised = offers.sql(), offers.read_list(file)
    assert set(promised.pop("functions")) <= set(offered["functions"])
    for table, columns in promised.items():
        assert offered[table][: len(columns)] == columns, table


@each("runs.jsonl")
def test_command_lines_keep_their_status_columns_and_rows(file, tmp_path):
    offers.copy_stored_files(tmp_path)
    for case in offers.read_runs(file):
        status, parts = offers.answer(case["run"], tmp_path)
        assert status == case["status"], case["run"]
        for part, names in case["columns"].items():
            columns = names.split()
            assert list(parts[part][0])[: len(columns)] == columns, case["run"]
            if "rows" in case:
                assert [[row[name] for name in columns] for row in parts[part]] == case["rows"], case["run"]


@each("contents/*.json")
def test_a_stored_trace_opens_whole(file):
    promised = json.loads(file.read_bytes())
    for query, rows in offers.contents(file.parents[1] / "stored" / file.stem, promised).items():
        # A later release may tell more about the same recording.
        if query.endswith(("from metadata", "from diagnostic")):
            rows = [row for row in promised[query] if row in rows]
        assert rows == promised[query], query


@each("stored/profile*.json")
def test_a_stored_profile_opens_whole(file):
    saved = json.loads(file.read_text(encoding="utf-8"))
    del saved["version"]
    assert keeps(
        json.loads(offers.output(f"zonetrace convert {file.name} --format profile", file.parent)), saved
    )
