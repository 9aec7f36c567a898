"""treewise sentiment"""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal

from cyclopts import Parameter

import treewise
from treewise.cli.groups import TABLES
from treewise.cli.opinions import write_opinions, write_summary
from treewise.cli.output import check_output, choose_format, on_screen, open_output, to_json
from treewise.cli.rows import ROW_FORMATS
from treewise.cli.shared import (
    DEFAULT_FILES,
    DEFAULT_RUNNER,
    FAST_CHUNK,
    SOME_FAILED,
    AllowUnknown,
    Files,
    RawText,
    Runner,
    Source,
    input_paths,
    report_failures,
)
from treewise.cli.tables import DelimiterOption, QuotingOption, SheetOption, score_and_write
from treewise.core.errors import ConfigError
from treewise.core.progress import Progress
from treewise.drawing.outline import sentiment_outline
from treewise.results import Sentiment
from treewise.sentiment.opinion_summary import summarize_opinions
from treewise.tables.extended import TABLE_FORMATS


def sentiment(
    *paths: str,
    text: RawText = None,
    input: Literal["lines", "text", "tokens", "tagged", "trees", "table"] | None = None,
    format: Literal["label", "ptb", "pretty", "json", "tsv", "csv"] | None = None,
    opinions: bool = False,
    summary: bool = False,
    column: Annotated[str | None, Parameter(group=TABLES)] = None,
    sheet: SheetOption = None,
    delimiter: DelimiterOption = None,
    quoting: QuotingOption = None,
    key_phrase: Annotated[bool, Parameter(group=TABLES)] = False,
    allow_unknown: AllowUnknown = False,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> int:
    """Classify the sentiment of each sentence, and of every phrase in it.

    ```shell
    treewise sentiment --text "The plot is dull, but the ending is great."
    treewise sentiment reviews.csv --column review --output scored.csv
    treewise sentiment reviews.csv --column review --summary
    ```

    Args:
        paths: Files or folders to read. With none, standard input is read.
        text: Text to read, instead of files.
        input: What the input holds, as in `treewise parse`; trees are not parsed again. With
            table, which --column implies, a CSV, TSV or xlsx file comes back with columns added.
        format: label is the sentence's class alone, while pretty, ptb and json give every
            phrase's. The default is pretty in a terminal, json for a .json file, ptb for .mrg,
            and otherwise label. With --opinions, choose pretty, tsv, csv or json.
        opinions: Give a row for each opinion, with what it is about.
        summary: Count the opinions, to show what is most praised and most blamed.
        column: The column that holds the text (text by default).
        key_phrase: Add the phrase that most influenced each row's class, and that phrase's own
            class.
    """
    opinions = opinions or summary
    first = "pretty" if summary or on_screen(files.output) else "tsv"
    opinion_formats = (first, "pretty", *ROW_FORMATS)
    if input == "table" or (input is None and column is not None):
        tables = input_paths(paths)
        if len(tables) != 1 or text is not None:
            raise ConfigError("--input table takes one file")
        chosen = choose_format(format, files.output, opinion_formats if summary else TABLE_FORMATS)
        check_output(files.output, tables)
        score = partial(
            treewise.sentiment_table,
            runner.load(),
            tables[0],
            column=column or "text",
            sheet=sheet,
            delimiter=delimiter,
            quoting=quoting,
            encoding=files.encoding,
            key_phrase=key_phrase,
            opinions=opinions,
            allow_unknown=allow_unknown,
            quiet=files.quiet,
        )
        if not summary:
            return score_and_write(score, chosen, files.output)
        write_summary(summarize_opinions(table := score()), chosen, files.output)
        return SOME_FAILED if table.failures else 0

    if column or sheet or delimiter or quoting:
        raise ConfigError("--column, --sheet, --delimiter and --quoting go with --input table")
    if key_phrase:
        raise ConfigError("--key-phrase goes with --input table; --format pretty has every phrase")
    source, status = Source(paths, text, input, files.encoding), 0
    default = "pretty" if on_screen(files.output) else "label"
    offered = opinion_formats if opinions else (default, "label", "ptb", "pretty", "json")
    chosen = choose_format(format, files.output, offered)
    check_output(files.output, source.paths)
    model = runner.load()
    source.check_words(model, "sentiment", allow_unknown)
    if opinions:
        model.sentiment([], opinions=True)  # a model that cannot is refused before any header
    progress = Progress("classifying", files.quiet or (on_screen(files.output) and not summary))

    def classified() -> Iterator[Sentiment]:
        nonlocal status
        done = 0
        for chunk in source.chunks(model.conventions("sentiment"), FAST_CHUNK):
            results = model.sentiment(chunk, opinions=opinions)
            status |= report_failures(results)
            yield from results
            progress.count(done := done + len(chunk))

    if summary:
        with progress:
            counts = summarize_opinions(classified())
        write_summary(counts, chosen, files.output)
    elif opinions:
        with progress:
            write_opinions(classified(), chosen, files.output, source.paths)
    else:
        with open_output(files.output, source.paths) as emit, progress:
            emit(line for result in classified() for line in _lines(result, chosen))
    return status


def _lines(result: Sentiment, format: str) -> Iterator[str]:
    if format == "json":
        yield to_json(result)
    elif result.tree is None:
        yield ""
    elif format == "pretty":
        notes = [f"{p.name} {max(p.probabilities):.0%}" for p in result.phrases]
        yield sentiment_outline(result.tree, notes, [p.text for p in result.phrases]) + "\n"
    else:
        yield str(result.tree if format == "ptb" else result.name)
