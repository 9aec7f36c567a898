"""Choosing a device, and setting up the process for tensor work."""

import ctypes
import gc
import platform

import torch

from treewise.core.errors import ConfigError
from treewise.nn.team import own_device

_M_MXFAST, _M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = 1, -1, -4, -8


def find_device(name: str) -> torch.device:
    """Return the device called `name`, if this machine has it."""
    try:
        device = torch.device(own_device(name))
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError):
        raise ConfigError(f"the device {name!r} is not available here; try cpu") from None
    return device


def keep_freed_memory() -> None:
    """Make glibc reuse freed blocks rather than hand them back to the system.

    Otherwise every large tensor arrives as fresh pages, and touching those can cost more than the
    arithmetic. Python also looks for cycles less often: trees are many, and have none. Both hold
    for the whole process, so only training and the command line ask for them.
    """
    gc.set_threshold(50_000, 20, 20)
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_ARENA_MAX, 1)  # other threads' heaps would be handed back regardless
        libc.mallopt(_M_MXFAST, 0)  # small blocks held back from merging would fragment the heap
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
