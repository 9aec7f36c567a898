"""Trees in the style of CorpusSearch: the Penn historical corpora, IcePaHC, Keyaki and their kin.

These have no -NONE- tag. An empty element is a leaf such as (NP-SBJ *T*-1) or (C 0), and the
sentence stands in a wrapper beside its ID and any metadata.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from treewise.trees.tree import Tree

_MARKS = frozenset({"ID", "METADATA", "VERSION"})
_CLAUSE = re.compile(
    r"IP-(MAT|SUB|IMP|INF|SMC|PPL|ABS|REL|EMB)|CP-(QUE|THT|REL|FRL|CAR|CLF|CMP|DEG|EOP|EXL|TMC|FINAL)"
)
"""The Chinese Treebank has IP-IMP too, so its numerals and nouns are in `_NUMERAL_TAG`."""
_NOT_TEXT = re.compile(r"METADATA|CODING(-.*)?")
_STARRED = re.compile(r"\*(.*\*)?(-.*)?")
_PHRASE = re.compile(r"W?(NP|PP|QP|VP|IP|CP|ADJP|ADVP)(?P<extension>[-=;{].*)?")
_SYMBOL_TAG = re.compile(r"\W+|PU|PUNCT?|PON.*|SYM|NFP|LS")
_NUMERAL_TAG = re.compile(r".*NUM.*|(CD|OD|CARD|LS|SYM|FW|N[RST]?|NPRS?|NNP?S?)(\W.*)?")
_SORT_INFORMATION = re.compile(r"(?<=\w)[;{].*|(?<=.);[{*].*")


def _outer_nodes(tree: Tree) -> Sequence[Tree]:
    """Return the root, its chain of only children, and the children of the last of those."""
    nodes = [tree]
    while len(tree.children) == 1:
        nodes.append(tree := tree.children[0])
    return [*nodes, *tree.children]


def tree_id(tree: Tree) -> str | None:
    """Return the text of the ID node, by which a sentence is cited."""
    return next((node.word for node in _outer_nodes(tree) if node.label == "ID"), None)


def is_corpussearch(tree: Tree) -> bool:
    """Tell whether the top of a tree shows the style: an ID, metadata, or IP-MAT or the like."""
    return any(node.label in _MARKS or _CLAUSE.match(node.label) for node in _outer_nodes(tree))


def shows_style_below(tree: Tree) -> bool:
    """Tell whether any node shows the style: a clause such as IP-SUB, or an empty phrase."""
    return any(
        _CLAUSE.match(node.label) if node.word is None else _is_empty_phrase(node.label, node.word)
        for node in tree.subtrees()
    )


@lru_cache(maxsize=4096)
def is_phrase_label(label: str) -> bool:
    """Tell whether a leaf's tag is really the label of an empty phrase, as NP-SBJ is."""
    return _PHRASE.fullmatch(label) is not None


def without_sort_information(label: str) -> str:
    """Cut what follows the label in Keyaki's PP;*SBJ* and NP;{DOG}."""
    return _SORT_INFORMATION.sub("", label)


def _is_empty_phrase(label: str, word: str) -> bool:
    """Tell whether a leaf is an empty element in any style, as (NP-SBJ *) and (NP *pro*) are.

    (NP *) and (NP 0) need not be, for NP is the proper noun of some tag sets.
    """
    phrase = _PHRASE.fullmatch(label)
    if phrase is None:
        return False
    if phrase["extension"]:
        return word == "0" or "*" in word
    return word != "*" and _STARRED.fullmatch(word) is not None


def _is_empty(tag: str, word: str) -> bool:
    if word == "0":
        return not _NUMERAL_TAG.fullmatch(tag)
    return _STARRED.fullmatch(word) is not None and not _SYMBOL_TAG.fullmatch(tag)


def to_penn_style(tree: Tree) -> Tree:
    """Tag empty elements -NONE-, label all that is not text CODE, and cut sort information.

    In the "deep" format, a word is written (TAG (ORTHO word) (META ...)). Elsewhere META holds
    real words.
    """
    tags = set(tree.tags())
    deep, tags_its_traces = "ORTHO" in tags or "ALT-ORTHO" in tags, "-NONE-" in tags

    def convert(node: Tree, children: Sequence[Tree]) -> Tree:
        label, word = without_sort_information(node.label), node.word
        is_header = label == "VERSION" and any(child.label == "FORMAT" for child in children)
        if _NOT_TEXT.fullmatch(label) or is_header or (deep and label == "META"):
            return Tree("CODE", label)
        text = [child for child in children if child.label != "CODE"] if deep and label else []
        if len(text) == 1 and text[0].label == "ORTHO":
            word = text[0].word
        if word is None:
            return Tree(label, children)
        if label == "ORTHO":  # its parent has the tag
            return node
        if _is_empty_phrase(label, word) or (not tags_its_traces and _is_empty(label, word)):
            return Tree("-NONE-", word)
        return node if (label, word) == (node.label, node.word) else Tree(label, word)

    return tree.fold(convert)
