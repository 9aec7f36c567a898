"""A phrase's vector from its label and children (Dyer et al. 2016, section 4.1).

One LSTM reads the label and then the children left to right, another the label and then the
children right to left. The phrase is tanh(V [rightward; leftward] + c) of their last states.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from treewise.backend.cell import tanh_backward
from treewise.backend.pointwise import tanh_
from treewise.backend.products import Linear, PackedLinear, weight_gradient
from treewise.backend.tensors import indices, take
from treewise.layers.lstm import input_map, recurrent_weight
from treewise.layers.tape import open_tape
from treewise.rnng.batch import CompositionPlan


class BiLSTMComposition(nn.Module):
    """The weights, and every composition of a batch of known trees."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.inputs = input_map(dim, dim, directions=2)
        self.recurrent = nn.ParameterList(recurrent_weight(dim) for _ in range(2))
        self.output = Linear(2 * dim, dim)
        nn.init.normal_(self.output.weight, std=dim**-0.5)

    def forward(self, leaves: Tensor, plan: CompositionPlan) -> Tensor:
        """Map [labels + slots, dim] to the phrases, [phrases, dim]."""
        weights = (self.inputs.weight, self.inputs.bias, self.output.weight, self.output.bias)
        phrases: Tensor = _Compose.apply(plan, leaves, *weights, *self.recurrent)  # type: ignore[no-untyped-call]
        return phrases


class _Compose(torch.autograd.Function):
    """Each level advances both LSTMs, and then finishes the phrases that they have read."""

    @staticmethod
    def forward(ctx: Any, plan: CompositionPlan, leaves: Tensor, *weights: Tensor) -> Tensor:
        input_weight, input_bias, output_weight, output_bias, *recurrent = weights
        (first, dim), count = leaves.shape, len(plan.phrases.order)
        to_gates, to_phrase = (
            PackedLinear(input_weight, input_bias),
            PackedLinear(output_weight, output_bias),
        )
        phrases, last_states = leaves.new_empty((count, dim)), leaves.new_empty((count, 2 * dim))
        item_gates = leaves.new_empty((first + count, 8 * dim))
        item_gates[:first] = to_gates(leaves)
        by_direction = item_gates.view(-1, 4 * dim)
        learning = any(ctx.needs_input_grad)
        tapes = [
            open_tape(forest, by_direction, 2 * plan.items[k] + k, recurrent[k], learning)
            for k, forest in enumerate(plan.forests)
        ]
        last_reads = [indices(own, leaves) for own in plan.last_reads]
        for level, done in enumerate(plan.phrases.levels):
            for tape in tapes:
                tape.forward(level, level + 1)
            if done.start < done.stop:
                ends = [take(tapes[k].hidden, last_reads[k][done]) for k in range(2)]
                phrases[done] = tanh_(to_phrase(torch.cat(ends, dim=1, out=last_states[done])))
                item_gates[first:][done] = to_gates(phrases[done])
        ctx.save_for_backward(leaves, phrases, input_weight, output_weight)
        ctx.work = (plan, tapes, item_gates, last_states, last_reads)
        return phrases

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        leaves, phrases, input_weight, output_weight = ctx.saved_tensors
        plan, tapes, item_gates, last_states, last_reads = ctx.work
        del ctx.work
        first, dim = leaves.shape
        from_gates, from_phrase = PackedLinear(input_weight.T), PackedLinear(output_weight.T)
        d_gates, d_affine = item_gates.zero_(), torch.empty_like(phrases)
        for tape in tapes:
            tape.turn(d_gates.view(-1, 4 * dim))
        for level, done in reversed(list(enumerate(plan.phrases.levels))):
            if done.start < done.stop:
                d_phrases = from_gates(d_gates[first:][done]).add_(gradient[done])
                d_affine[done] = tanh_backward(d_phrases, phrases[done])
                for k, d_end in enumerate(from_phrase(d_affine[done]).chunk(2, dim=1)):
                    tapes[k].hidden_gradient.index_add_(0, last_reads[k][done], d_end)
            for tape in tapes:
                tape.backward(level, level + 1)
        return (
            None,
            from_gates(d_gates[:first]),
            weight_gradient(d_gates, torch.cat([leaves, phrases])),
            d_gates.sum(0),
            weight_gradient(d_affine, last_states),
            d_affine.sum(0),
            *(tape.recurrent_gradient() for tape in tapes),
        )
