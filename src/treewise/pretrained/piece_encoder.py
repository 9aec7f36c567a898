"""A vector for each word in its sentence, from a transformer's vectors for the word's pieces."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from treewise.backend.batching import in_batches
from treewise.backend.eight_bit import HAS_EIGHT_BIT, round_products
from treewise.backend.tensors import indices
from treewise.backend.threads import stop_if_abandoned
from treewise.core.arrays import starts

LONGEST_WINDOW = 512
RATE_SHARE = 0.015
"""Of the learning rate, for weights that are already trained."""
_PIECES_PER_WORD = 32
_BATCH_PIECES = 1024
_SAMPLE = "In 1905 , when the old bridge fell , nobody in Paris was told why . 我们 不 知道 。"
_UNSPACED = re.compile(r"[,.;:!?%)\]]|n't|'(?:s|m|d|ll|re|ve)")


def windows(length: int, size: int) -> list[tuple[slice, slice]]:
    """Cover `length` pieces with windows that overlap by half.

    Returns:
        For each window: the pieces that it reads, and those of its own rows that are used. Each
        piece is taken from the window in which it is nearest the middle.
    """
    begins = [*range(0, length - size, max(1, size // 2)), max(0, length - size)]
    cuts = [0, *((left + right + size) // 2 for left, right in pairwise(begins)), length]
    return [
        (slice(begin, begin + size), slice(start - begin, end - begin))
        for begin, (start, end) in zip(begins, pairwise(cuts), strict=True)
    ]


def mean_of_upper(layers: Sequence[Tensor]) -> Tensor:
    """Return the mean of the upper half of some layers' outputs, each normalised."""
    upper = [functional.layer_norm(own, own.shape[-1:]) for own in layers[len(layers) // 2 :]]
    return torch.stack(upper).mean(0)


class PieceEncoder(nn.Module):
    """A word's vector is the mean, over its pieces, of the upper half of a transformer's layers.

    Args:
        form: Gives the spelling to read for a word.
        marked: The pieces of any text, with the special ones that the tokeniser puts round it.
        special: 1 for each special piece in `marked`, and 0 for the others.
        longest: The most pieces that the transformer reads at once.
    """

    width: int
    revision: str | None

    def __init__(
        self, form: Callable[[str], str], marked: list[int], special: list[int], longest: int
    ) -> None:
        super().__init__()
        self._form, self.pieces = form, lru_cache(maxsize=1 << 16)(self._split)
        self._before = marked[: special.index(0)]
        self._after = marked[len(marked) - special[::-1].index(0) :]
        self.window = min(longest, LONGEST_WINDOW) - len(self._before) - len(self._after)

    @property
    def piece_vectors(self) -> Tensor:
        """[pieces, width] the transformer's input layer."""
        raise NotImplementedError

    def _tokenize(self, text: str) -> list[int]:
        """Return a text's pieces: at least one, and none of them special."""
        raise NotImplementedError

    def _run(self, texts: list[list[int]]) -> Sequence[Tensor]:
        """Return [pieces or more, width] for each window."""
        raise NotImplementedError

    def speed_up(self) -> None:
        """Give up some precision for speed, if the transformer is frozen."""
        raise NotImplementedError

    def _round_products(self, network: nn.Module) -> None:
        if HAS_EIGHT_BIT and self.piece_vectors.is_cpu:
            round_products(network, lambda: PieceEncoder.forward(self, [_SAMPLE.split()]))

    def remember(self, sentences: Sequence[Sequence[str]] = ()) -> None:
        """Keep the vectors of sentences that will recur, if the transformer is frozen."""

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """Return [slots, width], with zeros in the slot after each sentence."""
        texts: list[list[int]] = []
        used: list[slice] = []
        counts: list[int] = []
        for words in sentences:
            split = [self.pieces(word) for word in words]
            counts += [*map(len, split), 0]
            ids = [piece for pieces in split for piece in pieces]
            for read, kept in windows(len(ids), self.window):
                texts.append([*self._before, *ids[read], *self._after])
                used.append(slice(len(self._before) + kept.start, len(self._before) + kept.stop))

        def run(batch: list[int]) -> Sequence[Tensor]:
            stop_if_abandoned()
            return self._run([texts[k] for k in batch])

        states = in_batches([*map(len, texts)], _BATCH_PIECES, run, padded=True)
        pieces = torch.cat([own[kept] for own, kept in zip(states, used, strict=True)])
        rows, offsets = np.arange(len(pieces)), starts(np.array(counts))
        return functional.embedding_bag(indices(rows, pieces), pieces, indices(offsets, pieces))

    def _split(self, word: str) -> list[int]:
        form = self._form(word).encode("utf-8", "replace").decode()
        return self._tokenize(form if _UNSPACED.fullmatch(form) else " " + form)[:_PIECES_PER_WORD]
