"""A PCFG's probabilities of words, seen and unseen."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from treewise.core.arrays import Floats
from treewise.lexicon.unknown import learn_types, unknown_type

_PRIOR_WORDS = 0.1  # added to each tag's words, so that a tag may take a word of any type


class Lexicon:
    """p(word | symbol), by Witten-Bell smoothing towards p(word | tag) and then the word's type.

    A type (see `lexicon.unknown`) shares its probability equally between its known words and one
    more outcome, which stands for all of its unknown ones.

    Args:
        counts: How often each numbered symbol was each word.
        tags: The tag in each symbol.
    """

    def __init__(self, counts: Mapping[tuple[int, str], int], tags: Sequence[str]) -> None:
        self._tag_of = np.unique(tags, return_inverse=True)[1]
        self._seen: defaultdict[str, dict[int, int]] = defaultdict(dict)
        for (symbol, word), count in counts.items():
            self._seen[word][symbol] = count
        rare = (word for word, seen in self._seen.items() if sum(seen.values()) == 1)
        self._types = {name: k for k, name in enumerate(learn_types(rare))}
        type_of = {word: self._type(word) for word in self._seen}
        self._outcomes = 1 + np.bincount(list(type_of.values()), minlength=len(self._types))

        symbols = [symbol for symbol, _ in counts]
        self._symbol_tokens = np.bincount(symbols, list(counts.values()))
        self._symbol_words = np.bincount(symbols)
        self._tag_tokens = np.bincount(self._tag_of, self._symbol_tokens)
        tag_of = self._tag_of.tolist()
        tagged = {(tag_of[symbol], word) for symbol, word in counts}
        by_type = np.zeros((len(self._types), len(self._tag_tokens)))
        for place, count in Counter((type_of[word], tag) for tag, word in tagged).items():
            by_type[place] = count
        self._tag_words = by_type.sum(axis=0)
        by_type += _PRIOR_WORDS * self._outcomes[:, None] / self._outcomes.sum()
        self._type_probs = by_type / by_type.sum(axis=0)

    def log_probs(self, word: str) -> Floats:
        """Return log p(word | symbol), [symbols]. A word unseen as typed is tried in lower case."""
        if word not in self._seen and word.lower() in self._seen:
            word = word.lower()
        counts, seen = np.zeros(len(self._tag_of)), self._seen.get(word, {})
        counts[list(seen)] = list(seen.values())
        kind = self._type(word)
        by_type = self._type_probs[kind] / self._outcomes[kind]
        by_tag = np.bincount(self._tag_of, counts) + self._tag_words * by_type
        by_tag /= self._tag_tokens + self._tag_words
        by_symbol = counts + self._symbol_words * by_tag[self._tag_of]
        result: Floats = np.log(by_symbol / (self._symbol_tokens + self._symbol_words))
        return result

    def _type(self, word: str) -> int:
        return self._types[unknown_type(word, self._types)]
