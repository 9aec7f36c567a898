"""What every transition system shares: numbered actions, and the trees that they build."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import ClassVar, TypeVar

import numpy as np

from treewise.core.arrays import Booleans
from treewise.core.errors import TreewiseError
from treewise.core.escapes import escape
from treewise.transitions.rules import FIRST_NT, REDUCE, SHIFT, Numbers, State, legal_kinds
from treewise.trees.tree import TOP, Tree

Item = TypeVar("Item")


def under_top(tree: Tree) -> Tree:
    """Return a tree as models see it, with exactly one TOP at the root."""
    return tree if tree.children and tree.label == TOP else Tree(TOP, [tree])


class TransitionSystem(ABC):
    """A way to build any tree by SHIFT, REDUCE and NT actions, over a set of phrase labels.

    TOP is open before the first action and has no action of its own, so a sequence ends with the
    REDUCE that closes it.

    Args:
        max_open: The most phrases open at once, TOP included.
        max_unary: The most one-child phrases directly over one another, in a system that could
            otherwise add them for ever.
    """

    name: ClassVar[str]
    opens_late: ClassVar[bool]
    """Whether a phrase is opened after its first child, rather than before it."""

    def __init__(self, labels: Sequence[str], max_open: int, max_unary: int) -> None:
        self.labels, self.max_open, self.max_unary = tuple(labels), max_open, max_unary
        self.count = FIRST_NT + len(self.labels)
        self._opening = {label: FIRST_NT + k for k, label in enumerate(self.labels)}

    # What each system defines.

    @staticmethod
    @abstractmethod
    def oracle(tree: Tree) -> Iterator[Tree | None]:
        """Yield what each action builds: a word for SHIFT, a phrase for NT, None for REDUCE."""

    @abstractmethod
    def marks_left_corner(self, state: State) -> Numbers:
        """Return whether reaching `state` shows that a phrase's first child has just ended.

        It is true once for each phrase of a tree, TOP excepted.
        """

    @property
    def limits(self) -> tuple[bool, int, int]:
        return self.opens_late, self.max_open, self.max_unary

    def legal(self, state: State, words_remain: Booleans | None) -> Booleans:
        """Return which actions are legal in each of many states, [states, actions].

        A parser passes whether words remain. A generator passes None.
        """
        go_on, end = (True, True) if words_remain is None else (words_remain, ~words_remain)
        may_shift, may_reduce, may_open = legal_kinds(self.limits, state, go_on, end)
        legal = np.empty((len(state.open), self.count), dtype=bool)
        legal[:, SHIFT], legal[:, REDUCE] = may_shift, may_reduce
        legal[:, FIRST_NT:] = may_open[:, None]
        return legal

    # Between trees and action sequences.

    def encode(self, tree: Tree) -> list[int] | None:
        """Return a tree's actions, or None if it has an unknown label or breaks a limit."""
        actions = self.encode_without_limits(tree)
        return None if actions is None or self.broken_limit(actions) else actions

    def encode_without_limits(self, tree: Tree) -> list[int] | None:
        """Return a tree's actions, or None if it has an unknown label."""
        try:
            actions = [
                REDUCE if node is None else SHIFT if node.word else self._opening[node.label]
                for child in under_top(tree).children
                for node in self.oracle(child)
            ]
        except KeyError:
            return None
        return [*actions, REDUCE]

    def broken_limit(self, actions: Sequence[int]) -> str:
        """Name a limit that a sequence breaks, or return ''."""
        open_phrases = 1
        for action in actions:
            if action == REDUCE:
                open_phrases -= 1
            elif action != SHIFT and (open_phrases := open_phrases + 1) > self.max_open:
                return f"over {self.max_open} open phrases (see --max-open)"
        return ""

    def translate(self, actions: Sequence[int], other: "TransitionSystem") -> Sequence[int] | None:
        """Return the same tree in `other`'s actions, or None if `other` cannot build it."""
        same_actions = self.name == other.name and self.labels == other.labels
        if same_actions and self.max_open <= other.max_open and self.max_unary <= other.max_unary:
            return actions
        blanks = ["_"] * len(actions)
        return other.encode(self.decode(actions, blanks, blanks))

    def decode(self, actions: Iterable[int], words: Sequence[str], tags: Sequence[str]) -> Tree:
        """Return the tree that complete actions build. A TOP with one child is dropped."""
        unfinished, root = self._replay(actions, map(Tree, tags, words), Tree)
        if unfinished:
            raise TreewiseError("the actions end before the tree is closed")
        return root[0].children[0] if len(root[0].children) == 1 else root[0]

    def show_partial(self, actions: Iterable[int], words: Sequence[str]) -> str:
        """Write an unfinished, untagged tree, leaving its open phrases unclosed."""

        def begun(label: str, children: list[str]) -> str:
            return " ".join([f"({label}", *children])

        unfinished, _ = self._replay(actions, map(escape, words), lambda *x: begun(*x) + ")")
        return " ".join(begun(*phrase) for phrase in unfinished)

    def _replay(
        self,
        actions: Iterable[int],
        leaves: Iterator[Item],
        build: Callable[[str, list[Item]], Item],
    ) -> tuple[list[tuple[str, list[Item]]], list[Item]]:
        """Return the phrases left open, each with its children so far; and TOP if it closed."""
        root: list[Item] = []
        phrases: list[tuple[str, list[Item]]] = [("", root), (TOP, [])]
        for action in actions:
            if action == SHIFT:
                phrases[-1][1].append(next(leaves))
            elif action == REDUCE:
                phrase = build(*phrases.pop())
                phrases[-1][1].append(phrase)
            else:
                children = [phrases[-1][1].pop()] if self.opens_late else []
                phrases.append((self.labels[action - FIRST_NT], children))
        return phrases[1:], root
