"""The files that a result was made from, which saving it must not replace."""

import contextlib
import os

Inputs = tuple[bytes, ...]


def inputs_of(*sources: object) -> Inputs:
    """Of paths, open files and results. The paths still hold after a change of directory."""
    found: list[bytes] = []
    for source in sources:
        found += getattr(source, "_inputs", ())
        names = [source, getattr(source, "name", None) if hasattr(source, "read") else None]
        if hasattr(source, "fileno"):
            with contextlib.suppress(OSError, ValueError, AttributeError):  # as when it is in memory
                names.append(f"/dev/fd/{source.fileno()}")
        for name in names:
            if isinstance(name, str | os.PathLike) and os.path.exists(name):
                found.append(os.fsencode(os.path.realpath(name)))
    return tuple(found)
