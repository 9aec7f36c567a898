"""treewise evaluate parser|sentiment|syntaxgym|blimp|reading-times"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from os.path import realpath
from typing import Annotated, Any

from cyclopts import App, Parameter

import treewise
from treewise.cli.classes import ClassesOption, split_classes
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
from treewise.cli.tables import DelimiterOption, QuotingOption
from treewise.core.errors import ConfigError
from treewise.core.options import ParseMethod, VocabularyMode

app = App(name="evaluate", help="Score a model on held-out data and benchmarks.")


@app.command
def parser(
    *data: str,
    method: ParseMethod = "greedy",
    samples: int | None = None,
    parser_weight: float | None = None,
    params: str | None = None,
    by_label: bool = False,
    skip_bad: bool = False,
    cut_lemmas: bool = False,
    format: ReportFormat | None = None,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> int:
    """Parse the words of gold trees, and give bracket scores.

    Args:
        data: Files or folders of gold trees.
        method: How to parse.
        samples: Trees drawn for reranking (100 if unset), up to 1,000,000.
        parser_weight: The parser's share of the reranking score, 0 to 1 (tuned on dev if unset).
        params: An EVALB .prm file.
        by_label: Add a table of scores by phrase label.
        skip_bad: Skip and count broken trees, rather than stop at the first.
        cut_lemmas: Cut leaves written word-lemma or word#lemma to the word.
        format: text, or json (the default for a .json file).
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
    sheet: str | None = None,
    delimiter: DelimiterOption = None,
    quoting: QuotingOption = None,
    classes: ClassesOption = None,
    reparse: bool = False,
    allow_unknown: AllowUnknown = False,
    format: ReportFormat | None = None,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> None:
    """Give fine, binary and printed-class accuracies, with baselines and breakdowns.

    Args:
        data: Trees with a class at each node, or tables of text and label.
        column: A table's column of text.
        label: A table's column of labels.
        sheet: The sheet of an xlsx file (the active or first one with the column if unset).
        classes: The data's labels, from most negative to most positive, between commas. The
            model's own need no list, nor do 0 and 1, stars, or words such as pos and neg.
        reparse: Turn the trees back into raw text, and score roots through the model's parser.
        format: text, or json (the default for a .json file).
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
    vocabulary: VocabularyMode | None = None,
    format: ReportFormat | None = None,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> int:
    """Score SyntaxGym suites by prediction, suite and circuit.

    Args:
        data: The suites' JSON files, or a folder of them.
        vocabulary: Whether unknown words are spelt out (default: the model's setting).
        format: json also has every item's results and region values.
    """
    evaluate = treewise.evaluate_syntaxgym
    return _report(evaluate, data, format, runner, files, beam=beam.config, vocabulary=vocabulary)


@app.command
def blimp(
    *data: str,
    good: str | None = None,
    bad: str | None = None,
    sheet: str | None = None,
    delimiter: DelimiterOption = None,
    quoting: QuotingOption = None,
    limit: int | None = None,
    checkpoint: str | None = None,
    vocabulary: VocabularyMode | None = None,
    format: ReportFormat | None = None,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> int:
    """Score minimal pairs, such as BLiMP's, by paradigm and phenomenon.

    Args:
        data: jsonl files or tables with a pair in each row, or a folder of them.
        good: The column of acceptable sentences (one such as good_sentence if unset).
        bad: The column of unacceptable sentences (one such as bad_sentence if unset).
        sheet: The sheet of an xlsx file (the active or first one with the column if unset).
        limit: Use only the first so many pairs of each paradigm.
        checkpoint: Keep scores in this file as they come; repeat the command to resume from it.
        vocabulary: Whether unknown words are spelt out (default: the model's setting).
        format: text, or json (the default for a .json file).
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
    """The column that names the text (item if unset)."""
    position: str | None = None
    """The column that numbers the words of a text (zone if unset)."""
    texts: str | None = None
    """The texts as they were shown, as in surprisal. Words may then lack rows."""
    allow_gaps: bool = False
    """Without --texts, go on past a missing word, and leave out the rest of its sentence."""
    absent_regions: bool = False
    """A number that the rows skip is a region that this condition lacks, and no gap."""
    sentence: str | None = None
    """The column that marks the rows of one sentence, within a text."""
    prefix: str | None = None
    """The column of the words that come before each row's word, as in cloze and ERP items."""
    time: str = "meanItemRT"
    """The column of reading times, which are averaged over the rows of a word."""
    frequency: str | None = None
    """A column of log frequencies (wordfreq's if unset)."""
    language: str | None = None
    """For wordfreq: a code such as de (that of the model, or English, if unset)."""
    allow_unknown: bool = False
    """Go on even if the model knows too few of the words."""
    spillover: int = 2
    """How many earlier words are predictors too."""
    covariates: Several = ()
    """Columns of numbers to add to the baseline."""
    measures: Several = ()
    """Report what these add over surprisal: that of the --also models, if there are any."""
    also: Several = ()
    """Other models, whose surprisal is set against this one's. Name files before it."""
    context: Annotated[bool | None, Parameter(negative="--no-context")] = None
    """Whether a pretrained model reads the earlier sentences of each text (it does if unset)."""
    delimiter: DelimiterOption = None
    quoting: QuotingOption = None


_DEFAULT_REGRESSION = RegressionFlags()


@app.command
def reading_times(
    *data: str,
    regression: RegressionFlags = _DEFAULT_REGRESSION,
    vocabulary: VocabularyMode | None = None,
    format: ReportFormat | None = None,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> int:
    """Measure what surprisal adds to length, frequency and position in predicting reading times.

    Args:
        data: A table with a row for each word, or one of words and one of times (or their folder).
        vocabulary: Whether unknown words are spelt out (default: the model's setting).
        format: text, or json (the default for a .json file).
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
