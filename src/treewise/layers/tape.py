"""One LSTM layer run over a forest, a level at a time, and then differentiated once.

The backward pass is written out so that each weight's gradient is one large product for the whole
batch, where autograd would make a small one, and a copy of each buffer, for every level.
"""

from typing import Protocol

from torch import Tensor

from treewise.backend.cell import activate, differentiate
from treewise.backend.products import PackedLinear, weight_gradient
from treewise.backend.tensors import indices, is_compiled, take
from treewise.core.arrays import Integers
from treewise.layers.compiled_tape import CompiledTape
from treewise.layers.levels import Forest


class Tape(Protocol):
    """`hidden` and `hidden_gradient` are [1 + nodes, dim]. Row 0 is what roots continue."""

    hidden: Tensor
    hidden_gradient: Tensor

    def forward(self, first: int, end: int) -> None:
        """Compute the states of the levels from `first` up to `end`."""

    def turn(self, input_gradient: Tensor) -> None:
        """Begin the backward pass, which adds the gradient of `inputs` to `input_gradient`."""

    def backward(self, first: int, end: int) -> None:
        """Pass some levels' gradients to their inputs and parents, after all later levels'."""

    def recurrent_gradient(self) -> Tensor:
        """Return the gradient of U, once every level has been passed backwards."""


def open_tape(
    forest: Forest, inputs: Tensor, reads: Integers, weight: Tensor, learning: bool
) -> Tape:
    """Prepare to run the layer whose recurrent weight, U, is `weight`.

    Args:
        inputs: [items, 4 * dim] W x + b. A row must be ready by the level that reads it.
        reads: [nodes] the row of `inputs` that each node reads, in schedule order.
        learning: Whether a backward pass will follow.
    """
    kind = CompiledTape if is_compiled(inputs) else _PlainTape
    return kind(forest, inputs.detach(), reads, weight, learning)


class _PlainTape:
    """In torch, for any device and precision."""

    def __init__(
        self, forest: Forest, inputs: Tensor, reads: Integers, weight: Tensor, learning: bool
    ) -> None:
        nodes, dim = len(reads), weight.shape[1]
        self._levels, self._inputs = forest.schedule.levels, inputs
        self._parents, self._reads = indices(forest.parents, inputs), indices(reads, inputs)
        self._weight, self._product = weight, PackedLinear(weight)
        self.hidden, self._cell = inputs.new_empty((2, 1 + nodes, dim))
        self.hidden[0] = self._cell[0] = 0
        self._gates = inputs.new_empty((nodes if learning else 0, 4 * dim))

    def forward(self, first: int, end: int) -> None:
        for rows in self._levels[first:end]:
            if rows.start == rows.stop:
                continue
            parents, own = self._parents[rows], slice(rows.start + 1, rows.stop + 1)
            gates = take(self._inputs, self._reads[rows])
            gates += self._product(take(self.hidden, parents))
            self.hidden[own], self._cell[own] = activate(gates, take(self._cell, parents))
            if len(self._gates):
                self._gates[rows] = gates

    def turn(self, input_gradient: Tensor) -> None:
        self.hidden_gradient, self._cell_gradient = self.hidden.new_zeros((2, *self.hidden.shape))
        self._input_gradient, self._product = input_gradient, PackedLinear(self._weight.T)

    def backward(self, first: int, end: int) -> None:
        for rows in reversed(self._levels[first:end]):
            if rows.start == rows.stop:
                continue
            parents, own = self._parents[rows], slice(rows.start + 1, rows.stop + 1)
            gates, cells = self._gates[rows], (take(self._cell, parents), self._cell[own])
            d_cell = differentiate(
                gates, *cells, self.hidden_gradient[own], self._cell_gradient[own]
            )
            self._cell_gradient.index_add_(0, parents, d_cell)
            self._input_gradient.index_add_(0, self._reads[rows], gates)
            self.hidden_gradient.index_add_(0, parents, self._product(gates))

    def recurrent_gradient(self) -> Tensor:
        return weight_gradient(self._gates, take(self.hidden, self._parents))
