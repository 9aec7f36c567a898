"""Finding the sentences in running text."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from treewise.core.limits import LINE_LENGTH
from treewise.text.abbreviations import is_abbreviation
from treewise.text.conventions import Conventions
from treewise.text.folding import STRAIGHT_QUOTES, blank_markup, fold
from treewise.text.shadow import Shadow

_LINE_END = re.compile(r"""(\w*)[.!?。！？]["')」』）]*\s*$""")
_OTHER_ENDS = re.compile(r"""[।॥؟۔։።။។]+["')]*(?=\s)|\n[^\S\n]*\n|\u2029""")
"""The full stops of other scripts, and the end of a paragraph."""
_INNER_STOP = re.compile(r"[.!?][^\w\s]*\s+\S|[。！？।؟].")
"""A quick test that spares most sentences the splitter."""


def paragraphs(lines: Iterable[str], source: str) -> Iterator[tuple[int, str]]:
    """Yield (first line number, text) for each run of lines between blank ones.

    A run too long to hold, such as a corpus with no blank lines, is cut after a sentence.
    """
    held: list[str] = []
    number, length, limit = 0, 0, LINE_LENGTH.value
    for number, line in enumerate(lines, 1):
        if line.strip():
            if length + len(line) > limit and (count := _finished_lines(held)):
                yield number - len(held), "\n".join(held[:count])
                held = held[count:]
                length = sum(len(own) + 1 for own in held)
            if length + len(line) > limit:
                problem = "the paragraph that starts here is longer than {} characters"
                advice = "put blank lines between paragraphs"
                raise LINE_LENGTH.error(source, number - len(held), problem, advice)
            held.append(line)
            length += len(line) + 1
        elif held:
            yield number - len(held), "\n".join(held)
            held, length = [], 0
    if held:
        yield number + 1 - len(held), "\n".join(held)


def _finished_lines(lines: list[str]) -> int:
    """Return how many lines there are up to the last that ends a sentence."""
    for count in range(len(lines), 0, -1):
        end = _LINE_END.search(fold(lines[count - 1][-40:]))
        if end and not is_abbreviation(end[1]):
            return count
    return 0


def ends_by_rule(folded: str) -> list[int]:
    """Return the offsets, in no order, at which the built-in rules end sentences."""
    # Their patterns are slow to compile, and most commands never split prose.
    from treewise.text.chinese_ends import chinese_ends
    from treewise.text.stops import sentence_ends

    plain = folded.translate(STRAIGHT_QUOTES)
    others = (match.end() for match in _OTHER_ENDS.finditer(plain))
    return [*sentence_ends(plain), *chinese_ends(folded), *others]


def sentence_spans(text: str, conventions: Conventions | None = None) -> list[tuple[int, int]]:
    """Return the half-open spans of a paragraph's sentences, without the spaces round them."""
    text = blank_markup(text)
    shadow = Shadow(text)
    ends = ends_by_rule(shadow.text)
    if conventions and conventions.splitter:
        ends = conventions.splitter.sentence_ends(shadow.text, {*ends})
    spans = []
    for start, end in pairwise(sorted({0, *shadow.typed_cuts(ends), len(text)})):
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def count_sentences(line: str, conventions: Conventions | None = None) -> int:
    return max(1, len(sentence_spans(line, conventions))) if _INNER_STOP.search(line) else 1
