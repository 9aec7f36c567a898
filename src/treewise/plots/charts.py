"""The drawing of each plot."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from rich.cells import cell_len

from treewise.drawing.colours import DISTINCT
from treewise.plots.canvas import as_written, new_canvas, shortened
from treewise.plots.confusion import Counts
from treewise.plots.curves import Curves
from treewise.plots.effects import Panel

if TYPE_CHECKING:
    from treewise.core.arrays import Floats
    from treewise.plots.stored import History
    from treewise.sentiment.opinion_summary import TargetCounts

_LINE_COLOURS = [str(colour) for colour in DISTINCT[:-1]]  # yellow is too faint for a line
_MARKERS, _DASHES = "os^Dv", ("-", "--", "-.", ":")
_HATCHES = ("", "//", "..", "xx")
_INCHES_A_CELL = 0.085
_LONGEST_TICK, _MOST_COUNTED_CLASSES = 24, 20


def curves_chart(data: Curves, measure: str) -> Figure:
    ticks = [[shortened(word, _LONGEST_TICK) for word in words] for words in data.ticks]
    widest = _INCHES_A_CELL * max(cell_len(word) for words in ticks for word in words)
    level_width = (widest + 0.1) * len(ticks)
    slanted = level_width > 12
    names = [shortened(curve.name) for curve in data.curves]
    longest_name = _INCHES_A_CELL * max(map(cell_len, names))
    width = max(6.0, 1 + (0.28 * len(ticks) if slanted else level_width), longest_name + 1)
    across = max(1, int(width / (longest_name + 0.9)))
    height = 3.4 + 0.22 * (math.ceil(len(names) / across) + max(map(len, ticks)))
    figure = new_canvas(width, height + slanted * widest / 2)

    axes = _plain(figure.subplots())
    handles: list[Any] = []
    for k, curve in enumerate(data.curves):
        errors = None if np.isnan(curve.errors).all() else curve.errors
        handles.append(axes.errorbar(curve.places, curve.means, errors, capsize=3, **_line(k)))
    if slanted:
        labels = [shortened(" / ".join(words), 2 * _LONGEST_TICK) for words in ticks]
        axes.set_xticks(range(len(ticks)), labels, rotation=50, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(range(len(ticks)), ["\n".join(words) for words in ticks])
    axes.set_xlim(-0.5, len(ticks) - 0.5)
    axes.set_ylim(bottom=0 if axes.dataLim.y0 >= 0 else None)
    axes.set(xlabel=shortened(data.axis), ylabel=_quantity(measure))
    _legend(figure, handles, names, across)
    return as_written(figure)


def effects_chart(panels: Sequence[Panel], measure: str) -> Figure:
    """Draw a group of bars at each place of each panel, with a bar for each curve."""
    names = [shortened(curve.name, 2 * _LONGEST_TICK) for curve in panels[0].bars.curves]
    ticks = [[shortened(line, _LONGEST_TICK) for line in lines] for lines in panels[0].bars.ticks]
    widest = _INCHES_A_CELL * max(cell_len(line) for lines in ticks for line in lines)
    width = max(2.8, len(ticks) * max(0.4 * len(names) + 0.15, widest + 0.2))
    across = max(1, min(len(panels), int(12 / width)))
    down = math.ceil(len(panels) / across)
    figure = new_canvas(max(5.0, across * width + 0.8), 3.2 * down + 0.5)
    bar, first = 0.8 / len(names), None
    for number, panel in enumerate(panels):
        axes = _plain(figure.add_subplot(down, across, number + 1, sharey=first))
        first, handles = first or axes, []
        for k, curve in enumerate(panel.bars.curves):
            places = np.array(curve.places) + bar * (k + 0.5) - 0.4
            errors = None if np.isnan(curve.errors).all() else np.nan_to_num(curve.errors)
            handles.append(axes.bar(places, curve.means, bar, yerr=errors, capsize=3, **_bar(k)))
            axes.bar_label(handles[-1], fmt="{:z.1f}", padding=2, fontsize="small")
        axes.axhline(0, color="black", linewidth=0.8)
        axes.set_xticks(range(len(ticks)), ["\n".join(lines) for lines in ticks])
        axes.set_title(shortened(panel.title, 2 * _LONGEST_TICK), fontsize="medium")
        axes.set(xlabel=shortened(panel.bars.axis), axisbelow=True, ymargin=0.12)
        if number % across == 0:
            axes.set_ylabel(f"difference in {_quantity(measure)}")
    longest_name = _INCHES_A_CELL * max(map(cell_len, names))
    _legend(figure, handles, names, max(1, int(figure.get_figwidth() / (longest_name + 0.9))))
    return as_written(figure)


def training_chart(histories: Mapping[str, History]) -> Figure:
    figure = new_canvas(10, 3 * len(histories))
    rows = figure.subplots(len(histories), 2, squeeze=False)
    for (part, history), (left, right) in zip(histories.items(), rows, strict=True):
        left.plot(history.epochs, history.losses, **_line(0))
        for k, (name, values) in enumerate(history.dev.items()):
            right.plot(history.epochs, values, label=shortened(name).replace("_", " "), **_line(k))
        if history.kept is not None:
            right.axvline(history.kept, color="grey", linewidth=1, label="weights kept", zorder=0)
        right.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
        for axes, title in ((left, "training loss a word"), (right, "dev")):
            _plain(axes).set(title=f"{part}: {title}", xlabel="epoch")
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return as_written(figure)


def opinions_chart(targets: Sequence[TargetCounts]) -> Figure:
    figure = new_canvas(7.0, 1.3 + 0.28 * len(targets))
    axes, places = figure.subplots(), range(len(targets))
    for name, sign, colour in (
        ("negative", -1, _LINE_COLOURS[1]),
        ("positive", 1, _LINE_COLOURS[0]),
    ):
        counts = [getattr(own, name) for own in targets]
        bars = axes.barh(places, [sign * own for own in counts], color=colour, label=name)
        axes.bar_label(bars, [f"{own:,}" if own else "" for own in counts], padding=3)
    axes.set_yticks(places, [shortened(own.target, 2 * _LONGEST_TICK) for own in targets])
    axes.use_sticky_edges = False
    axes.margins(x=0.1)
    axes.set(xticks=[], xlabel="Opinions", ylim=(len(targets) - 0.4, -0.6))
    axes.spines[:].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return as_written(figure)


def confusion_chart(classes: Sequence[str], matrices: Mapping[str, Counts]) -> Figure:
    names = [shortened(name, _LONGEST_TICK) for name in classes]
    counted = len(names) <= _MOST_COUNTED_CLASSES
    side = max(2.4, 0.62 * len(names)) if counted else min(0.2 * len(names) + 2, 30)
    side += 0.8 + _INCHES_A_CELL * max(map(cell_len, names))
    figure = new_canvas(side * len(matrices) + 0.9, side)
    panels = figure.subplots(1, len(matrices), squeeze=False)[0]
    for axes, (title, matrix) in zip(panels, matrices.items(), strict=True):
        counts = np.array(matrix, dtype=float)
        shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
        image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (gold, found), share in np.ndenumerate(shares) if counted else ():
            ink, count = "white" if share > 0.6 else "black", f"{matrix[gold][found]:,}"
            axes.text(found, gold, count, color=ink, ha="center", va="center", fontsize="small")
        if total := counts.sum():
            title += f": {counts.trace() / total:.1%} of {total:,.0f} right"
        axes.set(title=title, xlabel="predicted", ylabel="gold")
        axes.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(names)), names)
    figure.colorbar(
        image, ax=panels, label="share of the gold class", format=PercentFormatter(1), shrink=0.8
    )
    return as_written(figure)


def matrices_chart(matrices: Mapping[str, Floats], quantity: str) -> Figure:
    """Each matrix is [dim, 2 * dim]: the left child's half, then the right child's."""
    across = min(len(matrices), 3 if len(matrices) < 10 else 4)
    down = math.ceil(len(matrices) / across)
    figure = new_canvas(2.9 * across + 1, 2 * down + 0.2)
    # A few outliers would leave all else white.
    limit = float(np.quantile(np.abs(np.stack(list(matrices.values()))), 0.995)) or 1.0
    for k, (pair, matrix) in enumerate(matrices.items(), 1):
        axes, dim = figure.add_subplot(down, across, k), len(matrix)
        image = axes.imshow(matrix, cmap="RdBu", vmin=-limit, vmax=limit, interpolation="nearest")
        axes.axvline(dim - 0.5, color="black", linewidth=0.8)
        left, right = (float(np.linalg.norm(half)) for half in np.hsplit(matrix, 2))
        share = left / (left + right) if left + right else 0.5
        labels = [f"left {share:.0%}", f"right {1 - share:.0%}"]
        axes.set_xticks([dim / 2, 3 * dim / 2], labels)
        axes.set(title=shortened(pair, 30), yticks=[])
        axes.tick_params(length=0)
    figure.colorbar(image, ax=figure.axes, label=quantity, extend="both", shrink=0.8)
    return as_written(figure)


def _quantity(measure: str) -> str:
    unit = " (bits)" if "surprisal" in measure or "entropy" in measure else ""
    return shortened(measure).replace("_", " ") + unit


def _legend(figure: Figure, handles: Sequence[Any], names: Sequence[str], across: int) -> None:
    if len(names) > 1:
        # The names come afterwards, as matplotlib may drop one that begins with an underscore.
        legend = figure.legend(
            handles, ["-"] * len(names), loc="outside upper center", ncols=across, frameon=False
        )
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(name)


def _bar(number: int) -> dict[str, Any]:
    """Bars differ in hatching too, so that they can be told apart in grey."""
    colour = _LINE_COLOURS[number % len(_LINE_COLOURS)]
    return {"color": colour, "edgecolor": "white", "hatch": _HATCHES[number % len(_HATCHES)]}


def _line(number: int) -> dict[str, Any]:
    """Lines differ in marker and dashes too, so that they can be told apart in grey."""
    return {
        "color": _LINE_COLOURS[number % len(_LINE_COLOURS)],
        "marker": _MARKERS[number % len(_MARKERS)],
        "linestyle": _DASHES[number % len(_DASHES)],
        "markersize": 4.5,
    }


def _plain(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    return axes
