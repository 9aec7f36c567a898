"""Where the nodes of a top-down tree go, in whole units: terminal cells or pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

from treewise.drawing.diagram import Node


@dataclass(frozen=True, slots=True)
class Layout:
    """A phrase's row is its depth. Tags share the last row, so that words stand in one line."""

    centres: list[int]
    """[nodes] from the left edge."""
    rows: list[int]
    """[nodes] from the top."""
    width: int
    last_row: int


def lay_out(nodes: Sequence[Node], widths: Sequence[int], gap: int) -> Layout:
    """Give each subtree a strip of its own, so that nothing overlaps.

    Args:
        nodes: In pre-order.
        widths: [nodes] of each label, or of its word if that is wider.
        gap: Between neighbouring strips.
    """
    count = len(nodes)
    # Each node's reach to the left and right of its centre, and its offset from its parent's.
    left, right, offsets = [0] * count, [0] * count, [0] * count
    for k in reversed(range(count)):
        left[k], right[k] = widths[k] // 2, widths[k] - widths[k] // 2
        if children := nodes[k].children:
            edge = 0
            for child in children:
                offsets[child] = edge + left[child]
                edge = offsets[child] + right[child] + gap
            middle = (offsets[children[0]] + offsets[children[-1]]) // 2
            for child in children:
                offsets[child] -= middle
            left[k], right[k] = max(left[k], middle), max(right[k], edge - gap - middle)

    centres = [left[0]] * count
    for k, node in enumerate(nodes):
        for child in node.children:
            centres[child] = centres[k] + offsets[child]
    last_row = max(node.depth for node in nodes)
    rows = [node.depth if node.children else last_row for node in nodes]
    return Layout(centres, rows, left[0] + right[0], last_row)
