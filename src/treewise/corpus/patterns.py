"""Tregex patterns over trees."""

from collections.abc import Iterable
from typing import Any

import regex

from treewise.core.errors import ConfigError, quoted
from treewise.corpus.annotations import names_function_tag, names_trace
from treewise.corpus.descriptions import Description, Name
from treewise.corpus.nodes import Nodes

NAME = r"[^\W\d][\w.-]*"
"""What a pattern may be called."""
NO_HEAD_RULES = "the rules for heads (<#, >#) are for the Penn Treebank's English"
HEADS_HINT = "name the child or its place instead, as in IP < VP or NP <- NN"
_NAMED = regex.compile(rf"\s*({NAME})\s*=(.*)", regex.DOTALL)


class TreePattern:
    """A compiled pattern, such as `NP < (SBAR < WHNP)`. A bad one raises `ConfigError`.

    Threads may share it.
    """

    text: str
    descriptions: list[Description]
    """Its names and regular expressions."""
    needs_function_tags: bool
    needs_heads: bool

    def __init__(self, text: str) -> None:
        from treewise.corpus.syntax import PatternReader  # most commands need no lark

        if not isinstance(text, str):
            raise ConfigError(f"a pattern is text, not {type(text).__name__}")
        reader = PatternReader(text)
        self.text, self.descriptions, self._condition = text, reader.descriptions, reader.condition
        self.needs_function_tags = any(map(names_function_tag, self.descriptions))
        self.needs_heads = reader.needs_heads
        names = [own for own in self.descriptions if isinstance(own, Name)]
        self._marks = {n.text for n in names if n.in_quotes or n.text in ("-LRB-", "-RRB-")}

    def find(self, nodes: Nodes) -> list[int]:
        """Return the nodes that match, in pre-order.

        A name such as "," or -LRB-, which is both a word and its tag, finds only the tag.
        """
        found = self._condition.select(nodes, set(range(len(nodes))))
        if self._marks:
            both = ((k, nodes.trees[k]) for k in found.intersection(nodes.words) if k - 1 in found)
            found -= {k for k, leaf in both if leaf.word == leaf.label in self._marks}
        return sorted(found)

    def refuse_traces(self) -> None:
        """Refuse a pattern that needs what no parser or generator gives."""
        for description in filter(names_trace, self.descriptions):
            raise ConfigError(
                f"{description} asks for a trace or an index, and parsed text has none\n"
                "hint: search a treebank, or say what the gap leaves missing, as in S !< NP; for "
                'any node write __, and for an asterisk in the text, "*"'
            )

    def __repr__(self) -> str:
        return f"TreePattern({self.text!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return TreePattern, (self.text,)


def split_named(option: str, arguments: Iterable[str]) -> dict[str, str]:
    """Return the patterns of a flag's NAME=PATTERN arguments, by name and not yet compiled."""
    patterns: dict[str, str] = {}
    for argument in arguments:
        if not (found := _NAMED.fullmatch(argument)):
            raise ConfigError(
                f"{option} is {quoted(argument)}; write NAME=PATTERN, as in 'relatives=NP < SBAR'"
            )
        if found[1] in patterns:
            raise ConfigError(f"{option} gives the name {found[1]} twice")
        patterns[found[1]] = found[2]
    return patterns
