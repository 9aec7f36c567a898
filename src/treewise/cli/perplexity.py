"""treewise perplexity"""

from dataclasses import replace
from typing import Annotated

from cyclopts import Parameter

from treewise.cli.groups import MACHINE
from treewise.cli.output import Emit, aligned, choose_format, open_output, to_json
from treewise.cli.shared import (
    DEFAULT_BEAM,
    DEFAULT_FILES,
    DEFAULT_RUNNER,
    REPORT_FORMATS,
    AllowUnknown,
    BeamFlags,
    Files,
    RawText,
    ReportFormat,
    Runner,
    Source,
    log,
    report_failures,
)
from treewise.core.options import PerplexityMethod, VocabularyMode
from treewise.core.progress import Progress
from treewise.results import Perplexity, SentenceProbability
from treewise.text.sentences import InputKind


def perplexity(
    *paths: str,
    text: RawText = None,
    input: InputKind | None = None,
    format: ReportFormat | None = None,
    method: PerplexityMethod | None = None,
    samples: int | None = None,
    vocabulary: Annotated[VocabularyMode | None, Parameter(group=MACHINE)] = None,
    by_sentence: bool = False,
    allow_unknown: AllowUnknown = False,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> int:
    """Estimate a language model's perplexity per token on a text.

    ```shell
    treewise perplexity sentences.txt
    treewise perplexity test/ --input trees --model my-model
    ```

    Args:
        paths: Files or folders to read. With none, standard input is read.
        text: Text to read, instead of files.
        input: What the input holds, with the same choices as in `treewise parse`. For a
            treebank, choose trees.
        format: The default is text, or json if --output ends in .json.
        method: How to sum over a sentence's trees: by importance sampling from the parser (the
            default), or by beam search.
        samples: How many trees to sample for each sentence: 100 by default, and at most
            1,000,000.
        vocabulary: open counts the probability of an unknown word's spelling, and closed does
            not. By default, the model's own setting.
        by_sentence: Also give each sentence's log-probability, in nats.
    """
    format = choose_format(format, files.output, REPORT_FORMATS)
    source = Source(paths, text, input, files.encoding)
    status, scored = 0, list[SentenceProbability]()
    with open_output(files.output, source.paths) as emit:
        model = runner.load(method != "beam" and not (runner.model or "").startswith("hf:"))
        source.check_words(model, "lm", allow_unknown)
        chunks = list(source.chunks(model.conventions("lm"))) or [[]]
        total, result = sum(map(len, chunks)), None
        try:
            with Progress("scoring", files.quiet) as progress:
                for done, chunk in enumerate(chunks, 1):
                    result = model.perplexity(
                        chunk,
                        method=method,
                        samples=samples,
                        beam=beam.config,
                        vocabulary=vocabulary,
                        seed=runner.seed,
                    )
                    status |= report_failures(result.sentences)
                    scored += result.sentences
                    progress.update(done / len(chunks))
        except BaseException as stop:
            if scored:
                stop.add_note(
                    f"the figures are of the first {len(scored):,} of {total:,} sentences"
                )
            raise
        finally:
            if result is not None:
                _report(replace(result, sentences=tuple(scored)), format, by_sentence, emit)
    return status


def _report(result: Perplexity, format: ReportFormat, by_sentence: bool, emit: Emit) -> None:
    totals = result.to_dict()
    if format == "json":
        emit([to_json(totals | ({"by_sentence": result.sentences} if by_sentence else {}))])
    elif result.tokens:
        lines = [f"{s.source}:{s.line}\t{s.log_prob:.4f}" for s in result.scored if by_sentence]
        shown = {k: f"{v:.2f}" if isinstance(v, float) else v for k, v in totals.items()}
        emit(lines + aligned({name: value for name, value in shown.items() if value is not None}))
    else:
        log.warning("no sentence was scored, so there is no perplexity")
