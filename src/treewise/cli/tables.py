"""What the commands that take tables share: three options, and keeping the rows that are done."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from treewise.cli.groups import TABLES
from treewise.cli.output import write_table
from treewise.cli.shared import SOME_FAILED
from treewise.core.files import STDIN
from treewise.tables.dialects import Quoting
from treewise.tables.extended import ExtendedTable, TableInterrupt

_DELIMITER = (
    "What separates the columns: tab, comma, semicolon, bar, space or a punctuation mark. By "
    "default, it is detected from the header."
)
_SHEET = "The sheet of an xlsx file. By default, the active or first one that has the column."
_QUOTING = (
    "How a quote is written inside a quoted cell: doubled, as in CSV, or after a backslash, as by "
    "R's write.table. With none, all quotes are ordinary text. By default, it is detected."
)
DelimiterOption = Annotated[str | None, Parameter(group=TABLES, help=_DELIMITER)]
SheetOption = Annotated[str | None, Parameter(group=TABLES, help=_SHEET)]
QuotingOption = Annotated[Quoting | None, Parameter(group=TABLES, help=_QUOTING)]


def score_and_write(score: Callable[[], ExtendedTable], format: str, output: str | None) -> int:
    """Write the table that `score` returns, and return the exit status.

    After an interrupt, the finished rows go to a file beside `output`.
    """
    try:
        table = score()
    except TableInterrupt as stop:
        interrupt = stop.__cause__ or stop
        if done := stop.finished_rows:
            kept = _partial_name(output)
            write_table(stop.partial, format, kept)
            place = "standard output" if kept in (None, STDIN) else kept
            interrupt.add_note(f"{done:,} finished row(s) are in {place}, and the rest have NA")
        raise interrupt from None
    write_table(table, format, output)
    return SOME_FAILED if table.failures else 0


def _partial_name(output: str | None) -> str | None:
    """Return an unused name such as out.partial.csv. A stream or a device stands for itself."""
    path = Path(output or STDIN)
    if output in (None, STDIN) or (path.exists() and not path.is_file()):
        return output
    plain = Path(path.stem) if path.suffix.lower() == ".gz" else path
    ending = path.name.removeprefix(plain.stem)
    marks = (".partial" if k == 1 else f".partial-{k}" for k in count(1))
    names = (path.with_name(plain.stem + mark + ending) for mark in marks)
    return str(next(name for name in names if not name.exists()))
