"""Train the semi-Markov CRF that segments Chinese on mctb-zh, by AdaGrad. It needs the `zh` extra.

    python recipes/segmenter.py DATA

The result replaces src/treewise/text/chinese_segmenter.npz; benchmarks/chinese_words.py scores it.
"""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, count, pairwise
from pathlib import Path

import cyclopts
import numpy as np
from languages import gold_trees

from treewise.core.escapes import unescape
from treewise.text.chinese import simplify
from treewise.text.chinese_segmenter import (
    ALONE,
    BUNDLED,
    LENGTHS,
    LONGEST,
    STARTS,
    TreebankSegmenter,
    feature_slots,
)
from treewise.text.chinese_units import find_units
from treewise.text.folding import fold_characters

SLOTS, FOLDS, EPOCHS, RATE = 1_200_000, 10, 12, 0.07
DROPOUT = 0.3
"""The share of features left out at each step, so that rare ones do not decide alone."""
_COUNT_BANDS, _SHARE_BANDS = (2, 3, 6, 20), (0.05, 0.2, 0.5, 0.8, 0.95)
_ABSENT = -LENGTHS  # a slot whose weights, the last ones, stay at zero
_RUN = re.compile(f"[^{ALONE}]+|.")
_CORNER_QUOTES = str.maketrans("「」『』", "“”‘’")


def plain(words: list[str]) -> str:
    """Join words, in the script, character forms and quotation marks that a model reads."""
    return simplify(fold_characters(unescape(" ".join(words)))).translate(_CORNER_QUOTES)


def harmonised(words: list[str]) -> list[str]:
    """Write 这个 and 那个 as one word each. The treebank mostly does, but cuts a fifth of them."""
    return re.sub(r"(?<!\S)([这那]) 个(?!\S)", r"\1个", plain(words)).split()


def word_spans(words: Sequence[str]) -> set[tuple[int, int]]:
    return set(pairwise(accumulate(map(len, words), initial=0)))


class Sentence:
    """A sentence's words, in symbols and cut at any marks, and the candidates for its words."""

    def __init__(self, words: Sequence[str], slots: int) -> None:
        self.words = [run for word in words for run in _RUN.findall(find_units(word)[1])]
        symbols, gold = "".join(self.words), word_spans(self.words)
        spans = [
            (start, end)
            for run in _RUN.finditer(symbols)
            for start in range(*run.span())
            for end in range(start + 1, min(start + LONGEST, run.end()) + 1)
        ]
        self.candidates = [symbols[start:end] for start, end in spans]
        self.starts, self.ends = np.array(spans).T
        self.is_word = np.array([span in gold for span in spans])
        self.slots = feature_slots(symbols, slots)

    def rows(self, kept: np.ndarray) -> np.ndarray:
        """Return [candidates, features] the weights read. `kept` is [gaps, features]."""
        slots = np.where(kept, self.slots, _ABSENT)
        cut, start, end = np.split(slots, [STARTS.start, STARTS.stop], axis=1)
        length = np.minimum(self.ends - self.starts, LENGTHS)[:, None] - 1
        return np.hstack([cut[self.ends], start[self.starts] + length, end[self.ends] + length])

    def slopes(self, scores: np.ndarray) -> np.ndarray:
        """Return the loss's gradient for each candidate's score, by forward-backward."""
        chart = np.full((len(self.slots), len(self.slots)), -np.inf)  # [start, end]
        chart[self.starts, self.ends] = scores
        before, after = _forward(chart), _forward(chart[::-1, ::-1].T)[::-1]
        return np.exp(before[self.starts] + scores + after[self.ends] - before[-1]) - self.is_word


def _forward(chart: np.ndarray) -> np.ndarray:
    """Return for each gap the log of the summed weights of the segmentations up to it."""
    totals = np.zeros(len(chart))
    for end in range(1, len(chart)):
        starts = slice(max(0, end - LONGEST), end)
        totals[end] = np.logaddexp.reduce(totals[starts] + chart[starts, end])
    return totals


def lexicon(sentences: Sequence[Sentence], rows: Mapping[object, int]) -> dict[str, list[int]]:
    """Return the rows of each word's two weights: its own, and that of its class.

    A class tells its length, how often it is a word, and what share of its occurrences that is.
    """
    words = Counter(word for own in sentences for word in own.words)
    seen = Counter(word for own in sentences for word in own.candidates if word in words)
    found = {}
    for word, n in words.items():
        bands = bisect(_COUNT_BANDS, n), bisect(_SHARE_BANDS, n / seen[word])
        found[word] = [rows[word], rows[min(len(word), LENGTHS), bands]]
    return found


def train(gold: Sequence[Sequence[str]], slots: int = SLOTS) -> TreebankSegmenter:
    """Learn from a treebank's sentences, each a list of words."""
    sentences = [Sentence(words, slots) for words in gold if words]
    sentences = [own for own in sentences if max(map(len, own.words)) <= LONGEST]
    numbers = defaultdict(count(slots + LENGTHS).__next__)  # the lexicon's weights follow the slots
    entries = []
    # A word that only its own fold has is unknown there, so training meets new words about as often
    # as use will.
    for fold in np.array_split(range(len(sentences)), FOLDS):
        known = lexicon(np.delete(sentences, fold), numbers)
        for k in fold:
            entries.append(np.array([known.get(x, [_ABSENT] * 2) for x in sentences[k].candidates]))
    known = lexicon(sentences, numbers)

    weights, squares, total = np.zeros((3, slots + LENGTHS + len(numbers) + LENGTHS))
    draw = np.random.default_rng(0)
    for epoch in range(EPOCHS):
        for k in draw.permutation(len(sentences)):
            kept = draw.random(sentences[k].slots.shape, np.float32) >= DROPOUT
            rows = np.hstack([sentences[k].rows(kept), entries[k]])
            slopes = sentences[k].slopes(weights[rows].sum(axis=1))
            moved = (rows >= 0) & (np.abs(slopes) > 1e-4)[:, None]  # the rest only cost time
            changed, places = np.unique(rows[moved], return_inverse=True)
            gradient = np.bincount(places, slopes.repeat(moved.sum(axis=1)))
            squares[changed] += gradient**2
            weights[changed] -= RATE * gradient / np.sqrt(squares[changed] + 0.1)
        if epoch >= EPOCHS // 2:  # a sum will do, as rounding sets the scale
            total += weights
    weights, scores = total[: slots + LENGTHS] * (1 - DROPOUT), total[[*known.values()]].sum(axis=1)
    step = max(np.abs(weights).max(), np.abs(scores).max()) / 127
    weights, scores = (np.rint(own / step).astype(np.int8) for own in (weights, scores))
    return TreebankSegmenter(weights, dict(zip(known, scores.tolist(), strict=True)))


def main(data: Path) -> None:
    train([harmonised(tree.leaves()) for tree in gold_trees("zh", data)[0]]).save(BUNDLED)


if __name__ == "__main__":
    cyclopts.App(help=__doc__, default_command=main)()
