"""Greedy parsing with all of its bookkeeping in tensors, for devices that dislike being waited for.

Every sentence has a stack of fixed depth. In each tick it takes one action or, after a REDUCE,
reads one more child, and masks decide which. No shape or branch depends on a value, so the host
only queues work. On a CPU the masked arithmetic is wasted, and `Pool` is faster.
"""

import numpy as np
import torch
from torch import Tensor

from treewise.nn.cell import activate
from treewise.nn.levels import Floats, Integers, indices, starts
from treewise.nn.lstm import LSTM
from treewise.nn.pointwise import tanh
from treewise.nn.products import linear
from treewise.rnng.graph import START
from treewise.rnng.network import RNNG
from treewise.rnng.reader import Reading
from treewise.trees.actions import FIRST_NT, REDUCE, SHIFT

_TICKS_PER_WORD = 4  # about what a tree takes; only after so many is the device asked if it is done


def parse_in_lockstep(
    parser: RNNG, reading: Reading, lengths: Integers
) -> tuple[list[list[int]], Floats]:
    """Return each sentence's greedy actions, and their log-probability."""
    stacks = Stacks(parser, reading, lengths)
    ticks = [stacks.tick() for _ in range(_TICKS_PER_WORD * int(lengths.max()))]
    while not stacks.done.all():
        ticks += [stacks.tick() for _ in range(int(lengths.max()) + 8)]
    rows = torch.stack(ticks, dim=1).cpu().numpy()
    return [row[row != START].tolist() for row in rows], stacks.log_prob.cpu().numpy().astype(float)


class Stacks:
    """One stack for each sentence. Place 0 is empty, and the last takes writes that are masked."""

    def __init__(self, parser: RNNG, reading: Reading, lengths: Integers) -> None:
        self._parser, self._reading, labels = parser, reading, parser.label_vectors
        count, dim, layers = len(lengths), labels.shape[1], parser.architecture.layers
        depth = int(lengths.max()) + parser.transitions.max_open + 2
        self._own, self._slot = (
            indices(x, labels) for x in (np.arange(count), starts(lengths + 1))
        )
        self._end = self._slot + indices(lengths, labels)
        self._states = labels.new_zeros((count, depth, layers, 2, dim))
        self._items = labels.new_zeros((count, depth, dim))
        # At each place: where the innermost open phrase stands, its first slot, how many are open.
        self._phrases = self._own.new_zeros((count, depth, 3))
        self._top, self._read = torch.zeros_like(self._own), torch.zeros_like(self._own)
        self._history = labels.new_zeros((count, layers, 2, dim))
        self._composing = labels.new_zeros((count, 2, 2, dim))  # (h, c) of each direction
        self.done, self.log_prob = self._top != 0, labels.new_zeros(count)

        one = self._top + 1
        self._push(~self.done, self._top, labels[self._top], torch.stack([one, self._slot, one], 1))
        self._remember(~self.done, one * START)

    def tick(self) -> Tensor:
        """Advance every sentence. Return the action that each took, or else `START`."""
        parser, own, top = self._parser, self._own, self._top
        opener, opened, open_count = self._phrases[own, top].unbind(1)
        summary = self._states[own, top, -1, 0]
        if parser.architecture.history:
            summary = torch.cat([summary, self._history[:, -1, 0]], dim=1)
        u = parser.add_words(parser.state(summary), self._reading, self._slot, opened)
        legal = parser.over_legal(
            parser.actions(u), open_count, opener == top, self._slot < self._end
        )
        log_prob, action = legal.max(dim=1)

        acts = ~self.done & (self._read == 0)
        action = torch.where(acts, action, START)
        self.log_prob = self.log_prob + torch.where(acts, log_prob, 0)
        self._remember(acts, action)
        shifts, opens, reduces = action == SHIFT, action >= FIRST_NT, action == REDUCE
        self.done = self.done | reduces & (open_count == 1)
        composed, phrase = self._compose(reduces & ~self.done, opener)

        label = parser.label_vectors[(action - FIRST_NT + 1).clamp(min=0)]
        item = _where(shifts, self._reading.items[self._slot], _where(opens, label, phrase))
        below = torch.where(composed, opener - 1, top)
        begun = torch.stack([top + 1, self._slot, open_count + 1], dim=1)
        self._push(
            shifts | opens | composed, below, item, _where(opens, begun, self._phrases[own, below])
        )
        self._slot = self._slot + shifts
        return action

    def _compose(self, begins: Tensor, opener: Tensor) -> tuple[Tensor, Tensor]:
        """Read one more child each way. Return where that was the last, and the phrase."""
        composition, own, top = self._parser.composition, self._own, self._top
        going = begins | (self._read > 0)
        children = torch.minimum(opener + 1 + self._read, top), top - self._read
        label_gates = composition.inputs(self._items[own, opener]).chunk(2, dim=1)
        for k, (child, recurrent) in enumerate(zip(children, composition.recurrent, strict=True)):
            state = self._composing[:, k]
            state = _where(begins, _cell(label_gates[k], recurrent, torch.zeros_like(state)), state)
            gates = composition.inputs(self._items[own, child]).chunk(2, dim=1)[k]
            self._composing[:, k] = _cell(gates, recurrent, state)
        composed = going & (children[0] == top)
        self._read = torch.where(going & ~composed, self._read + 1, 0)
        return composed, tanh(composition.output(self._composing[:, :, 0].flatten(1)))

    def _push(self, pushes: Tensor, below: Tensor, item: Tensor, phrases: Tensor) -> None:
        own, place = self._own, torch.where(pushes, below + 1, -1)
        self._states[own, place] = _step(self._parser.stack, item, self._states[own, below])
        self._items[own, place], self._phrases[own, place] = item, phrases
        self._top = torch.where(pushes, place, self._top)

    def _remember(self, acts: Tensor, action: Tensor) -> None:
        if self._parser.architecture.history:
            vectors = self._parser.action_vectors[action - START]
            stepped = _step(self._parser.history, vectors, self._history)
            self._history = _where(acts, stepped, self._history)


def _step(lstm: LSTM, x: Tensor, state: Tensor) -> Tensor:
    """Return the state, [rows, layers, (h, c), dim], after reading x."""
    layers = []
    for k, (inputs, recurrent) in enumerate(zip(lstm.inputs, lstm.recurrent, strict=True)):
        layers.append(_cell(inputs(x), recurrent, state[:, k]))
        x = layers[-1][:, 0]
    return torch.stack(layers, dim=1)


def _cell(gates: Tensor, recurrent: Tensor, state: Tensor) -> Tensor:
    """Return the next (h, c), [rows, 2, dim], given W x + b."""
    return torch.stack(activate(gates + linear(state[:, 0], recurrent), state[:, 1]), dim=1)


def _where(rows: Tensor, chosen: Tensor, other: Tensor) -> Tensor:
    return torch.where(rows.view(-1, *[1] * (chosen.dim() - 1)), chosen, other)
