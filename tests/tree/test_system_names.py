"""The C API beside the headers of systems that are newer than the one it is tested on."""

import subprocess
from pathlib import Path

import pytest

INCLUDE = Path(__file__).parents[2] / "include"


@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize("order", [1, -1])
def test_zt_context_is_the_tuners_beside_that_of_arm64_linux(tmp_path, language, order):
    (tmp_path / "signal.h").write_text("#pragma once\nstruct zt_context { short nregs; };\n")
    includes = ["#include <signal.h>\n", "#include <zonetrace/c/tuner.h>\n"][::order]
    program = "".join(includes) + "double work(const zt_context* context) { return context->work; }\n"
    flags = ["-ffreestanding", "-D__aarch64__", "-D__linux__", "-I", tmp_path, "-I", INCLUDE]
    subprocess.run(["cc", "-fsyntax-only", *flags, "-x", language, "-"], input=program, text=True, check=True)
