"""The syntax of bracketed trees: lines in, trees out exactly as they stand."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from treewise.core.errors import InputError, quoted, with_hint
from treewise.core.limits import LINE_LENGTH, TREE_DEPTH
from treewise.trees.other_formats import format_hint

Built = TypeVar("Built")
"""What the caller makes of a node. It is `Tree`, which imports this module to read itself."""

# Only ASCII white space separates items; other Unicode spaces belong to the word.
SPACES = " \t\n\r\f\v"
_PLAIN = f"[^{SPACES}()]"
_PAIR = rf"\((?:{_PLAIN}|\({_PLAIN}*+\))*+\)"
WORD = rf"(?:{_PAIR})?{_PLAIN}(?:{_PLAIN}|{_PAIR})*+"
ITEM = re.compile(
    rf"\([{SPACES}]*+(?P<tag>{_PLAIN}++)"
    rf"(?:[{SPACES}]++(?P<word>{WORD})[{SPACES}]*+\)| (?P<bracket>[()])\))"
    rf"|\([{SPACES}]*+(?P<open>{_PLAIN}*+)"
    rf"|(?P<close>\))"
    rf"|(?P<bare>{WORD})"
)
_COMMENTS = ("#", "<", "*x*")
_TAGS_BEFORE_TREE = re.compile(r"\s*(?:<\w[^<>]*>\s*)++(?=\([^()]*+\()")
_END_TAGS_BACKWARDS = re.compile(r"(?:\s*+>\w++/<)++")  # a search forwards takes quadratic time
_MARKUP = re.compile(r"\s*<(?!!--.*-->\s*$)")
_SINICA = re.compile(r"#\d+:\S* \w+\([^\s:]*+:\S*\)#")
_NEVER_CLOSED = "the tree that starts here is never closed"
_MANY_OPEN = 100
LEAVE_OUT = "to leave the file out, move it, or name only the treebank's files, as in folder/*.mrg"


class NoTreesError(InputError):
    """A file of markup with no tree in it."""


class OutsideTreeError(InputError):
    """Text that stands outside any tree, as when a file is not a treebank."""

    text = ""
    """Its first word."""


@dataclass(slots=True)
class _OpenNode(Generic[Built]):
    label: str
    line: int
    starts_line: bool
    children: list[Built] = field(default_factory=list)
    word: str | None = None


class _Parser(Generic[Built]):
    """Takes a file a line at a time, and gives each tree with the line on which it starts."""

    def __init__(
        self,
        source: str,
        leaf: Callable[[str, str], Built],
        phrase: Callable[[str, list[Built]], Built],
        after_error: bool = False,
    ) -> None:
        self.source, self._leaf, self._phrase = source, leaf, phrase
        self.open: list[_OpenNode[Built]] = []
        self.max_depth = TREE_DEPTH.value
        self.max_length, self.length = LINE_LENGTH.value, 0
        self.found_tree = after_error  # a broken one counts
        self.first_markup: int | None = None

    def feed(self, number: int, line: str) -> Iterator[tuple[int, Built]]:
        if not self.open and line.lstrip(SPACES).startswith(_COMMENTS):
            if _SINICA.match(line):
                problem = "this is Sinica notation, not Penn brackets"
                raise InputError(self.source, number, problem, "convert it to (LABEL ...) trees")
            if not (before := _TAGS_BEFORE_TREE.match(line)):
                if self.first_markup is None and _MARKUP.match(line):
                    self.first_markup = number
                return
            after = _END_TAGS_BACKWARDS.match(line[::-1])
            line = line[before.end() : -after.end() if after else None]
        if self.open and self.length > self.max_length:
            problem = "the tree that starts here is longer than {} characters"
            raise LINE_LENGTH.error(self.source, self.open[0].line, problem, "add any missing ')'")
        self.length = len(line) + 1 + (self.length if self.open else 0)
        for item in ITEM.finditer(line):
            kind, start = item.lastgroup, number
            if kind == "bare":
                self._add_bare(item[kind], number)
                continue
            if kind == "open":
                self._open(item[kind], number, item.start() == 0)
                continue
            if kind == "close":
                start, tree = self._close(number)
            else:
                tree = self._leaf(item["tag"], item["word"] or item["bracket"])
            if not self.open:
                self.length, self.found_tree = 0, True
                yield start, tree
            elif self.open[-1].word is not None:
                raise self._untagged(self.open[-1].word, self.open[-1].line)
            else:
                self.open[-1].children.append(tree)

    def finish(self) -> None:
        if self.open:
            problem = f"{_NEVER_CLOSED}: the file ends inside it"
            hint = f"{len(self.open)} ')' missing, or the file was cut short"
            raise InputError(self.source, self.open[0].line, problem, hint)
        if self.first_markup and not self.found_tree:
            problem = "no bracketed trees in this file, only XML or other markup"
            hint = f"convert an XML treebank to (LABEL ...) trees; {LEAVE_OUT}"
            raise NoTreesError(self.source, self.first_markup, problem, hint)

    def unclosed_lines(self) -> set[int]:
        """Return lines that start a bracket inside which a great many others are still open."""
        outer = self.open[: max(0, len(self.open) - _MANY_OPEN)]
        return {node.line for node in outer if node.starts_line}

    def _open(self, label: str, number: int, starts_line: bool) -> None:
        if self.open and self.open[-1].word is not None:
            raise self._untagged(self.open[-1].word, number)
        if len(self.open) >= self.max_depth:
            problem = "the tree that starts here is more than {} levels deep"
            raise TREE_DEPTH.error(self.source, self.open[0].line, problem, "add any missing ')'")
        self.open.append(_OpenNode(label, number, starts_line))

    def _add_bare(self, text: str, number: int) -> None:
        if not self.open:
            problem = f"text outside any tree: {quoted(text)}"
            hint = "expected a bracketed treebank, as in (S (NP (NN Rain)) (VP (VBD fell)))"
            if not self.found_tree:
                problem += " (this looks like XML)" if self.first_markup else ""
                hint += f"; {LEAVE_OUT}"
            error = OutsideTreeError(self.source, number, problem, hint)
            error.text = text
            raise error
        node = self.open[-1]
        if node.children or (not node.label and "(" in text):
            raise self._untagged(text, number)
        if node.word is not None:
            problem = f"more than one word under the tag {node.label}: {quoted(node.word)}, "
            hint = "give each word its own tag, or join the words with a no-break space"
            raise InputError(self.source, number, problem + quoted(text), hint)
        if node.label:
            node.word = text
        else:
            node.label = text

    def _close(self, number: int) -> tuple[int, Built]:
        if not self.open:
            raise InputError(self.source, number, "a closing bracket with nothing to close")
        node = self.open[-1]
        if node.word is None and not node.children:
            problem = (
                f"the node {quoted(node.label)} has only one item, so no word and no children"
                if node.label
                else "empty brackets"
            )
            hint = "a word is missing, or its tag or score"
            raise InputError(self.source, node.line, problem, hint)
        self.open.pop()
        if node.word is not None:
            return node.line, self._leaf(node.label, node.word)
        return node.line, self._phrase(node.label, node.children)

    def _untagged(self, word: str, number: int) -> InputError:
        problem = f"the word {quoted(word)} stands beside a phrase and has no tag"
        return InputError(self.source, number, problem, "write every word as (TAG word)")


def parse_brackets(
    lines: Iterable[str],
    source: str,
    leaf: Callable[[str, str], Built],
    phrase: Callable[[str, list[Built]], Built],
    on_error: Callable[[InputError], None] | None = None,
) -> Iterator[tuple[int, Built]]:
    """Yield (first line, tree) for every tree, built by `leaf` and `phrase`.

    With `on_error`, a broken tree is passed to it, and reading goes on from the first later line
    that has `(` in its first column, even if the broken tree had swallowed that line.
    """
    numbered = enumerate(lines, 1)
    parser = _Parser(source, leaf, phrase)
    again: list[tuple[int, str]] = []  # lines to read again, last first
    inside: list[tuple[int, str]] = []  # lines of the open tree, after its first
    unclosed: set[int] = set()  # or a file of such trees would be read again for each one
    seeking = False
    while True:
        entry = again.pop() if again else next(numbered, None)
        try:
            if entry is None:
                parser.finish()
                return
            if seeking and not entry[1].startswith("("):
                continue
            seeking = False
            if not parser.open and entry[0] in unclosed:
                raise InputError(source, entry[0], _NEVER_CLOSED)
            if on_error and parser.open:
                inside.append(entry)
            for found in parser.feed(*entry):
                inside.clear()
                yield found
        except InputError as error:
            if entry is not None:
                error = with_hint(error, format_hint(entry[1], error.hint))
            if on_error is None or isinstance(error, NoTreesError):
                raise error from None
            on_error(error)
            again += reversed(inside)
            unclosed |= parser.unclosed_lines()
            parser, inside, seeking = _Parser(source, leaf, phrase, after_error=True), [], True
