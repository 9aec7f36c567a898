"""Reading CoNLL-U, the format of Universal Dependencies, as phrase-structure trees."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, groupby, islice
from typing import Any, NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS, parse_comment_line, parse_id_value, parse_int_value

from treewise.core.errors import InputError, quoted
from treewise.core.formats import ending
from treewise.core.limits import LINE_LENGTH, TREE_DEPTH
from treewise.trees.dependencies import Word, to_phrases, top_down
from treewise.trees.tree import Tree

log = logging.getLogger("treewise")

WORD_LINE = re.compile(
    r"\s*\d+(?:[-.]\d+)?(?:(?:\t[^\t]*){5}\t[\d_]+(?:\t|$)|(?: +\S+){5} +[\d_]+(?: +\S+){2} +_\s*$)"
)
"""The shape of a word's line: a number in the first column and the seventh."""
_MOST_COMMENTS = 10_000  # lines that are held while looking for a file's first word or bracket
_PARSERS = {"id": parse_id_value, "head": parse_int_value}
_NOT_IN_LABEL = re.compile(r"[\s()]")


class Converted(NamedTuple):
    """A sentence as a tree, with the line on which it starts."""

    line: int
    tree: Tree
    id: str | None
    spaces: tuple[bool, ...] | None
    """Whether a space follows each leaf. None if the file does not say."""


def detect_conllu(lines: Iterable[str], source: str) -> tuple[bool, Iterator[str]]:
    """Return whether a file is CoNLL-U, by its first line of data or its name, and its lines."""
    rest, seen, first = iter(lines), [], ""
    for line in islice(rest, _MOST_COMMENTS):
        seen.append(line)
        if line.strip() and not line.lstrip().startswith("#"):
            first = line
            break
    named = ending(source) == ".conllu" and not first.lstrip().startswith("(")
    return named or bool(WORD_LINE.match(first)), chain(seen, rest)


def parse_conllu(
    lines: Iterable[str],
    source: str,
    relations: bool,
    on_error: Callable[[InputError], None] | None = None,
) -> Iterator[Converted]:
    """Yield each sentence, in normal form.

    Args:
        relations: Whether each word's relation is a function tag, on its phrase or its tag.
        on_error: Is given the error of a broken sentence, and reading goes on.
    """
    warned = False
    for blank, block in groupby(enumerate(lines, 1), lambda entry: not entry[1].strip()):
        if blank:
            continue
        sentence = _Block(source)
        try:
            for number, line in block:
                sentence.add(number, line)
            if sentence.rows or sentence.ranges:
                yield sentence.convert(relations)
                warned = warned or (relations and sentence.warn_of_other_scheme())
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)


class _Block:
    """Takes the lines of one sentence."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.rows: list[dict[str, Any]] = []
        """The columns of each syntactic word, and its `line`."""
        self.ranges: dict[int, dict[str, Any]] = {}
        """The same for each multiword token, by the index of its first word."""
        self._comments: dict[str, str | None] = {}
        self._start = self._covered = 0
        self._room = LINE_LENGTH.value

    def add(self, number: int, line: str) -> None:
        self._start, self._room = self._start or number, self._room - len(line) - 1
        if self._room < 0:
            problem = "the sentence that starts here is longer than {} characters"
            advice = "put a blank line after each sentence"
            raise LINE_LENGTH.error(self.source, self._start, problem, advice)
        if line.lstrip().startswith("#"):
            self._comments.update(parse_comment_line(line))
            return
        row, expected = self._columns(number, line), len(self.rows) + 1
        match row["id"]:
            case (_, ".", _):  # an empty node, which only the enhanced graph uses
                pass
            case (first, "-", last) if first == expected > self._covered:
                self.ranges[first - 1], self._covered = row, last
            case found if found == expected:
                self.rows.append(row)
            case _:
                problem = f"the ID is {quoted(line.split()[0])} where word {expected} should come"
                hint = "number each sentence's words from 1, and put a blank line after it"
                raise InputError(self.source, number, problem, hint)

    def _columns(self, number: int, line: str) -> dict[str, Any]:
        cells = line.strip().split("\t")
        if len(cells) == len(DEFAULT_FIELDS) - 1 and line.rstrip(" \r\n").endswith("\t"):
            cells.append("")  # MISC is empty
        if len(cells) != len(DEFAULT_FIELDS):
            problem = f"CoNLL-U has 10 columns with tabs between, and this line has {len(cells)}"
            hint = "write _ in an empty column, and # before a comment"
            raise InputError(self.source, number, problem, hint)
        row: dict[str, Any] = dict(zip(DEFAULT_FIELDS, cells, strict=True))
        for name, parse in _PARSERS.items():
            try:
                row[name] = parse(row[name])
            except (ParseException, ValueError):
                problem = f"the {name.upper()} {quoted(row[name])} is not a number"
                raise InputError(self.source, number, problem) from None
        if not row["form"].strip():
            raise InputError(self.source, number, "the FORM column is empty")
        return {**row, "line": number}

    def convert(self, relations: bool) -> Converted:
        if self._covered > len(self.rows):
            problem = f"the multiword token runs to word {self._covered}, past the sentence's end"
            raise InputError(self.source, self.ranges[max(self.ranges)]["line"], problem)
        words = self._as_tree([self._word(row) for row in self.rows])
        leaves, spaces = self._as_typed(words)
        if len(leaves) > 2 and all(leaf.form == "_" for leaf in leaves):
            hint = "some treebanks come without their text; their README says how to add it"
            raise InputError(self.source, self._start, "every word of this sentence is _", hint)
        tree = to_phrases(leaves, relations)
        if len(leaves) > TREE_DEPTH.value and tree.depth() > TREE_DEPTH.value:
            problem = "the tree that starts here is more than {} levels deep"
            raise TREE_DEPTH.error(self.source, self._start, problem)
        shown = _spaces_in(self._comments.get("text") or "", [leaf.form for leaf in leaves])
        marked = None if all(spaces) else spaces
        name = "_".join((self._comments.get("sent_id") or "").split())
        return Converted(self._start, tree, name or None, shown or marked)

    def warn_of_other_scheme(self) -> bool:
        """Warn if a word's tag could not carry its relation, and return whether that is so."""
        for row in self.rows:
            if (
                (word := self._word(row)).head is not None
                and word.relation
                and not word.is_universal
            ):
                log.warning(
                    "%s:%d: %s is not a tag and relation of Universal Dependencies; a word with no "
                    "dependents loses such a relation, so a search for it finds only phrases",
                    self.source,
                    row["line"],
                    quoted(f"{word.tag}-{word.relation}"),
                )
                return True
        return False

    def _word(self, row: dict[str, Any]) -> Word:
        form, head = row["form"], row["head"]
        if head is None:
            hint = "only parsed sentences can be read as trees"
            raise InputError(self.source, row["line"], f"{quoted(form)} has no HEAD", hint)
        if not 0 <= head <= len(self.rows):
            problem = f"the HEAD of {quoted(form)} is {head}, but the last word is {len(self.rows)}"
            raise InputError(self.source, row["line"], problem)
        tag, relation = (row[name].strip().strip("_") for name in ("upos", "deprel"))
        if _NOT_IN_LABEL.search(tag + relation):
            problem = f"the UPOS or DEPREL of {quoted(form)} holds a space or a round bracket"
            raise InputError(self.source, row["line"], problem)
        return Word(form, tag or "X", head - 1 if head else None, relation)

    def _as_tree(self, words: list[Word]) -> list[Word]:
        """Check that there is one root, and break any cycle: published treebanks have a few."""
        roots = [k for k, word in enumerate(words) if word.head is None]
        if not roots:
            problem = "the sentence has no root (HEAD 0), so its heads form a cycle"
            raise InputError(self.source, self.rows[0]["line"], problem)
        if len(roots) > 1:
            problem = f"{quoted(words[roots[1]].form)} is a second root (HEAD 0) in its sentence"
            raise InputError(self.source, self.rows[roots[1]]["line"], problem)
        reached_from: dict[int, int] = {}
        for start in range(len(words)):
            k: int | None = start
            while k is not None and k not in reached_from:
                reached_from[k], k = start, words[k].head
            if k is not None and reached_from[k] == start:
                message = "%s:%d: the heads form a cycle at %s, which is attached to the root"
                log.warning(message, self.source, self.rows[k]["line"], quoted(words[k].form))
                words[k] = words[k]._replace(head=roots[0])
        return words

    def _as_typed(self, words: Sequence[Word]) -> tuple[list[Word], tuple[bool, ...]]:
        """Return the leaves that raw text would give, and whether MISC has a space after each.

        A multiword token takes the place of its highest word. A word with spaces is cut at them,
        and its later parts depend on the first.
        """
        depths: dict[int | None, int] = {None: -1}
        for k in top_down(words):
            depths[k] = depths[words[k].head] + 1
        leaves: list[Word] = []
        spaces: list[bool] = []
        leaf_of: list[int] = []
        highest: dict[int, int | None] = {}
        while (first := len(leaf_of)) < len(words):
            row = self.ranges.get(first, self.rows[first])
            members = range(first, row["id"][2] if first in self.ranges else first + 1)
            word, place = words[min(members, key=depths.__getitem__)], len(leaves)
            leaf_of += [place] * len(members)
            highest[place] = word.head
            form, *later = row["form"].split()
            leaves.append(word._replace(form=form))
            leaves += [Word(part, word.tag, place, "") for part in later]
            marks = f"{row['misc']}|{self.rows[members[-1]]['misc']}".split("|")
            spaces += [True] * len(later) + ["SpaceAfter=No" not in marks]
        for place, head in highest.items():
            leaves[place] = leaves[place]._replace(head=None if head is None else leaf_of[head])
        return leaves, (*spaces[:-1], True)


def _spaces_in(text: str, forms: Sequence[str]) -> tuple[bool, ...] | None:
    """Return whether a space follows each form in a text, or None if they do not spell it."""
    displayed = text.split()
    if "".join(displayed) != "".join(forms):
        return None
    ends = set(accumulate(map(len, displayed)))
    return tuple(end in ends for end in accumulate(map(len, forms)))
