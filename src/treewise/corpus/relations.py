"""The relations between nodes that a pattern's links name.

A step takes a set of nodes to all those that are so related to any of them. Working on whole sets,
a link takes time in proportion to the size of the tree, however many nodes it starts from.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from treewise.corpus.nodes import Nodes
from treewise.trees.heads import collins_head_index

Step = Callable[[Nodes, set[int]], set[int]]


class Relation(NamedTuple):
    """In `A link B`, `forward` leads from A to B, and `back` from B to A."""

    forward: Step
    back: Step

    def reversed(self) -> "Relation":
        return Relation(self.back, self.forward)

    def repeated(self, through: Step | None = None) -> "Relation":
        """Return the relation taken once or more, passing only nodes that `through` keeps."""
        return Relation(_repeated(self.forward, through), _repeated(self.back, through))


def _repeated(step: Step, through: Step | None = None) -> Step:
    def reach(nodes: Nodes, sources: set[int]) -> set[int]:
        reached = set[int]()
        while new := step(nodes, sources) - reached:
            reached |= new
            sources = through(nodes, new) if through else new
        return reached

    return reach


def _same(nodes: Nodes, sources: set[int]) -> set[int]:
    return sources


def _either(first: Step, second: Step) -> Step:
    return lambda nodes, sources: first(nodes, sources) | second(nodes, sources)


def _children(nodes: Nodes, sources: set[int]) -> set[int]:
    return {child for node in sources for child in nodes.children(node)}


def _parents(nodes: Nodes, sources: set[int]) -> set[int]:
    return {nodes.parents[node] for node in sources if node}


def _descendants(nodes: Nodes, sources: set[int]) -> set[int]:
    found, end = set[int](), 0
    for node in sorted(sources):
        if node >= end:
            end = nodes.ends[node]
            found.update(range(node + 1, end))
    return found


_ancestors = _repeated(_parents)


def _one_below(choose: Callable[[Nodes, int], list[int]], above: Step = _parents) -> Relation:
    """Relate a node to the one, if any, that is chosen for it. `above` finds who may choose it."""

    def forward(nodes: Nodes, sources: set[int]) -> set[int]:
        return {chosen for node in sources for chosen in choose(nodes, node)}

    def back(nodes: Nodes, sources: set[int]) -> set[int]:
        return {n for n in above(nodes, sources) if not sources.isdisjoint(choose(nodes, n))}

    return Relation(forward, back)


def nth_child(number: int) -> Relation:
    """Count from 1, or backwards from -1."""
    place = slice(number - 1, number) if number > 0 else slice(number, number + 1 or None)
    return _one_below(lambda nodes, node: nodes.children(node)[place])


def _nth_word(number: int) -> Relation:
    def choose(nodes: Nodes, node: int) -> list[int]:
        start, end = nodes.span(node)
        place = start + number - 1 if number > 0 else end + number
        return [nodes.words[place]] if start <= place < end else []

    return _one_below(choose, _either(_same, _ancestors))


def _only_child(nodes: Nodes, node: int) -> list[int]:
    children = nodes.children(node)
    return children if len(children) == 1 else []


def _head(nodes: Nodes, node: int) -> list[int]:
    if len(children := nodes.children(node)) < 2:
        return children
    return [children[collins_head_index(nodes.labels[node], [nodes.labels[k] for k in children])]]


def _later_sisters(nodes: Nodes, sources: set[int]) -> set[int]:
    first = {nodes.parents[node]: node for node in sorted(sources, reverse=True) if node}
    return {k for parent, node in first.items() for k in nodes.children(parent) if k > node}


def _earlier_sisters(nodes: Nodes, sources: set[int]) -> set[int]:
    last = {nodes.parents[node]: node for node in sorted(sources) if node}
    return {k for parent, node in last.items() for k in nodes.children(parent) if k < node}


def _next_sisters(nodes: Nodes, sources: set[int]) -> set[int]:
    ends, parents = nodes.ends, nodes.parents
    return {ends[node] for node in sources if node and ends[node] < ends[parents[node]]}


def _previous_sisters(nodes: Nodes, sources: set[int]) -> set[int]:
    return {k for k in _earlier_sisters(nodes, sources) if nodes.ends[k] in sources}


def _later(nodes: Nodes, sources: set[int]) -> set[int]:
    return set(range(min((nodes.ends[node] for node in sources), default=len(nodes)), len(nodes)))


def _earlier(nodes: Nodes, sources: set[int]) -> set[int]:
    last, ends = max(sources, default=0), nodes.ends
    return {node for node in range(last) if ends[node] <= last}


_CHILD = Relation(_children, _parents)
_LEFTMOST, _RIGHTMOST = nth_child(1).repeated(), nth_child(-1).repeated()


def _next(nodes: Nodes, sources: set[int]) -> set[int]:
    highest = {nodes.ends[node] for node in sources} - {len(nodes)}
    return highest | _LEFTMOST.forward(nodes, highest)


def _previous(nodes: Nodes, sources: set[int]) -> set[int]:
    highest = _previous_sisters(nodes, sources | _LEFTMOST.back(nodes, sources))
    return highest | _RIGHTMOST.forward(nodes, highest)


_SISTERS = _either(_later_sisters, _earlier_sisters)
_PAIRS = {
    ("<", ">"): _CHILD,
    ("<<", ">>"): Relation(_descendants, _ancestors),
    ("<,", ">,"): nth_child(1),
    ("<- <`", ">- >`"): nth_child(-1),
    ("<<,", ">>,"): _LEFTMOST,
    ("<<- <<`", ">>- >>`"): _RIGHTMOST,
    ("<:", ">:"): _one_below(_only_child),
    ("<<:", ">>:"): _one_below(_only_child).repeated(),
    ("<#", ">#"): _one_below(_head),
    ("<<#", ">>#"): _one_below(_head).repeated(),
    (".", ","): Relation(_next, _previous),
    ("..", ",,"): Relation(_later, _earlier),
    ("$+ $.", "$- $,"): Relation(_next_sisters, _previous_sisters),
    ("$++ $..", "$-- $,,"): Relation(_later_sisters, _earlier_sisters),
    ("$ %", ""): Relation(_SISTERS, _SISTERS),
    ("==", ""): Relation(_same, _same),
    ("<=", ""): Relation(_either(_same, _children), _either(_same, _parents)),
    ("<<<", ""): Relation(
        lambda nodes, sources: _descendants(nodes, sources).intersection(nodes.words),
        lambda nodes, sources: _ancestors(nodes, sources.intersection(nodes.words)),
    ),
}
RELATIONS = {
    symbol: relation
    for symbols, forward in _PAIRS.items()
    for spellings, relation in zip(symbols, (forward, forward.reversed()), strict=True)
    for symbol in spellings.split()
}
_NUMBERED = re.compile(r"(<|>|<<<)(-?[1-9][0-9]{0,8})")


def _all(nodes: Nodes, sources: set[int]) -> set[int]:
    return set(range(len(nodes))) if sources else set()


ANYWHERE = Relation(_all, _all)


def find_relation(symbol: str) -> Relation | None:
    """Return what a link such as `<<` or `<-2` stands for."""
    if not (numbered := _NUMBERED.fullmatch(symbol)):
        return RELATIONS.get(symbol)
    relation = (_nth_word if numbered[1] == "<<<" else nth_child)(int(numbered[2]))
    return relation.reversed() if numbered[1] == ">" else relation
