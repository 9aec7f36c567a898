"""A `Tape` in compiled loops, for float32 on the processor."""

import numpy as np
import torch
from torch import Tensor

from treewise.backend.derived import derived
from treewise.backend.kernels import reverse_levels, run_levels
from treewise.backend.matmul import aligned, pack, padded
from treewise.backend.products import weight_gradient
from treewise.backend.tensors import take
from treewise.core.arrays import Integers
from treewise.layers.levels import Forest


class CompiledTape:
    """U h is computed once for each *branching* state, one that others continue.

    On a stack, almost half of the states are popped before anything is pushed on them.
    """

    def __init__(
        self, forest: Forest, inputs: Tensor, reads: Integers, weight: Tensor, learning: bool
    ) -> None:
        nodes, dim = len(reads), weight.shape[1]
        self._bounds = np.array([0, *(rows.stop for rows in forest.schedule.levels)])
        branches = np.zeros(1 + nodes, dtype=bool)
        branches[0] = branches[forest.parents] = True
        self._branching = np.flatnonzero(branches)
        place = np.append(0, np.cumsum(branches))  # how many branching states precede each state
        self._links = forest.parents, np.ascontiguousarray(reads, np.int64), self._branching, place

        self._inputs, self._weight = inputs.numpy(), weight.detach().numpy()
        self._panels = (
            pack(self._weight) if learning else derived(pack, [weight], lambda: pack(self._weight))
        )
        self._hidden, self._cells = aligned(2, 1 + nodes, dim)
        self._products = aligned(len(self._branching), padded(4 * dim))
        self._hidden[0] = self._cells[0] = self._products[0] = 0
        self._gates = aligned(nodes if learning else 1, 4 * dim)
        self.hidden = torch.from_numpy(self._hidden)

    def forward(self, first: int, end: int) -> None:
        tables = self._inputs, self._panels, self._hidden, self._cells, self._products, self._gates
        run_levels(self._bounds[first : end + 1], *self._links, *tables)

    def turn(self, input_gradient: Tensor) -> None:
        rows, dim = self._hidden.shape
        d_hidden, d_cells = aligned(rows, padded(dim)), aligned(rows, dim)
        d_hidden[:] = d_cells[:] = self._products[:] = 0
        self.hidden_gradient = torch.from_numpy(d_hidden)[:, :dim]
        self._gradients = input_gradient.numpy(), pack(self._weight.T), d_hidden, d_cells

    def backward(self, first: int, end: int) -> None:
        tables = *self._gradients, self._products, self._gates, self._cells
        reverse_levels(self._bounds[first : end + 1], *self._links, *tables)

    def recurrent_gradient(self) -> Tensor:
        d_products = torch.from_numpy(self._products)[:, : len(self._weight)]
        return weight_gradient(d_products, take(self.hidden, self._branching))
