"""treewise surprisal"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from treewise.cli.groups import ANALYSES, MACHINE, PRETRAINED, SEARCH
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
from treewise.measures import MEASURES, OF_MODELS
from treewise.results import SentenceMeasures
from treewise.surprisal.base import SpaceWith
from treewise.surprisal.records import count_nodes
from treewise.surprisal.scorer import ConfiguredScorer, Scoring
from treewise.tables.extended import format_cell, like_a_formula
from treewise.text.conventions import Conventions

_SEARCH, _ANALYSES = Parameter(group=SEARCH), Parameter(group=ANALYSES)
_MEASURES = Parameter(
    consume_multiple=True,
    help=f"The columns to give: any of {', '.join(MEASURES)}. "
    f"The name all stands for those up to {OF_MODELS[-1]}.",
)
_PRETRAINED = Parameter(group=PRETRAINED)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ScoringFlags:
    measures: Annotated[tuple[str, ...], _MEASURES] = ("surprisal",)
    vocabulary: Annotated[VocabularyMode | None, Parameter(group=MACHINE)] = None
    """open counts the probability of an unknown word's spelling, and closed does not. By
    default, the model's own setting."""
    context: Annotated[bool | None, Parameter(negative="--no-context"), _PRETRAINED] = None
    """Whether a pretrained model sees the earlier sentences of the paragraph or --group. By
    default it does for prose and tables, but not for one sentence per line."""
    space_with: Annotated[SpaceWith | None, _PRETRAINED] = None
    """Whether an hf: model's probability of a space counts towards the previous word (the
    default) or the next."""
    start_token: Annotated[RawText, _PRETRAINED] = None
    """The token that an hf: model sees before each text. By default, the model's own start
    token."""
    language: Annotated[str | None, Parameter(group=MACHINE)] = None
    """The language of the frequency measure, as a code such as de. By default, the model's, or
    else English."""
    also: Several = ()
    """Other models, each of which adds a column of its own surprisal. Put input files before
    this option."""
    analysis: Annotated[tuple[str, ...], _ANALYSES] = ()
    """Written NAME=PATTERN. Adds a column with the probability, given the words so far, that the
    finished tree matches this Tregex pattern. In those trees each word has its commonest tag.
    May be repeated."""
    samples: Annotated[int | None, _ANALYSES] = None
    """How many finished trees to sample at each token for --analysis (100 by default)."""
    nbest: Annotated[int, _ANALYSES] = 0
    """List this many of the likeliest partial trees at each word. Needs --format json."""
    search: Annotated[SearchMethod, _SEARCH] = "beam"
    """particles uses the particle filter of Crabbé et al. (2019) instead of a beam."""
    particles: Annotated[int | None, _SEARCH] = None
    """How many particles the filter has (10,000 by default)."""
    tolerance: Annotated[float | None, _SEARCH] = None
    """How widely the default search looks: smaller is wider and slower. From 0.0001 to 0.5, and
    0.005 by default."""


_DEFAULT_SCORING = ScoringFlags()


def surprisal(
    *paths: str,
    text: RawText = None,
    input: Literal["lines", "text", "tokens", "tagged", "trees", "table"] | None = None,
    format: Literal["tsv", "json"] | None = None,
    unit: Unit | None = None,
    flags: ScoringFlags = _DEFAULT_SCORING,
    layout: TableFlags = NO_TABLE,
    shard: Shard = None,
    allow_unknown: AllowUnknown = False,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> int:
    """Give each word's surprisal in bits, and other measures of processing effort.

    ```shell
    treewise surprisal --text "The horse raced past the barn fell."
    treewise surprisal words.csv --column word --group story --output out.csv
    ```

    Args:
        paths: Files or folders to read. With none, standard input is read.
        text: Text to read, instead of files.
        input: What the input holds, as in `treewise parse`. With table, which --column implies,
            a CSV, TSV or xlsx file comes back with columns added.
        format: The default is tsv. A table keeps its own format.
        unit: Give a row for each word as it is displayed (the default), or for each of the
            model's tokens. For a table, use --by-word.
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
        say(f"the most surprising words: {', '.join(costs)}", quiet)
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
