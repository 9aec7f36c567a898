"""Function tags for English trees, as in NP-SBJ and PP-LOC, from a network with one hidden layer.

It reads only the tree, so it suits any parser with the Penn Treebank's labels and tags.
recipes/function_tags.py learns the weights.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from treewise.core.arrays import Floats
from treewise.parsing.places import CLAUSES, PlacedNode, features, places
from treewise.trees.tree import Tree

WEIGHTS = Path(__file__).with_suffix(".npz")

_BARE_PENALTY = 0.7
"""Taken from the score of having no function, as the network gives too few. Tuned on dev."""
_FINITE = frozenset({"VBD", "VBP", "VBZ", "MD"})

Scored = dict[PlacedNode, dict[str, float]]
"""The score of each function that each phrase may have."""


@dataclass(frozen=True, slots=True, eq=False)
class FunctionTagger:
    """A phrase's features' vectors are summed and rectified, and then score each function."""

    rows: dict[str, int]
    """Each feature's row of `vectors`."""
    vectors: Floats
    """[features, dim]"""
    functions: list[str]
    """What may follow a label, such as -SBJ or -LOC-PRD. The first is the empty string."""
    output: Floats
    """[dim, functions]"""
    allowed: dict[str, list[int]]
    """The functions that each label may have. Other labels have none."""

    def tag(self, tree: Tree) -> Tree:
        """Return the tree with function tags added to its labels."""
        phrases = places(tree)
        scores = {own: self._scores(own) for own in phrases if own.label in self.allowed}
        for own in phrases:
            _keep_one_subject(own, scores)
        endings = (_best(scores[own]) if own in scores else "" for own in phrases)
        return tree.fold(
            lambda node, below: node if node.word else Tree(node.label + next(endings), below)
        )

    def _scores(self, place: PlacedNode) -> dict[str, float]:
        rows = [self.rows[name] for name in features(place) if name in self.rows]
        scores = (np.maximum(self.vectors[rows].sum(axis=0), 0) @ self.output).tolist()
        scores[0] -= _BARE_PENALTY
        return {self.functions[k]: scores[k] for k in self.allowed[place.label]}

    def save(self, path: Path) -> None:
        """Write arrays that need no pickle, with the vectors as small integers."""
        step = np.abs(self.vectors).max() / 63  # a finer step would only make the file larger
        np.savez_compressed(
            path,
            features=np.frombuffer("\n".join(self.rows).encode(), np.uint8),
            vectors=np.round(self.vectors / step).astype(np.int8),
            output=self.output * step,
            functions=self.functions,
            labels=[*self.allowed],
            allowed=[np.isin(range(len(self.functions)), own) for own in self.allowed.values()],
        )

    @staticmethod
    def load(path: Path) -> "FunctionTagger":
        with np.load(path) as saved:
            names = saved["features"].tobytes().decode().split("\n")
            allowed = (np.flatnonzero(own).tolist() for own in saved["allowed"])
            return FunctionTagger(
                {name: row for row, name in enumerate(names)},
                saved["vectors"].astype(np.float32),
                saved["functions"].tolist(),
                saved["output"],
                dict(zip(saved["labels"].tolist(), allowed, strict=True)),
            )


def _best(scores: dict[str, float]) -> str:
    return max(scores, key=scores.__getitem__)


def _keep_one_subject(parent: PlacedNode, scores: Scored) -> None:
    """Strike out functions so that no phrase has two subjects, and no clause overlooks its own."""
    as_subject, otherwise = Scored(), Scored()
    for child in parent.children:
        for function, score in scores.get(child, {}).items():
            (as_subject if "SBJ" in function else otherwise).setdefault(child, {})[function] = score
    if parent in scores and "IMP" in _best(scores[parent]):  # as in "Kids, eat!"
        for own in [own for own in as_subject if own.mark_after == ","]:
            scores[own] = otherwise[own]
            del as_subject[own]
    candidates = [own for own in as_subject if "SBJ" in _best(scores[own])]
    if not candidates and _needs_subject(parent):
        candidates = [own for own in as_subject if own.label == "NP" and not _best(scores[own])]
    if candidates:
        subject = max(
            candidates, key=lambda own: max(as_subject[own].values()) - max(otherwise[own].values())
        )
        scores.update(otherwise | {subject: as_subject[subject]})


def _needs_subject(place: PlacedNode) -> bool:
    """Return whether it is a finite clause whose subject cannot be a wh-phrase in front of it."""
    fronted = place.parent is not None and place.parent.children[0].label.startswith("WH")
    return place.label in CLAUSES and place.head.tag in _FINITE and not fronted


@cache
def bundled_tagger() -> FunctionTagger:
    return FunctionTagger.load(WEIGHTS)
