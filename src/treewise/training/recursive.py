"""An untrained recursive network, with the words and category pairs of its training trees."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch

from treewise.core.files import PathLike
from treewise.nn.vocabulary import Vocabulary
from treewise.recursive.compositions import COMPOSITIONS
from treewise.recursive.encoder import Architecture, Encoder
from treewise.recursive.skeleton import Skeleton
from treewise.text.vectors import read_vectors

log = logging.getLogger("treewise")

_OWN_MATRIX = 50  # how often a pair of categories must occur to have one


def build_encoder(
    architecture: Architecture,
    vocabulary: Vocabulary,
    trees: Iterable[Skeleton],
    vectors: PathLike | None,
) -> Encoder:
    """`vectors` names a file of pretrained ones."""
    counts = Counter[str]()
    if COMPOSITIONS[architecture.composition].reads_categories:
        counts.update(pair for tree in trees for pair in tree.pairs() if pair)
    pairs = sorted(pair for pair, count in counts.items() if count >= _OWN_MATRIX)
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
