"""`cpu --root` gives the same rows however a machine's files were packed."""

import bz2
import gzip
import io
import lzma
import os
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

DUMP = (Path(__file__).parents[2] / "promises/0.1/stored/phone-v1.tar").read_bytes()
with tarfile.open(fileobj=io.BytesIO(DUMP)) as stored:
    FILES = {member.name.split("/", 1)[1]: stored.extractfile(member).read() for member in stored}


def cpu(root):
    command = [os.environ["ZONETRACE"], "cpu", "--root", "-", "--format", "csv"]
    return subprocess.run(command, input=root, capture_output=True, timeout=120, check=False)


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(files, top, links=(), form=tarfile.PAX_FORMAT):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz", format=form) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(top + name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
        for name, kind, target in links:
            member = tarfile.TarInfo(top + name)
            member.type, member.linkname = kind, target
            archive.addfile(member)
    return out.getvalue()


def with_links(top, form):
    """As in sysfs, each CPU's cpufreq leads to its policy; cpuinfo is a hard link."""
    files = {name.replace("proc/cpuinfo", "copy"): content for name, content in FILES.items()}
    links = [("proc/cpuinfo", tarfile.LNKTYPE, top + "copy"), ("circle", tarfile.SYMTYPE, "circle")]
    for n in range(3):
        files = {
            name.replace(f"cpu{n}/cpufreq", f"cpufreq/policy{n}"): content for name, content in files.items()
        }
        links.append((f"sys/devices/system/cpu/cpu{n}/cpufreq", tarfile.SYMTYPE, f"../cpufreq/policy{n}"))
    return tarred(files, top, links, form)


def piped(program):
    return lambda: subprocess.run([program, "-c"], input=DUMP, capture_output=True, check=True).stdout


PACKINGS = {
    "gzip": lambda: gzip.compress(DUMP),
    "bzip2": lambda: bz2.compress(DUMP),
    "xz": lambda: lzma.compress(DUMP),
    "zstd": piped("zstd"),
    "zip": lambda: zipped({f"phone/{name}": content for name, content in FILES.items()}),
    "a Mac's zip of a dump": lambda: zipped({"cpu.tar": DUMP, "__MACOSX/._cpu.tar": b"attributes"}),
    "no top folder": lambda: tarred(FILES, "./"),
    "a note beside it": lambda: tarred({"a.txt": b"hi"} | {f"b/c/{n}": c for n, c in FILES.items()}, ""),
    "links, with pax's long names": lambda: with_links("x" * 120 + "/", tarfile.PAX_FORMAT),
    "links, with GNU's long names": lambda: with_links("x" * 120 + "/", tarfile.GNU_FORMAT),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_reads_like_the_plain_dump(packing):
    result = cpu(PACKINGS[packing]())
    assert b",prime," in result.stdout, result.stderr
    assert result.stdout == cpu(DUMP).stdout


def test_reads_a_compressed_cpuinfo():
    assert b"Cortex-X1" in cpu(gzip.compress(FILES["proc/cpuinfo"])).stdout


@pytest.mark.parametrize("packing", ["gzip", "bzip2", "xz", "zstd", "zip"])
def test_refuses_what_is_cut_short(packing):
    packed = PACKINGS[packing]()
    result = cpu(packed[: len(packed) // 2])
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"cannot read standard input" in result.stderr


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"a": content})])
def test_refuses_what_unpacks_to_too_much(pack):
    assert b"limit of 64 MiB" in cpu(pack(bytes(65 << 20))).stderr


def test_refuses_endless_packing():
    packed = DUMP
    for _ in range(9):
        packed = gzip.compress(packed)
    assert b"more than 8 times" in cpu(packed).stderr
