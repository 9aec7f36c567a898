"""The columns of a list of results, built from their `rows()`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, get_args

from treewise.core.classes import class_names, probability_column
from treewise.core.errors import ConfigError
from treewise.corpus.searching import TreeMatch
from treewise.interop.columns import FLAG, REAL, TEXT, WHOLE, Column, attributes
from treewise.measures import MEASURES
from treewise.results import (
    Generated,
    NextWord,
    Perplexity,
    Record,
    SentenceMeasures,
    SentenceResult,
    Status,
)

_BY_KIND = {float: REAL, int: WHOLE, bool: FLAG, str: TEXT}
_DTYPES = {
    **dict.fromkeys(("text", "tree", "tag", "label"), TEXT),
    **dict.fromkeys(("target", "opinion", "opinion_sentiment"), TEXT),
    **dict.fromkeys(("target_start", "target_end", "opinion_start", "opinion_end"), WHOLE),
    **dict.fromkeys(("start", "end", "tokens", "unknown_tokens"), WHOLE),
    "cut_short": FLAG,
    **{name: _BY_KIND[measure.kind] for name, measure in MEASURES.items()},
}
"""Any other column holds real numbers."""
_COUNTERS = {
    "word": "token_id",
    "token": "token_id",
    "phrase": "phrase_id",
    "candidate": "rank",
    "bracket": "bracket_id",
    "opinion": "opinion_id",
}
"""For each unit, the column that numbers a sentence's rows."""


def result_columns(results: object, unit: str | None) -> list[Column] | None:
    """Return the columns of a model's results, or None for what is neither a result nor a list."""
    if isinstance(results, Perplexity):
        results = results.sentences
    elif isinstance(results, Record):
        results = [results]
    if isinstance(results, str) or not isinstance(results, Iterable):
        return None
    records = list(results)
    if not records:
        return [Column("sentence_id", WHOLE, []), *_outcomes([])]
    kind, *others = sorted(set(map(type, records)), key=lambda kind: kind.__name__)
    if kind is NextWord and not others:
        words = [row for record in records for row in record.rows(unit)]
        return [Column(k, _DTYPES.get(k, REAL), [row[k] for row in words]) for k in words[0]]
    if kind is TreeMatch and not others:
        if unit is not None:
            raise ConfigError("a match has one kind of row; leave unit out")
        matches = [row for record in records for row in record.rows()]
        dtypes = dict.fromkeys(("line", "sentence", "start", "end"), WHOLE)
        return [Column(k, dtypes.get(k, TEXT), [row[k] for row in matches]) for k in matches[0]]
    if others or not issubclass(kind, SentenceResult | Generated):
        found = " and ".join(own.__name__ for own in (kind, *others))
        raise ConfigError(f"to_frame takes the results of one method, not a list of {found}")
    unit = kind._check_unit(unit)

    entries: list[tuple[int, int | None, Any, dict[str, Any]]] = []
    for number, record in enumerate(records, 1):
        own = record.rows(unit)
        entries += [(number, place, record, row) for place, row in enumerate(own, 1)]
        if not own:  # it still gets a row, with its text where rows hold the whole sentence's
            entries.append(
                (number, None, record, {"text": record.text} if unit == "candidate" else {})
            )
    numbers, places, owners, rows = zip(*entries, strict=True)
    names, others_named = kind._COLUMNS[unit], dict[str, None]()
    if kind is SentenceMeasures:  # only the measures that were asked for
        given = set[str]().union(*rows)
        given |= set() if given & set(MEASURES) else {"surprisal"}
        names = tuple(name for name in names if name in given or name not in MEASURES)
        others_named = dict.fromkeys(key for row in rows for key in row if key not in names)
    return [
        Column("sentence_id", WHOLE, numbers),
        *([Column(_COUNTERS[unit], WHOLE, places)] if unit in _COUNTERS else []),
        *(c for name in names for c in _columns(name, [r.get(name) for r in rows], records, unit)),
        *(Column(name, REAL, [row.get(name) for row in rows]) for name in others_named),
        *([] if kind is Generated else _outcomes(owners)),
    ]


def _outcomes(sentences: Sequence[Any]) -> list[Column]:
    status, *others = attributes(sentences, status=TEXT, message=TEXT, source=TEXT, line=WHOLE)
    return [replace(status, categories=get_args(Status)), *others]


def _columns(name: str, values: list[Any], records: Sequence[Any], unit: str) -> list[Column]:
    """Return the column for one key of the rows, or several if its values are vectors."""
    if name == "vector":
        sizes = {len(vector) for vector in values if vector}
        if len(sizes) > 1:
            raise ConfigError("these vectors have different sizes; make a frame for each part")
        return _spread(values, [f"dim_{k}" for k in range(1, max(sizes, default=0) + 1)])
    if name in ("label", "name", "probabilities") and unit != "bracket":
        classes = records[0].classes
        if any(record.classes != classes for record in records):
            raise ConfigError("these results have different classes; make a frame for each model")
        if name == "probabilities":
            return _spread(values, [*map(probability_column, class_names(classes))])
        if name == "name":
            return [Column("sentiment", TEXT, values, class_names(classes))]
        return [Column(name, TEXT, values, classes)]
    heading = "token" if name == "text" and unit in ("word", "token") else name
    return [Column(heading, _DTYPES.get(name, REAL), values)]


def _spread(vectors: Sequence[Sequence[float] | None], headings: Sequence[str]) -> list[Column]:
    return [
        Column(heading, REAL, [vector[k] if vector else None for vector in vectors])
        for k, heading in enumerate(headings)
    ]
