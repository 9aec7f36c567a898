"""Finding words or regions in the text that was shown, by their letters and digits."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, pairwise

import regex

from treewise.core.letters import last_base
from treewise.core.spans import Span
from treewise.surprisal.rows.joining import UNSPACED
from treewise.text.folding import STRAIGHT_QUOTES

_BEAM = 24
_RESPELT, _MISCOUNTED, _JUMP = 2, 4, 8
"""The costs of a match: its case or punctuation differs; it is a few words from where it was
expected, at one more for each word; it is anywhere else."""
_NOT = re.compile(r"(?i)n['’]t\b")
_LETTER = regex.compile(r"[\p{L}\p{N}\p{InSC=Vowel_Dependent}]")
"""An accent is none, so that a text may lack it. An Indic vowel sign tells two words apart."""
_MARKS = re.compile(r"\S+")


class MatchError(Exception):
    """A piece has no place in the text, or has two that are equally good."""

    def __init__(self, piece: int, ambiguous: bool = False) -> None:
        self.piece, self.ambiguous = piece, ambiguous


@dataclass(frozen=True, slots=True)
class _Match:
    """A place for one piece, in letters, with the cheapest places of the pieces before it."""

    piece: int
    start: int
    end: int
    cost: int
    previous: "_Match | None"
    tied: int | None
    """A piece that has another place at the same cost."""

    def path(self) -> Iterator["_Match"]:
        """Yield the matches from this one back to the first."""
        match = self
        while match.previous:
            yield match
            match = match.previous


@cache
def _letter(character: str) -> str:
    plain = unicodedata.normalize("NFKD", character.translate(STRAIGHT_QUOTES)).casefold()
    return "".join(_LETTER.findall(plain)).replace("\N{LATIN SMALL LETTER DOTLESS I}", "i")


def _letters(text: str) -> str:
    return "".join(map(_letter, text))


class ShownText:
    """A text, indexed by its letters and digits."""

    def __init__(self, text: str) -> None:
        self.text, self._letters = text, _letters(text)
        self._offsets = [k for k, character in enumerate(text) for _ in _letter(character)]
        self._words = [0]
        """The letters that begin a word."""
        self._edges = {0, len(self._letters)}
        """Those, and the letters that follow a mark within a word."""
        for letter, (before, here) in enumerate(pairwise(self._offsets), 1):
            between = text[before + 1 : here]
            if any(map(str.isspace, between)) or UNSPACED.search(text[before] + text[here]):
                self._words.append(letter)
            elif any(unicodedata.category(c)[0] != "M" for c in between) or _NOT.match(text, here):
                self._edges.add(letter)
        self._edges.update(self._words)

    def find(self, pieces: Sequence[str], missing: Sequence[int | None]) -> list[Span]:
        """Return each piece's span, with the punctuation that is attached to it.

        `missing` is how many words have no piece before each piece, where that is known. Of the
        ways to match the pieces in order, the one that agrees best with it is taken, and where it
        is not known, the one with the fewest gaps.
        """
        pieces = [piece.strip() for piece in pieces]
        spans: list[Span | None] = [None] * len(pieces)
        for match in self._align(pieces, missing).path():
            spans[match.piece] = self._span(pieces[match.piece], match.start, match.end)[0]
        return self._attach_marks(self._place_marks(pieces, spans))

    def _align(self, pieces: list[str], missing: Sequence[int | None]) -> _Match:
        """Search with a beam. Each piece is sought only where it leaves room for the rest."""
        keys = [*map(_letters, pieces)]
        limits = self._latest_starts(keys)
        punctuated = any(piece and not last_base(piece).isalnum() for piece in pieces)
        beam = [_Match(-1, 0, 0, 0, None, None)]
        skip: int | None = 0
        for piece, (key, absent) in enumerate(zip(keys, missing, strict=True)):
            skip = None if skip is None or absent is None else skip + absent
            if not key:
                continue
            found = []
            for start in self._candidates(key, beam, skip, limits[piece]):
                ways = [(c, m) for m in beam if (c := self._cost(m, start, skip)) is not None]
                if ways:
                    end = start + len(key)
                    cost, previous, tied = _cheapest(ways)
                    respelt = punctuated and not self._span(pieces[piece], start, end)[1]
                    cost += _RESPELT * respelt
                    found.append(_Match(piece, start, end, cost, previous, tied))
            if not found:
                raise MatchError(self._culprit(beam, piece))
            # The earliest match stays, as the later pieces may fit after no other.
            beam = [found[0], *sorted(found[1:], key=lambda match: match.cost)[:_BEAM]]
            skip = 0
        ends_known = None not in missing
        ways = [
            (match.cost + _JUMP * (not ends_known and match.end < len(self._letters)), match)
            for match in beam
            if match.end in self._edges
        ]
        if not ways:
            raise MatchError(beam[0].piece)
        _, best, tied = _cheapest(ways)
        if tied is not None:
            raise MatchError(tied, ambiguous=True)
        return best

    def _latest_starts(self, keys: list[str]) -> list[int]:
        starts = [len(self._letters)]
        for key in reversed(keys):
            starts.append(self._letters.rfind(key, 0, starts[-1]))
            if starts[-1] < 0:  # the search will find which piece is at fault
                return starts[:1] * len(keys)
        return starts[:0:-1]

    def _candidates(self, key: str, beam: list[_Match], skip: int | None, limit: int) -> list[int]:
        """Return the first few places of a key, its last, and those at which it is expected."""

        def occurrences(start: int) -> Iterator[int]:
            while (start := self._letters.find(key, start, limit + len(key))) >= 0:
                if start in self._edges:
                    yield start
                start += 1

        starts = {limit, *islice(occurrences(beam[0].end), _BEAM)}
        for match in beam:
            word = bisect_left(self._words, match.end) + (skip or 0)
            starts.update([match.end], self._words[max(0, word - 1) : word + 2])
        return sorted(k for k in starts if k <= limit and self._letters.startswith(key, k))

    def _cost(self, previous: _Match, start: int, skip: int | None) -> int | None:
        """Return the cost of going on at `start`; None if that would leave part of a word out."""
        adjacent = start == previous.end
        if not adjacent and (start < previous.end or not {start, previous.end} <= self._edges):
            return None
        if adjacent and not skip:
            return previous.cost
        if skip is None:
            return previous.cost + _JUMP
        skipped = bisect_left(self._words, start) - bisect_left(self._words, previous.end)
        if skip and skipped == skip:
            return previous.cost
        return previous.cost + min(_MISCOUNTED + abs(skipped - skip), _JUMP)

    def _culprit(self, beam: list[_Match], piece: int) -> int:
        """Return the piece to blame: one shortly before that was found only far on, or this."""
        if not any(match.end in self._edges for match in beam):  # only the start of a word
            return beam[0].piece
        for match in reversed([*islice(min(beam, key=lambda m: m.cost).path(), 20)]):
            if (before := match.previous) and before.previous and match.cost - before.cost >= _JUMP:
                words = (bisect_left(self._words, k) for k in (match.start, before.end))
                if next(words) - next(words) > 5:
                    return match.piece
        return piece

    def _span(self, piece: str, first: int, after: int) -> tuple[Span, bool]:
        """Return the span of some letters, and whether the text has the piece there as typed."""
        start = self._offsets[first]
        typed = start - next(k for k, character in enumerate(piece) if _letter(character))
        if typed >= 0 and self.text.startswith(piece, typed):
            return (typed, typed + len(piece)), True
        return (start, self._offsets[after - 1] + 1), False

    def _place_marks(self, pieces: list[str], spans: list[Span | None]) -> list[Span]:
        """Give each piece that has no letters its place between its neighbours."""
        limits = [len(self.text)]
        for span in reversed(spans):
            limits.append(span[0] if span else limits[-1])
        placed, end = [], 0
        for k, (piece, span) in enumerate(zip(pieces, spans, strict=True)):
            if span is None:
                between = self.text[end : limits[len(spans) - k]].translate(STRAIGHT_QUOTES)
                if (at := between.find(piece.translate(STRAIGHT_QUOTES))) >= 0:
                    span = end + at, end + at + len(piece)
                elif (marks := _MARKS.search(between)) and not _letters(marks[0]):
                    span = end + marks.start(), end + marks.end()
                else:
                    raise MatchError(k)
            placed.append((max(span[0], end), end := span[1]))
        return placed

    def _attach_marks(self, spans: list[Span]) -> list[Span]:
        """Widen spans over the marks that touch them. One between two words goes to the first,
        unless it is an apostrophe or opens a bracket or a quotation."""
        text, widened, floor = self.text, [], 0

        def is_mark(k: int) -> bool:
            return not (text[k].isspace() or _letter(text[k]))

        for (start, end), (ceiling, _) in pairwise([*spans, (len(text), 0)]):
            first, after = start, end
            while start < end and first > floor and is_mark(first - 1):
                first -= 1
            if first and _letter(text[first - 1]):  # they follow a word that has no piece
                first = _second_words_marks(text, first, start)
            while start < end and after < ceiling and is_mark(after):
                after += 1
            if after < len(text) and _letter(text[after]):
                after = _second_words_marks(text, end, after)
            widened.append((first, floor := after))
        return widened


def _second_words_marks(text: str, start: int, end: int) -> int:
    """Return where, in the marks between two words with no space, those of the second begin."""
    while end > start and (
        text[end - 1] in "'’" or unicodedata.category(text[end - 1]) in ("Ps", "Pi")
    ):
        end -= 1
    return end


def _cheapest(ways: list[tuple[int, _Match]]) -> tuple[int, _Match, int | None]:
    """Return the least cost, its match, and any piece whose place that leaves undecided."""
    cost, best = min(ways, key=lambda way: way[0])
    return cost, best, best.piece if sum(c == cost for c, _ in ways) > 1 else best.tied
