"""Splitting a sentence into tokens, with their offsets.

Each displayed word (a run of characters between spaces) is split by itself, so no token depends on
a later word, and every token is a slice of the text as typed.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from treewise.text.chinese import segment
from treewise.text.conventions import STRAIGHT_QUOTES, Conventions


@dataclass(frozen=True, slots=True)
class Token:
    """A token, and its half-open span of characters in the sentence's text."""

    text: str
    start: int
    end: int


# Patterns match a shadow of the word, of the same length, in which quotes are straight, marks and
# invisible characters are \x01, and the joiner of emoji is \x02.
_LETTER = r"[\w\x01\x02]"
_ABBREVIATIONS = (
    "Mr|Mrs|Ms|Messrs|Dr|Prof|Rev|Hon|Gen|Col|Capt|Lt|Sgt|Gov|Sen|Rep|Pres|St|Mt|Ft|Jr|Sr|Inc|Ltd|"
    "Corp|Co|Bros|Dept|Ave|Blvd|Rd|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept|Sep|Oct|Nov|Dec|Figs?|Vol|"
    "Ph\\.D|MR|MRS|DR|etc|vs|al|approx|cf|pp|viz|[A-HJ-Z]|[pv]"
)
_ESCAPE = r"-[LR][RSC]B-"
_CLITIC = r"(?i:n't|'(?:s|m|d|ll|re|ve))"
_ENDINGS = re.compile(rf"(?<=\w)(?:{_CLITIC}|(?i:(?<=^can)not|(?<=^[gw][oa]n)na|(?<=^got)ta))$")
_UNMARKED_CLITIC = re.compile(
    r"(?i:ai|are|ca|could|did|do|does|had|has|have|is|should|was|were|wo|would)(?=nt$)"
    r"|(?i:that|what|there|s?he)(?=s$)|[Ii](?=m$)|i(?=ve$)|(?i:they|you)(?=[rv]e$)"
)
"""The first word of a contraction typed with no apostrophe, as in chat: dont, thats, im."""


@lru_cache(maxsize=2)
def _english(split_hyphens: bool) -> re.Pattern[str]:
    inner = "[&'.]" if split_hyphens else rf"[&'.]|(?!{_ESCAPE})[-‐‑]"
    return re.compile(
        rf"""
        (?:https?://|www\.|[\w.]{{1,64}}\.(?:com|org|net|edu|gov)/)           # a link
            (?:[^()"<>]|\([^()]*\))*(?:[\w/\#=]|\([^()]*\))
        | [\w.+-]{{1,64}}@\w[\w-]*(?:\.\w[\w-]*)+                            # an address
        | {_ESCAPE} | &\#?\w{{1,8}}; | </?\w{{1,16}}>
        | ^[:;]-?[()DP]$                                                    # a smiley
        | (?:(?:[A-Za-z]\.){{2,16}}|(?:{_ABBREVIATIONS})\.)(?![\w.])
        | ^(?:{_CLITIC}|'em)(?![\w']) | '\d0s                                # already split off
        | (?P<word>(?:^[\#@](?=[^\W\d])|^[-.](?=\d))?{_LETTER}+
            (?:(?:{inner}|(?<=\d)[,:/](?=\d)){_LETTER}+)*)
        | \.{{2,}} | -{{2,}} | `` | ''
        | .(?:\x01|\x02.)*
        """,
        re.VERBOSE | re.DOTALL,
    )


def tokenize(text: str, conventions: Conventions) -> list[Token]:
    """Split raw text as a treebank with these conventions would."""
    return [
        Token(word[0][start:end], word.start() + start, word.start() + end)
        for word in re.finditer(r"\S+", text)
        for start, end in _split_word(word[0], conventions)
    ]


def is_abbreviation(word: str) -> bool:
    """Return whether an English word keeps a full stop that follows it."""
    return re.fullmatch(_ABBREVIATIONS, word) is not None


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
    if conventions.tokenizer == "english":
        spans = _split_english(word, conventions)
    elif conventions.tokenizer == "chinese":
        spans = _split_chinese(word, conventions.split_hyphens)
    else:
        spans = _split_generic(word, conventions.split_hyphens)
    visible = []
    for start, end in spans:
        while start < end and _invisible(word[start]):
            start += 1
        while start < end and _invisible(word[end - 1]):
            end -= 1
        if start < end:
            visible.append((start, end))
    return tuple(visible)


def _invisible(character: str) -> bool:
    return unicodedata.category(character) in ("Cf", "Cc")


def _shadow(character: str) -> str:
    if character == "\u200d":
        return "\x02"
    is_mark = unicodedata.category(character)[0] == "M" or "🏻" <= character <= "🏿"
    return "\x01" if is_mark or _invisible(character) else character


def _split_english(word: str, conventions: Conventions) -> Iterator[tuple[int, int]]:
    shadow = "".join(map(_shadow, word.translate(STRAIGHT_QUOTES)))
    for match in _english(conventions.split_hyphens).finditer(shadow):
        start, end = match.span()
        cuts = [end]
        if conventions.split_unmarked and (host := _UNMARKED_CLITIC.match(shadow, start, end)):
            cuts.insert(0, host.end())
        while (
            match["word"] and len(cuts) < 4 and (ending := _ENDINGS.search(shadow[start : cuts[0]]))
        ):
            cuts.insert(0, start + ending.start())
        yield from zip([start, *cuts], cuts, strict=False)


def _split_chinese(word: str, split_hyphens: bool) -> Iterator[tuple[int, int]]:
    for start, end in _split_generic(word, split_hyphens):
        for piece in segment(word[start:end]):
            yield from ((start + i, start + j) for i, j in _split_generic(piece, split_hyphens))
            start += len(piece)


def _split_generic(word: str, split_hyphens: bool) -> Iterator[tuple[int, int]]:
    """Split off punctuation at the edges of a word, and full-width punctuation anywhere."""
    if re.fullmatch(_ESCAPE, word):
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
