"""A table for people: its first and last rows, with times in their units."""

import sys

from . import _core

FORMATS = ("table", "csv", "json", "jsonl")
TYPES = ("any", "integer", "real", "number", "text")
_ROWS_AT_EACH_END = 10


def _excerpt(table: _core.Table) -> tuple[_core.Table, bool]:
    count = table.row_count()
    if count <= 2 * _ROWS_AT_EACH_END:
        return table, False
    return table.with_rows([*range(_ROWS_AT_EACH_END), *range(count - _ROWS_AT_EACH_END, count)]), True


def _lines(table: _core.Table, width: int = 0) -> list[str]:
    return table.text(FORMATS.index("table"), width).split("\n")[:-1]


def _footer(table: _core.Table, messages: list[str]) -> list[str]:
    count = table.row_count()
    size = f"{count:,} row{'' if count == 1 else 's'}"
    return [size, *map(_core.printable, [f"note: {note}" for note in table.notes()] + messages)]


def as_text(table: _core.Table, messages: list[str]) -> str:
    import shutil

    shown, has_gap = _excerpt(table)
    on_terminal = sys.stdout is not None and sys.stdout.isatty()
    lines = _lines(shown, shutil.get_terminal_size().columns if on_terminal else 0)
    if has_gap:
        lines.insert(1 + _ROWS_AT_EACH_END, "...")
    return "\n".join(lines + _footer(table, messages))


def as_html(table: _core.Table, messages: list[str]) -> str:
    import html

    def row(tag: str, cells: list[str] | tuple[str, ...]) -> str:
        pieces = (
            f'<{tag} style="text-align:{side}">{html.escape(cell.strip())}</{tag}>'
            for side, cell in zip(sides, cells, strict=True)
        )
        return f"<tr>{''.join(pieces)}</tr>"

    shown, has_gap = _excerpt(table)
    places = range(len(table.names()))
    sides = ["left" if TYPES[column.type] in ("text", "any") else "right" for column in table.columns()]
    columns = [_lines(shown.with_columns([place]))[1:] for place in places]
    rows = [row("td", cells) for cells in zip(*columns, strict=True)]
    if has_gap:
        rows.insert(_ROWS_AT_EACH_END, row("td", ["…"] * len(places)))
    footer = "<br>".join(map(html.escape, _footer(table, messages)))
    # The classes keep a notebook from reading "$" in a name as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><thead>{row("th", table.names())}</thead>'
        f"<tbody>{''.join(rows)}</tbody></table><p>{footer}</p></div>"
    )
