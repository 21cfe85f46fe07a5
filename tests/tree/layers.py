#!/usr/bin/env python3
"""Checks that includes and imports run one way, as docs/architecture.md says: layers.py [CHECKOUT]"""

import ast
import graphlib
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

# What each layer may include, and so also all that those may.
# A file belongs to its nearest folder here.
LAYERS = {
    "include": "",
    "examples": "include",
    "src/runtime/text": "include",
    "src/runtime/files": "src/runtime/text",
    "src/runtime/profile": "src/runtime/files",
    "src/runtime/cpu": "src/runtime/files",
    "src/runtime/counters": "src/runtime/cpu",
    "src/runtime/profiler": "src/runtime/profile src/runtime/counters",
    "src/runtime/tuner": "src/runtime/profiler",
    "src/runtime": "src/runtime/tuner",
    "src/table": "src/runtime",
    "src/process": "src/runtime",
    "src/trace/model": "src/table",
    "src/trace/kernel": "src/trace/model",
    "src/trace/tables": "src/trace/kernel",
    "src/trace/analysis": "src/trace/tables",
    "src/trace/import/builder": "src/trace/tables",
    "src/trace/import/containers": "src/trace/model",
    "src/trace/import/common": "src/trace/import/containers",
    "src/trace/import/text": "src/trace/import/common src/trace/import/builder",
    "src/trace/import": "src/trace/import/text",
    "src/trace/import/profile": "src/trace/import src/trace/analysis",
    "src/trace": "src/trace/import/profile",
    "src/trace/record": "src/trace src/process",
    "src/cli/shell": "src/table",
    "src/cli/probe": "src/cli/shell src/process",
    "src/cli": "src/cli/probe src/trace/record",
    "python": "include",
    "viewer/src": "",
}
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".inc", ".js"}
INCLUDE = re.compile(r'\s*(?:#\s*include\s*["<]|(?:import .*|\}) from ")([^">]+)')


@dataclass(frozen=True)
class Include:
    source: PurePath
    line: int
    target: PurePath

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: includes {self.target}"


Edges = dict[PurePath, dict[PurePath, Include]]


def includes_under(root: Path) -> Iterator[Include]:
    """Every include and JavaScript import that names a file of the project."""
    for folder in ("include", "examples", "src", "python/native", "viewer/src"):
        for path in sorted(path for path in (root / folder).rglob("*") if path.suffix in SUFFIXES):
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                if match := INCLUDE.match(line):
                    places = (base / match[1] for base in (path.parent, root / "src", root / "include"))
                    found = next((place for place in places if place.is_file()), None)
                    if found and not os.path.isabs(match[1]):
                        yield Include(path.relative_to(root), number, PurePath(os.path.relpath(found, root)))


def imports_under(root: Path) -> Iterator[Include]:
    """Every import among the modules of the Python package, also those in a function or only for types."""
    package = PurePath("python/zonetrace")
    for path in sorted((root / package).glob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == 1:
                for module in [node.module] if node.module else [each.name for each in node.names]:
                    yield Include(package / path.name, node.lineno, package / f"{module}.py")


def layer_of(file: PurePath) -> str:
    return next((str(folder) for folder in file.parents if str(folder) in LAYERS), "")


def within_reach(layer: str) -> set[str]:
    return {layer}.union(*map(within_reach, LAYERS[layer].split()))


def wrong_ways(includes: list[Include]) -> Iterator[str]:
    for include in includes:
        layer = layer_of(include.source)
        if not layer:
            yield f"{include}, but is in no layer; add its folder to LAYERS"
        elif layer_of(include.target) not in within_reach(layer):
            yield f"{include}, which is not below {layer}; move what both need into a lower layer"
        elif layer == "python" and include.target.is_relative_to("include/zonetrace/detail"):
            yield f"{include}, which is not public"


def folder_edges(includes: list[Include]) -> Edges:
    """Among folders that lie side by side. A folder counts with all that is under it."""
    edges: Edges = defaultdict(dict)
    for include in includes:
        common = PurePath(os.path.commonpath([include.source.parent, include.target.parent]))
        if common not in (include.source.parent, include.target.parent):
            start, end = (common / file.parts[len(common.parts)] for file in (include.source, include.target))
            edges[start].setdefault(end, include)
    return edges


def module_edges(imports: Iterator[Include]) -> Edges:
    edges: Edges = defaultdict(dict)
    for each in imports:
        edges[each.source].setdefault(each.target, each)
    return edges


def circles(what: str, edges: Edges) -> Iterator[str]:
    while True:
        try:
            graphlib.TopologicalSorter(edges).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            steps = [edges[start].pop(end) for start, end in zip(circle, circle[1:], strict=False)]
            yield "\n  ".join([f"a circle of {what}: {' -> '.join(map(str, circle))}", *map(str, steps)])


def main() -> None:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[2]).resolve()
    includes = list(includes_under(root))
    if not includes:
        sys.exit(f"{root}: found no includes; is this a checkout of zonetrace?")
    faults = [*wrong_ways(includes), *circles("folders", folder_edges(includes))]
    faults += circles("modules", module_edges(imports_under(root)))
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
