"""The options with which the `trees` commands read treebanks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

from treewise.cli.groups import FILES, TREEBANKS
from treewise.cli.shared import Files
from treewise.trees.reader import LocatedTree
from treewise.trees.tree import Tree
from treewise.trees.treebank import locate_trees


@Parameter(name="*", group=FILES)
@dataclass(frozen=True, kw_only=True)
class Treebanks(Files):
    keep_function_tags: Annotated[bool, Parameter(group=TREEBANKS)] = False
    """Keep labels such as NP-SBJ, instead of shortening them to NP."""
    cut_lemmas: Annotated[bool, Parameter(group=TREEBANKS)] = False
    """Remove the lemma from words written as word-lemma or word#lemma."""
    skip_bad: Annotated[bool, Parameter(group=TREEBANKS)] = False
    """Skip broken trees and count them, instead of stopping at the first."""

    def locate(self, paths: list[str], clean: bool = True) -> Iterator[LocatedTree]:
        return locate_trees(
            paths,
            encoding=self.encoding,
            clean=clean,
            keep_function_tags=self.keep_function_tags,
            cut_lemmas=self.cut_lemmas,
            skip_bad=self.skip_bad,
        )

    def read(self, paths: list[str]) -> Iterator[Tree]:
        return (entry.tree for entry in self.locate(paths))


DEFAULT_TREEBANKS = Treebanks()
