"""A network that spells out a rare word, given its unknown-word type.

An LSTM reads the type, and then each part of the word (see `word_pieces`) once it has predicted it:

    p(word | type) = [p(STEM | h) p(stem | h)] x product of p(piece | h) x p(END | h)

It reads with the generator's own word vectors, and chooses a stem with the generator's own softmax.
It does not see the sentence, so it runs once for a word, however many analyses there are.
"""

from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from treewise.backend.pointwise import dropout, tanh
from treewise.backend.products import Linear
from treewise.backend.tensors import indices, take
from treewise.core.arrays import Integers, starts
from treewise.layers.levels import chains
from treewise.layers.lstm import LSTM
from treewise.lexicon.vocabulary import Vocabulary
from treewise.lexicon.word_pieces import Cut, named_piece, piece_name
from treewise.lexicon.words import ClassSoftmax

_END, _STEM, _FIRST_PIECE = 0, 1, 2
_MOST_PARTS = 30  # in a sampled word


class PieceSpeller(nn.Module):
    """Its methods take the generator's word vectors, [entries, dim], and softmax."""

    def __init__(self, vocabulary: Vocabulary, dim: int, dropout: float) -> None:
        super().__init__()
        self._vocabulary, self._dropout = vocabulary, dropout
        self._pieces = [piece for piece in map(named_piece, vocabulary.entries) if piece]
        self._first_entry = vocabulary.entry(piece_name(self._pieces[0]))
        self.lstm = LSTM(dim, dim, 1, 0, 0)
        self.parts = Linear(dim, _FIRST_PIECE + len(self._pieces))
        self.to_stem = Linear(dim, dim)

    def forward(self, cuts: Sequence[Cut], vectors: Tensor, softmax: ClassSoftmax) -> Tensor:
        """Return log p(word | its type), [words]."""
        entries = [*map(self._entries, cuts)]
        lengths, read = np.array([*map(len, entries)]), np.concatenate(entries)
        states, following = self._states(read, lengths, vectors), np.roll(read, -1)
        choices = np.maximum(following - self._first_entry + _FIRST_PIECE, _STEM)
        choices[starts(lengths) + lengths - 1] = _END
        logits = self.parts(states)
        scores = -functional.cross_entropy(logits, indices(choices, logits), reduction="none")
        # A word with no stem is given one that counts for nothing, so
        # that these weights always have a gradient.
        first = starts(lengths)
        stems = np.where(choices[first] == _STEM, following[first], 0)
        by_stem = softmax(tanh(self.to_stem(take(states, first))), stems, vectors)
        totals: Tensor = by_stem * by_stem.new_tensor(choices[first] == _STEM)
        return totals.index_add(
            0, indices(np.repeat(np.arange(len(cuts)), lengths), totals), scores
        )

    def sample(
        self, type_name: str, random: np.random.Generator, vectors: Tensor, softmax: ClassSoftmax
    ) -> str | None:
        """Draw a spelling; None if it is too long, not text, or not how that word is cut."""

        def draw(log_probs: Tensor) -> int:
            return int(
                np.argmax(log_probs[0].cpu().numpy() + random.gumbel(size=log_probs.shape[1]))
            )

        parts = Cut(type_name, "", ())
        for step in range(_MOST_PARTS):
            read = np.array(self._entries(parts))
            state = self._states(read, np.array([len(read)]), vectors)[-1:]
            choice = draw(self.parts(state).log_softmax(dim=1))
            if choice >= _FIRST_PIECE:
                parts = parts._replace(pieces=(*parts.pieces, self._pieces[choice - _FIRST_PIECE]))
            elif choice == _STEM and not step:
                stem = softmax.draw(tanh(self.to_stem(state)), vectors, draw)
                parts = parts._replace(stem=self._vocabulary.entries[stem])
            else:
                break
        try:
            word = parts.word()
        except UnicodeDecodeError:
            return None
        one_word = choice == _END and word.split() == [word]
        return word if one_word and self._vocabulary.cut(word) == parts else None

    def _entries(self, parts: Cut) -> list[int]:
        names = [parts.type, *[parts.stem] * bool(parts.stem), *map(piece_name, parts.pieces)]
        return [*map(self._vocabulary.entry, names)]

    def _states(self, read: Integers, lengths: Integers, vectors: Tensor) -> Tensor:
        inputs = dropout(take(vectors, read), self._dropout, self.training)
        return dropout(self.lstm(inputs, chains(lengths)), self._dropout, self.training)
