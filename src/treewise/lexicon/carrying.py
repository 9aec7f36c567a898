"""Carrying trained weights over to a network that has more words or labels."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from treewise.core.arrays import Integers, starts
from treewise.lexicon.vocabulary import ABSENT, Vocabulary
from treewise.lexicon.words import ClassSoftmax


def rows_by_name(old: Sequence[str], new: Sequence[str]) -> Integers:
    """Return each new name's place among the old, [new], or `ABSENT`."""
    places = {name: place for place, name in enumerate(old)}
    return np.array([places.get(name, ABSENT) for name in new], dtype=int)


def carry_rows(table: Tensor, rows: Integers, otherwise: Tensor | float) -> Tensor:
    """Return these rows of a trained table, with `otherwise` for any that is `ABSENT`."""
    found = torch.from_numpy(rows != ABSENT).reshape(-1, *[1] * (table.dim() - 1))
    return torch.where(found, table[torch.from_numpy(rows)], otherwise)


def stand_ins(old: Vocabulary, new: Vocabulary) -> Integers:
    """Return each entry's old row, [entries]. A new word has that of its first known feature."""
    rows = rows_by_name(old.entries, new.entries)
    added = np.flatnonzero(rows[: new.size] == ABSENT)
    features = old.encode([new.entries[k] for k in added.tolist()])[:-1]
    rows[added] = features[np.arange(len(added)), (features != ABSENT).argmax(axis=1)]
    return rows


def carry_embedding(vectors: Tensor, old: Vocabulary, new: Vocabulary) -> Tensor:
    """Return vectors, [entries, dim], under which a new word is read as it was when unknown."""
    if new.features == "word":
        return carry_rows(vectors, stand_ins(old, new), 0.0)
    return carry_rows(vectors, rows_by_name(old.entries, new.entries), 0.0)


def carry_softmax(
    softmax: ClassSoftmax, old: Vocabulary, new: Vocabulary, tokens: int
) -> dict[str, Tensor]:
    """Return the weights of a softmax over `new`, whose added words are in classes of their own.

    A new class is expected where the old ones of its tag are, and about as often as it occurs among
    the `tokens` of the new data. Its words begin at their frequencies within it.
    """
    firsts, known = starts(np.array(new.class_sizes)), len(old.class_sizes)
    tags, counts = np.array(new.tags)[firsts], np.add.reduceat(new.counts, firsts)
    shares = np.add.reduceat(old.counts, firsts[:known]) / sum(old.counts)
    weight, bias = softmax.classes.weight, softmax.classes.bias
    beyond_frequency = bias - torch.from_numpy(np.log(shares)).to(bias)
    weights: list[Tensor] = [weight]
    biases: list[Tensor] = [bias]
    for tag, count in zip(tags[known:], counts[known:], strict=True):
        alike = torch.from_numpy((tags[:known] == tag) | (tag not in tags[:known]))
        weights.append(weight[alike].mean(0, keepdim=True))
        biases.append(beyond_frequency[alike].mean(0, keepdim=True) + np.log(count / tokens))
    within = np.log(new.counts / np.repeat(counts, new.class_sizes))[old.size :]
    return {
        "classes.weight": torch.cat(weights),
        "classes.bias": torch.cat(biases),
        "bias": torch.cat([softmax.bias, torch.from_numpy(within).to(bias)]),
    }
