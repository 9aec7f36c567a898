"""The trees that a search or a measure runs over, one at a time, from files, trees or parses."""

import logging
import os
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Protocol, cast, runtime_checkable

from treewise.core.errors import ConfigError
from treewise.core.files import PathLike
from treewise.trees.corpussearch import tree_id
from treewise.trees.reader import LocatedTree, TreebankReader
from treewise.trees.tree import Tree
from treewise.trees.treebank import locate_trees

log = logging.getLogger("treewise")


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


def corpus_trees(
    corpus: Searchable,
    *,
    encoding: str | None = None,
    clean: bool = True,
    keep_function_tags: bool = False,
    cut_lemmas: bool = False,
    skip_bad: bool = False,
) -> Iterator[LocatedTree]:
    """Yield each tree with its place. The options are those of `read_trees`.

    The line of a `Tree` is its place in the list. A failed parse is left out, with a warning.
    """
    if cut_lemmas and not clean:
        raise ConfigError("lemmas are cut in the normal form, not in trees read as they stand")
    reader = TreebankReader(keep_function_tags=keep_function_tags, cut_lemmas=cut_lemmas)
    several = isinstance(corpus, Iterable) and not isinstance(corpus, str)
    items: Iterable[object] = corpus if several else [corpus]  # type: ignore[assignment]
    for are_paths, run in groupby(enumerate(items, 1), lambda item: _is_path(item[1])):
        if are_paths:
            yield from locate_trees(
                [cast(PathLike, path) for _, path in run],
                encoding=encoding,
                clean=clean,
                keep_function_tags=keep_function_tags,
                cut_lemmas=cut_lemmas,
                skip_bad=skip_bad,
            )
            continue
        for number, item in run:
            if isinstance(item, Tree):
                if tree := reader.normalize(item) if clean else item:
                    yield LocatedTree(tree, "<trees>", number, tree_id(item))
            elif not isinstance(item, Parsed):
                raise ConfigError(f"expected paths, trees or parses, not {type(item).__name__}")
            elif item.status == "failed":
                log.warning("%s:%d: left out: %s", item.source, item.line, item.message)
            elif item.tree is not None:
                yield LocatedTree(item.tree, item.source, item.line)


def _is_path(item: object) -> bool:
    return isinstance(item, str | os.PathLike)


def numbered(trees: Iterable[LocatedTree]) -> Iterator[tuple[int, LocatedTree]]:
    """Number the trees of each file from 1. Their lines may not tell them apart."""
    for _, own in groupby(trees, lambda entry: entry.source):
        yield from enumerate(own, 1)
