"""treewise parse"""

from collections.abc import Iterator
from typing import Annotated, Literal

from cyclopts import Parameter

from treewise.cli.groups import RERANKING
from treewise.cli.output import choose_format, on_screen, open_output, to_json
from treewise.cli.shared import (
    DEFAULT_BEAM,
    DEFAULT_FILES,
    DEFAULT_RUNNER,
    AllowUnknown,
    BeamFlags,
    Files,
    RawText,
    Runner,
    Shard,
    Source,
    report_failures,
)
from treewise.core.errors import ConfigError
from treewise.core.files import STDIN
from treewise.core.options import ParseMethod
from treewise.core.progress import Progress
from treewise.drawing.outline import outline
from treewise.results import Candidate, Parse
from treewise.text.sentences import InputKind


def parse(
    *paths: str,
    text: RawText = None,
    input: InputKind | None = None,
    format: Literal["ptb", "pretty", "json"] | None = None,
    method: ParseMethod | None = None,
    nbest: int = 1,
    confidence: bool = False,
    function_tags: bool = False,
    root: bool = False,
    samples: Annotated[int | None, Parameter(group=RERANKING)] = None,
    parser_weight: Annotated[float | None, Parameter(group=RERANKING)] = None,
    shard: Shard = None,
    allow_unknown: AllowUnknown = False,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> int:
    """Parse text into phrase-structure trees with part-of-speech tags.

    ```shell
    treewise parse --text "The cat sat on the mat."
    treewise parse essay.txt --input text --output essay.mrg
    ```

    Args:
        paths: Files or folders to read. With none, standard input is read.
        text: Text to read, instead of files.
        input: What the input holds: lines (one sentence per line), text (prose, to be split into
            sentences), tokens or tagged (your own tokens, or tokens with tags), or trees (whose
            words and tags are used). The default is text for --text and lines for files. A file
            that clearly holds something else is refused.
        format: ptb is one bracketed tree per line, and pretty is indented. The default is pretty
            in a terminal, json for a .json file, and otherwise ptb.
        method: greedy is the default and the fastest. rerank, the most accurate, samples trees
            from the parser and ranks them with the generator. beam is a beam search with the
            generator. cvg and pcfg need a model from `treewise train cvg`, and merge one from
            `treewise train merge`.
        nbest: Give up to this many trees for each sentence, with their scores.
        confidence: Give each bracket's probability. This needs the method greedy or rerank, and
            the format pretty or json (the default in a pipe).
        function_tags: Add function tags to English labels, as in NP-SBJ and PP-LOC. The brackets
            stay the same.
        root: Wrap each tree in a ROOT node, as Tregex patterns expect.
        samples: How many trees to sample for reranking and for --confidence: 100 by default, and
            at most 1,000,000.
        parser_weight: The parser's weight in the reranking score, from 0 to 1; the generator has
            the rest. By default, the weight that was tuned in training.
    """
    source = Source(paths, text, input, files.encoding, shard)
    default = _default_format(files.output, confidence)
    chosen = choose_format(format, files.output, (default, "ptb", "pretty", "json"))
    if confidence and chosen == "ptb":
        hint = "write to a .json file, or choose --format json or pretty"
        raise ConfigError(f"the ptb format has no place for --confidence\nhint: {hint}")
    status = done = 0
    progress = Progress("parsing", files.quiet or on_screen(files.output))
    with open_output(files.output, source.paths) as emit, progress:
        model = runner.load(uses_parser=method not in ("cvg", "pcfg", "merge"))
        for chunk in source.to_parse(model, method, allow_unknown, slow=nbest > 1 or confidence):
            parses = model.parse(
                chunk,
                method=method,
                nbest=nbest,
                confidence=confidence,
                function_tags=function_tags,
                root=root,
                samples=samples,
                parser_weight=parser_weight,
                beam=beam.config,
                seed=runner.seed,
            )
            status |= report_failures(parses)
            emit(line for result in parses for line in _lines(result, chosen, nbest))
            progress.count(done := done + len(chunk))
    return status


def _default_format(output: str | None, confidence: bool) -> Literal["ptb", "pretty", "json"]:
    if on_screen(output):
        return "pretty"
    return "json" if confidence and output in (None, STDIN) else "ptb"


def _show(found: Parse | Candidate, format: str) -> str:
    if found.tree is None:
        return ""
    if format == "ptb":
        return str(found.tree)
    return outline(found.tree, [bracket.probability for bracket in found.brackets]) + "\n"


def _lines(result: Parse, format: str, nbest: int) -> Iterator[str]:
    if format == "json":
        yield to_json(result)
    elif nbest > 1 and result.nbest:
        for rank, candidate in enumerate(result.nbest, 1):
            yield f"# line {result.line}, rank {rank}, score {candidate.score:.4f}"
            yield _show(candidate, format)
    else:
        yield _show(result, format)
