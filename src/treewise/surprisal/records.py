"""From the values of tokens to a sentence's record."""

from collections.abc import Sequence
from typing import Any

from treewise.measures import MEASURES, WordMeasures, merge_measures
from treewise.outcomes import header
from treewise.results import SentenceMeasures
from treewise.text.folding import fold
from treewise.text.sentences import Sentence


def assemble_measures(
    sentence: Sentence,
    values: list[dict[str, Any]],
    measures: Sequence[str],
    failure: str,
    unspaced: bool = False,
) -> SentenceMeasures:
    """Return the record, given each token's values. With `unspaced`, each token is a word."""
    for name in measures:
        if sentence.tree and (count := MEASURES[name].from_tree):
            for own, value in zip(values, count(sentence.tree), strict=True):
                own[name] = value
    chosen: list[dict[str, Any]] = [{name: own.get(name) for name in measures} for own in values]
    for own, given in zip(chosen, values, strict=True):
        own.update(analysis=given.get("analysis", ()), nbest=given.get("nbest", ()))
    tokens = [
        WordMeasures(text=t.text, start=t.start, end=t.end, **own)
        for t, own in zip(sentence.tokens, chosen, strict=True)
    ]
    groups: list[list[WordMeasures]] = []
    for token in tokens:
        between = sentence.text[groups[-1][-1].end : token.start] if groups else " "
        if unspaced or any(map(str.isspace, fold(between))):
            groups.append([])
        groups[-1].append(token)
    words = [merge_measures(g, sentence.text[g[0].start : g[-1].end]) for g in groups]
    return SentenceMeasures(**header(sentence, failure), words=tuple(words), tokens=tuple(tokens))


def count_nodes(sentence: Sentence, measures: Sequence[str]) -> SentenceMeasures:
    """Return node counts from a sentence's own tree, with no model."""
    return assemble_measures(sentence, [{} for _ in sentence.tokens], measures, "")
