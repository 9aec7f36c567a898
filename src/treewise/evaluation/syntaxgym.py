"""Scores on SyntaxGym's test suites (Hu, Gauthier, Qian, Wilcox and Levy 2020)."""

import logging
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from treewise.core.errors import InputError
from treewise.core.files import Paths, find_files
from treewise.core.options import BeamConfig, VocabularyMode
from treewise.evaluation.formulas import Reference
from treewise.evaluation.suites import METRICS, Item, Suite, read_suite
from treewise.model import Model
from treewise.surprisal.base import Provenance
from treewise.surprisal.rows.joining import join_as_typed
from treewise.surprisal.rows.regions import CUT_HINT, Passage, Region, cut_token, measure_regions
from treewise.surprisal.scorer import Scoring

log = logging.getLogger("treewise")

_LEFT_OUT = ("fgd-embed3", "fgd-embed4", "nn-nv-rpl")
_FIRST_PREDICTION_ONLY = ("fgd_hierarchy",)  # its two predictions all but exclude each other
_CIRCUITS = {
    "Agreement": ("number",),
    "Licensing": ("npi", "reflexive"),
    "Garden-Path Effects": ("npz", "mvrr"),
    "Gross Syntactic State": ("subordination",),
    "Center Embedding": ("center",),
    "Long-Distance Dependencies": ("fgd", "cleft"),
}


@dataclass(frozen=True, slots=True)
class ItemResult:
    """One item's outcome."""

    item_number: int
    results: tuple[bool, ...]
    """Whether each prediction holds."""
    regions: dict[str, dict[int, float]]
    """The suite's metric of each region of each condition, in bits."""
    failed: bool


@dataclass(frozen=True, slots=True)
class SuiteResult:
    """One suite's scores, in per cent."""

    name: str
    accuracy: float
    by_prediction: tuple[float, ...]
    items: tuple[ItemResult, ...]


@dataclass(frozen=True, slots=True)
class SyntaxGymReport:
    """Accuracies in per cent."""

    suites: tuple[SuiteResult, ...]
    settings: Provenance

    @property
    def counted(self) -> list[SuiteResult]:
        """The suites in the mean: all but the three that Hu et al. leave out, if any remain."""
        return [suite for suite in self.suites if suite.name not in _LEFT_OUT] or list(self.suites)

    @property
    def accuracy(self) -> float:
        return fmean(suite.accuracy for suite in self.counted)

    @property
    def circuits(self) -> dict[str, float]:
        members = {
            circuit: [suite.accuracy for suite in self.counted if suite.name.startswith(prefixes)]
            for circuit, prefixes in _CIRCUITS.items()
        }
        return {circuit: fmean(scores) for circuit, scores in members.items() if scores}

    @property
    def failed(self) -> int:
        return sum(item.failed for suite in self.suites for item in suite.items)

    def to_dict(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "suites_in_mean": len(self.counted),
            "failed": self.failed,
            "settings": asdict(self.settings),
            "circuits": self.circuits,
            "suites": {suite.name: asdict(suite) for suite in self.suites},
        }

    def __str__(self) -> str:
        lines = [f"{'Suite':<28}Items  Accuracy  By prediction"]
        for suite in self.suites:
            each = " ".join(f"{accuracy:5.1f}" for accuracy in suite.by_prediction)
            note = "" if suite in self.counted else "  (not in the mean)"
            note += "  (scored by the first)" if suite.name in _FIRST_PREDICTION_ONLY else ""
            lines.append(
                f"{suite.name:<28}{len(suite.items):5d}  {suite.accuracy:8.1f}  {each}{note}"
            )
        lines += ["", *(f"{name:<35}{accuracy:8.1f}" for name, accuracy in self.circuits.items())]
        title = f"Mean of {len(self.counted)} suite(s)"
        return "\n".join([*lines, f"{title:<35}{self.accuracy:8.1f}", str(self.settings)])


def evaluate_syntaxgym(
    model: Model,
    suites: Paths,
    *,
    beam: BeamConfig | None = None,
    vocabulary: VocabularyMode | None = None,
    encoding: str | None = None,
    quiet: bool = False,
) -> SyntaxGymReport:
    """Test a language model on SyntaxGym suites, given as JSON files or folders.

    An item is right if all its predictions hold. No full stop is added to a sentence, and the
    probability of ending it is not included.
    """
    read: dict[str, Suite] = {}
    sources: list[tuple[str, int]] = []  # each condition's file and item
    for path in find_files(suites):
        suite = read_suite(path, encoding)
        if read.setdefault(suite.name, suite) is not suite:
            raise InputError(path, None, f"meta.name: a second suite named {suite.name}")
        sources += [(path, item.number) for item in suite.items for _ in item.conditions]
    items = [item for suite in read.values() for item in suite.items]
    conditions = [own.values() for item in items for own in item.conditions.values()]
    # Regions are tokenised, as in "night long .", so their own words are joined too.
    joined = [join_as_typed(join_as_typed(own.split())[0] for own in c) for c in conditions]
    passages = [Passage(text, ((0, len(text)),), tuple(spans)) for text, spans in joined]
    scorer = model.scorer(Scoring(beam=beam, vocabulary=vocabulary, context=False))
    for passage, (path, number) in zip(passages, sources, strict=True):
        if cut := cut_token(scorer, passage, (start for start, _ in passage.spans)):
            raise InputError(path, None, f"item {number}: {cut[1]}", CUT_HINT)
    measured = iter(measure_regions(scorer, passages, quiet=quiet))
    results = tuple(_score_suite(suite, measured) for suite in read.values())
    return SyntaxGymReport(results, scorer.provenance)


def _score_suite(suite: Suite, measured: Iterator[list[Region]]) -> SuiteResult:
    items = tuple(_score_item(suite, item, measured) for item in suite.items)
    scored = 1 if suite.name in _FIRST_PREDICTION_ONLY else len(suite.predictions)
    return SuiteResult(
        suite.name,
        100 * fmean(all(item.results[:scored]) for item in items),
        tuple(
            100 * fmean(item.results[k] for item in items) for k in range(len(suite.predictions))
        ),
        items,
    )


def _score_item(suite: Suite, item: Item, measured: Iterator[list[Region]]) -> ItemResult:
    values: dict[str, dict[int, float]] = {}
    failed = False
    for condition, numbers in item.conditions.items():
        values[condition] = {}
        for number, region in zip(numbers, next(measured), strict=True):
            bits = [token.surprisal for token in region.tokens if token.surprisal is not None]
            defined = len(bits) == len(region.tokens) and (bits or suite.metric == "sum")
            values[condition][number] = float(METRICS[suite.metric](bits)) if defined else math.nan
            problem = region.failure
            if not defined and not region.tokens:
                problem = f"region {number} is empty, so it has no {suite.metric}"
            if problem:
                failed = True
                log.warning("%s, item %d, %s: %s", suite.name, item.number, condition, problem)

    def value_of(reference: Reference) -> float:
        regions = values[reference.condition]
        return sum(regions.values()) if reference.region is None else regions[reference.region]

    results = tuple(formula.holds(value_of) for formula in suite.predictions)
    return ItemResult(item.number, results, values, failed)
