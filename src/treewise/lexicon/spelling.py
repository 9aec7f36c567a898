"""Spelling out unknown words, so that every string has a probability."""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

import numpy as np

from treewise.lexicon.unknown import shape, split_type

_CONTEXT_BYTES = 3
_END = 0x20  # words hold no spaces, so a space can mark both of their edges


def _backwards(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")[::-1]


class Speller:
    """A Witten-Bell smoothed 4-gram model of UTF-8 bytes, one for each word shape.

    A word is spelt from its last byte to its first, and then an end mark. Its unknown-word type
    has already fixed the shape and the suffix, so the suffix is context and costs nothing.
    """

    def __init__(self, words: Iterable[str]) -> None:
        self._words = defaultdict(list)
        for word in words:
            self._words[shape(word)].append(word)
        self._followers = lru_cache(maxsize=None)(self._count)
        self._running_sums = lru_cache(maxsize=4096)(self._accumulate)

    def log_prob(self, word: str, type_name: str) -> float:
        """Return log p(word | type), in nats."""
        word_shape, suffix = split_type(type_name)
        text = b" " + _backwards(word) + b" "
        return sum(
            math.log(self.byte_prob(word_shape, text[max(0, k - _CONTEXT_BYTES) : k], text[k]))
            for k in range(1 + len(_backwards(suffix)), len(text))
        )

    def sample(
        self, type_name: str, random: np.random.Generator, max_bytes: int = 60
    ) -> str | None:
        """Draw a spelling; None if it is too long, not UTF-8, or of a shape never seen."""
        word_shape, suffix = split_type(type_name)
        text = b" " + _backwards(suffix)
        while len(text) <= max_bytes and self._words[word_shape]:
            cumulative = self._cumulative(word_shape, text[-_CONTEXT_BYTES:])
            byte = bisect(cumulative, random.random() * cumulative[-1], hi=255)
            if byte == _END:
                try:
                    return text[:0:-1].decode()
                except UnicodeDecodeError:
                    return None
            text += bytes([byte])
        return None

    def byte_prob(self, word_shape: str, context: bytes, byte: int) -> float:
        """Return p(byte | the bytes spelt just before it), backing off to 1/256."""
        followers, prob = self._followers(word_shape), 1 / 256
        for start in range(len(context), -1, -1):
            seen = followers.get(context[start:])
            if seen is None:
                break
            counts, total = seen
            prob = (counts.get(byte, 0) + len(counts) * prob) / (total + len(counts))
        return prob

    def _cumulative(self, word_shape: str, context: bytes) -> list[float]:
        while context and context not in self._followers(word_shape):
            context = context[1:]
        return self._running_sums(word_shape, context)

    def _accumulate(self, word_shape: str, context: bytes) -> list[float]:
        return list(accumulate(self.byte_prob(word_shape, context, byte) for byte in range(256)))

    def _count(self, word_shape: str) -> dict[bytes, tuple[dict[int, int], int]]:
        grams: Counter[bytes] = Counter()
        for word in self._words[word_shape]:
            text = b" " + _backwards(word) + b" "
            for size in range(1, _CONTEXT_BYTES + 2):
                grams.update(text[k - size : k] for k in range(max(2, size), len(text) + 1))
        followers: defaultdict[bytes, dict[int, int]] = defaultdict(dict)
        for gram, count in grams.items():
            followers[gram[:-1]][gram[-1]] = count
        return {context: (counts, sum(counts.values())) for context, counts in followers.items()}
