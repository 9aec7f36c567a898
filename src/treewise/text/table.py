"""A user's table, held so that it can be given back unchanged with columns added."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass

from treewise.core.errors import InputError, quoted

Cell = str | float | bool | None
HEADER_ROWS = 30
"""How far down the header may stand, beneath a title or notes."""


@dataclass(frozen=True, slots=True)
class Row:
    """One record of a table."""

    line: int
    cells: list[str]
    raw: str = ""
    """The record as a delimited file spelt it."""

    @property
    def blank(self) -> bool:
        return not any(cell.strip() for cell in self.cells)

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Table:
    """Rows under a header, and whatever stood above it."""

    source: str
    title: list[Row]
    header: Row
    rows: list[Row]
    delimiter: str = "\t"
    quoting: bool = True
    """Whether double quotes enclose cells, rather than stand for themselves."""
    workbook: bytes | None = None
    """The file itself, if it is an xlsx workbook."""
    sheet: str = ""
    sheet_file: str = ""
    """Where in the workbook's archive the sheet is."""
    needs_mark: bool = False
    """Whether it came from where UTF-8 is not understood without a byte-order mark."""

    def column(self, name: str) -> int:
        """Return the number of the one column called `name`."""
        found = find_column(self.header.cells, name)
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(self.source, self.header.line, f"two columns are named {quoted(name)}")
        raise no_column(self.source, self.header, name)


def find_column(header: Sequence[str], name: str) -> list[int]:
    """Return the columns called `name`; case matters only if that tells columns apart."""
    names, wanted = [" ".join(cell.split()) for cell in header], " ".join(name.split())
    exact = [k for k, cell in enumerate(names) if cell == wanted]
    return exact or [k for k, cell in enumerate(names) if cell.casefold() == wanted.casefold()]


def no_column(source: str, likeliest_header: Row | None, name: str) -> InputError:
    """Return the error for a column that a table lacks."""
    if likeliest_header is None:
        return InputError(source, None, "the table is empty")
    names = [cell.strip() for cell in likeliest_header.cells if cell.strip()]
    close = difflib.get_close_matches(name, names, n=1)
    hint = (
        f"did you mean {close[0]}?" if close else "the columns are " + ", ".join(map(quoted, names))
    )
    return InputError(source, likeliest_header.line, f"no column is named {quoted(name)}", hint)


def find_header(source: str, candidates: Sequence[Row], name: str) -> int:
    """Return which candidate is the header: the first with a cell `name` that is no mere title."""

    def width(row: Row) -> int:
        return sum(bool(cell.strip()) for cell in row.cells)

    named = [k for k, row in enumerate(candidates) if find_column(row.cells, name)]
    if not named:
        raise no_column(source, max(filter(width, candidates), key=width, default=None), name)
    return next((k for k in named if width(candidates[k]) > 1), named[0])
