"""Splitting a sentence into subword pieces, by itself or as part of its passage."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from threading import Lock
from typing import Any

from treewise.core.arrays import Booleans
from treewise.core.words import NO_CONTEXT, RunningText
from treewise.pretrained.natural_text import natural_text
from treewise.pretrained.windows import Windows
from treewise.text.conventions import Conventions

_splitting = Lock()


@dataclass(frozen=True, slots=True)
class Pieces:
    """A sentence as the transformer reads it."""

    context: list[int]
    """The pieces before it, from the beginning of its first window."""
    tokens: list[list[int]]
    """The pieces that begin in each token. Some have none, as the "not" of "cannot"."""
    spaced_before: bool = False
    """Whether it follows an earlier sentence and a space."""
    spaced_after: bool = True
    """Whether a space, or the end of the text, follows it."""
    after: list[int] = field(default_factory=list)
    """The pieces after it, to the end of its last window. No value depends on them."""
    shared: int = 0
    """How many pieces at the end of `context` are predicted in that same first window."""

    @property
    def own(self) -> list[int]:
        return [piece for token in self.tokens for piece in token]

    def as_prefix(self) -> "Pieces":
        """Return it for further tokens to be drawn, which no other sentence will share."""
        return replace(self, after=[], shared=0)


@dataclass(slots=True)
class _Split:
    """The pieces of a passage."""

    pieces: list[int] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    """Where each piece begins in its sentence's text; -1 for the space before it."""
    firsts: list[int] = field(default_factory=lambda: [0])
    """The index of each sentence's first piece, and then the number of pieces."""
    texts: list[str] = field(default_factory=list)
    spaced: list[bool] = field(default_factory=list)
    """Whether each sentence's first token begins with a piece that ends the word before it."""


@dataclass(frozen=True, slots=True, eq=False)
class Splitter:
    """`ends_word`, [pieces], says which pieces show that the word before them has ended."""

    encode: Callable[[str], Any]
    ends_word: Booleans
    windows: Windows

    def split(self, words: Sequence[str], conventions: Conventions) -> Pieces:
        """Split a sentence's natural text, and give each piece to the token in which it begins."""
        text, ends = natural_text(words, conventions)
        context = getattr(words, "context", NO_CONTEXT)
        if context.passage is None:
            return Pieces([], _by_token(*self._encode(text, ends), ends))

        whole, index = self._passage(context.passage, conventions), context.index
        first, end = whole.firsts[index : index + 2]
        start, lowest = self.windows.predicting(first)
        before, shared = whole.pieces[start:first], first - start - lowest
        spaced = bool(context) and whole.spaced[index]
        if text != whole.texts[index]:  # only a prefix of the sentence
            own = self._encode(text, ends, " " * spaced if context else None)
            return Pieces(before, _by_token(*own, ends), spaced)
        tokens = _by_token(whole.pieces[first:end], whole.offsets[first:end], ends)
        after = whole.pieces[end : self.windows.predicting(end)[0] + self.windows.size + 1]
        spaced_after = all(whole.spaced[index + 1 : index + 2])
        return Pieces(before, tokens, spaced, spaced_after, after, shared)

    def _passage(self, passage: RunningText, conventions: Conventions) -> _Split:
        """Return a passage's pieces, adding those of any sentences that are new to it."""
        with _splitting:
            whole: _Split = passage.pieces.setdefault((self, conventions), _Split())
            unspaced = []  # a piece may cross from one of these sentences into the next
            new = passage.sentences[len(whole.texts) :]
            for count, (words, space_follows) in enumerate(new, 1):
                unspaced.append(natural_text(words, conventions))
                if space_follows or count == len(new):
                    self._add(whole, unspaced)
                    unspaced = []
            return whole

    def _add(self, whole: _Split, sentences: list[tuple[str, list[int]]]) -> None:
        texts, gap = [text for text, _ in sentences], " " if whole.texts else None
        pieces, offsets = self._encode("".join(texts), sentences[0][1], gap)
        cuts = [*accumulate(map(len, texts))]
        by_sentence = _by_token([*range(len(pieces))], offsets, cuts)
        for (text, ends), start, own in zip(sentences, [0, *cuts], by_sentence, strict=False):
            whole.pieces += (pieces[k] for k in own)
            whole.offsets += (offsets[k] - start for k in own)
            whole.firsts.append(len(whole.pieces))
            whole.texts.append(text)
            in_first_token = bool(own) and offsets[own[0]] - start < ends[0]
            whole.spaced.append(in_first_token and bool(self.ends_word[pieces[own[0]]]))

    def _encode(
        self, text: str, ends: list[int], gap: str | None = None
    ) -> tuple[list[int], list[int]]:
        """Return a text's pieces and their offsets. `gap` parts it from earlier text, if any."""
        # Tokenisers treat a beginning specially, so a character stands in for the earlier text.
        lead = "" if gap is None else "a " if gap else "\n"
        encoding = self.encode(lead + text)
        pairs = zip(encoding.ids, encoding.offsets, strict=True)
        kept = [(piece, start - len(lead)) for piece, (start, _) in pairs if start or not lead]
        if ends and not lead and not (kept and kept[0][1] < ends[0]):
            kept.insert(0, (self.encode("?").ids[0], 0))  # the tokeniser dropped the first token
        return [piece for piece, _ in kept], [start for _, start in kept]


def _by_token(pieces: list[int], offsets: list[int], ends: list[int]) -> list[list[int]]:
    groups = [list[int]() for _ in ends]
    for piece, start in zip(pieces, offsets, strict=True):
        groups[min(bisect_right(ends, start), len(ends) - 1)].append(piece)
    return groups
