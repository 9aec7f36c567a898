"""Between NumPy arrays and tensors on any device."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from treewise.core.arrays import Floats, Integers


def to_device(values: NDArray[Any] | Tensor, like: Tensor) -> Tensor:
    """Return values on the device of `like`."""
    return torch.as_tensor(values, device=like.device)


def as_array(tensor: Tensor) -> Floats:
    """Return a tensor as the engine takes it: contiguous float32, on the processor."""
    return np.ascontiguousarray(tensor.numpy(force=True), np.float32)


def is_compiled(like: Tensor) -> bool:
    """Return whether compiled loops can work on tensors like this one."""
    return like.is_cpu and like.dtype == torch.float32


def indices(rows: Integers | Tensor, like: Tensor) -> Tensor:
    """Return row numbers as an index tensor on the device of `like`."""
    return torch.as_tensor(rows, dtype=torch.int64, device=like.device)


def take(table: Tensor, rows: Integers | Tensor) -> Tensor:
    """Return table[rows]."""
    return table.index_select(0, indices(rows, table))
