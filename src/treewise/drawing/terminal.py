"""Trees in characters: from the top down if they fit, and otherwise as outlines."""

import shutil
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len

from treewise.drawing.diagram import Diagram, Node, Swatch, informative
from treewise.drawing.layout import Layout, lay_out
from treewise.drawing.outline import outline_lines

PAGE_WIDTH = 200
"""The columns allowed where there is no terminal."""

_Piece = tuple[int, int, str]
"""A column, a width in cells, and the text that goes there."""


def terminal_width() -> int:
    return shutil.get_terminal_size((PAGE_WIDTH, 0)).columns


def to_text(
    diagrams: Sequence[Diagram], key: Sequence[Swatch], *, width: int, colour: bool = False
) -> str:
    """Draw trees one below another, all in the same way. `colour` adds ANSI codes."""
    layouts = [lay_out(d.nodes, [*map(_width, d.nodes)], gap=1) for d in diagrams]
    fits, blocks = all(layout.width <= width for layout in layouts), []
    for diagram, layout in zip(diagrams, layouts, strict=True):
        nodes = diagram.nodes
        labels = [_painted(node) if colour else node.marked_label for node in nodes]
        lines = _top_down(nodes, labels, layout) if fits else outline_lines(nodes, labels)
        blocks.append("\n".join([*filter(None, [diagram.heading]), *lines]))
    return "\n\n".join([*blocks, *filter(None, [key_line(key, colour)])])


def key_line(key: Sequence[Swatch], colour: bool) -> str:
    """Return the classes' names, or '' if the labels need none."""
    entries = [(Node(s.label, None, 0, s.colour), s.name) for s in informative(key)]
    return "  ".join(f"{_painted(node) if colour else node.label} {name}" for node, name in entries)


def _painted(node: Node) -> str:
    if node.colour:
        codes = "38;2;{};{};{};48;2;{};{};{}".format(*node.colour.ink, *node.colour)
        return f"\x1b[{codes}m{node.marked_label}\x1b[0m"
    return f"\x1b[1;35m{node.marked_label}\x1b[0m" if node.differs else node.label


def _width(node: Node) -> int:
    return max(cell_len(node.marked_label), cell_len(node.word or ""), 1)


def _top_down(nodes: Sequence[Node], labels: Sequence[str], layout: Layout) -> Iterator[str]:
    """Each row takes a line of labels, and a line of forks or of words."""
    lines: list[list[_Piece]] = [[] for _ in range(2 * layout.last_row + 2)]
    for node, label, x, row in zip(nodes, labels, layout.centres, layout.rows, strict=True):
        for line in range(2 * node.depth, 2 * row):
            lines[line].append((x, 1, "│"))
        lines[2 * row].append(
            _centred(x, cell_len(node.marked_label), label) if label else (x, 1, "│")
        )
        if node.word is None:
            lines[2 * row + 1].append(_fork(x, [layout.centres[k] for k in node.children]))
        else:
            lines[2 * row + 1].append(_centred(x, cell_len(node.word), node.word))
    return map(_join, lines)


def _centred(centre: int, width: int, text: str) -> _Piece:
    return centre - width // 2, width, text


def _fork(parent: int, children: Sequence[int]) -> _Piece:
    first, last = children[0], children[-1]
    if first == last:
        return first, 1, "│"
    marks = dict.fromkeys(children, "┬") | {first: "┌", last: "┐"}
    marks[parent] = "┼" if parent in marks else "┴"
    return first, last - first + 1, "".join(marks.get(x, "─") for x in range(first, last + 1))


def _join(pieces: Iterable[_Piece]) -> str:
    parts, end = [], 0
    for start, width, text in pieces:
        parts.append(" " * (start - end) + text)
        end = start + width
    return "".join(parts)
