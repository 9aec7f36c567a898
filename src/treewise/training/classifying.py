"""What the sentiment part adds to the training loop."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from treewise.core.files import PathLike
from treewise.evaluation.accuracies import Outcomes
from treewise.nn.levels import Integers, indices
from treewise.nn.parts import StoredPart
from treewise.nn.vocabulary import build_vocabulary
from treewise.recursive.classifier import NodeClassifier
from treewise.recursive.compositions import COMPOSITIONS
from treewise.recursive.encoder import Architecture, Encoder
from treewise.text.conventions import Conventions
from treewise.text.vectors import read_vectors
from treewise.verbs.structure import Gold

_OWN_MATRIX = 50  # how often a pair of categories must occur to have one


def build_classifier(
    architecture: Architecture,
    trees: Sequence[Gold],
    classes: Sequence[str],
    conventions: Conventions,
    vectors: PathLike | None,
) -> NodeClassifier:
    """Return an untrained network with the words and category pairs of `trees`."""

    def form(word: str) -> str:
        return conventions.form(word).lower()

    words = [form(word) for tree in trees for word in tree.skeleton.words]
    vocabulary = build_vocabulary(
        ((word, "X") for word in words), features="word+type", min_count=1, conventions=conventions
    )
    counts = Counter[str]()
    if COMPOSITIONS[architecture.composition].reads_categories:
        counts.update(pair for tree in trees for pair in tree.skeleton.pairs() if pair)
    pairs = sorted(pair for pair, count in counts.items() if count >= _OWN_MATRIX)
    if vectors is None:
        return NodeClassifier(Encoder(architecture, vocabulary, pairs), classes)
    known = read_vectors(vectors, set(words), form)
    table = np.stack(list(known.values()))
    architecture = replace(architecture, pretrained_size=table.shape[1])
    encoder = Encoder(architecture, vocabulary, pairs, list(known))
    lengths = np.linalg.norm(table, axis=1, keepdims=True).clip(min=1e-9)
    encoder.pretrained[1:] = torch.from_numpy(table / lengths * table.shape[1] ** 0.5 / 3)
    return NodeClassifier(encoder, classes)


class ClassifyingTask:
    """Cross-entropy, summed over the labelled nodes."""

    def __init__(
        self,
        network: NodeClassifier,
        train: Sequence[Gold],
        dev: Sequence[Gold],
        store: Callable[[StoredPart], None],
    ) -> None:
        self.network, self._train, self._dev, self._store = network, train, dev, store
        self._encoded, self._dev_encoded = (
            [network.encoder.encode(tree.skeleton) for tree in trees] for trees in (train, dev)
        )
        self.sizes: Integers = np.array([len(tree.skeleton.words) for tree in train])

    def loss(self, examples: Sequence[int]) -> Tensor:
        logits = self.network([self._encoded[k] for k in examples])
        classes = np.concatenate([self._train[k].classes for k in examples])
        return functional.cross_entropy(logits, indices(classes, logits), reduction="sum")

    def evaluate(self) -> tuple[float, dict[str, float]]:
        found = self.network.probabilities(self._dev_encoded)
        accuracies = Outcomes(self.network.classes, self._dev, found).standard()
        figures = {name: a.percent for name, a in accuracies.items() if a.percent is not None}
        return fmean(figures.values()), figures

    def save(self, record: dict[str, Any]) -> None:
        self._store(self.network.to_part(record))
