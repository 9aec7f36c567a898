"""A user's table with columns added, and how it is written."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from treewise.core.files import PathLike, replacing
from treewise.core.formats import ending, formats_for
from treewise.tables.dialects import Quoting, quote
from treewise.tables.json_lines import to_json
from treewise.tables.table import Cell, Row, Table

log = logging.getLogger("treewise")

MISSING = "NA"
TABLE_FORMATS = ("own", "csv", "tsv", "json", "xlsx")
"""The first is text with the delimiter of the table that was read."""
_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?!(?:[\d.,]+(?:[eE][-+]?\d+)?%?)?\s*$))")


def like_a_formula(text: str) -> bool:
    """Return whether a spreadsheet would work this cell out on opening a CSV or TSV."""
    return _FORMULA.match(text) is not None


def _unused(name: str, taken: set[str]) -> str:
    """Number a name until it is not among the casefolded names `taken`, and add it to them."""
    numbered = (name if k == 1 else f"{name}_{k}" for k in count(1))
    new = next(new for new in numbered if new.casefold() not in taken)
    taken.add(new.casefold())
    return new


def unused_names(names: Iterable[str], table: Table) -> tuple[str, ...]:
    """Return names for new columns, numbering any that is taken, as in surprisal_2."""
    taken = {cell.strip().casefold() for cell in table.header.cells}
    return tuple(_unused(name, taken) for name in names)


def _distinct_names(table: "ExtendedTable") -> list[str]:
    """Return the names of the user's columns, numbering repeats, as in note and note_2."""
    names, first = table.table.header.cells, dict[str, int]()
    taken = {name.casefold() for name in (*names, *table.columns)}
    return [
        name if first.setdefault(name, k) == k else _unused(name, taken)
        for k, name in enumerate(names)
    ]


def format_cell(value: Cell) -> str:
    """Write a value that treewise adds: NA for none, 1 or 0 for a flag, and six decimals."""
    if value is None:
        return MISSING
    if isinstance(value, float):
        return f"{value:z.6f}"
    return value if isinstance(value, str) else str(int(value))


@dataclass(frozen=True, slots=True)
class ExtendedTable:
    """A user's table with columns added."""

    table: Table
    columns: tuple[str, ...]
    """The new columns. One whose name the table already had is numbered, as in surprisal_2."""
    values: tuple[tuple[Cell, ...] | None, ...]
    """The new cells of each row; None for an empty row."""
    failures: tuple[str, ...] = ()
    """A message for each sentence that could not be measured."""
    text_column: int | None = None

    def records(self) -> list[dict[str, Cell]]:
        """Return a dictionary for each row that is not empty, ready for a data frame.

        Columns that share a name are numbered, as in note and note_2.
        """
        names = list(enumerate(_distinct_names(self)))
        return [
            {name: row.cell(k) for k, name in names} | dict(zip(self.columns, added, strict=True))
            for row, added in zip(self.table.rows, self.values, strict=True)
            if added is not None
        ]

    def write(self, path: PathLike) -> None:
        """Write xlsx, xlsm, CSV, TSV or JSON lines as the name says; else as the table was read."""
        self.write_as(path, formats_for(path, TABLE_FORMATS)[0])

    def write_as(self, path: PathLike, format: str) -> None:
        """Write one of `TABLE_FORMATS`, whatever the name says."""
        if format == "xlsx":
            from treewise.tables.workbook_writing import write_workbook

            data = write_workbook(str(path), self.table, self._all_rows(), ending(path) == ".xlsm")
        else:
            text = self.as_text(format)
            marked = self.table.needs_mark and format != "json" and not text.isascii()
            data = text.encode("utf-8-sig" if marked else "utf-8", "backslashreplace")
        with replacing(Path(path)) as stream:
            stream.write(data)

    def as_text(self, format: str) -> str:
        """Return one of `TABLE_FORMATS` but xlsx. CSV keeps a delimiter such as the semicolon."""
        if format == "json":
            return "".join(to_json(record) + "\n" for record in self.records())
        comma = "," if self.table.delimiter in "\t " else None
        return self.to_text({"csv": comma, "tsv": "\t"}.get(format))

    def to_text(self, delimiter: str | None = None) -> str:
        """Return delimited text. In the table's own format, every row begins as it was spelt.

        A workbook's text, or an added cell, gets an apostrophe if it would pass for a formula.
        """
        table, width = self.table, len(self.table.header.cells)
        delimiter = delimiter or table.delimiter
        quoting = self._quoting(delimiter)
        same_dialect = (delimiter, quoting) == (table.delimiter, table.quote_style)
        verbatim = table.workbook is None and same_dialect
        decimal_comma = delimiter == ";" and (
            self._has_number(r"-?\d[\d.]*,\d+")
            or not self._has_number(r"-?\d*\.\d+([eE][-+]?\d+)?")
        )
        guarded: list[int] = []

        def spell(value: Cell, row: Row, guard: bool) -> str:
            text = format_cell(value)
            if decimal_comma and isinstance(value, float):
                text = text.replace(".", ",")
            elif not isinstance(value, str) and delimiter == " ":
                return text
            elif guard and isinstance(value, str) and like_a_formula(text):
                text = "'" + text
                guarded.append(row.line)
            return quote(text, delimiter, quoting)

        lines = []
        for row, added in self._all_rows():
            # A lone column's cell may hold a bare delimiter, surplus cells would shift ours, and a
            # quote that was taken literally would pair up with one of ours.
            stray = table.quoting and '"' in row.raw and row.raw.split(delimiter) == row.cells
            short = len(row.cells) < width and delimiter == " "
            fits = len(row.cells) <= width and width > 1 and not (stray or short)
            if verbatim and (fits or not added):
                own = row.raw + delimiter * (width - len(row.cells) if added else 0)
            else:
                cells = map(row.cell, range(width))
                own = delimiter.join(spell(c, row, table.workbook is not None) for c in cells)
            lines.append(delimiter.join([own, *(spell(v, row, True) for v in added or ())]) + "\n")
        if guarded:
            log.warning(
                "%s:%d: %d cell(s) from here on are written after an apostrophe, so that no "
                "spreadsheet takes them for formulas; xlsx and JSON keep them as they are",
                table.source,
                guarded[0],
                len(guarded),
            )
        return "".join(lines)

    def _has_number(self, pattern: str) -> bool:
        """Return whether any cell outside the column of text is written so."""
        matches = re.compile(pattern).fullmatch
        return any(
            matches(cell.strip())
            for row in self.table.rows
            for column, cell in enumerate(row.cells)
            if column != self.text_column
        )

    def _quoting(self, delimiter: str) -> Quoting:
        """Return how to quote the output: as CSV does, unless its readers expect otherwise."""
        table = self.table
        if delimiter == table.delimiter and (delimiter, table.quote_style) in (
            ("\t", "none"),
            (" ", "backslash"),
        ):
            return table.quote_style
        return "double"

    def _all_rows(self) -> list[tuple[Row, Sequence[Cell] | None]]:
        title: list[tuple[Row, Sequence[Cell] | None]] = [(row, None) for row in self.table.title]
        body = zip(self.table.rows, self.values, strict=True)
        header = [(self.table.header, self.columns)] if self.table.header.line else []
        return [*title, *header, *body]


class TableInterrupt(KeyboardInterrupt):
    """Ctrl-C while a table was being scored. In `partial`, unfinished rows have no values."""

    def __init__(self, partial: ExtendedTable, labels: int = 0) -> None:
        """The first `labels` added columns are filled even in unfinished rows."""
        super().__init__()
        self.partial = partial
        rows = (added[labels:] for added in partial.values if added)
        self.finished_rows = sum(any(value is not None for value in row) for row in rows)
