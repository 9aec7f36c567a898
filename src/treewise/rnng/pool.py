"""Unknown trees: one append-only pool of stack states, shared by all sentences and hypotheses.

A hypothesis is the number of a state. Pushing appends a state, popping follows a pointer, and
nothing is copied. Greedy parsing, sampling, beam search and generation all run on it.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from treewise.nn.levels import Booleans, Integers, indices, take
from treewise.nn.lstm import Stepper
from treewise.nn.products import Product
from treewise.nn.table import Table
from treewise.rnng.composition import Composer
from treewise.rnng.graph import START, label_of
from treewise.rnng.network import RNNG
from treewise.rnng.reader import Reading
from treewise.trees.actions import FIRST_NT, REDUCE, SHIFT

_LINKS = np.dtype(
    [
        ("below", np.int64),  # the state under this one on the stack
        ("previous", np.int64),  # the state before `action`
        ("opener", np.int64),  # the state that pushed the innermost open phrase
        ("action", np.int64),
        ("item", np.int64),
        ("open", np.int64),  # how many phrases are open
        ("opened", np.int64),  # the slot at which the innermost one began
    ]
)
EMPTY = 0
"""The state beneath TOP."""


class Pool:
    """The states reached so far in decoding the sentences of one `Reading`.

    States do not know their next word. Callers pass its slot, so sentences with a common
    beginning can share a generator's states. Use it under `torch.inference_mode`.
    """

    def __init__(self, network: RNNG, reading: Reading) -> None:
        self._network, self._reading = network, reading
        labels = network.label_vectors
        self._composer, self._stack = Composer(network.composition, labels), Stepper(network.stack)
        self._to_state = Product(network.state.weight, network.state.bias)
        self._to_actions = Product(network.actions.weight, network.actions.bias)

        # An item is kept as its input products: one for the stack, one for composition.
        leaves = torch.cat([labels, reading.items])
        self._first_word, self._first_phrase = len(labels), len(leaves)
        self._stack_gates = Table(self._stack.inputs[0](leaves))
        self._composer_gates = Table(self._composer.inputs(leaves))
        self._phrases: dict[bytes, int] = {}

        self._links = np.zeros(1024, dtype=_LINKS)
        self._history: Stepper | None = None
        if network.architecture.history:
            self._history = Stepper(network.history)
            self._action_gates = self._history.inputs[0](network.action_vectors)

    def __len__(self) -> int:
        return len(self._stack)

    def start(self, slots: Integers) -> Integers:
        """Return a state with only TOP open for each sentence, given its first slot."""
        new = np.zeros(len(slots), dtype=_LINKS)
        new["opener"] = len(self) + np.arange(len(slots))
        new["action"], new["open"], new["opened"] = START, 1, slots
        return self._append(new)

    def predict(
        self, states: Integers, slots: Integers, words_remain: Booleans
    ) -> tuple[Tensor, Tensor]:
        """Return u, [rows, state], and the log-probability of each action, [rows, actions]."""
        links = self._links[states]
        summary = self._stack.output(states)
        if self._history is not None:
            summary = torch.cat([summary, self._history.output(states)], dim=1)
        u = self._network.add_words(self._to_state(summary), self._reading, slots, links["opened"])
        top_is_open = links["opener"] == states
        return u, self._network.over_legal(
            self._to_actions(u), links["open"], top_is_open, words_remain
        )

    def open_phrases(self, states: Integers) -> Integers:
        """Return how many phrases are open, TOP included."""
        result: Integers = self._links["open"][states]
        return result

    def ends_sentence(self, states: Integers, actions: Integers) -> Booleans:
        """Return which actions close TOP. They lead to no state, so cannot be advanced."""
        result: Booleans = (actions == REDUCE) & (self.open_phrases(states) == 1)
        return result

    def advance(self, states: Integers, actions: Integers, slots: Integers) -> Integers:
        """Return the states that legal `actions` lead to; `slots` holds each one's next word."""
        new = self._links[states]
        new["below"] = new["previous"] = states
        new["action"] = actions

        shifts, opens = actions == SHIFT, np.flatnonzero(actions >= FIRST_NT)
        new["item"][shifts] = self._first_word + slots[shifts]
        new["item"][opens] = label_of(actions[opens])
        new["opener"][opens] = len(self) + opens
        new["opened"][opens] = slots[opens]
        new["open"][opens] += 1

        reduces = np.flatnonzero(actions == REDUCE)
        if len(reduces):
            below = self._links["below"][new["opener"][reduces]]
            new["item"][reduces] = self._compose(states[reduces])
            new["below"][reduces] = below
            for column in ("opener", "opened", "open"):
                new[column][reduces] = self._links[column][below]
        return self._append(new)

    def actions(self, states: Integers) -> list[list[int]]:
        """Return the actions that led to each state."""
        columns = []
        while (self._links["previous"][states] != EMPTY).any():
            previous = self._links["previous"][states]
            columns.append(np.where(previous != EMPTY, self._links["action"][states], START))
            states = previous
        rows = np.array(columns[::-1], dtype=np.int64).reshape(len(columns), len(states)).T
        return [row[row != START].tolist() for row in rows]

    def set_words(self, slots: Integers, reading: Reading, rows: Integers) -> None:
        """Put `rows` of another reading in `slots`, for words that are chosen as they come."""
        items, at = take(reading.items, rows), indices(slots, reading.items)
        self._stack_gates.data[self._first_word + at] = self._stack.inputs[0](items)
        self._composer_gates.data[self._first_word + at] = self._composer.inputs(items)
        if self._reading.context is not None and reading.context is not None:
            context = self._reading.context.index_put((at + 1,), take(reading.context, rows + 1))
            self._reading = replace(self._reading, context=context)

    def compact(self, alive: Integers) -> Integers:
        """Forget all but the states `alive` and their pasts; return every state's new number."""
        kept = np.zeros(len(self), dtype=bool)
        kept[EMPTY] = True
        while len(alive):
            kept[alive] = True
            alive = self._links["previous"][alive]
            alive = np.unique(alive[~kept[alive]])
        rows = np.flatnonzero(kept)
        renumbered: Integers = np.cumsum(kept) - 1
        links = self._links[rows]
        for column in ("below", "previous", "opener"):
            links[column] = renumbered[links[column]]
        composed = links["item"] >= self._first_phrase
        phrases, numbers = np.unique(links["item"][composed], return_inverse=True)
        links["item"][composed] = self._first_phrase + numbers

        self._links[: len(rows)] = links
        self._stack.keep(rows)
        if self._history is not None:
            self._history.keep(rows)
        self._stack_gates.keep(phrases, self._first_phrase)
        self._composer_gates.keep(phrases, self._first_phrase)
        self._phrases.clear()
        return renumbered

    def _append(self, new: np.ndarray) -> Integers:
        first, end = len(self), len(self) + len(new)
        if end > len(self._links):
            self._links = np.resize(self._links, 2 * end)
        self._links[first:end] = new
        self._stack.step(new["below"], (self._stack_gates.data, new["item"]))
        if self._history is not None:
            self._history.step(new["previous"], (self._action_gates, new["action"] - START))
        return np.arange(first, end)

    def _compose(self, states: Integers) -> Integers:
        """Return the item that REDUCE makes in each state, composing only unseen phrases."""
        below, item = self._links["below"], self._links["item"]
        openers = self._links["opener"][states]
        columns = [item[openers]]
        while (inside := states != openers).any():
            columns.append(np.where(inside, item[states], -1))
            states = np.where(inside, below[states], states)
        table = np.stack(columns, axis=1)  # [rows, label and children from the right]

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
