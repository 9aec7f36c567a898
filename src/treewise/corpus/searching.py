"""Searching a corpus for a pattern."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from treewise.core.errors import InputError, TreewiseError
from treewise.core.escapes import unescape
from treewise.corpus.checks import checked
from treewise.corpus.patterns import TreePattern
from treewise.corpus.sources import CorpusTree, Searchable, corpus_trees
from treewise.trees.tree import Tree

MATCH_COLUMNS = (
    *("source", "line", "id", "sentence", "start", "end"),
    *("label", "left", "match", "right", "brackets"),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class TreeMatch:
    """A node that a pattern matched."""

    node: Tree
    """The phrase, or the word under its tag."""
    tree: Tree
    """The whole sentence, without its ID or outer brackets."""
    start: int
    end: int
    """The node's words are `tree.leaves()[start:end]`. A trace is a leaf too."""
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
    clean: bool = False,
    keep_function_tags: bool = False,
    cut_lemmas: bool = False,
    skip_bad: bool = False,
) -> Iterator[TreeMatch]:
    """Yield each node that matches a Tregex pattern, reading a tree at a time.

    The other keyword arguments are those of `read_trees`.

    Args:
        pattern: Such as `NP < (SBAR < WHNP)`. Its first node is the one that is found.
        corpus: Treebank files or folders, trees, or the results of `Model.parse`.
        clean: Search the normal form, which has no traces or function tags.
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


def find_matches(pattern: TreePattern, trees: Iterable[CorpusTree]) -> Iterator[TreeMatch]:
    """Yield the matches in trees that have their places."""
    for entry in checked([pattern], trees):
        for node in find_nodes(pattern, entry):
            start, end = entry.nodes.span(node)
            yield TreeMatch(
                node=entry.nodes.trees[node],
                tree=entry.tree,
                start=start,
                end=end,
                source=entry.source,
                line=entry.line,
                id=entry.id,
                sentence=entry.sentence,
            )


def find_nodes(pattern: TreePattern, entry: CorpusTree) -> list[int]:
    """Return the nodes that match, naming the tree's place if it cannot be searched."""
    # Function tags that were added for another pattern must not change this one's count.
    plain = entry.tags_added and not pattern.needs_function_tags
    try:
        return pattern.find(entry.normal_nodes if plain else entry.nodes)
    except TreewiseError as error:
        raise InputError(entry.source, entry.line, str(error)) from None
