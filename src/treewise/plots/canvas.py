"""A figure that needs no pyplot, and that shows users' text as written."""

import io
import logging
import warnings
from collections.abc import Iterable
from contextlib import suppress
from typing import BinaryIO

from matplotlib import font_manager, rcParams
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from treewise.drawing.characters import printable

log = logging.getLogger("treewise")

_DOTS_AN_INCH = 150
_LONGEST_TEXT = 90


class Canvas(Figure):
    """Notebooks show a plain `Figure` only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        stream = io.BytesIO()
        save(self, stream, "png", dpi=self.dpi)
        return stream.getvalue()


def new_canvas(width: float, height: float) -> Canvas:
    """The size is in inches."""
    return Canvas(figsize=(width, height), layout="constrained")


def save(figure: Figure, stream: BinaryIO, format: str, dpi: float = _DOTS_AN_INCH) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `as_written` has said so, once
        figure.savefig(stream, format=format, dpi=dpi)


def shortened(text: str, limit: int = _LONGEST_TEXT) -> str:
    """Return a user's text as one printable line of at most `limit` characters."""
    text = printable(text)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def as_written(figure: Figure) -> Figure:
    """Keep a finished figure's text from being read as maths, and find fonts for its scripts."""
    texts = figure.findobj(Text)
    characters = {character for text in texts for character in text.get_text()} - {"\n"}
    families = [*rcParams["font.family"], *_fallback_fonts(characters)]
    for text in texts:
        text.set(parse_math=False, usetex=False, fontfamily=families)
    return figure


def _fallback_fonts(characters: Iterable[str]) -> list[str]:
    missing = _lacking(font_manager.findfont(font_manager.FontProperties()), characters)
    regular = (
        font
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
    )
    families = []
    for font in sorted(regular, key=lambda font: ("Sans" not in font.name, font.name)):
        if not missing:
            break
        with suppress(OSError, RuntimeError):  # matplotlib's list may be out of date
            if (rest := _lacking(font.fname, missing)) != missing:
                families.append(font.name)
                missing = rest
    if missing:
        log.warning(
            "no font that matplotlib knows has %s; install one, such as Noto Sans CJK, and delete "
            "the fontlist file in matplotlib's cache folder",
            " ".join(sorted(missing)[:5]),
        )
    return families


def _lacking(path: str, characters: Iterable[str]) -> set[str]:
    font = FT2Font(path)
    return {character for character in characters if not font.get_char_index(ord(character))}
