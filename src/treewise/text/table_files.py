"""Opening a table in any of its formats, and writing it back with columns added."""

import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from treewise.core.errors import ConfigError, InputError
from treewise.core.files import STDIN, PathLike, open_bytes, read_lines, replacing, source_name
from treewise.text.delimited import parse_delimited
from treewise.text.table import HEADER_ROWS, Cell, Row, Table, find_header

MISSING = "NA"
_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def read_table(path: str, column: str, encoding: str | None = None) -> Table:
    """Read CSV, TSV or xlsx, whatever the file is called. The header is the row naming `column`."""
    source = source_name(path)
    if path == STDIN or Path(path).is_file():  # a named pipe can be opened only once
        with open_bytes(path) as stream:
            start = stream.peek(4)[:4]
            if start == b"PK\x03\x04":
                return _read_workbook(source, stream.read(), column)
            if start == b"\xd0\xcf\x11\xe0":
                problem = "an old-style or encrypted Excel file"
                raise InputError(source, None, problem, "save it as xlsx or CSV")
    return parse_delimited(source, list(read_lines(path, encoding)), column)


def _open_workbook(source: str, data: bytes, *, values: bool) -> Any:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(io.BytesIO(data), data_only=values, rich_text=not values)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, TypeError, ValueError):
        raise InputError(
            source, None, "not a readable xlsx file", "save it as xlsx or CSV"
        ) from None


def _read_workbook(source: str, data: bytes, column: str) -> Table:
    """Read the first sheet that has the column. Formulas give their stored values."""
    errors = []
    for sheet in _open_workbook(source, data, values=True).worksheets:
        rows = [
            Row(number, ["" if value is None else str(value) for value in values])
            for number, values in enumerate(sheet.iter_rows(values_only=True), 1)
        ]
        try:
            at = find_header(source, rows[:HEADER_ROWS], column)
        except InputError as error:
            errors.append(error)
            continue
        title, header, body = rows[:at], rows[at], rows[at + 1 :]
        return Table(
            source=source, title=title, header=header, rows=body, workbook=data, sheet=sheet.title
        )
    raise errors[0]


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

    def records(self) -> list[dict[str, Cell]]:
        """Return a dictionary for each row that is not empty, ready for a data frame."""
        names = list(enumerate(self.table.header.cells))
        return [
            {name: row.cell(k) for k, name in names} | dict(zip(self.columns, added, strict=True))
            for row, added in zip(self.table.rows, self.values, strict=True)
            if added is not None
        ]

    def write(self, path: PathLike) -> None:
        """Write xlsx, CSV or TSV as the name's ending says; otherwise the table's own format."""
        suffix = Path(path).suffix.lower()
        if suffix in (".xls", ".ods"):
            raise ConfigError(f"{path}: cannot write {suffix}; choose .xlsx, .csv or .tsv")
        delimiter = _DELIMITERS.get(suffix, self.table.delimiter)
        if suffix == ".csv" and self.table.delimiter != "\t":
            delimiter = self.table.delimiter
        data = self._workbook() if suffix == ".xlsx" else self.to_text(delimiter).encode()
        with replacing(Path(path)) as stream:
            stream.write(data)

    def to_text(self, delimiter: str | None = None) -> str:
        """Return delimited text. In the table's own format, every row begins as it was spelt."""
        table, width = self.table, len(self.table.header.cells)
        delimiter = delimiter or table.delimiter
        verbatim = table.workbook is None and delimiter == table.delimiter
        decimal_comma = delimiter == ";" and any(
            re.fullmatch(r"-?\d+,\d+", cell) for row in table.rows for cell in row.cells
        )

        def spell(value: Cell) -> str:
            text = format_cell(value)
            if decimal_comma and isinstance(value, float):
                return text.replace(".", ",")
            if (table.quoting or not verbatim) and re.search(f'["\n\r{delimiter}]', text):
                return '"' + text.replace('"', '""') + '"'
            return text

        lines = []
        for row, added in self._all_rows():
            # A lone column's cell may hold a bare delimiter, surplus cells would shift ours, and a
            # quote that was taken literally would pair up with one of ours.
            stray = table.quoting and '"' in row.raw and row.raw.split(delimiter) == row.cells
            if verbatim and (not added or (len(row.cells) <= width and width > 1 and not stray)):
                own = row.raw + delimiter * (width - len(row.cells) if added else 0)
            else:
                own = delimiter.join(spell(row.cell(k)) for k in range(width))
            lines.append(delimiter.join([own, *map(spell, added or ())]) + "\n")
        return "".join(lines)

    def _all_rows(self) -> list[tuple[Row, Sequence[Cell] | None]]:
        title: list[tuple[Row, Sequence[Cell] | None]] = [(row, None) for row in self.table.title]
        body = zip(self.table.rows, self.values, strict=True)
        return [*title, (self.table.header, self.columns), *body]

    def _workbook(self) -> bytes:
        import openpyxl

        table, width = self.table, len(self.table.header.cells)
        if table.workbook is None:
            book = openpyxl.Workbook()
            sheet = book.active
        else:
            book = _open_workbook(table.source, table.workbook, values=False)
            sheet = book[table.sheet]

        def put(row: int, column: int, value: Cell) -> None:
            if isinstance(value, str):
                cell = sheet.cell(row, column, _NOT_IN_XML.sub("\ufffd", value))
                cell.data_type = "s"  # text, even if it begins with "="
            elif value is not None:
                sheet.cell(row, column, int(value) if isinstance(value, bool) else value)

        for number, (row, added) in enumerate(self._all_rows(), 1):
            for column, text in enumerate(row.cells if table.workbook is None else (), 1):
                put(number, column, text or None)
            for column, value in enumerate(added or (), width + 1):
                put(number, column, value)
        stream = io.BytesIO()
        book.save(stream)
        return stream.getvalue()
