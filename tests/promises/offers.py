#!/usr/bin/env python3
"""Asks the commands what they offer. As a program, it writes that into the lists of a release's folder."""

import csv
import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
BUILD = FOLDER.parents[1] / "build/release"
PROGRAMS = {
    "zonetrace": os.environ.get("ZONETRACE", BUILD / "zonetrace"),
    "zonetrace-probe": os.environ.get("ZONETRACE_PROBE", BUILD / "zonetrace-probe"),
}
FUNCTIONS = "select name || '/' || narg as f from pragma_function_list where not builtin order by 1;"


def run(line, folder, stdin=""):
    """As in a shell, $$ is the id of this process."""
    program, *arguments = shlex.split(line.replace("$$", str(os.getpid())))
    command = [Path(PROGRAMS[program]).resolve(), *arguments]
    return subprocess.run(
        command, cwd=folder, input=stdin, capture_output=True, encoding="utf-8", timeout=120
    )


def output(line, folder=None, stdin=""):
    done = run(line, folder, stdin)
    assert done.returncode == 0, f"{line}: {done.stderr}"
    return done.stdout


def flags_in(help_text):
    """A switch is "--wide", a flag with a value "--limit=", and each of its choices "--format=csv"."""
    words = []
    for names, value in re.findall(r"^  (-[\w,-]+)((?: ?\S+)?)", help_text, re.MULTILINE):
        choices = re.search(r"\{(.*)\}", value)
        endings = [f"={choice}" for choice in choices[1].split(",")] if choices else ["=" if value else ""]
        words += [name + ending for name in names.split(",") for ending in endings]
    return words


def flags():
    """The flags of each program and command."""
    found = {}
    for program in PROGRAMS:
        overview = output(f"{program} --help")
        found[program] = flags_in(overview)
        for command in re.findall(r"^  ([a-z-]+)  ", overview.split("Commands:")[1], re.MULTILINE):
            found[f"{program} {command}"] = flags_in(output(f"{program} {command} --help"))
    return found


def sql():
    """The columns of each table, and the functions with the numbers of their arguments."""
    ask = "zonetrace query 0.1/stored/player.txt --format csv"
    _, *tables = csv.reader(output(ask, FOLDER, ".tables\n").splitlines())
    _, *functions = output(ask, FOLDER, FUNCTIONS).split()
    return {name: columns.split() for name, columns, _ in tables} | {"functions": functions}


def copy_stored_files(folder):
    for stored in FOLDER.glob("[0-9]*/stored"):
        shutil.copytree(stored, folder, dirs_exist_ok=True)


def answer(line, folder):
    """The exit status of a command line and, from its JSON, the rows of each part."""
    done = run(line, folder)
    printed = json.loads(done.stdout) if done.stdout and "--format json" in line else {}
    return done.returncode, printed if isinstance(printed, dict) else {"rows": printed}


def contents(trace, queries):
    """The rows that each query finds in a trace, by way of one conversion."""
    with tempfile.TemporaryDirectory() as folder:
        output(f"zonetrace convert {shlex.quote(str(trace))} -o trace.db", folder)
        with closing(sqlite3.connect(Path(folder) / "trace.db")) as tables:
            return {query: [list(row) for row in tables.execute(query)] for query in queries}


def read_list(path):
    lines = (line.split(":", 1) for line in path.read_text().splitlines())
    return {key: words.split() for key, words in lines}


def read_runs(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def write_lists(release):
    """Keeps the questions in runs.jsonl and contents/, and replaces their answers."""
    tables = sql()
    with closing(sqlite3.connect(":memory:")) as plain:
        tables["functions"] = sorted(
            set(tables["functions"]) - {name for (name,) in plain.execute(FUNCTIONS)}
        )
    for name, offer in ("flags.txt", flags()), ("sql.txt", tables):
        (release / name).write_text("".join(f"{key}: {' '.join(words)}\n" for key, words in offer.items()))

    runs = read_runs(release / "runs.jsonl")
    with tempfile.TemporaryDirectory() as folder:
        copy_stored_files(folder)
        for case in runs:
            case["status"], parts = answer(case["run"], folder)
            case["columns"] = {part: " ".join(rows[0]) for part, rows in parts.items() if rows}
            if "rows" in case:
                case["rows"] = [list(row.values()) for row in parts["rows"]]
    (release / "runs.jsonl").write_text("".join(json.dumps(case) + "\n" for case in runs))

    for file in release.glob("contents/*.json"):
        found = contents(release / "stored" / file.stem, json.loads(file.read_bytes()))
        pairs = (
            f" {json.dumps(query)}:\n  {json.dumps(rows, ensure_ascii=False)}"
            for query, rows in found.items()
        )
        file.write_text("{\n" + ",\n".join(pairs) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    write_lists(Path(sys.argv[1]).resolve())
