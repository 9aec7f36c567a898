"""Working through a user's table of texts, with progress, failures and Ctrl-C."""

import logging
from collections.abc import Callable, Iterable, Sequence

from treewise.core.progress import Progress
from treewise.tables.extended import ExtendedTable, TableInterrupt, unused_names
from treewise.tables.table import Cell, Table

log = logging.getLogger("treewise")

Outcome = tuple[list[tuple[Cell, ...]], list[str]]
"""The new cells of each row that a text gives, and a message for each thing that went wrong."""
_CHUNK = 500


def extend_by_text(
    table: Table,
    column: str,
    names: Sequence[str],
    measure: Callable[[list[str]], Iterable[Outcome]],
    activity: str,
    quiet: bool,
) -> ExtendedTable:
    """Add the columns `names`. A row is repeated for each that its text gives, or kept with NA."""
    at, columns = table.column(column), unused_names(names, table)
    found: list[list[tuple[Cell, ...]]] = []
    failures: list[str] = []

    def so_far() -> ExtendedTable:
        by_row = [*found, *([] for _ in table.rows[len(found) :])]
        values: list[tuple[Cell, ...] | None] = []
        for row, own in zip(table.rows, by_row, strict=True):
            values.extend(own or [None if row.blank else (None,) * len(columns)])
        counts = [len(own) or 1 for own in by_row]
        repeated = table.repeated(counts) if len(values) > len(counts) else table
        return ExtendedTable(repeated, columns, tuple(values), tuple(failures), at)

    try:
        with Progress(activity, quiet) as progress:
            for start in range(0, len(table.rows), _CHUNK):
                rows = table.rows[start : start + _CHUNK]
                outcomes = measure([row.cell(at) for row in rows])
                for row, (cells, problems) in zip(rows, outcomes, strict=True):
                    found.append(cells)
                    for problem in () if row.blank else problems:
                        failures.append(f"{table.source}:{row.line}: {problem}")
                        log.warning(failures[-1])
                progress.update(len(found) / len(table.rows))
    except KeyboardInterrupt as interrupt:
        raise TableInterrupt(so_far()) from interrupt
    return so_far()
