"""Running a transformer in the narrowest numbers that the hardware is quick with."""

import warnings

import torch
from torch import nn
from torch.ao import quantization


def has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()


def speed_up(transformer: nn.Module, device: torch.device) -> None:
    """Make a frozen transformer about twice as fast: in bfloat16, or else with 8-bit products."""
    if has_bfloat16(device):
        transformer.to(torch.bfloat16)
        return
    for module in transformer.modules():
        if isinstance(module, nn.Linear):
            module.__class__ = nn.Linear  # PyTorch converts no subclass
    with warnings.catch_warnings(action="ignore"):  # they announce its move to torchao
        how = {nn.Linear: quantization.per_channel_dynamic_qconfig}
        quantization.quantize_dynamic(transformer, how, inplace=True)
