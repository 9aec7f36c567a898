"""Searching a corpus for a pattern."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from treewise.core.controls import spell_out
from treewise.core.errors import ConfigError, InputError, TreewiseError, quoted
from treewise.core.escapes import unescape
from treewise.corpus.patterns import TreePattern
from treewise.corpus.sources import Searchable, corpus_trees, numbered
from treewise.trees.normal import category
from treewise.trees.reader import LocatedTree
from treewise.trees.tree import TOP, Tree

log = logging.getLogger("treewise")

MATCH_COLUMNS = (
    *("source", "line", "id", "sentence", "start", "end"),
    *("label", "left", "match", "right", "brackets"),
)
_NOT_IN_NORMAL_FORM = ("-NONE-", "CODE", "ID", "ROOT", TOP)
_APOSTROPHES = str.maketrans("'’", "’'")


@dataclass(frozen=True, slots=True, kw_only=True)
class TreeMatch:
    """A node that a pattern matched."""

    node: Tree
    """The phrase, or the word under its tag."""
    tree: Tree
    """The whole sentence."""
    start: int
    end: int
    """The node's words are `tree.leaves()[start:end]`."""
    source: str
    line: int
    """The line on which the sentence starts, or its place in a list, from 1."""
    id: str | None
    """The text of the tree's ID node."""
    sentence: int
    """The tree's number in its file, from 1."""

    def rows(self) -> list[dict[str, Any]]:
        """Return its one row of a table: its place, its words in context, and its brackets."""
        words = [unescape(word) for word in self.tree.leaves()]
        parts = words[: self.start], words[self.start : self.end], words[self.end :]
        place = self.source, self.line, self.id, self.sentence, self.start, self.end
        cells = *place, self.node.label, *map(" ".join, parts), str(self.node)
        return [dict(zip(MATCH_COLUMNS, cells, strict=True))]

    def _repr_svg_(self) -> str:
        return self.node._repr_svg_()


def search_trees(
    pattern: str,
    corpus: Searchable,
    *,
    encoding: str | None = None,
    clean: bool = True,
    keep_function_tags: bool = False,
    cut_lemmas: bool = False,
    skip_bad: bool = False,
) -> Iterator[TreeMatch]:
    """Yield each node that matches a Tgrep pattern, reading a tree at a time.

    It needs the `nltk` extra. The keyword arguments are those of `read_trees`.

    Args:
        pattern: Such as `NP < (SBAR < WHNP)`. Its first node is the one that is found.
        corpus: Treebank files or folders, trees, or the results of `Model.parse`.
    """
    trees = corpus_trees(
        corpus,
        encoding=encoding,
        clean=clean,
        keep_function_tags=keep_function_tags,
        cut_lemmas=cut_lemmas,
        skip_bad=skip_bad,
    )
    return find_matches(TreePattern(pattern), trees)


def find_matches(pattern: TreePattern, trees: Iterable[LocatedTree]) -> Iterator[TreeMatch]:
    """Yield the matches in trees that have their places."""
    for number, entry in numbered(checking_names([pattern], trees)):
        for node, start in find_nodes(pattern, entry):
            yield TreeMatch(
                node=node,
                tree=entry.tree,
                start=start,
                end=start + len(node.leaves()),
                source=entry.source,
                line=entry.line,
                id=entry.id,
                sentence=number,
            )


def find_nodes(pattern: TreePattern, entry: LocatedTree) -> list[tuple[Tree, int]]:
    """Return what `pattern.find` yields, naming the tree's place if it cannot be searched."""
    try:
        return list(pattern.find(entry.tree))
    except ConfigError:
        raise
    except TreewiseError as error:
        problem, _, hint = str(error).partition("\nhint: ")
        raise InputError(entry.source, entry.line, problem, hint) from None


def checking_names(
    patterns: Iterable[TreePattern], trees: Iterable[LocatedTree]
) -> Iterator[LocatedTree]:
    """Pass trees on. At their end, warn of names in the patterns that may not mean what was meant.

    One that no tree has may be a slip, or something that the normal form removes. One that the
    trees also have with function tags, or with the other apostrophe, misses those nodes.
    """
    names = frozenset[str]().union(*(pattern.names for pattern in patterns))
    unseen, extended = set(names), dict[str, str]()
    twins = {twin: name for name in names if (twin := name.translate(_APOSTROPHES)) not in names}
    missed = dict[str, str]()
    for entry in trees:
        for node in entry.tree.subtrees() if names else ():
            if unseen:
                unseen.difference_update((node.label, node.word))
            if node.children and node.label not in names and category(node.label) in names:
                extended.setdefault(category(node.label), node.label)
            if node.word in twins and any(map(str.isalpha, node.word)):
                missed[twins[node.word]] = node.word
        yield entry
    for name in sorted(unseen):
        log.warning("no tree has the label, tag or word %s%s", quoted(name), _why_unseen(name))
    for name, label in extended.items():
        log.warning("%s does not match labels such as %s; /^%s\\b/ does", name, label, name)
    for pair in missed.items():
        shown = [spell_out(word) for word in pair]
        log.warning('%s does not match %s, whose apostrophe differs; "%s"|"%s" does', *shown * 2)


def _why_unseen(name: str) -> str:
    if name in _NOT_IN_NORMAL_FORM or name.startswith("*"):
        return "; traces and outer brackets are kept only by --raw (clean=False)"
    if name.isupper() and category(name) != name:
        return "; a treebank's function tags are kept by --keep-function-tags, and indices by --raw"
    return ""
