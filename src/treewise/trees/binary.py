"""Binary trees, as recursive networks need them."""

from collections.abc import Sequence

from treewise.trees.heads import head_index
from treewise.trees.tree import Tree


def binarize(tree: Tree) -> Tree:
    """Return a tree in which every phrase has two children, like the sentiment treebank's.

    A head joins its right siblings and then its left ones, in new nodes labelled @ and the phrase's
    label. A chain of only children, a word's tag included, becomes one node with the top label.
    """

    def rebuild(node: Tree, children: Sequence[Tree]) -> Tree:
        if not children:
            return node
        head = head_index(node.label, [child.label for child in node.children])
        joined = children[head]
        for sibling in children[head + 1 :]:
            joined = Tree("@" + node.label, [joined, sibling])
        for sibling in children[:head][::-1]:
            joined = Tree("@" + node.label, [sibling, joined])
        return Tree(node.label or joined.label, joined.word or joined.children)

    return tree.fold(rebuild)
