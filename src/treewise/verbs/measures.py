"""Word-by-word predictors from the beam's survivors. docs/measures.md defines each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from treewise.core.errors import quoted
from treewise.options import BeamConfig
from treewise.results import SentenceMeasures, WordMeasures, merge_measures
from treewise.rnng.beam import Survivors, Wanted, search
from treewise.rnng.network import RNNG
from treewise.text.sentences import Sentence
from treewise.trees.counts import node_counts
from treewise.verbs.common import DEAD_BEAM, header, log_sum, over_usable, spelling

_BITS = 1 / math.log(2)


@dataclass(frozen=True, slots=True, kw_only=True)
class Analysis:
    """One survivor of a word."""

    partial_tree: str
    probability: float
    """Its share of the word beam."""
    continues: int | None
    """The place, from 0, of the previous word's survivor that it extends; None at the first."""


def measure(
    generator: RNNG,
    sentences: Sequence[Sentence],
    measures: Sequence[str],
    beam: BeamConfig,
    vocabulary: str | None,
) -> list[SentenceMeasures]:
    """Search the sentences as prefixes, and return the named measures of each word."""
    wanted = Wanted(all_actions="partial_tree" in measures, all_closings="bottom_up" in measures)
    trees_each = beam.widths[1] * (10 if wanted.all_actions else 1)
    searched = over_usable(
        sentences, lambda texts: search(generator, texts, beam, wanted), trees_each
    )
    return [
        _from_path(generator, sentence, path or [], measures, vocabulary)
        for sentence, path in searched
    ]


def follow_beam(
    generator: RNNG, sentence: Sentence, measures: Sequence[str], beam: BeamConfig
) -> tuple[SentenceMeasures, list[list[Analysis]]]:
    """Return a usable sentence's measures, and the survivors of each token, best first."""
    wanted = Wanted(all_actions=True, all_closings="bottom_up" in measures)
    [path] = search(generator, [sentence.words], beam, wanted)
    beams: list[list[Analysis]] = []
    earlier: list[list[int]] = []
    for survivors in path:
        if survivors is None or survivors.actions is None:
            beams.append([])
            continue
        weights = np.exp(survivors.log_probs - log_sum(survivors.log_probs)).tolist()
        beams.append(
            [
                Analysis(
                    partial_tree=generator.transitions.show_partial(actions, sentence.words),
                    probability=weight,
                    continues=_find_beginning(actions, earlier),
                )
                for actions, weight in zip(survivors.actions, weights, strict=True)
            ]
        )
        earlier = survivors.actions
    return _from_path(generator, sentence, path, measures, None), beams


def count_nodes(sentence: Sentence, measures: Sequence[str]) -> SentenceMeasures:
    """Return node counts from a sentence's own tree, with no model."""
    return _assemble(sentence, [{} for _ in sentence.tokens], measures, "")


def _find_beginning(actions: list[int], earlier: list[list[int]]) -> int | None:
    return next((k for k, begun in enumerate(earlier) if actions[: len(begun)] == begun), None)


def _from_path(
    generator: RNNG,
    sentence: Sentence,
    path: Sequence[Survivors | None],
    measures: Sequence[str],
    vocabulary: str | None,
) -> SentenceMeasures:
    values = _along(generator, sentence.words, path, vocabulary)
    failure = ""
    if len(values) < len(sentence.tokens):
        failure = f"{DEAD_BEAM} at {quoted(sentence.words[len(values)])}"
        values += [{} for _ in sentence.tokens[len(values) :]]
    for word, own in zip(sentence.words, values, strict=True):
        own["unknown"] = not generator.vocabulary.knows(word)
    unspaced = generator.vocabulary.conventions.tokenizer == "chinese"
    return _assemble(sentence, values, measures, failure, unspaced)


def _along(
    generator: RNNG, words: list[str], path: Sequence[Survivors | None], vocabulary: str | None
) -> list[dict[str, Any]]:
    """Return the measures of each token up to where the beam died."""
    values: list[dict[str, Any]] = []
    last_prefix = last_entropy = 0.0
    for beam, spelt in zip(path, spelling(generator, words[: len(path)], vocabulary), strict=True):
        if beam is None:
            break
        prefix, before_word = log_sum(beam.log_probs), log_sum(beam.before_word)
        weights = np.exp(beam.log_probs - prefix)
        entropy = max(0.0, float(weights @ (prefix - beam.log_probs))) * _BITS
        # Rounding can take either a hair below zero.
        syntactic = max(0.0, last_prefix - before_word) * _BITS
        lexical = max(0.0, before_word - prefix - float(spelt)) * _BITS
        values.append(
            {
                "surprisal": syntactic + lexical,
                "syntactic_surprisal": syntactic,
                "lexical_surprisal": lexical,
                "entropy": entropy,
                "entropy_change": entropy - last_entropy,
                "distance": beam.rounds,
                "open_phrases": float(weights @ beam.open_phrases),
                "top_down": float(weights @ beam.opened),
                "bottom_up": None if beam.closings is None else float(weights @ beam.closings),
                "partial_tree": beam.actions
                and generator.transitions.show_partial(beam.actions[0], words),
            }
        )
        last_prefix, last_entropy = prefix, entropy
    return values


def _assemble(
    sentence: Sentence,
    values: list[dict[str, Any]],
    measures: Sequence[str],
    failure: str,
    unspaced: bool = False,
) -> SentenceMeasures:
    if sentence.tree:
        for own, counts in zip(values, node_counts(sentence.tree), strict=True):
            own["top_down"], own["bottom_up"] = counts
    tokens = [
        WordMeasures(text=t.text, start=t.start, end=t.end, **{m: own.get(m) for m in measures})
        for t, own in zip(sentence.tokens, values, strict=True)
    ]
    groups: list[list[WordMeasures]] = []
    for token in tokens:
        between = sentence.text[groups[-1][-1].end : token.start] if groups else " "
        if unspaced or any(map(str.isspace, between)):
            groups.append([])
        groups[-1].append(token)
    words = [merge_measures(g, sentence.text[g[0].start : g[-1].end]) for g in groups]
    return SentenceMeasures(**header(sentence, failure), words=tuple(words), tokens=tuple(tokens))
