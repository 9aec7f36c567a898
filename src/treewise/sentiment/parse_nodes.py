"""A parse whose nodes know their place, and the word classes that opinion patterns ask about.

Labels are those of the Penn Treebank and the Penn Chinese Treebank.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from treewise.sentiment.accuracies import NEGATORS
from treewise.trees.normal import category
from treewise.trees.tree import Tree

NOUNS = frozenset({"NN", "NNS", "NNP", "NNPS", "NR"})
ADJECTIVES = frozenset({"ADJP", "JJ", "JJR", "JJS", "VBN", "UCP"})
ADVERBS = frozenset({"ADVP", "RB", "RBR", "RBS", "AD"})
VERBS = frozenset({"VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "VV", "VC", "VE", "VA"})
MARKS = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-", "NFP", "PU"})
CONJUNCTIONS = frozenset({"CC", "CONJP"})
BE = frozenset({"be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m", "是"})

_NEGATORS = NEGATORS | {"nt", "barely", "scarcely", "rarely", "none", "不", "没", "没有", "未"}
_CONTRASTS = {"but", "yet", "though", "although", "但", "但是", "可是", "不过"}

Nodes = Sequence["ParseNode"]


@dataclass(eq=False, slots=True)
class ParseNode:
    """A node, with its half-open span of tokens."""

    label: str
    start: int
    end: int
    word: str = ""
    """In lower case; empty for a phrase."""
    children: Sequence["ParseNode"] = ()
    parent: "ParseNode | None" = field(default=None, repr=False)

    @staticmethod
    def of(tree: Tree) -> "ParseNode":
        positions = count()

        def build(node: Tree, below: Sequence[ParseNode]) -> ParseNode:
            if node.word is not None:
                at = next(positions)
                return ParseNode(node.label, at, at + 1, node.word.lower().replace("’", "'"))
            phrase = ParseNode(category(node.label), below[0].start, below[-1].end, "", below)
            for child in below:
                child.parent = phrase
            return phrase

        return tree.fold(build)

    def descend(self, into: Callable[["ParseNode"], bool]) -> Iterator["ParseNode"]:
        """Yield this node and those below it in pre-order, entering only those that pass `into`."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            if into(node):
                waiting += node.children[::-1]

    def nodes(self) -> Iterator["ParseNode"]:
        return self.descend(lambda _: True)

    def words(self) -> list["ParseNode"]:
        return [node for node in self.nodes() if node.word]

    def ancestors(self) -> Iterator["ParseNode"]:
        node = self
        while node.parent:
            yield (node := node.parent)

    def having(self, *labels: str) -> list["ParseNode"]:
        """Return the children with any of these labels."""
        return [child for child in self.children if child.label in labels]

    def before(self) -> list["ParseNode"]:
        """Return the siblings on the left."""
        return [own for own in self.parent.children if own.end <= self.start] if self.parent else []

    @property
    def first_word(self) -> str:
        return next(node.word for node in self.nodes() if node.word)

    @property
    def contrasts(self) -> bool:
        """Whether it is a word such as *but*. Those of *as though* and *not yet* are not."""
        return self.word in _CONTRASTS and not any(
            own.word in ("as", "not", "n't") for own in self.before()[-1:]
        )

    @property
    def negates(self) -> bool:
        """Whether it is a negator, or an adverb phrase that has one. *Not only* is none."""
        if self.label == "ADVP":
            return any(child.word and child.negates for child in self.children)
        siblings = self.parent.children if self.parent else ()
        return self.word in _NEGATORS and not any(
            own.start == self.end and own.first_word == "only" for own in siblings
        )


def positions(nodes: Nodes) -> frozenset[int]:
    """Return the places of the tokens under some nodes."""
    return frozenset(k for own in nodes for k in range(own.start, own.end))
