"""Runs the zonetrace command as a user would."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ZONETRACE = os.environ.get("ZONETRACE", str(ROOT / "build/release/zonetrace"))
SHARED = Path(os.environ.get("ZONETRACE_SHARED_DIR", ROOT.parent / "shared"))
EXAMPLE = ROOT / "examples/music-player.txt"
SANITIZED = b"san_init" in Path(ZONETRACE).read_bytes()


def run(*arguments, stdin=b"", status=0):
    done = subprocess.run(
        [ZONETRACE, *map(str, arguments)], input=stdin, capture_output=True, cwd=ROOT, timeout=120
    )
    assert done.returncode == status, done.stderr.decode(errors="replace")
    return done.stdout.decode(), done.stderr.decode()


def run_under(setting, *arguments, stdin=b""):
    """`setting` is a line for the shell, such as a `ulimit`."""
    command = ["sh", "-c", f'{setting}\nexec "$@"', "sh", ZONETRACE, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, cwd=ROOT, timeout=120)


def query(trace, sql, *flags):
    """`trace` is a path, or bytes for standard input."""
    piped = isinstance(trace, bytes)
    out, _ = run(
        "query", "-" if piped else trace, sql, "--format", "json", *flags, stdin=trace if piped else b""
    )
    return [list(row.values()) for row in json.loads(out)]
