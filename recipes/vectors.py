"""Pretrained word vectors, cut down to a bundled model's size."""

from pathlib import Path

import numpy as np

from treewise.text.vectors import read_vectors

CREDIT = "word vectors: Explosion's, from spaCy's en_core_web_lg 3.8 (CC0)"
FLAG = {"type": Path, "required": True, "help": "a GloVe text file, commonest words first"}


def reduced(path: Path, wanted: set[str], size: int, common: int) -> dict[str, np.ndarray]:
    """Return the principal components of the `common` first words' vectors and the `wanted` ones.

    Words are in lower case, and each vector's elements have a root mean square of 1.
    """
    found = read_vectors(path, wanted, str.lower)
    words = [word for rank, word in enumerate(found) if rank < common or word in wanted]
    table = np.stack([found[word] for word in words])
    table /= np.linalg.norm(table, axis=1, keepdims=True).clip(min=1e-9)
    table -= table.mean(axis=0)
    table = table @ np.linalg.eigh(table.T @ table)[1][:, ::-1][:, :size]
    table /= np.sqrt((table**2).mean(axis=1, keepdims=True))
    return dict(zip(words, table, strict=True))
