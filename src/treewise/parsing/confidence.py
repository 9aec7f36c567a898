"""Each bracket's probability: the share of the parser's sampled trees that have it.

The samples are those of reranking, from action distributions raised to `FLATTEN`. Their shares are
better calibrated than the parser's own marginals, which are too sure; see
docs/reference/results.md.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from treewise.core.options import FLATTEN
from treewise.outcomes import over_usable
from treewise.results import Bracket, Candidate, Parse
from treewise.rnng.decoding import Words, propose
from treewise.rnng.network import RNNG
from treewise.text.sentences import Sentence
from treewise.trees.numbering import NumberedSpan, numbered_spans


def bracket_shares(
    parser: RNNG, sentences: Sequence[Words], *, samples: int, seed: int, flatten: float = FLATTEN
) -> list[dict[NumberedSpan, float]]:
    """Return, for each sentence, the share of its samples that hold each bracket that any holds."""
    shares = []
    proposals = propose(
        parser, sentences, greedy=False, samples=samples, flatten=flatten, seed=seed
    )
    for words, found in zip(sentences, proposals, strict=True):
        holding: Counter[NumberedSpan] = Counter()
        for actions, count in zip(found.actions, found.counts.tolist(), strict=True):
            for span in numbered_spans(parser.transitions.decode(actions, words, found.tags)):
                holding[span] += count
        shares.append({span: count / samples for span, count in holding.items()})
    return shares


def with_confidence(
    parser: RNNG, sentences: Sequence[Sentence], parses: Sequence[Parse], samples: int, seed: int
) -> list[Parse]:
    """Return the sentences' parses with `brackets` filled in, for every candidate."""
    sampled = over_usable(
        sentences, lambda texts: bracket_shares(parser, texts, samples=samples, seed=seed), samples
    )
    results = []
    for parse, (sentence, shares) in zip(parses, sampled, strict=True):
        if shares is not None and parse.nbest:
            nbest = tuple(with_brackets(candidate, sentence, shares) for candidate in parse.nbest)
            parse = replace(parse, nbest=nbest, brackets=nbest[0].brackets)
        results.append(parse)
    return results


def with_brackets(
    candidate: Candidate, sentence: Sentence, shares: Mapping[NumberedSpan, float]
) -> Candidate:
    """Return a candidate with a bracket for each phrase of its tree."""
    brackets, tokens = [], sentence.tokens
    for span in numbered_spans(candidate.tree):
        label, start, end, _ = span
        text = sentence.text[tokens[start].start : tokens[end - 1].end]
        share = shares.get(span, 0.0)
        brackets.append(Bracket(label=label, start=start, end=end, text=text, probability=share))
    return replace(candidate, brackets=tuple(brackets))
