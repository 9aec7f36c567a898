"""Types for unknown words, learnt from the rare words of any language."""

from collections import Counter
from collections.abc import Collection, Iterable

SHAPES = {
    "lower": "xq", "title": "Xq", "upper": "XQ", "mixed": "xQ",
    "number": "0_0", "code": "x0q", "caseless": "〆〆", "symbol": "¤¤",
}  # fmt: skip
"""Each shape, with a string that has it."""
LONGEST_SUFFIX = 4


def shape(word: str) -> str:
    """Return which of `SHAPES` a word has."""
    has_letter = any(map(str.isalpha, word))
    if any(map(str.isdigit, word)):
        return "code" if has_letter else "number"
    if not has_letter:
        return "symbol"
    if word.islower():
        return "lower"
    if word.isupper():
        return "upper"
    if word.lower() == word:
        return "caseless"
    return "title" if word[1:].islower() else "mixed"


def type_name(word_shape: str, suffix: str) -> str:
    """Name a type. Words hold no spaces, so no word can be mistaken for it."""
    return f"unknown {word_shape} {suffix}"


def split_type(name: str) -> tuple[str, str]:
    """Return the shape and suffix of a type."""
    _, word_shape, suffix = name.split(" ")
    return word_shape, suffix


def stand_in(name: str) -> str:
    """Return a made-up word of a type."""
    word_shape, suffix = split_type(name)
    return SHAPES[word_shape] + suffix


def is_type(entry: str) -> bool:
    """Return whether a vocabulary entry is an unknown-word type."""
    return entry.startswith("unknown ")


def unknown_type(word: str, types: Collection[str]) -> str:
    """Return the type with the word's shape and the longest of its proper suffixes."""
    word_shape = shape(word)
    for length in range(min(LONGEST_SUFFIX, len(word) - 1), 0, -1):
        name = type_name(word_shape, word[-length:])
        if name in types:
            return name
    return type_name(word_shape, "")


def learn_types(rare_words: Iterable[str]) -> list[str]:
    """Choose types: every shape, and each ending that at least 1 in 200 rare words have.

    Longer endings claim their words first, so English gets -ing, -ed, -ly and -s, and Chinese its
    common last characters.
    """
    unclaimed = [(shape(word), word) for word in rare_words]
    enough = max(10, len(unclaimed) // 200)
    types = {type_name(word_shape, "") for word_shape in SHAPES}
    for length in range(LONGEST_SUFFIX, 0, -1):
        names = [
            type_name(s, word[-length:]) if len(word) > length else "" for s, word in unclaimed
        ]
        types |= {name for name, count in Counter(names).items() if name and count >= enough}
        unclaimed = [rare for rare, name in zip(unclaimed, names, strict=True) if name not in types]
    return sorted(types)
