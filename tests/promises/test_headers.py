"""The programs of the releases use all that the public headers declare, as Clang sees it."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parent
INCLUDE = FOLDER.parents[1] / "include"
INTERNAL = re.compile(
    r"zonetrace::(detail|zones)::|detail::ZoneName|profiles::Data|CounterSet::.*State|(Pick|zt_pick)::ticket\b"
)
SCOPES = {"NamespaceDecl", "CXXRecordDecl", "RecordDecl", "EnumDecl", "ClassTemplateDecl"}
CALLS = {"FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXConversionDecl"}
VALUES = {"FieldDecl", "VarDecl", "EnumConstantDecl", "TypeAliasDecl", "TypedefDecl"}


def top_nodes(language, prefix, files):
    flags = ["-std=c++20"] if language == "c++" else []
    command = [os.environ["CLANG"], "-x", language, *flags, "-fsyntax-only", "-w", f"-I{INCLUDE}", "-"]
    command += ['-DSTORED=""', "-DHAS_SCHEDULER=1", "-Xclang", "-ast-dump=json"]
    command += ["-Xclang", f"-ast-dump-filter={prefix}"]
    source = "".join(f'#include "{file}"\n' for file in files)
    dump = subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout
    return json.loads("[" + dump.replace("\n}\n{", "\n},{") + "]")


def declarations(nodes, text, scope="", is_public=True, is_template=False):
    """Each public declaration's full name and type, and whether the program with this text uses it."""
    for node in nodes:
        kind, name, inner = node["kind"], node.get("name", ""), node.get("inner", [])
        if kind == "AccessSpecDecl":
            is_public = node["access"] == "public"
        if not is_public or node.get("isImplicit") or node.get("explicitlyDeleted"):
            continue
        # The headers' own inline code refers to names too, so the program must also spell them.
        is_spelt = name.startswith("operator") or re.search(rf"\b{re.escape(name.split('<')[0])}\b", text)
        if kind == "ClassTemplateDecl":
            yield from declarations(inner, text, scope, True, True)
        elif kind in SCOPES and inner:
            yield f"{scope}{name}::", is_spelt or kind == "NamespaceDecl"
            yield from declarations(
                inner, text, f"{scope}{name}::", node.get("tagUsed") != "class", is_template
            )
        elif kind == "FunctionTemplateDecl":
            pattern, *instances = (each for each in inner if each["kind"] in CALLS)
            yield f"{scope}{name} {pattern['type']['qualType']}", is_spelt and instances
        elif kind in CALLS | VALUES:
            # Clang marks neither the members of a class template nor a field that is only initialised.
            is_unmarked = is_template or (kind == "FieldDecl" and f".{name} = " in text)
            is_used = node.get("isUsed") or node.get("isReferenced") or is_unmarked
            yield f"{scope}{name} {node['type']['qualType'].split(' noexcept')[0]}", is_spelt and is_used


@pytest.mark.parametrize(
    "language, prefix, header_pattern, source_pattern",
    [("c", "zt_", "c/*.h", "*.c"), ("c++", "zonetrace", "*.hpp", "*.cpp")],
    ids=["c", "c++"],
)
def test_every_name_of_the_headers_is_used(language, prefix, header_pattern, source_pattern):
    headers = sorted(INCLUDE.glob(f"zonetrace/{header_pattern}"))
    macros = re.findall(r"#\s*(?:define|ifdef) (ZT_(?!DETAIL)\w+)", "".join(map(Path.read_text, headers)))
    found = []
    for program in {source.parent for source in FOLDER.glob(f"[0-9]*/*/{source_pattern}")}:
        sources = sorted(program.glob(source_pattern))
        text = "".join(map(Path.read_text, program.iterdir()))
        found += declarations(top_nodes(language, prefix, headers + sources), text)
        found += [(macro, re.search(rf"\b{macro}\b", text)) for macro in macros]
    public = {name for name, _ in found if not INTERNAL.search(name)}
    unused = public - {name for name, is_used in found if is_used}
    assert len(public) > 100
    assert not unused, f"of {len(public)} names, no program uses:\n" + "\n".join(sorted(unused))
