"""Sentiment accuracies, from each node's class probabilities and gold class."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from treewise.core.arrays import Booleans, Floats, Integers, starts
from treewise.core.classes import class_names, polarities
from treewise.sentiment.coding import Readings, describe_reading
from treewise.sentiment.labels import Gold

STANDARD = ("fine_all", "fine_root", "binary_all", "binary_root")
_LENGTHS = ((1, 1), (2, 2), (3, 4), (5, 9), (10, 19), (20, 10**9))
NEGATORS = frozenset({"not", "n't", "n’t", "never", "no", "neither", "nor", "hardly", "without"})
_BINARY = "Binary is a forced choice between the negative and the positive classes, by their summed"
_BINARY += "\nprobabilities, on every node whose gold class is not neutral. Printed is the"
_BINARY += "\npolarity of the likeliest class on the same nodes, so a neutral answer is wrong."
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
    """The rows of `confusion`: the model's classes, but as one those that a coarse label joins."""
    accuracies: dict[str, Accuracy]
    """fine, binary and printed, each as in fine_all and fine_root."""
    majority: dict[str, Accuracy]
    """The same for always answering with the commonest gold class."""
    by_length: dict[str, Accuracy]
    subsets: dict[str, Accuracy]
    confusion: dict[str, list[list[int]]]
    """For all nodes and for roots: a row for each gold class, a column for each predicted."""
    sides: dict[str, list[str]]
    """The names of the negative and of the positive classes, if those are known."""
    read_as: Readings = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        result = {name: accuracy.percent for name, accuracy in self.accuracies.items()}
        groups = {
            group: {k: asdict(a) | {"percent": a.percent} for k, a in getattr(self, group).items()}
            for group in ("accuracies", "majority", "by_length", "subsets")
        }
        rest = {"classes": self.classes, "confusion": self.confusion, "read_as": self.read_as}
        return {**result, **groups, **rest}

    def __str__(self) -> str:
        lines = [f"{'':<24}{'Accuracy':<26}Majority class"]
        for name, accuracy in self.accuracies.items():
            majority = str(self.majority[name])[:6]
            lines.append(f"{name.replace('_', ' '):<24}{accuracy!s:<26}{majority}")
        names = class_names(self.classes)
        lines.append(_BINARY if self.sides else _NO_BINARY)
        lines += [f"{side} classes: {', '.join(own)}" for side, own in self.sides.items()]
        lines += [f"Labels {describe_reading(*own)}" for own in self.read_as.items()]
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
        joined = np.concatenate(probabilities)
        signs = self._signs = np.array(polarities(classes) or [0] * len(classes))
        allowed = self._allowed = np.concatenate([tree.allowed(len(classes)) for tree in trees])
        self._best, self._labelled = joined.argmax(axis=1), allowed.any(axis=1)
        self._right = allowed[np.arange(len(joined)), self._best]
        negative, neutral, positive = (allowed[:, signs == s].any(axis=1) for s in (-1, 0, 1))
        self._gold_sign = np.where(neutral, 0, positive.astype(int) - negative)
        self._lean = joined @ signs
        self._sign = np.where(self._lean > 0, 1, -1)
        sizes = np.array([len(tree.classes) for tree in trees])
        self._first, self._root = starts(sizes), np.zeros(len(joined), dtype=bool)
        self._root[self._first + sizes - 1] = True

    def standard(self) -> dict[str, Accuracy]:
        return {name: own for name, own, _ in self._scored() if name in STANDARD}

    def report(self) -> SentimentReport:
        lengths = np.array([j - i for tree in self._trees for i, j in tree.indexed.spans])
        right, confusion = self._right, {}
        group, headings = self._groups()
        gold = group[self._allowed.argmax(axis=1)]
        for name, rows in (("all", self._labelled), ("root", self._labelled & self._root)):
            matrix = np.zeros((len(headings),) * 2, dtype=int)
            np.add.at(matrix, (gold[rows], group[self._best[rows]]), 1)
            confusion[name] = matrix.tolist()
        by_length = {
            str(low) if low == high else f"{low} to {high}" if high < 99 else f"{low} or more": (
                Accuracy.of(right[self._labelled & (low <= lengths) & (lengths <= high)])
            )
            for low, high in _LENGTHS
        }
        names, scored = np.array(class_names(self._classes)), [*self._scored()]
        sides = {"Negative": names[self._signs < 0], "Positive": names[self._signs > 0]}
        return SentimentReport(
            classes=headings,
            accuracies={name: own for name, own, _ in scored},
            majority={name: majority for name, _, majority in scored},
            by_length=by_length,
            subsets=self._subsets(),
            confusion=confusion,
            sides={side: own.tolist() for side, own in sides.items() if len(own)},
        )

    def _scored(self) -> Iterator[tuple[str, Accuracy, Accuracy]]:
        """Yield each measure's name, its accuracy, and that of the best constant answer."""
        sides = self._gold_sign[:, None] == np.array([-1, 1])
        kinds = {
            "fine": (self._allowed, self._right),
            "binary": (sides, self._sign == self._gold_sign),
            "printed": (sides, self._signs[self._best] == self._gold_sign),
        }
        for kind, (answers, right) in kinds.items():
            counted = answers.any(axis=1)
            for nodes, rows in (("all", counted), ("root", counted & self._root)):
                majority = Accuracy(int(answers[rows].sum(axis=0).max()), int(rows.sum()))
                yield f"{kind}_{nodes}", Accuracy.of(right[rows]), majority

    def _groups(self) -> tuple[Integers, tuple[str, ...]]:
        """Join the classes of each coarse label. Return each class's group, and their headings."""
        group = np.arange(len(self._classes))
        coarse = {own for tree in self._trees for own in tree.coarse.values()}
        if not coarse:
            return group, self._classes
        for own in coarse:
            joined = group[[*own]]
            group[np.isin(group, joined)] = joined.min()
        names = np.array(class_names(self._classes))
        headings = tuple(" or ".join(names[group == k]) for k in np.unique(group))
        return np.unique(group, return_inverse=True)[1], headings

    def _subsets(self) -> dict[str, Accuracy]:
        """Score negation and contrast as docs/reference/sentiment.md defines them."""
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
