"""Learning from one batch: dealing batches out, the gradient and the optimiser."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from treewise.backend import distributed, threads
from treewise.backend.pointwise import own_random, scaled_dropout
from treewise.core.arrays import Integers
from treewise.core.errors import TreewiseError
from treewise.training.muon import Muon
from treewise.training.settings import Hyperparameters

_WARM_UP = 0.02  # the share of the run over which the rate rises
_MAX_GRADIENT_NORM = 2.0
_LEAST_PIECE = 4  # examples for each thread


class Task(Protocol):
    """What a part adds to the loop.

    A task that has `divisible = True` lets several threads call `loss` at once. Then every weight
    that is not frozen must count in the loss, and all randomness must come from
    `treewise.backend.pointwise`. For Muon, the network's `hidden_modules` names those whose
    matrices map one hidden layer to the next.
    """

    @property
    def network(self) -> torch.nn.Module: ...

    @property
    def sizes(self) -> Integers:
        """[examples] the words in each training example."""

    def loss(self, examples: Sequence[int]) -> Tensor:
        """Return the summed loss of some training examples."""

    def evaluate(self) -> tuple[float, dict[str, float]]:
        """Return a merit on dev (higher is better), and the figures to show."""


def make_batches(sizes: Integers, batch_size: int, random: np.random.Generator) -> list[list[int]]:
    """Deal examples into shuffled batches of about equal words, and of roughly like lengths."""
    order = np.argsort(sizes * random.uniform(0.8, 1.2, len(sizes)))
    batches = _divide(order, sizes, -(-len(sizes) // batch_size))
    return [batches[k] for k in random.permutation(len(batches))]


def _divide(examples: Integers, sizes: Integers, count: int) -> list[list[int]]:
    """Cut examples into at most `count` runs of about equal words."""
    words = sizes[examples]
    number = (np.cumsum(words) - words) * count // words.sum()
    return [run.tolist() for run in np.split(examples, np.flatnonzero(np.diff(number)) + 1)]


def _group_parameters(network: torch.nn.Module, weight_decay: float) -> list[dict[str, Any]]:
    """Matrices decay and biases do not, unless a module's `tuning` says otherwise.

    That maps a parameter's name to its share of the learning rate, and its weight decay.
    """
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for module in network.modules():
        for name, parameter in module.named_parameters(recurse=False):
            usual = (1.0, weight_decay if parameter.dim() > 1 else 0.0)
            groups.setdefault(getattr(module, "tuning", {}).get(name, usual), []).append(parameter)
    return [
        {"params": parameters, "share": share, "weight_decay": decay}
        for (share, decay), parameters in groups.items()
    ]


def _hidden_matrices(network: Any) -> set[Tensor]:
    named = network.named_parameters()
    return {
        own for name, own in named if own.dim() == 2 and name.startswith(network.hidden_modules)
    }


class Trainer:
    """Takes optimiser steps on a task."""

    def __init__(self, task: Task, hyperparameters: Hyperparameters) -> None:
        self.task, self.hyperparameters = task, hyperparameters
        self._parameters = [p for p in task.network.parameters() if p.requires_grad]
        self.device = self._parameters[0].device
        groups = _group_parameters(task.network, hyperparameters.weight_decay)
        hidden = _hidden_matrices(task.network) if hyperparameters.optimizer == "muon" else set()
        self.optimizer = Muon(groups, hidden, betas=(0.9, 0.98), fused=True)

    def step(self, examples: Sequence[int], fraction: float, epochs: float = math.inf) -> float:
        """Learn from one batch, and return its loss a word.

        The run is `fraction` of the way through, and has made `epochs` passes.
        """
        ramp = self.hyperparameters.dropout_ramp
        rate = min(0.1 + fraction / _WARM_UP, max(1 - fraction, 0.0))
        for group in self.optimizer.param_groups:
            group["lr"] = self.hyperparameters.learning_rate * rate * group["share"]
        self.task.network.train()
        self.optimizer.zero_grad()
        with scaled_dropout(epochs / ramp if epochs < ramp else 1):
            own = examples[distributed.rank() :: distributed.world_size()]
            # A process with no example of its own still needs gradients, all zero, to add.
            scale = bool(own) / int(self.task.sizes[examples].sum())
            loss = self._differentiate(own or examples[:1], scale)
        if distributed.world_size() > 1:
            for parameter in self._parameters:
                if parameter.grad is None:
                    parameter.grad = torch.zeros_like(parameter)
            distributed.all_sum([loss, *(p.grad for p in self._parameters if p.grad is not None)])
        norm = torch.nn.utils.clip_grad_norm_(self._parameters, _MAX_GRADIENT_NORM)
        if not norm.isfinite():
            raise TreewiseError("training diverged; try again with a lower --learning-rate")
        self.optimizer.step()
        return loss.item()

    def _differentiate(self, examples: Sequence[int], scale: float) -> Tensor:
        """Return the examples' scaled loss, and leave its gradient in the parameters."""
        count = min(threads.count_workers(self.device), len(examples) // _LEAST_PIECE)
        if count < 2 or not getattr(self.task, "divisible", False):
            loss = self.task.loss(examples) * scale
            loss.backward()
            return loss.detach()

        def differentiate(piece: tuple[list[int], int]) -> tuple[Tensor, ...]:
            with own_random(piece[1]):
                loss = self.task.loss(piece[0]) * scale
            return loss.detach(), *torch.autograd.grad(loss, self._parameters)

        # Each piece has sentences of like length, so as few levels as may be.
        ordered = sorted(examples, key=self.task.sizes.__getitem__)
        pieces = _divide(np.array(ordered), self.task.sizes, count)
        seeded = [(piece, int(torch.randint(2**62, ()))) for piece in pieces]
        totals, *others = threads.parallel_map(differentiate, seeded, count)
        for other in others:
            for total, own in zip(totals, other, strict=True):
                total += own
        for parameter, gradient in zip(self._parameters, totals[1:], strict=True):
            parameter.grad = gradient.contiguous()
        return totals[0]
