"""What the summary says of a steadily slow game, on the simulated phone."""

import json
import sys

import pytest
from running import ROOT, run

sys.path.insert(0, str(ROOT / "bench"))
from phone.cases import Case, simulate  # noqa: E402
from phone.ftrace_text import ftrace_text  # noqa: E402


@pytest.mark.parametrize(
    ("bound", "diagnosis", "words"),
    [
        ("cpu", "own_work", "limits"),
        ("gpu", "gpu", "the GPU limits"),
        ("heat", "throttled", "a capped clock limits"),
    ],
)
def test_a_game_that_cannot_keep_up_is_one_finding(bound, diagnosis, words):
    trace = ftrace_text(simulate(Case("bound", (bound,), 60, "text13", seed=1)))
    summary = json.loads(run("summary", "-", "--format", "json", stdin=trace)[0])
    assert [(row["kind"], row["diagnosis"]) for row in summary["findings"]] == [("low_frame_rate", diagnosis)]
    assert any(words in row["detail"] for row in summary["headline"] if row["topic"] == "frames")
