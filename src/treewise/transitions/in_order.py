"""In-order transitions (Liu and Zhang 2017; "left-corner" in Yoshida, Noji and Oseki 2021).

A phrase is its first child, then NT(X), then its other children, then REDUCE:

    (S (NP it) (VP rains))    SHIFT NT(NP) REDUCE NT(S) SHIFT NT(VP) REDUCE REDUCE
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from treewise.transitions.base import TransitionSystem
from treewise.transitions.rules import FIRST_NT, REDUCE, Numbers, State
from treewise.trees.tree import Tree


class InOrder(TransitionSystem):
    """NT, REDUCE, NT, REDUCE, ... could go on for ever, so `max_unary` limits such chains."""

    name = "in-order"
    opens_late = True

    @staticmethod
    def oracle(tree: Tree) -> Iterator[Tree | None]:
        waiting: list[tuple[Tree | None, bool]] = [(tree, False)]  # with whether its turn has come
        while waiting:
            node, due = waiting.pop()
            if due or node is None or not node.children:
                yield node
            else:
                waiting.append((None, True))
                waiting += [(child, False) for child in node.children[:0:-1]]
                waiting += (node, True), (node.children[0], False)

    def marks_left_corner(self, state: State) -> Numbers:
        return state.action >= FIRST_NT

    def broken_limit(self, actions: Sequence[int]) -> str:
        unary = 0
        for before, action in pairwise(actions):
            if action < FIRST_NT:
                unary = unary + 1 if action == REDUCE and before >= FIRST_NT else 0
                if unary > self.max_unary:
                    return f"over {self.max_unary} one-child phrases in a chain (see --max-unary)"
        return super().broken_limit(actions)
