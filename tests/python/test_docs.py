"""The examples in the docs and the README."""

import doctest
import re
import shutil

import pytest
from running import EXAMPLE, ROOT, run
from runs import app_run, night


def run_examples(page, **names):
    test = doctest.DocTestParser().get_doctest((ROOT / "docs" / page).read_text(), names, page, page, 0)
    failed, tried = doctest.DocTestRunner().run(test)
    assert tried and not failed


@pytest.fixture(autouse=True)
def copy_of_the_checkout(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLE.parent, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def test_the_python_page():
    run_examples("python.md")


def test_the_page_on_many_traces(cluster, tmp_path):
    (shared := tmp_path / "shared").mkdir()
    shutil.copy(EXAMPLE, shared)
    run_examples("batch.md", scheduler=cluster.scheduler_address, shared_folder=shared)


def test_the_diff_of_two_nights(tmp_path):
    nights = {"monday": night(), "tuesday": [*night(frame=10, decode=5), app_run(lossy=True)]}
    for day, contents in nights.items():
        (tmp_path / day).mkdir()
        for number, content in enumerate(contents):
            (tmp_path / day / f"{number}.txt").write_bytes(content)
    printed = "".join(run("diff", "--old", tmp_path / "monday", "--new", tmp_path / "tuesday"))
    assert f"tuesday/\n{printed.replace(f'{tmp_path}/', '')}```" in (ROOT / "docs/batch.md").read_text()


def test_the_readme(capsys):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    exec(examples[0], {})
    assert "5120004040000" in capsys.readouterr().out
