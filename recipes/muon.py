"""Muon (Jordan et al. 2024): momentum, with each matrix's step made orthogonal.

PyTorch's own Muon multiplies in bfloat16, which is very slow on most processors.
"""

from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
_ADAM_STEP = 0.2  # the root mean square of a usual AdamW step, so that one rate serves both
_FLOOR = 1e-3  # of the root mean square singular value: directions below it are not scaled up


def orthogonalised(matrix: Tensor) -> Tensor:
    """Return U V^T, where U S V^T is the matrix's singular value decomposition."""
    if matrix.shape[0] < matrix.shape[1]:
        return orthogonalised(matrix.T).T
    squares, vectors = torch.linalg.eigh(matrix.T @ matrix)
    least = _FLOOR**2 * squares.mean() + torch.finfo(matrix.dtype).tiny
    return matrix @ ((vectors * squares.clamp(min=least).rsqrt()) @ vectors.T)


def matrices(network: nn.Module, prefixes: tuple[str, ...]) -> set[Tensor]:
    """Return the network's matrices whose names begin with any of the prefixes."""
    named = network.named_parameters()
    return {own for name, own in named if own.dim() == 2 and name.startswith(prefixes)}


class Muon(torch.optim.AdamW):
    """Muon for the `hidden` matrices, and AdamW for the other parameters of the groups."""

    def __init__(self, groups: list[dict[str, Any]], hidden: set[Tensor], **adam: Any) -> None:
        super().__init__(groups, **adam)
        self._hidden = hidden

    @torch.no_grad()
    def step(self, closure: None = None) -> None:
        for group in self.param_groups:
            for weight in group["params"]:
                if weight in self._hidden and weight.grad is not None:
                    self._step_matrix(weight, weight.grad, group["lr"], group["weight_decay"])
                    weight.grad = None  # so that AdamW passes it by
        super().step()

    def _step_matrix(self, weight: Tensor, gradient: Tensor, rate: float, decay: float) -> None:
        momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
        momentum.lerp_(gradient, 1 - _MOMENTUM)
        direction = orthogonalised(gradient.lerp(momentum, _MOMENTUM))
        weight.mul_(1 - rate * decay)
        weight.sub_(direction, alpha=rate * _ADAM_STEP * max(weight.shape) ** 0.5)
