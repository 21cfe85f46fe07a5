"""A batch's progress bar."""

import sys
import time

FIRST_DRAWING_AFTER = 0.4


class ProgressBar:
    """One line on stderr, or in a notebook. It appears only if the work is slow, and leaves no trace."""

    def __init__(self) -> None:
        self._next_drawing = time.monotonic() + FIRST_DRAWING_AFTER
        self._width = 0

    @staticmethod
    def has_a_viewer() -> bool:
        return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() < self._next_drawing:
            return
        self._next_drawing = time.monotonic() + 0.1
        line = f"[{'#' * (20 * done // total):<20}] {100 * done // total:3}% {done} of {total} traces"
        self._width = len(line)
        print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def wipe(self) -> None:
        if self._width:
            print(f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)
