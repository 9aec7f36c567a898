"""How treewise sentiment --opinions writes its rows and its summary."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

from treewise.cli.output import open_output
from treewise.cli.rows import write_rows
from treewise.results import OPINION_COLUMNS, Sentiment
from treewise.sentiment.opinion_summary import SUMMARY_COLUMNS, OpinionSummary
from treewise.tables.table import Cell


def write_opinions(
    results: Iterable[Sentiment], format: str, output: str | None, inputs: Sequence[str]
) -> None:
    """Write a row for each opinion, or for "pretty" each sentence with its opinions under it."""
    if format == "pretty":
        with open_output(output, inputs) as emit:
            emit(line for result in results for line in _pretty(result))
        return
    rows: Iterator[dict[str, Cell]] = (
        {"source": result.source, "line": result.line, "text": result.text, **asdict(own)}
        for result in results
        for own in result.opinions or ()
    )
    write_rows(("source", "line", "text", *OPINION_COLUMNS), rows, format, output, inputs)


def _pretty(result: Sentiment) -> Iterator[str]:
    if result.status == "ok":
        yield result.text
        for own in result.opinions or ():
            verdict = f"{own.opinion_sentiment} {own.opinion_probability:.0%}"
            yield f"  {own.target}: {own.opinion} ({verdict})"
        yield "" if result.opinions else "  (no opinion of a named thing)\n"


def write_summary(summary: OpinionSummary, format: str, output: str | None) -> None:
    """Write the counts of every target, or for "pretty" the most praised and the most blamed."""
    if format == "pretty":
        with open_output(output) as emit:
            emit(str(summary).split("\n"))
    else:
        write_rows(SUMMARY_COLUMNS, summary.rows(), format, output, ())
