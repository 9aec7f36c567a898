"""Results as HTML tables, for notebooks."""

from collections.abc import Iterable, Sequence
from html import escape

from treewise.drawing.characters import printable
from treewise.drawing.colours import DISTINCT

Value = str | float | None
_PIXELS_A_UNIT, _LONGEST_BAR = 6, 360


def html_table(
    header: Sequence[str], rows: Iterable[Sequence[Value]], *, caption: str = "", bars: str = ""
) -> str:
    """Write a table. `bars` names a column to draw too, on one scale in every table."""
    drawn = [k for k, name in enumerate(header) if name == bars]
    lines = ['<table class="tex2jax_ignore mathjax_ignore">']
    lines += [f"<caption>{_text(caption)}</caption>"] if caption else []
    names = (f"<th>{_text(name)}</th>" + "<th></th>" * (name == bars) for name in header)
    lines.append(f"<thead><tr>{''.join(names)}</tr></thead><tbody>")
    for row in rows:
        cells = (_cell(value) + (_bar(value) if k in drawn else "") for k, value in enumerate(row))
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return "\n".join([*lines, "</tbody></table>"])


def _text(text: str) -> str:
    # MathJax pairs dollar signs only within one element.
    return escape(printable(text)).replace("$", "<span>$</span>")


def _cell(value: Value) -> str:
    if isinstance(value, str):
        return f'<td style="text-align: left">{_text(value)}</td>'
    shown = "NA" if value is None else f"{value:z.2f}" if isinstance(value, float) else f"{value:d}"
    return f'<td style="text-align: right">{shown}</td>'


def _bar(value: Value) -> str:
    length = min(value * _PIXELS_A_UNIT, _LONGEST_BAR) if isinstance(value, float) else 0
    style = f"width: {length:.0f}px; height: 0.9em; background: {DISTINCT[0]}"
    return f'<td><div style="{style}"></div></td>'
