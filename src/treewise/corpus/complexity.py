"""How complex one tree is. docs/reference/corpora.md defines each measure."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from treewise.trees.normal import category
from treewise.trees.tree import TOP, Tree

_CLAUSES = frozenset({"S", "SINV", "SQ", "IP"})
_SENTENCE_NODES = _CLAUSES | {"SBAR", "SBARQ", "CP"}
_PENN_LABELS = re.compile(
    r"(WH)?(NP|PP|ADJP|ADVP)|VP|QP|CONJP|FRAG|INTJ|LST|NAC|NML|NX|PRN|PRT|RRC|UCP|X|EDITED|META"
    r"|CLP|DNP|DP|DVP|LCP|FLR|VCD|VCP|VNV|VPT|VRD|VSB"
)
"""The other phrase labels of the English and Chinese treebanks."""
_BRACKET = re.compile(r"-[LR][RSC]B-")


@dataclass(frozen=True, slots=True, kw_only=True)
class Complexity:
    """The measures of a tree in normal form."""

    tokens: int
    depth: int
    clauses: int
    phrases: Counter[str]
    """By label."""
    yngve: list[int]
    frazier: list[float]
    """Each has a value for every word. Punctuation is no word."""


def complexity(tree: Tree) -> Complexity:
    """Measure a tree in normal form. A TOP root only joins its children, and is not a phrase."""
    joined = tree.label == TOP and bool(tree.children)
    phrases = [node for node in tree.subtrees() if node.children][joined:]
    yngve: list[int] = []
    frazier: list[float] = []
    for root in tree.children if joined else [tree]:
        if words_only := root.fold(_without_punctuation):
            yngve += _yngve(words_only)
            frazier += _frazier(words_only)
    return Complexity(
        tokens=len(tree.leaves()),
        depth=tree.depth() - joined,
        clauses=sum(map(_is_clause, phrases)),
        phrases=Counter(node.label for node in phrases),
        yngve=yngve,
        frazier=frazier,
    )


def foreign_label(phrases: Counter[str]) -> str:
    """Return a label which shows that a corpus's clauses have unknown labels, or ''.

    A corpus that has some known clauses is judged by the majority of its phrases.
    """
    others = Counter[str]()
    for label, count in phrases.items():
        if label not in _SENTENCE_NODES and not _PENN_LABELS.fullmatch(label):
            others[label] = count
    mostly_penn = _SENTENCE_NODES & phrases.keys() and 2 * others.total() <= phrases.total()
    return "" if mostly_penn else max(others, key=others.__getitem__, default="")


def is_word(token: str) -> bool:
    """Return whether a token has a letter or a digit. An escaped bracket has none."""
    return any(map(str.isalnum, _BRACKET.sub("", token)))


def _without_punctuation(node: Tree, children: Sequence[Tree | None]) -> Tree | None:
    if node.word is not None:
        return node if is_word(node.word) else None
    kept = [child for child in children if child is not None]
    return Tree(node.label, kept) if kept else None


def _is_clause(node: Tree) -> bool:
    """A clause label counts, unless it only joins other clauses."""
    if category(node.label) not in _CLAUSES:
        return False
    inner = [category(child.label) for child in node.children if child.children]
    conjuncts = [label for label in inner if label != "CONJP"]
    return len(conjuncts) < 2 or not _CLAUSES.issuperset(conjuncts)


def _yngve(tree: Tree) -> list[int]:
    """Return, for each word, how many nodes a top-down parser still has waiting when it is read."""
    depths, waiting = [], [tree]
    while waiting:
        node = waiting.pop()
        if node.word is not None:
            depths.append(len(waiting))
        waiting.extend(reversed(node.children))
    return depths


def _frazier(tree: Tree) -> list[float]:
    """Return, for each word, 1 for each phrase that begins at it, or 1.5 for a sentence node.

    As in Neubig's script, from which most published scores come, a sentence node directly under
    another counts for nothing, and nor does any phrase above it.
    """
    scores, opened = [], 0.0
    waiting = [(tree, False)]
    while waiting:
        node, under_sentence = waiting.pop()
        if node.word is not None:
            scores.append(opened)
            opened = 0.0
            continue
        if is_sentence := category(node.label) in _SENTENCE_NODES:
            opened = 0.0 if under_sentence else opened + 1.5
        else:
            opened += 1.0
        waiting += [(child, is_sentence) for child in reversed(node.children)]
    return scores
