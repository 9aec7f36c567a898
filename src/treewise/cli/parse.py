"""treewise parse"""

from collections.abc import Iterator
from typing import Literal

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
    samples: int | None = None,
    parser_weight: float | None = None,
    shard: Shard = None,
    allow_unknown: AllowUnknown = False,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> int:
    """Parse text into tagged phrase-structure trees.

    Args:
        paths: Files or folders; standard input if there are none.
        text: Text to parse, in place of files.
        input: lines (a sentence a line), text (prose to split; the default for --text), tokens or
            tagged (yours, unchanged), or trees (their words and tags). If unset, a file is read as
            lines, and refused if it plainly holds something else.
        format: The default is pretty in a terminal, json for a .json file, and otherwise ptb: one
            tree a line.
        method: greedy (the default) is fastest; rerank is the most accurate. cvg and pcfg need
            `train cvg`, and merge needs `train merge`.
        nbest: Give up to this many trees a sentence, with their scores.
        confidence: Give each bracket's probability, with the method greedy or rerank. The format
            is pretty or json, and json by default in a pipe.
        function_tags: Add function tags to English labels, as in NP-SBJ and PP-LOC. The brackets
            stay the same.
        root: Wrap each tree in ROOT, as Tregex's patterns expect.
        samples: Trees drawn for reranking and for --confidence (100 if unset), up to 1,000,000.
        parser_weight: The parser's share of the reranking score, 0 to 1 (tuned on dev if unset).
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
