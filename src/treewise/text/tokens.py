"""Splitting a sentence into tokens, with their offsets.

Each displayed word (a run of characters between spaces) is split by itself, so no token depends on
a later word, and every token is a slice of the text as typed.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

from treewise.text.abbreviations import ABBREVIATIONS
from treewise.text.chinese import segment, simplify
from treewise.text.chinese_segmenter import bundled_segmenter
from treewise.text.conventions import Conventions
from treewise.text.folding import WESTERN_PUNCTUATION, blank_markup
from treewise.text.shadow import Shadow


@dataclass(frozen=True, slots=True)
class Token:
    """A token, and its half-open span of characters in the sentence's text."""

    text: str
    start: int
    end: int


SMILEY = (
    r"(?:(?<![\d(])[:;]|(?<!\S)=)['-]?(?:\)+|\(+|[DPp])(?=[.,!?]*(?!\S))"
    r"|(?<!\d)(?<!\b\w)</?3(?:33+)?(?!\w|[.,]\d)"
    r"|(?<!\S)(?:[:;]-?[/|Oo*]|\^_*\^|-_-|>[._]<)(?!\S)"
)
SUPERSCRIPTS = "⁰¹²³⁴-⁹"
LINK = r"""
    (?:https?://|www\.|[\w.]{1,64}\.(?:com|org|net|edu|gov)/)
        (?:[^()"<>]|\([^()]*\))*(?:[\w/\#=]|\([^()]*\))
    | [\w.+-]{1,64}@\w[\w-]*(?:\.\w[\w-]*)+
"""
"""A verbose pattern for a web or mail address within a displayed word."""

_MISSING_SPACE = (
    r"(?<=[^\W\d_]{2})\.(?:[A-Z][a-z]+|[a-z]{5,}|[Ii]|the|this|but|and|we|they|she|he|you|not)"
    r"(?![\w@]|\.[a-z]{2,4}\b)"
)
"""A full stop with the next sentence typed against it, unlike those of a.txt and ASP.NET."""
_ESCAPE = r"-[LR][RSC]B-"
_CLITIC = r"(?i:n't|'(?:s|m|d|ll|re|ve))"
_ENDINGS = re.compile(rf"(?<=\w)(?:{_CLITIC}|(?i:(?<=^can)not|(?<=^[gw][oa]n)na|(?<=^got)ta))$")
_UNMARKED_CLITIC = re.compile(
    r"(?i:ai|are|ca|could|did|do|does|had|has|have|is|should|was|were|wo|would)(?=nt$)"
    r"|(?i:that|what|there|s?he)(?=s$)|[Ii](?=m$)|i(?=ve$)|(?i:they|you)(?=[rv]e$)"
)
"""The first word of a contraction typed with no apostrophe, as in chat: dont, thats, im."""
_WITH_ITALICS = re.compile(r"(?:(?<!\w)_{1,2}(?=[^\W_]))?(.)(?:(?<!_)_{1,2}(?!\w))?")
"""A character, with any underscores that open italics before it or close them after it."""


@lru_cache(maxsize=2)
def _english(split_hyphens: bool) -> re.Pattern[str]:
    inner = rf"[&']|(?!{_MISSING_SPACE})\.(?![{SUPERSCRIPTS}])|(?<=\d)[,:/](?=\d)"
    if not split_hyphens:
        inner += rf"|(?!{_ESCAPE})-"
    return re.compile(
        rf"""
        {LINK} | {SMILEY} | {_ESCAPE} | </?\w{{1,16}}>
        | (?:(?:[A-Za-z]\.){{2,16}}|(?=\w{{1,6}}\.)(?:{ABBREVIATIONS})\.)
            (?:(?![\w.])|(?=[A-Z][a-z]))
        | (?<![\w'])(?:{_CLITIC}|^'em)(?![\w']) | '\d0s            # split off, or after a mark
        | (?P<word>(?:(?<![\w\#@])[\#@](?=[^\W\d])|^[-.](?=\d))?\w+(?:(?:{inner})\w+)*)
        | \.{{2,}} | -{{2,}} | '' | .
        """,
        re.VERBOSE | re.DOTALL,
    )


def tokenize(text: str, conventions: Conventions) -> list[Token]:
    """Split raw text as a treebank with these conventions would."""
    return [
        Token(word[0][start:end], word.start() + start, word.start() + end)
        for word in re.finditer(r"\S+", blank_markup(text))
        for start, end in _split_word(word[0], conventions)
    ]


def split_at_spaces(text: str) -> list[Token]:
    """Return a user's own tokens. As in trees, only ASCII white space separates them."""
    words = re.finditer(r"[^ \t\n\r\f\v]+", text)
    return [Token(word[0], *word.span()) for word in words if not word[0].isspace()]


def join_tokens(words: list[str], conventions: Conventions) -> str:
    """Write tokens as ordinary text, as far as that is safe to guess."""
    text = " ".join(words)
    if conventions.tokenizer != "english":
        return text
    text = re.sub(r'(?<!\S)" (.*?) "(?!\S)', r'"\1"', text)
    text = re.sub(rf" (?=(?:{_CLITIC}|[,.;:!?%)\]])\"?(?!\S))", "", text)
    return re.sub(r"(?<!\S)([(\[$]) ", r"\1", re.sub(r"(?<=\w) - (?=\w)", "-", text))


def join_after(prefix: str, count: int, words: list[str], conventions: Conventions) -> str:
    """Join tokens, writing the first `count` of them as `prefix`, which is how they were typed."""
    if not count:
        return join_tokens(words, conventions)
    return prefix + join_tokens(words[count - 1 :], conventions)[len(words[count - 1]) :]


@lru_cache(maxsize=1 << 16)
def _split_word(word: str, conventions: Conventions) -> tuple[tuple[int, int], ...]:
    by_marks_alone = conventions.tokenizer != "english" and not conventions.splitter
    if by_marks_alone and word.isascii() and word.isalnum():
        return ((0, len(word)),)
    shadow = Shadow(word)
    spans: list[tuple[int, int]] = []
    for piece in re.finditer(r"\S+", shadow.text):  # a few ligatures fold to several words
        start = piece.start()
        spans += [(start + i, start + j) for i, j in _split_folded(piece[0], conventions)]
    return shadow.typed_spans(spans)


def cuts_by_rule(word: str, conventions: Conventions) -> set[int]:
    """Return the cuts in a folded displayed word that a learnt splitter starts from."""
    return {start for start, _ in _split_generic(word, conventions.split_hyphens)}


def _split_folded(word: str, conventions: Conventions) -> Iterable[tuple[int, int]]:
    if conventions.splitter and not re.fullmatch(_ESCAPE, word):
        cuts = conventions.splitter.token_cuts(word, cuts_by_rule(word, conventions))
        return pairwise([0, *cuts, len(word)])
    if conventions.tokenizer == "chinese" and conventions.segmenter == "treebank":
        words = bundled_segmenter().segment(simplify(word), conventions.split_hyphens)
        return pairwise(accumulate(map(len, words), initial=0))
    if conventions.tokenizer == "chinese":
        return _split_by_jieba(simplify(word), conventions.split_hyphens)
    if conventions.tokenizer == "generic":
        return _split_generic(word, conventions.split_hyphens)
    word = word.translate(WESTERN_PUNCTUATION)
    if "_" not in word or not any(map(str.isalnum, word)):
        return _split_english(word, conventions)
    characters = list(_WITH_ITALICS.finditer(word))
    spans = _split_english("".join(character[1] for character in characters), conventions)
    return [(characters[start].start(), characters[end - 1].end()) for start, end in spans]


def _split_english(word: str, conventions: Conventions) -> Iterator[tuple[int, int]]:
    for match in _english(conventions.split_hyphens).finditer(word):
        start, end = match.span()
        cuts = [end]
        if conventions.split_unmarked and (host := _UNMARKED_CLITIC.match(word, start, end)):
            cuts.insert(0, host.end())
        while (
            match["word"] and len(cuts) < 4 and (ending := _ENDINGS.search(word[start : cuts[0]]))
        ):
            cuts.insert(0, start + ending.start())
        yield from zip([start, *cuts], cuts, strict=False)


def _split_by_jieba(word: str, split_hyphens: bool) -> Iterator[tuple[int, int]]:
    for start, end in _split_generic(word, split_hyphens):
        for piece in segment(word[start:end]):
            if piece.isalnum() or len(piece) == 1:
                yield start, start + len(piece)
            else:
                yield from ((start + i, start + j) for i, j in _split_generic(piece, split_hyphens))
            start += len(piece)


def _split_generic(word: str, split_hyphens: bool) -> Iterator[tuple[int, int]]:
    """Split off punctuation at the edges of a word, and full-width punctuation anywhere."""
    if word.isalnum() or re.fullmatch(_ESCAPE, word):
        yield 0, len(word)
        return
    marks = [unicodedata.category(character)[0] == "P" for character in word]
    inside = [k for k, mark in enumerate(marks) if not mark] or [len(word)]
    alone = [
        mark
        and not (word[k] == "%" and word[k - 1 : k].isdigit())
        and (
            not inside[0] < k < inside[-1]
            or unicodedata.east_asian_width(word[k]) in "WF"
            or (split_hyphens and word[k] == "-")
        )
        for k, mark in enumerate(marks)
    ]
    start = 0
    for k in range(1, len(word)):
        repeated = word[k] == word[k - 1] and word[k] in ".-…—`'"
        if (alone[k] or alone[k - 1]) and not repeated:
            yield start, k
            start = k
    yield start, len(word)
