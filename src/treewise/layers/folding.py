"""Computing a state at every node of many trees, one height at a time."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from treewise.backend.tensors import indices
from treewise.core.arrays import Integers
from treewise.layers.levels import Schedule


class _Store:
    """Every node's state, and later its gradient, in schedule order."""

    def __init__(self, states: Tensor) -> None:
        self.states, self.gradients = states, states[:0]


class _Exchange(torch.autograd.Function):
    """Store one level's states, and fetch those that the next step reads.

    Under plain autograd each level would copy, or zero a gradient for, the whole buffer.
    """

    @staticmethod
    def forward(ctx: Any, new: Tensor, store: _Store, rows: slice, wanted: Tensor) -> Tensor:
        ctx.store, ctx.rows, ctx.wanted = store, rows, wanted
        store.states[rows] = new
        return store.states.index_select(0, wanted)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        store = ctx.store
        if ctx.rows.stop == len(store.states):  # the last exchange is the first to come back
            store.gradients = torch.zeros_like(store.states)
        store.gradients.index_add_(0, ctx.wanted, gradient)
        return store.gradients[ctx.rows], None, None, None


def fold(
    leaves: Tensor, children: Integers, plan: Schedule, combine: Callable[[Tensor, slice], Tensor]
) -> Tensor:
    """Return the state of every node, [nodes, state].

    Args:
        leaves: [leaves, state] the states of the lowest level, in the order of their nodes.
        children: [nodes, arity] each node's children; ignored for leaves.
        plan: The nodes, scheduled by height.
        combine: Maps children's states, [rows, arity, state], to their parents', [rows, state].
            It is also told which rows of the schedule those parents are.
    """
    store = _Store(leaves.new_empty((len(children), leaves.shape[1])))
    arity = children.shape[1]
    exchange: Callable[..., Tensor] = _Exchange.apply
    reads = indices(plan.row[children[plan.order]].ravel(), leaves)
    states = leaves
    for done, rows in zip(plan.levels, plan.levels[1:], strict=False):
        fetched = exchange(states, store, done, reads[arity * rows.start : arity * rows.stop])
        states = combine(fetched.view(-1, arity, leaves.shape[1]), rows)
    return exchange(states, store, plan.levels[-1], indices(plan.row, leaves))
