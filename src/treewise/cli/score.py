"""treewise score"""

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
    seed: int = 0,
    evalb: bool = False,
    params: str | None = None,
    unlabelled: bool = False,
    cut_lemmas: bool = False,
    by_label: bool = False,
    format: ReportFormat | None = None,
    files: Files = DEFAULT_FILES,
) -> None:
    """Give bracket scores of test trees against gold trees.

    Args:
        gold: A file or folder of gold trees.
        test: The same sentences, in the same order, as a parser gave them.
        against: Another parser's trees. Adds the F1 of TEST minus theirs, with an interval from a
            paired bootstrap.
        seed: Seed for the bootstrap.
        evalb: Score the files as they stand, one tree a line, exactly as EVALB does.
        params: An EVALB .prm file (COLLINS.prm if unset).
        unlabelled: Let brackets match whatever their labels.
        cut_lemmas: Cut leaves written word-lemma or word#lemma to the word.
        by_label: Add a table of scores by phrase label.
        format: The default is text, unless --output ends in .json.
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
