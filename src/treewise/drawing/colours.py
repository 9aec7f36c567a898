"""Colours that stay apart under the common kinds of colour blindness."""

from collections.abc import Sequence
from typing import NamedTuple


class Colour(NamedTuple):
    """Three channels, each from 0 to 255."""

    red: int
    green: int
    blue: int

    def __str__(self) -> str:
        return "#" + bytes(self).hex()

    @property
    def ink(self) -> "Colour":
        """Black or white, whichever reads better on this colour."""
        red, green, blue = ((channel / 255) ** 2.2 for channel in self)
        return BLACK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 else WHITE

    def towards(self, other: "Colour", share: float) -> "Colour":
        return Colour(*(round(a + (b - a) * share) for a, b in zip(self, other, strict=True)))


def _colours(codes: str) -> list[Colour]:
    return [Colour(*bytes.fromhex(code)) for code in codes.split()]


BLACK, WHITE, DIFFERENCE = _colours("000000 ffffff b0256f")
DISTINCT = _colours("0072b2 d55e00 009e73 cc79a7 e69f00 56b4e9 000000 f0e442")
"""Okabe and Ito's palette."""
_SCALE = _colours("b34700 fdbf7a ececec 9ecae9 1b62a5")


def distinct_colours(count: int) -> list[Colour]:
    """Return colours for classes that have no order. Past eight, they come again paler."""
    rounds = -(-count // len(DISTINCT))
    paled = (colour.towards(WHITE, k / rounds) for k in range(rounds) for colour in DISTINCT)
    return list(paled)[:count]


def scale_colours(signs: Sequence[int]) -> list[Colour]:
    """Return orange, grey and blue for signs that rise from -1 to 1, darkest at the ends."""
    negative, positive = signs.count(-1), signs.count(1)
    return [
        *(_on_scale(-k / negative) for k in range(negative, 0, -1)),
        *[_on_scale(0)] * signs.count(0),
        *(_on_scale(k / positive) for k in range(1, positive + 1)),
    ]


def _on_scale(value: float) -> Colour:
    """`value` is from -1 to 1."""
    place = (value + 1) / 2 * (len(_SCALE) - 1)
    below = min(int(place), len(_SCALE) - 2)
    return _SCALE[below].towards(_SCALE[below + 1], place - below)
