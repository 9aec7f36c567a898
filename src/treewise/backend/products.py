"""Matrix products by the fastest route that the processor offers.

PyTorch sends float32 products to MKL, which leaves AVX-512 unused on AMD processors. oneDNN, which
PyTorch also ships, uses it on all, and lets a weight be laid out once for many products. Without
AVX-512, MKL is the faster. A few rows go to `treewise.backend.matmul`.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn import functional

from treewise.backend.derived import derived
from treewise.backend.matmul import Affine
from treewise.backend.runtime import has_bfloat16
from treewise.backend.tensors import is_compiled

HAS_ONEDNN = (
    torch.backends.mkldnn.is_available()
    and hasattr(torch.ops.mkldnn, "_linear_pointwise")
    and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")
)
_ONEDNN = HAS_ONEDNN and torch.backends.cpu.get_cpu_capability() == "AVX512"
"""Whether products take the oneDNN route. Tests set it both ways."""
_multiply: Any = torch.ops.mkldnn._linear_pointwise.default if HAS_ONEDNN else None
_SMALL = 500_000  # multiplications that MKL is done with before oneDNN has started
_FEW_ROWS = 200  # up to which laying the weight out would cost a good part of the product


def _on_onednn(tensor: Tensor) -> bool:
    return _ONEDNN and tensor.is_cpu and tensor.dtype == torch.float32


def _padded(x: Tensor) -> Tensor:
    """Add rows of zeros up to one of a few sizes: oneDNN compiles a kernel for each shape."""
    rows = len(x)
    step = max(8, 1 << rows.bit_length() >> 4)
    spare = max(step, rows + -rows % step) - rows
    return functional.pad(x, (0, 0, 0, spare)) if spare else x


class PackedLinear:
    """The map x -> x @ weight.T + bias, prepared for repeated use. Autograd does not see it."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        self._weight = weight.detach()
        self._bias = None if bias is None else bias.detach()
        self._fast = _on_onednn(weight)
        if self._fast:
            self._packed = torch.ops.mkldnn._reorder_linear_weight(self._weight, 64)

    def __call__(self, x: Tensor) -> Tensor:
        """Map [rows, inputs] to [rows, outputs]."""
        if not self._fast or len(x) * self._weight.numel() < _SMALL:
            return functional.linear(x, self._weight, self._bias)
        product: Tensor = _multiply(_padded(x), self._packed, self._bias, "none", [], "")
        return product[: len(x)]


def weight_gradient(output_gradient: Tensor, x: Tensor) -> Tensor:
    """Return output_gradient.T @ x, [outputs, inputs], from [rows, outputs] and [rows, inputs]."""
    if not _on_onednn(x):
        return output_gradient.T @ x
    output_gradient, x = _padded(output_gradient).contiguous(), _padded(x)
    transposed: Tensor = _multiply(x.T, output_gradient.T, None, "none", [], "")
    return transposed.T


def _few_rows(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    weights = [weight] if bias is None else [weight, bias]
    affine = derived(Affine, weights, lambda: Affine(*(own.detach().numpy() for own in weights)))
    return torch.from_numpy(affine(x.contiguous().numpy())[:, : len(weight)]).contiguous()


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        return PackedLinear(weight, bias)(x)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        return (
            PackedLinear(weight.T)(gradient) if ctx.needs_input_grad[0] else None,
            weight_gradient(gradient, x) if ctx.needs_input_grad[1] else None,
            gradient.sum(0) if ctx.needs_input_grad[2] else None,
        )


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Return x @ weight.T + bias for x of [rows, inputs], differentiably."""
    if len(x) <= _FEW_ROWS and torch.is_inference_mode_enabled():
        return (_few_rows if is_compiled(x) else functional.linear)(x, weight, bias)
    result: Tensor = _Linear.apply(x, weight, bias)  # type: ignore[no-untyped-call]
    return result


class Linear(torch.nn.Linear):
    """`torch.nn.Linear` on the fast route."""

    def forward(self, input: Tensor) -> Tensor:
        if input.dim() == 2:
            return linear(input, self.weight, self.bias)
        flat = linear(input.reshape(-1, self.in_features), self.weight, self.bias)
        return flat.view(*input.shape[:-1], -1)


class MixedLinear(Linear):
    """Multiplies in bfloat16 while it trains, if the device can. That is twice as fast."""

    def forward(self, input: Tensor) -> Tensor:
        """Map [rows, inputs] to [rows, outputs]."""
        if self.training and input.dtype == torch.float32 and has_bfloat16(input.device):
            x, weight, bias = (own.bfloat16() for own in (input, self.weight, self.bias))
            return functional.linear(_padded(x), weight, bias)[: len(x)].float()
        return super().forward(input)
