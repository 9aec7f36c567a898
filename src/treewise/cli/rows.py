"""Writing a table of treewise's own rows. As text, it is written a row at a time."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

from treewise.cli.output import check_output, open_output, to_json, write_table
from treewise.tables.dialects import quote
from treewise.tables.extended import ExtendedTable, format_cell, like_a_formula
from treewise.tables.table import Cell, Row, Table

log = logging.getLogger("treewise")

RowFormat = Literal["tsv", "csv", "json"]
ROW_FORMATS = ("tsv", "csv", "json", "xlsx")


def write_rows(
    columns: Sequence[str],
    rows: Iterable[Mapping[str, Cell]],
    format: str,
    output: str | None,
    inputs: Sequence[str],
) -> None:
    """Write rows as one of `ROW_FORMATS`. JSON has an object a line."""
    if format != "xlsx":
        with open_output(output, inputs) as emit:
            delimiter = "," if format == "csv" else "\t"
            lines = map(to_json, rows) if format == "json" else _lines(columns, rows, delimiter)
            emit(list(lines) if isinstance(rows, list) else lines)
        return
    check_output(output, inputs)
    values = tuple(tuple(row[name] for name in columns) for row in rows)
    empty = [Row(line, []) for line in range(2, len(values) + 2)]
    table = Table(source=str(output), title=[], header=Row(1, []), rows=empty)
    write_table(ExtendedTable(table, tuple(columns), values), format, output)


def _lines(
    columns: Sequence[str], rows: Iterable[Mapping[str, Cell]], delimiter: str
) -> Iterator[str]:
    guarded = 0

    def spell(value: Cell) -> str:
        nonlocal guarded
        text = format_cell(value)
        if isinstance(value, str) and like_a_formula(text):
            text, guarded = f"'{text}", guarded + 1
        return quote(text, delimiter, "double")

    yield delimiter.join(map(spell, columns))
    for row in rows:
        yield delimiter.join(spell(row[name]) for name in columns)
    if guarded:
        log.warning(
            "%d cell(s) are written after an apostrophe, so that no spreadsheet takes them for "
            "formulas; xlsx and JSON keep them as they are",
            guarded,
        )
