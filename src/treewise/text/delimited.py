"""Reading CSV and TSV, in which a double quote may be syntax or part of a stimulus."""

import csv
import re
from itertools import islice
from typing import NoReturn

from treewise.core.errors import InputError
from treewise.core.limits import LINE_LENGTH
from treewise.text.table import HEADER_ROWS, Row, Table, find_header

_DELIMITERS = "\t,;|"
_ENCLOSED = re.compile(r'"(?:[^"]|"")*"')
_QUOTING_HINT = "enclose the cell in double quotes and double those inside it, or save it as xlsx"


def parse_delimited(source: str, lines: list[str], column: str) -> Table:
    """Read a table whose header names `column`. That line also shows what the delimiter is."""
    csv.field_size_limit(max(csv.field_size_limit(), min(LINE_LENGTH.value, 2**31 - 1)))
    readings = [
        (Row(number, _split(line, delimiter), line), delimiter)
        for number, line in enumerate(lines[:HEADER_ROWS], 1)
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True)
    ]
    header, delimiter = readings[find_header(source, [row for row, _ in readings], column)]
    body = lines[header.line :]
    if len(header.cells) == 1:
        delimiter = "," if re.search(r"(?i)\.csv(\.gz)?$", source) else "\t"
    quoting = delimiter != "\t" or '"' in header.raw or _quoted_tabs(body)

    rows, width, at = [], len(header.cells), header.line
    while at < len(lines):
        if quoting:
            cells, used = _record(source, lines, at, delimiter, width)
        else:
            cells, used = _literally(lines[at], delimiter, width), 1
        if any(cell.strip() for cell in cells[width:]):
            problem = f"{len(cells)} cells, but the header on line {header.line} has {width}"
            raise InputError(
                source, at + 1, problem, f"if a cell holds {delimiter!r}, {_QUOTING_HINT}"
            )
        rows.append(Row(at + 1, cells, "\n".join(lines[at : at + used])))
        at += used
    title = [
        Row(k, _split(line, delimiter), line) for k, line in enumerate(lines[: header.line - 1], 1)
    ]
    return Table(
        source=source, title=title, header=header, rows=rows, delimiter=delimiter, quoting=quoting
    )


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return line.split(delimiter)


def _literally(line: str, delimiter: str, width: int) -> list[str]:
    return [line] if width == 1 else line.split(delimiter)


def _quoted_tabs(lines: list[str]) -> bool:
    """Tell a spreadsheet's quoting from the quotation marks of a story.

    A spreadsheet encloses every cell that holds a quote, and encloses no cell without cause.
    """
    cells = [cell for line in lines for cell in line.split("\t")]
    marked = [cell for cell in cells if '"' in cell]
    if not marked or not all(map(_ENCLOSED.fullmatch, marked)):
        return False
    doubled = any('""' in cell for cell in marked)
    return doubled or marked == [cell for cell in cells if "," in cell]


def _record(
    source: str, lines: list[str], at: int, delimiter: str, width: int
) -> tuple[list[str], int]:
    """Return the cells of the record that starts at `lines[at]`, and how many lines it takes."""

    def refuse(problem: str) -> NoReturn:
        raise InputError(source, at + 1, f"a stray double quote: {problem}", _QUOTING_HINT)

    plain = _literally(lines[at], delimiter, width)
    if '"' not in lines[at] or (width == 1 and not lines[at].startswith('"')):
        return plain, 1
    rest = (lines[k] + "\n" for k in range(at, len(lines)))
    reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error:
        if len(plain) != width:
            refuse("it opens a cell that is not properly closed")
        return plain, 1
    used = reader.line_num
    if used > 1 and all(
        len(_literally(line, delimiter, width)) == width for line in islice(lines, at, at + used)
    ):
        refuse(f"it would join this row with those down to line {at + used}")
    return (plain if width == 1 and len(cells) > 1 else cells), used
