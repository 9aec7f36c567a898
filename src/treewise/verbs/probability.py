"""The generator's probability of whole sentences, and of sentences with their trees."""

import math
from collections.abc import Callable, Sequence

from treewise.options import FLATTEN, BeamConfig
from treewise.results import SentenceProbability
from treewise.rnng.beam import Wanted, search
from treewise.rnng.decoding import propose
from treewise.rnng.network import RNNG
from treewise.rnng.scoring import importance_estimate, score_proposals, score_trees
from treewise.text.sentences import Sentence
from treewise.trees.tree import Tree
from treewise.verbs.common import DEAD_BEAM, header, log_sum, over_usable, spelling

_Estimator = Callable[[list[list[str]]], list[tuple[float, float | None]]]
"""From sentences to (log p(words) without spelling, effective sample size)."""


def joint_log_probs(generator: RNNG, trees: Sequence[Tree], vocabulary: str | None) -> list[float]:
    """Return log p(words, tree) for trees in normal form."""
    texts = [tree.leaves() for tree in trees]
    scores = score_trees(generator, texts, [[generator.transitions.encode(t)] for t in trees])
    pairs = zip(texts, scores, strict=True)
    return [
        float(score[0] + spelling(generator, words, vocabulary).sum()) for words, score in pairs
    ]


def by_importance(
    parser: RNNG,
    generator: RNNG,
    sentences: Sequence[Sentence],
    samples: int,
    seed: int,
    vocabulary: str | None,
) -> list[SentenceProbability]:
    """Estimate each p(words) from the parser's samples."""

    def estimate(texts: list[list[str]]) -> list[tuple[float, float | None]]:
        found = propose(parser, texts, greedy=False, samples=samples, flatten=FLATTEN, seed=seed)
        estimates = map(
            importance_estimate, score_proposals(parser, generator, texts, found), found
        )
        return [(each.log_prob, each.effective_samples) for each in estimates]

    failure = "the generator allows none of the sampled trees"
    return _collect(generator, sentences, estimate, samples, vocabulary, failure)


def by_beam(
    generator: RNNG, sentences: Sequence[Sentence], beam: BeamConfig, vocabulary: str | None
) -> list[SentenceProbability]:
    """Bound each p(words) from below by the sum over the last word beam, closed."""

    def estimate(texts: list[list[str]]) -> list[tuple[float, float | None]]:
        lasts = [path[-1] for path in search(generator, texts, beam, Wanted(last_closing=True))]
        return [
            (-math.inf if last is None or last.finished is None else log_sum(last.finished), None)
            for last in lasts
        ]

    return _collect(generator, sentences, estimate, beam.widths[1], vocabulary, DEAD_BEAM)


def _collect(
    generator: RNNG,
    sentences: Sequence[Sentence],
    estimate: _Estimator,
    trees_each: int,
    vocabulary: str | None,
    failure: str,
) -> list[SentenceProbability]:
    results = []
    for sentence, found in over_usable(sentences, estimate, trees_each):
        log_prob, effective = None, None
        if found and math.isfinite(found[0]):
            spelt = float(spelling(generator, sentence.words, vocabulary).sum())
            log_prob, effective = found[0] + spelt, found[1]
        results.append(
            SentenceProbability(
                **header(sentence, failure if log_prob is None else ""),
                tokens=len(sentence.tokens),
                unknown_tokens=sum(not generator.vocabulary.knows(w) for w in sentence.words),
                log_prob=log_prob,
                effective_samples=effective,
            )
        )
    return results
