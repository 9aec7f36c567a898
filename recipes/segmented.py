"""Chinese sentences as a segmenter is given them and scored on them."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import treewise
from treewise.core.escapes import unescape


def read_words(folder: Path) -> list[list[str]]:
    """Return the words of each of a treebank's sentences."""
    return [[*map(unescape, tree.leaves())] for tree in treewise.read_trees(folder)]


def raw_text(words: Sequence[str]) -> str:
    """Return a sentence as it would be typed, with spaces only between words in Latin letters."""
    return re.sub("(?<![A-Za-z]) | (?![A-Za-z])", "", " ".join(words))


def word_spans(words: Sequence[str]) -> set[tuple[int, int]]:
    return set(pairwise(accumulate(map(len, words), initial=0)))


def word_f1(gold: Iterable[Sequence[str]], found: Iterable[Sequence[str]]) -> float:
    """Return F1 in percent. A word is right if both of its ends are."""
    pairs = [*zip(map(word_spans, gold), map(word_spans, found), strict=True)]
    return 200 * sum(len(x & y) for x, y in pairs) / sum(len(x) + len(y) for x, y in pairs)
