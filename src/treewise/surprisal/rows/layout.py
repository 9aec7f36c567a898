"""How a table is read. These fields are also the table flags of `treewise surprisal`."""

from dataclasses import dataclass

from treewise.core.errors import ConfigError
from treewise.core.files import PathLike
from treewise.core.options import refuse_unused
from treewise.core.settings import check_count
from treewise.tables.dialects import Quoting
from treewise.tables.files import read_table
from treewise.tables.table import Table

MOST_LAGS = 20


@dataclass(frozen=True, kw_only=True)
class TableLayout:
    """Where a table has its text, and which of its words get values."""

    column: str | None = None
    """The column that holds the text: a word, a region or a sentence in each row."""
    group: tuple[str, ...] = ()
    """The column that says which story or item a row belongs to. Repeat it for several columns."""
    position: str | None = None
    """The column of numbers that puts a group's rows in reading order."""
    texts: str | None = None
    """The full texts that participants saw, for a table that omits some words: a table with the
    --group columns and the text, or a text file if there is no --group."""
    allow_gaps: bool = False
    """Without --texts, accept a table in which a word is missing. The rest of that sentence gets
    NA."""
    absent_regions: bool = False
    """Treat a skipped position as a region that this condition does not have, not as a missing
    word."""
    sentence: str | None = None
    """The column that says which sentence of a text a row belongs to."""
    prefix: str | None = None
    """The column of the words that come before each row's text, as in cloze and ERP items."""
    region_mark: str | None = None
    """What separates the regions in a cell, such as * or /. Each region gets a row."""
    lags: int | None = None
    """Also add each measure of this many earlier words or regions, as NAME_lag1 and so on."""
    no_split: bool = False
    """Treat each group as exactly one sentence."""
    by_word: bool = False
    """Repeat each row for each of its words."""
    target: str | None = None
    """The column that gives the position of a critical word in the row's text. The row then gets
    that word's measures. With --by-word, each word gets its distance from it instead."""
    target_base: int | None = None
    """The position of the first word in the --target column: 1 (the default) or 0."""
    spillover: int | None = None
    """Include this many following words in the measures of the --target word. With --by-word,
    keep only the target and these words."""
    no_header: bool = False
    """The table has no header. Name its columns by number, from 1."""
    sheet: str | None = None
    """The sheet of an xlsx file. By default, the active or first one that has the column."""
    delimiter: str | None = None
    quoting: Quoting | None = None
    positions: bool = False
    """Also add each row's sentence_id, and its token_id within that sentence."""

    def check(self) -> None:
        """Refuse values out of range, and fields that cannot apply together."""
        check_count("lags", self.lags, 0, MOST_LAGS)
        if self.region_mark == "":
            raise ConfigError("--region-mark (region_mark=) is empty; give a mark such as '*'")
        if self.prefix is not None:
            refuse_unused(
                "with --prefix, which gives each row a text of its own",
                texts=self.texts,
                sentence=self.sentence,
                allow_gaps=self.allow_gaps,
                absent_regions=self.absent_regions,
            )
        if self.texts is not None:
            refuse_unused("with --texts, which leaves no gaps", allow_gaps=self.allow_gaps)
        if self.no_split:
            refuse_unused("with --no-split", sentence=self.sentence)
        check_count("target_base", self.target_base, 0, 1)
        check_count("spillover", self.spillover, 0)
        if self.target is None:
            where = "without --target COLUMN"
            refuse_unused(where, target_base=self.target_base, spillover=self.spillover)

    def read(self, path: PathLike, encoding: str | None) -> Table:
        """Check the fields, and read a table."""
        self.check()
        return read_table(
            path,
            self.column or "",
            encoding,
            self.sheet,
            delimiter=self.delimiter,
            quoting=self.quoting,
            header=not self.no_header,
        )
