"""Finding the sentences in running text."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from treewise.core.limits import LINE_LENGTH
from treewise.text.conventions import STRAIGHT_QUOTES
from treewise.text.tokens import is_abbreviation

_PLAIN_END = re.compile(r"""(?<!\S)([a-z]{2,}|I)\.["')]*(?= +["'(]*[A-Z])""")
_NAME_END = re.compile(r"(?<!\S)([A-Z][a-z]{3,})\.(?= +(?:The|He|She|It|They|We|His|Her|But) )")
_OTHER_SCRIPTS_END = re.compile(r"(?:[。！？]+|(?<=[一-鿿])[?!]+)(?:\s*[”’」』）])*|[।॥؟]+(?=\s)")
_LINE_END = re.compile(r"""(\w*)[.!?。！？]["')」』）]*\s*$""")
_LONG_WORD = re.compile(r"(?<!\S)(\S{20})(\S{60,})(\S{20})")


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
        end = _LINE_END.search(lines[count - 1][-40:].translate(STRAIGHT_QUOTES))
        if end and not is_abbreviation(end[1]):
            return count
    return 0


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the half-open spans of a paragraph's sentences, without the spaces round them."""
    import nupunkt

    plain = re.sub(r"\s", " ", text.translate(STRAIGHT_QUOTES))
    # The splitter's time grows with the square of a word's punctuation.
    plain = _LONG_WORD.sub(lambda word: word[1] + "x" * len(word[2]) + word[3], plain)
    ends = {end for _, end in nupunkt.sent_spans(plain)}
    # A sentence ends only at a space, so that no displayed word is cut in two.
    cuts = {end for end in ends if " " in plain[end - 1 : end + 1]}
    # The splitter learnt from legal text, so takes "car." and "art." for abbreviations.
    for pattern in (_PLAIN_END, _NAME_END):
        cuts |= {m.end() for m in pattern.finditer(plain) if not is_abbreviation(m[1])}
    cuts |= {match.end() for match in _OTHER_SCRIPTS_END.finditer(text)}
    spans = []
    for start, end in pairwise(sorted({0, *cuts, len(text)})):
        piece = plain[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans
