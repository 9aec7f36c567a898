"""Telling a quoted cell of several paragraphs from rows that two stray quotes have joined."""

from collections.abc import Sequence

import regex

from treewise.tables.dialects import split_unquoted
from treewise.tables.table import Row

_PARAGRAPH = regex.compile(r'\n *\n|"|\w{3}[.!?] +\w|[。！？]\w')
"""A blank line, a quote that was escaped, or a line of several sentences."""


def doubtful_joins(header: Row, rows: Sequence[Row], delimiter: str) -> list[Row]:
    """Return the records of several lines that could also be read as several rows."""
    joined = [row for row in rows if "\n" in row.raw]
    if not joined:
        return []
    widest = max(len(row.cells) for row in rows)
    width = len(header.cells) if header.line else widest
    if width == widest == 1:  # any line could be a row, so only the texts can tell
        return [] if any(_PARAGRAPH.search(row.cells[0]) for row in joined) else joined
    return [row for row in joined if len(row.cells) < width or _hides_a_row(row, delimiter)]


def _hides_a_row(record: Row, delimiter: str) -> bool:
    """Return whether a line of a record's long cell has cells like the record's other ones."""
    cells, lines = record.cells, record.raw.split("\n")
    at = next((k for k, cell in enumerate(cells) if "\n" in cell), 0)
    after = len(cells) - at - 1
    # The record's own cells stand on its first line, or on its last if the long cell comes first.
    for line in lines[1:] if at else lines[:-1]:
        own = split_unquoted(line, delimiter)
        if len(own) >= len(cells):
            split = own[: at + 1] + own[len(own) - after :]
            is_prose = all(cell[:1] in ("", " ") for cell in own[1:])  # a space follows each comma
            alike = (_is_like(split[k], cell) for k, cell in enumerate(cells) if k != at)
            if all(alike) and (delimiter + ' "' in lines[0] or not is_prose):
                return True
    return False


def _is_like(text: str, cell: str) -> bool:
    """Return whether a text could stand in a cell's column: a number for one, a word for one."""
    if any(map(str.isdigit, cell)) and not any(map(str.isdigit, text)):
        return text.strip() == "NA"
    return min(len(text.split()), 2) == min(len(cell.split()), 2)
