"""Sampling the tokens of a generator with a backbone, a piece at a time."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from treewise.backend.tensors import as_array
from treewise.core.arrays import Floats, Integers
from treewise.core.words import WrittenWords
from treewise.pretrained.token_ends import Join
from treewise.rnng.backbone import BackboneRNNG
from treewise.rnng.decoding import Words
from treewise.rnng.pools import generator_pool
from treewise.search.generation import Draft, lay_out
from treewise.search.sampling import draw_columns
from treewise.text.conventions import Conventions
from treewise.text.tokens import tokenize


class PieceDrawer:
    """Has a `pool` with a sentence for each draft: its prefix, and room for further tokens."""

    def __init__(self, generator: BackboneRNNG, drafts: Sequence[Draft]) -> None:
        backbone, layout = generator.backbone, lay_out(drafts)
        self._generator, self._backbone, self._owners = generator, backbone, layout.owners
        self.pool = generator_pool(generator, generator.read(layout.prefixes), layout.slots)
        split = [backbone.model.split(draft.prefix, backbone.conventions) for draft in drafts]
        self._drafts = [(pieces.as_prefix(), backbone.ends.joins(pieces)) for pieces in split]

    def draw(
        self, u: Floats, slots: Integers, streams: Sequence[np.random.Generator], temperature: float
    ) -> list[str]:
        """Draw each token's pieces. Their spelling is left to `tokens`."""
        class_probs, words = self.pool.class_probs(u, slots), self.pool.words
        drafts = [self._drafts[number] for number in self._owners[slots].tolist()]
        for (pieces, joins), probs, stream in zip(drafts, class_probs, streams, strict=True):
            choose = partial(_choose, temperature=temperature, stream=stream)
            joins.append(self._backbone.draw_token(pieces, joins[-1], probs, choose))
        scored = self._backbone.score_pieces([p for p, _ in drafts], [j for _, j in drafts])
        last_two = np.concatenate([records[-2:] for records in scored])
        words.class_offsets[slots + 1] = self._generator.class_offsets(last_two[1::2])
        encoded = self._generator.encode(last_two)
        assert encoded.context is not None
        self.pool.set_words(slots, as_array(encoded.items[::2]))
        words.context[slots + 1] = as_array(encoded.context[1::2])
        return [""] * len(slots)

    def tokens(self, number: int, prefix: Words) -> list[str]:
        """Return a sampled sentence's tokens, with their spacing."""
        pieces, joins = self._drafts[number]
        tokens, word = list(prefix), list[str]()
        for own, after in list(zip(pieces.tokens, joins[1:], strict=True))[len(tokens) :]:
            word.append(self._backbone.model.decode(own).strip())
            if after == Join.SPACED or len(tokens) + len(word) == len(pieces.tokens):
                tokens += _cut_word(word, self._backbone.conventions)
                word = []
        spaces = [join == Join.SPACED for join in joins[1:-1]]
        return WrittenWords(tokens, [*spaces, True])


def _choose(weights: Floats, temperature: float, stream: np.random.Generator) -> int:
    with np.errstate(divide="ignore"):
        return int(draw_columns(np.log(weights)[None], temperature, [stream])[0])


def _cut_word(by_pieces: list[str], conventions: Conventions) -> list[str]:
    """Cut a displayed word into as many tokens as were drawn: as the tokeniser would, if it can.

    Otherwise the pieces decide, and a token with none takes a character from the one before it.
    """
    tokens = [token.text for token in tokenize("".join(by_pieces), conventions)]
    if len(tokens) == len(by_pieces):
        return tokens
    tokens = list(by_pieces)
    for k in range(len(tokens) - 1, 0, -1):
        if not tokens[k]:
            source = max(j for j in range(k) if tokens[j])
            tokens[source], tokens[k] = tokens[source][:-1], tokens[source][-1]
    return ["".join(token.split()) or "\ufffd" for token in tokens]
