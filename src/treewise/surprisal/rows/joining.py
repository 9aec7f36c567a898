"""Joining words or regions into the text that someone would have typed."""

from collections.abc import Iterable

import regex

from treewise.core.spans import Span
from treewise.pretrained.natural_text import joins_previous

UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u3001-\u303f\u30fb\u30fc\uff01-\uff65]"
)
"""A character of a script that has no spaces between words."""

_CLOSING = regex.compile(r"""[,.;:!?…%”’،؛؟।॥\p{Pe}][,.;:!?…”’"'»«“\p{Pe}]*""")
_OPENING = regex.compile(r"[\p{Ps}“‘`$£¿¡]+")
_ELIDED = regex.compile(r"(?i)\W*(?:[cdjlmnst]|\w*qu|un|(?:a|da|de|ne|su)ll)['’]")
_BROKEN = regex.compile(r"[\w.][-‐‑—/]$")
_SUFFIX = regex.compile(r"[-‐‑]\p{L}")
_CONJUNCTIONS = frozenset(
    {"and", "or", "und", "oder", "bzw.", "sowie", "als", "en", "of", "och", "og", "eller", "ja"}
)
"""A hyphen before one of these keeps its space, as in "pre- and post-war"."""
_QUOTE_PAIRS = {'"': '"', "'": "'", "«": "»", "»": "«", "„": "“"}
"""Quotation marks of which only the order shows whether they open or close."""


def join_as_typed(pieces: Iterable[str]) -> tuple[str, list[Span]]:
    """Return the text, and each piece's span in it. An empty piece has an empty span."""
    parts: list[str] = []
    spans: list[Span] = []
    awaited: set[str] = set()  # the marks that would close the quotations now open
    length, before, opened = 0, "", True
    for piece in map(str.strip, pieces):
        for place, word in enumerate(piece.split()):
            closes = word in awaited
            opens = not closes and word in _QUOTE_PAIRS and (word, before[-1:]) != ("'", "s")
            if place == 0 and not (opened or closes) and (opens or _spaced(before, word)):
                parts.append(" ")
                length += 1
            if not opens:
                awaited.difference_update(word[1:][-3:] or word)
            if opens or (word[0] in _QUOTE_PAIRS and _starts_quotation(word)):
                awaited.add(_QUOTE_PAIRS[word[0]])
            before, opened = word, opens or (not closes and bool(_OPENING.fullmatch(word)))
        parts.append(piece)
        spans.append((length, length := length + len(piece)))
    return "".join(parts), spans


def _starts_quotation(word: str) -> bool:
    return not joins_previous(word) and _QUOTE_PAIRS[word[0]] not in word[1:]


def _spaced(before: str, word: str) -> bool:
    """Return whether a space is typed between two words."""
    return not (
        joins_previous(word)
        or _CLOSING.fullmatch(word)
        or UNSPACED.search(before[-1] + word[0])
        or _ELIDED.fullmatch(before)
        or (_BROKEN.search(before) and word not in _CONJUNCTIONS)
        or (_SUFFIX.match(word) and before[-1].isalnum() and not word.endswith("B-"))  # -LRB-
    )
