"""Raw text for training, cut into passages that can be shuffled and split by themselves."""

from collections.abc import Iterable, Iterator
from itertools import islice

import regex

from treewise.core.errors import InputError
from treewise.core.files import read_lines, source_name
from treewise.core.final_stop import final_stop
from treewise.text.layout import LayoutCheck, ProseError

_BLOCK_LINES, _JUDGED_LINES = 300, 40
_PASSAGE = 2_000  # characters, after which a paragraph is cut at the next stop
_LONG_STRETCH = regex.compile(rf"(?s).{{{_PASSAGE}}}.*?(?:\w{{5}}[.!?](?=\s)|[。！？।]|$)|.+")
"""Part of a line, up to a stop that follows too long a word to be an abbreviation."""


def read_passages(path: str) -> Iterator[str]:
    """Yield the lines of a file where it has a sentence a line, and elsewhere its paragraphs."""
    lines, held, length, first = read_lines(path), list[str](), 0, True
    while block := [*islice(lines, _BLOCK_LINES)]:
        is_prose = _is_prose(block[:_JUDGED_LINES], source_name(path), first)
        first = False
        for line in (own for whole in block for own in _LONG_STRETCH.findall(whole) or [""]):
            if line := line.strip():
                held.append(line)
                length += len(line)
            if held and (not line or not is_prose or (length > _PASSAGE and final_stop(line))):
                yield "\n".join(held)
                held, length = [], 0
    if held:
        yield "\n".join(held)


def _is_prose(lines: Iterable[str], source: str, at_start: bool) -> bool:
    """A file that starts as a table or a treebank is refused."""
    check = LayoutCheck(source)
    for number, line in enumerate(lines, 1):
        check.add(line, number)
    try:
        check.judge(ended=True)
    except ProseError:
        return True
    except InputError as error:
        if at_start:
            hint = "--raw-text takes plain text, as prose or a sentence a line"
            raise InputError(source, error.line, error.problem, hint) from None
    return False
