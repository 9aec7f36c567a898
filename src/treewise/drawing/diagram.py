"""What a picture shows, whatever its format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from treewise.core.escapes import unescape
from treewise.drawing.characters import printable
from treewise.drawing.colours import Colour


class TreeLike(Protocol):
    """What a picture needs of a `Tree`, which imports this package to draw itself in a notebook."""

    @property
    def label(self) -> str: ...

    @property
    def word(self) -> str | None: ...

    @property
    def children(self) -> Sequence["TreeLike"]: ...

    def walk(self) -> Iterator["TreeLike | None"]: ...


@dataclass(frozen=True, slots=True)
class Swatch:
    """One class in a picture's key."""

    label: str
    """As trees spell it."""
    name: str
    """As people read it."""
    colour: Colour


@dataclass(slots=True)
class Node:
    """A phrase or a tagged word. Its text is printable."""

    label: str
    word: str | None
    depth: int
    colour: Colour | None
    children: list[int] = field(default_factory=list)
    differs: bool = False
    """Whether the tree that it is compared with lacks it."""
    matched: bool = False
    """Whether a pattern found it. Only SVG shows this."""
    note: str = ""
    """Shown when the pointer rests on it."""

    @property
    def marked_label(self) -> str:
        """The label in plain text, between stars if it differs."""
        return f"*{self.label}*" if self.differs else self.label


@dataclass(frozen=True, slots=True)
class Diagram:
    """A tree's nodes in pre-order, under a heading that may be empty."""

    nodes: list[Node]
    heading: str

    @staticmethod
    def of(tree: TreeLike, key: Sequence[Swatch] = (), heading: str = "") -> "Diagram":
        colours = {swatch.label: swatch.colour for swatch in key}
        nodes: list[Node] = []
        opened: list[Node] = []
        for item in tree.walk():
            if item is None:
                opened.pop()
                continue
            if opened:
                opened[-1].children.append(len(nodes))
            word = None if item.word is None else printable(unescape(item.word))
            nodes.append(Node(printable(item.label), word, len(opened), colours.get(item.label)))
            if word is None:
                opened.append(nodes[-1])
        return Diagram(nodes, printable(heading))

    def add_probabilities(self, probabilities: Sequence[float | None]) -> None:
        """Write a percentage after each phrase's label, in pre-order, where there is one."""
        phrases = (node for node in self.nodes if node.children)
        for node, probability in zip(phrases, probabilities, strict=False):
            if probability is not None:
                node.label += f" {probability:.0%}"


def informative(key: Sequence[Swatch]) -> list[Swatch]:
    """Return the key in printable text, or none if the labels in the tree already say it all."""
    if all(swatch.name == swatch.label for swatch in key):
        return []
    return [Swatch(printable(s.label), printable(s.name), s.colour) for s in key]
