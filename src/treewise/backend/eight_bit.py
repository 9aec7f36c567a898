"""Products with a frozen matrix in 8-bit integers: twice as fast on a processor without bfloat16.

Both the result and the gradient of the input are rounded so (Wortsman et al. 2023).
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

HAS_EIGHT_BIT = (
    torch.backends.mkldnn.is_available()
    and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    and hasattr(torch.ops.onednn, "qlinear_pointwise")
)
_LEAST_WIDTH = 256  # below which rounding the input costs more than it saves
_LARGEST_WEIGHT = 63  # AVX2 adds two products in 16 bits, and larger weights could overflow


class _Product:
    """The map x -> x @ weight.T. Each row of x and of the weight has a scale of its own.

    A transformer has a few units that are far larger than the rest, and would take up the whole
    scale. So half of their excess in `sample` is moved into the weight (Xiao et al. 2023).
    """

    def __init__(self, weight: Tensor, sample: Tensor) -> None:
        sizes = sample.square().mean(0).sqrt() + 1e-30
        self._damping = (sizes / sizes.median()).clamp(1, 100).rsqrt()
        weight = weight / self._damping
        self._scales = weight.abs().amax(1).clamp(min=1e-20) / _LARGEST_WEIGHT
        rounded = (weight / self._scales[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, [1024, weight.shape[1]])
        self._sums = rounded.sum(1) * self._scales
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def __call__(self, x: Tensor) -> Tensor:
        """Map [rows, inputs] to [rows, outputs]."""
        x = x * self._damping
        least = x.amin(1, keepdim=True)
        step = (x.amax(1, keepdim=True) - least).clamp(min=1e-30) / 255
        levels = x.sub_(least - step / 2).div_(step).to(torch.int32).to(torch.uint8)
        weight = self._packed, self._scales, self._zeros
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(step).addcmul_(least, self._sums)


class _Rounded(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, linear: "EightBitLinear") -> Tensor:
        ctx.linear = linear
        product = linear.forwards(x)
        return product if linear.bias is None else product.add_(linear.bias)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return ctx.linear.backwards(gradient), None


class EightBitLinear(nn.Linear):
    """What `round_products` makes of a linear map."""

    forwards: _Product

    @cached_property
    def backwards(self) -> _Product:
        return _Product(self.weight.T.contiguous(), torch.ones(1, self.out_features))

    def forward(self, input: Tensor) -> Tensor:
        flat: Tensor = _Rounded.apply(input.reshape(-1, self.in_features), self)  # type: ignore[no-untyped-call]
        return flat.view(*input.shape[:-1], -1)


@torch.no_grad()
def round_products(network: nn.Module, run_sample: Callable[[], object]) -> None:
    """Change the wide linear maps that `run_sample` uses. Their weights must be frozen."""
    samples: dict[Any, Tensor] = {}
    hooks = [
        own.register_forward_hook(lambda own, inputs, _: samples.update({own: inputs[0]}))
        for own in network.modules()
        if isinstance(own, nn.Linear) and min(own.weight.shape) >= _LEAST_WIDTH
    ]
    run_sample()
    for hook in hooks:
        hook.remove()
    for linear, sample in samples.items():
        linear.__class__ = EightBitLinear
        linear.forwards = _Product(linear.weight, sample.reshape(-1, linear.in_features))
