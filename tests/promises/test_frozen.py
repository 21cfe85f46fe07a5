"""No rename, formatter or well-meant fix may touch what a release left here."""

import hashlib
from pathlib import Path

FOLDER = Path(__file__).resolve().parent


def test_no_file_of_a_release_has_changed():
    lines = (FOLDER / "frozen.sha256").read_text().splitlines()
    assert lines
    for digest, name in map(str.split, lines):
        assert hashlib.sha256((FOLDER / name).read_bytes()).hexdigest() == digest, f"{name} was edited"
