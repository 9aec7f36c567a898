"""Sentiment accuracies, from each node's class probabilities and gold class."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from treewise.core.arrays import Booleans, Floats, Integers, starts
from treewise.core.classes import class_names, polarities
from treewise.sentiment.labels import NO_CLASS, Gold

STANDARD = ("fine_all", "fine_root", "binary_all", "binary_root")
_LENGTHS = ((1, 1), (2, 2), (3, 4), (5, 9), (10, 19), (20, 10**9))
NEGATORS = frozenset({"not", "n't", "n’t", "never", "no", "neither", "nor", "hardly", "without"})
_BINARY = "Binary is a forced choice between the negative and the positive classes, by their summed"
_BINARY += "\nprobabilities, on every node whose gold class is not neutral."
_NO_BINARY = "There is no binary score: the classes' names do not say which are negative."


@dataclass(frozen=True, slots=True)
class Accuracy:
    """How many of `n` were right."""

    right: int
    n: int

    @staticmethod
    def of(outcomes: Booleans | Sequence[bool]) -> "Accuracy":
        return Accuracy(int(np.sum(outcomes)), len(outcomes))

    @property
    def percent(self) -> float | None:
        return 100 * self.right / self.n if self.n else None

    def __str__(self) -> str:
        return (f"{self.percent:6.2f}" if self.n else "     -") + f"  (n = {self.n:,})"


@dataclass(frozen=True, slots=True)
class SentimentReport:
    """Accuracies over all labelled nodes, words included, and over roots."""

    classes: tuple[str, ...]
    accuracies: dict[str, Accuracy]
    """fine_all, fine_root, binary_all and binary_root."""
    majority: dict[str, Accuracy]
    """The same for always answering with the commonest gold class."""
    by_length: dict[str, Accuracy]
    subsets: dict[str, Accuracy]
    confusion: dict[str, list[list[int]]]
    """For all nodes and for roots: a row for each gold class, a column for each predicted."""

    def to_dict(self) -> dict[str, Any]:
        result = {name: accuracy.percent for name, accuracy in self.accuracies.items()}
        groups = {
            group: {k: asdict(a) | {"percent": a.percent} for k, a in getattr(self, group).items()}
            for group in ("accuracies", "majority", "by_length", "subsets")
        }
        return {**result, **groups, "classes": self.classes, "confusion": self.confusion}

    def __str__(self) -> str:
        lines = [f"{'':<24}{'Accuracy':<26}Majority class"]
        for name, accuracy in self.accuracies.items():
            majority = str(self.majority[name])[:6]
            lines.append(f"{name.replace('_', ' '):<24}{accuracy!s:<26}{majority}")
        names, signs = class_names(self.classes), polarities(self.classes)
        lines.append(_BINARY if signs else _NO_BINARY)
        for side, sign in (("Negative", -1), ("Positive", 1)) if signs else ():
            own = [name for name, s in zip(names, signs or (), strict=True) if s == sign]
            lines.append(f"{side} classes: {', '.join(own)}")
        for title, group in (("Words in the phrase", self.by_length), ("Subsets", self.subsets)):
            if rows := [f"  {name:<22}{found}" for name, found in group.items() if found.n]:
                lines += ["", title, *rows]
        width = max(map(len, names))
        for nodes, matrix in self.confusion.items():
            if nodes == "all" and matrix == self.confusion["root"]:
                continue
            lines += ["", f"Confusion, {nodes}: gold down, predicted across in the same order"]
            for name, row in zip(names, matrix, strict=True):
                lines.append(f"  {name:<{width}}" + "".join(f"{count:8d}" for count in row))
        return "\n".join(lines)


class Outcomes:
    """Predictions beside gold classes, for the nodes of some trees end to end."""

    def __init__(
        self, classes: Sequence[str], trees: Sequence[Gold], probabilities: Sequence[Floats]
    ) -> None:
        self._classes, self._trees = tuple(classes), trees
        joined, signs = np.concatenate(probabilities), polarities(classes) or [0] * len(classes)
        self._gold: Integers = np.concatenate([tree.classes for tree in trees])
        self._best, self._labelled = joined.argmax(axis=1), self._gold != NO_CLASS
        self._gold_sign = np.where(self._labelled, np.take(signs, self._gold, mode="clip"), 0)
        self._lean = joined @ np.array(signs)
        self._sign = np.where(self._lean > 0, 1, -1)
        sizes = np.array([len(tree.classes) for tree in trees])
        self._first, self._root = starts(sizes), np.zeros(len(joined), dtype=bool)
        self._root[self._first + sizes - 1] = True

    def standard(self) -> dict[str, Accuracy]:
        return {name: Accuracy.of(found == gold) for name, found, gold in self._compared()}

    def report(self) -> SentimentReport:
        lengths = np.array([j - i for tree in self._trees for i, j in tree.indexed.spans])
        right, confusion = self._best == self._gold, {}
        for name, rows in (("all", self._labelled), ("root", self._labelled & self._root)):
            matrix = np.zeros((len(self._classes),) * 2, dtype=int)
            np.add.at(matrix, (self._gold[rows], self._best[rows]), 1)
            confusion[name] = matrix.tolist()
        majority = {
            name: Accuracy(int(np.unique(gold, return_counts=True)[1].max(initial=0)), len(gold))
            for name, _, gold in self._compared()
        }
        by_length = {
            str(low) if low == high else f"{low} to {high}" if high < 99 else f"{low} or more": (
                Accuracy.of(right[self._labelled & (low <= lengths) & (lengths <= high)])
            )
            for low, high in _LENGTHS
        }
        return SentimentReport(
            self._classes, self.standard(), majority, by_length, self._subsets(), confusion
        )

    def _compared(self) -> Iterator[tuple[str, Integers, Integers]]:
        kinds = {
            "fine": (self._labelled, self._best, self._gold),
            "binary": (self._gold_sign != 0, self._sign, self._gold_sign),
        }
        for kind, (counted, found, gold) in kinds.items():
            for nodes, rows in (("all", counted), ("root", counted & self._root)):
                yield f"{kind}_{nodes}", found[rows], gold[rows]

    def _subsets(self) -> dict[str, Accuracy]:
        """Score negation and contrast as docs/sentiment.md defines them."""
        negated: dict[int, list[bool]] = {1: [], -1: []}
        contrasts, gold, sign = [], self._gold_sign, self._sign
        for first, tree in zip(self._first.tolist(), self._trees, strict=True):
            children = tree.indexed.children.tolist()
            word = [
                tree.indexed.words[start].lower() if end - start == 1 else ""
                for start, end in tree.indexed.spans
            ]
            for node, (left, right) in enumerate(children):
                whole, y = first + node, first + right
                if not right or not gold[y]:
                    continue
                before, last = children[left]  # the children of the left child
                if word[left] in NEGATORS or (last and word[before] and word[last] in NEGATORS):
                    negated[gold[y]].append((self._lean[whole] - self._lean[y]) * gold[y] < 0)
                elif last and word[last] == "but" and gold[first + before] == -gold[y]:
                    contrasts.append(-sign[first + before] == sign[y] == sign[whole] == gold[y])
        return {
            "negated positive": Accuracy.of(negated[1]),
            "negated negative": Accuracy.of(negated[-1]),
            "X but Y": Accuracy.of(contrasts),
        }
