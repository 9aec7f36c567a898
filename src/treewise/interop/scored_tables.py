"""The public functions that give a user's table back with a model's columns added."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Unpack

from treewise.core.errors import ConfigError
from treewise.core.files import PathLike
from treewise.core.keywords import shows_keywords
from treewise.lexicon.coverage import check_coverage
from treewise.model import Model, ScoringKeywords
from treewise.sentiment.opinion_tables import add_opinions
from treewise.sentiment.tables import add_sentiment
from treewise.surprisal.rows.layout import TableLayout
from treewise.surprisal.rows.stimuli import add_measures
from treewise.surprisal.scorer import Scoring
from treewise.tables.dialects import Quoting
from treewise.tables.extended import ExtendedTable
from treewise.tables.files import read_table
from treewise.text.input_warnings import InputWarner
from treewise.text.sentences import from_text

_JUDGED = 2_000  # rows, by which the language of a table is judged


@shows_keywords(Scoring)
def surprisal_table(
    model: Model,
    path: PathLike,
    *,
    column: str,
    group: str | Sequence[str] = (),
    position: str | None = None,
    texts: PathLike | None = None,
    allow_gaps: bool = False,
    absent_regions: bool = False,
    sentence: str | None = None,
    prefix: str | None = None,
    region_mark: str | None = None,
    lags: int | None = None,
    header: bool = True,
    split: bool = True,
    by_word: bool = False,
    target: str | None = None,
    target_base: int | None = None,
    spillover: int | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    quoting: Quoting | None = None,
    positions: bool = False,
    encoding: str | None = None,
    quiet: bool = False,
    **keywords: Unpack[ScoringKeywords],
) -> ExtendedTable:
    """Read a CSV, TSV or xlsx table, and return it with a column added for each measure.

    It also takes the keyword arguments of `Model.surprisal`, except `input` and `nbest`.

    Args:
        column: The column of text.
        group: Columns that say which text a row belongs to. Without any, a table is one text if
            it has a `position` or its words read as prose; rows that are whole sentences are
            each read alone.
        position: A column of whole numbers that orders a text's rows; by default, the file's
            order. Rows with the same position, one for each participant, get the same values.
        texts: The full texts that participants saw, for a table that omits some words: a table
            with the `group` columns and the text, or a text file if there is no `group`.
        allow_gaps: Without `texts`, accept a table in which a word is missing. The rest of that
            sentence gets no values.
        absent_regions: Treat a skipped position as a region that this condition does not have,
            not as a missing word.
        sentence: A column that marks the rows of one sentence, within a text.
        prefix: A column of the words that come before each row's text, as in cloze items.
        region_mark: What separates the regions in a cell. Each region gets a row.
        lags: Also add each measure of this many earlier words or regions, as NAME_lag1 and so on.
        header: If false, the table has none, and its columns are named "1", "2" and so on.
        split: Look for sentence ends inside a text. If false, each text is one sentence.
        by_word: Repeat each row for each of its words, adding word and word_position.
        target: A column that gives the position of one word in each row's text. The measures are
            then that word's, and it is added as target_word. With `by_word`, each word gets its
            distance from_target instead.
        target_base: The number that `target` gives to a text's first word: 1 (if unset) or 0.
        spillover: Include this many following words in the target's measures. With `by_word`,
            keep only the target and these words.
        sheet: The sheet of a workbook; by default the active or first one that has the column.
        delimiter: A table's delimiter, such as "tab", "space" or ";"; by default the header's.
        quoting: "double", "backslash" (as from R) or "none"; by default whichever fits.
        positions: Also add each row's sentence_id, and its token_id among that sentence's rows.
    """
    scoring = Scoring(**keywords)
    layout = TableLayout(
        column=column,
        group=(group,) if isinstance(group, str) else tuple(group),
        position=position,
        texts=None if texts is None else os.fspath(texts),
        allow_gaps=allow_gaps,
        absent_regions=absent_regions,
        sentence=sentence,
        prefix=prefix,
        region_mark=region_mark,
        lags=lags,
        no_header=not header,
        no_split=not split,
        by_word=by_word,
        target=target,
        target_base=target_base,
        spillover=spillover,
        sheet=sheet,
        delimiter=delimiter,
        quoting=quoting,
        positions=positions,
    )
    table, scorer = layout.read(path, encoding), model.scorer(scoring)
    extended = add_measures(scorer, table, layout, quiet, encoding)
    scorer.warn_of_doubt()
    return extended


def sentiment_table(
    model: Model,
    path: PathLike,
    *,
    column: str = "text",
    sheet: str | None = None,
    delimiter: str | None = None,
    quoting: Quoting | None = None,
    encoding: str | None = None,
    key_phrase: bool = False,
    opinions: bool = False,
    allow_unknown: bool = False,
    quiet: bool = False,
) -> ExtendedTable:
    """Return a CSV, TSV or xlsx table, row for row, with each text's class and probabilities.

    The sentences of one cell are joined under one root, and get one class. `key_phrase` adds the
    phrase that most influenced it, and that phrase's class. With `opinions`, a row is instead
    repeated for each opinion in its text. The other arguments are as in `surprisal_table`.
    """
    if opinions and key_phrase:
        raise ConfigError("--key-phrase is of a whole text and --opinions of its parts; choose one")
    table = read_table(path, column, encoding, sheet, delimiter=delimiter, quoting=quoting)
    at, conventions = table.column(column), model.conventions("sentiment")
    if not allow_unknown:
        cells = (from_text(row.cell(at), conventions, table.source, row.line) for row in table.rows)
        judged = (replace(cell, limited=False) for cell in islice(cells, _JUDGED))
        check_coverage(model.parts.classifier().vocabulary, judged, table.source)
    warner = InputWarner(conventions, split=True)
    for row in table.rows:
        if not row.cell(at).isascii():  # no other cell can draw a warning
            warner.check(from_text(row.cell(at), conventions, table.source, row.line))
    parts = model.parts
    if opinions:
        return add_opinions(parts.classifier(), parts.parser, table, column, quiet)
    return add_sentiment(parts.classifier(), parts.parser, table, column, key_phrase, quiet)
