"""Adding classes to a user's table of texts."""

from collections.abc import Iterator, Sequence

from treewise.core.classes import class_names, probability_column
from treewise.results import PhraseSentiment, Sentiment
from treewise.sentiment.classifier import NodeClassifier
from treewise.sentiment.key_phrase import as_quoted, find_key_phrase, with_target
from treewise.sentiment.opinion_tables import opinions_by_text, placed_sentences
from treewise.sentiment.opinions import why_no_opinions
from treewise.sentiment.prediction import classify
from treewise.sentiment.structure import Parser, RememberingParser, as_wholes
from treewise.sentiment.table_rows import Outcome, extend_by_text
from treewise.tables.extended import ExtendedTable
from treewise.tables.table import Table


def add_sentiment(
    network: NodeClassifier,
    parser: Parser,
    table: Table,
    column: str,
    key_phrase: bool,
    quiet: bool,
) -> ExtendedTable:
    """Add each text's class and probabilities, and if asked its key phrase and that one's class."""

    def measure(texts: list[str]) -> Iterator[Outcome]:
        conventions, normaliser = network.vocabulary.conventions, network.encoder.normaliser
        once = RememberingParser(parser)
        results = classify(network, once, as_wholes(once, texts, conventions, normaliser))
        keys = iter(_key_phrases(network, once, results) if key_phrase else ())
        for result in results:
            if result.name is None:
                yield [], [result.message or f"the {column} cell is empty"]
            else:
                named = (key.text, key.name) if (key := next(keys, None)) else ()
                yield [(result.name, *result.probabilities, *named)], []

    names = ["sentiment", *map(probability_column, class_names(network.classes))]
    names += ["key_phrase", "key_phrase_sentiment"] if key_phrase else []
    return extend_by_text(table, column, names, measure, "classifying", quiet)


def _key_phrases(
    network: NodeClassifier, parser: Parser, results: Sequence[Sentiment]
) -> list[PhraseSentiment]:
    """Return the key phrase of each result that has a class, with its target if one is found."""
    found = [(result, find_key_phrase(result)) for result in results if result.name is not None]
    if why_no_opinions(network, parser()):
        return [as_quoted(result, key) for result, key in found]
    around = [
        [
            (start, sentence)
            for start, sentence in placed_sentences(result.text, network.vocabulary.conventions)
            if start <= key.start and key.end <= start + len(sentence.text)
        ]
        for result, key in found
    ]
    opinions = opinions_by_text(network, parser, around)
    return [
        as_quoted(result, with_target(result, key, own))
        for (result, key), own in zip(found, opinions, strict=True)
    ]
