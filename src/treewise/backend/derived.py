"""Keeping what is derived from weights, such as a packed copy, until the weights change."""

import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from torch import Tensor

Value = TypeVar("Value")

_SAMPLED = 16
_kept: dict[tuple[int, Hashable], tuple[list[Any], Any]] = {}


def derived(name: Hashable, weights: Sequence[Tensor], build: Callable[[], Value]) -> Value:
    """Return `build()`, which depends only on some `weights` and must not refer to them."""
    key, stamp = (id(weights[0]), name), [*map(_stamp, weights)]
    kept = _kept.get(key)
    if kept is None:
        weakref.finalize(weights[0], _kept.pop, key, None)
    if kept is None or kept[0] != stamp:
        kept = _kept[key] = stamp, build()
    value: Value = kept[1]
    return value


def _stamp(weight: Tensor) -> tuple[int, int, bytes]:
    """torch counts changes made in place, except through `.data`. A sample shows those."""
    values = weight.numpy(force=True).ravel(order="K")
    version = 0 if weight.is_inference() else weight._version
    return weight.data_ptr(), version, values[:: len(values) // _SAMPLED | 1].tobytes()
