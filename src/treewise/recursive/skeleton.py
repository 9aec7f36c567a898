"""A binary tree as index arrays, built once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from treewise.nn.levels import Integers
from treewise.trees.tree import Tree

NO_CATEGORY = ""


@dataclass(frozen=True, slots=True)
class Skeleton:
    """Nodes come children first, so the root is last."""

    words: list[str]
    categories: list[str]
    spans: list[tuple[int, int]]
    """Half-open, in words."""
    children: Integers
    """[nodes, 2]; zeros for a word."""
    heights: Integers
    """[nodes]; 0 for a word."""

    @staticmethod
    def of(binary: Tree) -> "Skeleton":
        words: list[str] = []
        spans: list[tuple[int, int]] = []
        heights: list[int] = []
        categories, children = [], []

        def add(node: Tree, below: Sequence[int]) -> int:
            if node.word is None:
                left, right = below
                spans.append((spans[left][0], spans[right][1]))
                heights.append(1 + max(heights[left], heights[right]))
            else:
                spans.append((len(words), len(words) + 1))
                heights.append(0)
                words.append(node.word)
            categories.append(node.label)
            children.append(below or (0, 0))
            return len(spans) - 1

        binary.fold(add)
        return Skeleton(words, categories, spans, np.array(children), np.array(heights))

    def with_categories_of(self, other: "Skeleton") -> "Skeleton":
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
        """Return the nodes from the root down, left to right."""
        return sorted(range(len(self.spans)), key=lambda k: (self.spans[k][0], -self.spans[k][1]))

    def to_tree(self, labels: Sequence[str]) -> Tree:
        """Return the tree with a given label at each node."""
        nodes: list[Tree] = []
        for label, (start, _), (left, right) in zip(labels, self.spans, self.children, strict=True):
            nodes.append(Tree(label, [nodes[left], nodes[right]] if right else self.words[start]))
        return nodes[-1]
