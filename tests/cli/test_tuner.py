"""`zonetrace tuner`, on a saved state of version 1."""

import json
import re

import pytest
from running import ROOT, run

STATE = ROOT / "tests/promises/0.1/stored/tuner.json"


def test_the_page_explains_each_tuner_as_the_docs_show():
    page, err = run("tuner", STATE)
    assert not err
    shown = re.search(r"^\$ zonetrace tuner \S+\n(.*?)```", (ROOT / "docs/tuner.md").read_text(), re.M | re.S)
    for part in shown[1].split("...\n"):
        assert part in page


def test_rows_give_the_evidence():
    rows = json.loads(run("tuner", STATE, "--format", "json")[0])
    chosen = [(row["tuner"], row["key"], row["min_size"], row["option"]) for row in rows if row["chosen"]]
    assert chosen[:4] == [
        ("sort", None, 16, "insertion"),
        ("sort", None, 2048, "radix"),
        ("sort", "nearly sorted", 2048, "merge"),
        ("blur", None, None, "tile=64 threads=3"),
    ]
    best, second = rows[:2]
    assert best["behind"] is None
    assert second["behind"] == pytest.approx(100 * (second["cost"] / best["cost"] - 1))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_state_that_windows_saved_reads_the_same(encoding):
    resaved = STATE.read_text().replace("\n", "\r\n").encode(encoding)
    assert run("tuner", "-", stdin=resaved) == run("tuner", STATE)


def test_another_file_is_named_and_kept(tmp_path):
    _, err = run("tuner", ROOT / "tests/promises/0.1/stored/profile.json", status=1)
    assert "profile.json: it is no tuner's state" in err
    assert "cut off" in run("tuner", "-", stdin=STATE.read_bytes()[:300], status=1)[1]
    copy = tmp_path / "state.json"
    copy.write_bytes(STATE.read_bytes())
    run("tuner", copy, "-o", copy, status=2)
    assert copy.read_bytes() == STATE.read_bytes()
