"""Telling a table's header from a title above it, and from a row of text below it."""

import logging
from collections.abc import Callable, Sequence

from treewise.tables.table import Row, find_column, no_column

log = logging.getLogger("treewise")

HEADER_ROWS = 30
"""How far down the header may stand, beneath a title or notes."""
_TITLE_ROWS = 3


def find_header(
    source: str, candidates: Sequence[Row], name: str, heads_table: Callable[[int], bool]
) -> int:
    """Return which candidate is the header: the first with a cell `name` that is no mere title.

    A row with no other cell is a title only if a wider one also names the column, and
    `heads_table` accepts that one's index.
    """
    named = [k for k, row in enumerate(candidates) if find_column(row.cells, name)]
    if not named:
        filled = (row for row in candidates if row.filled)
        raise no_column(source, max(filled, key=lambda row: row.filled, default=None), name)
    wide = (k for k in named if candidates[k].filled > 1)
    top = candidates[named[0]].line
    return next((k for k in wide if candidates[k].line == top or heads_table(k)), named[0])


def numbered_header(width: int) -> Row:
    """Return the header of a table that has none. It is on no line, and is not written back."""
    return Row(0, [str(number) for number in range(1, width + 1)])


def warn_of_long_title(source: str, title: Sequence[Row], header: Row) -> None:
    """Warn if the header of one column may be just a word in a list that has another, or none."""
    above = title[-_TITLE_ROWS:]
    if header.filled == 1 and [row.filled for row in above] == [1] * _TITLE_ROWS:
        log.warning(
            "%s:%d: this row is taken for the header, so the %d above it are not read; if they "
            "are data, put the column's name on the first line",
            *(source, header.line, len(title)),
        )
