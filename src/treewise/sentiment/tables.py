"""Adding classes to a user's table of texts."""

import logging
from collections.abc import Sequence

from treewise.core.classes import class_names, probability_column
from treewise.core.progress import Progress
from treewise.results import PhraseSentiment, Sentiment
from treewise.sentiment.classifier import NodeClassifier
from treewise.sentiment.key_phrase import find_key_phrase, with_target
from treewise.sentiment.opinion_tables import opinions_by_text, placed_sentences
from treewise.sentiment.opinions import why_no_opinions
from treewise.sentiment.prediction import classify
from treewise.sentiment.structure import Parser, as_wholes
from treewise.tables.extended import ExtendedTable, TableInterrupt, unused_names
from treewise.tables.table import Cell, Table

log = logging.getLogger("treewise")

_CHUNK = 500


def add_sentiment(
    network: NodeClassifier,
    parser: Parser,
    table: Table,
    column: str,
    key_phrase: bool,
    quiet: bool,
) -> ExtendedTable:
    """Add each text's class and probabilities, and if asked its key phrase and that one's class."""
    at, names = table.column(column), class_names(network.classes)
    values: list[tuple[Cell, ...] | None] = []
    failures: list[str] = []
    more = ["key_phrase", "key_phrase_sentiment"] if key_phrase else []
    columns = unused_names(["sentiment", *map(probability_column, names), *more], table)

    def so_far() -> ExtendedTable:
        rest = (None if row.blank else (None,) * len(columns) for row in table.rows[len(values) :])
        return ExtendedTable(table, columns, (*values, *rest), tuple(failures), at)

    try:
        with Progress("classifying", quiet) as progress:
            for start in range(0, len(table.rows), _CHUNK):
                rows = table.rows[start : start + _CHUNK]
                texts = [row.cell(at) for row in rows]
                wholes = as_wholes(parser, texts, network.vocabulary.conventions)
                results = classify(network, parser, wholes)
                keys = iter(_key_phrases(network, parser, results) if key_phrase else ())
                for row, result in zip(rows, results, strict=True):
                    if result.name is not None:
                        key = next(keys, None)
                        named = (key.text, key.name) if key else ()
                        values.append((result.name, *result.probabilities, *named))
                        continue
                    values.append(None if row.blank else (None,) * len(columns))
                    if not row.blank:
                        problem = result.message or f"the {column} cell is empty"
                        failures.append(f"{table.source}:{row.line}: {problem}")
                        log.warning(failures[-1])
                progress.update(len(values) / len(table.rows))
    except KeyboardInterrupt as interrupt:
        raise TableInterrupt(so_far()) from interrupt
    return so_far()


def _key_phrases(
    network: NodeClassifier, parser: Parser, results: Sequence[Sentiment]
) -> list[PhraseSentiment]:
    """Return the key phrase of each result that has a class, with its target if one is found."""
    found = [(result, find_key_phrase(result)) for result in results if result.name is not None]
    if why_no_opinions(network, parser()):
        return [key for _, key in found]
    around = [
        [
            (start, sentence)
            for start, sentence in placed_sentences(result.text, network.vocabulary.conventions)
            if start <= key.start and key.end <= start + len(sentence.text)
        ]
        for result, key in found
    ]
    opinions = opinions_by_text(network, parser, around)
    return [with_target(*pair, own) for pair, own in zip(found, opinions, strict=True)]
