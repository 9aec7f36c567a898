"""Keeping dev sentences out of raw text, wherever the splitter puts the ends of sentences."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, groupby, pairwise

import regex

from treewise.core.final_stop import final_stop

_TELLING = 4  # words; a shorter run is often part of another sentence by chance
_KEY_LETTERS = _TELLING  # a run of so many words has at least so many letters
_MOST_PIECES = _TELLING - 1  # sentences into which a shorter run can be cut
_NOT_LETTER = regex.compile(r"-[LR][RSC]B-|[^\p{L}\p{M}\p{N}_]")


class HeldOut:
    """Finds dev sentences by their letters and digits, so tokens and punctuation may differ."""

    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        self.spellings: set[str] = set()
        """The letters of each sentence."""
        self._runs: dict[str, set[str]] = {}
        """The long sentences, and their long parts between stops, by their first letters."""
        for words in sentences:
            self.spellings.add("".join(map(_letters, words)))
            parts = (part for _, part in groupby(words, final_stop))
            for part in chain([words], parts):
                if len(run := [*filter(None, map(_letters, part))]) >= _TELLING:
                    spelling = "".join(run)
                    self._runs.setdefault(spelling[:_KEY_LETTERS], set()).add(spelling)

    def unseen(self, sentences: Sequence[list[str]]) -> list[list[str]]:
        """Return those of some consecutive sentences that overlap no dev sentence."""
        spelt = [[*map(_letters, words)] for words in sentences]
        words, whole = [*chain(*spelt)], [*map("".join, spelt)]
        seen = bytearray(sum(map(len, whole)))
        for start, end in chain(self._long_runs(words), self._whole_sentences(whole)):
            seen[start:end] = b"\1" * (end - start)
        spans = zip(sentences, pairwise(_offsets(whole)), strict=True)
        return [own for own, (start, end) in spans if 1 not in seen[start:end]]

    def _long_runs(self, words: list[str]) -> Iterator[tuple[int, int]]:
        text = "".join(words)
        for start in _offsets(words):
            for run in self._runs.get(text[start : start + _KEY_LETTERS], ()):
                if text.startswith(run, start):
                    yield start, start + len(run)

    def _whole_sentences(self, whole: list[str]) -> Iterator[tuple[int, int]]:
        """Find short dev sentences too, as one sentence of the text or as a few in a row."""
        text, edges = "".join(whole), _offsets(whole)
        for k, start in enumerate(edges):
            for end in edges[k + 1 : k + 1 + _MOST_PIECES]:
                if text[start:end] in self.spellings:
                    yield start, end


def _offsets(pieces: Iterable[str]) -> list[int]:
    return [*accumulate(map(len, pieces), initial=0)]


@lru_cache(maxsize=1 << 16)
def _letters(word: str) -> str:
    letters: str = _NOT_LETTER.sub("", unicodedata.normalize("NFC", word))
    return letters.casefold()
