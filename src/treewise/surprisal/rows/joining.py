"""Joining words or regions into the text that someone would have typed."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

import regex

from treewise.core.letters import last_base
from treewise.core.spans import Span
from treewise.pretrained.natural_text import CLITIC, SPLIT_WORDS, joins_previous

UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u3001-\u303f\u30fb\u30fc\uff01-\uff65]"
)
"""A character of a script that has no spaces between words."""

_CLOSING = regex.compile(r"""[,.;:!?…%”’،؛؟।॥\p{Pe}][,.;:!?…”’"'»«“‘\p{Pe}]*""")
_OPENING = regex.compile(r"[\p{Ps}“‘`¿¡]+")
_PRICE = regex.compile(r"[\p{Ps}“‘]*\p{Sc} \.?\d")
_ELIDED = regex.compile(r"(?i)\W*(?:[cdjlmnost]|\w*qu|un|(?:a|da|de|ne|su)ll)['’]")
_CONTRACTION = regex.compile(r"(?i)(?:\w['’](?:s|m|d|ll|re|ve)|n['’]t|\bo['’]clock|ma['’]am)\W*$")
_NAME_ENDING = regex.compile(r"['’](?!(?:em|n|till?|tis|twas|cause|bout|round)\b)\p{Ll}+[^\w'’]*")
"""As in Turkish Ankara'ya. The exceptions are English words that have lost their beginning."""
_BROKEN = regex.compile(r"[\w.](?:[–—/]|--+)$")
_HYPHENS = ("-", "‐", "‑")
_CONJUNCTIONS = regex.compile(r"and|n?or|und|oder|bzw\.|sowie|als|bis|en|tot|och|og|eller|ja|tai")
"""A hyphen before one of these keeps its space, as in "pre- and post-war"."""
_AFTER_DASH = regex.compile(r"(?i)and|or|but|so|an?|the|that|this|which|who|i|s?he|it|we|you|they")
"""A hyphen that stands alone before one of these is a dash."""
_NO_PLURAL = regex.compile(r"(?i)[aiu]s|[hw]as|t?his|says|does|means")
_CLOSED_BY = {'"': '"', "'": "'", "«": "»", "»": "«»", "„": "“”", "‚": "‘’", "“": "”", "”": "”"}
"""Each mark that can open a quotation, with those that then close it."""
_LONGEST_QUOTATION = 60
"""How many words ahead a closing mark is looked for."""

_ESCAPES = {"-LRB-": "(", "-LSB-": "[", "-LCB-": "{", "``": "“"}
_ESCAPES |= {"-RRB-": ")", "-RSB-": "]", "-RCB-": "}", "''": "”"}
_TOKENISED = regex.compile(
    rf"""
    (?<!\S)(?P<escape>-L[RSC]B-|``)(?:\s+|$)
    | \s*(?<!\S)(?P<escape>-R[RSC]B-|(?<=^|``.*)'')(?!\S)
    | (?<=\S)\s+(?=(?:,|{CLITIC})(?!\S))(?!.s\ (?:avond|middag|morgen|nacht|ochtend)s)  # Dutch
    | (?<=[^\s.])\s+(?=\.(?!\S|\s+\.))
    """,
    regex.VERBOSE,
)


def detokenize(text: str, spans: Iterable[Span]) -> tuple[str, list[Span]]:
    """Join a lone stop, comma or clitic to the word before it, and write -LRB- as a bracket.

    Return the new text, and where the spans are in it.
    """

    def typed(match: regex.Match[str]) -> str:
        return _ESCAPES.get(match["escape"], "")

    found = [*_TOKENISED.finditer(text)]
    starts: list[int] = [match.start() for match in found]
    lost = [0, *accumulate(len(match[0]) - len(typed(match)) for match in found)]

    def moved(offset: int, is_end: bool) -> int:
        k = bisect_right(starts, offset - is_end)
        if k and offset < found[k - 1].end():
            return starts[k - 1] - lost[k - 1] + is_end * len(typed(found[k - 1]))
        return offset - lost[k]

    return _TOKENISED.sub(typed, text), [(moved(a, a == b), moved(b, True)) for a, b in spans]


def join_as_typed(pieces: Iterable[str]) -> tuple[str, list[Span]]:
    """Return the text, and each piece's span in it. An empty piece has an empty span."""
    pieces = [piece.strip() for piece in pieces]
    spaced = _spaces([word for piece in pieces for word in piece.split()])
    parts: list[str] = []
    spans: list[Span] = []
    length = words = 0
    for piece in pieces:
        if piece and spaced[words]:
            parts.append(" ")
            length += 1
        words += len(piece.split())
        parts.append(piece)
        spans.append((length, length := length + len(piece)))
    return "".join(parts), spans


def _spaces(words: list[str]) -> list[bool]:
    """Return whether a space is typed before each word."""
    unspaced = 2 * sum(bool(UNSPACED.search(word)) for word in words) >= len(words)
    dutch = not {"het", "een"}.isdisjoint(words)
    spaces: list[bool] = []
    quotations: list[str] = []  # the marks that opened those not yet closed
    before, held = "", True  # `held` is whether the word before takes no space after it
    for k, word in enumerate(words):
        ahead = words[k + 1 : k + _LONGEST_QUOTATION]
        after = ahead[0] if ahead else ""
        if regex.fullmatch(r"\W+", word) and _close(quotations, word[0], before, ahead):
            spaces.append(False)
            held = False
        elif _links(before, word, ahead):
            spaces.append(False)
            held = word not in _HYPHENS or not _suspended(after, ahead[1:], dutch)
        else:
            ending = _is_ending(before, word, ahead)
            opens = not ending and _opens(before, word, ahead)
            joined = held or ending or _script_joins(before, word, unspaced)
            if not joined and not (opens and len(word) == 1):
                joined = _joins(before, word, ahead, dutch)
            spaces.append(not joined)
            if opens:
                quotations.append(word[0])
            for mark in regex.findall(r"(?<=.)\W(?=\W*$)", word):
                _close(quotations, mark, "", ())
            held = (opens and len(word) == 1) or bool(_OPENING.fullmatch(word))
        before = word
    return spaces


def _close(quotations: list[str], mark: str, before: str, ahead: Sequence[str]) -> bool:
    """Drop the quotation that a mark closes, with any inside it. Return whether there was one."""
    if ahead and _CONTRACTION.search(before + mark + ahead[0]) and ahead[0][0].isalpha():
        return False
    for k in reversed(range(len(quotations))):
        if mark in _CLOSED_BY[quotations[k]]:
            del quotations[k:]
            return True
    return False


def _links(before: str, word: str, ahead: Sequence[str]) -> bool:
    """Return whether a mark in a row of its own is inside a word, like a hyphen."""
    if len(word) > 1 or not (ahead and last_base(before).isalnum() and ahead[0][0].isalnum()):
        return False
    if word in _HYPHENS:
        return not _AFTER_DASH.fullmatch(ahead[0]) or _hyphenated(ahead[1:])
    if word in "'’":
        if word in ahead[1:2] and ahead[0] != "t":  # as in: the letter ' s '
            return False
        return bool(
            _CONTRACTION.search(before + word + ahead[0]) or _ELIDED.fullmatch(before + word)
        )
    return word == "–" and before[-1].isdigit() and ahead[0][0].isdigit()


def _hyphenated(words: Sequence[str]) -> bool:
    """Return whether the first of these words has a hyphen in it, or alone after it."""
    return any(mark in "".join(words[:1]) or mark in words[1:2] for mark in _HYPHENS)


def _suspended(word: str, ahead: Sequence[str], dutch: bool) -> bool:
    """Return whether a hyphen keeps its space before this word."""
    if ahead and ahead[0] in _HYPHENS:
        return False
    if word == "to":
        return _hyphenated(ahead)
    return bool(_CONJUNCTIONS.fullmatch(word)) or (dutch and word == "of")


def _is_ending(before: str, word: str, ahead: Sequence[str]) -> bool:
    """Return whether a word is the rest of the one before, cut at an apostrophe."""
    if before.endswith(("'", "’")) or word.startswith(("'", "’")):
        found = _CONTRACTION.search(before + word)
        if found and found.start() < len(before) and word[:2].strip("'’").isalnum():
            return True
    named = before[:1].isupper() or before[:1].isdigit()
    return bool(
        named
        and last_base(before).isalnum()
        and _NAME_ENDING.fullmatch(word)
        and not _quotes(ahead)
    )


def _quotes(words: Sequence[str]) -> list[int]:
    """Return which words end in a single quotation mark."""
    return [k for k, word in enumerate(words) if word.rstrip(",.;:!?").endswith("'")]


def _opens(before: str, word: str, ahead: Sequence[str]) -> bool:
    """Return whether a word begins with a mark that opens a quotation."""
    if word[0] == "”":  # as in Finnish, if the next such mark is the same
        return bool(regex.match("[^“”„]*”", " ".join([word[1:], *ahead])))
    if word == "'" and before.endswith("s") and not _NO_PLURAL.fullmatch(before):
        # It is a possessive, unless the next such mark cannot be one, and lacks a partner.
        later = [" ".join(ahead[max(0, k - 1) : k + 1]) for k in _quotes(ahead)]
        return len(later) % 2 == 1 and not regex.search("s ?'", later[0])
    if word[0] == "'" and len(word) > 1 and not _quotes([word, *ahead]):  # as in 'em
        return False
    return word[0] in _CLOSED_BY and (len(word) == 1 or not joins_previous(word))


def _script_joins(before: str, word: str, unspaced: bool) -> bool:
    """Return whether the script has no space here. `unspaced` is true of most of the text."""
    found = UNSPACED.findall(last_base(before) + word[0])
    return len(found) == 2 or any(unspaced or not own.isalpha() for own in found)


def _joins(before: str, word: str, ahead: Sequence[str], dutch: bool) -> bool:
    """Return whether two words are typed with no space between them."""
    if regex.search(r"[\w.][-‐‑]$", before) and not _suspended(word, ahead, dutch):
        return True
    return bool(
        joins_previous(word)
        or _CLOSING.fullmatch(word)
        or _ELIDED.fullmatch(before)
        or _BROKEN.search(before)
        or _PRICE.match(f"{before} {word}")
        or (before.lower(), word.lower()) in SPLIT_WORDS
        or (regex.match(r"[-‐‑]\p{L}", word) and last_base(before).isalnum())
    )
