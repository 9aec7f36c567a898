"""treewise surprisal, for a table"""

from dataclasses import dataclass
from functools import partial

from cyclopts import Parameter

from treewise.cli.groups import TABLES
from treewise.cli.output import check_output, choose_format
from treewise.cli.shared import Files, Runner
from treewise.cli.tables import DelimiterOption, QuotingOption, score_and_write
from treewise.core.errors import ConfigError
from treewise.core.options import refuse_unused
from treewise.surprisal.rows.layout import TableLayout
from treewise.surprisal.rows.stimuli import add_measures
from treewise.surprisal.scorer import ConfiguredScorer, Scoring
from treewise.tables.extended import TABLE_FORMATS


@Parameter(name="*", group=TABLES)
@dataclass(frozen=True, kw_only=True)
class TableFlags(TableLayout):
    delimiter: DelimiterOption = None
    quoting: QuotingOption = None


NO_TABLE = TableFlags()


def refuse_table_flags(layout: TableFlags) -> None:
    """Stop if a table's flag was given for input that is no table."""
    given = {name: value for name, value in vars(layout).items() if value != ()}
    refuse_unused("without --input table and --column NAME", flags_only=True, **given)


def score_table(
    paths: list[str],
    layout: TableFlags,
    scoring: Scoring,
    format: str | None,
    runner: Runner,
    files: Files,
) -> tuple[int, ConfiguredScorer]:
    """Write the table with its measures. Return the exit status, and the scorer that was used."""
    chosen = choose_format(format, files.output, TABLE_FORMATS)
    if layout.column is None or len(paths) != 1:
        raise ConfigError("--input table takes one file and --column NAME")
    check_output(files.output, paths)
    table = layout.read(paths[0], files.encoding)
    scorer = runner.load(uses_parser=scoring.needs_parser).scorer(scoring)
    score = partial(add_measures, scorer, table, layout, files.quiet, files.encoding)
    return score_and_write(score, chosen, files.output), scorer
