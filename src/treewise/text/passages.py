"""Raw text for training, cut into passages that can be shuffled and split by themselves."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from treewise.core.errors import InputError
from treewise.core.files import read_lines, source_name
from treewise.core.final_stop import final_stop
from treewise.text.layout import LayoutCheck

_JUDGED_LINES = 300
_PASSAGE = 2_000  # characters, after which a paragraph is cut at the next line that has a stop


def read_passages(path: str, encoding: str | None) -> Iterator[str]:
    """Yield the lines of a file that has a sentence a line, or else its paragraphs."""
    rest = read_lines(path, encoding)
    head = [*islice(rest, _JUDGED_LINES)]
    is_prose, held, length = _is_prose(head, source_name(path)), [], 0
    for line in chain(head, rest, [""]):
        if line := line.strip():
            held.append(line)
            length += len(line)
        if held and (not line or not is_prose or (length > _PASSAGE and final_stop(line))):
            yield "\n".join(held)
            held, length = [], 0


def _is_prose(lines: Iterable[str], source: str) -> bool:
    check = LayoutCheck(source)
    for number, line in enumerate(lines, 1):
        check.add(line, number)
    try:
        check.judge(ended=True)
    except InputError as error:
        if "prose" in error.problem:
            return True
        hint = "--raw-text takes plain text, as prose or a sentence a line"
        raise InputError(source, error.line, error.problem, hint) from None
    return False
