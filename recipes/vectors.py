"""Word vectors to start a small model from, taken from a pretrained encoder's input layer."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from treewise.core.arrays import starts
from treewise.pretrained.hub import open_encoder


def word_vectors(encoder: str, words: Sequence[str], size: int) -> np.ndarray:
    """Return [words, size]: the principal components of the mean vector of each word's pieces.

    Each vector's elements have a root mean square of 1.
    """
    opened = open_encoder(encoder, None, 1, 1)
    split = opened.tokenizer([" " + word for word in words], add_special_tokens=False)["input_ids"]
    pieces = torch.tensor([piece for own in split for piece in own])
    offsets = torch.from_numpy(starts(np.array([*map(len, split)])))
    inputs = opened.network.get_input_embeddings().weight.detach().float()
    table = functional.normalize(functional.embedding_bag(pieces, inputs, offsets), dim=1)
    table -= table.mean(dim=0)
    table = table @ torch.linalg.eigh(table.T @ table)[1].flip(1)[:, :size]
    return (functional.normalize(table, dim=1) * size**0.5).numpy()
