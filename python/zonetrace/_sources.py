"""What can be read: paths, folders, patterns, bytes and open files."""

import contextlib
import io
import os
from collections.abc import Iterator
from typing import Protocol

from . import _core
from ._errors import Error, MissingFileError, count_of

Path = str | os.PathLike[str]
# The files that a result was made from, which saving it must not replace.
Inputs = tuple[bytes, ...]


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | str: ...


class Loaded:
    """A trace, a profile or a profiler, which needs no reading."""

    def _run(self) -> _core.Run:
        raise NotImplementedError


Source = Path | bytes | bytearray | memoryview | Readable
Run = Source | Loaded


def load_options(jobs: int = 0, member: str = "", max_size: int | None = None) -> _core.LoadOptions:
    return _core.LoadOptions(count_of("jobs", jobs), max_size and count_of("max_size", max_size), member)


def _checked_path(path: Path, name: str) -> bytes:
    if "\n" in name.rstrip("\n") and not os.path.lexists(path):
        raise MissingFileError("a str names a file; to read the text of a trace, give it as bytes")
    try:
        os.stat(path)
    except FileNotFoundError as error:
        raise MissingFileError(f"{name}: {error.strerror}") from None
    except OSError:
        pass  # reading it fails too, and says why
    # To the library, "-" is standard input.
    return b"./-" if os.fspath(path) == "-" else os.fsencode(path)


@contextlib.contextmanager
def named_file(source: Source, options: _core.LoadOptions) -> Iterator[tuple[bytes, str]]:
    """A path that holds the source for now, and what messages should call it.

    An open file goes through a temporary one, so that its text never has to be in memory.
    """
    if isinstance(source, str | os.PathLike):
        name = os.fsdecode(source)
        yield _checked_path(source, name), name
        return
    import tempfile

    stream = io.BytesIO(source) if isinstance(source, bytes | bytearray | memoryview) else source
    if not hasattr(stream, "read"):
        raise TypeError(f"expected a path, bytes or an open file, not {type(source).__name__}")
    own_name = getattr(stream, "name", None)
    name = own_name if isinstance(own_name, str) and own_name else "the input"
    with tempfile.NamedTemporaryFile(prefix="zonetrace-") as copy:
        while piece := stream.read(1 << 20):
            copy.write(piece.encode("utf-8", "surrogateescape") if isinstance(piece, str) else piece)
            if copy.tell() > options.max_unpacked_bytes:
                raise Error(
                    f"{name}: it holds more than {options.max_unpacked_bytes:,} bytes; raise max_size"
                )
        copy.flush()
        yield os.fsencode(copy.name), name


def find_files(path: Path) -> list[str]:
    """The files under a folder, those that a pattern matches, or else the path itself."""
    import glob

    paths = [os.fsdecode(path)]
    if not os.path.lexists(path) and glob.escape(paths[0]) != paths[0]:
        paths = sorted(glob.glob(paths[0], recursive=True)) or paths
    found = _core.find_traces([os.fsencode(each) for each in paths])
    # "**" matches a folder and also the files in it.
    return [os.fsdecode(each) for each in dict.fromkeys(found)]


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
