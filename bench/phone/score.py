"""Holds zonetrace's answers about a run against the truth."""

import bisect
import json
import math
import subprocess
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from .cases import WARM_UP, Run
from .kernel import BOOT, US
from .truth import Truth, truths

DROPS = "`frame.dropped` is exact, where it or the truth is above 0"
FIRST_FINDING = "The first finding has the planted diagnosis"
SURFACE = "A game's `surface.bound` is right, and its `fps` within 3%"
QUIET = "A healthy run has no finding"


class Answer(NamedTuple):
    ts: int = 0
    dur: int | None = None
    dropped: int | None = None
    diagnosis: str | None = None
    detail: str | None = "no row"
    fps: float | None = None


@dataclass
class Score:
    """The keys are diagnoses, and the checks above."""

    right: Counter[str] = field(default_factory=Counter)
    missed: Counter[str] = field(default_factory=Counter)
    wrongly_given: Counter[str] = field(default_factory=Counter)
    mistakes: list[str] = field(default_factory=list)

    def check(self, key: str, is_right: bool) -> bool:
        (self.right if is_right else self.missed)[key] += 1
        return is_right

    def add(self, other: "Score") -> None:
        self.right += other.right
        self.missed += other.missed
        self.wrongly_given += other.wrongly_given

    def recall(self, key: str) -> float | None:
        return self._share(key, self.missed)

    def precision(self, key: str) -> float | None:
        return self._share(key, self.wrongly_given)

    def _share(self, key: str, wrong: Counter[str]) -> float | None:
        total = self.right[key] + wrong[key]
        return self.right[key] / total if total else None


def ask(zonetrace: str, trace: bytes, pid: int) -> dict[str, list[Answer]]:
    """The app's frames, its surfaces and the findings, by table and in each table's order."""
    sql = (
        "select 'frame' as source, ts, dur, dropped, diagnosis, detail, null as fps from frame"
        f" where pid = {pid} and drew is not 0"
        " union all select 'finding', ts, cost, null, diagnosis, kind || ': ' || detail, null from finding"
        f" union all select 'surface', 0, null, dropped, bound, detail, fps from surface where pid = {pid}"
    )
    done = subprocess.run(
        [zonetrace, "query", "-", sql, "--format", "json"], input=trace, capture_output=True
    )
    if done.returncode != 0:
        raise RuntimeError(done.stderr.decode())
    answers: dict[str, list[Answer]] = defaultdict(list)
    for row in json.loads(done.stdout):
        answers[row.pop("source")].append(Answer(**row))
    return answers


def pair_up(run: Run, truth: list[Truth], rows: list[Answer]) -> list[tuple[Truth, Answer]]:
    """A frame of views is known by where it begins, and a game's by the buffer that it ends with."""
    marks = [BOOT + (frame.queued if run.app.is_game else frame.began) for frame in run.frames]
    answers: list[list[Answer]] = [[] for _ in truth]
    for row in rows:
        if run.app.is_game:
            place = bisect.bisect_right(marks, row.ts + (row.dur or 0) + 20 * US) - 1
        else:
            place = bisect.bisect_left(marks, row.ts - 20 * US)
        answers[min(place, len(truth) - 1)].append(row)
    for place, one in enumerate(truth[:-1]):
        # A composition that overruns holds back both the buffer in it and the next. Either may be named.
        here, after = (any(row.dropped for row in found) for found in answers[place : place + 2])
        if one.diagnosis == "compositor" and after and not here:
            answers[place], answers[place + 1] = answers[place + 1], answers[place]
    # The trace does not show the picture before the first frame that it holds.
    pairs = []
    for one, found in list(zip(truth, answers, strict=True))[WARM_UP + 1 :]:
        first, *others = found or [Answer()]
        pairs += [(one, first), *((Truth(one.frame, 0, None, one.allowed), other) for other in others)]
    return pairs


def score_frame(score: Score, truth: Truth, answer: Answer, interval: int) -> None:
    is_right = True
    if truth.dropped or answer.dropped:
        # At 30 fps, a picture that stays for two more refreshes is also one picture lost.
        is_right = score.check(
            DROPS, math.ceil(truth.dropped / interval) <= (answer.dropped or 0) <= truth.dropped
        )
    if truth.diagnosis:
        is_right &= score.check(truth.diagnosis, answer.diagnosis == truth.diagnosis)
    if answer.diagnosis not in (None, "unknown", *truth.allowed):
        score.wrongly_given[str(answer.diagnosis)] += 1
        is_right = False
    if not is_right:
        expected = truth.diagnosis or f"({' or '.join(sorted(truth.allowed)) or 'fine'})"
        score.mistakes.append(
            f"frame at {(BOOT + truth.frame.began) / 1e9:.6f}: {expected}, dropped {truth.dropped}; "
            f"zonetrace says {answer.diagnosis}, dropped {answer.dropped}: {answer.detail}"
        )


def score_findings(score: Score, truth: list[Truth], findings: list[Answer], is_healthy: bool) -> None:
    first = findings[0] if findings else Answer(detail="no finding")
    drops: Counter[str] = Counter()
    for one in truth[WARM_UP:]:
        drops.update(dict.fromkeys(one.allowed, one.dropped))
    if is_healthy:
        assert not drops.total(), "the simulation dropped a frame in a healthy run"
        if not score.check(QUIET, not findings):
            score.mistakes += [f"false finding: {finding.detail}" for finding in findings]
    elif drops.total():
        worst = sorted(cause for cause, count in drops.items() if count == max(drops.values()))
        if not score.check(FIRST_FINDING, first.diagnosis in worst):
            score.mistakes.append(
                f"first finding: {' or '.join(worst)}; zonetrace says {first.diagnosis}: {first.detail}"
            )


def score_surface(score: Score, run: Run, bound: str, surfaces: list[Answer]) -> None:
    answer = surfaces[0] if surfaces else Answer()
    shown = [frame.shown for frame in run.frames if frame.shown and frame.latched > run.start]
    fps = run.case.hz * (len(shown) - 1) / (shown[-1] - shown[0])
    if not score.check(
        SURFACE, answer.diagnosis == bound and math.isclose(answer.fps or 0, fps, rel_tol=0.03)
    ):
        score.mistakes.append(
            f"surface: {bound}, {fps:.1f} fps; "
            f"zonetrace says {answer.diagnosis}, {answer.fps} fps: {answer.detail}"
        )


def score_run(zonetrace: str, run: Run, trace: bytes) -> Score:
    score, truth, subject = Score(), truths(run), run.case.subjects[0]
    answers = ask(zonetrace, trace, run.phone.pid)
    if run.case.group == "bound":
        # It has no steady rate that drops could be counted against.
        score_surface(score, run, subject, answers["surface"])
        return score
    if subject in ("game_30", "game_full_rate"):
        score_surface(score, run, "pacing", answers["surface"])
    for one, answer in pair_up(run, truth, answers["frame"]):
        score_frame(score, one, answer, run.app.layer.interval)
    score_findings(score, truth, answers["finding"], run.case.group == "healthy")
    return score
