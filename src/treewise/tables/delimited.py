"""Reading CSV, TSV and R's tables, in which a double quote may be syntax or part of a stimulus."""

import csv
import logging
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import repeat

import regex

from treewise.core.errors import InputError, quoted, with_hint
from treewise.core.limits import TABLE_CELLS
from treewise.tables.dialects import Quoting, Record, long_cells, records, split_unquoted
from treewise.tables.header import HEADER_ROWS, find_header, numbered_header
from treewise.tables.joins import doubtful_joins
from treewise.tables.table import Row, Table, find_column, no_column

log = logging.getLogger("treewise")

_DELIMITERS = "\t,;|"
_ENCLOSED = re.compile(r'"[^"]*+(?:""[^"]*+)*+"')
_R_HEADER = re.compile(r'"[^"]*"( +"[^"]*")+ *')
_R_ROW_NAME = re.compile(r'"[^"]*"([\t,;| ])(?:"|NA$)')
_NUMBERED = re.compile(r"\d+([\t,;| ])")
_QUOTING_HINT = "enclose the cell in double quotes and double those inside it, or save it as xlsx"


def parse_delimited(
    source: str, lines: list[str], column: str, delimiter: str | None, quoting: Quoting | None
) -> Table:
    """Read a table whose header names `column`. Unless named, the delimiter is that line's."""
    with long_cells():
        header, found = _find_header(source, lines, column, delimiter, quoting)
        start, width = header.line + header.raw.count("\n"), len(header.cells)
        if width == 1:
            found = delimiter or _after_row_names(source, lines, start)
        whole_lines = not found
        found = found or ("," if re.search(r"(?i)\.csv(\.gz)?$", source) else "\t")
        _check_cells(source, lines, "" if whole_lines else found, width)
        body = _Body(source, lines, start, header, found, whole_lines)
        chosen = quoting or body.find_quoting()
        header, rows = body.fit(body.rows(chosen, named=quoting is not None))
        above = enumerate(lines[: header.line - 1], 1)
        title = [Row(k, _split(line, found), line) for k, line in above]
    return Table(
        source=source, title=title, header=header, rows=rows, delimiter=found, quote_style=chosen
    )


def parse_headless(
    source: str, lines: list[str], column: str, delimiter: str | None, quoting: Quoting | None
) -> Table:
    """Read a table that has no header. Unless named, the delimiter is one that most rows have."""
    top = [line for line in lines[:HEADER_ROWS] if line.strip()]
    # A mark that always has a space after it is punctuation, unless a later column is asked for.
    common = (m for m in "\t;|," if 2 * sum(s.count(m) > s.count(m + " ") for s in top) > len(top))
    found = delimiter or next(common, "")
    if top and not found and column.isdecimal() and column != "1":
        found = next((m for m in ";|" if 2 * sum(m in s for s in top) > len(top)), "")
        if not found:
            hint = "name what separates the columns, as in --delimiter comma"
            raise no_column(source, numbered_header(1), column, hint)
    _check_cells(source, lines, found, 1)
    with long_cells():
        width = max((len(_split(line, found)) for line in lines), default=1) if found else 1
        _check_cells(source, lines, found, width)
        body = _Body(source, lines, 0, numbered_header(width), found or "\t", not found)
        chosen = quoting or body.find_quoting()
        rows = body.rows(chosen, named=quoting is not None)
    header = numbered_header(max((len(row.cells) for row in rows), default=1))
    return Table(
        source=source,
        title=[],
        header=header,
        rows=rows,
        delimiter=body.delimiter,
        quote_style=chosen,
    )


def _check_cells(source: str, lines: list[str], delimiters: str, width: int) -> None:
    """Refuse too many cells before any is made. Short rows are filled out when they are written."""
    marks = sum(sum(map(str.count, lines, repeat(delimiter))) for delimiter in delimiters)
    if max(marks, width * len(lines)) > TABLE_CELLS.value:
        raise TABLE_CELLS.error(source, None, "the table has more than {} cells")


def _find_header(
    source: str, lines: list[str], column: str, delimiter: str | None, quoting: Quoting | None
) -> tuple[Row, str]:
    _check_cells(source, lines[: 2 * HEADER_ROWS], delimiter or _DELIMITERS, 0)
    readings = []
    for number, line in enumerate(lines[:HEADER_ROWS], 1):
        marks = delimiter or (" " if _R_HEADER.fullmatch(line) else _DELIMITERS)
        for mark in sorted(marks, key=line.count, reverse=True):
            row = _header_candidate(lines, number, mark, quoting)
            below_text = not delimiter and any(map(str.strip, lines[: number - 1]))
            if not (below_text and _like_prose(row, mark) and not _has_rows(lines, row, mark)):
                readings.append((row, mark))

    def heads_table(index: int) -> bool:
        row, mark = readings[index]
        if delimiter or mark == "\t":
            return True
        if not _has_rows(lines, row, mark):
            return False
        prose = _like_prose(row, mark)
        log.warning(
            "%s:%d: this row also names the column, and is read as %s; if that is wrong, pass "
            "--delimiter %s",
            source,
            row.line,
            "text" if prose else "the header",
            repr(mark) if prose else "tab",
        )
        return not prose

    try:
        return readings[find_header(source, [row for row, _ in readings], column, heads_table)]
    except InputError as error:
        if not any(
            len(row.cells) == 1 and find_column(regex.split(r"\W+", row.raw), column)
            for row, _ in readings
            if row.line == error.line
        ):
            raise
        hint = f"{error.hint}\nhint: name what separates the columns, as in --delimiter space"
        raise with_hint(error, hint) from None


def _like_prose(row: Row, delimiter: str) -> bool:
    """Return whether the marks that split a row could all be a sentence's punctuation."""
    return delimiter in ",;" and row.raw.count(delimiter + " ") >= len(row.cells) - 1 > 0


def _has_rows(lines: list[str], header: Row, delimiter: str) -> bool:
    """Return whether most of the lines just under a header have its delimiter too."""
    start = header.line + header.raw.count("\n")
    below = [line for line in lines[start : start + HEADER_ROWS] if line.strip()]
    return 2 * sum(delimiter in line for line in below) > len(below)


def _header_candidate(
    lines: list[str], number: int, delimiter: str, quoting: Quoting | None
) -> Row:
    """Return the record that starts on a line; a quoted cell may take it over several."""
    following = lines[number - 1 : number - 1 + HEADER_ROWS]
    if quoting == "none":
        return Row(number, split_unquoted(following[0], delimiter), following[0])
    styles: list[Quoting] = [quoting] if quoting else ["double", "backslash"]
    for style in styles:
        with suppress(csv.Error):
            cells, used = next(records(following, 0, delimiter, style))
            if used == 1 or len(cells) > 1:
                return Row(number, cells, "\n".join(following[:used]))
    return Row(number, _split(following[0], delimiter), following[0])


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return line.split(delimiter)


def _after_row_names(source: str, lines: list[str], start: int) -> str:
    """Return what follows the row names under a header of one name, or "" if there are none."""
    filled = [line for line in lines[start : start + HEADER_ROWS] if line.strip()]
    if not filled:
        return ""
    if lines[start - 1].startswith('"') and (name := _R_ROW_NAME.match(filled[0])):
        return name[1]
    if all("\t" in line.strip() for line in filled):
        return "\t"
    if all(map(_NUMBERED.match, filled)):
        log.warning(
            "%s:%d: the number that starts each row is read as text; if these are R's row names, "
            "name the mark after them with --delimiter",
            source,
            start + 1,
        )
    return ""


def _pair_up(lines: list[str]) -> bool:
    """Return whether the quotes in some lines of a TSV could all be enclosing cells."""
    try:
        return bool(list(records(lines, 0, "\t", "double")))
    except csv.Error:
        return False


@dataclass(frozen=True, slots=True)
class _Body:
    """The lines under a header, which begin at `lines[start]`."""

    source: str
    lines: list[str]
    start: int
    header: Row
    delimiter: str
    whole_lines: bool
    """Whether there is one column, so that a delimiter in a line is text."""

    def find_quoting(self) -> Quoting:
        """Return the quoting under which the table is well formed, warning if two would do."""
        marked = [k for k in range(self.start, len(self.lines)) if '"' in self.lines[k]]
        escaped = next((k for k in marked if '\\"' in self.lines[k]), None)
        if escaped is not None and (surplus := self._surplus("backslash")) <= 1:
            if surplus < self._surplus("double"):
                return "backslash"
            self._warn(escaped, "the backslash before a quote is read as text", "backslash")
        if self.delimiter != "\t" or '"' in self.header.raw:
            return "double"
        return self._quoting_of_tabs(marked)

    def _quoting_of_tabs(self, marked: list[int]) -> Quoting:
        """Tell a spreadsheet's quoting from the quotation marks of a story.

        A spreadsheet encloses every cell that holds a quote, a line break or a comma.
        """
        cells = [(k, cell) for k in marked for cell in self.lines[k].split("\t") if '"' in cell]
        first = next((k for k, cell in cells if cell.startswith('"')), None)
        if first is None:
            return "none"
        body, texts = self.lines[self.start :], [cell for _, cell in cells]
        enclosed = all(map(_ENCLOSED.fullmatch, texts))
        doubled = any('""' in text for text in texts)
        if enclosed and doubled:
            return "double"
        if not self._could_be_rows(body):
            width = len(self.header.cells)
            with suppress(csv.Error):
                rows = [row for row, _ in records(body, 0, "\t", "double") if "".join(row).strip()]
                swallows = any("\n" in cell and "\t" in cell for row in rows for cell in row)
                too_wide = any(line.rstrip().count("\t") >= width for line in body)
                if all(len(row) == width for row in rows) and (doubled or too_wide or not swallows):
                    return "double"
        if enclosed and texts == [c for line in body for c in line.split("\t") if "," in c]:
            self._warn(first, "the quotes round cells are taken to be a spreadsheet's", "none")
            return "double"
        if set(texts) != {'"'} and _pair_up([self.lines[k] for k in marked]):  # " alone is a token
            self._warn(first, "the quotes are read as part of the text", "double")
        return "none"

    def _surplus(self, quoting: Quoting) -> float:
        """Return the most cells that a row has beyond the header; infinity if a quote is stray."""
        width = len(self.header.cells)
        try:
            found = records(self.lines, self.start, self.delimiter, quoting)
            wide = (cells for cells, _ in found if len(cells) > width)
            extra = [len(cells) - width for cells in wide if "".join(cells[width:]).strip()]
        except csv.Error:
            return math.inf
        return max(extra, default=0)

    def _unquoted(self, line: str) -> list[str]:
        return [line] if self.whole_lines else split_unquoted(line, self.delimiter)

    def _could_be_rows(self, lines: list[str]) -> bool:
        width = len(self.header.cells)
        unlike = (line for line in lines if line.count(self.delimiter) != width - 1)
        return all(len(self._unquoted(line)) == width for line in unlike if line.strip())

    def _warn(self, index: int, reading: str, other: Quoting) -> None:
        message = "%s:%d: %s; if that is wrong, pass --quoting %s"
        log.warning(message, self.source, index + 1, reading, other)

    def rows(self, quoting: Quoting, named: bool) -> list[Row]:
        """Return the records. If the quoting was not `named`, a quote that is left open is text."""
        lines, at, rows = self.lines, self.start, []
        strays = list[int]()
        reader, reader_at = records(lines, at, self.delimiter, quoting), at
        while at < len(lines):
            line, end = lines[at], at + 1
            if quoting == "none" or '"' not in line or (self.whole_lines and line[0] != '"'):
                rows.append(Row(end, self._unquoted(line), line))
                at = end
                continue
            if reader_at != at:  # one reader serves a whole run of quoted rows
                reader = records(lines, at, self.delimiter, quoting)
            if record := self._next_record(reader):
                cells, end = record
                reader_at = end
                line = "\n".join(lines[at:end])
            elif not named and self._could_be_rows([line]):
                cells = self._unquoted(line)
                strays.append(at)
            else:
                problem = "a stray double quote: it opens a cell that is not properly closed"
                hint = f"{_QUOTING_HINT}; or name another --quoting: double, backslash or none"
                raise InputError(self.source, at + 1, problem, hint)
            rows.append(Row(at + 1, cells, line))
            at = end
        if strays:
            log.warning(
                "%s:%d: quotes that do not enclose a cell are read as text, in %d row(s) from "
                "here; if all quotes are text, pass --quoting none",
                self.source,
                strays[0] + 1,
                len(strays),
            )
        if not named and (joins := doubtful_joins(self.header, rows, self.delimiter)):
            reading = f"quotes join lines that could each be a row, in {len(joins)} place(s)"
            self._warn(joins[0].line - 1, f"{reading} from here", "none")
        return rows

    def _next_record(self, reader: Iterator[Record]) -> Record | None:
        """Return the next record, or None if a quote in it is stray."""
        try:
            cells, end = next(reader)
        except csv.Error:
            return None
        after = self.delimiter.join(["", *cells[1:]])
        return None if self.whole_lines and after.strip() else (cells, end)

    def fit(self, rows: list[Row]) -> tuple[Row, list[Row]]:
        """Refuse a row wider than the header, unless the header only lacks R's row names."""
        header, width = self.header, len(self.header.cells)
        wide = [r for r in rows if len(r.cells) > width and "".join(r.cells[width:]).strip()]
        if not wide:
            return header, rows
        filled = [row for row in rows if not row.blank]
        one_more = all(len(row.cells) == width + 1 for row in filled)
        if one_more and len({row.cells[0] for row in filled}) == len(filled):
            from_r = all(row.raw.startswith('"') for row in (header, *filled))
            if from_r or width == 1 or self.delimiter in "\t ":  # a bare comma may be prose
                if not from_r:
                    log.warning(
                        "%s:%d: each row has a cell more than the header, so the first, here %s, "
                        "is taken for R's row name; if it is not, give every column a name",
                        self.source,
                        filled[0].line,
                        quoted(filled[0].cells[0]),
                    )
                unnamed = '""' if from_r or self.delimiter == " " else ""
                raw = unnamed + self.delimiter + header.raw
                return replace(header, cells=["", *header.cells], raw=raw), rows
        count = len(wide[0].cells)
        problem = f"{count} cells, but the header on line {header.line} has {width}"
        hint = f"if a cell holds {self.delimiter!r}, {_QUOTING_HINT}"
        if wide[0] is filled[0] and count == width + 1:
            hint += "; from R, write the table with row.names = FALSE"
        raise InputError(self.source, wide[0].line, problem, hint)
