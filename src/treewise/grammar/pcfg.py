"""A treebank PCFG, with parent annotation and Markovised rules (Klein and Manning 2003).

A symbol is a label of a reversibly binarised tree, a space, and the context on which its rules
depend: the phrase above it and, for part of a phrase, the child that is joined on next.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from treewise.core.arrays import Floats, Integers
from treewise.grammar.lexicon import Lexicon
from treewise.store.migrations import upgrade_word
from treewise.text.conventions import Conventions
from treewise.trees.binary import CHAIN, PART
from treewise.trees.tree import Tree

_WORD = "word"  # ends a word's symbol, so that a tag never passes for a phrase of the same name
_PRIOR_ROOTS = 0.01  # shared by all whole symbols, so that even one word has a parse


@dataclass(frozen=True, slots=True)
class Counts:
    """How often a treebank used each (root,), (parent, left, right) and (symbol, word)."""

    uses: Counter[tuple[str, ...]] = field(default_factory=Counter)

    @staticmethod
    def of(binaries: Iterable[Tree], conventions: Conventions) -> "Counts":
        counts = Counts()
        for binary in binaries:
            waiting = [(binary, "", _symbol(binary, "", ""))]
            counts.uses[waiting[0][2],] += 1
            while waiting:
                node, above, symbol = waiting.pop()
                if node.word is not None:
                    counts.uses[symbol, conventions.form(node.word)] += 1
                    continue
                own = node.label.split(CHAIN)[-1].removeprefix(PART)
                left, right = node.children
                for child, side, sibling in ((left, "before", right), (right, "after", left)):
                    context = above if child.label.startswith(PART) else own
                    neighbour = f"{side} {sibling.label.split(CHAIN)[0]}"
                    waiting.append((child, context, _symbol(child, context, neighbour)))
                counts.uses[symbol, waiting[-2][2], waiting[-1][2]] += 1
        return counts

    def without(self, other: "Counts") -> "Counts":
        return Counts(self.uses - other.uses)

    def to_json(self) -> list[list[Any]]:
        return [[*use, count] for use, count in sorted(self.uses.items())]

    @staticmethod
    def from_json(saved: list[list[Any]]) -> "Counts":
        return Counts(Counter({tuple(use): int(count) for *use, count in saved}))


def _symbol(node: Tree, above: str, neighbour: str) -> str:
    if node.word is not None:
        return f"{node.label} {above} {_WORD}"
    return f"{node.label} {above} {neighbour if node.label.startswith(PART) else ''}"


@dataclass(frozen=True, slots=True)
class Rules:
    """Binary rules in order of their parents. Arrays are [rules]."""

    parents: Integers
    lefts: Integers
    rights: Integers
    log_probs: Floats


class Grammar:
    """Relative frequencies of rules. Symbols are numbered, those of words first."""

    def __init__(self, counts: Counts, conventions: Conventions) -> None:
        self.conventions = conventions
        roots, words, rules = (
            {use: count for use, count in counts.uses.items() if len(use) == size}
            for size in (1, 2, 3)
        )
        of_words = sorted({symbol for symbol, _ in words})
        self.symbols = of_words + sorted({parent for parent, _, _ in rules})
        self.word_symbols = len(of_words)
        self.labels = [symbol.split(" ")[0] for symbol in self.symbols]
        numbers = {symbol: k for k, symbol in enumerate(self.symbols)}

        tags = [label.split(CHAIN)[-1] for label in self.labels[: self.word_symbols]]
        folded: Counter[tuple[int, str]] = Counter()
        for (symbol, word), count in words.items():
            folded[numbers[symbol], upgrade_word(word, conventions)] += count
        self._lexicon = Lexicon(folded, tags)
        self.rules = _estimate(rules, numbers)
        whole = np.array([not label.startswith(PART) for label in self.labels])
        as_root = np.array([roots.get((symbol,), 0) for symbol in self.symbols])
        as_root = as_root + _PRIOR_ROOTS * whole / whole.sum()
        with np.errstate(divide="ignore"):
            self.root_log_probs: Floats = np.log(as_root / as_root.sum())

    def phrase_labels(self) -> list[str]:
        """Return the treebank's phrase labels, as binarised trees spell them."""
        chains = [label.removeprefix(PART).split(CHAIN) for label in self.labels]
        above_tags = [chain[:-1] for chain in chains[: self.word_symbols]]
        return sorted({label for c in above_tags + chains[self.word_symbols :] for label in c})

    def word_log_probs(self, word: str) -> Floats:
        """Return log p(word | symbol), [word symbols]."""
        return self._lexicon.log_probs(self.conventions.form(word))


def _estimate(counts: Mapping[tuple[str, ...], int], numbers: Mapping[str, int]) -> Rules:
    rows = sorted([*(numbers[symbol] for symbol in rule), n] for rule, n in counts.items())
    parents, lefts, rights, uses = np.array(rows, dtype=np.int64).reshape(-1, 4).T.copy()
    return Rules(parents, lefts, rights, np.log(uses / np.bincount(parents, uses)[parents]))
