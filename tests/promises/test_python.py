"""The Python programs of the releases still run, and use all that the package offers."""

import ast
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import zonetrace

PROGRAMS = sorted(Path(__file__).resolve().parent.glob("[0-9]*/program.py"))
# Only the package makes objects of the other classes.
CONSTRUCTED = {"Profiler", "Table"}


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.parent.name)
def test_the_program_of_a_release_still_runs(program, tmp_path):
    done = subprocess.run([sys.executable, program], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def names_of(name, thing):
    """The name itself, and "name(keyword=)" for each keyword of a function."""
    yield name
    if inspect.isfunction(thing) or name in CONSTRUCTED:
        for each in inspect.signature(thing).parameters.values():
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) and each.name != "self":
                yield f"{name}({each.name}=)"


def offered():
    yield from (f"Filters({keyword}=)" for keyword in zonetrace.Filters.__annotations__)
    for name in zonetrace.__all__:
        thing = getattr(zonetrace, name)
        yield from names_of(name, thing)
        for owner in inspect.getmro(thing) if inspect.isclass(thing) and name != "Filters" else ():
            if owner.__module__.startswith("zonetrace"):
                for member in [*vars(owner), *inspect.get_annotations(owner)]:
                    if not member.startswith("_"):
                        yield from names_of(member, getattr(owner, member, None))


def used():
    for node in (node for program in PROGRAMS for node in ast.walk(ast.parse(program.read_text()))):
        if isinstance(node, ast.Attribute):
            yield node.attr
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            yield from (f"{node.func.attr}({keyword.arg}=)" for keyword in node.keywords)


def test_every_public_name_and_keyword_is_used():
    assert len(set(offered())) > 100
    assert set(offered()) - set(used()) == set()
