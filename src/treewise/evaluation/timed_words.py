"""Reading a table of words with their reading times, or joining a table of each."""

import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from treewise.core.errors import ConfigError, InputError, quoted
from treewise.core.files import Paths, find_files
from treewise.surprisal.rows.layout import TableLayout
from treewise.tables.files import read_table
from treewise.tables.table import Table, find_column
from treewise.tables.texts import row_keys

log = logging.getLogger("treewise")

_GROUP, _POSITION = "item", "zone"  # as in Natural Stories
_Key = tuple[tuple[str, ...], float]
"""A text, and a position in it."""


@dataclass(frozen=True, slots=True)
class TimedWords:
    """A table of words as shown, and numbers for its rows."""

    table: Table
    layout: TableLayout
    """With the default group and position filled in."""
    numbers: list[dict[int, float]]
    """Each column's values by row number; NaN where there is none."""


def read_timed_words(
    data: Paths, layout: TableLayout, columns: Sequence[str], encoding: str | None
) -> TimedWords:
    """Read the words, and `columns` of numbers from either table. The first is that of times."""
    layout.check()
    paths, text = find_files(data), layout.column or ""
    if not 1 <= len(paths) <= 2:
        raise ConfigError(f"give one table, or one of words and one of times, not {len(paths)}")
    known = text if len(paths) == 1 else layout.position or _POSITION
    tables = [
        read_table(
            path, known, encoding, delimiter=layout.delimiter, quoting=layout.quoting, text=text
        )
        for path in paths
    ]
    tables.sort(key=lambda t: (bool(find_column(t.header.cells, columns[0])), len(t.header.cells)))
    shown, timed = tables[0], tables[-1]
    timed.column(columns[0])  # without it, which table is which is unknown

    def applies(default: str) -> bool:
        found = find_column(shown.header.cells, default)
        return shown is not timed or (layout.prefix is None and bool(found))

    if not layout.group and applies(_GROUP):
        layout = replace(layout, group=(_GROUP,))
    if not layout.position and applies(_POSITION):
        layout = replace(layout, position=_POSITION)
    if shown is timed:
        return TimedWords(shown, layout, [_numbers(shown, name) for name in columns])
    shown_keys, timed_keys = _keys(shown, layout), _keys(timed, layout)
    _check_join(shown, timed, shown_keys, timed_keys, layout)
    numbers = []
    for k, name in enumerate(columns):
        if k and find_column(shown.header.cells, name):
            numbers.append(_numbers(shown, name))
            continue
        readers: dict[_Key, list[float]] = {}
        for row, number in _numbers(timed, name).items():
            readers.setdefault(timed_keys[row], []).append(number)
        means = {key: mean_of_known(own) for key, own in readers.items()}
        numbers.append({row: means.get(key, math.nan) for row, key in shown_keys.items()})
    return TimedWords(shown, layout, numbers)


def mean_of_known(numbers: Iterable[float]) -> float:
    """Return the mean of the numbers that are not NaN, or NaN."""
    return fmean([x for x in numbers if not math.isnan(x)] or [math.nan])


def _numbers(table: Table, name: str) -> dict[int, float]:
    by_line = table.numbers(table.column(name))
    return {k: by_line[row.line] for k, row in enumerate(table.rows) if not row.blank}


def _keys(table: Table, layout: TableLayout) -> dict[int, _Key]:
    positions = _numbers(table, layout.position or "")
    for k, position in positions.items():
        if math.isnan(position):
            raise InputError(
                table.source, table.rows[k].line, f"the {layout.position} cell is empty"
            )
    texts = row_keys(table, layout.group, "text")
    return {k: (texts[k], position) for k, position in positions.items()}


def _check_join(
    shown: Table,
    timed: Table,
    shown_keys: dict[int, _Key],
    timed_keys: dict[int, _Key],
    layout: TableLayout,
) -> None:
    """Refuse tables that are mostly out of step, and warn of a few rows that are."""
    text_at, columns = shown.column(layout.column or ""), f"{layout.group[0]} and {layout.position}"
    words: dict[_Key, str] = {}
    for k, key in shown_keys.items():
        word = shown.rows[k].cell(text_at).strip()
        if words.setdefault(key, word) != word:
            problem = f"another word has the same {columns}, so the tables cannot be joined"
            raise InputError(shown.source, shown.rows[k].line, problem)
    spelt, problems = find_column(timed.header.cells, layout.column or ""), []
    for k, key in timed_keys.items():
        row = timed.rows[k]
        if key not in words:
            problems.append((row.line, f"{shown.source} has no word at this {columns}"))
        elif spelt and (word := row.cell(spelt[0]).strip()) != words[key]:
            problem = f"the word is {quoted(word)}, but {quoted(words[key])} in {shown.source}"
            problems.append((row.line, problem))
    if 2 * len(problems) > len(timed_keys):
        hint = f"most rows disagree; check that both tables number {columns} alike"
        raise InputError(timed.source, *problems[0], hint)
    if problems:
        log.warning("%s:%d: %s (%d row(s) disagree)", timed.source, *problems[0], len(problems))
