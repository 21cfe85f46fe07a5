"""The questions of docs/commands.md and the queries of docs/tables.md give their answers on the example."""

import re
import shlex

import pytest
from running import EXAMPLE, ROOT, query, run

QUESTIONS = dict(
    re.findall(r"^\| (.*\?) \| `zonetrace (.*)` \|$", (ROOT / "docs/commands.md").read_text(), re.M)
)
ANSWERS = {
    "When did my thread run, sleep and wake?": r"Mixer +R .*\n.*Mixer +Running .*\n.*Mixer +S ",
    "How much CPU time did each process use?": r"CPU_DUR\n.* [\d.]+ ms\n",
    "Which thread woke mine?": r"RenderThread +R +- +binder:612_2 +thread",
    "What held my thread in uninterruptible sleep?": r"14\.9 ms .* D .* 1 +wait_on_page_bit",
    "Which frames were slow, and why?": r"disk: 1 slow\.\n.* took 26\.5 ms of 16\.7 ms",
    "How much of this slice was running, waiting or asleep?": r"64% waiting for I/O, 25% waiting for a CPU",
    "How long did my app take to start, and on what?": r"player: .* took 8\.74 ms .*\s+.* own_work",
    "What frequency was this CPU at during one scene?": r"cpufreq +1320000 +0 (.|\n)* was last 1805000",
    "What got slower between two builds?": r"added +.*read playlist",
    "Why do slices never end: was data lost?": r"Trust +good",
}


@pytest.mark.parametrize("question", ANSWERS | QUESTIONS)
def test_a_question_takes_one_command(question, tmp_path):
    renamed = tmp_path / "old.txt"
    renamed.write_text(EXAMPLE.read_text().replace("read playlist", "nothing"))
    files = {"FILE": EXAMPLE, "OLD": renamed, "NEW": EXAMPLE}
    said = "".join(run(*[files.get(word, word) for word in shlex.split(QUESTIONS[question])]))
    assert re.search(ANSWERS[question], said), said


def test_each_everyday_query_has_an_answer():
    block = (ROOT / "docs/tables.md").read_text().split("```sql")[1].split("```")[0]
    queries = block.strip().split("\n\n")
    assert len(queries) == 10
    for sql in queries:
        assert any(cell is not None for row in query(EXAMPLE, sql) for cell in row), sql
