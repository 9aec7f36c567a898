"""The immutable syntax tree."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from treewise.core.errors import InputError, TreewiseError, quoted
from treewise.core.escapes import escape
from treewise.drawing.notebook import tree_svg
from treewise.trees.brackets import parse_brackets

Result = TypeVar("Result")

TOP = "TOP"
FAILED_LABEL, FAILED_TAG = "X", "XX"
"""What the flat tree of a failed parse is made of."""
_SPACE = re.compile(r"[ \t\n\r\f\v]")
_SPACE_OR_BRACKET = re.compile(r"[ \t\n\r\f\v()]")
_set = object.__setattr__


class Tree:
    """A phrase, `Tree("NP", [children])`, or a tagged word, `Tree("NN", "dog")`.

    Trees are immutable and hashable, and may be of any depth. Round brackets in a word are
    stored as -LRB- and -RRB-, so that `str(tree)` can always be read again.
    """

    __slots__ = ("children", "label", "word")

    label: str
    """The phrase label, or the tag of a word."""
    children: tuple[Tree, ...]
    """Empty for a word."""
    word: str | None
    """None for a phrase."""

    def __init__(self, label: str, content: str | Iterable[Tree]) -> None:
        if _SPACE_OR_BRACKET.search(label):
            raise TreewiseError(f"the label {quoted(label)} holds a space or a bracket")
        if isinstance(content, str):
            if not content or not label or _SPACE.search(content):
                raise TreewiseError(f"{quoted(content)} must be one word, and have a tag")
            word, children = escape(content), ()
        else:
            word, children = None, tuple(content)  # type: ignore[assignment]
            if not children:
                raise TreewiseError(f"the phrase {quoted(label)} has no children")
            for child in children:
                if not isinstance(child, Tree):
                    raise TreewiseError(f"each child of {quoted(label)} must be a Tree(tag, word)")
        _set(self, "label", label)
        _set(self, "children", children)
        _set(self, "word", word)

    @staticmethod
    def from_string(text: str) -> Tree:
        """Read exactly one bracketed tree, as it stands (not put in normal form)."""
        trees = [tree for _, tree in parse_lines(text.split("\n"), "<string>")]
        if len(trees) != 1:
            raise InputError("<string>", None, f"expected one tree, found {len(trees)}")
        return trees[0]

    def subtrees(self) -> Iterator[Tree]:
        """Yield every node in pre-order, this one and tagged words included."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(node.children[::-1])

    def walk(self) -> Iterator[Tree | None]:
        """Yield every node in pre-order, and None wherever a phrase closes."""
        waiting: list[Tree | None] = [self]
        while waiting:
            node = waiting.pop()
            yield node
            if node is not None and node.children:
                waiting.append(None)
                waiting.extend(node.children[::-1])

    def fold(self, combine: Callable[[Tree, Sequence[Result]], Result]) -> Result:
        """Compute `combine(node, its children's results)` bottom-up; return the root's result."""
        phrases: list[Tree] = []
        results: list[list[Result]] = [[]]
        for node in self.walk():
            if node is None:
                children = results.pop()
                results[-1].append(combine(phrases.pop(), children))
            elif node.word is None:
                phrases.append(node)
                results.append([])
            else:
                results[-1].append(combine(node, ()))
        return results[0][0]

    def leaves(self) -> list[str]:
        """Return the words, left to right."""
        return [node.word for node in self.subtrees() if node.word is not None]

    def tags(self) -> list[str]:
        """Return the tag of each word."""
        return [node.label for node in self.subtrees() if node.word is not None]

    def spans(self) -> list[tuple[str, int, int]]:
        """Return (label, start, end) for each phrase, children first. Spans are half-open."""
        opened: list[tuple[str, int]] = []
        spans, position = [], 0
        for node in self.walk():
            if node is None:
                label, start = opened.pop()
                spans.append((label, start, position))
            elif node.word is None:
                opened.append((node.label, position))
            else:
                position += 1
        return spans

    def depth(self) -> int:
        """Return the most phrases that are open over any one word."""
        return self.fold(lambda _, depths: max(depths, default=-1) + 1)

    def __str__(self) -> str:
        pieces = []
        for node in self.walk():
            if node is None:
                pieces.append(")")
            elif node.word is None:
                pieces.append(f" ({node.label}")
            else:
                pieces.append(f" ({node.label} {node.word})")
        return "".join(pieces)[1:]

    def __repr__(self) -> str:
        return f"Tree.from_string({str(self)!r})"

    def _repr_svg_(self) -> str:
        return tree_svg(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree.from_string, (str(self),)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Tree is immutable; build a new one")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("a Tree is immutable; build a new one")


_leaf = lru_cache(maxsize=1 << 15)(Tree)  # trees are immutable, so a treebank can share its words


def parse_lines(
    lines: Iterable[str], source: str, on_error: Callable[[InputError], None] | None = None
) -> Iterator[tuple[int, Tree]]:
    """Yield (first line, tree) for every tree. `parse_brackets` says what `on_error` does."""
    return parse_brackets(lines, source, _leaf, Tree, on_error)
