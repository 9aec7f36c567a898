"""How much surprisal, and other measures, add to a regression of reading times."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from treewise.core.arrays import Floats
from treewise.core.errors import ConfigError, InputError
from treewise.core.files import PathLike, Paths, find_files
from treewise.core.options import BeamConfig, VocabularyMode
from treewise.core.settings import check_count
from treewise.evaluation.predictors import Predictors
from treewise.evaluation.regression import FOLDS, Effect, effect, held_out_gain
from treewise.evaluation.timed_words import read_timed_words
from treewise.measures import MEASURES
from treewise.model import Model, Others
from treewise.surprisal.base import Provenance
from treewise.surprisal.rows.layout import TableLayout
from treewise.surprisal.rows.placing import place_rows
from treewise.surprisal.rows.regions import measure_regions
from treewise.surprisal.rows.stimuli import SentenceCheck, report_failures
from treewise.surprisal.scorer import Scoring
from treewise.tables.dialects import Quoting


@dataclass(frozen=True, slots=True)
class MeasureGains:
    """What some measures add over surprisal, in held-out nats a word."""

    over: tuple[str, ...]
    """The columns of surprisal that are known already."""
    controls: tuple[str, ...]
    """What these regressions add to the report's baseline."""
    surprisal: Effect
    """The gain of those columns over the baseline."""
    together: Effect
    each: dict[str, Effect]
    """The gain of each measure by itself."""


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
    measures: MeasureGains | None = None

    def to_dict(self) -> dict[str, Any]:
        effects = {
            name: getattr(self, name) for name in ("gain", "surprisal", "surprisal_with_spillover")
        }
        found: dict[str, Any] = asdict(self) | _with_tests(effects)
        found["gains_over_others"] = _with_tests(self.gains_over_others)
        if own := self.measures:
            found["measures"] |= _with_tests({"surprisal": own.surprisal, "together": own.together})
            found["measures"]["each"] = _with_tests(own.each)
        return found

    def __str__(self) -> str:
        rows = {
            "Held-out gain, nats a word": self.gain,
            "Time per bit, this word": self.surprisal,
            "Time per bit, with spill-over": self.surprisal_with_spillover,
        }
        rows |= {f"Gain over the others: {name}": e for name, e in self.gains_over_others.items()}
        note = ""
        if own := self.measures:
            over = " and ".join(own.over)
            rows[f"Gain of {over} over the wider baseline"] = own.surprisal
            rows[f"Gain of the measures over {over}"] = own.together
            rows |= {f"  {name} alone": e for name, e in own.each.items() if len(own.each) > 1}
            note = f"The wider baseline, used for the measures, adds {' and '.join(own.controls)}\n"
        width, baseline = max(map(len, rows)) + 1, ", ".join(["length", *self.covariates])
        lines = [f"{'':<{width}}  Estimate  Std. error       z         p"]
        for name, e in rows.items():
            lines.append(
                f"{name:<{width}}{e.estimate:10.4f}{e.standard_error:12.4f}{e.z:8.1f}{e.p:10.1e}"
            )
        return "\n".join(lines) + (
            f"\n\n{self.words:,} words; baseline: {baseline}, frequency and position; spill-over "
            f"from {self.spillover} word(s); {FOLDS} folds and errors by sentence\n"
            f"{note}{self.settings}"
        )


def evaluate_reading_times(
    model: Model,
    data: Paths,
    *,
    column: str = "word",
    group: str | None = None,
    position: str | None = None,
    texts: PathLike | None = None,
    allow_gaps: bool = False,
    absent_regions: bool = False,
    sentence: str | None = None,
    prefix: str | None = None,
    time: str = "meanItemRT",
    frequency: str | None = None,
    language: str | None = None,
    allow_unknown: bool = False,
    spillover: int = 2,
    covariates: str | Sequence[str] = (),
    measures: str | Sequence[str] = (),
    also: Others = (),
    context: bool | None = None,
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
            one of the words as shown, and one of times. Times are averaged over a word's rows.
        group: The column that names the text; "item" if unset, and the table has it.
        position: The column that numbers a text's words; "zone" if unset, and the table has it.
        texts: The texts as shown. This and the next four are as in `surprisal_table`.
        frequency: A column of log frequencies, beside the times. By default they are wordfreq's.
        language: The language for wordfreq, as a code such as "de". By default, the model's, or
            else English.
        allow_unknown: Accept text in which the model knows few of the words.
        spillover: How many earlier words' length, frequency and surprisal are predictors too.
        covariates: Columns of numbers, in either table, to add to the baseline, with spill-over.
        measures: Other measures to test. The report's `measures` has what they add to surprisal
            (that of the `also` models, if there are any).
        also: Other models, whose surprisal is compared with this one's in the report's
            `gains_over_others`.
        context: If false, a pretrained model reads each sentence without those before it.
        delimiter: A table's delimiter, such as "tab", "space" or ";"; by default the header's.
        quoting: "double", "backslash" (as from R) or "none"; by default whichever fits.
    """
    check_count("spillover", spillover, 0, 10)
    covariates = tuple(dict.fromkeys([covariates] if isinstance(covariates, str) else covariates))
    if time in covariates:
        raise ConfigError(f"{time} is the column of reading times, so cannot be a covariate")
    named = [measures] if isinstance(measures, str) else [*measures]
    scoring = Scoring(
        measures=["surprisal", "length", *["frequency"] * (frequency is None), *named],
        language=language,
        allow_unknown=allow_unknown,
        beam=beam,
        vocabulary=vocabulary,
        context=context,
        also=also,
    )
    layout = TableLayout(
        column=column,
        group=(group,) if group else (),
        position=position,
        texts=None if texts is None else os.fspath(texts),
        allow_gaps=allow_gaps,
        absent_regions=absent_regions,
        sentence=sentence,
        prefix=prefix,
        delimiter=delimiter,
        quoting=quoting,
    )
    timed = read_timed_words(
        data, layout, [time, *covariates, *filter(None, [frequency])], encoding
    )
    scorer = model.scorer(scoring)
    others = [name for name in scorer.columns if name not in scorer.measures]
    models, over = ["surprisal", *others], others or ["surprisal"]
    tested = _tested(named, scorer.measures, over)
    placed = place_rows(timed.table, timed.layout, scorer.conventions, encoding)
    check = SentenceCheck(scorer, timed.table, timed.layout, placed)
    measured = measure_regions(
        scorer, placed.passages, quiet=quiet, source=timed.table.source, on_sentence=check
    )
    failed = len(report_failures(timed.table, placed, measured))

    words = Predictors(timed, placed, measured, spillover)
    lengths, common = words.measures(["length", "frequency"]).values()
    common = words.column(-1) if frequency else common
    basic = np.hstack([words.positions(), words.lagged(lengths), words.lagged(common)])
    own = [f"{name} (column)" if name in (*models, *tested) else name for name in covariates]
    values = {name: words.column(k) for k, name in enumerate(own, 1)}
    blocks = {
        name: words.lagged(x) for name, x in (values | words.measures(models + tested)).items()
    }
    times = words.times()
    known = np.isfinite(np.hstack([times[:, None], basic, *blocks.values()])).all(axis=1)
    y, sentences = times[known], words.sentences()[known]

    def design(names: Sequence[str], *more: Floats) -> Floats:
        return np.hstack([basic, *more, *(blocks[name] for name in names)])[known]

    def gain(base: Sequence[str], added: Sequence[str], *more: Floats) -> Effect:
        return held_out_gain(design(base, *more), design([*base, *added], *more), y, sentences)

    needed = 3 * design([*blocks]).shape[1]
    if len(set(sentences)) < FOLDS or len(y) < needed or np.ptp(y) == 0:
        problem = f"too little to fit: {len(y)} timed words in {len(set(sentences))} sentences"
        hint = f"it takes varying times for {needed} words in {FOLDS} sentences"
        raise InputError(", ".join(find_files(data)), None, problem, hint)
    measure_gains = None
    if tested:
        # Node counts and entropy vary with these, and would take the credit for their effects.
        controls = {"punctuation": words.lagged(words.punctuation())}
        if "parser" in model.parts.folders():
            controls["word class"] = words.word_classes(model)
        measure_gains = MeasureGains(
            over=tuple(over),
            controls=tuple(controls),
            surprisal=gain(own, over, *controls.values()),
            together=gain(own + over, tested, *controls.values()),
            each={name: gain(own + over, [name], *controls.values()) for name in tested},
        )
    x, rivals = design([*own, "surprisal"]), own + models
    first = x.shape[1] - spillover - 1
    return ReadingTimeReport(
        words=len(y),
        gain=gain(own, ["surprisal"]),
        surprisal=effect(x, y, sentences, [first]),
        surprisal_with_spillover=effect(x, y, sentences, list(range(first, x.shape[1]))),
        spillover=spillover,
        failed=failed,
        settings=scorer.provenance,
        covariates=covariates,
        gains_over_others={
            name: gain([other for other in rivals if other != name], [name])
            for name in (rivals if len(rivals) > 1 else ())
        },
        measures=measure_gains,
    )


def _tested(named: Sequence[str], given: Sequence[str], over: Sequence[str]) -> list[str]:
    """Return the measures to test. A scorer always gives surprisal, which counts only if named."""
    asked = " ".join(named).replace(",", " ").split()
    tested = [
        name
        for name in given
        if MEASURES[name].kind is not str
        and name not in ("length", "frequency")  # which are in the baseline
        and (name != "surprisal" or (name in asked and name not in over))
    ]
    if asked and not tested:
        raise ConfigError("--measures (measures=) needs a measure in numbers, besides surprisal")
    return tested


def _with_tests(effects: Mapping[str, Effect]) -> dict[str, dict[str, float]]:
    return {name: asdict(own) | {"z": own.z, "p": own.p} for name, own in effects.items()}
