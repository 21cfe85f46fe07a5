"""Each diagnosis once, and each healthy run, on the simulated phone. bench/diagnoses.py scores far more."""

import itertools
import sys

import pytest
from running import ROOT, ZONETRACE

sys.path.insert(0, str(ROOT / "bench"))
from diagnoses import score_case  # noqa: E402
from phone.cases import FORMS, HEALTHY, HEALTHY_GAMES, RATES, Case  # noqa: E402
from phone.plants import PLANTS  # noqa: E402
from phone.score import DROPS, FIRST_FINDING, QUIET  # noqa: E402


def cases(group, subjects):
    """They take the rates and the forms of trace in turn."""
    settings = itertools.cycle(itertools.product(RATES, FORMS))
    listed = [Case(group, (subject,), *next(settings), seed=1) for subject in subjects]
    return [pytest.param(case, id=case.name) for case in listed]


@pytest.mark.parametrize("case", cases("alone", PLANTS))
def test_the_planted_cause_is_named_and_its_drops_are_counted(case):
    score = score_case(ZONETRACE, case)
    assert score.mistakes == []
    assert score.right[case.subjects[0]] and score.right[DROPS] and score.right[FIRST_FINDING]


@pytest.mark.parametrize("case", cases("healthy", HEALTHY + HEALTHY_GAMES))
def test_a_healthy_run_has_no_drop_and_no_finding(case):
    score = score_case(ZONETRACE, case)
    assert score.mistakes == []
    assert score.right[QUIET]
