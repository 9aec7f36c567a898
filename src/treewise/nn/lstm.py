"""An LSTM over a forest. Sequences, stacks and shared prefixes are all forests."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from treewise.nn.cell import Tape, activate
from treewise.nn.levels import Forest, Integers, take
from treewise.nn.pointwise import dropout
from treewise.nn.products import Linear, Product


class _Recurrence(torch.autograd.Function):
    """W x + b of every node in schedule order, which is overwritten, to its hidden state."""

    @staticmethod
    def forward(ctx: Any, gates: Tensor, weight: Tensor, forest: Forest) -> Tensor:
        ctx.tape, ctx.levels = Tape(forest, gates.data, weight), forest.schedule.levels
        for rows in ctx.levels:
            ctx.tape.forward(rows)
        hidden: Tensor = ctx.tape.hidden[1:]
        return hidden

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        tape = ctx.tape
        del ctx.tape
        tape.turn()
        tape.hidden_gradient[1:] = gradient
        for rows in reversed(ctx.levels):
            tape.backward(rows)
        return tape.gates, tape.recurrent_gradient(), None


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
        if reads is None:
            gates = self.inputs[0](take(table, order))
        else:
            gates = take(self.inputs[0](table), reads[order])
        for k, weight in enumerate(self.recurrent):
            weight = dropout(weight, self.weight_dropout, self.training)
            hidden: Tensor = _Recurrence.apply(gates, weight, forest)  # type: ignore[no-untyped-call]
            if k + 1 < len(self.inputs):
                gates = self.inputs[k + 1](dropout(hidden, self.dropout, self.training))
        return take(hidden, forest.schedule.row)


class Stepper:
    """An `LSTM` advanced one step at a time, for decoding. A state is [layers, (h, c), dim]."""

    def __init__(self, lstm: LSTM) -> None:
        self.inputs = [Product(layer.weight, layer.bias) for layer in lstm.inputs]  # type: ignore[arg-type]
        self._recurrent = [Product(weight) for weight in lstm.recurrent]
        self.shape = (len(self.inputs), 2, lstm.recurrent[0].shape[1])

    def step(self, parents: Tensor, parent_of: Integers, gates: Tensor) -> Tensor:
        """Return new states, paying for the recurrent product once for each parent.

        Args:
            parents: [parents, layers, 2, dim] the states to continue.
            parent_of: [nodes] which of them each new state continues.
            gates: [nodes, 4 * dim] `inputs[0]` of what each reads. It is overwritten.
        """
        states = parents.new_empty((len(parent_of), *self.shape))
        for k, recurrent in enumerate(self._recurrent):
            if k:
                gates = self.inputs[k](states[:, k - 1, 0])
            gates.add_(take(recurrent(parents[:, k, 0]), parent_of))
            states[:, k, 0], states[:, k, 1], _ = activate(gates, take(parents[:, k, 1], parent_of))
        return states
