"""Which rows of a table make one text, and in what order they are read."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from treewise.core.errors import InputError, quoted
from treewise.tables.groups import group_key, warn_of_case
from treewise.tables.repeats import check_read_once
from treewise.tables.table import Table
from treewise.tables.unstated import (
    check_one_text,
    check_order,
    find_positions,
    find_skips,
    warn_of_restart,
)

log = logging.getLogger("treewise")


@dataclass(frozen=True, slots=True)
class Slot:
    """One word or region of a text."""

    rows: list[int]
    """The rows that hold it: several if there is one for each reader."""
    missing: int | None = None
    """How many positions just before it have no row, if that is known."""
    sentence: str = ""
    """Its cell in the column of sentences."""
    skips_sentence: bool = False
    """Whether the sentences are numbered, and the one just before it has no rows."""


@dataclass(frozen=True, slots=True)
class TableTexts:
    """The slots of each text, in reading order. Empty rows belong to none."""

    texts: list[list[Slot]]
    position: str | None = None
    """The column that numbers the slots: the one that was named, or else one that was found."""


def read_texts(
    table: Table,
    text_column: int,
    group: Sequence[str],
    position: str | None,
    sentence: str | None = None,
    shown: bool = False,
) -> TableTexts:
    """Sort the rows into texts. `shown` says that the texts are given, so the rows run on."""
    filled = [k for k, row in enumerate(table.rows) if not row.blank]
    cells = [row.cell(text_column).strip() for row in table.rows]
    alone = TableTexts([[Slot([k])] for k in filled])
    if not filled or text_column in map(table.column, group):
        return alone
    labels = row_keys(table, [sentence] if sentence else [], "sentence")
    texts: dict[tuple[str, ...], list[int]] = {}
    for k, key in row_keys(table, group, "text").items():
        texts.setdefault(key, []).append(k)
    if position is None:
        stated = bool(group or sentence or shown)
        if not stated and not check_one_text(table, filled, text_column):
            return alone
        slots = [_in_file_order(table, rows, cells, labels) for rows in texts.values()]
        firsts = [[slot.rows[0] for slot in text] for text in slots]
        runs = [[*run] for rows in firsts for _, run in groupby(rows, labels.get)]
        check_order(table, runs, text_column, stated)
        if not shown:
            for rows in firsts:
                check_read_once(table, rows, text_column, labels)
        warn_of_restart(table, runs, text_column)
        position = find_positions(table, runs, text_column)
        if position is None or sum(map(len, slots)) < len(filled):
            _warn_of_scattered(table, firsts)
            if shown:
                return TableTexts([*map(_by_sentence, slots)])
            position, skips = find_skips(table, runs, text_column)
            slots = [[replace(s, missing=skips.get(s.rows[0])) for s in text] for text in slots]
            return TableTexts([*map(_by_sentence, slots)], position)
    places = _places(table, position)
    slots = [_ordered(table, rows, cells, labels, places, position) for rows in texts.values()]
    return TableTexts(_with_first_gaps(slots, places), position)


def row_keys(table: Table, names: Sequence[str], unit: str) -> dict[int, tuple[str, ...]]:
    """Return each filled row's values in the columns that say which text or sentence it is of."""
    columns = [table.column(name) for name in names]
    for column in columns:
        warn_of_case(table, column)
    keys = {}
    for k, row in enumerate(table.rows):
        if not row.blank:
            keys[k] = key = tuple(group_key(row.cell(column)) for column in columns)
            if "" in key:
                problem = (
                    f"the {names[key.index('')]} cell is empty, so the row belongs to no {unit}"
                )
                raise InputError(table.source, row.line, problem, "fill the column in on every row")
    return keys


def _in_file_order(
    table: Table, rows: list[int], cells: list[str], labels: dict[int, tuple[str, ...]]
) -> list[Slot]:
    """Return a slot a row; or if the whole text comes again for other readers, a slot a word."""
    whole = "".join(f"\0{cells[k]}" for k in rows)
    period = whole[: (whole * 2).find(whole, 1)].count("\0")
    if period < 3 or table.rows[rows[0]].cells == table.rows[rows[period % len(rows)]].cells:
        period = len(rows)
    return [Slot(rows[n::period], None, "".join(labels[rows[n]])) for n in range(period)]


def _sentence_numbers(labels: list[str]) -> dict[str, tuple[int, ...]]:
    """Return the numbers in labels such as 2, 2.0, s2 or 1_2, if only those tell them apart."""
    parts = {label: re.split(r"(\d{1,18})", label.removesuffix(".0")) for label in labels}
    if len({tuple(own[::2]) for own in parts.values()}) > 1:
        return {}
    return {label: tuple(map(int, own[1::2])) for label, own in parts.items() if own[1:]}


def _by_sentence(slots: list[Slot]) -> list[Slot]:
    """Put numbered sentences in the order of their numbers, and mark where one is missing."""
    labels = [label for label, _ in groupby(slot.sentence for slot in slots)]
    numbers = _sentence_numbers(labels)
    if len(numbers) < len(labels):  # they have no numbers, or the numbers start again
        return slots
    slots = sorted(slots, key=lambda slot: numbers[slot.sentence])
    for k, (a, b) in enumerate(pairwise([numbers[slot.sentence] for slot in slots]), 1):
        if a[:-1] == b[:-1] and b[-1] > a[-1] + 1:
            slots[k] = replace(slots[k], skips_sentence=True)
    return slots


def _warn_of_scattered(table: Table, texts: list[list[int]]) -> None:
    order = sorted((k, number) for number, rows in enumerate(texts) for k in rows)
    for (_, before), (k, number) in pairwise(order):
        if number != before and k != texts[number][0]:
            log.warning(
                "%s:%d: this row's group also has rows further up, and all are read as one text "
                "in file order; if they are separate presentations, group by a further column",
                table.source,
                table.rows[k].line,
            )
            return


def _places(table: Table, position: str) -> dict[int, int]:
    by_line, places = table.whole_numbers(table.column(position)), {}
    for k, row in enumerate(table.rows):
        if (place := by_line.get(row.line)) is not None:
            places[k] = place
        elif not row.blank:
            problem = f"the {position} cell has no number, so the row has no place in its text"
            raise InputError(table.source, row.line, problem, "fill the column in on every row")
    return places


def _ordered(
    table: Table,
    rows: list[int],
    cells: list[str],
    labels: dict[int, tuple[str, ...]],
    places: dict[int, int],
    position: str,
) -> list[Slot]:
    """Return a text's slots by position, which may count through it or through each sentence."""
    sentences = [*dict.fromkeys("".join(labels[k]) for k in rows)]
    ranks = {label: rank for rank, label in enumerate(sentences)}
    restarts = len({(labels[k], places[k]) for k in rows}) > len({places[k] for k in rows})
    changes = sum(labels[a] != labels[b] for a, b in pairwise(rows))
    if (
        restarts
        and changes >= max(len(sentences), len(rows) / 2)
        and not _sentence_numbers(sentences)
    ):
        problem = "the rows of this text's sentences are mixed, and their labels give no order"
        hint = "name a column that numbers the sentences with --sentence"
        raise InputError(table.source, table.rows[rows[0]].line, problem, hint)
    found: dict[tuple[int, int], list[int]] = {}
    for k in rows:
        same = found.setdefault((ranks["".join(labels[k])] * restarts, places[k]), [])
        if same and cells[k] and cells[same[0]] and cells[k] != cells[same[0]]:
            problem = (
                f"{position} is {places[k]} both for {quoted(cells[k])} and for "
                f"{quoted(cells[same[0]])} on line {table.rows[same[0]].line}"
            )
            hint = (
                "if they are of different texts or conditions, add the column that tells them "
                f"apart with --group; if {position} counts within sentences, pass --sentence COLUMN"
            )
            raise InputError(table.source, table.rows[k].line, problem, hint)
        same.insert(0 if same and not cells[same[0]] else len(same), k)
    slots, before = [], None
    base = min(1, *(place for _, place in found))
    for (rank, place), same in sorted(found.items()):
        missing = place - (before[1] + 1 if before and before[0] == rank else base)
        slots.append(Slot(same, missing, "".join(labels[same[0]])))
        before = rank, place
    return _by_sentence(slots) if restarts else slots


def _with_first_gaps(texts: list[list[Slot]], places: dict[int, int]) -> list[list[Slot]]:
    """Count what each text lacks at its start. Positions count from 0 or 1, or on through all."""
    bounds = sorted((places[text[0].rows[0]], places[text[-1].rows[0]]) for text in texts)
    base = min(1, bounds[0][0])
    runs_on = len(bounds) > 1 and all(a[1] < b[0] for a, b in pairwise(bounds))
    expected = {b[0]: a[1] + 1 for a, b in pairwise(bounds)} if runs_on else {}
    for text in texts:
        first = places[text[0].rows[0]]
        text[0] = replace(text[0], missing=first - expected.get(first, base))
    return texts
