"""A head that guesses the next word's tag after an action, so that a search can rank actions."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from treewise.backend.products import Linear
from treewise.backend.tensors import indices, take
from treewise.core.arrays import Integers

_HIDDEN = 128


class LookAhead(nn.Module):
    """h(tag | u, action) = softmax(O relu(W u + E[action])). Its last output is the sentence's end.

    It steers the default search and estimates its error. No gradient passes back to the generator.
    """

    def __init__(self, state_size: int, actions: int, tags: int) -> None:
        super().__init__()
        self.hidden, self.output = Linear(state_size, _HIDDEN), Linear(_HIDDEN, tags + 1)
        self.action_offsets = nn.Parameter(torch.randn(actions, _HIDDEN) * 0.3)

    def loss(self, states: Tensor, actions: Integers, tags: Integers) -> Tensor:
        """Return the summed cross-entropy, given u, [rows, state], and what followed each."""
        hidden = self.hidden(states.detach()) + take(self.action_offsets, actions)
        logits = self.output(hidden.relu())
        return functional.cross_entropy(logits, indices(tags, logits), reduction="sum")
