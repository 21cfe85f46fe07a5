"""Answers that are pages: of several tables, which print as on the command line, or for a browser."""

import os

from . import _core
from ._sources import Inputs, Path
from ._table import Table


class _Parts:
    text: str

    def __init__(self, text: str, tables: list[_core.Table], inputs: Inputs) -> None:
        self.text = text
        parts = (Table._of(table, inputs) for table in tables)
        vars(self).update(zip(type(self).__annotations__, parts, strict=True))


class Summary(_Parts):
    """What the user saw and why, what the trace holds, who used the CPUs, and how far to trust it."""

    overview: Table
    cpus: Table
    processes: Table
    diagnostics: Table
    hints: Table
    metadata: Table
    findings: Table
    headline: Table
    sections: Table

    def __repr__(self) -> str:
        return self.text.rstrip("\n")


class Explanation(_Parts):
    """All that is known of a few slices. The tables are joined by `slice_id`."""

    subjects: Table
    causes: Table
    chain: Table
    typical: Table
    diagnoses: Table
    log: Table

    def __repr__(self) -> str:
        notes = [_core.printable(f"note: {note}") for note in self.causes.notes]
        return "\n".join([self.text.rstrip("\n"), *notes]).lstrip("\n")


class Page:
    """One HTML page that needs no other file. A notebook shows it in a frame."""

    def __init__(self, html: bytes, inputs: Inputs = ()) -> None:
        self._inputs = inputs
        self.html = html.decode()
        """The whole document."""

    def save(self, path: Path) -> None:
        """Writes it, whole or not at all."""
        _core.save_bytes(os.fsencode(path), self.html.encode(), _core.SaveOptions(["html"], self._inputs))

    def __repr__(self) -> str:
        return f"<zonetrace.Page of {len(self.html) / 1e6:.1f} MB; save() it, or show it in a notebook>"

    def _repr_html_(self) -> str:
        import html

        style = "width:100%;height:720px;border:0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'
