"""The check that includes run one way. `./dev lint` runs it on the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest


def check(root, includes):
    """`includes` maps each file to the line that it holds."""
    for name, line in includes.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"// A comment.\n{line}\n")
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("layers.py"), root], capture_output=True, text=True
    )
    assert done.returncode == (1 if done.stderr else 0)
    return done.stderr


def test_includes_that_run_down_pass(tmp_path):
    includes = {
        "include/zonetrace/result.hpp": "#include <string>",
        "src/runtime/text/escape.hpp": '#include "zonetrace/result.hpp"',
        "src/trace/model/model.hpp": '#include "runtime/text/escape.hpp"',
        "src/cli/commands/why.cpp": '#include "trace/model/model.hpp"',
    }
    assert check(tmp_path, includes) == ""


@pytest.mark.parametrize(
    ("source", "spelling", "target"),
    [
        ("src/runtime/cpu/a.cpp", '"trace/model/b.hpp"', "src/trace/model/b.hpp"),
        ("src/runtime/cpu/a.cpp", "<trace/model/b.hpp>", "src/trace/model/b.hpp"),
        ("src/runtime/cpu/a.cpp", '"../../trace/model/b.hpp"', "src/trace/model/b.hpp"),
        ("src/cli/probe/views/a.cpp", '"trace/model/b.hpp"', "src/trace/model/b.hpp"),
        ("src/trace/import/builder/a.cpp", '"trace/import/text/b.hpp"', "src/trace/import/text/b.hpp"),
        ("include/zonetrace/a.hpp", '"runtime/text/b.hpp"', "src/runtime/text/b.hpp"),
        ("python/native/a.cpp", '"runtime/text/b.hpp"', "src/runtime/text/b.hpp"),
        ("src/cli/probe/stat/a.cpp", '"trace/record/b.hpp"', "src/trace/record/b.hpp"),
    ],
)
def test_an_include_that_runs_up_is_named(tmp_path, source, spelling, target):
    faults = check(tmp_path, {source: f"#include {spelling}", target: ""})
    assert faults.startswith(f"{source}:2: includes {target}, which is not below")


def test_python_includes_no_detail_of_the_public_headers(tmp_path):
    includes = {
        "python/native/a.cpp": '#include "zonetrace/detail/b.hpp"',
        "include/zonetrace/detail/b.hpp": "",
    }
    assert "which is not public" in check(tmp_path, includes)


@pytest.mark.parametrize(
    "way_back",
    [
        "from ._a import x",
        "from . import _a",
        "def f():\n    from ._a import x",
        "if TYPE_CHECKING:\n    from ._a import x",
    ],
)
def test_a_circle_of_python_modules_is_named(tmp_path, way_back):
    (package := tmp_path / "python/zonetrace").mkdir(parents=True)
    (package / "_a.py").write_text("from ._b import y\n")
    includes = {"python/native/a.cpp": '#include "zonetrace/b.hpp"', "include/zonetrace/b.hpp": ""}
    assert check(tmp_path, includes) == ""
    (package / "_b.py").write_text(way_back)
    assert check(tmp_path, includes).startswith("a circle of modules")


def test_a_new_folder_must_get_a_layer(tmp_path):
    faults = check(tmp_path, {"src/net/a.cpp": '#include "table/b.hpp"', "src/table/b.hpp": ""})
    assert "src/net/a.cpp:2: includes src/table/b.hpp, but is in no layer" in faults


def test_a_circle_of_folders_is_named_step_by_step(tmp_path):
    includes = {
        "src/trace/sql/a.hpp": '#include "trace/export/view/b.hpp"',
        "src/trace/export/view/b.hpp": "",
        "src/trace/export/cut/c.hpp": '#include "trace/batch/d.hpp"',
        "src/trace/batch/d.hpp": '#include "trace/sql/a.hpp"',
    }
    title, *steps = check(tmp_path, includes).splitlines()
    assert title.startswith("a circle of folders")
    assert {step.split(":")[0].strip() for step in steps} == {name for name in includes if includes[name]}


def test_the_viewers_imports_count_too(tmp_path):
    includes = {
        "viewer/src/data/a.js": 'import { b } from "../panels/b.js";',
        "viewer/src/panels/b.js": 'import {\n  a,\n} from "../data/a.js";',
    }
    assert "viewer/src/panels/b.js:4: includes viewer/src/data/a.js" in check(tmp_path, includes)


def test_a_folder_without_sources_is_no_pass(tmp_path):
    assert "found no includes" in check(tmp_path, {})
