"""A recursive network: a vector at every node of a binary tree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from treewise.core.errors import ConfigError
from treewise.core.settings import check_range, check_types
from treewise.nn.folding import fold
from treewise.nn.levels import Integers, indices, schedule, starts, take
from treewise.nn.pointwise import dropout
from treewise.nn.vocabulary import ABSENT, Vocabulary
from treewise.nn.words import WordEmbedding
from treewise.recursive.compositions import COMPOSITIONS, Sizes
from treewise.recursive.skeleton import Skeleton


@dataclass(frozen=True, slots=True, kw_only=True)
class Architecture:
    """The shape of a recursive network, as saved with it."""

    composition: str
    hidden: int
    dropout: float = 0.0
    """On word vectors."""
    output_dropout: float = 0.0
    """On what the classifier reads."""
    word_dropout: float = 0.0
    """See `WordEmbedding`."""
    pretrained_size: int = 0
    """The length of a pretrained vector; 0 if there are none."""

    def __post_init__(self) -> None:
        check_types(self)
        check_range("hidden", self.hidden, 1)
        if self.composition not in COMPOSITIONS:
            choices = ", ".join(COMPOSITIONS)
            raise ConfigError(f"unknown composition {self.composition!r}; choose from {choices}")


@dataclass(frozen=True, slots=True)
class Encoded:
    """One tree, with its words and category pairs looked up."""

    skeleton: Skeleton
    features: Integers
    """[words, features] vocabulary entries."""
    pretrained: Integers
    """[words] rows of the pretrained table; 0 for a word that it lacks."""
    pairs: Integers
    """[nodes] 0 for a rare or unseen pair."""


class Encoder(nn.Module):
    """Words are read in lower case: as a learnt vector, plus a map of any pretrained one."""

    pretrained: Tensor

    def __init__(
        self,
        architecture: Architecture,
        vocabulary: Vocabulary,
        pairs: Sequence[str] = (),
        pretrained_words: Sequence[str] = (),
    ) -> None:
        super().__init__()
        a = self.architecture = architecture
        self.vocabulary = vocabulary
        self.pairs = {pair: k for k, pair in enumerate(pairs, 1)}
        self.pretrained_words = {word: k for k, word in enumerate(pretrained_words, 1)}
        self.embedding = WordEmbedding(vocabulary, a.hidden, a.word_dropout)
        sizes = Sizes(a.hidden, len(vocabulary.entries), 1 + len(pairs))
        self.composition = COMPOSITIONS[a.composition](sizes)
        if a.pretrained_size:
            shape = (1 + len(pretrained_words), a.pretrained_size)
            self.register_buffer("pretrained", torch.zeros(shape, dtype=torch.float16))
            self.projection = nn.Linear(a.pretrained_size, a.hidden, bias=False)

    def encode(self, skeleton: Skeleton) -> Encoded:
        words = [self.vocabulary.conventions.form(word).lower() for word in skeleton.words]
        pairs = [self.pairs.get(pair, 0) for pair in skeleton.pairs()]
        pretrained = [self.pretrained_words.get(word, 0) for word in words]
        features = self.vocabulary.encode(words)[:-1]
        return Encoded(skeleton, features, np.array(pretrained), np.array(pairs))

    def forward(self, trees: Sequence[Encoded]) -> Tensor:
        """Return the vectors of the trees' nodes, end to end, [nodes, dim]."""
        sizes = np.array([len(tree.pairs) for tree in trees])
        children = np.concatenate([tree.skeleton.children for tree in trees])
        children += np.repeat(starts(sizes), sizes)[:, None]
        plan = schedule(np.concatenate([tree.skeleton.heights for tree in trees]))
        leaves = self._leaves(trees)
        pairs = indices(np.concatenate([tree.pairs for tree in trees])[plan.order], leaves)
        compose = self.composition.forward
        states = fold(leaves, children, plan, lambda below, rows: compose(below, pairs[rows]))
        return states[:, : self.architecture.hidden]

    def _leaves(self, trees: Sequence[Encoded]) -> Tensor:
        a, features = self.architecture, np.concatenate([tree.features for tree in trees])
        vectors = self.embedding(features)
        if a.pretrained_size:
            given = take(self.pretrained, np.concatenate([tree.pretrained for tree in trees]))
            vectors = vectors + self.projection(
                dropout(given.to(vectors), a.dropout, self.training)
            )
        words = np.where(features[:, 0] == ABSENT, features[:, 1], features[:, 0])
        vectors = dropout(vectors, a.dropout, self.training)
        return self.composition.leaves(vectors, indices(words, vectors))
