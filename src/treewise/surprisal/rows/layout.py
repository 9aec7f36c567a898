"""How a table is read. These fields are also the table flags of `treewise surprisal`."""

from dataclasses import dataclass

from treewise.core.files import PathLike
from treewise.core.options import refuse_unused
from treewise.core.settings import check_count
from treewise.tables.dialects import Quoting
from treewise.tables.files import read_table
from treewise.tables.table import Table


@dataclass(frozen=True, kw_only=True)
class TableLayout:
    """Where a table has its text, and which of its words get values."""

    column: str | None = None
    """The column that holds the text: a word, a region or a sentence a row."""
    group: tuple[str, ...] = ()
    """The column that marks the rows of one story or sentence. Repeat it for several."""
    position: str | None = None
    """The column of numbers that puts a group's rows in reading order."""
    no_split: bool = False
    """Take each group as exactly one sentence."""
    by_word: bool = False
    """Repeat each row for each of its words."""
    target: str | None = None
    """The column that gives the position of one word in the row's text. The measures are then that
    word's; with --by-word, each word gets its distance from it."""
    target_base: int | None = None
    """The number that the --target column gives to the first word: 1 (if unset) or 0."""
    spillover: int | None = None
    """Merge this many words after the target with it; with --by-word, keep only the target and
    these words."""
    sheet: str | None = None
    """The sheet of an xlsx file (the active or first one with the column if unset)."""
    delimiter: str | None = None
    quoting: Quoting | None = None
    positions: bool = False
    """Also add each row's sentence_id, and its token_id within that sentence."""

    def read(self, path: PathLike, encoding: str | None) -> Table:
        """Check the fields, and read a table."""
        check_count("target_base", self.target_base, 0, 1)
        check_count("spillover", self.spillover, 0)
        if self.target is None:
            where = "without --target COLUMN"
            refuse_unused(where, target_base=self.target_base, spillover=self.spillover)
        return read_table(
            path,
            self.column or "",
            encoding,
            self.sheet,
            delimiter=self.delimiter,
            quoting=self.quoting,
        )
