"""Telling when trees are not annotated as the Penn Treebank is, which some rules assume."""

import re

from treewise.corpus.complexity import is_word
from treewise.corpus.descriptions import basic_category
from treewise.corpus.nodes import Nodes
from treewise.trees.dependencies import UNIVERSAL_TAGS

OTHER_CLAUSES = frozenset({"IP", "CP"})
"""As in the Chinese and the historical treebanks."""

_PENN_TAGS = (
    r"NNP?S?|VB[DGNPZ]?|(JJ|RB)[RS]?|(PRP|WP)\$?|[PW]?DT|WRB|IN|TO|CC|CD|MD|UH|FW|LS|POS|RP|EX"
    r"|SYM|ADD|AFX|GW|AUXG?"
)
_MARGIN = 5  # words, so that an odd first sentence does not condemn a corpus


class SchemeJudge:
    """Watches a corpus for clause labels, or a majority of tags, that are not the Penn Treebank's.

    With `or_converted`, the universal tags of converted dependency trees pass too.
    """

    def __init__(self, *, or_converted: bool = False) -> None:
        self._known = re.compile(f"{_PENN_TAGS}|{UNIVERSAL_TAGS}" if or_converted else _PENN_TAGS)
        self._lead = 0
        """How many more words have had other tags than the Penn Treebank's."""

    def objection(self, nodes: Nodes) -> str:
        """Take the next tree, in normal form. Name a label or tag if the scheme is another."""
        labels = nodes.labels
        for label in dict.fromkeys(node.label for node in nodes.trees if node.children):
            if basic_category(label) in OTHER_CLAUSES:
                return f"the label {label}"
        tags = [labels[k - 1] for k in nodes.words if is_word(labels[k])]
        others = [tag for tag in tags if not self._known.fullmatch(basic_category(tag))]
        self._lead += 2 * len(others) - len(tags)
        return f"the tag {others[-1]}" if others and self._lead >= _MARGIN else ""
