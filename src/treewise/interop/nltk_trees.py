"""Trees to and from `nltk.Tree`."""

from typing import TYPE_CHECKING, Any

from treewise.core.errors import ConfigError, TreewiseError, quoted
from treewise.core.extras import require
from treewise.core.limits import TREE_DEPTH
from treewise.trees.tree import Tree

if TYPE_CHECKING:
    import nltk


def to_nltk(tree: Tree) -> "nltk.Tree":
    """Return a tree as NLTK's, with each word under its tag. Brackets stay -LRB- and -RRB-."""
    nltk_tree = require("nltk", "nltk", "to_nltk").Tree
    if not isinstance(tree, Tree):
        hint = "\nhint: pass its .tree" if hasattr(tree, "tree") else ""
        raise ConfigError(f"to_nltk takes a treewise.Tree, not {type(tree).__name__}{hint}")
    return tree.fold(lambda node, children: nltk_tree(node.label, list(children) or [node.word]))


def from_nltk(tree: "nltk.Tree") -> Tree:
    """Return an NLTK tree as it stands (not put in normal form).

    Each word must be alone under its tag, or be a (word, tag) pair as NLTK's chunkers give.
    """
    nltk_tree = require("nltk", "nltk", "from_nltk").Tree
    if not isinstance(tree, nltk_tree):
        raise ConfigError(f"from_nltk takes an nltk.Tree, not {type(tree).__name__}")
    limit = TREE_DEPTH.value
    # Each open phrase: its label, the children still to read (last first), and those done.
    opened: list[tuple[str, list[Any], list[Tree]]] = [("", [tree], [])]
    while True:
        label, waiting, done = opened[-1]
        if not waiting:
            opened.pop()
            if not opened:
                return done[0]
            opened[-1][2].append(Tree(label, done))
        elif not isinstance(node := waiting.pop(), nltk_tree):
            done.append(_tagged_pair(node, label))
        elif len(node) == 1 and isinstance(node[0], str):
            done.append(Tree(str(node.label()), node[0]))
        elif len(opened) > limit:
            raise TreewiseError(f"the tree is over {limit:,} levels deep\nhint: {TREE_DEPTH.hint}")
        else:
            opened.append((str(node.label()), list(node)[::-1], []))


def _tagged_pair(leaf: object, label: str) -> Tree:
    if isinstance(leaf, tuple) and len(leaf) == 2 and all(isinstance(half, str) for half in leaf):
        return Tree(leaf[1], leaf[0])
    raise TreewiseError(
        f"the leaf {quoted(str(leaf))} under {quoted(label)} is not a word with a tag of its own\n"
        "hint: write every word as (TAG word)"
    )
