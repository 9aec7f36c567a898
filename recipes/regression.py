"""Logistic regression on named features."""

from collections import Counter

import numpy as np

Example = tuple[list[str], bool, float]
"""The features that hold, the right answer, and the example's weight."""
_STEPS = 400


def regress(
    cases: list[Example], least: int, penalty: float, offsets: np.ndarray | float = 0.0
) -> dict[str, float]:
    """Minimise the log loss with an L2 penalty, by AdaGrad, for features seen `least` times."""
    counts = Counter(feature for features, _, _ in cases for feature in features)
    number = {name: k for k, name in enumerate(sorted(n for n in counts if counts[n] >= least))}
    pairs = [(row, number[f]) for row, case in enumerate(cases) for f in case[0] if f in number]
    rows, columns = np.array(pairs).T
    targets, shares = np.array([case[1:] for case in cases], dtype=float).T
    weights, squares = np.zeros(len(number)), np.full(len(number), 1e-8)
    for _ in range(_STEPS):
        scores = offsets + np.bincount(rows, weights[columns], len(cases))
        errors = shares * (1 / (1 + np.exp(-scores)) - targets)
        gradient = np.bincount(columns, errors[rows], len(number)) + penalty * weights
        squares += gradient**2
        weights -= 0.5 * gradient / np.sqrt(squares)
    return dict(zip(number, weights.tolist(), strict=True))
