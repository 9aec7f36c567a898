"""Binary trees, as recursive networks need them."""

import re
from collections.abc import Sequence

from treewise.trees.heads import head_index
from treewise.trees.tree import Tree

PART = "@"
"""Begins the label of a node that holds only some of a phrase's children."""
CHAIN = "+"
"""Joins the labels of a chain of only children, from the top down."""


def binarize(tree: Tree) -> Tree:
    """Return a tree in which every phrase has two children, like the sentiment treebank's.

    A head joins its right siblings and then its left ones, in new nodes labelled @ and the phrase's
    label. A chain of only children, a word's tag included, becomes one node with the top label.
    """

    def rebuild(node: Tree, children: Sequence[Tree]) -> Tree:
        if not children:
            return node
        joined = _around_head(node, children, PART + node.label)
        return Tree(node.label or joined.label, joined.word or joined.children)

    return tree.fold(rebuild)


def binarize_reversibly(tree: Tree) -> Tree:
    """Return a tree of the shape that `binarize` gives, with all of a chain's labels kept."""

    def rebuild(node: Tree, children: Sequence[Tree]) -> Tree:
        label = re.sub("[%+@]", lambda found: f"%{ord(found[0]):X}", node.label)
        if node.word is not None:
            return Tree(label, node.word)
        joined = _around_head(node, children, PART + label)
        label += CHAIN + joined.label if len(children) == 1 else ""
        return Tree(label, joined.word or joined.children)

    return tree.fold(rebuild)


def unbinarize(binary: Tree) -> Tree:
    """Undo `binarize_reversibly`."""

    def rebuild(node: Tree, below: Sequence[list[Tree]]) -> list[Tree]:
        trees = [tree for group in below for tree in group]
        if not node.label.startswith(PART):
            for k, escaped in enumerate(node.label.split(CHAIN)[::-1]):
                label = re.sub("%(..)", lambda found: chr(int(found[1], 16)), escaped)
                trees = [Tree(label, node.word if node.word and k == 0 else trees)]
        return trees

    (tree,) = binary.fold(rebuild)
    return tree


def _around_head(phrase: Tree, children: Sequence[Tree], label: str) -> Tree:
    head = head_index(phrase.label, [child.label for child in phrase.children])
    joined = children[head]
    for sibling in children[head + 1 :]:
        joined = Tree(label, [joined, sibling])
    for sibling in children[:head][::-1]:
        joined = Tree(label, [sibling, joined])
    return joined
