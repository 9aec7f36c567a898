"""The processes that `torchrun` starts for one job. A single process is a team of one.

Every member runs the same code and must make the same calls here, in the same order. Only the
leader writes.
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

_PATIENCE = timedelta(days=1)  # the others wait while the leader scores dev
_members = {"rank": 0, "size": 1}


def rank() -> int:
    return _members["rank"]


def size() -> int:
    return _members["size"]


def leads() -> bool:
    return rank() == 0


@contextmanager
def joined() -> Iterator[None]:
    """Meet the other processes that the environment names, for the length of the block."""
    # An optimiser imports this, and its default arguments would then keep the group for ever. The
    # group's threads would still be running at exit, where they can abort the process.
    import_module("torch.distributed.nn")
    distributed.init_process_group("gloo", timeout=_PATIENCE)
    _members.update(rank=distributed.get_rank(), size=distributed.get_world_size())
    try:
        yield
        wait()
    finally:
        _members.update(rank=0, size=1)
        distributed.destroy_process_group()


def own_device(name: str) -> str:
    """Give each member on a machine its own GPU, unless a particular one is named."""
    return f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if name == "cuda" and size() > 1 else name


def wait() -> None:
    """Return once every member has come this far."""
    largest(0)


def largest(value: float) -> float:
    """Return the largest of the members' values."""
    if size() == 1:
        return value
    tensor = torch.tensor(value, dtype=torch.float64)
    _together(distributed.all_reduce, tensor, distributed.ReduceOp.MAX)
    return tensor.item()


def agree(name: str, value: float) -> None:
    """Stop unless every member has the same value."""
    if largest(value) != -largest(-value):
        raise TreewiseError(f"the processes differ over {name}; they must share their folders")


def add_up(tensors: Sequence[Tensor]) -> None:
    """Replace each tensor by its sum over the members."""
    if size() > 1:
        flat = torch.cat([tensor.flatten() for tensor in tensors])
        total = flat if flat.is_cuda else flat.cpu()
        _together(distributed.all_reduce, total)
        for tensor, own in zip(tensors, total.split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(own.view(tensor.shape))


def share_out(compute: Callable[[list[Item]], list[Result]], items: list[Item]) -> list[Result]:
    """Return `compute(items)`, of which each member has done one stretch."""
    if size() == 1:
        return compute(items)
    start, end = (len(items) * k // size() for k in (rank(), rank() + 1))
    stretches: list[Any] = [None] * size()
    _together(distributed.all_gather_object, stretches, compute(items[start:end]))
    return [result for stretch in stretches for result in stretch]


def _together(exchange: Callable[..., object], *arguments: object) -> None:
    try:
        exchange(*arguments)
    except RuntimeError as error:
        raise TreewiseError("another process has stopped; see its error") from error
