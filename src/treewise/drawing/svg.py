"""Trees as SVG, with no styles, ids or scripts, so that any page can hold several."""

import math
from collections.abc import Iterator, Sequence
from html import escape

from rich.cells import cell_len

from treewise.drawing.colours import DIFFERENCE, Colour
from treewise.drawing.diagram import Diagram, Node, Swatch, informative
from treewise.drawing.layout import Layout, lay_out

# Lengths are in pixels.
_MARGIN, _GAP, _ROW, _LINE, _BOX, _PADDING = 14, 10, 38, 24, 18, 5
_WORD_SIZE, _LABEL_SIZE = 15, 13
_INK, _PHRASE_INK, _FAINT_INK, _EDGE_INK = "#1f2328", "#0b5394", "#59636e", "#8c959f"
_MATCH = 'class="match" fill="#fff0a8" stroke="#9a6700" stroke-width="1.5"'
_EMS = {**dict.fromkeys("fijlrtI.,:;'`!|()[]-", 0.4), **dict.fromkeys("mwMW@%—…", 1.0)}
_MOST_NAMED = 200

_Block = tuple[str, int, int]
"""Elements, with their width and height."""


def to_svg(diagrams: Sequence[Diagram], key: Sequence[Swatch] = ()) -> str:
    """Draw trees one below another, on a white card that reads on a page of any colour."""
    blocks = [_tree(diagram) for diagram in diagrams]
    if swatches := informative(key):
        blocks.append(_key(swatches, max((width for _, width, _ in blocks), default=0)))
    groups, top = [], _MARGIN
    for elements, _, height in blocks:
        groups.append(f'<g transform="translate({_MARGIN} {top})">\n{elements}\n</g>')
        top += height + _MARGIN
    width = max((width for _, width, _ in blocks), default=0) + 2 * _MARGIN
    words = [node.word for first in diagrams[:1] for node in first.nodes if node.word]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top}" '
        f'viewBox="0 0 {width} {top}" role="img" '
        f'aria-label="Tree of: {escape(" ".join(words[:_MOST_NAMED]))}" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="{_LABEL_SIZE}" '
        f'text-anchor="middle" fill="{_INK}">'
    )
    card = f'<rect width="{width}" height="{top}" rx="8" fill="#ffffff"/>'
    return "\n".join([opening, card, *groups, "</svg>"])


def _tree(diagram: Diagram) -> _Block:
    nodes, heading = diagram.nodes, diagram.heading
    widths = [max(_box_width(node.label), _width(node.word or "", _WORD_SIZE)) for node in nodes]
    layout = lay_out(nodes, widths, _GAP)
    top = _LINE if heading else 0
    elements = [_text(0, 0, heading, 'text-anchor="start" font-weight="bold"')] if heading else []
    path = "".join(_edges(nodes, layout, top))
    elements.append(f'<path d="{path}" fill="none" stroke="{_EDGE_INK}"/>')
    for node, x, row in zip(nodes, layout.centres, layout.rows, strict=True):
        y = top + row * _ROW
        label = _label(node, x, y)
        elements.append(f"<g><title>{escape(node.note)}</title>{label}</g>" if node.note else label)
        if node.word is not None:
            elements.append(_text(x, y + _LINE, node.word, f'font-size="{_WORD_SIZE}"'))
    width = max(layout.width, _width(heading, _LABEL_SIZE))
    return "\n".join(elements), width, top + layout.last_row * _ROW + _LINE + _BOX


def _edges(nodes: Sequence[Node], layout: Layout, top: int) -> Iterator[str]:
    """An edge slants only as far as the next row, so that it crosses no other subtree."""
    for node, x, row in zip(nodes, layout.centres, layout.rows, strict=True):
        y = top + row * _ROW
        for child in node.children:
            yield f"M{x} {y + _BOX}L{layout.centres[child]} {y + _ROW}"
            if layout.rows[child] > row + 1:
                yield f"V{top + layout.rows[child] * _ROW}"


def _label(node: Node, x: int, y: int) -> str:
    ink: Colour | str = _PHRASE_INK if node.children else _FAINT_INK
    shapes = ""
    if node.differs:
        ink, dashes = DIFFERENCE, f'stroke="{DIFFERENCE}" stroke-width="2" stroke-dasharray="5 2"'
        shapes += _box(x, y, node.label, f'fill="#fdeef6" {dashes}', grow=3 if node.colour else 0)
    if node.matched:
        shapes += _box(x, y, node.label, _MATCH, grow=2)
    if node.colour:
        ink = node.colour.ink
        shapes += _box(x, y, node.label, f'fill="{node.colour}"')
    weight = ' font-weight="bold"' if node.children or node.colour or node.differs else ""
    return shapes + _text(x, y, node.label, f'fill="{ink}"{weight}')


def _key(swatches: Sequence[Swatch], room: int) -> _Block:
    elements, x, y, width = [], 0, 0, 0
    for swatch in swatches:
        box, name = _box_width(swatch.label), _width(swatch.name, _LABEL_SIZE)
        if x and x + box + _PADDING + name > room:
            x, y = 0, y + _LINE
        elements.append(_label(Node(swatch.label, None, 0, swatch.colour), x + box // 2, y))
        x += box + _PADDING
        elements.append(_text(x, y, swatch.name, f'text-anchor="start" fill="{_FAINT_INK}"'))
        width, x = max(width, x + name), x + name + _GAP
    return "\n".join(elements), width, y + _BOX


def _box(x: int, top: int, label: str, attributes: str, grow: int = 0) -> str:
    width, height = _box_width(label) + 2 * grow, _BOX + 2 * grow
    place = f'x="{x - width / 2:.1f}" y="{top - grow}" width="{width}" height="{height}"'
    return f'<rect {place} rx="{4 + grow}" {attributes}/>'


def _text(x: int, top: int, text: str, attributes: str) -> str:
    return f'<text x="{x}" y="{top + _BOX - 4}" {attributes}>{escape(text)}</text>'


def _box_width(label: str) -> int:
    return _width(label, _LABEL_SIZE) + 2 * _PADDING


def _width(text: str, size: int) -> int:
    """Estimate from above, since the font is the reader's."""
    ems = (_EMS.get(c) or (0.75 if c.isupper() else min(0.6 * cell_len(c), 1.1)) for c in text)
    return math.ceil(size * sum(ems))
