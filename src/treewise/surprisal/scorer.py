"""The configured scorer, which commands, tables, benchmarks and the explorer each make and call."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from heapq import nlargest
from operator import itemgetter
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
from treewise.core.spans import tokens_in
from treewise.lexicon.coverage import check_coverage
from treewise.measures import NODE_COUNTS, OF_MODELS, PARSED, WordMeasures, choose_measures
from treewise.pretrained.once import reading_once
from treewise.results import SentenceMeasures
from treewise.surprisal.analyses import AnalysisRequest
from treewise.surprisal.base import LanguageModel, SpaceWith
from treewise.surprisal.predictors import Frequencies, Parser, add_predictors
from treewise.text.sentences import Sentence
from treewise.text.tokens import tokenize

log = logging.getLogger("treewise")

_BATCH, _SLOW_BATCH = 250, 8
"""Sentences at a time. Patterns are slow, so take few: an interruption then loses little."""
_COSTLIEST = 5


@dataclass(kw_only=True)
class Scoring:
    """What to measure, and how. It is checked as it is made, before any model is loaded.

    Args:
        measures: Measures to give besides surprisal, or "all".
        beam: A `BeamConfig`, for a beam of fixed width. By default the width adapts to each
            word.
        search: "particles" uses a particle filter instead of a beam.
        particles: How many particles the filter has; 10,000 by default.
        tolerance: How widely the default search looks: smaller is wider and slower. From 0.0001
            to 0.5, and 0.005 by default.
        vocabulary: "open" counts the probability of an unknown word's spelling, and "closed"
            does not. By default, the model's own setting.
        context: Whether a pretrained model sees the earlier sentences of the paragraph, or of a
            table's text. By default it does for prose and tables, but not for a list or one
            sentence per line. With True, those are read as one paragraph, up to any blank item.
        space_with: Whether an hf: model's probability of a space counts towards the "previous"
            word (the default) or the "next", as in older studies.
        start_token: The token that an hf: model sees before each text. By default, the one that
            its tokeniser adds, or else its document separator.
        language: The language of the `frequency` measure, as a code such as "de". By default,
            the model's, or else English.
        allow_unknown: Accept text in which the model knows few of the words, such as nonwords.
        also: Other models or their names. Each adds a column of surprisal.
        analysis: Tregex patterns by name. Each adds a column: the probability that the finished
            tree matches, given the words so far. The trees have each word's commonest tag.
        samples: How many finished trees to sample at each token for `analysis`; 100 by default.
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
    language: str | None = None
    allow_unknown: bool = False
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
        check_kind("start_token", self.start_token, str)
        self.measures = [self.measures] if isinstance(self.measures, str) else [*self.measures]
        self.chosen = choose_measures(self.measures)
        if "frequency" not in self.chosen:
            refuse_unused("without the measure frequency", language=self.language)
        self.config = choose_beam(self.beam, self.search, self.particles, self.tolerance)
        self.request = AnalysisRequest(self.analysis, self.samples, self.seed, self.nbest)

    @property
    def needs_parser(self) -> bool:
        return bool(PARSED.intersection(self.chosen))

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

    `others` are the models of `also`, by the names of their columns. `parse` gives the trees
    in which the tree_ measures are counted.
    """

    def __init__(
        self,
        model: LanguageModel,
        others: Mapping[str, LanguageModel],
        scoring: Scoring,
        parse: Parser,
    ) -> None:
        self.model, self._others, self.scoring = model, others, scoring
        self.conventions, self.doubt = model.conventions, model.doubt
        self.measures = choose_measures(scoring.measures, model.measures)
        self._parse, self.frequencies = parse, None
        if "frequency" in self.measures:
            own = "zh" if self.conventions.tokenizer == "chinese" else "en"
            self.frequencies = Frequencies(scoring.language or own, bool(scoring.language))
        self.costliest: dict[str, float] = {}
        """The few words with the highest surprisal so far, highest first."""
        self.columns = (*self.measures, *scoring.request.patterns, *others)
        self.batch_size = _SLOW_BATCH if scoring.request.patterns else _BATCH
        models = [model, *others.values()]
        self.whole_tokens = [own.conventions for own in models if own.provenance.beam]
        """The conventions of those models that cannot give a value to a part of a token."""
        self.context = any(own.reads_context for own in models) and scoring.context is not False
        """Whether the sentences of running text are to be passed through `with_context`."""
        self.provenance = replace(
            model.provenance,
            generator=" and ".join(own.provenance.generator for own in models),
            beam=max(own.provenance.beam for own in models),
            context=self.context,
        )
        if all(own.provenance.beam for own in models):
            scoring.refuse_plain("without a Hugging Face model, named hf:NAME")
        scoring.request.check_names(others)
        if not self.provenance.beam:
            scoring.refuse_search("to an hf: model, which needs no search")

    def measure(self, sentences: Sequence[Sentence]) -> list[SentenceMeasures]:
        """Return each word's `columns`. Sentences bring their own context; see `with_context`."""
        with reading_once() if self._others else nullcontext():
            asked = [name for name in self.measures if name in OF_MODELS] or ["surprisal"]
            results = self.model.measure(sentences, asked)
            results = add_predictors(
                sentences, results, self.measures, self.frequencies, self._parse
            )
            for name, other in self._others.items():
                # A plain model can be charged by any tokens, and cannot find Chinese words itself.
                own = [_split_for(other, s) if other.provenance.beam else s for s in sentences]
                pairs = zip(results, other.measure(own, ["surprisal"]), strict=True)
                results = [_add(result, name, found) for result, found in pairs]
        costs = [(word.text, word.surprisal or 0) for result in results for word in result.words]
        ranked = sorted([*self.costliest.items(), *costs], key=itemgetter(1))
        self.costliest = dict(nlargest(_COSTLIEST, dict(ranked).items(), key=itemgetter(1)))
        return results

    def check_words(self, sentences: Sequence[Sentence], source: str) -> None:
        """Refuse a whole text if one of the models knows too few of its words.

        Also refuse an analysis that names a word which the text lacks.
        """
        for model in () if self.scoring.allow_unknown else (self.model, *self._others.values()):
            if model.words:
                own = (
                    sentences if model is self.model else (_split_for(model, s) for s in sentences)
                )
                check_coverage(model.words, own, source)
        self.scoring.request.check_text(sentences)

    def warn_of_doubt(self) -> None:
        """Warn if any word so far is in doubt, unless the measures show it."""
        if self.doubt.doubtful and "search_error" not in self.measures:
            log.warning("%s; the measure search_error shows which", self.doubt)


def _split_for(model: LanguageModel, sentence: Sentence) -> Sentence:
    if sentence.pretokenized or not sentence.usable:
        return sentence
    return replace(sentence, tokens=tuple(tokenize(sentence.text, model.conventions)))


def _add(result: SentenceMeasures, name: str, other: SentenceMeasures) -> SentenceMeasures:
    """Give each word, and each token, the other model's surprisal of the tokens that end in it."""
    ends = [token.end for token in other.tokens]

    def extended(units: tuple[WordMeasures, ...]) -> tuple[WordMeasures, ...]:
        found = []
        for unit, start in zip(units, [0, *(unit.end for unit in units)], strict=False):
            bits = [token.surprisal for token in other.tokens[tokens_in((start, unit.end), ends)]]
            total = None if None in bits else sum(filter(None, bits), 0.0)
            found.append(replace(unit, also=(*unit.also, (name, total))))
        return tuple(found)

    result = replace(result, words=extended(result.words), tokens=extended(result.tokens))
    if other.message and not result.message:
        return replace(result, status="failed", message=f"{name}: {other.message}")
    return result
