"""The probability that the finished tree matches a pattern, given the words so far.

    p(match | words so far) = sum over survivors y of share(y) x p(match | y)

The second factor is a sum over every way of going on, so it is estimated: survivors are drawn by
their shares, and the generator samples the rest of each one's sentence and tree.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, repeat

import numpy as np

from treewise.core.words import WrittenWords
from treewise.corpus.nodes import Nodes, unwrapped
from treewise.corpus.patterns import TreePattern
from treewise.rnng.decoding import sentence_random
from treewise.rnng.generating import drafts_at_once, finish_sentences
from treewise.rnng.lexical import commonest_tags
from treewise.rnng.network import RNNG
from treewise.search.generation import Draft
from treewise.search.survivors import Survivors

_FURTHER_WORDS = 60  # after which a completion's open phrases are closed


class MatchEstimator:
    """Estimates patterns' probabilities. Sentences with a common beginning share its work."""

    def __init__(
        self, generator: RNNG, patterns: Iterable[TreePattern], samples: int, seed: int
    ) -> None:
        self._generator, self._patterns = generator, list(patterns)
        self._samples, self._seed = samples, seed
        self._matches: dict[tuple[object, ...], list[int]] = {}

    def after(self, words: WrittenWords, wanted: Mapping[int, Survivors]) -> dict[int, list[float]]:
        """Return each pattern's probability after some numbers of words, given their survivors."""
        keys = {}
        drafts: Iterator[tuple[Draft, list[int]]] = iter(())
        for count, survivors in wanted.items():
            spaces = words.spaces and (*words.spaces[: count - 1], True)
            prefix = WrittenWords(words[:count], spaces, words.context)
            keys[count] = key = (prefix.context, spaces, *prefix)
            if key not in self._matches:
                self._matches[key] = [0] * len(self._patterns)
                own = self._drafts(prefix, survivors)
                drafts = chain(drafts, zip(own, repeat(self._matches[key])))
        size = drafts_at_once(self._generator, len(words) + _FURTHER_WORDS)
        while batch := list(islice(drafts, size)):
            finish_sentences(self._generator, [draft for draft, _ in batch], 1.0)
            for draft, matches in batch:
                tags = commonest_tags(self._generator, draft.words)
                tree = self._generator.transitions.decode(draft.actions, draft.words, tags)
                nodes = Nodes(unwrapped(tree))
                for k, pattern in enumerate(self._patterns):
                    matches[k] += bool(pattern.find(nodes))
        return {count: [n / self._samples for n in self._matches[k]] for count, k in keys.items()}

    def _drafts(self, prefix: WrittenWords, survivors: Survivors) -> Iterator[Draft]:
        """Draw survivors by systematic sampling, so that each gets its share to within one."""
        assert survivors.actions is not None
        count, form = self._samples, self._generator.vocabulary.conventions.form
        random = sentence_random(self._seed, [*map(form, prefix)])
        points, streams = (np.arange(count) + random.random()) / count, int(random.integers(2**62))
        for k, chosen in enumerate(survivors.shares.cumsum()[:-1].searchsorted(points, "right")):
            stream, limit = np.random.default_rng([streams, k]), len(prefix) + _FURTHER_WORDS
            yield Draft(stream, prefix, limit, survivors.actions[chosen])
