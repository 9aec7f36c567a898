"""A tree as a pattern sees it: numbered nodes under one root, with each word a node of its own."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from treewise.core.escapes import unescape
from treewise.trees.corpussearch import is_phrase_label, tree_id
from treewise.trees.dependencies import plain_tag
from treewise.trees.lemmas import word_of
from treewise.trees.normal import WRAPPERS, category
from treewise.trees.tree import TOP, Tree

ROOT = "ROOT"


def unwrapped(tree: Tree) -> Tree:
    """Return a tree without its ID and outer brackets. Several trees in them are joined by TOP."""
    if tree_id(tree) is not None:
        tree = tree.fold(_without_id) or tree
    roots: Sequence[Tree] = [tree]
    while len(roots) == 1 and roots[0].children and category(roots[0].label) in WRAPPERS:
        roots = roots[0].children
    return roots[0] if len(roots) == 1 else Tree(TOP, roots)


def _without_id(node: Tree, children: Sequence[Tree | None]) -> Tree | None:
    if node.word is not None:
        return None if node.label == "ID" else node
    kept = [child for child in children if child is not None]
    return Tree(node.label, kept) if kept else None


class Nodes:
    """The nodes of an `unwrapped` tree, numbered in pre-order from its ROOT, which is 0.

    `lemma_mark` is what joins a lemma to each word, if anything does.
    """

    labels: list[str]
    """A phrase's label, a tag, or a word without its lemma and with its round brackets restored."""
    phrasal: list[bool]
    """Whether the label may have, as a phrase's does, function tags and indices."""
    parents: list[int]
    """The root's is -1."""
    trees: list[Tree]
    """A word has the same one as its tag."""
    words: list[int]
    aliases: dict[int, tuple[str, str]]
    """A node's other spelling, and what a pattern must spell out to be shown it."""

    def __init__(self, tree: Tree, lemma_mark: str = "") -> None:
        root = Tree(ROOT, tree.children if tree.label == TOP and tree.children else [tree])
        labels: list[str] = []
        aliases = {0: (TOP, TOP)}
        phrasal, parents, trees, words = [], [], [], []
        waiting = [(root, -1)]
        while waiting:
            node, parent = waiting.pop()
            number = len(labels)
            if node.word is None:
                labels.append(node.label)
                phrasal.append(True)
                parents.append(parent)
                trees.append(node)
                for child in node.children[::-1]:
                    waiting.append((child, number))
            else:
                labels += node.label, unescape(node.word)
                if labels[-1] != node.word:  # so that /-LRB-/ finds it, as well as /\(/
                    aliases[number + 1] = node.word, "RB"
                # As in (NP-SBJ *pro*) and (PRON-nsubj she).
                phrasal += is_phrase_label(node.label) or plain_tag(node.label) != node.label, False
                parents += parent, number
                trees += node, node
                words.append(number + 1)
        self.labels, self.phrasal, self.parents = labels, phrasal, parents
        self.trees, self.words, self.aliases = trees, words, aliases
        for k in words if lemma_mark else ():
            self.aliases[k] = labels[k], lemma_mark
            labels[k] = unescape(word_of(labels[k - 1], labels[k], lemma_mark))

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def ends(self) -> list[int]:
        """For each node, the number after that of its last descendant."""
        ends, parents = list(range(1, len(self) + 1)), self.parents
        for k in range(len(self) - 1, 0, -1):
            if ends[k] > ends[parents[k]]:
                ends[parents[k]] = ends[k]
        return ends

    def children(self, node: int) -> list[int]:
        ends, found, child = self.ends, [], node + 1
        while child < ends[node]:
            found.append(child)
            child = ends[child]
        return found

    def span(self, node: int) -> tuple[int, int]:
        """Return the half-open span of a node's words."""
        return bisect_left(self.words, node), bisect_left(self.words, self.ends[node])
