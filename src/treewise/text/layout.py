"""Refusing input that is to be read as a sentence a line, but clearly holds something else."""

import csv
import re
from collections import Counter

from treewise.core.errors import InputError
from treewise.core.final_stop import final_stop
from treewise.text.chinese import HAN
from treewise.text.conventions import Conventions
from treewise.text.prose import count_sentences
from treewise.trees.conllu import WORD_LINE

_CUT_SHARE = 0.3
"""Of lines: when more end within a sentence, the text is hard-wrapped."""
_LATER_SHARE = 1 / 3
"""Of sentences: when more follow another on their line, the lines are paragraphs."""
_LONGEST_SENTENCE = 600  # characters; lines that run on for longer are sentences with no stops
_RAGGED = 15  # characters, by which the wrapped lines of a sentence may differ in length
_HEAD = 20  # lines, which show a table or a treebank
_READ = 5_000  # characters of a line

_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_TREE_START = re.compile(r"\s*\(\s*+[A-Z\d]*\s*(\(\s*[A-Z\d]|$)")
_TABLE_NAME = re.compile(r"\.(csv|tsv|jsonl)(\.gz)?$", re.IGNORECASE)
_SEPARATORS = {
    "\t": re.compile(r"\S\t+\S"),
    ",": re.compile(rf"(?<![{HAN}]),(?!\s|$|\d{{3}}\b|[\"'”’]\s)"),
    ";": re.compile(rf"(?<![{HAN}]);(?![\s)]|$)"),
    "|": re.compile(r"\S *\| *\S"),
}
"""Each delimiter, as it stands between cells but not in a sentence."""


class ProseError(InputError):
    """Running text, whose lines are not its sentences."""


class LayoutCheck:
    """Takes the lines of one source, and can judge those so far at any time."""

    def __init__(self, source: str, conventions: Conventions | None = None) -> None:
        self._source, self._conventions = source, conventions
        self._head: list[str] = []
        self._lines = 0
        self._cut: list[int] = []
        """The numbers of the lines that end within a sentence."""
        self._later, self._first_with_several = 0, 0
        self._begun: list[int] = []
        """The lines of a sentence that began with a capital or after a stop, and has not ended."""
        self._begun_length = self._width = 0

    def add(self, line: str, number: int) -> None:
        line = line[:_READ].strip()
        if not line:
            self._begun = []
            return
        self._lines += 1
        if len(self._head) < _HEAD and not line.startswith(("#", "<", "*x*")):
            self._head.append(line)
        later = count_sentences(line, self._conventions) - 1
        self._later += later
        self._first_with_several = self._first_with_several or (number if later else 0)

        finished = bool(final_stop(line))
        capital = next(filter(str.isalpha, line), "").isupper()
        if capital and len(self._begun) == 1 and self._begun != self._cut[-1:]:
            self._begun = []  # the line before was a heading, or a sentence with no stop
        longer, self._width = len(line) - self._width, len(line)
        if longer > _RAGGED or (longer < -_RAGGED and not finished):
            self._begun = []
        if finished or later:
            self._cut += [own for own in self._begun if own not in self._cut[-1:]]
            self._begun, self._begun_length = [], 0
            if not finished:
                self._cut.append(number)
                self._begun = [number]
        elif self._begun and self._begun_length < _LONGEST_SENTENCE:
            self._begun.append(number)
            self._begun_length += len(line)
        else:
            self._begun, self._begun_length = [number] * capital, len(line)

    def judge(self, ended: bool) -> None:
        """Raise an error if the lines are not sentences. Until the end, one odd line is let by."""
        least = 1 if ended else 2
        if self._head and (_TREE_START.match(self._head[0]) or WORD_LINE.match(self._head[0])):
            raise self._error(None, "a treebank", "add --input trees")
        if _TABLE_NAME.search(self._source) or _is_table(self._head):
            advice = "surprisal and sentiment read a table if you add --column NAME"
            raise self._error(None, "a table", advice)
        advice = "add --input text to have its sentences found"
        if len(self._cut) >= least and len(self._cut) > _CUT_SHARE * self._lines:
            raise self._error(
                self._cut[0], "prose whose sentences run over line ends", advice, ProseError
            )
        if self._later >= least and self._later > _LATER_SHARE * (self._lines + self._later):
            line = self._first_with_several
            raise self._error(line, "prose with several sentences on a line", advice, ProseError)

    def _error(
        self, line: int | None, found: str, advice: str, kind: type[InputError] = InputError
    ) -> InputError:
        hint = f"{advice}; or add --input lines to read each line as one sentence"
        return kind(self._source, line, f"this looks like {found}", hint)


def _is_table(lines: list[str]) -> bool:
    """Return whether the lines are JSON objects, or nearly all have the same number of cells."""
    if lines and lines[0].startswith('{"'):
        return True
    for delimiter, separator in _SEPARATORS.items():
        rows = [line.replace("\r", " ") for line in lines if separator.search(line)]
        widths = Counter(len(next(csv.reader([row], delimiter=delimiter))) for row in rows)
        if any(w > 1 and count >= max(2, 0.75 * len(lines)) for w, count in widths.items()):
            return True
    # Marks that sentences have too show a table only if they set off a column of numbers.
    unstopped = [line for line in lines if not final_stop(line)]
    for rows, mark in ((lines, ";"), (lines, ","), (unstopped, None)):
        numbers = Counter(
            (len(cells), k)
            for cells in (row.split(mark) for row in rows)
            for k, cell in enumerate(cells)
            if len(cells) > 1 and _NUMBER.fullmatch(cell.strip())
        )
        if max(numbers.values(), default=0) >= max(2, 0.75 * (len(lines) - 1)):
            return True
    return False
