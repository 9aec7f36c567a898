"""A user's table of texts, with a row for each opinion."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace

from treewise.core.progress import Progress
from treewise.results import OPINION_COLUMNS, Opinion
from treewise.sentiment.classifier import NodeClassifier
from treewise.sentiment.opinions import check_opinions, find_opinions
from treewise.sentiment.structure import Parser
from treewise.tables.extended import ExtendedTable, TableInterrupt, unused_names
from treewise.tables.table import Cell, Table
from treewise.text.conventions import Conventions
from treewise.text.prose import sentence_spans
from treewise.text.sentences import Sentence, from_text

log = logging.getLogger("treewise")

Placed = list[tuple[int, Sentence]]
"""A text's sentences, each with the offset at which it starts."""
_CHUNK = 500


def placed_sentences(text: str, conventions: Conventions) -> Placed:
    spans = sentence_spans(text, conventions)
    return [(a, from_text(text[a:b], conventions, "<text>", 1)) for a, b in spans]


def opinions_by_text(
    network: NodeClassifier, parser: Parser, texts: Sequence[Placed]
) -> Iterator[list[Opinion]]:
    """Yield each text's opinions, with offsets into the whole text."""
    found = iter(find_opinions(network, parser, [own for text in texts for _, own in text]))
    for text in texts:
        yield [_moved(opinion, start) for start, _ in text for opinion in next(found)]


def _moved(own: Opinion, by: int) -> Opinion:
    return replace(
        own,
        target_start=own.target_start + by,
        target_end=own.target_end + by,
        opinion_start=own.opinion_start + by,
        opinion_end=own.opinion_end + by,
    )


def add_opinions(
    network: NodeClassifier, parser: Parser, table: Table, column: str, quiet: bool
) -> ExtendedTable:
    """Repeat each row for each opinion in its text. A row with none is kept, with no values."""
    check_opinions(network, parser())
    at, columns = table.column(column), unused_names(OPINION_COLUMNS, table)
    found: list[list[Opinion]] = []
    failures: list[str] = []

    def so_far() -> ExtendedTable:
        by_row = [*found, *([] for _ in table.rows[len(found) :])]
        values: list[tuple[Cell, ...] | None] = []
        for row, own in zip(table.rows, by_row, strict=True):
            none = None if row.blank else (None,) * len(columns)
            values.extend(map(astuple, own) if own else [none])
        repeated = table.repeated([len(own) or 1 for own in by_row])
        return ExtendedTable(repeated, columns, tuple(values), tuple(failures), at)

    try:
        with Progress("finding opinions", quiet) as progress:
            for start in range(0, len(table.rows), _CHUNK):
                rows = table.rows[start : start + _CHUNK]
                texts = [placed_sentences(r.cell(at), network.vocabulary.conventions) for r in rows]
                found += opinions_by_text(network, parser, texts)
                for row, text in zip(rows, texts, strict=True):
                    problems = [own.problem for _, own in text if own.problem]
                    if not row.blank and not row.cell(at).strip():
                        problems.append(f"the {column} cell is empty")
                    for problem in problems:
                        failures.append(f"{table.source}:{row.line}: {problem}")
                        log.warning(failures[-1])
                progress.update(len(found) / len(table.rows))
    except KeyboardInterrupt as interrupt:
        raise TableInterrupt(so_far()) from interrupt
    return so_far()
