"""treewise surprisal"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from cyclopts import Parameter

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
    Several,
    Shard,
    Source,
    check_typed,
    input_paths,
    log,
    report_failures,
)
from treewise.cli.surprisal_table import NO_TABLE, TableFlags, refuse_table_flags, score_table
from treewise.core.errors import quoted
from treewise.core.options import SearchMethod, Unit, VocabularyMode, refuse_unused
from treewise.core.progress import Progress, say
from treewise.corpus.patterns import split_named
from treewise.measures import MEASURES
from treewise.results import SentenceMeasures
from treewise.surprisal.base import SpaceWith
from treewise.surprisal.records import count_nodes
from treewise.surprisal.scorer import ConfiguredScorer, Scoring
from treewise.tables.extended import format_cell, like_a_formula
from treewise.text.conventions import Conventions

_SEARCH, _ANALYSES = Parameter(group="Beam search"), Parameter(group="Analyses")
_MEASURES = Parameter(consume_multiple=True, help=f"all, or any of {', '.join(MEASURES)}.")
_NO_DEFAULT = Parameter(show_default=False)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ScoringFlags:
    measures: Annotated[tuple[str, ...], _MEASURES] = ("surprisal",)
    vocabulary: VocabularyMode | None = None
    """open pays for spelling out unknown words (the model's setting if unset)."""
    context: Annotated[bool | None, Parameter(negative="--no-context")] = None
    """Whether a pretrained model reads the earlier sentences of the paragraph or group. By default
    it does in prose and tables, and not with a sentence a line."""
    space_with: SpaceWith | None = None
    """Which word pays for a space, in an hf: model (previous if unset)."""
    start_token: RawText = None
    """The token after which an hf: model reads a text (its own mark for a beginning if unset)."""
    language: str | None = None
    """For frequency: a code such as de (that of the model, or English, if unset)."""
    also: Several = ()
    """Other models, whose surprisal is added in further columns. Name files before it."""
    analysis: Annotated[tuple[str, ...], _ANALYSES, _NO_DEFAULT] = ()
    """NAME=PATTERN adds the probability, given the words so far, that the finished tree matches a
    pattern of trees search. Each word has its commonest tag. Repeatable."""
    samples: Annotated[int | None, _ANALYSES] = None
    """Completions of each token's analyses, from which that is estimated (100 if unset)."""
    nbest: Annotated[int, _ANALYSES] = 0
    """List this many of each word's likeliest analyses, in JSON."""
    search: Annotated[SearchMethod, _SEARCH] = "beam"
    """particles takes the particle filter of Crabbé et al. (2019) in place of a beam."""
    particles: Annotated[int | None, _SEARCH] = None
    """How many it has (10,000 if unset)."""
    tolerance: Annotated[float | None, _SEARCH] = None
    """How unlikely an analysis the default search still follows: 0.005 if unset. From 0.0001, the
    widest search, to 0.5."""


_DEFAULT_SCORING = ScoringFlags()


def surprisal(
    *paths: str,
    text: RawText = None,
    input: Literal["lines", "text", "tokens", "tagged", "trees", "table"] | None = None,
    format: Literal["tsv", "json"] | None = None,
    unit: Unit | None = None,
    flags: ScoringFlags = _DEFAULT_SCORING,
    layout: Annotated[TableFlags, _NO_DEFAULT] = NO_TABLE,
    shard: Shard = None,
    allow_unknown: AllowUnknown = False,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> int:
    """Give each word's surprisal in bits, and other measures of parsing effort.

    Args:
        paths: Files or folders; standard input if there are none.
        text: Text to measure, in place of files.
        input: How to read it, as in parse; or table, to get a CSV, TSV or xlsx back with columns
            added.
        format: The default is tsv, or for a table its own format.
        unit: A row for each word as displayed (the default), or for each of the model's tokens.
            For a table, see --by-word.
    """
    check_typed("--analysis", "".join(flags.analysis))
    check_typed("--start-token", flags.start_token or "")
    keywords = vars(flags).copy()
    keywords["analysis"] = split_named("--analysis", flags.analysis)
    scoring = Scoring(**keywords, beam=beam.config, seed=runner.seed, allow_unknown=allow_unknown)
    if input == "table" or (input is None and layout.column is not None):
        hint = "--by-word gives a row for each word" if unit else ""
        refuse_unused("to a table", hint, flags_only=True, text=text, unit=unit, shard=shard)
        status, scorer = score_table(input_paths(paths), layout, scoring, format, runner, files)
        _sum_up(scorer, files.quiet, with_targets=layout.target is not None)
        return status
    refuse_table_flags(layout)
    chosen = choose_format(format, files.output, ("tsv", "json"))
    if chosen != "json":
        refuse_unused("without --format json", flags_only=True, nbest=scoring.nbest or None)
    scoring = scoring.for_input(input or ("lines" if text is None else "text"))
    source = Source(paths, text, input, files.encoding, shard, scoring.context is not False)
    return _score_text(source, unit or "word", scoring, chosen, runner, files)


def _score_text(
    source: Source,
    unit: Unit,
    scoring: Scoring,
    format: str,
    runner: Runner,
    files: Files,
) -> int:
    status = number = 0
    progress = Progress("searching", files.quiet or on_screen(files.output))
    watch_tokens = format != "json" and not on_screen(files.output)
    with open_output(files.output, source.paths) as emit, progress:
        model, scorer, recorded = runner.load(uses_parser=scoring.needs_parser), None, None
        columns, chunks = scoring.chosen, source.chunks(Conventions())
        if scoring.needs_model(source.kind):
            scorer = model.scorer(scoring)
            source.check_words(model, "lm", scoring.allow_unknown)
            columns, chunks = scorer.columns, source.chunks(scorer.conventions, scorer.batch_size)
            recorded, request = asdict(scorer.provenance), scoring.request
            if request.words and not source.shard:  # so the whole text must be read first
                held = list(chunks)
                request.check_text(sentence for chunk in held for sentence in chunk)
                chunks = iter(held)
            if request.patterns:
                recorded.update(
                    analysis=scoring.analysis, samples=request.samples, seed=request.seed
                )
        names = ["sentence_id", "token_id", "token", *columns]
        header = [] if format == "json" else ["\t".join(names)]
        for chunk in chunks:
            results = scorer.measure(chunk) if scorer else [count_nodes(s, columns) for s in chunk]
            status |= report_failures(results)
            watch_tokens = watch_tokens and not _warn_of_formula(results, unit)
            emit(header)
            header = []
            for result in results:
                number += 1
                place = source.skipped + number
                emit(_lines(place, result, columns, unit, format, recorded, bool(scoring.nbest)))
            progress.count(number)
        emit(header if source.shard else [])
    if number and scorer:
        _sum_up(scorer, files.quiet)
    return status


def _sum_up(scorer: ConfiguredScorer, quiet: bool, with_targets: bool = False) -> None:
    doubt, request = scorer.doubt, scorer.scoring.request
    say(f"{scorer.provenance}, surprisal in bits", quiet)
    if request.patterns:
        source = f"{request.samples:,} completions a token, seed {request.seed}"
        say(f"{', '.join(request.patterns)}: from {source}, with each word's commonest tag", quiet)
    if costs := [f"{quoted(word)} {bits:.1f}" for word, bits in scorer.costliest.items() if bits]:
        say(f"the costliest words: {', '.join(costs)}", quiet)
    if doubt.words:
        say(doubt.describe(scorer.scoring.config, with_targets), quiet and not doubt.doubtful)


def _warn_of_formula(results: Sequence[SentenceMeasures], unit: Unit) -> bool:
    """Warn of the first token that a spreadsheet would work out, and return whether one was."""
    for result in results:
        for word in result.words if unit == "word" else result.tokens:
            if like_a_formula(word.text):
                log.warning(
                    "%s:%d: a spreadsheet would take the token %s for a formula; xlsx keeps text "
                    "as text: give a table of words, with --column NAME --output FILE.xlsx",
                    result.source,
                    result.line,
                    quoted(word.text),
                )
                return True
    return False


def _lines(
    number: int,
    result: SentenceMeasures,
    measures: Sequence[str],
    unit: Unit,
    format: str | None,
    settings: dict[str, Any] | None,
    ranked: bool,
) -> Iterator[str]:
    keys = ("text", "start", "end", *measures)
    rows = [{key: row.get(key) for key in keys} for row in result.rows(unit)]
    if ranked:
        for row, word in zip(rows, result.words if unit == "word" else result.tokens, strict=True):
            row["nbest"] = word.nbest
    if format == "json":
        about = {
            key: getattr(result, key) for key in ("source", "line", "status", "message", "text")
        }
        yield to_json({"sentence_id": number, **about, "words": rows, "settings": settings})
        return
    for place, row in enumerate(rows, 1):
        cells = (format_cell(row[name]) for name in ("text", *measures))
        yield "\t".join([str(number), str(place), *cells])
