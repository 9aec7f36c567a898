"""A trained recursive network, with the words and category pairs of more trees added."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from torch import Tensor

from treewise.core.errors import ConfigError
from treewise.core.files import PathLike
from treewise.lexicon.carrying import carry_embedding, carry_rows, stand_ins
from treewise.lexicon.vocabulary import Vocabulary
from treewise.recursive.encoder import Encoder, RecursiveArchitecture
from treewise.recursive.indexed import IndexedTree
from treewise.recursive.normalising import Normaliser
from treewise.recursive.training import common_pairs, plan_recursive
from treewise.training.origin import Origin
from treewise.training.settings import Hyperparameters, RunSettings

_GOING_ON = {"batch_size": 16, "learning_rate": 0.002}
SHAPE_SETTINGS = ("composition", "hidden", "encoder", "encoder_layers")
"""What a trained network cannot change."""


def plan_extension(
    origin: Origin,
    defaults: Mapping[str, Any],
    settings: RunSettings,
    elsewhere: Collection[str],
    vectors: PathLike | None,
) -> tuple[RecursiveArchitecture, Hyperparameters]:
    """Do as `plan_recursive`, but keep the origin's shape, and refuse what contradicts it."""
    if vectors is not None:
        raise ConfigError(
            f"with --from, the {origin.part} part keeps the word vectors that it has in "
            f"{origin.model}\nhint: leave --vectors out, or leave --from out to train from scratch"
        )
    shape = asdict(origin.network.encoder.architecture)
    origin.check_settings(settings.chosen(), {key: shape[key] for key in SHAPE_SETTINGS})
    return plan_recursive({**defaults, **_GOING_ON, **shape}, settings, elsewhere)


def extend_encoder(
    old: Encoder,
    architecture: RecursiveArchitecture,
    vocabulary: Vocabulary,
    trees: Iterable[IndexedTree],
    normaliser: Normaliser | None = None,
) -> Encoder:
    """Return an encoder with the weights of `old`. `vocabulary` extends that of `old`."""
    pairs = dict.fromkeys([*old.pairs, *common_pairs(architecture, trees)])
    new = Encoder(architecture, vocabulary, list(pairs), list(old.pretrained_words), normaliser)
    weights, fresh = old.state_dict(), new.state_dict()
    weights["embedding.weight"] = carry_embedding(old.embedding.weight, old.vocabulary, vocabulary)
    for name, trained in weights.items():
        if trained.shape == fresh[name].shape:
            continue
        # A composition may have weights for each word or pair. Only their sizes tell which.
        sizes = len(trained), len(fresh[name])
        by_rows = trained.shape[1:] == fresh[name].shape[1:]
        if by_rows and sizes == (len(old.vocabulary.entries), len(vocabulary.entries)):
            weights[name] = carry_rows(trained, stand_ins(old.vocabulary, vocabulary), fresh[name])
        elif by_rows and sizes == (1 + len(old.pairs), 1 + len(pairs)):
            weights[name] = carry_pairs(trained, old, new)
        else:
            raise ConfigError(
                f"--from cannot extend {name} of the composition {architecture.composition!r}\n"
                "hint: a weight that grows must have one row for each word, or for each pair"
            )
    new.load_state_dict(weights)
    return new


def carry_pairs(table: Tensor, old: Encoder, new: Encoder) -> Tensor:
    """Return a row for each pair of categories. A new one begins as the rare ones, in row 0."""
    return carry_rows(table, np.array([0, *(old.pairs.get(pair, 0) for pair in new.pairs)]), 0.0)
