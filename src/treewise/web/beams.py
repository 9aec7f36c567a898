"""A sentence's measures and analyses, as the rows of the Beam and Compare views."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from treewise.measures import WordMeasures, merge_measures
from treewise.outcomes import written_words
from treewise.pretrained.natural_text import natural_text
from treewise.text.conventions import Conventions
from treewise.text.sentences import Sentence

MEASURES = ("surprisal", "syntactic_surprisal", "lexical_surprisal", "entropy", "unknown")


def describe_beams(units: Sequence[WordMeasures], top: int | None) -> list[dict[str, Any]]:
    """Return a row for each token or word, with its `top` analyses."""
    rows = []
    for k, unit in enumerate(units):
        values = {name: getattr(unit, name) for name in ("text", "start", "end", *MEASURES)}
        rows.append(
            {name: value for name, value in values.items() if value is not None}
            | {
                "analyses": [*map(asdict, unit.nbest[:top])],
                "analysis_count": len(unit.nbest),
                "leader_changed": bool(k and unit.nbest) and unit.nbest[0].continues != 0,
            }
        )
    return rows


def displayed_words(
    sentence: Sentence, tokens: Sequence[WordMeasures], conventions: Conventions
) -> list[WordMeasures]:
    """Merge the tokens that a transformer reads with no space between them.

    It charges a token for whether a space follows, so "hunted" would pay for a comma after it.
    A user's own tokens are read as they would be typed, and so are merged too.
    """
    text, ends = natural_text(written_words(sentence), conventions)
    groups = [[tokens[0]]]
    for token, previous_end in zip(tokens[1:], ends, strict=False):
        if text[previous_end] == " ":
            groups.append([])
        groups[-1].append(token)
    return [_merge(group, sentence.text[group[0].start : group[-1].end]) for group in groups]


def _merge(tokens: Sequence[WordMeasures], text: str) -> WordMeasures:
    """The word has its last token's analyses, each traced back to the previous word's."""
    analyses = []
    for analysis in tokens[-1].nbest:
        place = analysis.continues
        for token in reversed(tokens[:-1]):
            place = None if place is None else token.nbest[place].continues
        analyses.append(replace(analysis, continues=place))
    return replace(merge_measures(tokens, text), nbest=tuple(analyses))
