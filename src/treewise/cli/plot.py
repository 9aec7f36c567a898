"""treewise plot surprisal|training|opinions|confusion|matrices"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

import treewise
from treewise.cli.output import check_output
from treewise.cli.shared import Several
from treewise.cli.tables import DelimiterOption, QuotingOption
from treewise.core.errors import ConfigError
from treewise.core.files import STDIN, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

app = App(name="plot", help="Plot surprisal, training, opinions, confusion and SU-RNN matrices.")

_Output = Annotated[str, Parameter(alias="-o", help="The file to write: .png, .svg or .pdf.")]
_Names = Annotated[tuple[str, ...], Parameter(show_default=False)]


@app.command
def surprisal(
    table: str = STDIN,
    /,
    *,
    output: _Output,
    condition: _Names = (),
    measure: str = "surprisal",
    also: Several = (),
    contrast: Annotated[tuple[tuple[str, str], ...], Parameter(show_default=False)] = (),
    column: str = "token",
    item: str | None = None,
    region: str | None = None,
    sheet: str | None = None,
    delimiter: DelimiterOption = None,
    quoting: QuotingOption = None,
    encoding: str | None = None,
) -> None:
    """Plot surprisal word by word, with sentences or conditions overlaid, or their differences.

    Args:
        table: A TSV, CSV or xlsx that treewise surprisal wrote; standard input if unset.
        condition: The column that names each line. Repeat it to cross several.
        measure: The column to plot.
        also: Further columns to plot beside it, such as surprisal_gpt2. Name the table before it.
        contrast: Two conditions: plot the first minus the second, by item. Repeat it for several.
        column: The column of words.
        item: The column that tells a condition's sentences apart (any sentence_id if unset).
        region: A column of regions, to plot in place of words.
        sheet: The sheet of an xlsx file (the active or first one with the measure if unset).
        encoding: The table's encoding, if it is not UTF-8 and has no byte-order mark.
    """
    _check(output, table)
    figure = treewise.plot_surprisal(
        table,
        condition=condition,
        measure=measure,
        also=also,
        contrast=contrast,
        column=column,
        item=item,
        region=region,
        sheet=sheet,
        delimiter=delimiter,
        quoting=quoting,
        encoding=encoding,
    )
    _write(figure, output)


@app.command
def training(model: str, /, *, output: _Output, part: str | None = None) -> None:
    """Plot the training loss and dev scores by epoch, during a run or after it.

    Args:
        model: A model folder.
        part: Plot this part alone.
    """
    _check(output, model)
    _write(treewise.plot_training(model, part=part), output)


@app.command
def opinions(
    table: str = STDIN,
    /,
    *,
    output: _Output,
    count: int = 10,
    sheet: str | None = None,
    delimiter: DelimiterOption = None,
    quoting: QuotingOption = None,
    encoding: str | None = None,
) -> None:
    """Plot what is most praised and most blamed.

    Args:
        table: A TSV, CSV or xlsx that treewise sentiment --opinions wrote; standard input if unset.
        count: How many of the most praised targets to show, and of the most blamed.
        sheet: The sheet of an xlsx file (the active or first one with opinions if unset).
        encoding: The table's encoding, if it is not UTF-8 and has no byte-order mark.
    """
    from treewise.plots.figures import plot_opinions

    _check(output, table)
    figure = plot_opinions(
        table, count=count, sheet=sheet, delimiter=delimiter, quoting=quoting, encoding=encoding
    )
    _write(figure, output)


@app.command
def confusion(report: str = STDIN, /, *, output: _Output) -> None:
    """Plot a sentiment model's confusion matrices.

    Args:
        report: A file from treewise evaluate sentiment --format json; standard input if unset.
    """
    _check(output, report)
    _write(treewise.plot_confusion(report), output)


@app.command
def matrices(
    model: str,
    /,
    *,
    output: _Output,
    part: str | None = None,
    pair: _Names = (),
    count: int = 12,
    difference: bool = False,
) -> None:
    """Plot an SU-RNN's matrix for each pair of child categories.

    Args:
        model: A model folder.
        part: The part to read (cvg, or whichever is an SU-RNN, if unset).
        pair: Two categories, as in "DT NN". Repeat it for several.
        count: Without --pair, how many to plot, of those that differ most from the shared matrix.
        difference: Subtract the shared matrix, to show what each pair has learnt for itself.
    """
    _check(output, model)
    figure = treewise.plot_matrices(
        model, part=part, pairs=pair, count=count, difference=difference
    )
    _write(figure, output)


def _check(output: str, source: str) -> None:
    if Path(output).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ConfigError(f"{output}: --output must end in .png, .svg or .pdf")
    check_output(output, [source])


def _write(figure: "Figure", output: str) -> None:
    from treewise.plots.canvas import save

    with replacing(Path(output)) as stream:
        save(figure, stream, Path(output).suffix.lower()[1:])
