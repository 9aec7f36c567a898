"""treewise evaluate parser|sentiment|syntaxgym|blimp|reading-times"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from os.path import realpath
from typing import Annotated, Any

from cyclopts import Parameter

import treewise
from treewise.cli.classes import ClassesOption, split_classes
from treewise.cli.groups import (
    MACHINE,
    PRETRAINED,
    REGRESSION,
    RERANKING,
    SCORING,
    TABLES,
    TREEBANKS,
    command_group,
)
from treewise.cli.output import choose_format, open_output, to_json
from treewise.cli.score import print_scores
from treewise.cli.shared import (
    DEFAULT_BEAM,
    DEFAULT_FILES,
    DEFAULT_RUNNER,
    REPORT_FORMATS,
    SOME_FAILED,
    AllowUnknown,
    BeamFlags,
    Files,
    ReportFormat,
    Runner,
    Several,
    input_paths,
)
from treewise.cli.tables import DelimiterOption, QuotingOption, SheetOption
from treewise.core.errors import ConfigError
from treewise.core.options import ParseMethod, VocabularyMode

_HELP = """Score a model on held-out data or a benchmark.

```shell
treewise evaluate parser test/ --model my-model
```
"""
app = command_group("evaluate", _HELP)


@app.command
def parser(
    *data: str,
    method: ParseMethod = "greedy",
    samples: Annotated[int | None, Parameter(group=RERANKING)] = None,
    parser_weight: Annotated[float | None, Parameter(group=RERANKING)] = None,
    params: Annotated[str | None, Parameter(group=SCORING)] = None,
    by_label: bool = False,
    skip_bad: Annotated[bool, Parameter(group=TREEBANKS)] = False,
    cut_lemmas: Annotated[bool, Parameter(group=TREEBANKS)] = False,
    format: ReportFormat | None = None,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> int:
    """Parse the sentences of a treebank, and give precision, recall and F1.

    ```shell
    treewise evaluate parser test/ --model my-model --method rerank
    ```

    Args:
        data: Files or folders of gold trees.
        method: How to parse, as in `treewise parse`.
        samples: How many trees to sample for reranking: 100 by default, and at most 1,000,000.
        parser_weight: The parser's weight in the reranking score, from 0 to 1; the generator has
            the rest. By default, the weight that was tuned in training.
        params: An EVALB parameter file (COLLINS.prm by default).
        by_label: Add a table of scores by phrase label.
        skip_bad: Skip broken trees and count them, instead of stopping at the first.
        cut_lemmas: Remove the lemma from words written as word-lemma or word#lemma.
        format: The default is text, or json if --output ends in .json.
    """
    paths, format = input_paths(data), choose_format(format, files.output, REPORT_FORMATS)
    with open_output(files.output, [*paths, *filter(None, [params])]) as emit:
        scores = treewise.evaluate_parser(
            runner.load(uses_parser=method not in ("cvg", "pcfg", "merge")),
            paths,
            method=method,
            samples=samples,
            parser_weight=parser_weight,
            beam=beam.config,
            seed=runner.seed,
            params=params,
            skip_bad=skip_bad,
            cut_lemmas=cut_lemmas,
            encoding=files.encoding,
            quiet=files.quiet,
        )
        print_scores(emit, scores, format, by_label)
    return SOME_FAILED if scores.all.failed else 0


@app.command
def sentiment(
    *data: str,
    column: str = "text",
    label: str = "label",
    sheet: SheetOption = None,
    delimiter: DelimiterOption = None,
    quoting: QuotingOption = None,
    classes: ClassesOption = None,
    reparse: bool = False,
    allow_unknown: AllowUnknown = False,
    format: ReportFormat | None = None,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> None:
    """Give a sentiment model's accuracy on labelled data, beside simple baselines.

    ```shell
    treewise evaluate sentiment reviews.csv --column review --label stars
    ```

    The report has fine-grained and binary accuracy, and the accuracy of the class that `treewise
    sentiment` prints.

    Args:
        data: Trees with a class at each node, or tables of text and label.
        column: A table's column of text.
        label: A table's column of labels.
        classes: The data's labels, from most negative to most positive, separated by commas. Not
            needed for the model's own classes, 0 and 1, stars, or words such as pos and neg.
        reparse: Ignore the given trees: parse each sentence from raw text, and score only its
            overall class.
        format: The default is text, or json if --output ends in .json.
    """
    paths, format = input_paths(data), choose_format(format, files.output, REPORT_FORMATS)
    with open_output(files.output, paths) as emit:
        report = treewise.evaluate_sentiment(
            runner.load(),
            paths,
            column=column,
            label=label,
            sheet=sheet,
            delimiter=delimiter,
            quoting=quoting,
            classes=split_classes(classes),
            reparse=reparse,
            allow_unknown=allow_unknown,
            encoding=files.encoding,
        )
        emit([to_json(report.to_dict()) if format == "json" else str(report)])


@app.command
def syntaxgym(
    *data: str,
    vocabulary: Annotated[VocabularyMode | None, Parameter(group=MACHINE)] = None,
    format: ReportFormat | None = None,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> int:
    """Test a language model's grammar on SyntaxGym suites.

    ```shell
    treewise evaluate syntaxgym suites/
    ```

    Accuracy is given for each prediction, suite and circuit.

    Args:
        data: The suites' JSON files, or a folder of them.
        vocabulary: open counts the probability of an unknown word's spelling, and closed does
            not. By default, the model's own setting.
        format: json also has every item's results and region values.
    """
    evaluate = treewise.evaluate_syntaxgym
    return _report(evaluate, data, format, runner, files, beam=beam.config, vocabulary=vocabulary)


@app.command
def blimp(
    *data: str,
    good: str | None = None,
    bad: str | None = None,
    sheet: SheetOption = None,
    delimiter: DelimiterOption = None,
    quoting: QuotingOption = None,
    limit: int | None = None,
    checkpoint: str | None = None,
    vocabulary: Annotated[VocabularyMode | None, Parameter(group=MACHINE)] = None,
    format: ReportFormat | None = None,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> int:
    """Test a language model on minimal pairs, such as BLiMP's.

    ```shell
    treewise evaluate blimp blimp/ --limit 100
    treewise evaluate blimp pairs.csv --good grammatical --bad ungrammatical
    ```

    Accuracy is given for each paradigm and phenomenon.

    Args:
        data: jsonl files or tables with a pair in each row, or a folder of them.
        good: The column of acceptable sentences, unless it has a usual name such as
            good_sentence.
        bad: The column of unacceptable sentences, unless it has a usual name such as
            bad_sentence.
        limit: Use at most this many pairs of each paradigm, from its start.
        checkpoint: Save scores to this file as they are computed. Repeat the command to resume.
        vocabulary: open counts the probability of an unknown word's spelling, and closed does
            not. By default, the model's own setting.
        format: The default is text, or json if --output ends in .json.
    """
    if checkpoint and files.output and realpath(checkpoint) == realpath(files.output):
        raise ConfigError(f"{files.output} is also the checkpoint; choose another --output")
    evaluate = partial(
        treewise.evaluate_blimp,
        good=good,
        bad=bad,
        sheet=sheet,
        delimiter=delimiter,
        quoting=quoting,
        limit=limit,
        checkpoint=checkpoint,
    )
    return _report(evaluate, data, format, runner, files, beam=beam.config, vocabulary=vocabulary)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class RegressionFlags:
    column: str = "word"
    """The column of words as shown."""
    group: str | None = None
    """The column that says which text a row belongs to (item by default)."""
    position: str | None = None
    """The column that numbers the words of a text (zone by default)."""
    texts: Annotated[str | None, Parameter(group=TABLES)] = None
    """The full texts that participants saw, for a table that omits some words, as in `treewise
    surprisal`."""
    allow_gaps: Annotated[bool, Parameter(group=TABLES)] = False
    """Without --texts, accept a table in which a word is missing. The rest of that sentence is
    left out."""
    absent_regions: Annotated[bool, Parameter(group=TABLES)] = False
    """Treat a skipped position as a region that this condition does not have, not as a missing
    word."""
    sentence: Annotated[str | None, Parameter(group=TABLES)] = None
    """The column that says which sentence of a text a row belongs to."""
    prefix: Annotated[str | None, Parameter(group=TABLES)] = None
    """The column of the words that come before each row's word, as in cloze and ERP items."""
    time: str = "meanItemRT"
    """The column of reading times, which are averaged over the rows of a word."""
    frequency: Annotated[str | None, Parameter(group=REGRESSION)] = None
    """A column of log frequencies, to use instead of the wordfreq library's."""
    language: Annotated[str | None, Parameter(group=REGRESSION)] = None
    """The language for wordfreq, as a code such as de. By default, the model's, or else English."""
    allow_unknown: AllowUnknown = False
    spillover: Annotated[int, Parameter(group=REGRESSION)] = 2
    """Also use the predictors of this many earlier words."""
    covariates: Annotated[Several, Parameter(group=REGRESSION)] = ()
    """Columns of numbers to add to the baseline."""
    measures: Annotated[Several, Parameter(group=REGRESSION)] = ()
    """Other measures to test. The report gives what they add to surprisal (that of the --also
    models, if there are any)."""
    also: Several = ()
    """Other models, whose surprisal is compared with this one's. Put input files before this
    option."""
    context: Annotated[bool | None, Parameter(negative="--no-context", group=PRETRAINED)] = None
    """Whether a pretrained model sees the earlier sentences of each text. By default it does."""
    delimiter: DelimiterOption = None
    quoting: QuotingOption = None


_DEFAULT_REGRESSION = RegressionFlags()


@app.command
def reading_times(
    *data: str,
    regression: RegressionFlags = _DEFAULT_REGRESSION,
    vocabulary: Annotated[VocabularyMode | None, Parameter(group=MACHINE)] = None,
    format: ReportFormat | None = None,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> int:
    """Test how well surprisal predicts reading times.

    ```shell
    treewise evaluate reading-times times.csv --column word --time rt
    ```

    A regression with surprisal is compared with a baseline of word length, frequency and
    position. The default column names are those of Natural Stories. Without --frequency, this
    needs the frequency extra.

    Args:
        data: A table with a row for each word; or a table of words and one of times, or their
            folder.
        vocabulary: open counts the probability of an unknown word's spelling, and closed does
            not. By default, the model's own setting.
        format: The default is text, or json if --output ends in .json.
    """
    evaluate = partial(treewise.evaluate_reading_times, **vars(regression))
    return _report(evaluate, data, format, runner, files, beam=beam.config, vocabulary=vocabulary)


def _report(
    evaluate: Callable[..., Any],
    data: Sequence[str],
    format: ReportFormat | None,
    runner: Runner,
    files: Files,
    **options: Any,
) -> int:
    paths, format = input_paths(data), choose_format(format, files.output, REPORT_FORMATS)
    with open_output(files.output, paths) as emit:
        model = runner.load(uses_parser=False)
        report = evaluate(model, paths, encoding=files.encoding, quiet=files.quiet, **options)
        emit([to_json(report.to_dict()) if format == "json" else str(report)])
    return SOME_FAILED if report.failed else 0
