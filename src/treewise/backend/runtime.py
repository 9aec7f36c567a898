"""Choosing a device, and setting up the process for tensor work."""

import ctypes
import gc
import platform
from contextlib import AbstractContextManager

import torch

from treewise.backend.distributed import own_device
from treewise.core.errors import ConfigError

_M_MXFAST, _M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = 1, -1, -4, -8


def find_device(name: str) -> torch.device:
    """Return the device called `name`, if this machine has it."""
    try:
        device = torch.device(own_device(name))
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError):
        raise ConfigError(f"the device {name!r} is not available here; try cpu") from None
    return device


def has_bfloat16(device: torch.device) -> bool:
    """Return whether a device multiplies bfloat16 in hardware. Otherwise that is very slow."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def keep_freed_memory() -> None:
    """Make glibc reuse freed blocks rather than hand them back to the system.

    Otherwise every large tensor arrives as fresh pages, and touching those can cost more than the
    arithmetic. Python also looks for cycles less often: trees are many, and have none. Both hold
    for the whole process, so only the command line may ask for them, and no library call.
    """
    gc.set_threshold(50_000, 20, 20)
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_ARENA_MAX, 1)  # other threads' heaps would be handed back regardless
        libc.mallopt(_M_MXFAST, 0)  # small blocks held back from merging would fragment the heap
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def own_random_state(device: torch.device) -> AbstractContextManager[None]:
    """Put torch's random state back after the block, on the processor and on `device`."""
    if device.type == "cpu":
        return torch.random.fork_rng(devices=[])
    return torch.random.fork_rng(devices=[device], device_type=device.type)


def seed_torch(seed: int, device: torch.device) -> None:
    """Seed the processor and `device`. `torch.manual_seed` would also seed every other GPU."""
    torch.default_generator.manual_seed(seed)
    if device.type != "cpu":
        state = torch.Generator(device).manual_seed(seed).get_state()
        torch.get_device_module(device).set_rng_state(state, device)
