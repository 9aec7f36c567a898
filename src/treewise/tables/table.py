"""A user's table, held so that it can be given back unchanged with columns added."""

import difflib
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

from treewise.core.errors import InputError, WriteError, quoted
from treewise.core.limits import FILE_LENGTH, TABLE_CELLS
from treewise.tables.dialects import Quoting

Cell = str | float | bool | None
WORKBOOKS = (".xlsx", ".xlsm")
_NO_VALUE = ("", "na", "nan", "n/a", "#n/a", "null")
_HUNDREDS = re.compile(r"[-+]?\d{3}")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")


class WorkbookError(WriteError):
    """A table is too large for a workbook, though not for a text file."""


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

    @property
    def filled(self) -> int:
        """How many of its cells are not empty."""
        return sum(bool(cell.strip()) for cell in self.cells)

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
    quote_style: Quoting = "double"
    workbook: bytes | None = None
    """The file itself, if it is an xlsx workbook."""
    sheet: str = ""
    sheet_file: str = ""
    """Where in the workbook's archive the sheet is."""
    needs_mark: bool = False
    """Whether it came from where UTF-8 is not understood without a byte-order mark."""
    repeats_rows: bool = False
    """Whether rows have been repeated, so that they no longer stand where the file has them."""

    @property
    def quoting(self) -> bool:
        """Whether double quotes enclose cells, rather than stand for themselves."""
        return self.quote_style != "none"

    def column(self, name: str) -> int:
        """Return the number of the one column called `name`."""
        found = find_column(self.header.cells, name)
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(self.source, self.header.line, f"two columns are named {quoted(name)}")
        raise no_column(self.source, self.header, name)

    def numbers(self, column: int) -> dict[int, float]:
        """Return a column's numbers by line, with NaN for none.

        The decimal mark is a point or a comma. The mark in 1.280 or 1,280 may instead separate
        thousands, so such a cell is refused if the rest of the column suggests that it does.
        """
        texts = {row.line: _plain_number(row.cell(column)) for row in self.rows if not row.blank}
        others = [text for text in texts.values() if not _THOUSANDS.fullmatch(text)]
        decimal_marks = {mark for mark in ".," if any(mark in text for text in others)}
        if not decimal_marks and not any(map(_HUNDREDS.fullmatch, others)):
            decimal_marks = {".", ","} if self.delimiter == ";" else {"."}

        def refuse(line: int, why: str, hint: str) -> NoReturn:
            problem = f"the {self.header.cell(column)} cell holds {quoted(texts[line])}, {why}"
            raise InputError(self.source, line, problem, hint) from None

        numbers = {}
        for line, text in texts.items():
            if (found := _THOUSANDS.fullmatch(text)) and found[1] not in decimal_marks:
                hint = "write thousands with no separator, or a fraction with a fourth decimal"
                refuse(line, "which may be thousands or a fraction", hint)
            try:
                none = text.lower() in _NO_VALUE
                numbers[line] = math.nan if none else float(text.replace(",", "."))
            except ValueError:
                hint = "write NA for no value, and thousands with no separator"
                refuse(line, "which is not a number", hint)
        return numbers

    def whole_numbers(self, column: int) -> dict[int, int]:
        """Return a column's whole numbers by line, leaving out cells with no value. 6.0 is 6."""
        found = {line: x for line, x in self.numbers(column).items() if not math.isnan(x)}
        for line, number in found.items():
            if not number.is_integer():
                problem = f"the {self.header.cell(column)} cell holds {number}, not a whole number"
                raise InputError(self.source, line, problem)
        return {line: int(number) for line, number in found.items()}

    def repeated(self, counts: Sequence[int]) -> "Table":
        """Return the table with each row as many times as `counts` says, within the limits."""
        pairs = list(zip(self.rows, counts, strict=True))
        advice = "put shorter texts in its rows, or split the table"
        if sum(counts) * len(self.header.cells) > TABLE_CELLS.value:
            problem = "with its rows repeated, the table would have more than {} cells"
            raise TABLE_CELLS.error(self.source, None, problem, advice)
        if sum(count * sum(map(len, row.cells)) for row, count in pairs) > FILE_LENGTH.value:
            problem = "with its rows repeated, the table would have more than {} characters"
            raise FILE_LENGTH.error(self.source, None, problem, advice)
        rows = [row for row, count in pairs for _ in range(count)]
        return replace(self, rows=rows, repeats_rows=self.repeats_rows or rows != self.rows)


def _plain_number(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").strip()


def find_column(header: Sequence[str], name: str) -> list[int]:
    """Return the columns called `name`; case matters only if that tells columns apart."""
    names, wanted = [" ".join(cell.split()) for cell in header], " ".join(name.split())
    exact = [k for k, cell in enumerate(names) if cell == wanted]
    return exact or [k for k, cell in enumerate(names) if cell.casefold() == wanted.casefold()]


class NoColumnError(InputError):
    """A table that lacks a column which was asked for."""


def no_column(source: str, likeliest_header: Row | None, name: str, hint: str = "") -> InputError:
    """Return the error for a column that a table lacks. The usual hint suggests other columns."""
    if likeliest_header is None:
        return InputError(source, None, "the table is empty")
    names = [cell.strip() for cell in likeliest_header.cells if cell.strip()]
    close = difflib.get_close_matches(name, names, n=1)
    hint = hint or (
        f"did you mean {close[0]}?" if close else "the columns are " + ", ".join(map(quoted, names))
    )
    line = likeliest_header.line or None
    return NoColumnError(source, line, f"no column is named {quoted(name)}", hint)
