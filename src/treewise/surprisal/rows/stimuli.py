"""Adding predictors to a user's table of words, regions or sentences."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from treewise.core.errors import InputError, quoted
from treewise.core.options import refuse_unused
from treewise.core.progress import say
from treewise.surprisal.rows.cell_words import find_targets
from treewise.surprisal.rows.layout import TableLayout
from treewise.surprisal.rows.placing import Place, PlacedRows, place_rows
from treewise.surprisal.rows.regions import (
    CUT_HINT,
    Region,
    cut_token,
    measure_regions,
    region_values,
)
from treewise.surprisal.scorer import ConfiguredScorer
from treewise.tables.extended import ExtendedTable, TableInterrupt, unused_names
from treewise.tables.table import Cell, Table
from treewise.text.input_warnings import InputWarner
from treewise.text.sentences import Sentence

log = logging.getLogger("treewise")

_POSITIONS = ("sentence_id", "token_id")


@dataclass(frozen=True, slots=True)
class _Stretch:
    """The part of a cell that one row of the output measures."""

    labels: tuple[Cell, ...]
    """The added cells that say which part it is."""
    passage: int
    spans: range


def add_measures(
    scorer: ConfiguredScorer,
    table: Table,
    layout: TableLayout,
    quiet: bool,
    encoding: str | None = None,
) -> ExtendedTable:
    """Return the table with the scorer's columns added. `encoding` is that of `layout.texts`."""
    refuse_unused("to a table", nbest=scorer.scoring.nbest or None)
    scorer.scoring.request.check_names(table.header.cells)
    placed, columns = place_rows(table, layout, scorer.conventions, encoding), scorer.columns
    places = [placed.places.get(k) for k in range(len(table.rows))]
    targets = find_targets(table, [place.parts if place else () for place in places], layout)
    stretches: list[Sequence[_Stretch | None]] = [
        _stretches(place, target, layout) if place else [None]
        for place, target in zip(places, targets, strict=True)
    ]
    written = table.repeated([*map(len, stretches)]) if _repeats(layout) else table
    lags = range(1, (layout.lags or 0) + 1)
    lagged = tuple(f"{name}_lag{lag}" for lag in lags for name in columns)
    labels = _label_names(layout)
    names = unused_names(labels + _POSITIONS * layout.positions + columns + lagged, table)
    say(_describe(table, placed, names if layout.no_header else ()), quiet)
    outputs = [stretch for own in stretches for stretch in own]

    def extended(measured: list[list[Region]]) -> ExtendedTable:
        numbers = _numbers(placed, measured, _repeats(layout)) if layout.positions else None
        values: dict[_Stretch | None, tuple[Cell, ...] | None] = {None: None}
        for own in filter(None, dict.fromkeys(outputs)):
            regions, first = measured[own.passage], own.spans.start
            cells = region_values(regions[first : own.spans.stop], columns)
            if numbers is not None:
                known = any(regions[k].tokens for k in own.spans)
                cells = (numbers[own.passage][first] if known else (None, None)) + cells
            for k in (first - lag for lag in lags):
                cells += region_values([regions[k]] if own.spans and k >= 0 else [], columns)
            values[own] = own.labels + cells
        added = tuple(map(values.__getitem__, outputs))
        failures = report_failures(table, placed, measured)
        return ExtendedTable(written, names, added, failures, table.column(layout.column or ""))

    def stop(so_far: list[list[Region]], interrupt: KeyboardInterrupt) -> None:
        raise TableInterrupt(extended(so_far), len(labels)) from interrupt

    wanted = [set[int]() for _ in placed.passages]
    for own in filter(None, outputs):
        if own.spans:
            wanted[own.passage].update(range(max(0, own.spans.start - len(lags)), own.spans.stop))
    check = SentenceCheck(scorer, table, layout, placed)
    return extended(
        measure_regions(
            scorer,
            placed.passages,
            source=table.source,
            wanted=wanted,
            quiet=quiet,
            on_sentence=check,
            on_interrupt=stop,
        )
    )


class SentenceCheck:
    """Checks each sentence of a table before any is measured, naming its row."""

    def __init__(
        self, scorer: ConfiguredScorer, table: Table, layout: TableLayout, placed: PlacedRows
    ) -> None:
        self._table, self._placed = table, placed
        self._needs_ends = bool(scorer.provenance.beam)
        self._warner = InputWarner(scorer.conventions, split=not layout.no_split)
        edges = [set[int]() for _ in placed.passages]
        for place in set(placed.places.values()):
            for k in place.spans:
                edges[place.passage].update(placed.passages[place.passage].spans[k])
        for number, (passage, own) in enumerate(zip(placed.passages, edges, strict=True)):
            if cut := cut_token(scorer, passage, own):
                line = table.rows[placed.row_at(number, cut[0])].line
                raise InputError(table.source, line, cut[1], CUT_HINT)

    def __call__(self, sentence: Sentence, passage: int, offset: int) -> None:
        first = self._placed.row_at(passage, offset)
        source, line = self._table.source, self._table.rows[first].line
        last = self._placed.row_at(passage, offset + len(sentence.text) - 1)
        if self._needs_ends and sentence.problem and first != last:
            problem = f"no sentence end is found in the {len(sentence.tokens):,} tokens from here"
            hint = "name a column of sentences with --sentence, or give punctuated --texts"
            raise InputError(source, line, problem, hint)
        self._warner.check(replace(sentence, source=source, line=line))


def report_failures(
    table: Table, placed: PlacedRows, measured: list[list[Region]]
) -> tuple[str, ...]:
    """Log and return a message for each sentence that could not be measured."""
    failures = tuple(
        f"{table.source}:{table.rows[row].line}: {region.failure}"
        for rows, regions in zip(placed.rows, measured, strict=True)
        for row, region in zip(rows, regions, strict=False)
        if region.failure
    )
    for failure in failures:
        log.warning("%s", failure)
    return failures


def _repeats(layout: TableLayout) -> bool:
    """Return whether a row comes back for each of its words or regions."""
    return layout.by_word or (layout.region_mark is not None and layout.target is None)


def _label_names(layout: TableLayout) -> tuple[str, ...]:
    part = "word" if layout.by_word or layout.region_mark is None else "region"
    if _repeats(layout):
        return (part, f"{part}_position", *("from_target",) * (layout.target is not None))
    return () if layout.target is None else (f"target_{part}",)


def _stretches(place: Place, target: int | None, layout: TableLayout) -> list[_Stretch]:
    """Return what a row of the input becomes. Each row gives at least one, so none is lost."""
    width = len(_label_names(layout))
    if not width:
        return [_Stretch((), place.passage, place.spans)]
    nothing = _Stretch((None,) * width, place.passage, range(0))
    near = slice(0) if target is None else slice(target, target + (layout.spillover or 0) + 1)
    if not _repeats(layout):
        shown = " ".join(place.parts[near])
        return [_Stretch((shown,), place.passage, place.spans[near]) if shown else nothing]
    stretches = []
    for k in range(len(place.parts))[slice(None) if layout.spillover is None else near]:
        labels = place.parts[k], k + 1, None if target is None else k - target
        stretches.append(_Stretch(labels[:width], place.passage, place.spans[k : k + 1]))
    return stretches or [nothing]


def _numbers(
    placed: PlacedRows, measured: list[list[Region]], by_span: bool
) -> list[list[tuple[Cell, ...]]]:
    """Return each span's sentence_id and token_id. Unless `by_span`, a row's spans share an id."""
    places = () if by_span else placed.places.values()
    inner = {(place.passage, k) for place in places for k in place.spans[1:]}
    numbers, counts = [list[tuple[Cell, ...]]() for _ in measured], Counter[int]()
    for passage, regions in enumerate(measured):
        for k, region in enumerate(regions):
            counts[region.sentence] += (passage, k) not in inner or not counts[region.sentence]
            numbers[passage].append((region.sentence + 1, counts[region.sentence]))
    return numbers


def _describe(table: Table, placed: PlacedRows, added: Sequence[str]) -> str:
    rows, texts = len(placed.places), len(placed.passages)
    sheet = f", sheet {quoted(table.sheet)}" if table.sheet else ""
    reading = f"running on as {texts:,} text(s)" if texts < rows else "each read by itself"
    columns = f"; the added columns are {', '.join(added)}" if added else ""
    return f"{table.source}{sheet}: {rows:,} rows, {reading}{columns}"
