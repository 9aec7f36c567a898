"""The pool of a generator, which also scores and samples words."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from torch import Tensor
from torch.nn import functional

from treewise.backend.dispatch import is_compiled
from treewise.backend.tensors import indices, take
from treewise.core.arrays import Floats, Integers, entropy_of, starts
from treewise.layers.lstm import Stepper
from treewise.lexicon.words import WordScorer
from treewise.rnng.decoding import Words
from treewise.rnng.lexical import draw_spelling
from treewise.rnng.network import RNNG
from treewise.rnng.pool import Pool
from treewise.rnng.reader import EncodedWords, OneWayReader
from treewise.search.sampling import draw_columns, pick
from treewise.search.scorer import Prediction


class GeneratorPool(Pool):
    """What the pools of both kinds of generator share."""

    def __init__(self, network: RNNG, encoded: EncodedWords) -> None:
        # Contiguous, so that the vectors share it rather than copy it, and see it change.
        self._context = None if encoded.context is None else encoded.context.contiguous()
        super().__init__(network, replace(encoded, context=self._context))
        assert encoded.word_ids is not None
        self.word_ids = encoded.word_ids

    def unopened_phrases(self, states: Integers, slots: Integers) -> Floats:
        u = self.predict(states, slots).vectors
        means: Floats = self._network.unopened(u).exp().cpu().numpy()
        return means

    def _set_words(self, slots: Integers, items: Tensor, context: Tensor | None) -> None:
        """Put words in `slots`, and the context that they give in the slots after them."""
        self._vectors.set_words(slots, items)
        if self._context is not None and context is not None:
            self._context[indices(slots + 1, self._context)] = context


class VocabularyPool(GeneratorPool):
    """A generator with a vocabulary of its own, as a `GeneratorScorer`."""

    def __init__(self, network: RNNG, encoded: EncodedWords) -> None:
        super().__init__(network, encoded)
        self._words = _open_word_scorer(network)
        assert encoded.entries is not None
        self._entries = self.word_ids
        self.word_ids = np.array([hash(row.tobytes()) for row in encoded.entries])
        self._reading: _Reading | None = None

    @staticmethod
    def for_sampling(network: RNNG, prefix: Words, count: int, max_words: int) -> "VocabularyPool":
        """Open a pool on sentences that have a prefix, and then room for words yet to be drawn."""
        one = network.read([[*prefix, *["_"] * (max_words - len(prefix))]])
        assert one.word_ids is not None
        assert one.entries is not None
        slots = np.tile(np.arange(max_words + 1), count)
        context = None if one.context is None else take(one.context, slots)
        pool = VocabularyPool(
            network,
            EncodedWords(
                take(one.items, slots),
                context,
                word_ids=one.word_ids[slots],
                entries=one.entries[slots],
            ),
        )
        if isinstance(network.reader, OneWayReader):
            begun = take(one.items, np.array([max_words, *range(len(prefix))]))
            pool._reading = _Reading(network.reader, begun, len(slots))
        return pool

    def sampled_words(self, number: int, drawn: list[str]) -> list[str]:
        """Return a sampled sentence's tokens, given what `draw_words` gave for it."""
        return drawn

    def word_log_probs(
        self, prediction: Prediction, rows: Integers, slots: Integers
    ) -> tuple[Floats, Floats]:
        return self._words(prediction.vectors, rows, self._entries[slots])

    def next_word(self, states: Integers, shares: Floats, slot: int) -> tuple[Floats, float]:
        network, u = self._network, self.predict(states, np.full(len(states), slot)).vectors
        probs = shares @ network.words.distribution(u, network.embedding.weight).exp().cpu().numpy()
        return probs, entropy_of(probs)

    def draw_words(
        self,
        prediction: Prediction,
        rows: Integers,
        slots: Integers,
        streams: Sequence[np.random.Generator],
        temperature: float,
    ) -> list[str]:
        network, u = self._network, take(prediction.vectors, rows)
        if temperature == 1:
            entries = _draw_by_class(network, u, streams).tolist()
        else:
            log_probs = network.words.distribution(u, network.embedding.weight).cpu().numpy()
            entries = draw_columns(log_probs, temperature, streams).tolist()
        words = [
            draw_spelling(network, network.vocabulary.entries[entry], stream)
            for entry, stream in zip(entries, streams, strict=True)
        ]
        items = network.embedding(network.look_up(words)[:-1, :-1])
        self._set_words(slots, items, self._reading.read(slots, items) if self._reading else None)
        return words


def _open_word_scorer(
    network: RNNG,
) -> Callable[[Tensor, Integers, Integers], tuple[Floats, Floats]]:
    parts = network.words, network.embedding.weight, network.vocabulary
    if is_compiled(network.label_vectors):
        from treewise.lexicon.compiled_words import CompiledWordScorer

        return CompiledWordScorer(*parts)
    return WordScorer(*parts)


class _Reading:
    """A generator's word LSTM, run a word at a time over sentences that are being sampled.

    `begun`, [words + 1, hidden], is the boundary and the words with which they all begin.
    """

    def __init__(self, reader: OneWayReader, begun: Tensor, slot_count: int) -> None:
        self._output, self._stepper = reader.output, Stepper(reader.lstm)
        for k, gates in enumerate(self._stepper.inputs[0](begun)):
            self._stepper.step(np.array([k]), gates[None])
        self._states = np.full(slot_count, len(begun))

    def read(self, slots: Integers, items: Tensor) -> Tensor:
        """Read a word in each slot. Return the context of the slot after it, [slots, state]."""
        stepper = self._stepper
        self._states[slots + 1] = len(stepper) + np.arange(len(slots))
        stepper.step(self._states[slots], stepper.inputs[0](items))
        context: Tensor = self._output(stepper.output(self._states[slots + 1]))
        return context


def _draw_by_class(network: RNNG, u: Tensor, streams: Sequence[np.random.Generator]) -> Integers:
    """Draw what `draw_columns` would from all entries, scoring only those of the chosen class.

    One uniform number picks the class, and its place within that class's share picks the entry.
    """
    uniform, rows = np.array([stream.random() for stream in streams]), np.arange(len(u))
    log_probs = network.words.classes(u).log_softmax(1).cpu().numpy().astype(np.float64)
    classes, probs = pick(log_probs, uniform), np.exp(log_probs)
    ends = probs.cumsum(axis=1)
    within = 1 - (ends[rows, classes] - uniform * ends[:, -1]) / probs[rows, classes]
    within = within.clip(0, 1 - 1e-12)
    weights, biases = network.words.by_class(network.embedding.weight)
    entries = starts(np.array(network.vocabulary.class_sizes))[classes]
    for k in np.unique(classes).tolist():
        own = np.flatnonzero(classes == k)
        scores = functional.linear(take(u, own), weights[k], biases[k]).log_softmax(1)
        entries[own] += pick(scores.cpu().numpy().astype(np.float64), within[own])
    return entries
