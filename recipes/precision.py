"""Running a transformer in the narrowest numbers that the hardware is quick with."""

import warnings
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.ao import quantization

_USUAL_ROWS = 1024


def has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()


def _packed(linear: nn.Linear) -> Callable[[Tensor], Tensor]:
    """Lay the weight out once for oneDNN, which with AMX nearly doubles the product's speed."""
    weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), _USUAL_ROWS)
    return lambda x: torch.ops.mkldnn._linear_pointwise(x, weight, linear.bias, "none", [], "")


def speed_up(transformer: nn.Module, device: torch.device) -> None:
    """Make a frozen transformer about twice as fast: in bfloat16, or else with 8-bit products."""
    linears = [module for module in transformer.modules() if isinstance(module, nn.Linear)]
    if has_bfloat16(device):
        transformer.to(torch.bfloat16)
        for linear in linears if device.type == "cpu" else ():
            linear.forward = _packed(linear)
        return
    for linear in linears:
        linear.__class__ = nn.Linear  # PyTorch converts no subclass
    with warnings.catch_warnings(action="ignore"):  # they announce its move to torchao
        how = {nn.Linear: quantization.per_channel_dynamic_qconfig}
        quantization.quantize_dynamic(transformer, how, inplace=True)
