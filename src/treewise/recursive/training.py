"""An untrained recursive network, with the words and category pairs of its training trees."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from treewise.core.files import PathLike
from treewise.lexicon.vocabulary import Vocabulary
from treewise.recursive.compositions import find_composition
from treewise.recursive.encoder import Encoder, RecursiveArchitecture
from treewise.recursive.indexed import IndexedTree
from treewise.text.vectors import read_vectors
from treewise.training.settings import Hyperparameters, RunSettings, distribute

log = logging.getLogger("treewise")

_HYPERPARAMETERS = Hyperparameters(epochs=8, batch_size=32, learning_rate=0.01)
_OWN_MATRIX = 50  # how often a pair of categories must occur to have one


def common_pairs(architecture: RecursiveArchitecture, trees: Iterable[IndexedTree]) -> list[str]:
    """Return the pairs of categories that get weights of their own."""
    counts = Counter[str]()
    if find_composition(architecture.composition).reads_categories:
        counts.update(pair for tree in trees for pair in tree.pairs() if pair)
    return sorted(pair for pair, count in counts.items() if count >= _OWN_MATRIX)


def build_encoder(
    architecture: RecursiveArchitecture,
    vocabulary: Vocabulary,
    trees: Iterable[IndexedTree],
    vectors: PathLike | None,
) -> Encoder:
    """`vectors` names a file of pretrained ones."""
    pairs = common_pairs(architecture, trees)
    if vectors is None:
        return Encoder(architecture, vocabulary, pairs)
    form = vocabulary.conventions.form
    known = read_vectors(vectors, set(vocabulary.entries), lambda word: form(word).lower())
    counted = zip(vocabulary.entries, vocabulary.counts, strict=False)
    covered = sum(count for word, count in counted if word in known) / sum(vocabulary.counts)
    if covered < 0.5:
        log.warning("%s has vectors for only %.0f%% of the training text", vectors, 100 * covered)
    table = np.stack(list(known.values()))
    architecture = replace(architecture, pretrained_size=table.shape[1])
    encoder = Encoder(architecture, vocabulary, pairs, list(known))
    lengths = np.linalg.norm(table, axis=1, keepdims=True).clip(min=1e-9)
    encoder.pretrained[1:] = torch.from_numpy(table / lengths * table.shape[1] ** 0.5 / 3)
    return encoder


def plan_recursive(
    defaults: Mapping[str, Any], settings: RunSettings, elsewhere: Collection[str]
) -> tuple[RecursiveArchitecture, Hyperparameters]:
    """Return a part's defaults under the user's settings, except for those used `elsewhere`."""
    chosen = {**defaults, **{k: v for k, v in settings.chosen().items() if k not in elsewhere}}
    if settings.dropout == 0:
        chosen |= {"word_dropout": 0.0, "output_dropout": 0.0}
    shape = RecursiveArchitecture(composition=chosen["composition"], hidden=chosen["hidden"])
    architecture, hyperparameters = distribute(chosen, shape, _HYPERPARAMETERS)
    return architecture, hyperparameters
