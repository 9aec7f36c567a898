"""Types of NumPy arrays, and sums over them that every layer needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Booleans = NDArray[np.bool_]


def starts(lengths: Integers) -> Integers:
    """Return where each of several sequences begins when they lie end to end."""
    result: Integers = np.cumsum(lengths) - lengths
    return result


def log_sum(log_probs: Floats) -> float:
    return float(np.logaddexp.reduce(log_probs))


def entropy_of(probs: Floats) -> float:
    """Return a distribution's entropy, in nats."""
    return max(0.0, float(-(probs * np.log(np.maximum(probs, 1e-30))).sum()))


def sum_by(groups: Integers, values: Floats, count: int = 0) -> Floats:
    """Return the total of the values in each numbered group, for at least `count` groups."""
    return np.asarray(np.bincount(groups, values, count), dtype=np.float64)
