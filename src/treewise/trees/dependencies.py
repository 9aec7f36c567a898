"""Turning a dependency tree into a phrase-structure tree."""

from collections.abc import Sequence
from typing import NamedTuple

from treewise.trees.tree import Tree


class Word(NamedTuple):
    form: str
    tag: str
    head: int | None
    """The index of its head in the sentence, from 0. None for the root."""
    relation: str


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
        finished[first], finished[last] = (tree, last), (tree, first)
        if word.head is not None:
            sizes[word.head] += sizes[k]
    return finished[0][0]


def _label(head: Word, relations: bool) -> str:
    """Return a label such as NOUNP, or NOUNP-nsubj with the relation as a function tag."""
    return f"{head.tag}P-{head.relation}" if relations and head.relation else f"{head.tag}P"
