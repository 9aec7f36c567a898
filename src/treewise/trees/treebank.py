"""Reading and writing files of trees."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from treewise.core.errors import ConfigError
from treewise.core.files import PathLike, Paths, find_files, read_lines, replacing, source_name
from treewise.core.formats import formats_for
from treewise.trees.reader import LocatedTree, TreebankReader
from treewise.trees.tree import Tree


def locate_trees(
    paths: Paths, *, encoding: str | None = None, **options: bool
) -> Iterator[LocatedTree]:
    """Yield trees one at a time, each with its place. The options are `TreebankReader`'s."""
    reader = TreebankReader(**options)
    for path in find_files(paths):
        yield from reader.read(read_lines(path, encoding), source_name(path))
    reader.finish()


def read_trees(
    paths: Paths,
    *,
    encoding: str | None = None,
    clean: bool = True,
    keep_function_tags: bool = False,
    keep_ids: bool = False,
    cut_lemmas: bool = False,
    skip_bad: bool = False,
) -> list[Tree]:
    """Read bracketed trees or CoNLL-U from files, `.gz` files and folders.

    Args:
        paths: One path or several.
        encoding: For files that are not UTF-8 and have no byte-order mark.
        clean: Put each tree in normal form (see `normalize`), and leave out those with no real
            words.
        keep_function_tags: When cleaning, keep NP-SBJ rather than cut it to NP.
        keep_ids: When cleaning, give a tree that has an ID node as ( (IP ...) (ID text)).
        cut_lemmas: When cleaning, remove the lemma from words written as word-lemma or
            word#lemma.
        skip_bad: Skip a broken tree with a warning, instead of raising `InputError`.
    """
    located = locate_trees(
        paths,
        encoding=encoding,
        clean=clean,
        keep_function_tags=keep_function_tags,
        cut_lemmas=cut_lemmas,
        skip_bad=skip_bad,
    )
    return [entry.with_id() if keep_ids else entry.tree for entry in located]


def trees_and_paths(argument: Paths | Iterable[Tree]) -> tuple[list[Tree], list[str]]:
    """Separate the trees of a Python argument, as they stand, from its paths."""
    items = [argument] if isinstance(argument, str | os.PathLike | Tree) else list(argument)
    paths = [os.fspath(item) for item in items if not isinstance(item, Tree)]
    return [item for item in items if isinstance(item, Tree)], paths


def gather_located(
    treebank: Paths | Iterable[Tree], *, encoding: str | None = None, **options: bool
) -> tuple[list[LocatedTree], list[str]]:
    """Return the normal-form trees of an argument that holds paths or trees, and its paths."""
    given, paths = trees_and_paths(treebank)
    normal = enumerate(map(TreebankReader(**options).normalize, given), 1)
    located = [LocatedTree(tree, "<trees>", number) for number, tree in normal if tree]
    return [*located, *locate_trees(paths, encoding=encoding, **options)], paths


def gather_trees(
    treebank: Paths | Iterable[Tree], *, encoding: str | None = None, **options: bool
) -> tuple[list[Tree], list[str]]:
    """Return what `gather_located` does, without the trees' places."""
    located, paths = gather_located(treebank, encoding=encoding, **options)
    return [entry.tree for entry in located], paths


def as_trees(given: Tree | Iterable[Tree | None]) -> Iterator[Tree | None]:
    """Yield the trees of a Python argument, refusing anything else."""
    for item in [given] if isinstance(given, Tree) else given:
        if not isinstance(item, Tree | None):
            raise ConfigError(
                f"expected a Tree, not a {type(item).__name__}\n"
                "hint: pass parse.tree, Tree.from_string(text) or read_trees(paths)"
            )
        yield item


def write_trees(trees: Tree | Iterable[Tree | None], path: PathLike) -> None:
    """Write one tree a line, and None as a blank one. A file is replaced only on success."""
    formats_for(path, ["ptb"])
    with replacing(Path(path)) as stream:
        for tree in as_trees(trees):
            stream.write(f"{tree or ''}\n".encode())
