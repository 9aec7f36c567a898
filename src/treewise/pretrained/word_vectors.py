"""Word vectors to start a small model from, taken from a pretrained encoder's input layer."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from treewise.core.arrays import starts
from treewise.pretrained.piece_encoder import PieceEncoder


def word_vectors(encoder: PieceEncoder, words: Sequence[str], size: int) -> Tensor:
    """Return [words, size]: the principal components of the mean vector of each word's pieces.

    Each vector's elements have a root mean square of 1.
    """
    split = [*map(encoder.pieces, words)]
    pieces = torch.tensor([piece for own in split for piece in own])
    offsets = torch.from_numpy(starts(np.array([*map(len, split)])))
    inputs = encoder.piece_vectors.detach().float().cpu()
    table = functional.normalize(functional.embedding_bag(pieces, inputs, offsets), dim=1)
    table -= table.mean(dim=0)
    table = table @ torch.linalg.eigh(table.T @ table)[1].flip(1)[:, :size]
    table = functional.pad(table, (0, size - table.shape[1]))  # if the encoder is narrower
    return functional.normalize(table, dim=1) * math.sqrt(size)
