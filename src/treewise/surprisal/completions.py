"""The probability that the finished tree matches a pattern, given the words so far.

    p(match | words so far) = sum over survivors y of share(y) x p(match | y)

The second factor is a sum over every way of going on, so it is estimated: survivors are drawn by
their shares, and the generator samples the rest of each one's sentence and tree.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from treewise.core.errors import quoted
from treewise.core.escapes import unescape
from treewise.core.words import WrittenWords
from treewise.corpus.patterns import TreePattern
from treewise.rnng.decoding import sentence_random
from treewise.rnng.generating import batches_of_drafts, finish_sentences
from treewise.rnng.lexical import commonest_tags
from treewise.rnng.network import RNNG
from treewise.search.beam import Survivors
from treewise.search.generation import Draft
from treewise.text.tokens import tokenize
from treewise.trees.tree import TOP, Tree

log = logging.getLogger("treewise")

_FURTHER_WORDS = 60  # after which a completion's open phrases are closed


class MatchEstimator:
    """Estimates patterns' probabilities. Sentences with a common beginning share its work."""

    def __init__(
        self, generator: RNNG, patterns: Iterable[TreePattern], samples: int, seed: int
    ) -> None:
        self._generator, self._patterns = generator, list(patterns)
        self._samples, self._seed = samples, seed
        self._known: dict[tuple[object, ...], list[float]] = {}

    def after(self, words: WrittenWords, count: int, survivors: Survivors) -> list[float]:
        """Return each pattern's probability, given the first `count` words and their survivors."""
        spaces = words.spaces and (*words.spaces[: count - 1], True)
        prefix = WrittenWords(words[:count], spaces, words.context)
        key = (prefix.context, spaces, *prefix)
        if key not in self._known:
            matches = np.zeros(len(self._patterns))
            for tree in complete(self._generator, prefix, survivors, self._samples, self._seed):
                matches += [pattern.matches(tree) for pattern in self._patterns]
            self._known[key] = (matches / self._samples).tolist()
        return self._known[key]


def complete(
    generator: RNNG, prefix: WrittenWords, survivors: Survivors, count: int, seed: int
) -> Iterator[Tree]:
    """Yield `count` finished trees that begin with a prefix, with each word's commonest tag.

    Survivors are drawn by systematic sampling, so each gets its share of `count` to within one.
    """
    assert survivors.actions is not None
    random = sentence_random(seed, [*map(generator.vocabulary.conventions.form, prefix)])
    points, streams = (np.arange(count) + random.random()) / count, int(random.integers(2**62))
    chosen = np.searchsorted(survivors.shares.cumsum()[:-1], points, side="right")
    max_words = len(prefix) + _FURTHER_WORDS
    for numbers in batches_of_drafts(count, max_words):
        drafts = [
            Draft(np.random.default_rng([streams, k]), [*prefix], [*survivors.actions[chosen[k]]])
            for k in numbers
        ]
        finish_sentences(generator, prefix, drafts, 1.0, max_words)
        for draft in drafts:
            tags = commonest_tags(generator, draft.words)
            yield generator.transitions.decode(draft.actions, draft.words, tags)


def warn_of_unknown_names(generator: RNNG, patterns: Sequence[TreePattern]) -> None:
    """Warn of names that look like labels or tags that it never gives, or words that it splits."""
    vocabulary, conventions = generator.vocabulary, generator.vocabulary.conventions
    names = frozenset[str]().union(*(pattern.names for pattern in patterns))
    if not names:
        return
    labels = {TOP, *generator.transitions.labels, *vocabulary.tags}
    for name in sorted(name for name in names - labels if not vocabulary.knows(name)):
        if name.isupper() or name.upper() in labels:
            log.warning(
                "the generator has no label or tag %s; it can match only a word", quoted(name)
            )
        elif conventions.tokenizer == "chinese":
            continue  # where a word is cut depends on its neighbours
        elif len(tokens := tokenize(unescape(name), conventions)) > 1:
            log.warning(
                "the generator splits raw text such as %s into %s; name one of those tokens",
                quoted(name),
                ", ".join(quoted(token.text) for token in tokens),
            )
