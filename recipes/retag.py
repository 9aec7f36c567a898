"""Correct some tags in the trees that the parser of `en` learns from.

mctb-en tags many interjections and capitalised adjectives as names, and many particles as
prepositions. `en-large` has learnt that.
"""

import re
from collections.abc import Sequence

from treewise import Tree

_INTERJECTION = re.compile(
    r"lo+l+|lmf?ao+|omg|a?(?:ha){2,}h?|(?:he){2,}|wo+w+|whoa|y[ea]ah?|yes|y[eu]p+|ya+y+|nope|nah"
    r"|[ae]ww+|ugh+|argh+|hmm+|mmm+|meh|huh|oops|ouch|yikes|yum|hey+|hello"
    r"|(?:o+|a+)(?-i:h+)",  # but not OH, which is Ohio
    re.IGNORECASE,
)
_KEPT = {"NN", "JJ", "VB", "VBP", "PRP"}  # such a word keeps these tags, as in "the wow factor"
_QUOTES = {"“": "``", "”": "''"}
_HEAD_TAGS = {
    ("ADJP", "NNP"): "JJ", ("ADVP", "NNP"): "RB", ("PRT", "IN"): "RP", ("PRT", "RB"): "RP",
    ("WHNP", "IN"): "WDT",
}  # fmt: skip
"""For a phrase, and the wrong tag of the only word directly under it, the right tag."""
_WITH_INTJ = {"S", "SQ", "SBARQ", "SINV", "FRAG", "VP"}


def retag(tree: Tree) -> Tree:
    """Retag interjections, curly quotes and lone heads. In a clause, an interjection gets INTJ."""
    return tree.fold(_retag)


def _retag(node: Tree, children: Sequence[Tree]) -> Tree:
    if node.word is not None:
        is_interjection = node.label not in _KEPT and _INTERJECTION.fullmatch(node.word)
        return Tree("UH" if is_interjection else _QUOTES.get(node.word, node.label), node.word)
    tags = [own.label for own in children if own.word and own.label != "."]
    if node.label in ("ADJP", "ADVP") and all(own.label == "UH" for own in children):
        return Tree("INTJ", children)
    if node.label in _WITH_INTJ:
        children = [Tree("INTJ", [own]) if own.label == "UH" else own for own in children]
    elif len(tags) == 1 and (right := _HEAD_TAGS.get((node.label, tags[0]))):
        children = [Tree(right, x.word) if x.word and x.label in tags else x for x in children]
    return Tree(node.label, children)
