"""Cutting a rare word into an ending, a known stem and pieces: umbrellas is umbrella + s.

The ending and the word's shape make its unknown-word type. What is left begins with a known word if
it can, and goes on in pieces, which are common runs of UTF-8 bytes. Every single byte is a piece,
so every string can be cut. A capital that the shape implies is not spelt again.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from treewise.lexicon.unknown import LONGEST_SUFFIX, shape, split_type, type_name, unknown_type

_LONGEST_PIECE = 6
_MOST_PIECES = 1000
_WORDS_A_PIECE = 20
_SHORTEST_STEM, _SHORTEST_PREFIX = 3, 5  # in bytes, as all of what is left and as its beginning
_LONGEST_STEM = 30


class Cut(NamedTuple):
    """A word in parts."""

    type: str
    stem: str
    """A known word, or empty."""
    pieces: tuple[bytes, ...]

    def word(self) -> str:
        """Put the parts together again. This raises UnicodeDecodeError if they are not text."""
        word_shape, suffix = split_type(self.type)
        rest = b"".join(self.pieces).decode("utf-8", "surrogatepass")
        return _with_case(word_shape, self.stem + rest) + suffix


def piece_name(piece: bytes) -> str:
    """Name a piece's entry in a vocabulary."""
    return f"piece {piece.hex()}"


def named_piece(entry: str) -> bytes | None:
    return bytes.fromhex(entry[6:]) if entry.startswith("piece ") else None


def type_by_stem(form: str, entries: Collection[str]) -> str:
    """Return the type whose ending leaves the longest known word, or else the usual type."""
    word_shape = shape(form)
    for length in range(min(LONGEST_SUFFIX + 1, len(form))):
        rest, name = form[: len(form) - length], type_name(word_shape, form[len(form) - length :])
        if name in entries and len(_encode(rest)) >= _SHORTEST_STEM:
            stems = _spellings(word_shape, rest)
            if any(stem != form and stem in entries for stem in stems):
                return name
    return unknown_type(form, entries)


def cut(form: str, entries: Collection[str]) -> Cut:
    """Cut a word, given the names of the known words, types and pieces. It is not its own stem."""
    name = type_by_stem(form, entries)
    word_shape, suffix = split_type(name)
    spellings = [*_spellings(word_shape, form[: len(form) - len(suffix)])]
    for length in range(min(len(spellings[0]), _LONGEST_STEM), 0, -1):
        for text in spellings:
            stem, rest = text[:length], text[length:]
            long_enough = len(_encode(stem)) >= (_SHORTEST_PREFIX if rest else _SHORTEST_STEM)
            if long_enough and stem != form and stem in entries:
                return Cut(name, stem, _longest_pieces(rest, entries))
    return Cut(name, "", _longest_pieces(spellings[-1], entries))


def learn_pieces(words: Collection[str]) -> list[bytes]:
    """Return every byte, and the runs of characters that most shorten the distinct `words`."""
    runs = Counter(run for word in words for run in _runs(word.lower()))
    best = sorted(runs, key=lambda run: (-runs[run] * (len(run) - 1), run))
    count = min(_MOST_PIECES, len(words) // _WORDS_A_PIECE)
    return [bytes([byte]) for byte in range(256)] + best[:count]


def _runs(word: str) -> Iterable[bytes]:
    for start in range(len(word)):
        for end in range(start + 1, min(len(word), start + _LONGEST_PIECE) + 1):
            if 1 < len(run := _encode(word[start:end])) <= _LONGEST_PIECE:
                yield run


def _longest_pieces(text: str, entries: Collection[str]) -> tuple[bytes, ...]:
    data, start, pieces = _encode(text), 0, []
    while start < len(data):
        runs = (data[start : start + size] for size in range(_LONGEST_PIECE, 0, -1))
        pieces.append(next(run for run in runs if piece_name(run) in entries))
        start += len(pieces[-1])
    return tuple(pieces)


def _spellings(word_shape: str, text: str) -> Iterator[str]:
    """Yield the text, and then its other cases from which the shape would restore it."""
    yield text
    for other in dict.fromkeys((text.capitalize(), text.lower())):
        if other != text and _with_case(word_shape, other) == text:
            yield other


def _with_case(word_shape: str, text: str) -> str:
    if word_shape == "title" and text[:1].islower():
        return text[:1].upper() + text[1:]
    return text.upper() if word_shape == "upper" else text


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")
