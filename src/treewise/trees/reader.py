"""Reading several sources of trees as one treebank, and saying what was left out of it."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from treewise.core.errors import ConfigError, InputError, quoted
from treewise.trees.brackets import LEAVE_OUT, NoTreesError
from treewise.trees.conllu import detect_conllu, parse_conllu
from treewise.trees.corpussearch import is_corpussearch, tree_id
from treewise.trees.lemmas import find_separator, split_lemma, without_lemmas
from treewise.trees.normal import normalize
from treewise.trees.tree import Tree, parse_lines

log = logging.getLogger("treewise")

_ENOUGH_WORDS = 5
"""A shorter tree may be all hyphenated words by chance, so it is read as those before it were."""


@dataclass(frozen=True, slots=True)
class LocatedTree:
    """A tree, with the file and line on which it starts, and any ID that it had."""

    tree: Tree
    source: str
    line: int
    id: str | None = None
    spaces: tuple[bool, ...] | None = None
    """Whether a space follows each leaf in the sentence as written, if the file says."""

    def with_id(self) -> Tree:
        """Return the tree beside its ID node, as CorpusSearch has it, or alone if it had none."""
        if self.id is None or tree_id(self.tree) is not None:
            return self.tree
        return Tree("", [self.tree, Tree("ID", self.id)])


@dataclass(kw_only=True)
class TreebankReader:
    """Call `read` for each source, then `finish`. The options are those of `read_trees`."""

    clean: bool = True
    keep_function_tags: bool = False
    cut_lemmas: bool = False
    skip_bad: bool = False

    _trees: int = field(default=0, init=False)
    _skipped: int = field(default=0, init=False)
    _why_empty: InputError | None = field(default=None, init=False)
    """What to raise if no source gives a tree."""
    _treeless: list[str] = field(default_factory=list, init=False)
    """Warnings to give if some source does."""
    _separator: str | None = field(default=None, init=False)
    """What joins lemmas to words in this source: '' if nothing does, None if not yet known."""
    _warned_of_lemmas: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        if self.cut_lemmas and not self.clean:
            raise ConfigError("lemmas are cut in the normal form, not in trees read as they stand")

    def read(self, lines: Iterable[str], source: str) -> Iterator[LocatedTree]:
        """Yield the trees of one file."""
        before, line, self._separator = self._trees, 0, None
        problem = "no bracketed trees in this file"
        on_error = self._skip if self.skip_bad else None
        is_conllu, lines = detect_conllu(lines, source)
        if is_conllu:
            yield from self._read_conllu(lines, source, on_error)
            return
        try:
            for line, raw in parse_lines(lines, source, on_error):
                tree = self.normalize(raw, f"{source}:{line}") if self.clean else raw
                if tree is not None:
                    self._trees += 1
                    yield LocatedTree(tree, source, line, tree_id(raw))
        except NoTreesError as error:
            problem, self._why_empty = error.problem, self._why_empty or error
        if self._trees > before:
            return
        if line:
            problem = "no tree in this file has words, but only empty elements, CODE or metadata"
            self._why_empty = self._why_empty or InputError(source, None, problem)
        self._treeless.append(f"{source}: {problem}; {LEAVE_OUT}")

    def _read_conllu(
        self, lines: Iterable[str], source: str, on_error: Callable[[InputError], None] | None
    ) -> Iterator[LocatedTree]:
        before = self._trees
        relations = self.keep_function_tags or not self.clean
        for line, tree, name, spaces in parse_conllu(lines, source, relations, on_error):
            self._trees += 1
            yield LocatedTree(tree, source, line, name, spaces)
        if self._trees == before:
            self._treeless.append(f"{source}: no sentences in this file; {LEAVE_OUT}")

    def finish(self) -> None:
        """Refuse input that held more than blanks and comments, and yet gave no tree."""
        if self._why_empty and not self._trees:
            raise self._why_empty
        for warning in self._treeless:
            log.warning("%s", warning)
        if self._skipped:
            log.warning("broken trees skipped: %d", self._skipped)

    def normalize(self, raw: Tree, place: str | None = None) -> Tree | None:
        """Return a tree's normal form; cut its lemmas, or warn of them. `place` is in a file."""
        tree = normalize(raw, keep_function_tags=self.keep_function_tags)
        if tree is None:
            return None
        if self.cut_lemmas:
            return without_lemmas(tree, self._find_separator(tree.leaves()))
        if self._separator is None and not self._warned_of_lemmas:
            self._warn_of_lemmas(tree.leaves(), is_corpussearch(raw), place)
        return tree

    def _find_separator(self, leaves: list[str]) -> str:
        if len(leaves) >= _ENOUGH_WORDS:
            self._separator = find_separator(leaves)
        return find_separator(leaves) if self._separator is None else self._separator

    def _warn_of_lemmas(self, leaves: list[str], corpussearch: bool, place: str | None) -> None:
        # A `Tree` already in normal form drew its warning when it was read.
        if not (corpussearch or (place and len(leaves) >= _ENOUGH_WORDS)):
            return
        separator = self._find_separator(leaves)
        joined = [leaf for leaf in leaves if separator and split_lemma(leaf, separator)[1]]
        if len(joined) > 1:
            self._warned_of_lemmas = True
            log.warning(
                "%s: each word has its lemma joined to it, as in %s, and the two are read as one "
                "word; to cut the lemmas, use --cut-lemmas (cut_lemmas=True), or first run "
                "`treewise trees clean` with it",
                place or "<trees>",
                quoted(joined[0]),
            )

    def _skip(self, error: InputError) -> None:
        self._skipped += 1
        problem = f"no tree could be read: {error.problem}"
        if self._why_empty is None:
            self._why_empty = InputError(error.source, error.line, problem, error.hint)
        log.warning("%s:%s: skipped: %s", error.source, error.line, error.problem)
