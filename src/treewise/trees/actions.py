"""A tree as its top-down action sequence, and back. This needs no network."""

from collections.abc import Iterable, Sequence

from treewise.core.errors import TreewiseError
from treewise.trees.tree import TOP, Tree, escape

SHIFT, REDUCE, FIRST_NT = 0, 1, 2
"""Action numbers. SHIFT is GEN in a generator; FIRST_NT + k opens the label numbered k."""


def action_names(tree: Tree, *, generative: bool = False) -> list[str]:
    """Return a tree's pre-order walk: NT(X), SHIFT (or GEN(word)) and REDUCE."""
    names = []
    for node in tree.walk():
        if node is None:
            names.append("REDUCE")
        elif node.word is None:
            names.append(f"NT({node.label})")
        else:
            names.append(f"GEN({node.word})" if generative else "SHIFT")
    return names


def under_top(tree: Tree) -> Tree:
    """Return a tree as models see it, with exactly one TOP at the root."""
    return tree if tree.children and tree.label == TOP else Tree(TOP, [tree])


class Transitions:
    """Numbered actions over a set of phrase labels.

    TOP is open before the first action and has no action of its own, so a sequence ends with the
    REDUCE that closes it. `max_open` limits the phrases open at once, TOP included.
    """

    def __init__(self, labels: Sequence[str], max_open: int) -> None:
        self.labels, self.max_open = tuple(labels), max_open
        self.count = FIRST_NT + len(self.labels)
        self._opening = {label: FIRST_NT + k for k, label in enumerate(self.labels)}

    def encode(self, tree: Tree) -> list[int] | None:
        """Return a tree's actions, or None if it has an unknown label or is too deep."""
        actions, depth = [], 1
        walk = under_top(tree).walk()
        next(walk)
        for node in walk:
            if node is None:
                actions.append(REDUCE)
                depth -= 1
            elif node.word is not None:
                actions.append(SHIFT)
            elif node.label in self._opening and depth < self.max_open:
                actions.append(self._opening[node.label])
                depth += 1
            else:
                return None
        return actions

    def translate(self, actions: Sequence[int], other: "Transitions") -> Sequence[int] | None:
        """Return the same tree in `other`'s actions, or None if `other` cannot build it."""
        if self.labels == other.labels and self.max_open <= other.max_open:
            return actions
        blanks = ["_"] * len(actions)
        return other.encode(self.decode(actions, blanks, blanks))

    def decode(self, actions: Iterable[int], words: Sequence[str], tags: Sequence[str]) -> Tree:
        """Return the tree that complete actions build. A TOP with one child is dropped."""
        phrases: list[tuple[str, list[Tree]]] = [(TOP, [])]
        leaves = map(Tree, tags, words)
        for action in actions:
            if action == SHIFT:
                phrases[-1][1].append(next(leaves))
            elif action == REDUCE:
                phrase = Tree(*phrases.pop())
                if not phrases:
                    return phrase.children[0] if len(phrase.children) == 1 else phrase
                phrases[-1][1].append(phrase)
            else:
                phrases.append((self.labels[action - FIRST_NT], []))
        raise TreewiseError("the actions end before the tree is closed")

    def show_partial(self, actions: Iterable[int], words: Sequence[str]) -> str:
        """Write an unfinished, untagged tree, leaving its open phrases unclosed."""
        pieces, remaining = [f"({TOP}"], iter(words)
        for action in actions:
            if action == SHIFT:
                pieces.append(" " + escape(next(remaining)))
            else:
                pieces.append(")" if action == REDUCE else " (" + self.labels[action - FIRST_NT])
        return "".join(pieces)
