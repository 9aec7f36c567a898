"""Turning a dependency tree into a phrase-structure tree."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from treewise.trees.tree import Tree

UNIVERSAL_TAGS = "ADJ|ADP|ADV|AUX|[CS]CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SYM|VERB|X"
_UNIVERSAL_RELATIONS = (
    "acl|advcl|advmod|amod|appos|aux|case|cc|ccomp|clf|compound|conj|cop|csubj|dep|det|discourse"
    "|dislocated|expl|fixed|flat|goeswith|iobj|list|mark|nmod|nsubj|nummod|obj|obl|orphan"
    "|parataxis|punct|reparandum|root|vocative|xcomp"
)
_WITH_RELATION = re.compile(f"({UNIVERSAL_TAGS})-(?:{_UNIVERSAL_RELATIONS})(?::.*)?")


class Word(NamedTuple):
    form: str
    tag: str
    head: int | None
    """The index of its head in the sentence, from 0. None for the root."""
    relation: str

    @property
    def is_universal(self) -> bool:
        """Whether its tag can carry its relation, as `plain_tag` knows how to cut it again."""
        return bool(_WITH_RELATION.fullmatch(f"{self.tag}-{self.relation}"))


@lru_cache(maxsize=4096)
def plain_tag(tag: str) -> str:
    """Cut PRON-nsubj to PRON. Other treebanks' tags, such as ADV-int or pron-det, stay whole."""
    return found[1] if (found := _WITH_RELATION.fullmatch(tag)) else tag


def with_plain_tags(tree: Tree) -> Tree:
    """Return a tree in which only the phrases have relations."""
    if all(plain_tag(tag) == tag for tag in tree.tags()):
        return tree
    return tree.fold(
        lambda node, below: (
            Tree(plain_tag(node.label), node.word) if node.word else Tree(node.label, below)
        )
    )


def top_down(words: Sequence[Word]) -> list[int]:
    """Return the indices of the words that a root dominates, in pre-order."""
    dependents: dict[int | None, list[int]] = {}
    for k, word in enumerate(words):
        dependents.setdefault(word.head, []).append(k)
    order, waiting = [], dependents.get(None, [])
    while waiting:
        order.append(waiting.pop())
        waiting += dependents.get(order[-1], [])
    return order


def to_phrases(words: Sequence[Word], relations: bool) -> Tree:
    """Return the flat conversion of Kando, Noji and Miyao (2022), for words that form a tree.

    A word's phrase covers the unbroken run of its descendants around it. A descendant beyond a gap
    is left for the first ancestor whose run reaches it, which lifts every crossing arc.
    """
    order = top_down(words)
    rank = {k: place for place, k in enumerate(order)}
    sizes = [1] * len(words)
    # For the word at each end of a finished phrase: the phrase, and the word at its other end.
    finished: dict[int, tuple[Tree, int]] = {}
    for k in reversed(order):
        word, below = words[k], range(rank[k] + 1, rank[k] + sizes[k])
        left, right, first, last = [], [], k, k
        while rank.get(first - 1, -1) in below:
            child, first = finished[first - 1]
            left.append(child)
        while rank.get(last + 1, -1) in below:
            child, last = finished[last + 1]
            right.append(child)
        tree = Tree(word.tag, word.form)
        if left or right or word.head is None:
            tree = Tree(_label(word, relations), [*reversed(left), tree, *right])
        elif relations and word.is_universal:
            tree = Tree(f"{word.tag}-{word.relation}", word.form)
        finished[first], finished[last] = (tree, last), (tree, first)
        if word.head is not None:
            sizes[word.head] += sizes[k]
    return finished[0][0]


def _label(head: Word, relations: bool) -> str:
    """Return a label such as NOUNP, or NOUNP-nsubj with the relation as a function tag."""
    return f"{head.tag}P-{head.relation}" if relations and head.relation else f"{head.tag}P"
