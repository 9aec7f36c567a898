"""Binary trees as lists of nodes, which are quick to edit, and many of them as a few arrays."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from treewise import Tree
from treewise.core.arrays import starts
from treewise.text.conventions import Conventions
from treewise.trees.binary import binarize

CLASSES = ("0", "1", "2", "3", "4")
PHRASE = -1
"""In place of a word's number."""
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9], np.uint64)


class Node(NamedTuple):
    category: str
    word: str = ""
    tag: str = ""


Nodes = list[Node]
"""A binary tree with children before their parent, so that each subtree is a slice."""


def to_nodes(tree: Tree, conventions: Conventions) -> Nodes:
    """Binarise a tree, and spell its words as a model knows them."""
    tags, nodes = iter(tree.tags()), []

    def add(node: Tree, _: object) -> None:
        word = node.word and conventions.form(node.word)
        nodes.append(Node(node.label, word, next(tags)) if word else Node(node.label))

    binarize(tree).fold(add)
    return nodes


def first_nodes(nodes: Nodes) -> list[int]:
    """Return where the slice of each node's subtree begins."""
    firsts: list[int] = []
    for number, node in enumerate(nodes):
        firsts.append(number if node.word else firsts[firsts[-1] - 1])
    return firsts


def ranges(firsts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return runs of consecutive numbers, end to end."""
    return np.repeat(firsts - starts(sizes), sizes) + np.arange(sizes.sum())


class Shape(NamedTuple):
    """Each is [nodes]."""

    left: np.ndarray
    """A phrase's left child. Its right one is the node before it."""
    heights: np.ndarray
    lengths: np.ndarray
    """In words."""
    keys: np.ndarray
    """A 64-bit hash of the words and their bracketing."""


@dataclass
class Forest:
    """Trees end to end, with their nodes in the order of `Nodes`."""

    word_names: np.ndarray
    category_names: np.ndarray
    words: np.ndarray
    """[nodes]"""
    categories: np.ndarray
    """[nodes]"""
    sizes: np.ndarray
    """[trees] in nodes."""
    labels: np.ndarray
    """[nodes, classes] probabilities in 255ths, or zeros. It has no columns before a teacher."""

    @staticmethod
    def of(trees: Sequence[Nodes]) -> "Forest":
        words: dict[str, int] = {}
        categories: dict[str, int] = {}
        nodes = [node for tree in trees for node in tree]
        numbers = [words.setdefault(n.word, len(words)) if n.word else PHRASE for n in nodes]
        kinds = [categories.setdefault(node.category, len(categories)) for node in nodes]
        return Forest(
            np.array([*words], object),
            np.array([*categories], object),
            np.array(numbers, np.int32),
            np.array(kinds, np.int16),
            np.array([*map(len, trees)], np.int64),
            np.zeros((len(nodes), 0), np.uint8),
        )

    @staticmethod
    def join(forests: Sequence["Forest"]) -> "Forest":
        def renumbered(names: dict[str, int], own: np.ndarray, numbers: np.ndarray) -> np.ndarray:
            table = [*(names.setdefault(name, len(names)) for name in own), PHRASE]
            return np.array(table, numbers.dtype)[numbers]

        words: dict[str, int] = {}
        categories: dict[str, int] = {}
        numbers = [renumbered(words, own.word_names, own.words) for own in forests]
        kinds = [renumbered(categories, own.category_names, own.categories) for own in forests]
        return Forest(
            np.array([*words], object),
            np.array([*categories], object),
            np.concatenate(numbers),
            np.concatenate(kinds),
            np.concatenate([own.sizes for own in forests]),
            np.concatenate([own.labels for own in forests]),
        )

    @property
    def roots(self) -> np.ndarray:
        return np.cumsum(self.sizes) - 1

    def holds(self, words: Container[str]) -> np.ndarray:
        """Return whether each node has one of the lower-case `words` among its own."""
        is_wanted = [name.lower() in words for name in self.word_names]
        so_far = np.cumsum(np.append(is_wanted, False)[self.words])
        firsts = np.arange(len(so_far)) - 2 * (self.shape.lengths - 1)
        return so_far > np.append(0, so_far)[firsts]

    def phrases(self, nodes: np.ndarray) -> list[list[str]]:
        """Return the words under some nodes."""
        is_word = self.words != PHRASE
        words, ends = self.word_names[self.words[is_word]].tolist(), np.cumsum(is_word)[nodes]
        firsts = ends - self.shape.lengths[nodes]
        return [words[first:end] for first, end in zip(firsts, ends, strict=True)]

    @cached_property
    def shape(self) -> Shape:
        is_word = self.words != PHRASE
        # Were the nodes pushed on a stack, a phrase would take the place of its left child.
        places = np.cumsum(np.where(is_word, 1, -1))
        places -= np.repeat(np.arange(len(self.sizes)), self.sizes)
        order = np.argsort(places.astype(np.int16), kind="stable")
        left = np.zeros(len(order), np.int32)
        left[order[1:]] = order[:-1]

        heights, lengths = np.where(is_word, 0, -1).astype(np.int16), is_word.astype(np.int32)
        keys, waiting, height = _mixed(self.words.astype(np.uint64)), np.flatnonzero(~is_word), 0
        while len(waiting):
            is_ready = (heights[left[waiting]] >= 0) & (heights[waiting - 1] >= 0)
            ready, waiting, height = waiting[is_ready], waiting[~is_ready], height + 1
            heights[ready] = height
            lengths[ready] = lengths[left[ready]] + lengths[ready - 1]
            keys[ready] = _mixed(_mixed(keys[left[ready]]) + keys[ready - 1])
        return Shape(left, heights, lengths, keys)

    def save(self, path: Path) -> None:
        names = {
            key: np.frombuffer("\n".join(getattr(self, key)).encode(), np.uint8)
            for key in ("word_names", "category_names")
        }
        arrays = {key: getattr(self, key) for key in ("words", "categories", "sizes", "labels")}
        path.parent.mkdir(parents=True, exist_ok=True)
        with (draft := path.with_suffix(".partial")).open("wb") as file:
            np.savez(file, **names, **arrays)
        draft.replace(path)

    @staticmethod
    def load(path: Path) -> "Forest":
        with np.load(path) as saved:
            arrays = dict(saved)
        for key in ("word_names", "category_names"):
            arrays[key] = np.array(arrays[key].tobytes().decode().split("\n"), object)
        return Forest(**arrays)


def _mixed(keys: np.ndarray) -> np.ndarray:
    keys = (keys + _MIXERS[0]) * _MIXERS[1]
    return keys ^ (keys >> np.uint64(31))
