"""The public plots. Each gathers its figures, and imports matplotlib only to draw them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from treewise.core.errors import ConfigError
from treewise.core.extras import require
from treewise.core.files import PathLike
from treewise.core.settings import check_count
from treewise.plots.confusion import read_confusion
from treewise.plots.curves import MOST_CURVES, curves_of
from treewise.plots.effects import effects_of, read_contrasts
from treewise.plots.trials import open_table, trials_of_results, trials_of_table
from treewise.results import SentenceMeasures
from treewise.sentiment.opinion_summary import OpinionData, summarize_opinions
from treewise.tables.dialects import Quoting
from treewise.tables.extended import ExtendedTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from treewise.model import Model
    from treewise.sentiment.accuracies import SentimentReport


def plot_surprisal(
    data: PathLike | ExtendedTable | SentenceMeasures | Iterable[SentenceMeasures],
    *,
    condition: str | Sequence[str] | None = None,
    measure: str = "surprisal",
    also: str | Sequence[str] = (),
    contrast: Sequence[str] | Sequence[Sequence[str]] = (),
    column: str = "token",
    item: str | None = None,
    region: str | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    quoting: Quoting | None = None,
    encoding: str | None = None,
) -> Figure:
    """Plot a measure word by word, with a line for each condition, or else for each sentence.

    Single sentences are lined up on the words that they share. Conditions with several sentences
    show the mean at each position or region, with its standard error.

    Args:
        data: Results of `Model.surprisal`, or a table that has the measure as a column.
        condition: For results, the condition of each; for a table, the column(s) that name it.
        also: Further measures to plot beside it, such as another model's "surprisal_gpt2".
        contrast: Two conditions of a table, or several such pairs. Bars then show the first minus
            the second: the mean over items that have both, with its standard error.
        column: A table's column of words.
        item: The column that tells a condition's sentences apart; by default any sentence_id.
        region: A column of regions, to plot in place of words. A sentence's rows in one add up.
        sheet: A workbook's sheet; by default the active or first one with the measure.
        delimiter: A table's delimiter, such as "tab", "space" or ";"; by default the header's.
        quoting: "double", "backslash" (as from R) or "none"; by default whichever fits.
    """
    _need_matplotlib()
    from treewise.plots.charts import curves_chart, effects_chart

    names = (
        [condition] if isinstance(condition, str) else [*(() if condition is None else condition)]
    )
    measures = list(dict.fromkeys([measure, *([also] if isinstance(also, str) else also)]))
    contrasts = read_contrasts(contrast)
    if isinstance(data, SentenceMeasures):
        data = [data]
    if isinstance(data, Iterable) and not isinstance(data, str):
        if item or region or contrasts:
            raise ConfigError("item, region and contrast need a table's columns; results have none")
        results = list(data)
        trials = [trial for own in measures for trial in trials_of_results(results, names, own)]
    else:
        if contrasts and not (names and item):
            raise ConfigError(
                "--contrast pairs sentences by their --condition and --item; name both"
            )
        table = open_table(data, measure, column, sheet, encoding, delimiter, quoting)
        trials = trials_of_table(
            table, names, measures, None if contrasts else column, item, region
        )
        if contrasts:
            return effects_chart(effects_of(trials, contrasts, region, table.source), measure)
    if len(measures) > 1:
        trials = [
            replace(t, condition=f"{t.measure}: {t.condition}".removesuffix(": ")) for t in trials
        ]
    if (count := len({trial.condition for trial in trials})) > MOST_CURVES:
        raise ConfigError(
            f"{count:,} lines are too many to tell apart; the most is {MOST_CURVES}\n"
            "hint: plot fewer sentences, or average them by naming their condition"
        )
    return curves_chart(curves_of(trials, region), measure)


def plot_training(model: Model | PathLike, *, part: str | None = None) -> Figure:
    """Plot the training loss and dev scores of each part by epoch, even while it is training.

    Args:
        model: A model, or its folder.
        part: Plot this part alone.
    """
    _need_matplotlib()
    from treewise.plots.charts import training_chart
    from treewise.plots.stored import read_histories

    return training_chart(read_histories(model, part))


def plot_opinions(
    data: OpinionData,
    *,
    count: int = 10,
    sheet: str | None = None,
    delimiter: str | None = None,
    quoting: Quoting | None = None,
    encoding: str | None = None,
) -> Figure:
    """Plot the most praised and the most blamed targets, with bars for their praise and blame.

    Args:
        data: Opinions, as `summarize_opinions` takes them.
        count: How many of the most praised targets to show, and of the most blamed.
    """
    check_count("count", count, 1, 100)
    _need_matplotlib()
    from treewise.plots.charts import opinions_chart

    summary = summarize_opinions(
        data, sheet=sheet, delimiter=delimiter, quoting=quoting, encoding=encoding
    )
    shown = {*summary.most("positive", count), *summary.most("negative", count)}
    if not shown:
        raise ConfigError("there are no opinions to plot")
    return opinions_chart(sorted(shown, key=lambda own: (own.negative - own.positive, own.target)))


def plot_confusion(report: SentimentReport | PathLike) -> Figure:
    """Plot gold against predicted classes, for all nodes and for roots.

    Args:
        report: From `evaluate_sentiment`, or a file from `evaluate sentiment --format json`.
    """
    _need_matplotlib()
    from treewise.plots.charts import confusion_chart

    return confusion_chart(*read_confusion(report))


def plot_matrices(
    model: Model | PathLike,
    *,
    part: str | None = None,
    pairs: str | Iterable[str] = (),
    count: int = 12,
    difference: bool = False,
) -> Figure:
    """Plot an SU-RNN's matrix for each pair of child categories (Socher, Bauer et al. 2013).

    Args:
        model: A model, or its folder.
        part: By default cvg, or else whichever part is an SU-RNN.
        pairs: Such as "DT NN". By default, those that differ most from the shared matrix.
        count: How many to plot, unless `pairs` names them.
        difference: Subtract the matrix that all pairs share, to show what is particular to each.
    """
    check_count("count", count, 1, 100)
    _need_matplotlib()
    from treewise.plots.charts import matrices_chart
    from treewise.plots.stored import read_matrices

    wanted = [pairs] if isinstance(pairs, str) else list(pairs)
    matrices = read_matrices(model, part, wanted, count, difference)
    return matrices_chart(matrices, "difference" if difference else "weight")


def _need_matplotlib() -> None:
    require("matplotlib", "plot", "plotting")
