"""The trees that a search or a measure runs over, one at a time, from files, trees or parses."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Protocol, cast, runtime_checkable

from treewise.core.errors import ConfigError
from treewise.core.files import PathLike
from treewise.corpus.nodes import Nodes, unwrapped
from treewise.trees.corpussearch import is_corpussearch, tree_id
from treewise.trees.lemmas import find_separator, without_lemmas
from treewise.trees.normal import normalize
from treewise.trees.reader import LocatedTree
from treewise.trees.tree import Tree
from treewise.trees.treebank import locate_trees

log = logging.getLogger("treewise")

_ENOUGH_WORDS = 5  # a shorter tree may be all hyphenated words by chance


@runtime_checkable
class Parsed(Protocol):
    """What is read of a `Parse`, which is defined in a layer above this one."""

    @property
    def tree(self) -> Tree | None: ...
    @property
    def source(self) -> str: ...
    @property
    def line(self) -> int: ...
    @property
    def status(self) -> str: ...
    @property
    def message(self) -> str: ...


Searchable = PathLike | Tree | Parsed | Iterable[PathLike | Tree | Parsed]


@dataclass(frozen=True, kw_only=True)
class CorpusTree(LocatedTree):
    """A tree as it is searched, which has no ID or outer brackets."""

    sentence: int
    """Its number in its file, or in its row of a table, from 1."""
    written: Tree
    """As the file has it."""
    lemma_mark: str = ""
    """What joins a lemma to each word of `written`, if anything does."""
    lemmas_cut: bool = False
    parsed: bool = False
    tags_added: bool = False
    """Whether it is a parse that was given function tags because a pattern needs them."""

    @cached_property
    def nodes(self) -> Nodes:
        return Nodes(self.tree, "" if self.lemmas_cut else self.lemma_mark)

    @cached_property
    def normal(self) -> Tree | None:
        """The normal form, which a tree with no real words lacks."""
        normal = normalize(self.written)
        return normal and without_lemmas(normal, self.lemma_mark if self.lemmas_cut else "")

    @cached_property
    def normal_nodes(self) -> Nodes:
        return Nodes(self.normal or self.tree, "" if self.lemmas_cut else self.lemma_mark)


def from_parse(parse: Parsed, sentence: int, tags_added: bool = False) -> CorpusTree:
    assert parse.tree is not None
    return CorpusTree(
        unwrapped(parse.tree),
        parse.source,
        parse.line,
        sentence=sentence,
        written=parse.tree,
        parsed=True,
        tags_added=tags_added,
    )


def corpus_trees(
    corpus: Searchable,
    *,
    encoding: str | None = None,
    clean: bool = False,
    keep_function_tags: bool = False,
    cut_lemmas: bool = False,
    skip_bad: bool = False,
) -> Iterator[CorpusTree]:
    """Yield each tree with its place. The options are those of `read_trees`.

    The line of a `Tree` is its place in the list. A failed parse is left out, with a warning.
    """
    for source, own in groupby(_entries(corpus, encoding, skip_bad), lambda entry: entry.source):
        number, lemmas = 0, _Lemmas()
        for entry in own:
            if not isinstance(entry, LocatedTree):
                yield from_parse(entry, number := number + 1)
                continue
            written, mark = entry.tree, lemmas.mark(entry.tree)
            tree = normalize(written, keep_function_tags=keep_function_tags) if clean else written
            if tree is not None:
                yield CorpusTree(
                    without_lemmas(unwrapped(tree), mark if cut_lemmas else ""),
                    source,
                    entry.line,
                    entry.id,
                    sentence=(number := number + 1),
                    written=written,
                    lemma_mark=mark,
                    lemmas_cut=cut_lemmas,
                )
        if not number:
            warn_of_no_words(source)


def warn_of_no_words(source: str) -> None:
    log.warning("%s: no tree has words, but only empty elements, CODE or metadata", source)


def _entries(
    corpus: Searchable, encoding: str | None, skip_bad: bool
) -> Iterator[LocatedTree | Parsed]:
    several = isinstance(corpus, Iterable) and not isinstance(corpus, str)
    items: Iterable[object] = corpus if several else [corpus]  # type: ignore[assignment]
    for are_paths, run in groupby(enumerate(items, 1), lambda item: _is_path(item[1])):
        if are_paths:
            paths = [cast(PathLike, path) for _, path in run]
            yield from locate_trees(paths, encoding=encoding, clean=False, skip_bad=skip_bad)
            continue
        for number, item in run:
            if isinstance(item, Tree):
                yield LocatedTree(item, "<trees>", number, tree_id(item))
            elif not isinstance(item, Parsed):
                raise ConfigError(f"expected paths, trees or parses, not {type(item).__name__}")
            elif item.status == "failed":
                log.warning("%s:%d: left out: %s", item.source, item.line, item.message)
            elif item.tree is not None:
                yield item


def _is_path(item: object) -> bool:
    return isinstance(item, str | os.PathLike)


class _Lemmas:
    """Finds what joins lemmas to words in one file. A short tree is read as those before it."""

    def __init__(self) -> None:
        self._mark: str | None = None

    def mark(self, tree: Tree) -> str:
        in_style = is_corpussearch(tree)
        if self._mark == "" and not in_style:  # which spares most treebanks the search
            return ""
        words = normal.leaves() if (normal := normalize(tree)) else []
        if len(words) >= _ENOUGH_WORDS:
            self._mark = find_separator(words)
        if self._mark is None:
            return find_separator(words) if in_style and words else ""
        return self._mark
