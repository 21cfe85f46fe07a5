"""./dev against the real apt-get, which is given an empty system of its own."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

import pytest

DEV = Path(__file__).parents[2] / "dev"


@pytest.mark.skipif(not shutil.which("apt-get"), reason="there is no apt")
@pytest.mark.parametrize(
    "lock", ["var/lib/apt/lists/lock", "var/lib/dpkg/lock-frontend", "var/lib/dpkg/lock"]
)
def test_waits_while_another_apt_holds_a_lock(tmp_path, lock):
    for folder in (
        "bin",
        "etc/apt",
        "var/lib/apt/lists/partial",
        "var/lib/dpkg",
        "var/cache/apt/archives/partial",
    ):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "var/lib/dpkg/status").touch()
    (tmp_path / "apt.conf").write_text(
        f'Dir "{tmp_path}/";\nDir::State::status "{tmp_path}/var/lib/dpkg/status";\n'
    )
    # Nothing is installed, and sudo must keep APT_CONFIG.
    for name, body in {"dpkg-query": "exit 1", "sudo": 'exec "$@"'}.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    environment = os.environ | {
        "APT_CONFIG": f"{tmp_path}/apt.conf",
        "PATH": f"{tmp_path}/bin:{os.environ['PATH']}",
    }

    with (tmp_path / lock).open("w") as held:
        fcntl.lockf(held, fcntl.LOCK_EX)
        dev = subprocess.Popen([DEV, "run"], env=environment, stderr=subprocess.PIPE, text=True)
        first_word = next((line for line in dev.stderr if line.startswith("dev: waiting")), "")
    rest = dev.stderr.read()

    assert f"{tmp_path}/{lock}" in first_word
    # It went on, and any other failure ends it.
    assert "Unable to locate package" in rest
    assert "update failed" not in rest
    assert dev.wait() == 100
