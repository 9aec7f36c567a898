"""Top-down transitions (Dyer, Kuncoro, Ballesteros and Smith 2016).

A phrase is NT(X), then its children, then REDUCE:

    (S (NP it) (VP rains))    NT(S) NT(NP) SHIFT REDUCE NT(VP) SHIFT REDUCE REDUCE
"""

from collections.abc import Iterator

from treewise.transitions.base import TransitionSystem
from treewise.transitions.rules import Numbers, State
from treewise.trees.tree import Tree


class TopDown(TransitionSystem):
    """`max_open` already bounds chains of one-child phrases, so `max_unary` has no effect."""

    name = "top-down"
    opens_late = False

    @staticmethod
    def oracle(tree: Tree) -> Iterator[Tree | None]:
        return tree.walk()

    def marks_left_corner(self, state: State) -> Numbers:
        return (state.below == state.opener) & (state.open > 1)
