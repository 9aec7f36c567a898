"""A tree as `nltk.tgrep` needs to see it. Only `patterns` imports this, once NLTK is found.

NLTK's own `ParentedTree` gives wrong answers in two ways. Its words are bare strings with no
parent, so `the . dog` never matches. And its nodes are compared by content, so `>>,` takes a
phrase for an earlier copy of itself. Here a word is a node, and a node equals only itself.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import nltk.tree

from treewise.core.errors import TreewiseError
from treewise.core.limits import Limit
from treewise.trees.tree import Tree

SEARCH_DEPTH = Limit("TREEWISE_MAX_SEARCH_DEPTH", 500)
"""NLTK reaches each descendant by its path, so `<<` takes time in the cube of the depth."""


class TgrepNode(nltk.tree.Tree):  # type: ignore[misc]
    """A phrase, a tag or a word, with the methods of `ParentedTree` that patterns call."""

    def __init__(self, name: str, tree: Tree, start: int, above: TgrepNode | None) -> None:
        self._label, self._above = name, above
        self.tree, self.start = tree, start
        """What a match of this node stands for, and how many words precede it."""
        self._path: tuple[int, ...] = ()
        if above is not None:
            self._path = (*above._path, len(above))
            above.append(self)

    def __eq__(self, other: object) -> bool:
        return self is other

    def __getitem__(self, key: Any) -> Any:
        node = self
        for step in key if isinstance(key, tuple | list) else (key,):
            node = list.__getitem__(node, step)
        return node

    def parent(self) -> TgrepNode | None:
        return self._above

    def parent_index(self) -> int:
        return self._path[-1]

    def root(self) -> TgrepNode:
        node = self
        while node._above is not None:
            node = node._above
        return node

    def left_sibling(self) -> TgrepNode | None:
        return self._sibling(-1)

    def right_sibling(self) -> TgrepNode | None:
        return self._sibling(1)

    def _sibling(self, offset: int) -> TgrepNode | None:
        if self._above is None or not 0 <= self._path[-1] + offset < len(self._above):
            return None
        sibling: TgrepNode = self._above[self._path[-1] + offset]
        return sibling

    def treeposition(self) -> tuple[int, ...]:
        return self._path

    def treepositions(self) -> list[tuple[int, ...]]:
        """Return the path from here to this node and to each descendant, in pre-order."""
        paths, waiting, depth = [], [self], len(self._path)
        while waiting:
            node = waiting.pop()
            paths.append(node._path[depth:])
            waiting.extend(reversed(node))
        return paths


@contextmanager
def tgrep_nodes(tree: Tree) -> Iterator[list[TgrepNode]]:
    """Give a tree's nodes in pre-order, with each word after its tag."""
    nodes: list[TgrepNode] = []
    waiting: list[tuple[Tree, TgrepNode | None]] = [(tree, None)]
    words, limit = 0, SEARCH_DEPTH.value
    while waiting:
        own, above = waiting.pop()
        nodes.append(node := TgrepNode(own.label, own, words, above))
        if own.word is not None:
            nodes.append(TgrepNode(own.word, own, words, node))
            words += 1
        elif len(node._path) < limit:
            waiting += [(child, node) for child in reversed(own.children)]
        else:
            problem = f"a tree of over {limit:,} levels is too deep to search"
            raise TreewiseError(f"{problem}\nhint: {SEARCH_DEPTH.hint}")
    try:
        yield nodes
    finally:
        for node in nodes:  # undo the cycles, since commands seldom run the cycle collector
            node._above = None
