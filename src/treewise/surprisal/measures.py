"""From the values of tokens to a sentence's record. docs/measures.md defines each measure."""

from collections.abc import Sequence
from typing import Any

from treewise.outcomes import header
from treewise.results import SentenceMeasures, WordMeasures, merge_measures
from treewise.text.folding import fold
from treewise.text.sentences import Sentence
from treewise.trees.counts import left_corner_counts, node_counts


def assemble_measures(
    sentence: Sentence,
    values: list[dict[str, Any]],
    measures: Sequence[str],
    failure: str,
    unspaced: bool = False,
) -> SentenceMeasures:
    """Return the record, given each token's values. With `unspaced`, each token is a word."""
    if sentence.tree:
        counts = zip(node_counts(sentence.tree), left_corner_counts(sentence.tree), strict=True)
        for own, ((begun, closed), corners) in zip(values, counts, strict=True):
            own.update(top_down=begun, bottom_up=closed, left_corner=corners)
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
