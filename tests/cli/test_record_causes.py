"""`why` finds the cause that was planted in each stored recording. bench/causes.py does so on fresh ones."""

import json

import pytest
from running import ROOT, query, run

RECORDINGS = ROOT / "tests/data/recordings"


def why(zone, *flags):
    return json.loads(run("why", RECORDINGS / f"{zone}.txt", "--name", zone, "--format", "json", *flags)[0])


@pytest.mark.parametrize(
    "zone, cause, thread",
    [
        ("spinning", "running", None),
        ("sleeping", "sleeping", None),
        ("cpu_hog", "waiting_for_cpu", "hog"),
        ("held_mutex", "sleeping", "holder"),
        ("chain", "sleeping", "middle"),
        ("synced_write", "blocked", None),
    ],
)
def test_the_planted_cause_comes_first(zone, cause, thread):
    rows = why(zone)
    assert (rows[0]["cause"], rows[0]["other_name"]) == (cause, thread)
    ((duration,),) = query(RECORDINGS / f"{zone}.txt", f"select dur from slice where name = '{zone}'")
    assert sum(row["dur"] for row in rows) == duration


def test_the_chain_leads_to_the_thread_that_worked():
    steps = [(row["thread_name"], row["cause"]) for row in why("chain", "--chain")]
    assert steps == [("planted_causes", "sleeping"), ("middle", "sleeping"), ("worker", "running")]
