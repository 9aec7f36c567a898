"""Signs that a table's rows are not to be read as the flags say: as one text, or in file order."""

import logging
import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from treewise.core.errors import InputError, quoted
from treewise.core.final_stop import final_stop
from treewise.core.letters import last_base
from treewise.tables.table import Table

log = logging.getLogger("treewise")

_LIKE_A_POSITION = re.compile(
    r"(?i)zone|pos(ition)?|(word|token|ia)[ _.]?(pos(ition)?|num(ber)?|nr|no|id|index)"
)
_LONGEST_SENTENCE = 120  # words


def ends_sentence(cell: str) -> bool:
    return bool(final_stop(cell))


def starts_small(cell: str) -> bool:
    """Return whether a cell's first letter or digit is a lower-case letter."""
    return next(filter(str.isalnum, cell), "").islower()


def _starts_capital(cell: str) -> bool:
    return next(filter(str.isalnum, cell), "").isupper()


def check_one_text(table: Table, rows: list[int], text_column: int) -> bool:
    """Return whether rows with no group run on as one text, or stand alone. Refuse if unclear."""
    rows = [k for k in rows if table.rows[k].cell(text_column).strip()]
    cells = [table.rows[k].cell(text_column).strip() for k in rows]
    breaks = [ends_sentence(a) or _starts_capital(b) for a, b in pairwise(cells)]
    for column, name in enumerate(table.header.cells):
        values = [table.rows[k].cell(column).strip() for k in rows]
        changes = [n for n, (a, b) in enumerate(pairwise(values)) if a != b]
        within = len(breaks) - len(changes)
        marks_items = changes and all(values) and all(breaks[n] for n in changes)
        if marks_items and column != text_column and 2 * (sum(breaks) - len(changes)) < within:
            problem = f"{name} changes here, so the rows may be of several texts"
            hint = (
                f"pass --group {quoted(name)} if they are, or --sentence {quoted(name)} if it "
                "marks the sentences of one text"
            )
            raise InputError(table.source, table.rows[rows[changes[0] + 1]].line, problem, hint)
    words = sum(len(cell.split()) == 1 and not _is_unspaced_sentence(cell) for cell in cells)
    if len(cells) < 2 or 2 * words <= len(cells):
        _refuse_regions(table, rows, cells, text_column)
        return False
    if not _like_prose(cells):
        name = quoted(table.header.cell(text_column))
        hint = (
            "name the column that marks each text with --group, or the column of each word's "
            f"context with --prefix; for unrelated words, pass --group {name}; for one text, pass "
            "--position, --sentence or --texts"
        )
        problem = "the rows do not read as one running text"
        raise InputError(table.source, table.rows[rows[0]].line, problem, hint)
    return True


def _refuse_regions(table: Table, rows: list[int], cells: list[str], text_column: int) -> None:
    """Refuse rows of several words if they are parts of sentences, and so cannot stand alone."""
    pairs = zip(rows[1:], pairwise(cells), strict=True)
    run_on = [k for k, (a, b) in pairs if not ends_sentence(a) and not _starts_capital(b)]
    if not run_on or 3 * len(run_on) < len(cells):
        return
    # Whole sentences may lack capitals and stops too, so the two must agree, or stops and a count.
    marked = _starts_capital(cells[0]) or any(map(ends_sentence, cells))
    stops = [k for k, cell in zip(rows[:-1], cells, strict=False) if ends_sentence(cell)]
    counted = stops and any(
        stops == [a for a, _, step in steps if step < 0]
        for *_, steps in _counters(table, [rows], text_column)
    )
    if counted or (marked and _opens_with_capitals(cells)):
        hint = (
            "name the columns that mark each item with --group; for one text, pass --position; "
            f"to read each row by itself, pass --group {quoted(table.header.cell(text_column))}"
        )
        problem = "this row seems to continue the sentence above it, as a region does"
        raise InputError(table.source, table.rows[run_on[0]].line, problem, hint)


def _opens_with_capitals(cells: list[str]) -> bool:
    """Return whether the first sentence, and most, start otherwise than in lower case."""
    openers = [cells[0], *(b for a, b in pairwise(cells) if ends_sentence(a))]
    return not starts_small(cells[0]) and 2 * sum(map(starts_small, openers)) <= len(openers)


def _is_unspaced_sentence(cell: str) -> bool:
    return len(cell) > 4 and not {*final_stop(cell)}.isdisjoint("。！？")


def _like_prose(cells: list[str]) -> bool:
    """Return whether words have the capitals and stops of running text, unlike a list."""
    longest = max(len([*run]) for _, run in groupby(cells, ends_sentence))
    if not _opens_with_capitals(cells):
        return False
    if any(map(ends_sentence, cells)):
        return longest <= _LONGEST_SENTENCE and not all(map(ends_sentence, cells))
    return len(cells) <= 20 and 2 * sum(map(starts_small, cells)) >= len(cells)


def _counters(
    table: Table, runs: list[list[int]], text_column: int
) -> Iterator[tuple[str, bool, list[tuple[int, int, int]]]]:
    """Yield each column that may number the words: its name, whether that suggests positions,
    and for neighbouring rows, the two rows and the step between their numbers."""
    for column, name in enumerate(table.header.cells):
        cells = {k: table.rows[k].cell(column).strip() for rows in runs for k in rows}
        if column != text_column and all(c.isdecimal() and len(c) < 10 for c in cells.values()):
            pairs = (pair for rows in runs for pair in pairwise(rows))
            steps = [(a, b, int(cells[b]) - int(cells[a])) for a, b in pairs]
            named = bool(_LIKE_A_POSITION.fullmatch(name.strip()))
            counts = 2 * sum(step == 1 for *_, step in steps) > len(steps)
            if counts or (named and any(step for *_, step in steps)):
                yield name.strip(), named, steps


def find_positions(table: Table, runs: list[list[int]], text_column: int) -> str | None:
    """Return a column that is named like a position, and rises through each run of rows."""
    for name, named, steps in _counters(table, runs, text_column):
        rises = [step for *_, step in steps]
        if named and min(rises) > 0 and 2 * rises.count(1) >= len(rises):
            return name
    return None


def find_skips(
    table: Table, runs: list[list[int]], text_column: int
) -> tuple[str | None, dict[int, int]]:
    """Return a column of any name that counts the rows, and how many it skips before each row.

    Of several, that which skips most is taken. The count may start again after a stop.
    """
    text = [row.cell(text_column).strip() for row in table.rows]
    found: list[tuple[str | None, dict[int, int]]] = [(None, {})]
    for name, _, steps in _counters(table, runs, text_column):
        rises = [step for a, _, step in steps if step > 0 or not ends_sentence(text[a])]
        if min(rises) <= 0 or 3 * rises.count(1) < 2 * len(rises):
            continue
        skips = {b: step - 1 for _, b, step in steps if step > 1}
        # A count may start anywhere, so a start at 2 is a gap only before a lower-case word.
        at = [*map(str.strip, table.header.cells)].index(name)
        starts = [rows[0] for rows in runs] + [b for _, b, step in steps if step <= 0]
        numbers = {k: int(table.rows[k].cell(at)) for k in starts}
        base = min(1, *numbers.values())
        skips |= {k: 1 for k in starts if numbers[k] == base + 1 and starts_small(text[k])}
        found.append((name, skips))
    return max(found, key=lambda own: len(own[1]))


def check_order(table: Table, runs: list[list[int]], text_column: int, stated: bool) -> None:
    """Refuse rows that a column numbers otherwise than the file does.

    If the user has `stated` what a text is, a count may start again with each of its sentences.
    """
    if stated and find_positions(table, runs, text_column):
        return
    text = [row.cell(text_column).strip() for row in table.rows]
    for name, named, steps in _counters(table, runs, text_column):
        at = [*map(str.strip, table.header.cells)].index(name)
        falls = [(a, b) for a, b, step in steps if step < 0 or (not step and text[a] == text[b])]
        if not falls:
            continue
        seen = [
            {(n, table.rows[k].cell(at), text[k] * own) for n, r in enumerate(runs) for k in r}
            for own in (0, 1)
        ]
        one_word_each = len(seen[0]) == len(seen[1])
        by_sentence = all(ends_sentence(text[a]) for a, _ in falls)
        if one_word_each or not stated or (named and not by_sentence):
            hint = (
                f"if it gives each word's place, pass --position {quoted(name)}; if another text "
                "starts here, name the column that tells them apart with --group, or with "
                "--sentence if it is the next sentence of one text"
            )
            problem = f"{name} goes back or repeats here, but the rows are read in file order"
            raise InputError(table.source, table.rows[falls[0][1]].line, problem, hint)


def warn_of_restart(table: Table, texts: list[list[int]], text_column: int) -> None:
    """Warn if a text seems to begin again with no full stop, as when conditions share a group."""
    for rows in texts:
        cells = [(k, words) for k in rows if (words := table.rows[k].cell(text_column).split())]
        for (_, before), (k, words) in pairwise(cells):
            repeats = words[0] == cells[0][1][0] and words[0].istitle() and words[0] != "I"
            if repeats and last_base(before[-1]).isalnum():
                log.warning(
                    "%s:%d: this row is read as continuing the sentence above it; if it starts "
                    "another, add a --group column that tells them apart",
                    table.source,
                    table.rows[k].line,
                )
                return
