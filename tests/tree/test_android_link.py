"""The probe's link line for Android, run by this machine's compiler with a stand-in for libandroid."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a linker for ELF")
def test_the_probe_links_with_a_shared_libandroid_and_holds_the_cxx_library(tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout

    # With version 1, CMake leaves the tools to the toolchain file, as it does for the NDK's.
    settings = ["SYSTEM_NAME=Android", "SYSTEM_VERSION=1", "BUILD_TYPE=Release"]
    run(
        "cmake",
        "-S",
        ROOT,
        "-B",
        ".",
        "-G",
        "Ninja",
        "-DZONETRACE_TOOLS=OFF",
        *(f"-DCMAKE_{s}" for s in settings),
    )
    link = shlex.split(run("ninja", "-t", "commands", "zonetrace-probe").splitlines()[-1])
    compiler, *flags = (word for word in link if word not in (":", "&&") and not word.endswith((".o", ".a")))

    (tmp_path / "stub.cpp").write_text('extern "C" bool ATrace_isEnabled() { return false; }\n')
    (tmp_path / "main.cpp").write_text(
        'extern "C" bool ATrace_isEnabled();\nint main() { throw ATrace_isEnabled(); }\n'
    )
    run(compiler, "-shared", "-fPIC", "stub.cpp", "-o", "libandroid.so")
    run(compiler, "main.cpp", "-L.", *flags)

    needed = [line for line in run("readelf", "-d", "zonetrace-probe").splitlines() if "NEEDED" in line]
    assert any("libandroid.so" in line for line in needed)
    assert not any("c++" in line for line in needed)
