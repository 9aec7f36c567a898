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
    """The column that holds the text: a word, a region or a sentence a row."""
    group: tuple[str, ...] = ()
    """The column that marks the rows of one story or sentence. Repeat it for several."""
    position: str | None = None
    """The column of numbers that puts a group's rows in reading order."""
    texts: str | None = None
    """The texts as they were shown, to which the rows are matched: a table of the --group columns
    and the text, or with no --group, a text file. Words may then lack rows."""
    allow_gaps: bool = False
    """Without --texts, go on past a missing word, and give the rest of its sentence no values."""
    absent_regions: bool = False
    """A number that the rows skip is a region that this condition lacks, and no gap."""
    sentence: str | None = None
    """The column that marks the rows of one sentence, within a text."""
    prefix: str | None = None
    """The column of the words that come before each row's text, as in cloze and ERP items."""
    region_mark: str | None = None
    """What separates the regions in a cell, such as * or /. Each region gets a row."""
    lags: int | None = None
    """Also add each measure of this many earlier words or regions, as NAME_lag1 and so on."""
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
    no_header: bool = False
    """The table has no header. Name its columns by number, from 1."""
    sheet: str | None = None
    """The sheet of an xlsx file (the active or first one with the column if unset)."""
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
