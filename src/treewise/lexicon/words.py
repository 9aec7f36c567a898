"""Words into vectors, and vectors into word probabilities."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from treewise.backend.pointwise import uniform
from treewise.backend.products import Linear
from treewise.backend.tensors import indices, take
from treewise.core.arrays import Floats, Integers, starts
from treewise.lexicon.vocabulary import ABSENT, Vocabulary

_BLOCK_ROWS = 64


class WordEmbedding(nn.Module):
    """A word's vector is the sum of its features' vectors.

    In training, a word seen n times loses its own entry with probability a / (a + n), where a is
    `word_dropout`, so that the other features learn to stand in for unseen words.
    """

    def __init__(self, vocabulary: Vocabulary, dim: int, word_dropout: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(len(vocabulary.entries), dim).mul_(0.1))
        self._drop_rate = np.zeros(len(vocabulary.entries))
        if vocabulary.features != "word":
            counts = np.array(vocabulary.counts)
            self._drop_rate[: vocabulary.size] = word_dropout / (word_dropout + counts)

    def forward(self, features: Integers) -> Tensor:
        """Map [slots, features] entries to [slots, dim]."""
        present = features != ABSENT
        if self.training:
            present[:, 0] &= uniform(len(features)).numpy() >= self._drop_rate[features[:, 0]]
        offsets = starts(present.sum(axis=1))
        entries = indices(features[present], self.weight)
        return functional.embedding_bag(entries, self.weight, indices(offsets, entries), mode="sum")


class ClassSoftmax(nn.Module):
    """p(word | u) = p(class | u) p(word | class, u), at a cost of sqrt(V) rather than V.

    The word vectors are the embedding's, passed to each call. Biases begin at unigram frequencies.
    """

    def __init__(self, vocabulary: Vocabulary, dim: int) -> None:
        super().__init__()
        sizes = np.array(vocabulary.class_sizes)
        self._sizes: list[int] = sizes.tolist()
        self.class_of = np.repeat(np.arange(len(sizes)), sizes)
        self.first = starts(sizes)
        counts = np.array(vocabulary.counts)
        class_counts = np.bincount(self.class_of, counts)
        self.classes = Linear(dim, len(sizes))
        self.classes.bias.data.copy_(torch.tensor(np.log(class_counts / counts.sum())))
        self.bias = nn.Parameter(torch.tensor(np.log(counts / class_counts[self.class_of])).float())

    def forward(self, states: Tensor, words: Integers, vectors: Tensor) -> Tensor:
        """Return log p(word | state), [rows], for [rows, dim] states and [rows] entries."""
        order = np.argsort(self.class_of[words], kind="stable")
        words, states = words[order], take(states, order)
        classes = self.class_of[words]
        within = (self._class_by_class if states.is_cpu else self._in_blocks)(
            states, classes, indices(words - self.first[classes], states), vectors
        )
        between = functional.cross_entropy(
            self.classes(states), indices(classes, states), reduction="none"
        )
        return -take(between + within, np.argsort(order))

    def _class_by_class(
        self, states: Tensor, classes: Integers, members: Tensor, vectors: Tensor
    ) -> Tensor:
        """Return -log p(member | class, state), for rows in the order of their classes."""
        present, counts = (own.tolist() for own in np.unique(classes, return_counts=True))
        weights, biases = self.by_class(vectors)
        groups = zip(present, states.split(counts), members.split(counts), strict=True)
        within = [
            functional.cross_entropy(
                functional.linear(group, weights[k], biases[k]), targets, reduction="none"
            )
            for k, group, targets in groups
        ]
        return torch.cat(within)

    def _in_blocks(
        self, states: Tensor, classes: Integers, members: Tensor, vectors: Tensor
    ) -> Tensor:
        """Do the same in one product, as suits a GPU: each class's rows fill whole blocks."""
        counts = np.bincount(classes)
        blocks = -(-counts // _BLOCK_ROWS)
        rank = np.arange(len(classes)) - starts(counts)[classes]
        places = indices(_BLOCK_ROWS * starts(blocks)[classes] + rank, states)
        owners = np.repeat(np.arange(len(counts)), blocks)
        padded = states.new_zeros((len(owners) * _BLOCK_ROWS, states.shape[1]))
        padded = padded.index_copy(0, places, states).unflatten(0, (-1, _BLOCK_ROWS))

        columns = torch.arange(max(self._sizes), device=states.device)
        spare = columns >= indices(np.array(self._sizes)[owners], states)[:, None]
        entries = (indices(self.first[owners], states)[:, None] + columns).masked_fill(spare, 0)
        weights = take(vectors, entries.flatten()).unflatten(0, entries.shape)
        biases = take(self.bias, entries.flatten()).view_as(entries).masked_fill(spare, -torch.inf)
        logits = (padded @ weights.mT + biases[:, None]).flatten(0, 1)
        return functional.cross_entropy(take(logits, places), members, reduction="none")

    def distribution(self, states: Tensor, vectors: Tensor) -> Tensor:
        """Return log p of every entry, [rows, entries]."""
        between = self.classes(states).log_softmax(1)
        within = [
            functional.linear(states, weight, bias).log_softmax(1) + between[:, k, None]
            for k, (weight, bias) in enumerate(zip(*self.by_class(vectors), strict=True))
        ]
        return torch.cat(within, dim=1)

    def by_class(self, vectors: Tensor) -> tuple[tuple[Tensor, ...], tuple[Tensor, ...]]:
        weights = torch.split(vectors, [*self._sizes, len(vectors) - len(self.bias)])
        return weights[:-1], torch.split(self.bias, self._sizes)


class WordScorer:
    """A `ClassSoftmax` prepared for a search, in which runs of rows ask for the same word.

    The tables are small, so after the products it works in NumPy, whose calls cost less.
    """

    def __init__(self, softmax: ClassSoftmax, vectors: Tensor, vocabulary: Vocabulary) -> None:
        self._softmax, self._vectors, self._bias = softmax, vectors.detach(), softmax.bias.detach()
        self._sizes = vocabulary.class_sizes
        self._tags = tags_of_classes(softmax, vocabulary)

    def __call__(self, states: Tensor, rows: Integers, words: Integers) -> tuple[Floats, Floats]:
        """Return log p(word | state) in some rows, and the same given also its class's tag."""
        softmax, states, rows = self._softmax, take(states, rows), np.arange(len(words))
        classes, logits = softmax.class_of[words], softmax.classes(states).detach().cpu().numpy()
        changes = (classes[1:] != classes[:-1]).nonzero()[0] + 1
        members = np.full((len(words), max(self._sizes)), -np.inf, logits.dtype)
        for start, end in pairwise([0, *changes.tolist(), len(words)]):
            first, size = softmax.first.item(classes[start]), self._sizes[classes[start]]
            weights = self._vectors[first : first + size], self._bias[first : first + size]
            members[start:end, :size] = functional.linear(states[start:end], *weights).cpu().numpy()
        within = members[rows, words - softmax.first[classes]] - _log_sums(members)
        own = logits[rows, classes] + within
        of_tag = np.where(self._tags[classes, None] == self._tags, logits, -np.inf)
        return own - _log_sums(logits), own - _log_sums(of_tag)


def tags_of_classes(softmax: ClassSoftmax, vocabulary: Vocabulary) -> Integers:
    """Return a number for each class, which is the same for classes of one tag."""
    tags = [vocabulary.tags[entry] for entry in softmax.first.tolist()]
    return np.unique(tags, return_inverse=True)[1]


def _log_sums(table: Floats) -> Floats:
    largest = np.maximum.reduce(table, axis=1)
    sums: Floats = largest + np.log(np.add.reduce(np.exp(table - largest[:, None]), axis=1))
    return sums
