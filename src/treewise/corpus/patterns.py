"""Tgrep patterns over trees, which `nltk.tgrep` parses and matches."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from treewise.core.errors import ConfigError, TreewiseError, quoted
from treewise.core.extras import require
from treewise.corpus.pattern_tokens import QUOTE_IT, checked_tokens, exact_name, for_nltk, refuse_at
from treewise.trees.tree import Tree

NAME = r"[^\W\d][\w.-]*"
"""What a pattern may be called."""
_NAMED = re.compile(rf"\s*({NAME})\s*=(.*)", re.DOTALL)


class TreePattern:
    """A compiled pattern, such as `NP < (SBAR < WHNP)`. A bad one raises `ConfigError`.

    It is matched against trees as they stand. It keeps no state, so threads may share it.
    """

    text: str
    names: frozenset[str]
    """The labels, tags and words that it spells in full, as a tree spells them."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise ConfigError(f"a pattern is text, not {type(text).__name__}")
        line = re.sub(r"[\t\r\n]", " ", text)
        tokens = checked_tokens(line)
        _compile(line)  # as it was typed, so that a fault has its true place
        self._holds = _compile(for_nltk(line))
        self._heads = _heads(tokens)
        self.text, self.names = text, frozenset(filter(None, map(exact_name, tokens)))

    def matches(self, tree: Tree) -> bool:
        """Return whether any node of the tree matches."""
        return any(True for _ in self.find(tree))

    def find(self, tree: Tree) -> Iterator[tuple[Tree, int]]:
        """Yield each matching node in pre-order, with the number of words before it.

        A word is given under its tag, and only once if the tag matches too.
        """
        from treewise.corpus.tgrep_nodes import tgrep_nodes

        heads, last = self._heads, None
        if heads and not any(n.label in heads or n.word in heads for n in tree.subtrees()):
            return
        with tgrep_nodes(tree) as nodes:
            try:
                for node in nodes:
                    if heads and node.label() not in heads:
                        continue
                    if (node or node.parent() is not last) and self._holds(node):
                        last = node
                        yield node.tree, node.start
            except TimeoutError:
                problem = f"a regular expression in {quoted(self.text)} takes too long to match"
                raise TreewiseError(problem) from None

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


def _heads(tokens: list[re.Match[str]]) -> frozenset[str]:
    """Return the names that a matching node may have, if the pattern begins with a list of them."""
    if any(token[0] == ";" for token in tokens):
        return frozenset()
    heads, tokens = set(), [token for token in tokens if not token["node_name"]]
    for k in range(0, len(tokens), 2):
        if not (name := exact_name(tokens[k])):
            return frozenset()
        heads.add(name)
        if k + 1 == len(tokens) or tokens[k + 1][0] != "|":
            break
    return frozenset(heads)


def _compile(line: str) -> Callable[[Any], object]:
    pyparsing = require("pyparsing", "nltk", "a tree pattern")
    tgrep = require("nltk.tgrep", "nltk", "a tree pattern")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # NLTK calls pyparsing by its older names
            holds: Callable[[Any], object] = tgrep.tgrep_compile(line)
    except pyparsing.ParseBaseException as error:
        hint = f"write a node, then links to other nodes, as in NP < DT !< PP; {QUOTE_IT}"
        refuse_at(line, error.loc, "it cannot be read from here on", hint)
    except RecursionError:
        raise ConfigError(f"the pattern {quoted(line)} is too long or too deeply nested") from None
    except (tgrep.TgrepException, ValueError, re.error) as error:
        raise ConfigError(f"the pattern {quoted(line)} cannot be used: {error}") from None
    return holds
