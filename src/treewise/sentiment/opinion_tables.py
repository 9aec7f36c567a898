"""A user's table of texts, with a row for each opinion."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace

from treewise.results import OPINION_COLUMNS, Opinion
from treewise.sentiment.classifier import NodeClassifier
from treewise.sentiment.opinions import check_opinions, find_opinions
from treewise.sentiment.structure import Parser
from treewise.sentiment.table_rows import Outcome, extend_by_text
from treewise.tables.extended import ExtendedTable
from treewise.tables.table import Table
from treewise.text.conventions import Conventions
from treewise.text.prose import sentence_spans
from treewise.text.sentences import Sentence, from_text

Placed = list[tuple[int, Sentence]]
"""A text's sentences, each with the offset at which it starts."""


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

    def measure(cells: list[str]) -> Iterator[Outcome]:
        texts = [placed_sentences(cell, network.vocabulary.conventions) for cell in cells]
        found = opinions_by_text(network, parser, texts)
        for cell, text, opinions in zip(cells, texts, found, strict=True):
            problems = [own.problem for _, own in text if own.problem]
            problems += [] if cell.strip() else [f"the {column} cell is empty"]
            yield [*map(astuple, opinions)], problems

    return extend_by_text(table, column, OPINION_COLUMNS, measure, "finding opinions", quiet)
