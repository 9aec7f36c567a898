"""The matcher. A pattern is a condition on a node, built from the few kinds here.

A condition is tried on a set of nodes at once. A link steps forward from that set, tries its own
condition on what it reaches, and steps back from what passes. So with no names or variables, each
part of a pattern is tried once in a tree. With them, it is tried once for each of their values.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from treewise.corpus.descriptions import Description, Expression, basic_category
from treewise.corpus.nodes import Nodes
from treewise.corpus.relations import Relation

Bindings = frozenset[tuple[str, int | str | None]]
"""The node that each name stands for, and the text of each variable."""
Found = dict[Bindings, set[int]]
"""The nodes that pass, by the bindings with which they do. No set is empty, or ever changed."""
Memory = dict[Any, Found]
"""What links have found so far in this tree."""

_NO_BINDINGS: Bindings = frozenset()


class Condition(ABC):
    @abstractmethod
    def match(self, nodes: Nodes, among: set[int], bound: Bindings, memory: Memory) -> Found: ...

    def select(self, nodes: Nodes, among: set[int]) -> set[int]:
        """Return the nodes that pass in any way."""
        return _passed(self.match(nodes, among, _NO_BINDINGS, {}))


def _passed(found: Found) -> set[int]:
    return set[int]().union(*found.values())


def _gathered(entries: Iterable[tuple[Bindings, set[int]]]) -> Found:
    found: Found = {}
    for bound, passed in entries:
        if passed:
            found.setdefault(bound, set()).update(passed)
    return found


def _only(bound: Bindings, names: frozenset[str]) -> Bindings:
    return frozenset(pair for pair in bound if pair[0] in names) if bound else bound


class Anything(Condition):
    def match(self, nodes: Nodes, among: set[int], bound: Bindings, memory: Memory) -> Found:
        return {bound: among}


class IsRoot(Condition):
    def match(self, nodes: Nodes, among: set[int], bound: Bindings, memory: Memory) -> Found:
        return {bound: {0}} if 0 in among else {}


@dataclass(frozen=True, slots=True)
class Fits(Condition):
    description: Description

    def match(self, nodes: Nodes, among: set[int], bound: Bindings, memory: Memory) -> Found:
        passed = self.description.select(nodes, among)
        return {bound: passed} if passed else {}


@dataclass(frozen=True, slots=True)
class Captures(Condition):
    """Gives a variable the text of a group, which must be any text that it already has."""

    expression: Expression
    group: int
    variable: str

    def match(self, nodes: Nodes, among: set[int], bound: Bindings, memory: Memory) -> Found:
        values, entries = dict(bound), []
        for node in among:
            groups = self.expression.groups(nodes.labels[node])
            text = (groups or self.expression.groups(nodes.aliases[node][0]))[self.group]
            if values.get(self.variable, text) == text:
                entries.append((bound | {(self.variable, text)}, {node}))
        return _gathered(entries)


@dataclass(frozen=True, slots=True)
class Named(Condition):
    """Gives the node a name. If some node has that name already, this must be it."""

    name: str

    def match(self, nodes: Nodes, among: set[int], bound: Bindings, memory: Memory) -> Found:
        named = dict(bound).get(self.name)
        return {bound | {(self.name, k)}: {k} for k in among if named in (None, k)}


@dataclass(frozen=True, slots=True)
class SameNode(Condition):
    name: str

    def match(self, nodes: Nodes, among: set[int], bound: Bindings, memory: Memory) -> Found:
        named = dict(bound).get(self.name)
        return {bound: {named}} if isinstance(named, int) and named in among else {}


@dataclass(frozen=True, slots=True)
class SameLabel(Condition):
    name: str
    basic: bool

    def match(self, nodes: Nodes, among: set[int], bound: Bindings, memory: Memory) -> Found:
        if not isinstance(named := dict(bound).get(self.name), int):
            return {}
        seen = basic_category if self.basic else str
        label = seen(nodes.labels[named])
        return _gathered([(bound, {k for k in among if seen(nodes.labels[k]) == label})])


@dataclass(frozen=True, slots=True)
class AllOf(Condition):
    parts: Sequence[tuple[Condition, frozenset[str]]]
    """Each with the names and variables that the pattern mentions after it. Others are dropped."""

    def match(self, nodes: Nodes, among: set[int], bound: Bindings, memory: Memory) -> Found:
        found = {bound: among}
        for part, needed in self.parts:
            found = _gathered(
                (_only(after, needed), passed)
                for before, candidates in found.items()
                for after, passed in part.match(nodes, candidates, before, memory).items()
            )
            if not found:
                break
        return found


@dataclass(frozen=True, slots=True)
class AnyOf(Condition):
    parts: Sequence[Condition]

    def match(self, nodes: Nodes, among: set[int], bound: Bindings, memory: Memory) -> Found:
        each = [part.match(nodes, among, bound, memory) for part in self.parts]
        return _gathered(entry for found in each for entry in found.items())


@dataclass(frozen=True, slots=True)
class Not(Condition):
    part: Condition

    def match(self, nodes: Nodes, among: set[int], bound: Bindings, memory: Memory) -> Found:
        failed = among - _passed(self.part.match(nodes, among, bound, memory))
        return {bound: failed} if failed else {}


@dataclass(frozen=True, slots=True)
class Maybe(Condition):
    """Every node passes, but those that pass `part` do so with its bindings."""

    part: Condition

    def match(self, nodes: Nodes, among: set[int], bound: Bindings, memory: Memory) -> Found:
        found = self.part.match(nodes, among, bound, memory)
        return _gathered([*found.items(), (bound, among - _passed(found))])


@dataclass(frozen=True, slots=True, eq=False)
class Link(Condition):
    """Some node that is so related to this one passes `target`."""

    relation: Relation
    target: Condition
    mentions: frozenset[str]
    """The names and variables in `target`."""

    def match(self, nodes: Nodes, among: set[int], bound: Bindings, memory: Memory) -> Found:
        if not bound:
            return self._follow(nodes, among, bound, memory)
        # Remembered, or a chain of named nodes would be followed anew for each earlier choice.
        own = _only(bound, self.mentions)
        if (key := (self, own, frozenset(among))) not in memory:
            memory[key] = self._follow(nodes, among, own, memory)
        return {(bound - own) | after: passed for after, passed in memory[key].items()}

    def _follow(self, nodes: Nodes, among: set[int], bound: Bindings, memory: Memory) -> Found:
        if not (reached := self.relation.forward(nodes, among)):
            return {}
        found = self.target.match(nodes, reached, bound, memory)
        if len(among) == 1:
            return dict.fromkeys(found, among)
        return {after: self.relation.back(nodes, passed) & among for after, passed in found.items()}
