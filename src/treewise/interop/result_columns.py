"""The columns of each verb's results."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, get_args

from treewise.core.errors import ConfigError
from treewise.interop.columns import FLAG, REAL, TEXT, WHOLE, Column, attributes
from treewise.options import MEASURES
from treewise.phrases import Embedding, Sentiment
from treewise.results import (
    Generated,
    Parse,
    Perplexity,
    SentenceMeasures,
    SentenceProbability,
    Status,
)
from treewise.text.classes import class_names, probability_column

_NOT_REAL = {"distance": WHOLE, "unknown": FLAG, "partial_tree": TEXT}
_PIECES = {
    "word": ("words", "token_id"),
    "token": ("tokens", "token_id"),
    "phrase": ("phrases", "phrase_id"),
    "candidate": ("nbest", "rank"),
}
"""For each unit, the field of a result that holds them, and the column that numbers them."""


def result_columns(results: object, unit: str | None) -> list[Column] | None:
    """Return the columns of a verb's results, or None for what is neither a result nor a list."""
    if isinstance(results, Perplexity):
        results = results.sentences
    elif type(results) in _KINDS:
        results = [results]
    if isinstance(results, str) or not isinstance(results, Iterable):
        return None
    sentences = list(results)
    kinds = set(map(type, sentences))
    if not kinds:
        return [Column("sentence_id", WHOLE, []), *_outcomes([])]
    if len(kinds) > 1 or not kinds <= _KINDS.keys():
        found = " and ".join(sorted(kind.__name__ for kind in kinds))
        raise ConfigError(f"to_frame takes the results of one verb, not a list of {found}")
    kind = kinds.pop()
    units, describe = _KINDS[kind]
    unit = unit or units[0]
    if unit not in units:
        raise ConfigError(f"unit is {unit!r}; for {kind.__name__} choose {' or '.join(units)}")

    field, counter = _PIECES.get(unit, ("", ""))
    rows: list[tuple[int, int | None, Any, Any]] = []
    for number, sentence in enumerate(sentences, 1):
        own = getattr(sentence, field) if field else [sentence]
        rows += [(number, place, sentence, piece) for place, piece in enumerate(own, 1)]
        if not own:
            rows.append((number, None, sentence, None))
    numbers, places, owners, pieces = zip(*rows, strict=True)
    return [
        Column("sentence_id", WHOLE, numbers),
        *([Column(counter, WHOLE, places)] if counter else []),
        *describe(pieces, owners, unit),
        *([] if kind is Generated else _outcomes(owners)),
    ]


def _outcomes(sentences: Sequence[Any]) -> list[Column]:
    status, *others = attributes(sentences, status=TEXT, message=TEXT, source=TEXT, line=WHOLE)
    return [replace(status, categories=get_args(Status)), *others]


def _texts(rows: Sequence[Any], unit: str) -> list[Column]:
    if unit == "sentence":
        return attributes(rows, text=TEXT)
    text, *offsets = attributes(rows, text=TEXT, start=WHOLE, end=WHOLE)
    return [text if unit == "phrase" else replace(text, name="token"), *offsets]


def _parses(rows: Sequence[Any], sentences: Sequence[Parse], unit: str) -> list[Column]:
    if unit == "token":
        firsts = (s for row, s in zip(rows, sentences, strict=True) if row and row is s.tokens[0])
        tags = (tag for sentence in firsts if sentence.tree for tag in sentence.tree.tags())
        return [*_texts(rows, unit), Column("tag", TEXT, [row and next(tags) for row in rows])]
    candidates = rows if unit == "candidate" else [next(iter(row.nbest), None) for row in rows]
    return [
        *attributes(sentences, text=TEXT),
        *attributes(rows, tree=TEXT),
        *attributes(candidates, score=REAL, parser_log_prob=REAL, joint_log_prob=REAL),
    ]


def _measures(rows: Sequence[Any], _: Sequence[SentenceMeasures], unit: str) -> list[Column]:
    measures = attributes(rows, **{name: _NOT_REAL.get(name, REAL) for name in MEASURES})
    asked = [column for column in measures if any(value is not None for value in column.values)]
    return [*_texts(rows, unit), *(asked or measures[:1])]


def _probabilities(rows: Sequence[Any], _: Sequence[object], unit: str) -> list[Column]:
    return attributes(
        rows, text=TEXT, tokens=WHOLE, unknown_tokens=WHOLE, log_prob=REAL, effective_samples=REAL
    )


def _generated(rows: Sequence[Any], _: Sequence[object], unit: str) -> list[Column]:
    return attributes(rows, text=TEXT, tree=TEXT, log_prob=REAL, cut_short=FLAG)


def _sentiments(rows: Sequence[Any], sentences: Sequence[Sentiment], unit: str) -> list[Column]:
    classes = sentences[0].classes
    if any(sentence.classes != classes for sentence in sentences):
        raise ConfigError("these results have different classes; make a frame for each model")
    label, name = attributes(rows, label=TEXT, name=TEXT)
    names = class_names(classes)
    headings = [*map(probability_column, names)]
    return [
        *_texts(rows, unit),
        replace(label, categories=classes),
        replace(name, name="sentiment", categories=names),
        *_spread([row and row.probabilities for row in rows], headings),
        *(attributes(rows, tree=TEXT) if unit == "sentence" else []),
    ]


def _vectors(rows: Sequence[Any], _: Sequence[object], unit: str) -> list[Column]:
    vectors = [row and row.vector for row in rows]
    sizes = {len(vector) for vector in vectors if vector}
    if len(sizes) > 1:
        raise ConfigError("these vectors have different sizes; make a frame for each part")
    headings = [f"dim_{k}" for k in range(1, max(sizes, default=0) + 1)]
    return [*_texts(rows, unit), *_spread(vectors, headings)]


def _spread(vectors: Sequence[Sequence[float] | None], headings: Sequence[str]) -> list[Column]:
    return [
        Column(heading, REAL, [vector[k] if vector else None for vector in vectors])
        for k, heading in enumerate(headings)
    ]


_Describe = Callable[[Sequence[Any], Sequence[Any], str], list[Column]]
"""Takes each row's record (None where a sentence has none), each row's sentence, and the unit."""

_KINDS: dict[type, tuple[tuple[str, ...], _Describe]] = {
    Parse: (("sentence", "token", "candidate"), _parses),
    SentenceMeasures: (("word", "token"), _measures),
    SentenceProbability: (("sentence",), _probabilities),
    Generated: (("sentence",), _generated),
    Sentiment: (("sentence", "phrase"), _sentiments),
    Embedding: (("sentence", "phrase"), _vectors),
}
