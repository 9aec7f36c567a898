"""Adding predictors to a user's table of words, regions or sentences."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from treewise.core.errors import quoted
from treewise.core.options import refuse_unused
from treewise.core.progress import say
from treewise.measures import WordMeasures, merge_measures
from treewise.surprisal.rows.cell_words import cell_words, find_targets, word_regions
from treewise.surprisal.rows.layout import TableLayout
from treewise.surprisal.rows.regions import Region, measure_regions
from treewise.surprisal.scorer import ConfiguredScorer
from treewise.tables.extended import ExtendedTable, TableInterrupt, unused_names
from treewise.tables.table import Cell, Table
from treewise.tables.texts import read_texts
from treewise.text.input_warnings import InputWarner
from treewise.text.sentences import Sentence
from treewise.text.tokens import Token

log = logging.getLogger("treewise")

_POSITIONS = ("sentence_id", "token_id")


@dataclass(frozen=True, slots=True)
class _Stretch:
    """The part of a cell that one row of the output measures."""

    labels: tuple[Cell, ...] = ()
    """The added cells that say which part it is."""
    words: slice | None = None
    """None for the whole cell."""


def add_measures(
    scorer: ConfiguredScorer, table: Table, layout: TableLayout, quiet: bool
) -> ExtendedTable:
    """Return the table with the scorer's columns added."""
    refuse_unused("to a table", nbest=scorer.scoring.nbest or None)
    scorer.scoring.request.check_names(table.header.cells)
    at, conventions = table.column(layout.column or ""), scorer.conventions
    columns = scorer.columns
    texts = read_texts(table, at, layout.group, layout.position)
    needs_words = layout.by_word or layout.target is not None
    words = [cell_words(row.cell(at), conventions) if needs_words else [] for row in table.rows]
    targets = find_targets(table, words, layout)
    stretches = [_stretches(*pair, layout) for pair in zip(words, targets, strict=True)]
    written = table.repeated([*map(len, stretches)]) if layout.by_word else table
    names = unused_names(_label_names(layout) + _POSITIONS * layout.positions + columns, table)
    say(_describe(table, texts), quiet)
    warner = InputWarner(conventions, split=not layout.no_split)

    def check(sentence: Sentence, text: int, piece: int) -> None:
        line = table.rows[texts[text][piece]].line
        warner.check(replace(sentence, source=table.source, line=line))

    def extended(measured: list[list[Region]]) -> ExtendedTable:
        added: list[Sequence[tuple[Cell, ...] | None]] = [[None] for _ in table.rows]
        failures, counts = [], Counter[int]()
        for rows, cells in zip(texts, measured, strict=True):
            for k, cell in zip(rows, cells, strict=True):
                own = word_regions(cell, words[k])
                units = own if layout.by_word else [cell]
                places = _places(units, counts) if layout.positions else None
                added[k] = [_values(cell, own, part, columns, places) for part in stretches[k]]
                if cell.failure:
                    failures.append(f"{table.source}:{table.rows[k].line}: {cell.failure}")
                    log.warning(failures[-1])
        values = tuple(chain.from_iterable(added))
        return ExtendedTable(written, names, values, tuple(failures), at)

    def stop(so_far: list[list[Region]], interrupt: KeyboardInterrupt) -> None:
        raise TableInterrupt(extended(so_far), len(_label_names(layout))) from interrupt

    wanted = None
    if layout.target is not None:
        wanted = [[_offsets(words[k], stretches[k]) for k in rows] for rows in texts]
    measured = measure_regions(
        scorer,
        [[table.rows[k].cell(at) for k in rows] for rows in texts],
        split=not layout.no_split,
        wanted=wanted,
        quiet=quiet,
        on_sentence=check,
        on_interrupt=stop,
    )
    return extended(measured)


def _label_names(layout: TableLayout) -> tuple[str, ...]:
    if layout.by_word:
        return ("word", "word_position", *("from_target",) * (layout.target is not None))
    return () if layout.target is None else ("target_word",)


def _stretches(words: list[Token], target: int | None, layout: TableLayout) -> list[_Stretch]:
    """Return what a row of the input becomes. Each row gives at least one, so none is lost."""
    if not layout.by_word and layout.target is None:
        return [_Stretch()]
    nothing = _Stretch((None,) * len(_label_names(layout)), slice(0))
    near = slice(0) if target is None else slice(target, target + (layout.spillover or 0) + 1)
    if not layout.by_word:
        shown = " ".join(word.text for word in words[near])
        return [_Stretch((shown,), near) if shown else nothing]
    stretches = []
    for k in range(len(words))[slice(None) if layout.spillover is None else near]:
        labels = words[k].text, k + 1, None if target is None else k - target
        stretches.append(_Stretch(labels[: len(nothing.labels)], slice(k, k + 1)))
    return stretches or [nothing]


def _offsets(words: list[Token], stretches: list[_Stretch]) -> range:
    """Return the offsets in a cell that its stretches cover."""
    kept = [word for stretch in stretches for word in words[stretch.words or slice(None)]]
    return range(kept[0].start, kept[-1].end) if kept else range(0)


def _values(
    cell: Region,
    words: list[Region],
    stretch: _Stretch,
    columns: Sequence[str],
    places: list[tuple[int, int]] | None,
) -> tuple[Cell, ...]:
    """Return a stretch's added cells. `places` are the cell's one, or one for each of its words."""
    parts = [cell] if stretch.words is None else words[stretch.words]
    tokens = [token for part in parts for token in part.tokens]
    place: tuple[Cell, ...] = () if places is None else (None, None)
    if tokens and places:
        place = places[stretch.words.start if stretch.words and len(places) > 1 else 0]
    return stretch.labels + place + _merged(tokens, columns)


def _places(regions: list[Region], counts: Counter[int]) -> list[tuple[int, int]]:
    """Return each region's sentence_id and token_id, counting on from each sentence's `counts`."""
    places = []
    for region in regions:
        counts[region.sentence] += 1
        places.append((region.sentence + 1, counts[region.sentence]))
    return places


def _merged(tokens: list[WordMeasures], columns: Sequence[str]) -> tuple[Cell, ...]:
    if not tokens:
        return (None,) * len(columns)
    return tuple(map(merge_measures(tokens, "").value, columns))


def _describe(table: Table, texts: list[list[int]]) -> str:
    rows = sum(map(len, texts))
    sheet = f", sheet {quoted(table.sheet)}" if table.sheet else ""
    reading = (
        f"running on as {len(texts):,} text(s)" if len(texts) < rows else "each read by itself"
    )
    return f"{table.source}{sheet}: {rows:,} rows, {reading}"
