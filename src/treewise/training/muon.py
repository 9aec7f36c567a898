"""Muon (Jordan et al. 2024): momentum, with each matrix's step made orthogonal.

PyTorch's own Muon multiplies in bfloat16, which is very slow on most processors.
"""

from typing import Any

import torch
from torch import Tensor

from treewise.backend import threads

_MOMENTUM = 0.95
_ADAM_STEP = 0.2  # the root mean square of a usual AdamW step, so that one rate serves both
_FLOOR = 1e-3  # of the root mean square singular value: directions below it are not scaled up


def orthogonalised(matrix: Tensor) -> Tensor:
    """Return U V^T, where U S V^T is the matrix's singular value decomposition."""
    if matrix.shape[0] < matrix.shape[1]:
        return orthogonalised(matrix.T).T
    squares, vectors = torch.linalg.eigh(matrix.T @ matrix)
    least = _FLOOR**2 * squares.mean() + torch.finfo(matrix.dtype).tiny
    whitening: Tensor = (vectors * squares.clamp(min=least).rsqrt()) @ vectors.T
    return matrix @ whitening


class Muon(torch.optim.AdamW):
    """Muon for the `hidden` matrices, and AdamW for the other parameters of the groups."""

    def __init__(self, groups: list[dict[str, Any]], hidden: set[Tensor], **adam: Any) -> None:
        super().__init__(groups, **adam)
        self._hidden = hidden

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        due = [
            (weight, weight.grad, group)
            for group in self.param_groups
            for weight in group["params"]
            if weight in self._hidden and weight.grad is not None
        ]
        workers = threads.count_workers(due[0][0].device) if due else 1
        threads.parallel_map(lambda own: self._step_matrix(*own), due, workers)
        for weight, _, _ in due:
            weight.grad = None  # so that AdamW passes it by
        super().step()
        for weight, gradient, _ in due:
            weight.grad = gradient

    @torch.no_grad()
    def _step_matrix(self, weight: Tensor, gradient: Tensor, group: dict[str, Any]) -> None:
        rate, decay = group["lr"], group["weight_decay"]
        momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
        momentum.lerp_(gradient, 1 - _MOMENTUM)
        direction = orthogonalised(gradient.lerp(momentum, _MOMENTUM))
        weight.mul_(1 - rate * decay)
        weight.sub_(direction, alpha=rate * _ADAM_STEP * max(weight.shape) ** 0.5)
