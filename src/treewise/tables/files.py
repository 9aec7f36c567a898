"""Opening a table in any of its formats."""

import codecs
import os
from dataclasses import replace
from pathlib import Path

from treewise.core.errors import ConfigError, InputError
from treewise.core.files import (
    STDIN,
    PathLike,
    find_files,
    open_bytes,
    read_all_lines,
    source_name,
)
from treewise.core.limits import FILE_LENGTH
from treewise.core.settings import check_choice
from treewise.tables.delimited import parse_delimited, parse_headless
from treewise.tables.dialects import Quoting, choose_delimiter
from treewise.tables.header import warn_of_long_title
from treewise.tables.stray_rows import warn_of_stray_rows
from treewise.tables.table import Table

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def read_table(
    path: PathLike,
    column: str,
    encoding: str | None = None,
    sheet: str | None = None,
    *,
    delimiter: str | None = None,
    quoting: Quoting | None = None,
    text: str | None = None,
    header: bool = True,
) -> Table:
    """Read delimited text or a workbook, whatever the file is called.

    Args:
        column: A name by which the header is known.
        text: The column of words, if that is not `column`.
        header: If false, every row is data, and the columns are named by number, from 1.
    """
    if len(find_files(path)) != 1 or os.path.isdir(path):
        raise InputError(os.fspath(path), None, "a folder; name one table")
    if delimiter is not None:
        delimiter = choose_delimiter(delimiter)
    if quoting is not None:
        check_choice("quoting", quoting, Quoting)
    path = os.fspath(path)
    source, start, data = source_name(path), b"", b""
    if path == STDIN or Path(path).is_file():  # a named pipe can be opened only once
        with open_bytes(path) as stream:
            start = stream.peek(4)[:4]
            if start == b"PK\x03\x04":
                data = stream.read(FILE_LENGTH.value + 1)
    if data:
        from treewise.tables.workbook import read_workbook

        table = read_workbook(source, data, column, sheet, text or column, header)
        table = replace(table, needs_mark=True)
    elif start == b"\xd0\xcf\x11\xe0":
        problem = "an old-style or encrypted Excel file"
        raise InputError(source, None, problem, "save it as xlsx or CSV")
    elif sheet is not None:
        raise ConfigError(f"{source} is not an xlsx file, so it has no sheets")
    else:
        lines = read_all_lines(path, encoding)
        if header:
            table = parse_delimited(source, lines, column, delimiter, quoting)
        else:
            table = parse_headless(source, lines, column, delimiter, quoting)
        other_encoding = encoding is not None and codecs.lookup(encoding).name != "utf-8"
        table = replace(table, needs_mark=other_encoding or start.startswith(_MARKS))
    warn_of_long_title(source, table.title, table.header)
    warn_of_stray_rows(table)
    return table
