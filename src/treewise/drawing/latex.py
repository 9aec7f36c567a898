"""Trees as LaTeX, for the forest package."""

import re
from collections.abc import Iterator, Sequence

from treewise.drawing.colours import BLACK, DIFFERENCE, WHITE, Colour
from treewise.drawing.diagram import Diagram, Node, Swatch, informative

_PREAMBLE = r"% In the preamble: \usepackage[linguistics]{forest}"
_UNICODE = r"% For scripts other than Latin: XeLaTeX or LuaLaTeX, and a font that has them"
_SHRINK_TO_FIT = r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_DEEPEST_INDENT = 30
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",  # the default text font has no straight quote
    }
)
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=[!?])(?=`)|(?<=,)(?=,)")


def to_latex(diagrams: Sequence[Diagram], key: Sequence[Swatch] = ()) -> str:
    """Write a forest environment for each tree, shrunk if it is wider than the line."""
    blocks = ["\n".join(_forest(diagram)) for diagram in diagrams]
    if swatches := informative(key):
        blocks.append("\\noindent\n" + " \\quad\n".join(map(_swatch, swatches)))
    body = "\n\n\\medskip\n".join(blocks)
    colours = [swatch.colour for swatch in key if swatch.colour not in (BLACK, WHITE)]
    colours += [DIFFERENCE] * any(node.differs for own in diagrams for node in own.nodes)
    definitions = [
        rf"\definecolor{{{_name(c)}}}{{RGB}}{{{c.red},{c.green},{c.blue}}}%" for c in colours
    ]
    return "\n".join([_PREAMBLE, *([] if body.isascii() else [_UNICODE]), *definitions, body])


def _escape(text: str) -> str:
    return _LIGATURE.sub("{}", text.translate(_ESCAPES))


def _forest(diagram: Diagram) -> Iterator[str]:
    if diagram.heading:
        yield rf"\noindent\textbf{{{_escape(diagram.heading)}}}\par\nopagebreak\smallskip"
    yield _SHRINK_TO_FIT
    yield r"\begin{forest}"
    next_depths = [node.depth for node in diagram.nodes[1:]] + [0]
    for node, next_depth in zip(diagram.nodes, next_depths, strict=True):
        label = node.marked_label if node.colour else node.label  # a fill hides the dashes
        line = f"{'  ' * min(node.depth, _DEEPEST_INDENT)}[{{{_escape(label)}}}{_style(node)}"
        if node.word is not None:
            line += f" [{{{_escape(node.word)}}}, tier=word]" + "]" * (node.depth - next_depth + 1)
        yield line
    yield r"\end{forest}}"


def _style(node: Node) -> str:
    style = f", {_filled(node.colour)}" if node.colour else ""
    return style + (f", draw={_name(DIFFERENCE)}, dashed, very thick" if node.differs else "")


def _swatch(swatch: Swatch) -> str:
    box = rf"\node[anchor=base, {_filled(swatch.colour)}] {{{_escape(swatch.label)}}};"
    return rf"\tikz[baseline]{{{box}}}~{_escape(swatch.name)}"


def _filled(colour: Colour) -> str:
    return f"rounded corners, fill={_name(colour)}, text={_name(colour.ink)}"


def _name(colour: Colour) -> str:
    return {BLACK: "black", WHITE: "white"}.get(colour, f"treewise{bytes(colour).hex()}")
