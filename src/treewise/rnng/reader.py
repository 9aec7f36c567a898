"""What an RNNG sees of the words: their stack items, and their share of each state."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from treewise.backend.pointwise import dropout, tanh
from treewise.backend.products import Linear
from treewise.core.arrays import Integers
from treewise.layers.levels import chains
from treewise.layers.lstm import LSTM
from treewise.rnng.architecture import Architecture


@dataclass(frozen=True, slots=True)
class EncodedWords:
    """Sentences end to end, with a slot for each word and one more after each sentence."""

    items: Tensor
    """[slots, hidden] what SHIFT or GEN pushes."""
    context: Tensor | None = None
    """[slots, state] added to the state when this word is next."""
    opening: Tensor | None = None
    """[slots, state] added to the state when the innermost open phrase began at this word."""
    vectors: Tensor | None = None
    """[slots, width] what the tagger reads."""
    entries: Integers | None = None
    """[slots, features + 1] with no backbone, what a generator reads and then what it predicts."""
    scores: np.ndarray | None = None
    """[slots] what a backbone says of each token; see `Backbone.dtype`."""


class NoReader(nn.Module):
    """The stack alone sees the words (Kuncoro et al. 2017)."""

    width = 0

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()

    def forward(self, embedded: Tensor, lengths: Integers) -> EncodedWords:
        return EncodedWords(embedded)


class OneWayReader(nn.Module):
    """The published word LSTM: over the words so far, or in a parser over those still to come."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        a = self._architecture = architecture
        self.width = a.reader_hidden + a.hidden
        self.lstm = LSTM(a.hidden, a.reader_hidden, a.reader_layers, a.dropout, a.weight_dropout)
        self.output = Linear(a.reader_hidden, a.state_size, bias=False)

    def forward(self, embedded: Tensor, lengths: Integers) -> EncodedWords:
        if self._architecture.generative:
            # Each slot reads the one before it, so a sentence begins by reading a boundary.
            states = self.lstm(embedded.roll(1, dims=0), chains(lengths))
        else:
            states = self.lstm(embedded, chains(lengths, backward=True))
        states = dropout(states, self._architecture.dropout, self.training)
        return EncodedWords(
            embedded, self.output(states), vectors=torch.cat([states, embedded], dim=1)
        )


class TwoWayReader(nn.Module):
    """A bidirectional LSTM over the whole sentence, which only a parser may have.

    With an encoder, its vectors follow each word's own in `embedded`, and also skip the LSTM.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        a = self._architecture = architecture
        self.width = 2 * a.reader_hidden
        inputs = a.hidden + (self.width if a.encoder else 0)
        self.rightward, self.leftward = (
            nn.ModuleList(
                LSTM(self.width if k else inputs, a.reader_hidden, 1, 0, a.weight_dropout)
                for k in range(a.reader_layers)
            )
            for _ in range(2)
        )
        self.output = Linear(self.width, a.hidden + 2 * a.state_size)

    def forward(self, embedded: Tensor, lengths: Integers) -> EncodedWords:
        a, vectors = self._architecture, embedded
        forwards, backwards = chains(lengths), chains(lengths, backward=True)
        for rightward, leftward in zip(self.rightward, self.leftward, strict=True):
            vectors = torch.cat([rightward(vectors, forwards), leftward(vectors, backwards)], dim=1)
            vectors = dropout(vectors, a.dropout, self.training)
        if a.encoder:
            vectors = vectors + embedded[:, a.hidden :]
        sizes = [a.hidden, a.state_size, a.state_size]
        items, context, opening = self.output(vectors).split(sizes, dim=1)
        return EncodedWords(tanh(items), context, opening, vectors)


READERS: dict[str, type[NoReader | OneWayReader | TwoWayReader]] = {
    "none": NoReader,
    "one-way": OneWayReader,
    "two-way": TwoWayReader,
}
