"""Several language models in one table: one gives the measures, and the others their surprisal."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace

from treewise.results import SentenceMeasures, WordMeasures
from treewise.surprisal.base import LanguageModel
from treewise.surprisal.causal import CausalLanguageModel
from treewise.text.sentences import Sentence
from treewise.text.tokens import tokenize


class SeveralModels:
    """A `LanguageModel` whose words also carry others' surprisal. `others` is by column name."""

    def __init__(self, main: LanguageModel, others: Mapping[str, LanguageModel]) -> None:
        self._main, self._others = main, others
        self.conventions, self.measures = main.conventions, main.measures
        self.other_columns = (*main.other_columns, *others)
        self.reads_context = any(model.reads_context for model in (main, *others.values()))
        self.analyse, self.perplexity = main.analyse, main.perplexity
        self.predict, self.log_frequencies = main.predict, main.log_frequencies
        named = "".join(f" and {other.provenance.generator}" for other in others.values())
        beams = (model.provenance.beam for model in (main, *others.values()))
        self.provenance = replace(
            main.provenance, generator=main.provenance.generator + named, beam=max(beams)
        )

    def measure(
        self, sentences: Sequence[Sentence], measures: Sequence[str]
    ) -> list[SentenceMeasures]:
        results = self._main.measure(sentences, measures)
        for name, other in self._others.items():
            own = [_split_for(other, sentence) for sentence in sentences]
            pairs = zip(results, other.measure(own, ["surprisal"]), strict=True)
            results = [_add(result, name, found) for result, found in pairs]
        return results


def _split_for(model: LanguageModel, sentence: Sentence) -> Sentence:
    # A plain model can be charged by any tokens, and could not find the words of Chinese itself.
    if sentence.pretokenized or not sentence.usable or isinstance(model, CausalLanguageModel):
        return sentence
    return replace(sentence, tokens=tuple(tokenize(sentence.text, model.conventions)))


def _add(result: SentenceMeasures, name: str, other: SentenceMeasures) -> SentenceMeasures:
    """Charge each of the other model's tokens to the word, and the token, in which it begins."""

    def extended(units: tuple[WordMeasures, ...]) -> tuple[WordMeasures, ...]:
        ends, totals = [unit.end for unit in units], [0.0] * len(units)
        for token in other.tokens if units else ():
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
