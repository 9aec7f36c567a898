"""treewise plot surprisal|training|opinions|confusion|matrices"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import treewise
from treewise.cli.groups import FILES, TABLES, command_group
from treewise.cli.output import check_output
from treewise.cli.shared import Several
from treewise.cli.tables import DelimiterOption, QuotingOption
from treewise.core.errors import ConfigError
from treewise.core.files import STDIN, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HELP = """Plot surprisal, training curves, opinions and more. Needs the plot extra.

```shell
treewise plot surprisal surprisal.tsv --output surprisal.png
```
"""
app = command_group("plot", _HELP)

_Output = Annotated[str, Parameter(alias="-o", help="The file to write: .png, .svg or .pdf.")]


@app.command
def surprisal(
    table: str = STDIN,
    /,
    *,
    output: _Output,
    condition: tuple[str, ...] = (),
    measure: str = "surprisal",
    also: Several = (),
    contrast: tuple[tuple[str, str], ...] = (),
    column: Annotated[str, Parameter(group=TABLES)] = "token",
    item: Annotated[str | None, Parameter(group=TABLES)] = None,
    region: Annotated[str | None, Parameter(group=TABLES)] = None,
    sheet: Annotated[str | None, Parameter(group=TABLES)] = None,
    delimiter: DelimiterOption = None,
    quoting: QuotingOption = None,
    encoding: Annotated[str | None, Parameter(group=FILES)] = None,
) -> None:
    """Plot surprisal word by word, with a line for each sentence or condition.

    ```shell
    treewise plot surprisal surprisal.tsv --output surprisal.png
    treewise plot surprisal items.csv --column word --condition type -o out.png
    ```

    Args:
        table: A TSV, CSV or xlsx file from `treewise surprisal`, or - for standard input.
        condition: The column that names each line's condition. Repeat it to combine several
            columns.
        measure: The column to plot.
        also: More columns to plot, such as surprisal_gpt2. Put the table before this option.
        contrast: Two conditions. Plots the first minus the second, paired by item. May be
            repeated.
        column: The column of words.
        item: The column that identifies each sentence within a condition. By default,
            sentence_id if there is one.
        region: A column of regions, to plot instead of words.
        sheet: The sheet of an xlsx file. By default, the active or first one that has the
            measure.
        encoding: The input's encoding, such as cp1252, if it is not UTF-8 and has no byte-order
            mark.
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

    ```shell
    treewise plot training my-model --output training.png
    ```

    Args:
        model: A model folder.
        part: Plot only this part of the model, such as parser or lm.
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
    sheet: Annotated[str | None, Parameter(group=TABLES)] = None,
    delimiter: DelimiterOption = None,
    quoting: QuotingOption = None,
    encoding: Annotated[str | None, Parameter(group=FILES)] = None,
) -> None:
    """Plot what is most praised and most blamed.

    ```shell
    treewise plot opinions opinions.csv --output opinions.png
    ```

    Args:
        table: A TSV, CSV or xlsx file from `treewise sentiment --opinions`, or - for standard
            input.
        count: How many of the most praised things to show, and how many of the most blamed.
        sheet: The sheet of an xlsx file. By default, the active or first one that has opinions.
        encoding: The input's encoding, such as cp1252, if it is not UTF-8 and has no byte-order
            mark.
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

    ```shell
    treewise plot confusion report.json --output confusion.png
    ```

    Args:
        report: A file from `treewise evaluate sentiment --format json`, or - for standard input.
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
    pair: tuple[str, ...] = (),
    count: int = 12,
    difference: bool = False,
) -> None:
    """Plot the matrices of a syntactically untied recursive network (SU-RNN).

    ```shell
    treewise plot matrices my-model --pair "DT NN" --output matrices.png
    ```

    Such a network has one matrix for each pair of child categories.

    Args:
        model: A model folder.
        part: The part of the model to plot. By default, cvg, or else whichever part is an
            SU-RNN.
        pair: Two categories, as in "DT NN". Repeat it for several.
        count: Without --pair, plot this many pairs: those that differ most from the shared
            matrix.
        difference: Subtract the matrix that all pairs share, to show what is particular to each.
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
