"""The vectors of a pool's states, in torch. `compiled_vectors` has a compiled twin."""

from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from treewise.backend.dispatch import is_compiled
from treewise.backend.products import PackedLinear
from treewise.backend.tensors import indices, take
from treewise.core.arrays import Booleans, Floats, Integers
from treewise.layers.growing import GrowingTensor
from treewise.layers.lstm import Stepper
from treewise.rnng.composition import Composer
from treewise.rnng.links import ACTION, BELOW, ITEM, OPENER, PREVIOUS
from treewise.rnng.network import RNNG, over_legal
from treewise.rnng.reader import EncodedWords
from treewise.transitions.base import REDUCE, START


class StateVectors(Protocol):
    """What a network computes for each state in a table of `links`."""

    def __len__(self) -> int:
        """Return how many vectors are held."""

    def push(self, links: Integers, first: int, end: int) -> None:
        """Add the states from `first` up to `end`, and fill in the items of their new phrases."""

    def predict(
        self, states: Integers, slots: Integers, opening_slots: Integers, legal: Booleans
    ) -> tuple[Floats, Tensor]:
        """Return the log-probabilities of actions, [states, actions], and u, [states, state]."""

    def keep(self, states: Integers, items: Integers) -> Integers:
        """Forget all but some states and their items. Return the items' new numbers."""

    def set_words(self, slots: Integers, items: Tensor) -> None:
        """Give new items to slots that no state has pushed yet."""


def open_vectors(network: RNNG, encoded: EncodedWords) -> StateVectors:
    if is_compiled(network.label_vectors):
        from treewise.rnng.compiled_vectors import CompiledVectors

        return CompiledVectors(network, encoded)
    return _PlainVectors(network, encoded)


class _PlainVectors:
    def __init__(self, network: RNNG, encoded: EncodedWords) -> None:
        self._network, self._encoded, labels = network, encoded, network.label_vectors
        self._composer, self._stack = Composer(network.composition, labels), Stepper(network.stack)
        self._to_state = PackedLinear(network.state.weight, network.state.bias)
        self._to_actions = PackedLinear(network.actions.weight, network.actions.bias)

        # An item is kept as its input products: one for the stack, one for composition.
        leaves = torch.cat([labels, encoded.items])
        self._first_word, self._first_phrase = len(labels), len(leaves)
        self._stack_gates = GrowingTensor(self._stack.inputs[0](leaves))
        self._composer_gates = GrowingTensor(self._composer.inputs(leaves))
        self._phrases: dict[bytes, int] = {}

        self._history: Stepper | None = None
        if network.architecture.history:
            self._history = Stepper(network.history)
            self._action_gates = self._history.inputs[0](network.action_vectors)

    def __len__(self) -> int:
        return len(self._stack)

    def push(self, links: Integers, first: int, end: int) -> None:
        new = links[:, first:end]
        if len(rows := np.flatnonzero(new[ACTION] == REDUCE)):
            new[ITEM, rows] = self._compose(_popped(links, new[PREVIOUS, rows], new[BELOW, rows]))
        self._stack.step(new[BELOW], take(self._stack_gates.data, new[ITEM]))
        if self._history is not None:
            self._history.step(new[PREVIOUS], take(self._action_gates, new[ACTION] - START))

    def predict(
        self, states: Integers, slots: Integers, opening_slots: Integers, legal: Booleans
    ) -> tuple[Floats, Tensor]:
        summary = self._stack.output(states)
        if self._history is not None:
            summary = torch.cat([summary, self._history.output(states)], dim=1)
        u = self._network.add_words(self._to_state(summary), self._encoded, slots, opening_slots)
        return over_legal(self._to_actions(u), legal).cpu().numpy(), u

    def keep(self, states: Integers, items: Integers) -> Integers:
        composed, items = items >= self._first_phrase, items.copy()
        phrases, numbers = np.unique(items[composed], return_inverse=True)
        items[composed] = self._first_phrase + numbers
        self._stack.keep(states)
        if self._history is not None:
            self._history.keep(states)
        self._stack_gates.keep(phrases, self._first_phrase)
        self._composer_gates.keep(phrases, self._first_phrase)
        self._phrases.clear()
        return items

    def set_words(self, slots: Integers, items: Tensor) -> None:
        rows = indices(self._first_word + slots, items)
        self._stack_gates.data[rows] = self._stack.inputs[0](items)
        self._composer_gates.data[rows] = self._composer.inputs(items)

    def _compose(self, table: Integers) -> Integers:
        """Return the item of each phrase in a `_popped` table, composing only unseen ones."""
        fresh: list[int] = []
        first, items = self._stack_gates.size, []
        data, width = table.tobytes(), table.strides[0]
        for row, size in enumerate(((table >= 0).sum(axis=1) * table.itemsize).tolist()):
            number = first + len(fresh)
            items.append(self._phrases.setdefault(data[row * width : row * width + size], number))
            if items[-1] == number:
                fresh.append(row)
        if fresh:
            labels, children = table[fresh, 0], table[fresh, 1:]
            vectors = self._composer.compose(labels, children, self._composer_gates.data)
            self._stack_gates.append(self._stack.inputs[0](vectors))
            self._composer_gates.append(self._composer.inputs(vectors))
        return np.array(items)


def _popped(links: Integers, states: Integers, uncovered: Integers) -> Integers:
    """Return [rows, 1 + most children]: the label, then the children from the right, or -1."""
    below, item, openers = links[BELOW], links[ITEM], links[OPENER, states]
    columns = [item[openers]]
    while True:
        states = np.where(states == openers, below[states], states)  # step over the label
        if not (inside := states != uncovered).any():
            return np.stack(columns, axis=1)
        columns.append(np.where(inside, item[states], -1))
        states = np.where(inside, below[states], states)
