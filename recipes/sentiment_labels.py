"""Parse sentences, make variants of them, and have the teachers label every phrase.

    python recipes/sentiment_labels.py DATA WORK

This follows recipes/sentiment_text.py and recipes/treebank_sentiment.py. The labelled trees go to
WORK/sentiment/labels, and the parses of the treebank's dev split to WORK/sentiment/dev.mrg.
"""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from arguments import newest_part, parse_arguments
from languages import ENGLISH
from sentiment_forest import CLASSES, Forest, Node, Nodes, to_nodes
from sentiment_teachers import Teachers, label_emoji, less_neutral
from sentiment_text import typed_words, word_polarity
from sentiment_variants import Editor

import treewise
from treewise.backend.runtime import find_device
from treewise.rnng.decoding import greedy_trees
from treewise.rnng.network import RNNG

_ROUNDS, _MIXED_ROUNDS, _ROUND_TREES = 12, 8, 5_000
"""Rounds after the first `_MIXED_ROUNDS` vary only film reviews."""


class Sources:
    """What the lessons are made from."""

    def __init__(self, arguments: Namespace) -> None:
        self.folder, self.sst = arguments.work / "sentiment", arguments.data / "sst"
        parser = newest_part("en/parser", arguments)
        self.parser = RNNG.load(parser, find_device(arguments.device))
        with np.load(self.folder / "words.npz") as saved:
            self.words, self.probabilities = saved["words"].tolist(), saved["probabilities"]
        self.polarity = word_polarity(self.words, self.probabilities)

    def _parse(self, sentences: list[list[str]]) -> list[Nodes]:
        trees = greedy_trees(self.parser, sentences)
        return [to_nodes(tree, ENGLISH) for tree in trees]

    @cached_property
    def reviews(self) -> list[Nodes]:
        return self._parse(typed_words(self.sst / "train.txt"))

    @cached_property
    def everyday(self) -> list[Nodes]:
        lines = (self.folder / "everyday.txt").read_text(encoding="utf-8").splitlines()
        return self._parse([*map(str.split, lines)])

    def variants(self, number: int) -> list[Nodes]:
        editor = Editor(self.reviews, self.everyday, self.polarity, seed=number)
        return [editor.variant(number >= _MIXED_ROUNDS) for _ in range(_ROUND_TREES)]

    def single_words(self) -> Forest:
        forest = Forest.of([[Node("", word)] for word in self.words])
        return replace(forest, labels=np.rint(255 * self.probabilities).astype(np.uint8))


def read_treebank(path: Path) -> Forest:
    """Return the treebank's own trees and labels. The trees have no categories."""
    forest = Forest.of([to_nodes(tree, ENGLISH) for tree in treewise.read_trees(path)])
    classes = forest.category_names.astype(int)[forest.categories]
    labels = 255 * np.eye(len(CLASSES), dtype=np.uint8)[classes]
    return replace(forest, labels=labels, category_names=np.full(len(CLASSES), "", object))


def label(arguments: Namespace) -> None:
    sources = Sources(arguments)
    teachers = Teachers(sources.folder / "teacher" / "sentiment", find_device(arguments.device))
    dev = greedy_trees(sources.parser, typed_words(sources.sst / "dev.txt"))
    treewise.write_trees(dev, sources.folder / "dev.mrg")
    folder = sources.folder / "labels"
    read_treebank(sources.sst / "train.txt").save(folder / "treebank.npz")
    sources.single_words().save(folder / "words.npz")
    by_word = dict(zip(sources.words, sources.probabilities, strict=True))

    def save(name: str, make_trees: Callable[[], list[Nodes]]) -> None:
        if not (path := folder / f"{name}.npz").exists():
            trees = make_trees()
            forest = less_neutral(teachers.label(Forest.of(trees)), sources.polarity)
            label_emoji(forest, by_word).save(path)
            print(name, "such as:", *(node.word for node in trees[0] if node.word), flush=True)

    save("reviews", lambda: sources.reviews)
    save("everyday", lambda: sources.everyday)
    for number in range(_ROUNDS):
        save(f"variants-{number:02}", partial(sources.variants, number))


if __name__ == "__main__":
    label(parse_arguments(__doc__))
