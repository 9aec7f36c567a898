"""Where tokens end, in a stream of subword pieces.

A transformer says which piece comes next, but not whether it begins a token. A piece with a space
always does. One without may begin a token (barn|.) or go on with one (Mr|.), so its probability is
shared between the two. And a piece may hold more than one token (" cannot"), so after each piece
there is some chance that a further token lies inside it. The shares are relative frequencies in
the training trees. Since each pair of shares sums to 1, so do the probabilities of tokens.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import Any

import numpy as np

from treewise.core.arrays import Floats
from treewise.pretrained.causal import ENDS_WORD, CausalModel, Kind
from treewise.pretrained.pieces import Pieces
from treewise.store.migrations import upgrade_token_ends
from treewise.text.conventions import Conventions
from treewise.text.tokens import tokenize

RULED_OUT = 1e-12
"""The weight of what our own tokeniser should never do. It keeps such a sentence scorable."""


class Join(IntEnum):
    """How a token follows what is before it."""

    START = 0
    SPACED = 1
    GLUED = 2
    INSIDE = 3
    """No piece begins in it: it is part of the last one."""


class TokenEnds:
    """`counts` maps the name of a situation to [how often a token ended, how often it arose]."""

    def __init__(
        self, model: CausalModel, conventions: Conventions, counts: dict[str, list[int]]
    ) -> None:
        self._model, self._conventions, self.counts = model, conventions, counts
        self.inside = lru_cache(maxsize=1 << 16)(self._inside)
        self.glued = lru_cache(maxsize=1 << 16)(self._glued)

    def to_json(self) -> list[list[Any]]:
        """Return rows of [how some names begin, the last word of each, their counts].

        Most pieces have the same counts as many others, so this takes a third of the space.
        """
        groups = defaultdict(list)
        for name, (ended, arose) in self.counts.items():
            start, _, last = name.rpartition(" ")
            groups[start, ended, arose].append(last)
        return [[start, " ".join(lasts), counts] for (start, *counts), lasts in groups.items()]

    @staticmethod
    def from_json(saved: Any, model: CausalModel, conventions: Conventions) -> "TokenEnds":
        rows = upgrade_token_ends(saved)
        counts = {f"{start} {last}": [*own] for start, lasts, own in rows for last in lasts.split()}
        return TokenEnds(model, conventions, counts)

    def joins(self, pieces: Pieces) -> list[Join]:
        """Return how each token follows the last, and how the text goes on after them."""
        joins = [Join.START if all(pieces.tokens[:1]) else Join.INSIDE]
        for token in pieces.tokens[1:]:
            spaced = bool(token) and ENDS_WORD[self._model.kinds[token[0]]]
            joins.append(Join.SPACED if spaced else Join.GLUED if token else Join.INSIDE)
        joins.append(Join.SPACED if pieces.spaced_after else Join.GLUED)
        return joins[: len(pieces.tokens) + 1]

    def learn(self, sentences: Iterable[Pieces]) -> None:
        """Count what follows each piece of some sentences."""
        seen = Counter[tuple[str, int, int, bool]]()
        for sentence in sentences:
            last, inside = -1, 0
            for token in sentence.tokens:
                if not token:
                    seen["inside", last, inside, True] += 1
                    inside += 1
                for place, piece in enumerate(token):
                    kind = int(self._model.kinds[piece])
                    if last >= 0:
                        seen["inside", last, inside, False] += 1
                        if not inside and not ENDS_WORD[kind]:
                            seen["glued", last, kind, place == 0] += 1
                    last, inside = piece, 0
            seen["inside", last, inside, False] += 1
        for (question, last, detail, ended), count in seen.items():
            situations = self._inside_situations if question == "inside" else self._glued_situations
            for name in situations(last, detail):
                counts = self.counts.setdefault(name, [0, 0])
                counts[0] += count * ended
                counts[1] += count

    def _inside(self, last: int, already: int) -> float:
        """Return the chance that the last piece holds a further token, after `already` such."""
        return self._share(self._inside_situations(last, already))

    def _glued(self, last: int, already: int) -> Floats:
        """Return the chance that a piece begins a token, [kinds]; 0 for those that end a word.

        After a token inside the last piece it is 1, or the piece would have begun in that token.
        """
        shares = [1.0 if already else self._share(self._glued_situations(last, k)) for k in Kind]
        return np.where(ENDS_WORD, 0.0, shares)

    def _inside_situations(self, last: int, already: int) -> list[str]:
        holds_more = len(tokenize(self._model.texts[last], self._conventions)) > already + 1
        return [f"inside {holds_more}", f"inside {already} {last}"]

    def _glued_situations(self, last: int, kind: int) -> list[str]:
        tail = Kind.of(self._model.texts[last][-1:])
        return [f"glued {kind:d}", f"glued {kind:d} after {tail:d}", f"glued {kind:d} {last}"]

    def _share(self, situations: list[str]) -> float:
        """Return a relative frequency, smoothed from the most general situation to the least."""
        share = 0.5
        for name in situations:
            ended, arose = self.counts.get(name, (0, 0))
            share = (ended + share) / (arose + 1)
        return min(max(share, RULED_OUT), 1 - RULED_OUT)
