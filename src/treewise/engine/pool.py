"""One append-only pool of stack states, shared by all sentences and hypotheses.

A hypothesis is the number of a state. Pushing appends a state, popping follows a pointer, and
nothing is copied. Greedy parsing, sampling, the searches and generation all run on it.

States do not know their next word. Callers pass its slot, so sentences with a common beginning can
share a generator's states.
"""

from typing import NamedTuple

import numpy as np

from treewise.backend.matmul import aligned, padded
from treewise.backend.threads import stop_if_abandoned
from treewise.core.arrays import Booleans, Floats, Integers
from treewise.engine.matrices import room_for_rounding
from treewise.engine.states import LISTS, advance_all, predict_all
from treewise.engine.tables import (
    ACTION,
    BASE,
    BELOW,
    COMPOSING_LAYERS,
    EMPTY,
    ITEM,
    NEVER,
    NODES,
    OPEN,
    OPENER,
    PREVIOUS,
    ROWS,
    STATE,
    STATES,
    Slots,
    Tables,
)
from treewise.engine.weights import Weights
from treewise.transitions.base import TransitionSystem
from treewise.transitions.rules import START, State

_BATCH = 192
_RING = 2048  # a power of two, and over two batches
_KNOWN = 2**15
_SPARE = 8192  # states, and rows, to begin with
_GROWTH = 2**16  # at least; pages that are never touched cost nothing, and copies do
NOT_TOLD = np.zeros(0, dtype=bool)  # `words_remain` for a generator


class Prediction(NamedTuple):
    """What a network expects in each of some states."""

    log_probs: Floats
    """[states, actions], and -inf for an illegal action."""
    only_top_open: Booleans
    """[states] whether REDUCE would close TOP. That ends the sentence, and leads to no state."""
    vectors: Floats
    """[states, state] u, with columns to spare."""


class Pool:
    """The states reached so far in decoding some sentences.

    Args:
        items: [slots, hidden] what SHIFT or GEN pushes.
    """

    def __init__(
        self, weights: Weights, transitions: TransitionSystem, items: Floats, words: Slots
    ) -> None:
        self.weights, self.transitions, self.words = weights, transitions, words
        self.state_width, dim = padded(weights.outputs(STATE)), items.shape[1]
        leaves = weights.labels, items, weights.actions, np.zeros((1, dim), np.float32)
        first_word, first_action, zeros, self._leaves = np.cumsum([*map(len, leaves)]).tolist()
        rows = self._leaves + _SPARE
        self.tables = tables = Tables(
            states=np.empty((1 + _SPARE, NODES + weights.layers - COMPOSING_LAYERS), np.int64),
            vectors=aligned(rows, dim),
            cells=aligned(rows, dim),
            product_numbers=np.full((rows, 2 * weights.layers), NEVER),
            products=aligned(_RING, padded(4 * dim)),
            known=np.zeros((_KNOWN, 2), np.int64),
            counts=np.array([1, self._leaves, 0]),
            first_word=first_word,
            first_action=first_action,
            zeros=zeros,
            lists=np.empty((LISTS, _BATCH), np.int64),
            counting=np.arange(_BATCH),
            floats=aligned(2, _BATCH, weights.widest + 16),  # rows then differ in their cache sets
            rounded=room_for_rounding(weights.widest),
        )
        np.concatenate(leaves, out=tables.vectors[: self._leaves])
        tables.cells[zeros] = tables.states[EMPTY] = 0
        tables.states[EMPTY, NODES:] = zeros

    def size(self) -> int:
        """Return how many states or vectors are held, as a measure of what `compact` might free."""
        return int(max(self.tables.counts[STATES], self.tables.counts[ROWS] - self._leaves))

    def start(self, slots: Integers) -> Integers:
        """Return a state with only TOP open for each sentence, given its first slot."""
        return self.advance(np.full(len(slots), EMPTY), np.full(len(slots), START), slots)

    def look_up(self, states: Integers) -> State:
        return State(*self.tables.states[states, :PREVIOUS].T)

    def predict(
        self, states: Integers, slots: Integers, words_remain: Booleans = NOT_TOLD
    ) -> Prediction:
        """Score the actions in each state. Only a parser is told whether words remain."""
        log_probs = np.empty((len(states), self.transitions.count), np.float32)
        u = np.empty((len(states), self.state_width), np.float32)
        asked = numbers(states), numbers(slots), words_remain
        predict_all(self.weights.network, self.tables, self.words, *asked, log_probs, u)
        return Prediction(log_probs, self.tables.states[states, OPEN] == 1, u)

    def advance(self, states: Integers, actions: Integers, slots: Integers) -> Integers:
        """Return the states that legal actions lead to."""
        stop_if_abandoned()
        new, actions, slots = states.astype(np.int64), numbers(actions), numbers(slots)
        while not advance_all(self.weights.network, self.tables, new, actions, slots):
            self.grow()
        return new

    def actions(self, states: Integers) -> list[list[int]]:
        """Return the actions that led to each state."""
        before, action = self.tables.states[:, PREVIOUS], self.tables.states[:, ACTION]
        if len(states) == 1:  # Python's numbers are far quicker than arrays of one
            backwards, state = [], states.item()
            while before[state] != EMPTY:
                backwards.append(action.item(state))
                state = before.item(state)
            return [backwards[::-1]]
        columns = []
        while ((previous := before[states]) != EMPTY).any():
            columns.append(np.where(previous != EMPTY, action[states], START))
            states = previous
        rows = np.array(columns[::-1], dtype=np.int64).reshape(len(columns), len(states)).T
        return [row[row != START].tolist() for row in rows]

    def compact(self, alive: Integers) -> Integers:
        """Forget all but the states `alive` and their pasts; return every state's new number."""
        tables = self.tables
        kept, used = (np.zeros(tables.counts[kind], dtype=bool) for kind in (STATES, ROWS))
        kept[EMPTY] = used[: self._leaves] = True
        while len(alive):
            kept[alive] = True
            alive = tables.states[alive, PREVIOUS]
            alive = alive[~kept[alive]]
        states, links = tables.states[: len(kept)][kept], [BELOW, OPENER, BASE, PREVIOUS]
        renumbered: Integers = np.cumsum(kept) - 1
        used[states[:, ITEM:]] = True
        states[:, links] = renumbered[states[:, links]]
        states[:, ITEM:] = (np.cumsum(used) - 1)[states[:, ITEM:]]
        rows = np.flatnonzero(used)
        for table in (tables.vectors, tables.cells, tables.product_numbers):
            table[self._leaves : len(rows)] = table[rows[self._leaves :]]
        tables.states[: len(states)], tables.known[:] = states, 0
        tables.counts[[STATES, ROWS]] = len(states), len(rows)
        return renumbered

    def grow(self) -> None:
        """Make more room for states and vectors."""
        old, (states, rows, _) = self.tables, self.tables.counts
        more, dim = max(_GROWTH, len(old.states)), old.vectors.shape[1]
        room = len(old.vectors) + more
        self.tables = new = old._replace(
            states=np.empty((len(old.states) + more, old.states.shape[1]), np.int64),
            vectors=aligned(room, dim),
            cells=aligned(room, dim),
            product_numbers=np.empty((room, old.product_numbers.shape[1]), np.int64),
        )
        for larger, table, used in zip(new, old, (states, rows, rows, rows), strict=False):
            larger[:used] = table[:used]  # type: ignore[index]


def numbers(values: Integers) -> Integers:
    """Return integers in the one layout for which the kernels are compiled."""
    return np.ascontiguousarray(values, np.int64)
