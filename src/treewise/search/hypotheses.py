"""The hypotheses of several beam searches, held in one array in order of search."""

from itertools import pairwise

import numpy as np

from treewise.core.arrays import Booleans, Floats, Integers, starts
from treewise.engine.pool import Pool
from treewise.transitions.rules import FIRST_NT

HYPOTHESIS = np.dtype(
    [
        ("search", np.int64),  # which of the searches it belongs to
        ("state", np.int64),
        ("log_prob", np.float64),
        ("before_word", np.float64),  # log_prob without the word's own probability
        ("opened", np.int64),  # NT actions since the last word
    ]
)


def successors(
    pool: Pool, live: np.ndarray, scores: Floats, chosen: Booleans, slots: Integers
) -> np.ndarray:
    """Take the `chosen` actions, [live, actions], with their `scores`. Slots are by search."""
    parents, actions = np.nonzero(chosen)
    new = live.take(parents)
    new["log_prob"] = scores[parents, actions]
    new["opened"] += actions >= FIRST_NT
    if len(new):
        new["state"] = pool.advance(new["state"], actions, slots[new["search"]])
    return new


def best_first(hypotheses: np.ndarray) -> np.ndarray:
    """Sort by search, and within each by falling probability."""
    return hypotheses.take(np.lexsort((-hypotheses["log_prob"], hypotheses["search"])))


def by_search(hypotheses: np.ndarray, searches: int) -> list[slice]:
    """Return the rows of each search."""
    bounds = np.searchsorted(hypotheses["search"], np.arange(searches + 1)).tolist()
    return [slice(start, end) for start, end in pairwise(bounds)]


def rank_within(groups: Integers) -> Integers:
    """Return each row's place in its group, given sorted group numbers."""
    result: Integers = np.arange(len(groups)) - starts(np.bincount(groups))[groups]
    return result


def among_best(scores: Floats, groups: Integers, count: int) -> np.ndarray:
    """Return which finite scores, [rows, columns], are among their group's `count` best."""
    best: np.ndarray = scores > -np.inf
    sizes = np.bincount(groups, best.sum(axis=1))
    for group in np.flatnonzero(sizes > count):
        rows = slice(*np.searchsorted(groups, [group, group + 1]))
        worst = np.partition(scores[rows][best[rows]], -count)[-count] if count else np.inf
        best[rows] = scores[rows] >= worst
    return best
