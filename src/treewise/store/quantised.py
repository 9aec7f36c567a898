"""Weights in a quarter of the space or less, as the bundled parts hold them.

Each row of a large matrix becomes 8-bit integers and one scale. Fixed pretrained vectors need
only 4 bits, so two share a byte. The rest are in half precision.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

_SCALE = "/scale"
_SMALL = 20_000  # a matrix of fewer weights saves too little to be worth any rounding
FOUR_BITS = "encoder.table"


def quantise(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return weights to store. Doing so twice changes nothing."""
    stored = {}
    for name, value in weights.items():
        if not value.is_floating_point() or name.endswith(_SCALE):
            stored[name] = value
        elif value.dim() != 2 or value.numel() < _SMALL:
            stored[name] = value.half()
        else:
            largest = value.float().abs().amax(dim=1, keepdim=True).clamp(min=1e-20)
            if name in (FOUR_BITS, "encoder.pretrained"):
                scale = largest / 7.5
                low, high = (value / scale + 7.5).round().to(torch.uint8).chunk(2, dim=1)
                stored[name], stored[name + _SCALE] = low + 16 * high, scale
            else:
                scale = largest / 127
                stored[name], stored[name + _SCALE] = (value / scale).round().to(torch.int8), scale
    return stored


def dequantise(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return the weights that stored ones stand for, whether or not they were quantised."""
    return {
        name: _levels(value).mul_(stored[name + _SCALE]) if name + _SCALE in stored else value
        for name, value in stored.items()
        if not name.endswith(_SCALE)
    }


def _levels(value: Tensor) -> Tensor:
    if value.dtype == torch.int8:
        return value.float()
    return torch.cat([value & 15, value >> 4], dim=1).float().sub_(7.5)
