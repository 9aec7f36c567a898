"""An LSTM over a forest. Sequences, stacks and shared prefixes are all forests."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from treewise.backend.pointwise import dropout
from treewise.backend.products import Linear
from treewise.backend.tensors import take
from treewise.core.arrays import Integers
from treewise.layers.levels import Forest
from treewise.layers.tape import open_tape


class _Recurrence(torch.autograd.Function):
    """From W x + b of some items, and which one each node reads, to states in schedule order."""

    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, weight: Tensor, reads: Integers, forest: Forest
    ) -> Tensor:
        ctx.tape = open_tape(forest, inputs, reads, weight, learning=any(ctx.needs_input_grad))
        ctx.levels, ctx.inputs = len(forest.schedule.levels), inputs.detach()
        ctx.tape.forward(0, ctx.levels)
        hidden: Tensor = ctx.tape.hidden[1:]
        return hidden

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        tape, input_gradient = ctx.tape, ctx.inputs.zero_()  # their values are not needed again
        del ctx.tape, ctx.inputs
        tape.turn(input_gradient)
        tape.hidden_gradient[1:] = gradient
        tape.backward(0, ctx.levels)
        return input_gradient, tape.recurrent_gradient(), None, None


def input_map(inputs: int, dim: int, directions: int = 1) -> Linear:
    """Return W x + b for LSTMs of `dim` units, begun with the forget gates open."""
    layer = Linear(inputs, directions * 4 * dim)
    nn.init.normal_(layer.weight, std=inputs**-0.5)
    with torch.no_grad():
        layer.bias.zero_().view(directions, 4, dim)[:, 1] = 1
    return layer


def recurrent_weight(dim: int) -> nn.Parameter:
    """Return U, [4 * dim, dim]."""
    return nn.Parameter(torch.randn(4 * dim, dim) * 0.5 * dim**-0.5)


class LSTM(nn.Module):
    """Layers of LSTM with dropout between them, and optionally on the recurrent weights."""

    def __init__(
        self, inputs: int, dim: int, layers: int, dropout: float, weight_dropout: float
    ) -> None:
        super().__init__()
        self.dropout, self.weight_dropout = dropout, weight_dropout
        self.inputs = nn.ModuleList(input_map(dim if k else inputs, dim) for k in range(layers))
        self.recurrent = nn.ParameterList(recurrent_weight(dim) for _ in range(layers))

    def forward(self, table: Tensor, forest: Forest, reads: Integers | None = None) -> Tensor:
        """Return the top layer's state at every node, [nodes, dim].

        Args:
            table: [vectors, inputs] what the nodes read.
            forest: Which state each node continues.
            reads: [nodes] the row of `table` that each node reads; by default its own.
        """
        order = forest.schedule.order
        reads = order if reads is None else reads[order]
        for k, weight in enumerate(self.recurrent):
            if k:
                table, reads = dropout(table, self.dropout, self.training), np.arange(len(order))
            weight = dropout(weight, self.weight_dropout, self.training)
            table = _Recurrence.apply(self.inputs[k](table), weight, reads, forest)  # type: ignore[no-untyped-call]
        return take(table, forest.schedule.row)
