"""Words into vectors, and vectors into word probabilities."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from treewise.backend.pointwise import uniform
from treewise.backend.products import Linear
from treewise.backend.tensors import indices, take
from treewise.core.arrays import Integers, starts
from treewise.lexicon.vocabulary import ABSENT, Vocabulary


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
        tags = [vocabulary.tags[entry] for entry in self.first.tolist()]
        self.tags = sorted(set(tags))
        self.class_tags: Integers = np.array([*map(self.tags.index, tags)])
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
        within = self._class_by_class(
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

    def draw(self, state: Tensor, vectors: Tensor, choose: Callable[[Tensor], int]) -> int:
        """Return an entry, given u, [1, dim]. `choose` picks a column of log-probabilities."""
        number = choose(self.classes(state).log_softmax(1))
        own = slice(self.first[number], self.first[number] + self._sizes[number])
        logits = functional.linear(state, vectors[own], self.bias[own])
        return int(own.start) + choose(logits.log_softmax(1))

    def by_class(self, vectors: Tensor) -> tuple[tuple[Tensor, ...], tuple[Tensor, ...]]:
        weights = torch.split(vectors, [*self._sizes, len(vectors) - len(self.bias)])
        return weights[:-1], torch.split(self.bias, self._sizes)
