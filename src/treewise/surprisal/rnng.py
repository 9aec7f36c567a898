"""An RNNG's generator as a `LanguageModel`: measures read off the beam's survivors."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from treewise.backend.distributed import map_over_processes
from treewise.core.arrays import log_sum
from treewise.core.errors import quoted
from treewise.core.options import SearchConfig, VocabularyMode, fixed_widths
from treewise.lexicon.vocabulary import Vocabulary
from treewise.measures import BITS, MEASURES, OF_MODELS, SearchedToken
from treewise.outcomes import over_usable, written_words
from treewise.results import Perplexity, SentenceMeasures
from treewise.rnng.generating import predict_next, search
from treewise.rnng.lexical import is_unknown, spelling, vocabulary_mode, vocabulary_size
from treewise.rnng.network import RNNG
from treewise.search.survivors import DEAD_BEAM, BeamOutputs, Survivors
from treewise.surprisal.analyses import NO_ANALYSES, AnalysisRequest, rank_analyses
from treewise.surprisal.base import Provenance
from treewise.surprisal.completions import MatchEstimator
from treewise.surprisal.doubt import Doubt, count_doubtful
from treewise.surprisal.probability import by_beam
from treewise.surprisal.records import assemble_measures
from treewise.text.sentences import Sentence

log = logging.getLogger("treewise")


class RNNGLanguageModel:
    """A generator, with the beam and vocabulary to use. `name` is its fingerprint.

    Every word that is measured is counted in `doubt`.
    """

    def __init__(
        self,
        generator: RNNG,
        name: str,
        beam: SearchConfig,
        vocabulary: VocabularyMode | None,
        doubt: Doubt,
        request: AnalysisRequest = NO_ANALYSES,
    ) -> None:
        self._generator, self._beam, self.doubt = generator, beam, doubt
        self._vocabulary = vocabulary_mode(generator, vocabulary)
        self.conventions = generator.vocabulary.conventions
        self.words: Vocabulary | None = generator.vocabulary
        self.measures = OF_MODELS
        self.reads_context = generator.architecture.backbone is not None
        self.provenance = Provenance(name, str(beam), self._vocabulary)
        self._request = request
        request.find_words([*generator.transitions.labels, *generator.vocabulary.tags])
        if request.patterns and generator.architecture.backbone:
            log.warning(
                "--analysis samples text from the backbone, which takes seconds a sample at each "
                f"word, and --samples is {request.samples:,}; for a quicker answer, lower "
                "it or use a generator with no backbone, such as en"
            )

    def measure(
        self, sentences: Sequence[Sentence], measures: Sequence[str]
    ) -> list[SentenceMeasures]:
        outputs = BeamOutputs(**{need: True for name in measures if (need := MEASURES[name].needs)})
        request = self._request
        outputs = replace(outputs, actions=True) if request else outputs
        estimator = MatchEstimator(
            self._generator, request.patterns.values(), request.samples, request.seed
        )
        trees_each = fixed_widths(self._beam).widths[1] * (10 if outputs.actions else 1)

        def measure_share(own: list[Sentence]) -> list[tuple[SentenceMeasures, int]]:
            searched = over_usable(
                own, lambda texts: search(self._generator, texts, self._beam, outputs), trees_each
            )
            results = []
            for sentence, path in searched:
                analyses = self._analyses(sentence, path or [], estimator) if request else []
                record = self._record(sentence, path or [], measures, analyses)
                errors = [word.error * BITS for word in path or [] if word]
                results.append((record, count_doubtful(record, errors)))
            return results

        results = map_over_processes(measure_share, list(sentences))
        self.doubt.words += sum(len(record.words) for record, _ in results)
        self.doubt.doubtful += sum(doubtful for _, doubtful in results)
        return [record for record, _ in results]

    def perplexity(self, sentences: Sequence[Sentence]) -> Perplexity:
        return Perplexity(
            sentences=tuple(by_beam(self._generator, sentences, self._beam, self._vocabulary)),
            method=f"beam {self._beam}",
            vocabulary=self._vocabulary,
            vocabulary_size=vocabulary_size(self._generator),
        )

    def predict(self, prefix: Sentence) -> dict[str, float]:
        return predict_next(self._generator, written_words(prefix), self._beam)

    def _analyses(
        self, sentence: Sentence, path: Sequence[Survivors | None], estimator: MatchEstimator
    ) -> list[dict[str, Any]]:
        """Return each token's `analysis` and `nbest`."""
        words, names = written_words(sentence), self._request.patterns
        path = [*path] or [None] * len(words)
        ranked = rank_analyses(self._generator.transitions, words, path, self._request.nbest)
        wanted = {k + 1: own for k, own in enumerate(path) if own and k not in sentence.skipped}
        found = estimator.after(words, wanted) if names else {}
        return [
            {"analysis": tuple(zip_longest(names, found.get(count, ()))), "nbest": tuple(best)}
            for count, best in enumerate(ranked, 1)
        ]

    def _record(
        self,
        sentence: Sentence,
        path: Sequence[Survivors | None],
        measures: Sequence[str],
        analyses: Sequence[dict[str, Any]],
    ) -> SentenceMeasures:
        values, failure = self._token_values(sentence.words, path, measures), ""
        if len(values) < len(sentence.tokens):
            failure = f"{DEAD_BEAM} at {quoted(sentence.words[len(values)])}"
            values += [{} for _ in sentence.tokens[len(values) :]]
        for word, own in zip(sentence.words, values, strict=True):
            own["unknown"] = is_unknown(self._generator, word)
        for own, further in zip(values, analyses, strict=False):
            own.update(further)
        unspaced = self.conventions.tokenizer == "chinese"
        return assemble_measures(sentence, values, measures, failure, unspaced)

    def _token_values(
        self, words: list[str], path: Sequence[Survivors | None], measures: Sequence[str]
    ) -> list[dict[str, Any]]:
        """Return the measures of each token up to where the beam died."""
        values: list[dict[str, Any]] = []
        readers = {name: read for name in measures if (read := MEASURES[name].from_search)}
        last_entropy = 0.0

        def show(actions: list[int]) -> str:
            return self._generator.transitions.show_partial(actions, words)

        spellings = spelling(self._generator, words[: len(path)], self._vocabulary)
        for beam, spelt in zip(path, spellings, strict=True):
            if beam is None:
                break
            prefix = log_sum(beam.log_probs)
            entropy = max(0.0, float(beam.shares @ (prefix - beam.log_probs))) * BITS
            # Rounding can take either a hair below zero.
            syntactic = max(0.0, -beam.syntactic_log_prob) * BITS
            lexical = max(0.0, beam.syntactic_log_prob - beam.word_log_prob - float(spelt)) * BITS
            token = SearchedToken(beam, syntactic, lexical, entropy, last_entropy, show)
            values.append({name: read(token) for name, read in readers.items()})
            last_entropy = entropy
        return values
