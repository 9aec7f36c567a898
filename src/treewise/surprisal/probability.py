"""The generator's probability of whole sentences, and of sentences with their trees."""

import math
from collections.abc import Callable, Sequence

from treewise.core.arrays import log_sum
from treewise.core.options import FLATTEN, SearchConfig, fixed_widths
from treewise.core.words import WrittenWords
from treewise.outcomes import header, over_usable
from treewise.results import Generated, SentenceProbability
from treewise.rnng.decoding import propose
from treewise.rnng.generating import search, tag_words
from treewise.rnng.lexical import is_unknown, spelling
from treewise.rnng.network import RNNG
from treewise.rnng.scoring import importance_estimate, score_proposals, score_trees
from treewise.search.generation import Draft
from treewise.search.survivors import DEAD_BEAM, BeamOutputs
from treewise.text.conventions import Conventions
from treewise.text.sentences import Sentence
from treewise.text.tokens import join_after
from treewise.trees.tree import Tree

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
    generator: RNNG, sentences: Sequence[Sentence], beam: SearchConfig, vocabulary: str | None
) -> list[SentenceProbability]:
    """Bound each p(words) from below by the sum over the last word beam, closed."""

    def estimate(texts: list[list[str]]) -> list[tuple[float, float | None]]:
        lasts = [path[-1] for path in search(generator, texts, beam, BeamOutputs(ending=True))]
        return [
            (-math.inf if last is None or last.finished is None else log_sum(last.finished), None)
            for last in lasts
        ]

    return _collect(
        generator, sentences, estimate, fixed_widths(beam).widths[1], vocabulary, DEAD_BEAM
    )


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
                unknown_tokens=sum(is_unknown(generator, w) for w in sentence.words),
                log_prob=log_prob,
                effective_samples=effective,
            )
        )
    return results


def as_generated(
    generator: RNNG, tagger: RNNG | None, drafts: Sequence[Draft], prefix: str, prefix_tokens: int
) -> list[Generated]:
    """Return sampled sentences with their trees and probabilities, the prefix as it was typed."""
    decode, conventions = generator.transitions.decode, generator.vocabulary.conventions
    texts = [draft.words for draft in drafts]
    tags = tag_words(generator, tagger, texts)
    trees = [decode(d.actions, d.words, own) for d, own in zip(drafts, tags, strict=True)]
    scores = score_trees(generator, texts, [[draft.actions] for draft in drafts])
    return [
        Generated(
            text=_written(words, prefix.strip(), prefix_tokens, conventions),
            tree=tree,
            log_prob=float(score[0] + spelling(generator, words, None).sum()),
            cut_short=draft.cut_short,
        )
        for draft, words, tree, score in zip(drafts, texts, trees, scores, strict=True)
    ]


def _written(words: list[str], prefix: str, prefix_tokens: int, conventions: Conventions) -> str:
    if not (isinstance(words, WrittenWords) and words.spaces):
        return join_after(prefix, prefix_tokens, words, conventions)
    rest = list(zip(words, words.spaces, strict=True))[prefix_tokens:]
    return (prefix + " " + "".join(word + " " * space for word, space in rest)).strip()
