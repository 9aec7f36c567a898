"""Lemmas joined to their words, as in IcePaHC's svaf-sofa and the PCEEC's yow#you_pron."""

import re
from collections.abc import Sequence

from treewise.core.escapes import escape, unescape
from treewise.trees.tree import Tree

_SEPARATORS = "#-"
_SPELT = re.compile(r"(?!<.*>$).*\w")  # not punctuation, nor markup such as <dash/>
_INDEXED_TRACE = re.compile(r"\*(.*\*)?-\d+")


def split_lemma(leaf: str, separator: str) -> tuple[str, str]:
    """Return a leaf's word and its lemma, which is '' if it has none.

    A hyphenated word mostly has a hyphenated lemma, so the cut is at the middle separator.
    """
    parts = unescape(leaf).split(separator)
    middle = 1 if parts[0] and len(set(parts)) == 1 else (len(parts) + 1) // 2
    word, lemma = separator.join(parts[:middle]), separator.join(parts[middle:])
    return (word, lemma) if word and lemma else (leaf, "")


def word_of(tag: str, leaf: str, separator: str) -> str:
    """Return a leaf without its lemma. A trace such as *T*-1 has none, and nor has markup."""
    if tag in ("-NONE-", "CODE") or _INDEXED_TRACE.fullmatch(leaf):
        return leaf
    return escape(split_lemma(leaf, separator)[0])


def find_separator(leaves: Sequence[str]) -> str:
    """Return what joins a lemma to at least three words in four, or '' if nothing does."""
    words = [leaf for leaf in leaves if _SPELT.match(unescape(leaf))] or leaves
    for separator in _SEPARATORS:
        if 4 * sum(bool(split_lemma(word, separator)[1]) for word in words) >= 3 * len(words):
            return separator
    return ""


def without_lemmas(tree: Tree, separator: str) -> Tree:
    """Return a tree with each leaf cut to its word. With no separator, it is left as it is."""

    def cut(node: Tree, children: Sequence[Tree]) -> Tree:
        word = node.word and word_of(node.label, node.word, separator)
        return Tree(node.label, word or children)

    return tree.fold(cut) if separator else tree
