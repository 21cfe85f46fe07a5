#!/usr/bin/env python3
"""Makes a wheel that was built on Debian or Ubuntu fit for other machines.

auditwheel copies in the libraries that those may lack. This adds the licence of each, and of the header
libraries that were compiled in. Run it with a Python that has auditwheel, and with patchelf on the PATH.
"""

import argparse
import base64
import hashlib
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

COMPILED_IN = ["libcli11-dev", "libfast-float-dev", "libfmt-dev", "libprotozero-dev"]
COMMON_LICENCES = Path("/usr/share/common-licenses")


def package_of(library: str) -> str:
    """`library` is auditwheel's name for its copy, such as libzstd-1a2b3c4d.so.1.5.4."""
    original = re.sub(r"-[0-9a-f]{8}(?=\.)", "", library)
    owners = subprocess.run(["dpkg-query", "--search", f"*/{original}"], capture_output=True, text=True)
    if owners.returncode != 0:
        sys.exit(f"{original} is from no Debian package, so its licence is unknown")
    return owners.stdout.split(":")[0]


def pybind11_licence() -> bytes:
    """Of the copy that the build took: this Python's, or else the system's."""
    from importlib.metadata import distributions

    for found in distributions(name="pybind11"):
        for file in found.files or []:
            if file.name == "LICENSE":
                return Path(file.locate()).read_bytes()
    return Path("/usr/share/doc/pybind11-dev/copyright").read_bytes()


def licences_for(libraries: list[str]) -> dict[str, bytes]:
    packages = sorted({*map(package_of, libraries), *COMPILED_IN})
    texts = {f"{name}/copyright": Path("/usr/share/doc", name, "copyright").read_bytes() for name in packages}
    texts["pybind11/copyright"] = pybind11_licence()
    # Debian's notices point at these instead of quoting them.
    for name in sorted(set(re.findall(rb"common-licenses/([\w.-]*\w)", b"".join(texts.values())))):
        if (text := COMMON_LICENCES / name.decode()).is_file():
            texts[f"common-licenses/{text.name}"] = text.read_bytes()
    versions = ["dpkg-query", "--show", "--showformat=${Package}: ${source:Package} ${source:Version}\n"]
    texts["SOURCES"] = b"The Debian source package of each library, unchanged:\n" + subprocess.check_output(
        versions + packages
    )
    return texts


def add_licences(repaired: Path, finished: Path) -> None:
    with zipfile.ZipFile(repaired) as old, zipfile.ZipFile(finished, "w", zipfile.ZIP_DEFLATED) as new:
        [record] = [name for name in old.namelist() if name.endswith(".dist-info/RECORD")]
        listing = old.read(record).decode().splitlines()
        libraries = [Path(name).name for name in old.namelist() if re.match(r"zonetrace\.libs/.", name)]
        for entry in old.infolist():
            if entry.filename != record:
                new.writestr(entry, old.read(entry))
        for name, text in licences_for(libraries).items():
            path = f"{Path(record).parent}/licenses/{name}"
            digest = base64.urlsafe_b64encode(hashlib.sha256(text).digest()).rstrip(b"=").decode()
            new.writestr(path, text)
            listing.append(f"{path},sha256={digest},{len(text)}")
        new.writestr(record, "\n".join(listing) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path, help="as 'pip wheel' built it")
    parser.add_argument("folder", type=Path, help="where the finished wheel goes")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.folder) as scratch:
        # It is packed once more below, so this time not at all.
        auditwheel = [sys.executable, "-m", "auditwheel", "repair", "--zip-compression-level", "0"]
        subprocess.run([*auditwheel, "--wheel-dir", scratch, options.wheel], check=True)
        [repaired] = Path(scratch).iterdir()
        add_licences(repaired, repaired.with_suffix(".part"))
        print(repaired.with_suffix(".part").replace(options.folder / repaired.name))


if __name__ == "__main__":
    main()
