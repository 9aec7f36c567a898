"""treewise surprisal"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from cyclopts import Parameter

from treewise.cli.output import check_output, named_format, on_screen, open_output, to_json
from treewise.cli.shared import (
    DEFAULT_BEAM,
    DEFAULT_FILES,
    DEFAULT_RUNNER,
    SLOW_CHUNK,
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
from treewise.cli.tables import DelimiterOption, QuotingOption, score_and_write
from treewise.core.errors import ConfigError, quoted
from treewise.core.options import (
    NODE_COUNTS,
    SAMPLES,
    SearchConfig,
    SearchMethod,
    Unit,
    VocabularyMode,
    choose_beam,
    choose_measures,
)
from treewise.core.progress import Progress, say
from treewise.corpus.patterns import split_named
from treewise.results import SentenceMeasures
from treewise.surprisal.analyses import COMPLETED_AT_ONCE, AnalysisRequest
from treewise.surprisal.base import Provenance
from treewise.surprisal.doubt import Doubt
from treewise.tables.extended import check_table_name, format_cell, like_a_formula
from treewise.tables.table import WORKBOOKS
from treewise.text.conventions import Conventions

_Format = Literal["tsv", "json"]
_TABLES, _SEARCH = Parameter(group="Tables"), Parameter(group="Beam search")
_ANALYSES = Parameter(group="Analyses")


class _Default(str):
    """A flag's default, which `is` tells from the same value typed by the user."""


_WORD = cast(Unit, _Default("word"))


def surprisal(
    *paths: str,
    text: RawText = None,
    input: Literal["lines", "text", "tokens", "tagged", "trees", "table"] | None = None,
    format: _Format | None = None,
    measures: Annotated[tuple[str, ...], Parameter(consume_multiple=True)] = ("surprisal",),
    unit: Unit = _WORD,
    vocabulary: VocabularyMode | None = None,
    context: bool = False,
    also: Several = (),
    analysis: Annotated[tuple[str, ...], Parameter(group="Analyses", show_default=False)] = (),
    samples: Annotated[int, _ANALYSES] = SAMPLES,
    nbest: Annotated[int, _ANALYSES] = 0,
    column: Annotated[str | None, _TABLES] = None,
    group: Annotated[tuple[str, ...], Parameter(group="Tables", show_default=False)] = (),
    position: Annotated[str | None, _TABLES] = None,
    no_split: Annotated[bool, _TABLES] = False,
    by_word: Annotated[bool, _TABLES] = False,
    target: Annotated[str | None, _TABLES] = None,
    target_base: Annotated[int, _TABLES] = 1,
    spillover: Annotated[int | None, _TABLES] = None,
    sheet: Annotated[str | None, _TABLES] = None,
    delimiter: DelimiterOption = None,
    quoting: QuotingOption = None,
    positions: Annotated[bool, _TABLES] = False,
    shard: Shard = None,
    search: Annotated[SearchMethod, _SEARCH] = "beam",
    particles: Annotated[int | None, _SEARCH] = None,
    tolerance: Annotated[float | None, _SEARCH] = None,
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
        measures: all, or any of syntactic_surprisal, lexical_surprisal, entropy, entropy_change,
            next_word_entropy, distance, open_phrases, top_down, bottom_up, left_corner,
            search_error, unknown, partial_tree.
        unit: A row for each word as displayed, or for each of the model's tokens. For a
            table, see --by-word.
        vocabulary: open pays for spelling out unknown words (the model's setting if unset).
        context: Let a pretrained model read the earlier sentences of the paragraph or group.
        also: Other models, whose surprisal is added in further columns. Name files before it.
        analysis: NAME=PATTERN adds the probability, given the words so far, that the finished tree
            matches a pattern of trees search. Each word has its commonest tag. Repeatable.
        samples: Completions of each token's analyses, from which that is estimated.
        nbest: List this many of each word's likeliest analyses, in JSON.
        column: The column that holds the text: a word, a region or a sentence a row.
        group: The column that marks the rows of one story or sentence. Repeat it for several.
        position: The column of numbers that puts a group's rows in reading order.
        no_split: Take each group as exactly one sentence.
        by_word: Repeat each row for each of its words.
        target: The column that gives the position of one word in the row's text. The measures are
            then that word's; with --by-word, each word gets its distance from it.
        target_base: 1 or 0: the number that the --target column gives to the first word.
        spillover: Merge this many words after the target with it; with --by-word, keep only the
            target and these words.
        sheet: The sheet of an xlsx file (the active or first one with the column if unset).
        positions: Also add each row's sentence_id, and its token_id within that sentence.
        search: particles takes the particle filter of Crabbé et al. (2019) in place of a beam.
        particles: How many it has (10,000 if unset).
        tolerance: How unlikely an analysis the default search still follows: 0.005 if unset. From
            0.0001, the widest search, to 0.5.
    """
    chosen = choose_measures(measures)
    config = choose_beam(beam.config, search, particles, tolerance)
    if input is None and column is not None:
        input = "table"
    format = _output_format(format, files.output, input == "table")
    check_typed("--analysis", "".join(analysis))
    patterns = split_named("--analysis", analysis)
    request = AnalysisRequest(patterns, samples, runner.seed, nbest)
    if nbest and (format != "json" or input == "table"):
        raise ConfigError("--nbest goes with --format json, and not with a table")
    if samples != SAMPLES and not patterns:
        raise ConfigError("--samples goes with --analysis NAME=PATTERN")
    if input == "table":
        tables = input_paths(paths)
        if column is None or len(tables) != 1 or text is not None or unit != "word" or shard:
            raise ConfigError(
                "--input table takes one file and --column NAME, not --text, --unit or --shard"
            )
        if unit is not _WORD and not by_word:
            log.warning("--unit word has no effect on a table; --by-word gives a row for each word")
        check_output(files.output, tables)
        from treewise.scored_tables import surprisal_table

        model = runner.load()
        model._doubt.warns = False
        score = partial(
            surprisal_table,
            model,
            tables[0],
            column=column,
            group=group,
            position=position,
            split=not no_split,
            by_word=by_word,
            target=target,
            target_base=target_base,
            spillover=spillover,
            sheet=sheet,
            delimiter=delimiter,
            quoting=quoting,
            positions=positions,
            measures=measures,
            context=context,
            also=also,
            analysis=patterns,
            samples=samples,
            seed=runner.seed,
            beam=beam.config,
            search=search,
            particles=particles,
            tolerance=tolerance,
            vocabulary=vocabulary,
            encoding=files.encoding,
            quiet=files.quiet,
        )
        status = score_and_write(score, format, files.output)
        provenance = model._language_model(config, vocabulary, context, also).provenance
        _sum_up(provenance, model._doubt, config, request, files.quiet, target is not None)
        return status

    _refuse_table_flags(
        column=column,
        group=group,
        position=position,
        no_split=no_split,
        by_word=by_word,
        target=target,
        target_base=target_base != 1,
        spillover=spillover is not None,
        sheet=sheet,
        delimiter=delimiter,
        quoting=quoting,
        positions=positions,
    )
    source, status, number = Source(paths, text, input, files.encoding, shard, context), 0, 0
    from_trees = input == "trees" and set(chosen) <= NODE_COUNTS and not (also or request)
    progress = Progress("searching", files.quiet or on_screen(files.output))
    watch_tokens = format != "json" and not on_screen(files.output)
    with open_output(files.output, source.paths) as emit, progress:
        model = runner.load()
        language_model = (
            None
            if from_trees
            else model._language_model(config, vocabulary, context, also, request)
        )
        settings, columns = language_model.provenance if language_model else None, chosen
        if language_model:
            chosen = choose_measures(measures, language_model.measures)
            columns = (*chosen, *language_model.other_columns)
        recorded = asdict(settings) if settings else None
        if recorded and patterns:
            recorded |= {"analysis": patterns, "samples": samples, "seed": runner.seed}
        names = ["sentence_id", "token_id", "token", *columns]
        header = [] if format == "json" else ["\t".join(names)]
        conventions = language_model.conventions if language_model else Conventions()
        for chunk in source.chunks(conventions, COMPLETED_AT_ONCE if patterns else SLOW_CHUNK):
            if language_model:
                results = language_model.measure(chunk, chosen)
            else:
                results = model.surprisal(chunk, input="trees", measures=chosen)
            status |= report_failures(results)
            watch_tokens = watch_tokens and not _warn_of_formula(results, unit)
            emit(header)
            header = []
            for result in results:
                number += 1
                place = source.skipped + number
                emit(_lines(place, result, columns, unit, format, recorded, bool(nbest)))
            progress.count(number)
        emit(header if shard else [])
    if number and settings:
        _sum_up(settings, model._doubt, config, request, files.quiet)
    return status


def _sum_up(
    settings: Provenance,
    doubt: Doubt,
    config: SearchConfig,
    request: AnalysisRequest,
    quiet: bool,
    with_targets: bool = False,
) -> None:
    say(f"{settings}, surprisal in bits", quiet)
    if request.patterns:
        source = f"{request.samples:,} completions a token, seed {request.seed}"
        say(f"{', '.join(request.patterns)}: from {source}, with each word's commonest tag", quiet)
    if doubt.words:
        say(doubt.describe(config, with_targets), quiet and not doubt.doubtful)


def _refuse_table_flags(**given: object) -> None:
    if flags := [f"--{name.replace('_', '-')}" for name, value in given.items() if value]:
        raise ConfigError(f"{', '.join(flags)}: such flags go with --input table and --column NAME")


def _output_format(format: _Format | None, output: str | None, is_table: bool) -> _Format | None:
    """Return the format asked for, refusing an output whose name promises another."""
    check_table_name(output or "")
    suffix = Path(output or "").suffix.lower()
    if suffix in WORKBOOKS and (format or not is_table):
        raise ConfigError(f"{output}: xlsx goes with --input table and no --format; try .tsv")
    if suffix == ".csv" and not (format or is_table):
        log.warning("%s will have tabs between its columns, not commas", output)
    return format or named_format(output)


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
