"""The configured scorer, which commands, tables, benchmarks and the explorer each make and call."""

import logging
import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

from treewise.core.options import (
    BeamConfig,
    SearchConfig,
    SearchMethod,
    VocabularyMode,
    choose_beam,
    refuse_unused,
)
from treewise.core.settings import check_choice, check_kind
from treewise.measures import NODE_COUNTS, WordMeasures, choose_measures
from treewise.pretrained.once import reading_once
from treewise.results import SentenceMeasures
from treewise.surprisal.analyses import AnalysisRequest
from treewise.surprisal.base import LanguageModel, SpaceWith
from treewise.text.sentences import Sentence
from treewise.text.tokens import tokenize

log = logging.getLogger("treewise")

_BATCH, _SLOW_BATCH = 250, 8
"""Sentences at a time. Patterns are slow, so take few: an interruption then loses little."""


@dataclass(kw_only=True)
class Scoring:
    """What to measure, and how. It is checked as it is made, before any model is loaded.

    Args:
        measures: Measures to give besides surprisal, or "all".
        beam: Fixed widths. By default the search spends its effort where words need it.
        search: "particles" takes a particle filter in place of a beam.
        particles: How many it has; 10,000 by default.
        tolerance: How unlikely an analysis the default search still follows: 0.005 if unset.
            From 0.0001, the widest search, to 0.5.
        vocabulary: "open" pays for spelling out unknown words; "closed" stops at their type.
        context: Whether a pretrained model reads the earlier sentences of the paragraph, or of a
            table's text. By default it does in running text, and not in a list or a sentence a
            line. With True those are one paragraph, up to any blank item.
        space_with: Which word pays for a space, in a plain model: the "previous" if unset, or the
            "next", as in older studies.
        start_token: The token after which a plain model reads a text. If unset, it is what the
            tokeniser puts there, or else the model's document separator.
        also: Other models or their names. Each adds a column of surprisal.
        analysis: Tgrep patterns by name. Each adds a column: the probability that the finished
            tree matches, given the words so far. The trees have each word's commonest tag.
        samples: Completions of each token's analyses, from which that is estimated; 100 if unset.
        nbest: How many of the likeliest analyses to keep in each word's `nbest`. Not for tables.
    """

    measures: str | Iterable[str] = "surprisal"
    beam: BeamConfig | None = None
    search: SearchMethod = "beam"
    particles: int | None = None
    tolerance: float | None = None
    vocabulary: VocabularyMode | None = None
    context: bool | None = None
    space_with: SpaceWith | None = None
    start_token: str | None = None
    also: Any = ()
    analysis: Mapping[str, str] | None = None
    samples: int | None = None
    seed: int = 0
    nbest: int = 0
    chosen: tuple[str, ...] = field(init=False)
    """The measures, if the model has them all."""
    config: SearchConfig = field(init=False)
    request: AnalysisRequest = field(init=False)

    def __post_init__(self) -> None:
        check_choice("vocabulary", self.vocabulary, VocabularyMode | None)
        check_choice("space_with", self.space_with, SpaceWith | None)
        if self.start_token is not None:
            check_kind("start_token", self.start_token, str)
        self.measures = [self.measures] if isinstance(self.measures, str) else [*self.measures]
        self.chosen = choose_measures(self.measures)
        self.config = choose_beam(self.beam, self.search, self.particles, self.tolerance)
        self.request = AnalysisRequest(self.analysis, self.samples, self.seed, self.nbest)

    def refuse_search(self, where: str, **others: object) -> None:
        """Refuse the options of the search, and any `others`, where there is no search."""
        given: dict[str, Any] = {"search": self.search != "beam", **others}
        refuse_unused(
            where, beam=self.beam, tolerance=self.tolerance, particles=self.particles, **given
        )

    def refuse_plain(self, where: str) -> None:
        """Refuse the options of plain models, where there is none."""
        refuse_unused(where, space_with=self.space_with, start_token=self.start_token)

    def for_input(self, kind: str) -> "Scoring":
        """Return these settings for a kind of input. Only prose has context by default."""
        return self if kind == "text" else replace(self, context=bool(self.context))

    def needs_model(self, input: str | None) -> bool:
        """Return False if all that is asked for can be counted in the trees of the input."""
        if input != "trees" or set(self.chosen) - NODE_COUNTS or self.also or self.request:
            return True
        where = "to node counts of given trees"
        self.refuse_search(where, vocabulary=self.vocabulary, context=self.context or None)
        self.refuse_plain(where)
        return False


class ConfiguredScorer:
    """A language model with its `Scoring`. Get one from `Model.scorer`.

    `others` are the models of `also`, by the names of their columns.
    """

    def __init__(
        self, model: LanguageModel, others: Mapping[str, LanguageModel], scoring: Scoring
    ) -> None:
        self.model, self._others, self.scoring = model, others, scoring
        self.conventions, self.doubt = model.conventions, model.doubt
        self.measures = choose_measures(scoring.measures, model.measures)
        self.columns = (*self.measures, *scoring.request.patterns, *others)
        self.batch_size = _SLOW_BATCH if scoring.request.patterns else _BATCH
        models = [model, *others.values()]
        self.reads_context = any(own.reads_context for own in models)
        self.context = self.reads_context and scoring.context is not False
        """Whether the sentences of running text are to be passed through `with_context`."""
        self.provenance = replace(
            model.provenance,
            generator=" and ".join(own.provenance.generator for own in models),
            beam=max(own.provenance.beam for own in models),
            context=self.context,
        )
        if all(own.provenance.beam for own in models):
            scoring.refuse_plain("without a plain language model, named hf:NAME")
        scoring.request.check_names(others)
        if not self.provenance.beam:
            scoring.refuse_search("to a plain language model, which needs no search")

    def measure(self, sentences: Sequence[Sentence]) -> list[SentenceMeasures]:
        """Return each word's `columns`. Sentences bring their own context; see `with_context`."""
        with reading_once() if self._others else nullcontext():
            results = self.model.measure(sentences, self.measures)
            for name, other in self._others.items():
                # A plain model can be charged by any tokens, and cannot find Chinese words itself.
                own = [_split_for(other, s) if other.provenance.beam else s for s in sentences]
                pairs = zip(results, other.measure(own, ["surprisal"]), strict=True)
                results = [_add(result, name, found) for result, found in pairs]
        return results

    def warn_of_doubt(self) -> None:
        """Warn if any word so far is in doubt, unless the measures show it."""
        if self.doubt.doubtful and "search_error" not in self.measures:
            log.warning("%s; the measure search_error shows which", self.doubt)


def _split_for(model: LanguageModel, sentence: Sentence) -> Sentence:
    if sentence.pretokenized or not sentence.usable:
        return sentence
    return replace(sentence, tokens=tuple(tokenize(sentence.text, model.conventions)))


def _add(result: SentenceMeasures, name: str, other: SentenceMeasures) -> SentenceMeasures:
    """Charge each of the other model's tokens to the word, and the token, in which it begins."""

    def extended(units: tuple[WordMeasures, ...]) -> tuple[WordMeasures, ...]:
        ends, totals = [unit.end for unit in units], [0.0] * len(units)
        for token in other.tokens if units else ():
            if result.message and token.start >= ends[-1]:  # the rest of too long a sentence
                break
            bits = math.nan if token.surprisal is None else token.surprisal
            totals[min(bisect_right(ends, token.start), len(units) - 1)] += bits
        return tuple(
            replace(unit, also=(*unit.also, (name, None if math.isnan(bits) else bits)))
            for unit, bits in zip(units, totals, strict=True)
        )

    result = replace(result, words=extended(result.words), tokens=extended(result.tokens))
    if other.message and not result.message:
        return replace(result, status="failed", message=f"{name}: {other.message}")
    return result
