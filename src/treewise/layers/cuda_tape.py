"""A `Tape` on a CUDA device, where a level's time goes into launching kernels.

It uses the fused cell of `torch.nn.LSTMCell`, and so launches a third as many as the plain tape.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from treewise.backend.tensors import indices, take
from treewise.core.arrays import Integers
from treewise.layers.levels import Forest

_cell = torch.ops.aten._thnn_fused_lstm_cell.default
_cell_backward = torch.ops.aten._thnn_fused_lstm_cell_backward_impl.default


def _swap_gates(weight: Tensor) -> Tensor:
    """Exchange the output and candidate parts, which torch keeps in the other order."""
    input_gate, forget_gate, third, fourth = weight.chunk(4)
    return torch.cat([input_gate, forget_gate, fourth, third])


class CudaTape:
    """Inputs are read a gate at a time, which puts their gates in torch's order at no cost."""

    def __init__(
        self, forest: Forest, inputs: Tensor, reads: Integers, weight: Tensor, learning: bool
    ) -> None:
        self._dim, self._learning = weight.shape[1], learning
        self._levels, self._inputs = forest.schedule.levels, inputs.view(-1, self._dim)
        sizes = [rows.stop - rows.start for rows in self._levels]
        gate_rows = indices((4 * reads[:, None] + np.array([0, 1, 3, 2])).ravel(), inputs)
        self._reads = gate_rows.split([4 * size for size in sizes])
        self._all_parents = indices(forest.parents, inputs)
        self._parents = self._all_parents.split(sizes)
        self._weight = _swap_gates(weight.detach())
        self.hidden, self._cells = inputs.new_zeros((2, 1 + len(reads), self._dim))
        self._saved: dict[int, tuple[Tensor, Tensor, Tensor]] = {}
        self._gate_gradients: list[Tensor] = []

    def forward(self, first: int, end: int) -> None:
        for level, rows in enumerate(self._levels[first:end], first):
            if rows.start == rows.stop:
                continue
            parents, own = self._parents[level], slice(rows.start + 1, rows.stop + 1)
            gates = self._inputs.index_select(0, self._reads[level]).view(-1, 4 * self._dim)
            recurrent = functional.linear(self.hidden.index_select(0, parents), self._weight)
            previous = self._cells.index_select(0, parents)
            hidden, cells, activated = _cell(gates, recurrent, previous)
            self.hidden[own], self._cells[own] = hidden, cells
            if self._learning:
                self._saved[level] = previous, cells, activated

    def turn(self, input_gradient: Tensor) -> None:
        self.hidden_gradient, self._cell_gradient = self.hidden.new_zeros((2, *self.hidden.shape))
        self._input_gradient = input_gradient.view(-1, self._dim)

    def backward(self, first: int, end: int) -> None:
        for level in reversed(range(first, end)):
            if level not in self._saved:
                continue
            rows, parents = self._levels[level], self._parents[level]
            own = slice(rows.start + 1, rows.stop + 1)
            d_gates, d_previous, _ = _cell_backward(
                self.hidden_gradient[own], self._cell_gradient[own], *self._saved.pop(level), False
            )
            self._cell_gradient.index_add_(0, parents, d_previous)
            self._input_gradient.index_add_(0, self._reads[level], d_gates.view(-1, self._dim))
            self.hidden_gradient.index_add_(0, parents, d_gates @ self._weight)
            self._gate_gradients.append(d_gates)

    def recurrent_gradient(self) -> Tensor:
        d_gates = torch.cat(self._gate_gradients[::-1])
        return _swap_gates(d_gates.T @ take(self.hidden, self._all_parents))
