"""Binary trees as index arrays, built once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from treewise.core.arrays import Integers
from treewise.trees.binary import PART
from treewise.trees.heads import head_index
from treewise.trees.tree import Tree

NO_CATEGORY = ""


@dataclass(frozen=True, slots=True)
class IndexedTree:
    """One tree, or several over the same words that share their common subtrees.

    Nodes come children first, so a single tree's root is last. Node 0 is the first word.
    """

    words: list[str]
    categories: list[str]
    spans: list[tuple[int, int]]
    """Half-open, in words."""
    children: Integers
    """[nodes, 2]; zeros for a word."""
    heights: Integers
    """[nodes]; 0 for a word."""

    @staticmethod
    def of(binary: Tree) -> "IndexedTree":
        builder = IndexedTreeBuilder(binary.leaves())
        builder.tree(binary)
        return builder.build()

    @staticmethod
    def binarized(tree: Tree) -> "IndexedTree":
        """Return `IndexedTree.of(binarize(tree))`, without making the binary `Tree`."""
        builder, positions = IndexedTreeBuilder(tree.leaves()), count()
        unjoined: list[int] = []
        # A step is a tree to visit, or None to join the last two nodes; each with its label.
        waiting: list[tuple[Tree | None, str]] = [(tree, tree.label)]
        while waiting:
            node, label = waiting.pop()
            if node is None:
                right = unjoined.pop()
                unjoined[-1] = builder.phrase(label, unjoined[-1], right)
            elif node.word is not None:
                unjoined.append(builder.word(label, next(positions)))
            elif len(own := node.children) == 1:
                waiting.append((own[0], label or own[0].label))
            else:
                head = head_index(node.label, [c.label for c in own]) if len(own) > 2 else 0
                first, join = len(waiting), (None, PART + node.label)
                waiting += [join] * head
                for sibling in own[:head:-1]:
                    waiting += join, (sibling, sibling.label)
                waiting += [(child, child.label) for child in own[head::-1]]
                waiting[first] = None, label or join[1]  # the last join makes the whole phrase
        return builder.build()

    def with_categories_of(self, other: "IndexedTree") -> "IndexedTree":
        """Give each node the category that another tree has over the same words, if any."""
        known = dict(zip(other.spans, other.categories, strict=True))
        return replace(self, categories=[known.get(span, NO_CATEGORY) for span in self.spans])

    def pairs(self) -> list[str]:
        """Return the categories of each node's children, joined by a space; '' for a word."""
        return [
            f"{self.categories[left]} {self.categories[right]}" if right else ""
            for left, right in self.children.tolist()
        ]

    def preorder(self) -> list[int]:
        """Return a single tree's nodes from the root down, left to right."""
        return sorted(range(len(self.spans)), key=lambda k: (self.spans[k][0], -self.spans[k][1]))

    def to_tree(self, labels: Sequence[str], root: int = -1) -> Tree:
        """Return the tree under `root`, with a given label at each node."""
        root, built = root % len(self.spans), dict[int, Tree]()
        nodes = sorted(descendants(self.children, root))
        for node, (left, right) in zip(nodes, self.children[nodes].tolist(), strict=True):
            word = self.words[self.spans[node][0]]
            built[node] = Tree(labels[node], [built[left], built[right]] if right else word)
        return built[root]


def descendants(children: Integers, root: int) -> list[int]:
    """Return a node and all those under it."""
    nodes = [root]
    for node in nodes:
        left, right = children[node].tolist()
        if right:
            nodes += left, right
    return nodes


class IndexedTreeBuilder:
    """Numbers nodes as they come, first word first. A node that is added again keeps its number."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = list(words)
        self._numbers: dict[tuple[str, int, int], int] = {}
        self._spans: list[tuple[int, int]] = []
        self._heights: list[int] = []

    def word(self, category: str, position: int) -> int:
        number = self._numbers.setdefault((category, position, 0), len(self._spans))
        if number == len(self._spans):
            self._spans.append((position, position + 1))
            self._heights.append(0)
        return number

    def phrase(self, category: str, left: int, right: int) -> int:
        number = self._numbers.setdefault((category, left, right), len(self._spans))
        if number == len(self._spans):
            self._spans.append((self._spans[left][0], self._spans[right][1]))
            self._heights.append(1 + max(self._heights[left], self._heights[right]))
        return number

    def tree(self, binary: Tree) -> int:
        """Add every node of a tree, and return its root."""
        positions = iter(range(len(self._words)))

        def add(node: Tree, below: Sequence[int]) -> int:
            if below:
                return self.phrase(node.label, *below)
            return self.word(node.label, next(positions))

        return binary.fold(add)

    def build(self) -> IndexedTree:
        categories = [category for category, _, _ in self._numbers]
        children = [(left, right) if right else (0, 0) for _, left, right in self._numbers]
        arrays = (np.array(rows, dtype=np.int32) for rows in (children, self._heights))
        return IndexedTree(self._words, categories, self._spans, *arrays)
