"""The normal form, in which trees from different treebanks look alike."""

import re
from collections.abc import Sequence
from functools import lru_cache

from treewise.trees.corpussearch import is_corpussearch, shows_style_below, to_penn_style
from treewise.trees.dependencies import plain_tag
from treewise.trees.lemmas import find_separator, without_lemmas
from treewise.trees.tree import TOP, Tree

_DROPPED = frozenset({"-NONE-", "ID", "CODE"})
WRAPPERS = frozenset({"", "ROOT", "S1", "VROOT", TOP})
_CATEGORY = re.compile(r"-[A-Z]+-|.?[^-=|]*", re.DOTALL)


@lru_cache(maxsize=4096)
def category(label: str) -> str:
    """Return a phrase label without its function tags, indices and alternatives."""
    match = _CATEGORY.match(label)
    assert match is not None  # the pattern matches the empty string
    return match[0]


def normalize(
    tree: Tree, *, keep_function_tags: bool = False, cut_lemmas: bool = False
) -> Tree | None:
    """Return a tree in the normal form that training and scoring use, or None if it has no words.

    Empty elements and ID and CODE nodes are removed, along with any phrases that this leaves
    empty. An unlabelled inner node is replaced by its children. Outer wrappers are removed,
    except that one with several children becomes TOP. Phrase labels lose their indices and
    (unless kept) their function tags, and a tag such as PRON-nsubj its relation. A CorpusSearch
    tree also loses its metadata, and leaves such as `(NP-SBJ *pro*)` and `(C 0)`. `cut_lemmas`
    turns svaf-sofa into svaf, in a tree whose words are nearly all written that way.
    """
    in_style = is_corpussearch(tree)
    normal, in_doubt = _clean(to_penn_style(tree) if in_style else tree, keep_function_tags)
    if in_doubt and not in_style and shows_style_below(tree):  # as in a fragment with no ID
        normal, _ = _clean(to_penn_style(tree), keep_function_tags)
    if normal is not None and cut_lemmas:
        return without_lemmas(normal, find_separator(normal.leaves()))
    return normal


def _clean(tree: Tree, keep_function_tags: bool) -> tuple[Tree | None, bool]:
    """Return a Penn tree's normal form, and whether a word in it may be an empty element."""
    in_doubt = False

    def clean(node: Tree, cleaned: Sequence[list[Tree]]) -> list[Tree]:
        nonlocal in_doubt
        if node.word is not None:
            if node.label in _DROPPED:
                return []
            in_doubt = in_doubt or node.word == "0" or node.word[0] == "*"
            tag = node.label if keep_function_tags else plain_tag(node.label)
            return [node if tag == node.label else Tree(tag, node.word)]
        label = category(node.label)
        children = [child for group in cleaned for child in group]
        if label in _DROPPED or not children:
            return []
        if not label:
            return children
        if keep_function_tags:
            label += re.sub(r"[-=]\d+(?=[-=|]|$)", "", node.label[len(label) :])
        return [Tree(label, children)]

    roots: Sequence[Tree] = tree.fold(clean)
    while len(roots) == 1 and roots[0].children and category(roots[0].label) in WRAPPERS:
        roots = roots[0].children
    if not roots:
        return None, in_doubt
    return roots[0] if len(roots) == 1 else Tree(TOP, roots), in_doubt
