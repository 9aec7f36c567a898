"""How much surprisal adds to a regression of reading times."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from treewise.core.errors import ConfigError, InputError
from treewise.core.files import Paths, find_files
from treewise.core.options import BeamConfig, VocabularyMode
from treewise.core.settings import check_count
from treewise.evaluation.regression import FOLDS, Effect, effect, held_out_gain
from treewise.evaluation.timed_words import read_timed_texts
from treewise.measures import merge_measures
from treewise.model import Model, Others
from treewise.surprisal.base import LanguageModel, Provenance
from treewise.surprisal.rows.regions import Region, measure_regions
from treewise.surprisal.scorer import Scoring
from treewise.tables.dialects import Quoting

log = logging.getLogger("treewise")


@dataclass(frozen=True, slots=True)
class ReadingTimeReport:
    """Surprisal's effect, over a baseline of length, frequency, position and any covariates."""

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
    settings: Provenance
    covariates: tuple[str, ...] = ()
    gains_over_others: dict[str, Effect] = field(default_factory=dict)
    """With other models or covariates: the gain of each predictor, when all the rest are known."""

    def to_dict(self) -> dict[str, Any]:
        effects = {
            name: getattr(self, name) for name in ("gain", "surprisal", "surprisal_with_spillover")
        }
        return (
            asdict(self)
            | _with_tests(effects)
            | {"gains_over_others": _with_tests(self.gains_over_others)}
        )

    def __str__(self) -> str:
        rows = {
            "Held-out gain, nats a word": self.gain,
            "Time per bit, this word": self.surprisal,
            "Time per bit, with spill-over": self.surprisal_with_spillover,
        }
        rows |= {f"Gain over the others: {name}": e for name, e in self.gains_over_others.items()}
        width, baseline = max(map(len, rows)) + 1, ", ".join(["length", *self.covariates])
        lines = [f"{'':<{width}}  Estimate  Std. error       z         p"]
        for name, e in rows.items():
            lines.append(
                f"{name:<{width}}{e.estimate:10.4f}{e.standard_error:12.4f}{e.z:8.1f}{e.p:10.1e}"
            )
        return "\n".join(lines) + (
            f"\n\n{self.words:,} words; baseline: {baseline}, frequency and position; spill-over "
            f"from {self.spillover} word(s); {FOLDS} folds and errors by sentence\n{self.settings}"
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
    covariates: str | Sequence[str] = (),
    also: Others = (),
    context: bool = False,
    beam: BeamConfig | None = None,
    vocabulary: VocabularyMode | None = None,
    delimiter: str | None = None,
    quoting: Quoting | None = None,
    encoding: str | None = None,
    quiet: bool = False,
) -> ReadingTimeReport:
    """Regress reading times on surprisal. The default column names are those of Natural Stories.

    Args:
        data: A table with a row for each word, or two tables that join on `group` and `position`:
            one of the words as shown, and one of times.
        frequency: A column of log frequencies, beside the times. By default they come from the
            generator's training data, or for a plain model from the bundled generator's.
        spillover: How many earlier words' length, frequency and surprisal are predictors too.
        covariates: Columns of numbers, in either table, to add to the baseline, with spill-over.
        also: Other models, whose surprisal is set against this one's in `gains_over_others`.
        context: Let a pretrained model read the earlier sentences of each text.
        delimiter: A table's delimiter, such as "tab", "space" or ";"; by default the header's.
        quoting: "double", "backslash" (as from R) or "none"; by default whichever fits.
    """
    check_count("spillover", spillover, 0, 10)
    covariates = tuple(dict.fromkeys([covariates] if isinstance(covariates, str) else covariates))
    if time in covariates:
        raise ConfigError(f"{time} is the column of reading times, so cannot be a covariate")
    texts = read_timed_texts(
        data,
        column=column,
        group=group,
        position=position,
        time=time,
        frequency=frequency,
        covariates=covariates,
        encoding=encoding,
        delimiter=delimiter,
        quoting=quoting,
    )
    scorer = model.scorer(Scoring(beam=beam, vocabulary=vocabulary, context=context, also=also))
    shown = [[word.text for word in words] for words in texts]
    measured, models = measure_regions(scorer, shown, split=True, quiet=quiet), scorer.columns
    rows, failed = [], 0
    for words, regions in zip(texts, measured, strict=True):
        own = []  # each word's length, frequency, covariates and surprisals
        sentence_start = 0
        for k, (word, region) in enumerate(zip(words, regions, strict=True)):
            if region.failure:
                failed += 1
                log.warning("%s:%d: %s", word.source, word.line, region.failure)
            if k and region.sentence != regions[k - 1].sentence:
                sentence_start = k
            common = word.frequency if frequency else _log_frequency(scorer.model, region)
            own.append(
                (len(word.text), common, *word.covariates, *_surprisals(region, len(models)))
            )
            if k >= spillover:
                by_predictor = zip(*own[k - spillover :][::-1], strict=True)
                known = (word.time, region.sentence, 1, k, k - sentence_start)
                rows.append((*known, *chain.from_iterable(by_predictor)))

    # A row is the time, the sentence, three columns of position, and then each predictor's lags.
    names, lags = (
        [*(f"{name} (column)" if name in models else name for name in covariates), *models],
        spillover + 1,
    )
    matrix = np.array(rows, dtype=float).reshape(len(rows), 5 + (2 + len(names)) * lags)
    matrix = matrix[np.isfinite(matrix).all(axis=1)]
    y, sentences, x = matrix[:, 0], matrix[:, 1].astype(int), matrix[:, 2:]
    if len(set(sentences)) < FOLDS or len(y) < 3 * x.shape[1] or np.ptp(y) == 0:
        problem = f"too little to fit: {len(y)} timed words in {len(set(sentences))} sentences"
        hint = f"it takes varying times for {3 * x.shape[1]} words in {FOLDS} sentences"
        raise InputError(", ".join(find_files(data)), None, problem, hint)
    gains = {}
    for name, start in zip(names, range(3 + 2 * lags, x.shape[1], lags), strict=True):
        without = np.delete(x, slice(start, start + lags), axis=1)
        gains[name] = held_out_gain(without, x, y, sentences)
    first = x.shape[1] - len(models) * lags
    x = x[:, : first + lags]  # the main figures leave the other models out
    return ReadingTimeReport(
        words=len(y),
        gain=held_out_gain(x[:, :first], x, y, sentences),
        surprisal=effect(x, y, sentences, [first]),
        surprisal_with_spillover=effect(x, y, sentences, list(range(first, x.shape[1]))),
        spillover=spillover,
        failed=failed,
        settings=scorer.provenance,
        covariates=covariates,
        gains_over_others=gains if len(names) > 1 else {},
    )


def _with_tests(effects: Mapping[str, Effect]) -> dict[str, dict[str, float]]:
    return {name: asdict(own) | {"z": own.z, "p": own.p} for name, own in effects.items()}


def _surprisals(region: Region, models: int) -> list[float]:
    """Return each model's surprisal of a word, or NaN."""
    if not region.tokens:
        return [math.nan] * models
    merged = merge_measures(region.tokens, "")
    bits = [merged.surprisal, *(own for _, own in merged.also)]
    return [math.nan if own is None else own for own in bits]


def _log_frequency(model: LanguageModel, region: Region) -> float:
    return sum(model.log_frequencies([token.text for token in region.tokens]))
