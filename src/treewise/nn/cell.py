"""The LSTM cell, forwards and backwards, on buffers that hold every node of a batch.

With z = W x + U h' + b split into input, forget, output and candidate parts:

    c = sigmoid(z_f) c' + sigmoid(z_i) tanh(z_g)        h = sigmoid(z_o) tanh(c)

The backward pass is written out so that each weight's gradient is one large product for the whole
batch, where autograd would make a small one, and a copy of each buffer, for every level.
"""

import torch
from torch import Tensor

from treewise.nn.levels import Forest, indices
from treewise.nn.pointwise import tanh_
from treewise.nn.products import Product, weight_gradient

_sigmoid_backward = torch.ops.aten.sigmoid_backward
tanh_backward = torch.ops.aten.tanh_backward


def activate(gates: Tensor, previous_cell: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Turn z, [..., 4 * dim], into gate values in place; return (h, c, tanh(c)), [..., dim]."""
    input_gate, forget_gate, output_gate, candidate = gates.chunk(4, dim=-1)
    candidate.mul_(2)
    gates.sigmoid_()
    candidate.mul_(2).sub_(1)
    cell = (forget_gate * previous_cell).addcmul_(input_gate, candidate)
    squashed = tanh_(cell.clone())
    return output_gate * squashed, cell, squashed


class Tape:
    """One LSTM layer run over a forest, a level at a time, and then differentiated once.

    `hidden` and `hidden_gradient` are [1 + nodes, dim]: row 0 is the zero state that roots
    continue. The caller puts W x + b in `gates[rows]` before `forward(rows)`, and finds the
    gradient of that sum in the same place after `backward(rows)`.
    """

    def __init__(self, forest: Forest, gates: Tensor, recurrent_weight: Tensor) -> None:
        nodes, dim = gates.shape[0], recurrent_weight.shape[1]
        self.gates = gates
        self.hidden, self._cell = gates.new_empty((2, 1 + nodes, dim))
        self.hidden[0] = self._cell[0] = 0
        self._previous_hidden = gates.new_empty((nodes, dim))
        self._parents = indices(forest.parents, gates)
        self._weight = recurrent_weight
        self._product = Product(recurrent_weight)
        self._kept: list[tuple[Tensor, Tensor]] = []

    def forward(self, rows: slice) -> None:
        """Compute the states of one level."""
        parents, gates = self._parents[rows], self.gates[rows]
        previous = torch.index_select(self.hidden, 0, parents, out=self._previous_hidden[rows])
        previous_cell = self._cell.index_select(0, parents)
        own = slice(rows.start + 1, rows.stop + 1)
        gates.add_(self._product(previous))
        self.hidden[own], self._cell[own], squashed = activate(gates, previous_cell)
        self._kept.append((previous_cell, squashed))

    def turn(self) -> None:
        """Begin the backward pass, with all gradients zero."""
        self.hidden_gradient = torch.zeros_like(self.hidden)
        self._cell_gradient = self._cell.zero_()
        self._product = Product(self._weight.T)

    def backward(self, rows: slice) -> None:
        """Pass one level's gradients to its gates and parents; levels come in reverse order."""
        parents, gates = self._parents[rows], self.gates[rows]
        input_gate, forget_gate, output_gate, candidate = gates.chunk(4, dim=1)
        previous_cell, squashed = self._kept.pop()
        own = slice(rows.start + 1, rows.stop + 1)
        d_hidden = self.hidden_gradient[own]
        d_cell = tanh_backward(d_hidden * output_gate, squashed).add_(self._cell_gradient[own])
        self._cell_gradient.index_add_(0, parents, d_cell * forget_gate)

        d_candidate = d_cell * input_gate
        _sigmoid_backward.grad_input(d_cell * candidate, input_gate, grad_input=input_gate)
        _sigmoid_backward.grad_input(d_cell * previous_cell, forget_gate, grad_input=forget_gate)
        _sigmoid_backward.grad_input(d_hidden * squashed, output_gate, grad_input=output_gate)
        tanh_backward.grad_input(d_candidate, candidate, grad_input=candidate)
        self.hidden_gradient.index_add_(0, parents, self._product(gates))

    def recurrent_gradient(self) -> Tensor:
        """Return the gradient of U, once every level has been passed backwards."""
        return weight_gradient(self.gates, self._previous_hidden)
