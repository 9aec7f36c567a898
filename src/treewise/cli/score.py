"""treewise score"""

from typing import Annotated

from cyclopts import Parameter

from treewise.cli.groups import SCORING, TREEBANKS
from treewise.cli.output import Emit, choose_format, open_output, to_json
from treewise.cli.shared import DEFAULT_FILES, REPORT_FORMATS, Files, ReportFormat
from treewise.core.files import find_files
from treewise.trees import scoring
from treewise.trees.summary import Scores


def score(
    gold: str,
    test: str,
    /,
    *,
    against: str | None = None,
    seed: Annotated[int, Parameter(group=SCORING)] = 0,
    evalb: Annotated[bool, Parameter(group=SCORING)] = False,
    params: Annotated[str | None, Parameter(group=SCORING)] = None,
    unlabelled: Annotated[bool, Parameter(group=SCORING)] = False,
    cut_lemmas: Annotated[bool, Parameter(group=TREEBANKS)] = False,
    by_label: bool = False,
    format: ReportFormat | None = None,
    files: Files = DEFAULT_FILES,
) -> None:
    """Compare a parser's trees with gold trees: precision, recall and F1.

    ```shell
    treewise score gold.mrg parsed.mrg
    treewise score gold.mrg parsed.mrg --against baseline.mrg
    ```

    Args:
        gold: A file or folder of gold trees.
        test: The parser's trees of the same sentences, in the same order.
        against: Another parser's trees. Adds the difference in F1 (TEST minus these), with a
            confidence interval from a paired bootstrap.
        seed: The random seed for the bootstrap.
        evalb: Score exactly as EVALB does: one tree per line, with no normalisation.
        params: An EVALB parameter file (COLLINS.prm by default).
        unlabelled: Ignore phrase labels when matching brackets.
        cut_lemmas: Remove the lemma from words written as word-lemma or word#lemma.
        by_label: Add a table of scores by phrase label.
        format: The default is text, or json if --output ends in .json.
    """
    format = choose_format(format, files.output, REPORT_FORMATS)
    inputs = find_files([gold, test, *filter(None, [against, params])])
    with open_output(files.output, inputs) as emit:
        scores = scoring.score(
            gold,
            test,
            against=against,
            seed=seed,
            evalb=evalb,
            params=params,
            labelled=not unlabelled,
            cut_lemmas=cut_lemmas,
            encoding=files.encoding,
        )
        print_scores(emit, scores, format, by_label)


def print_scores(emit: Emit, scores: Scores, format: ReportFormat, by_label: bool) -> None:
    if format == "json":
        emit([to_json(scores.to_dict())])
        return
    failed = [f"Failed parses, counted against recall: {scores.all.failed}"]
    heading = [f"Settings: {scores.settings}", *(failed if scores.all.failed else [])]
    emit([*heading, "", str(scores), *(["", scores.label_table()] if by_label else [])])
