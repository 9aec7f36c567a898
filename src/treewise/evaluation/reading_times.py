"""How much surprisal adds to a regression of reading times."""

import logging
import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from treewise.core.errors import ConfigError, InputError, quoted
from treewise.core.files import Paths, find_files
from treewise.core.settings import check_range
from treewise.evaluation.regions import Region, measure_regions
from treewise.evaluation.regression import FOLDS, Effect, effect, held_out_gain
from treewise.model import Model
from treewise.options import BeamConfig, VocabularyMode
from treewise.text.table import Row, Table, find_column
from treewise.text.table_files import read_table

log = logging.getLogger("treewise")

_Key = tuple[str, float]
"""A text, and a position in it."""
_NO_VALUE = ("", "na", "nan", "n/a", "null")


@dataclass(frozen=True, slots=True)
class ReadingTimeReport:
    """Surprisal's effect, over a baseline of length, frequency and position."""

    words: int
    """Those with a time and all their predictors."""
    gain: Effect
    """Held-out log-likelihood gained, in nats a word."""
    surprisal: Effect
    """Time per bit of the word's own surprisal."""
    surprisal_with_spillover: Effect
    """The same, summed over the word and those before it."""
    spillover: int
    failed: int
    beam: str

    def to_dict(self) -> dict[str, Any]:
        effects = {
            name: getattr(self, name) for name in ("gain", "surprisal", "surprisal_with_spillover")
        }
        return asdict(self) | {k: asdict(e) | {"z": e.z, "p": e.p} for k, e in effects.items()}

    def __str__(self) -> str:
        rows = {
            "Held-out gain, nats a word": self.gain,
            "Time per bit, this word": self.surprisal,
            "Time per bit, with spill-over": self.surprisal_with_spillover,
        }
        lines = [f"{'':<30}  Estimate  Std. error       z         p"]
        for name, e in rows.items():
            lines.append(
                f"{name:<30}{e.estimate:10.4f}{e.standard_error:12.4f}{e.z:8.1f}{e.p:10.1e}"
            )
        return "\n".join(lines) + (
            f"\n\n{self.words:,} words; baseline: length, frequency and position; spill-over from "
            f"{self.spillover} word(s); {FOLDS} folds and errors by sentence; beam {self.beam}"
        )


def evaluate_reading_times(
    model: Model,
    data: Paths,
    *,
    column: str = "word",
    group: str = "item",
    position: str = "zone",
    time: str = "meanItemRT",
    frequency: str | None = None,
    spillover: int = 2,
    beam: BeamConfig | None = None,
    vocabulary: VocabularyMode | None = None,
    encoding: str | None = None,
    quiet: bool = False,
) -> ReadingTimeReport:
    """Regress reading times on surprisal. The default column names are those of Natural Stories.

    Args:
        data: A table with a row for each word, or two tables that join on `group` and `position`:
            one of the words as shown, and one of times.
        frequency: A column of log frequencies, beside the times. By default they come from the
            generator's training data.
        spillover: How many earlier words' length, frequency and surprisal are predictors too.
    """
    check_range("spillover", spillover, 0, 10)
    tables = [read_table(path, position, encoding) for path in find_files(data)]
    if not 1 <= len(tables) <= 2:
        raise ConfigError(f"give one table, or one of words and one of times, not {len(tables)}")
    tables.sort(key=lambda table: bool(find_column(table.header.cells, time)))
    shown, timed = tables[0], tables[-1]
    times = _numbers(timed, group, position, time)
    text_at = shown.column(column)
    words = {key: row.cell(text_at).strip() for key, row in _by_key(shown, group, position).items()}
    frequencies = _numbers(timed, group, position, frequency) if frequency else None

    texts: dict[str, list[_Key]] = {}
    for key in sorted(words):
        texts.setdefault(key[0], []).append(key)
    measured = measure_regions(
        model,
        [[words[key] for key in keys] for keys in texts.values()],
        split=True,
        measures=["surprisal"],
        beam=beam,
        vocabulary=vocabulary,
        quiet=quiet,
    )
    rows, failed = [], 0
    for keys, regions in zip(texts.values(), measured, strict=True):
        own = []  # each word's length, frequency and surprisal
        sentence_start = 0
        for k, (key, region) in enumerate(zip(keys, regions, strict=True)):
            if region.failure:
                failed += 1
                log.warning(
                    "%s: %s %s, %s %g: %s",
                    shown.source,
                    group,
                    key[0],
                    position,
                    key[1],
                    region.failure,
                )
            if k and region.sentence != regions[k - 1].sentence:
                sentence_start = k
            common = (
                frequencies.get(key, math.nan) if frequencies else _log_frequency(model, region)
            )
            own.append((len(words[key]), common, _surprisal(region)))
            if k >= spillover:
                lengths, commons, bits = zip(*own[k - spillover :][::-1], strict=True)
                known = (times.get(key, math.nan), region.sentence, 1, k, k - sentence_start)
                rows.append((*known, *lengths, *commons, *bits))

    matrix = np.array(rows, dtype=float).reshape(len(rows), 5 + 3 * (spillover + 1))
    matrix = matrix[np.isfinite(matrix).all(axis=1)]
    y, sentences, x = matrix[:, 0], matrix[:, 1].astype(int), matrix[:, 2:]
    if len(set(sentences)) < FOLDS or len(y) < 3 * x.shape[1] or np.ptp(y) == 0:
        problem = f"too little to fit: {len(y)} timed words in {len(set(sentences))} sentences"
        hint = f"it takes varying times for {3 * x.shape[1]} words in {FOLDS} sentences"
        raise InputError(timed.source, None, problem, hint)
    first = x.shape[1] - spillover - 1
    return ReadingTimeReport(
        words=len(y),
        gain=held_out_gain(x[:, :first], x, y, sentences),
        surprisal=effect(x, y, sentences, [first]),
        surprisal_with_spillover=effect(x, y, sentences, list(range(first, x.shape[1]))),
        spillover=spillover,
        failed=failed,
        beam=str(beam or BeamConfig()),
    )


def _surprisal(region: Region) -> float:
    bits = [math.nan if token.surprisal is None else token.surprisal for token in region.tokens]
    return sum(bits) if bits else math.nan


def _log_frequency(model: Model, region: Region) -> float:
    return sum(model.log_frequencies([token.text for token in region.tokens]))


def _by_key(table: Table, group: str, position: str) -> dict[_Key, Row]:
    group_at, rows = table.column(group), dict[_Key, Row]()
    position_at = table.column(position)
    for row in table.rows:
        if row.blank:
            continue
        key = (row.cell(group_at).strip(), _number(table, row, position_at))
        if not key[0] or math.isnan(key[1]):
            raise InputError(table.source, row.line, f"the {group} or {position} cell is empty")
        if rows.setdefault(key, row) is not row:
            problem = f"line {rows[key].line} has the same {group} and {position}"
            raise InputError(
                table.source, row.line, problem, "average the times over readers first"
            )
    return rows


def _numbers(table: Table, group: str, position: str, name: str) -> dict[_Key, float]:
    at = table.column(name)
    return {key: _number(table, row, at) for key, row in _by_key(table, group, position).items()}


def _number(table: Table, row: Row, column: int) -> float:
    text = row.cell(column).strip()
    try:
        decimal = text.replace(",", ".") if table.delimiter == ";" else text
        return math.nan if text.lower() in _NO_VALUE else float(decimal)
    except ValueError:
        problem = f"{table.header.cells[column]} is {quoted(text)}, which is not a number"
        raise InputError(table.source, row.line, problem) from None
