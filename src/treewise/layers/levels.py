"""The level scheduler: nodes that do not depend on each other are computed together."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from treewise.core.arrays import Integers, starts


@dataclass(frozen=True, slots=True)
class Schedule:
    """An order of nodes in which each level is one contiguous slice."""

    order: Integers
    """[nodes] the node in each row."""
    row: Integers
    """[nodes] the row of each node."""
    levels: list[slice]
    """The rows of each level, lowest first. A level may be empty."""


def schedule(level: Integers, count: int = 0) -> Schedule:
    """Sort nodes by `level`, which must exceed that of every node they read.

    The result has at least `count` levels, so that several schedules can be walked in step.
    """
    order = np.argsort(level, kind="stable")
    row = np.empty_like(order)
    row[order] = np.arange(len(order))
    bounds = [0, *np.cumsum(np.bincount(level, minlength=count)).tolist()]
    return Schedule(order, row, [slice(start, end) for start, end in pairwise(bounds)])


@dataclass(frozen=True, slots=True)
class Forest:
    """Nodes that each continue one parent's state, scheduled by depth."""

    schedule: Schedule
    parents: Integers
    """[nodes] in schedule order: 1 + the parent's row, or 0 for a root."""


def forest(parent: Integers, depth: Integers, count: int = 0) -> Forest:
    """Schedule nodes, given each one's parent (-1 for a root) and depth."""
    plan = schedule(depth, count)
    parents = parent[plan.order]
    return Forest(plan, np.where(parents < 0, 0, plan.row[parents] + 1))


def chains(lengths: Integers, *, backward: bool = False) -> Forest:
    """Schedule sequences that lie end to end, each read forwards or backwards."""
    nodes = np.arange(lengths.sum())
    if backward:
        depth = np.repeat(np.cumsum(lengths) - 1, lengths) - nodes
    else:
        depth = nodes - np.repeat(starts(lengths), lengths)
    return forest(np.where(depth == 0, -1, nodes + (1 if backward else -1)), depth)
