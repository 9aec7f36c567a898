"""Reading xlsx and xlsm workbooks."""

import io
import logging
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time, timedelta
from functools import partial
from typing import Any
from xml.etree import ElementTree

import openpyxl
from openpyxl.reader.strings import read_string_table
from openpyxl.utils import coordinate_to_tuple, get_column_letter

from treewise.core.errors import ConfigError, InputError, quoted
from treewise.core.limits import FILE_LENGTH, FILE_ROWS, TABLE_CELLS
from treewise.tables.header import HEADER_ROWS, find_header, numbered_header
from treewise.tables.table import Row, Table, find_column

log = logging.getLogger("treewise")

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s/>]")
_AS_TYPED = {int: ("General", "@", "0"), float: ("General", "@")}
"""The formats that show a number as it is read."""
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError,
    AttributeError, LookupError, OverflowError, TypeError, ValueError,
)  # fmt: skip
"""What zipfile and openpyxl raise on a damaged archive or its XML."""
_TOO_MANY_CELLS = "the sheet has more than {} cells, counting empty ones"
_STRAY_CELL = "delete any stray cell far below or beside the table"


def read_workbook(
    source: str, data: bytes, column: str, sheet: str | None, text: str, headed: bool
) -> Table:
    """Read the named sheet, or else the active or first one that has the column.

    The column `text` is checked for words that the spreadsheet has turned into something else.
    """
    try:
        if len(data) > FILE_LENGTH.value or _unpacked_bytes(data) > FILE_LENGTH.value:
            raise FILE_LENGTH.error(source, None, "the workbook unpacks to more than {} bytes")
        with warnings.catch_warnings(action="ignore"):
            book = _open(data)
            chosen, at = _find_sheet(source, book, column if headed else None, sheet)
            top = _rows(_cells(source, chosen, max(1, at + 1)), 0)
            header = top[at] if headed else numbered_header(len(top[0].cells) if top else 0)
            watched = find_column(header.cells, text)[:1]
            values, changes = list[Sequence[Any]](), dict[int, str]()
            for number, row in enumerate(_iter_rows(source, chosen, None, False), 1):
                values.append([cell.value for cell in row])
                for k in watched:
                    if number > header.line and k < len(row) and (change := _change(row[k])):
                        changes[number] = change
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                formulas = _find_formulas(archive.read(chosen._worksheet_path))
    except ConfigError:
        raise
    except _DAMAGE:
        problem = "not a readable xlsx file"
        raise InputError(source, None, problem, "save it as xlsx or CSV") from None
    used = [(0, 0), *formulas, *_filled(values)]
    width = max(column for _, column in used)
    del values[max(line for line, _ in used) :]  # formatting can run to the sheet's end
    if width * len(values) > TABLE_CELLS.value:
        raise TABLE_CELLS.error(source, None, _TOO_MANY_CELLS, _STRAY_CELL)
    rows = _rows(values, width)
    table = Table(
        source=source,
        title=rows[: max(0, at)],
        header=rows[at] if headed else numbered_header(width),
        rows=rows[at + 1 :],
        workbook=data,
        sheet=chosen.title,
        sheet_file=chosen._worksheet_path,
    )
    table.column(column)
    for number, change in changes.items():
        log.warning("%s:%d: %s; format it as text and type it again", source, number, change)
    _warn_of_unstored(source, [cell for cell, stored in formulas.items() if not stored])
    return table


def typed_cells(table: Table) -> dict[tuple[int, int], tuple[Any, str]]:
    """Return the value and number format of each cell but text, by row and column from 1."""
    if table.workbook is None:
        return {}
    with warnings.catch_warnings(action="ignore"):
        sheet = _open(table.workbook)[table.sheet]
        return {
            (line, column): (cell.value, cell.number_format)
            for line, row in enumerate(_iter_rows(table.source, sheet, None, False), 1)
            for column, cell in enumerate(row, 1)
            if not isinstance(cell.value, str | None)
        }


def _open(data: bytes) -> Any:
    """Open a workbook, leaving the escapes in its text for `_text` to undo.

    openpyxl drops the escape of an underscore, which would turn the text after it into an escape.
    It passes over one in lower case.
    """
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if name.endswith("sharedStrings.xml") and b"_x005F_" in (xml := archive.read(name)):
                strings = read_string_table(io.BytesIO(xml.replace(b"_x005F_", b"_x005f_")))
                for sheet in book.worksheets:
                    sheet._shared_strings = strings
    return book


def _unpacked_bytes(data: bytes) -> int:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return sum(entry.file_size for entry in archive.infolist())


def _find_sheet(source: str, book: Any, column: str | None, name: str | None) -> tuple[Any, int]:
    """Return a sheet, and which of its rows is the header: -1 with no `column`."""
    sheets = [sheet for sheet in book.worksheets if name in (None, sheet.title)]
    if not sheets:
        hint = "the sheets are " + ", ".join(map(quoted, book.sheetnames))
        raise InputError(source, None, f"no sheet is named {quoted(name or '')}", hint)
    found, errors = [], []
    for sheet in sorted(sheets, key=lambda sheet: sheet is not book.active):
        if column is None:
            return sheet, -1
        top = _rows(_cells(source, sheet, HEADER_ROWS), 0)
        try:
            found.append((sheet, find_header(source, top, column, partial(_has_rows, top))))
        except InputError as error:
            errors.append(error)
    if not found:
        raise next((error for error in errors if error.line), errors[0])
    if len(found) > 1:
        message = "%s: several sheets have the column; only %s is read (see --sheet)"
        log.warning(message, source, quoted(found[0][0].title))
    return found[0]


def _has_rows(rows: list[Row], header: int) -> bool:
    """Return whether most rows under a header have several cells, unlike a list with notes."""
    below = [row for row in rows[header + 1 :] if not row.blank]
    return 2 * sum(row.filled > 1 for row in below) > len(below)


def _cells(source: str, sheet: Any, most_rows: int) -> list[Sequence[Any]]:
    return list(_iter_rows(source, sheet, most_rows, True))


def _iter_rows(
    source: str, sheet: Any, most_rows: int | None, values_only: bool
) -> Iterator[Sequence[Any]]:
    sheet.reset_dimensions()  # some programs record a wrong size
    room, row_limit = TABLE_CELLS.value, FILE_ROWS.value
    for above, row in enumerate(sheet.iter_rows(max_row=most_rows, values_only=values_only)):
        if (room := room - len(row)) < 0:
            raise TABLE_CELLS.error(source, None, _TOO_MANY_CELLS, _STRAY_CELL)
        if above == row_limit:
            raise FILE_ROWS.error(source, None, "the sheet has more than {} rows", _STRAY_CELL)
        yield row


def _rows(values: Iterable[Sequence[Any]], width: int) -> list[Row]:
    """Return rows of text, each `width` cells wide unless that is 0."""
    return [
        Row(number, [*map(_text, row), *[""] * (width - len(row))][: width or None])
        for number, row in enumerate(values, 1)
    ]


def _text(value: Any) -> str:
    if isinstance(value, str):
        if "_x" not in value:
            return value
        units = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value)
        return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(value).upper() if isinstance(value, bool) else str(value)


def _change(cell: Any) -> str:
    """Say how a cell differs from the word that was typed into it, if it does."""
    value = cell.value
    if isinstance(value, bool | datetime | time | timedelta) or cell.data_type == "e":
        return f"the spreadsheet has turned a word into {_text(value)}"
    if isinstance(value, int | float) and cell.number_format not in _AS_TYPED[type(value)]:
        shown = quoted(cell.number_format)
        return f"the cell is read as {value}, not as its number format {shown} shows it"
    return ""


def _filled(values: list[Sequence[Any]]) -> Iterator[tuple[int, int]]:
    """Yield the row and column, from 1, of each row's last value."""
    for line, row in enumerate(values, 1):
        if columns := [k for k, value in enumerate(row, 1) if value is not None]:
            yield line, columns[-1]


def _find_formulas(xml: bytes) -> dict[tuple[int, int], bool]:
    """Return whether the file holds each formula's result, by row and column from 1.

    openpyxl gives None both for no result and for "", as from =IF(A2>1, "x", "").
    """
    found, line = {}, 0
    for row in ElementTree.fromstring(xml).iterfind(".//{*}row") if _FORMULA.search(xml) else ():
        line, column = int(float(row.get("r", line + 1))), 0
        for cell in row:
            column = coordinate_to_tuple(name)[1] if (name := cell.get("r")) else column + 1
            parts = {part.tag.rpartition("}")[2]: part.text for part in cell}
            if "f" in parts:
                is_text = cell.get("t") == "str" and "v" in parts
                found[line, column] = bool(parts.get("v")) or "is" in parts or is_text
    return found


def _warn_of_unstored(source: str, cells: list[tuple[int, int]]) -> None:
    """Warn once for each column."""
    by_column: dict[int, list[int]] = {}
    for row, column in cells:
        by_column.setdefault(column, []).append(row)
    for column, rows in by_column.items():
        log.warning(
            "%s:%d: a formula with no stored value is read as empty, in %d cell(s) of column %s "
            "from here; open the file in a spreadsheet and save it",
            *(source, rows[0], len(rows), get_column_letter(column)),
        )
