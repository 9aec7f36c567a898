"""The pool of a generator, which also gives words their probabilities."""

import numpy as np

from treewise.backend.matmul import padded
from treewise.core.arrays import Floats, Integers, entropy_of, sum_by
from treewise.engine.pool import Pool, numbers
from treewise.engine.tables import CLASSES, UNOPENED, UNOPENED_OUTPUT, Slots
from treewise.engine.weights import Weights
from treewise.engine.words import mix_members, project, score_all_words
from treewise.transitions.base import TransitionSystem


class GeneratorPool(Pool):
    """Its methods take u as `predict` gives it. Probabilities of words are given GEN.

    Args:
        keys: [slots] equal for two words that the generator treats alike after the same beginning.
        entropies: [slots, classes] with a backbone, that of the next piece given its class.
    """

    def __init__(
        self,
        weights: Weights,
        transitions: TransitionSystem,
        items: Floats,
        words: Slots,
        keys: Integers,
        entropies: Floats | None,
    ) -> None:
        super().__init__(weights, transitions, items, words)
        self.keys, self._entropies = keys, entropies
        if len(words.members):
            weights.need(weights.network.first_class + words.classes)

    def word_log_probs(self, u: Floats, rows: Integers, slots: Integers) -> tuple[Floats, Floats]:
        """Return log p(the slot's word) in some rows, and the same given the word's tag."""
        out, asked = np.empty((len(rows), 2), np.float32), (numbers(rows), numbers(slots))
        score_all_words(self.weights.network, self.tables, self.words, u, *asked, out)
        return out[:, 0], out[:, 1]

    def class_probs(self, u: Floats, slots: Integers | int) -> Floats:
        """Return p(class), [rows, classes]."""
        logits = self._project(CLASSES, u)
        if len(self.words.class_offsets):
            logits += self.words.class_offsets[slots]
        return _softmax(logits)

    def member_probs(self, u: Floats, classes: Integers) -> Floats:
        """Return p(word | a class for each row), [rows, largest class]."""
        sizes, own = self.weights.class_sizes, self.weights.network.first_class + numbers(classes)
        self.weights.need(own)
        logits = np.empty((len(u), padded(sizes.max())), np.float32)
        project(self.weights.network, self.tables, own, u, logits)
        logits[np.arange(logits.shape[1]) >= sizes[classes, None]] = -np.inf
        return _softmax(logits)

    def next_word(self, u: Floats, shares: Floats, slot: int, least: float) -> tuple[Floats, float]:
        """Mix what some states expect. Return the distribution, and its entropy in nats.

        It is over entries, or with a backbone over classes. Every state counts towards a class's
        probability. Within a class, only the leading state counts, and any giving it over `least`.
        """
        joint = self.class_probs(u, slot) * shares[:, None].astype(np.float32)
        probs = joint.sum(axis=0, dtype=np.float64)
        if self._entropies is not None:
            return probs, entropy_of(probs) + float(probs @ self._entropies[slot])
        counted, sizes = joint > least, self.weights.class_sizes
        counted[joint.argmax(axis=0), np.arange(len(sizes))] = True
        classes, rows = map(numbers, counted.T.nonzero())
        weights = joint[rows, classes]
        weights *= (probs / np.maximum(sum_by(classes, weights), 1e-300))[classes]
        self.weights.need(self.weights.network.first_class + classes)
        mixed = np.zeros((len(sizes), sizes.max()), np.float32)
        mix_members(self.weights.network, self.tables, u, rows, classes, weights, mixed)
        probs = mixed[np.arange(mixed.shape[1]) < sizes[:, None]]
        return probs, entropy_of(probs)

    def unopened_phrases(self, states: Integers, slots: Integers) -> Floats:
        """Estimate the phrases that contain the last word but are not open yet, [states, 2].

        The first column is those that begin at the word, and the second those that began earlier.
        """
        hidden = np.maximum(self._project(UNOPENED, self.predict(states, slots).vectors), 0)
        return np.exp(self._project(UNOPENED_OUTPUT, hidden))

    def set_words(self, slots: Integers, items: Floats) -> None:
        """Give new items to slots that no state has pushed yet."""
        self.tables.vectors[self.tables.first_word + slots] = items

    def _project(self, matrix: int, x: Floats) -> Floats:
        outputs = self.weights.outputs(matrix)
        out = np.empty((len(x), padded(outputs)), np.float32)
        project(self.weights.network, self.tables, np.full(len(x), matrix), x, out)
        return out[:, :outputs]


def _softmax(logits: Floats) -> Floats:
    probs: Floats = np.exp(logits - logits.max(axis=1, keepdims=True))
    probs /= probs.sum(axis=1, keepdims=True)
    return probs
