"""The pool of a generator with a backbone."""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial

import numpy as np
from torch import Tensor

from treewise.backend.tensors import take
from treewise.core.arrays import Floats, Integers, entropy_of
from treewise.core.words import WrittenWords
from treewise.pretrained.causal import Pieces
from treewise.pretrained.token_ends import Join
from treewise.rnng.backbone import BackboneRNNG
from treewise.rnng.decoding import Words
from treewise.rnng.generator_pool import GeneratorPool
from treewise.rnng.reader import EncodedWords
from treewise.search.sampling import draw_columns
from treewise.search.scorer import Prediction
from treewise.text.conventions import Conventions
from treewise.text.tokens import tokenize


class BackbonePool(GeneratorPool):
    """A `BackboneRNNG` as a `GeneratorScorer`."""

    def __init__(self, network: BackboneRNNG, encoded: EncodedWords) -> None:
        super().__init__(network, encoded)
        assert encoded.scores is not None
        self._generator, self._backbone, self._records = network, network.backbone, encoded.scores
        self._prefix: Words = []
        self._drafts: list[tuple[Pieces, list[Join]]] = []

    @staticmethod
    def for_sampling(
        network: BackboneRNNG, prefix: Words, count: int, max_words: int
    ) -> "BackbonePool":
        """Open a pool on sentences that have a prefix, and then room for words yet to be drawn."""
        backbone = network.backbone
        records = np.zeros((count, max_words + 1), backbone.dtype())
        records[:, : len(prefix) + 1] = network.read([prefix]).scores
        pool = BackbonePool(network, network.encode(records.ravel()))
        pieces = backbone.model.split(prefix, backbone.conventions)
        pool._prefix = prefix
        pool._drafts = [(deepcopy(pieces), backbone.ends.joins(pieces)) for _ in range(count)]
        return pool

    def word_log_probs(
        self, prediction: Prediction, rows: Integers, slots: Integers
    ) -> tuple[Floats, Floats]:
        log_probs = self._class_log_probs(take(prediction.vectors, rows), slots)
        within = self._records["within"][slots]
        return log_probs[np.arange(len(rows)), self._records["class"][slots]] + within, within

    def next_word(self, states: Integers, shares: Floats, slot: int) -> tuple[Floats, float]:
        slots = np.full(len(states), slot)
        probs = shares @ np.exp(self._class_log_probs(self.predict(states, slots).vectors, slots))
        return probs, entropy_of(probs) + float(probs @ self._records["class_entropies"][slot])

    def draw_words(
        self,
        prediction: Prediction,
        rows: Integers,
        slots: Integers,
        streams: Sequence[np.random.Generator],
        temperature: float,
    ) -> list[str]:
        """Draw each token's pieces. Their spelling is left to `sampled_words`."""
        class_probs = np.exp(self._class_log_probs(take(prediction.vectors, rows), slots))
        room = len(self._records) // len(self._drafts)
        drafts = [self._drafts[slot // room] for slot in slots.tolist()]
        for (pieces, joins), probs, stream in zip(drafts, class_probs, streams, strict=True):
            choose = partial(_choose, temperature=temperature, stream=stream)
            joins.append(self._backbone.draw_token(pieces, joins[-1], probs, choose))
        scored = self._backbone.score_pieces([p for p, _ in drafts], [j for _, j in drafts])
        last_two = np.concatenate([records[-2:] for records in scored])
        self._records[slots + 1] = last_two[1::2]
        encoded = self._generator.encode(last_two)
        assert encoded.context is not None
        self._set_words(slots, encoded.items[::2], encoded.context[1::2])
        return [""] * len(slots)

    def sampled_words(self, number: int, drawn: list[str]) -> list[str]:
        """Return a sampled sentence's tokens, with their spacing."""
        pieces, joins = self._drafts[number]
        tokens, word = list(self._prefix), list[str]()
        for own, after in list(zip(pieces.tokens, joins[1:], strict=True))[len(tokens) :]:
            word.append(self._backbone.model.decode(own).strip())
            if after == Join.SPACED or len(tokens) + len(word) == len(pieces.tokens):
                tokens += _cut_word(word, self._backbone.conventions)
                word = []
        spaces = [join == Join.SPACED for join in joins[1:-1]]
        return WrittenWords(tokens, [*spaces, True])

    def _class_log_probs(self, u: Tensor, slots: Integers) -> Floats:
        log_probs = self._generator.class_log_probs(
            self._generator.classes(u), self._records, slots
        )
        return log_probs.cpu().numpy()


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
