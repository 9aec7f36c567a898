"""The sentences of a surprisal plot, from results or from a table."""

import logging
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from treewise.core.errors import ConfigError, InputError, quoted
from treewise.core.files import PathLike
from treewise.measures import MEASURES
from treewise.results import SentenceMeasures
from treewise.tables.dialects import Quoting
from treewise.tables.extended import MISSING, ExtendedTable, format_cell
from treewise.tables.files import read_table
from treewise.tables.groups import group_key, warn_of_case
from treewise.tables.table import Row, Table, find_column, no_column

log = logging.getLogger("treewise")

_SENTENCE, _FROM_TARGET = "sentence_id", "from_target"
_NAMED_WORDS = 12


@dataclass(frozen=True, slots=True)
class Trial:
    """One sentence in one condition, by one measure."""

    condition: str
    measure: str
    item: str = ""
    steps: list[str] = field(default_factory=list)
    """Its words, or its regions' names."""
    values: list[float] = field(default_factory=list)
    """NaN where a step has none."""


def trials_of_results(
    results: Sequence[SentenceMeasures], conditions: Sequence[str], measure: str
) -> list[Trial]:
    """Return a trial for each sentence that has words. Without conditions, each is its own."""
    if not all(isinstance(result, SentenceMeasures) for result in results):
        raise ConfigError("expected the results of model.surprisal(...), or the path of a table")
    if conditions and len(conditions) != len(results):
        raise ConfigError(f"{len(conditions)} condition(s) for {len(results)} sentence(s)")
    numeric = [name for name, own in MEASURES.items() if own.kind is not str]
    numeric += {name: None for result in results for w in result.words for name in w.other_columns}
    if measure not in numeric:
        raise ConfigError(f"cannot plot {measure!r}; choose from {', '.join(numeric)}")
    trials = []
    for k, result in enumerate(results):
        values = (word.value(measure) for word in result.words)
        trials.append(
            Trial(
                str(conditions[k]) if conditions else "",
                measure,
                steps=[word.text for word in result.words],
                values=[math.nan if value is None else float(value) for value in values],
            )
        )
    if not _has_values(trials):
        raise ConfigError(f"no word has a {measure}\nhint: ask for it with measures={measure!r}")
    trials = [trial for trial in trials if trial.steps]
    return trials if conditions else _named_by_words(trials)


def open_table(
    given: PathLike | ExtendedTable,
    measure: str,
    column: str,
    sheet: str | None,
    encoding: str | None,
    delimiter: str | None,
    quoting: Quoting | None,
) -> Table:
    """Return a file's table, or one whose added columns are like its own."""
    if isinstance(given, ExtendedTable):
        return _flattened(given)
    if not isinstance(given, str | os.PathLike):
        raise ConfigError("expected the results of model.surprisal(...), or the path of a table")
    return read_table(
        given, measure, encoding, sheet, delimiter=delimiter, quoting=quoting, text=column
    )


def trials_of_table(
    table: Table,
    conditions: Sequence[str],
    measures: Sequence[str],
    column: str | None,
    item: str | None,
    region: str | None,
) -> list[Trial]:
    """Return a trial for each measure of each item in each condition.

    The arguments are `plot_surprisal`'s. With no `column` or `region`, a trial is a single row.
    """
    if item is None and find_column(table.header.cells, _SENTENCE):
        item = _SENTENCE
    if column and not region and not find_column(table.header.cells, column):
        raise no_column(
            table.source, table.header, column, "name the column of words with --column"
        )
    for heading in filter(None, (*conditions, item, region)):
        warn_of_case(table, table.column(heading))
    trials = []
    for measure in measures:
        own = _read_trials(table, conditions, measure, column, item, region)
        if not _has_values(own):
            raise InputError(table.source, None, f"no row has a {measure}")
        trials += own if conditions or region else _named_by_words(own)
    return trials


def _read_trials(
    table: Table,
    conditions: Sequence[str],
    measure: str,
    column: str | None,
    item: str | None,
    region: str | None,
) -> list[Trial]:
    step_at = table.column(heading) if (heading := region or column) else None
    values = table.numbers(table.column(measure))
    condition_at = [table.column(name) for name in conditions]
    item_at = None if item is None else table.column(item)
    hint = "name the columns that tell sentences apart, with --item and --condition"

    found: dict[tuple[str, str], Trial] = {}
    for row in (row for row in table.rows if not row.blank):
        condition = ", ".join(group_key(row.cell(at)) for at in condition_at)
        name = "" if item_at is None else group_key(row.cell(item_at))
        step = "" if step_at is None else row.cell(step_at).strip()
        step = group_key(step) if region else step
        value = values[row.line] if math.isfinite(values[row.line]) else math.nan
        if column and not (step or region or math.isnan(value)):
            message = "%s:%d: left out, as it has a %s but no %s: is it a total?"
            log.warning(message, table.source, row.line, measure, column)
            continue
        if step in ("", MISSING) and region and region.casefold() == _FROM_TARGET:
            continue  # a sentence with no target, such as a filler
        trial = found.setdefault((condition, name), Trial(condition, measure, name))
        if region and not step:
            problem = f"the {region} cell is empty"
            raise InputError(table.source, row.line, problem, "fill the column in on every row")
        if step_at is None and trial.steps:
            problem = f"the {item} {quoted(name)} has a second row in {quoted(condition)}"
            hint += "; or name a column of words or regions with --region"
            raise InputError(table.source, row.line, problem, hint)
        adds_up = region is not None and region.casefold() != _FROM_TARGET
        if region and step in (trial.steps[:-1] if adds_up else trial.steps):
            problem = f"the region {quoted(step)} comes twice in one sentence"
            raise InputError(table.source, row.line, problem, hint)
        if region and trial.steps[-1:] == [step]:
            trial.values[-1] += value
        else:
            trial.steps.append(step)
            trial.values.append(value)
    return list(found.values())


def _flattened(extended: ExtendedTable) -> Table:
    """Repeated rows get the lines that they would have in a file, as values are kept by line."""
    table, width = extended.table, len(extended.table.header.cells)
    lines = count(table.header.line + 1) if table.repeats_rows else (r.line for r in table.rows)
    rows = [
        Row(next(lines), [*map(row.cell, range(width)), *map(format_cell, added or ())])
        for row, added in zip(table.rows, extended.values, strict=True)
    ]
    header = Row(table.header.line, [*table.header.cells, *extended.columns])
    return replace(table, header=header, rows=rows)


def _has_values(trials: Sequence[Trial]) -> bool:
    return any(not math.isnan(value) for trial in trials for value in trial.values)


def _named_by_words(trials: Sequence[Trial]) -> list[Trial]:
    names = (
        f"{k}. {' '.join(trial.steps[:_NAMED_WORDS])}{' …' * (len(trial.steps) > _NAMED_WORDS)}"
        for k, trial in enumerate(trials, 1)
    )
    return [replace(trial, condition=name) for trial, name in zip(trials, names, strict=True)]
