"""The processes that `torchrun` starts for one job. Without it, the world size is 1.

Every process runs the same code and must make the same calls here, in the same order. Only the
main process, of rank 0, writes files.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from importlib import import_module
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from treewise.core.errors import TreewiseError

Item = TypeVar("Item")
Result = TypeVar("Result")

_TIMEOUT = timedelta(days=1)  # the others wait while the main process scores dev
_world = {"rank": 0, "size": 1}


def rank() -> int:
    return _world["rank"]


def world_size() -> int:
    return _world["size"]


def is_main() -> bool:
    return rank() == 0


@contextmanager
def process_group() -> Iterator[None]:
    """Meet the other processes that the environment names, for the length of the block."""
    # An optimiser imports this, and its default arguments would then keep the group for ever. The
    # group's threads would still be running at exit, where they can abort the process.
    import_module("torch.distributed.nn")
    distributed.init_process_group("gloo", timeout=_TIMEOUT)
    _world.update(rank=distributed.get_rank(), size=distributed.get_world_size())
    try:
        yield
        barrier()
    finally:
        _world.update(rank=0, size=1)
        distributed.destroy_process_group()


def own_device(name: str) -> str:
    """Give each process on a machine its own GPU, unless a particular one is named."""
    return (
        f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if name == "cuda" and world_size() > 1 else name
    )


def barrier() -> None:
    """Return once every process has come this far."""
    all_max(0)


def all_max(value: float) -> float:
    """Return the largest of the processes' values."""
    if world_size() == 1:
        return value
    tensor = torch.tensor(value, dtype=torch.float64)
    _collective(distributed.all_reduce, tensor, distributed.ReduceOp.MAX)
    return tensor.item()


def check_equal(name: str, value: float) -> None:
    """Stop unless every process has the same value."""
    if all_max(value) != -all_max(-value):
        raise TreewiseError(f"the processes differ over {name}; they must share their folders")


def all_sum(tensors: Sequence[Tensor]) -> None:
    """Replace each tensor by its sum over the processes."""
    if world_size() > 1:
        flat = torch.cat([tensor.flatten() for tensor in tensors])
        total = flat.cpu()
        _collective(distributed.all_reduce, total)
        for tensor, own in zip(tensors, total.split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(own.view(tensor.shape))


def map_over_processes(
    compute: Callable[[list[Item]], list[Result]], items: list[Item]
) -> list[Result]:
    """Return `compute(items)`, of which each process has done one stretch."""
    if world_size() == 1:
        return compute(items)
    start, end = (len(items) * k // world_size() for k in (rank(), rank() + 1))
    stretches: list[Any] = [None] * world_size()
    _collective(distributed.all_gather_object, stretches, compute(items[start:end]))
    return [result for stretch in stretches for result in stretch]


def _collective(exchange: Callable[..., object], *arguments: object) -> None:
    try:
        exchange(*arguments)
    except RuntimeError as error:
        raise TreewiseError("another process has stopped; see its error") from error
