"""A plain causal transformer as a `LanguageModel`.

A piece is charged to the token in which it begins. The space after a word is charged to that word,
and not to the next (Oh and Schuler 2024; Pimentel and Meister 2024). So with B for "a space, a line
break or the end of the text comes next",

    p(word | text) = p(its pieces | text) x p(B | text, word) / p(B | text)

Where one piece can hold both the word's last piece and a line break, its probability is added.
The older convention, with the space charged to the next word, is p(its pieces | text) alone.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from treewise.backend.distributed import map_over_processes
from treewise.core.arrays import Booleans
from treewise.core.errors import ConfigError
from treewise.lexicon.vocabulary import Vocabulary
from treewise.measures import BITS, NODE_COUNTS
from treewise.outcomes import header, over_usable, written_words
from treewise.pretrained.causal import ENDS_WORD, CausalModel, Expectations, Kind
from treewise.pretrained.pieces import Pieces
from treewise.results import Perplexity, SentenceMeasures, SentenceProbability
from treewise.surprisal.base import Provenance, SpaceWith
from treewise.surprisal.doubt import Doubt
from treewise.surprisal.records import assemble_measures
from treewise.text.conventions import Conventions
from treewise.text.sentences import Sentence, without_limit

_AT_ONCE = 40  # `over_usable` then takes 500 sentences at a time


class CausalLanguageModel:
    """`name` is how results name the model."""

    conventions = Conventions(tokenizer="english", split_hyphens=True)
    measures: tuple[str, ...] = ("surprisal", "next_word_entropy", "unknown")
    reads_context = True
    words: Vocabulary | None = None

    def __init__(
        self,
        model: CausalModel,
        name: str,
        space_with: SpaceWith,
    ) -> None:
        self._model, self.doubt = model, Doubt()
        self._space_with = space_with
        reading = f"start token {model.start_token}, space with {space_with} word"
        self.provenance = Provenance(f"{name} {model.fingerprint} ({reading})", "", "open")

    def measure(
        self, sentences: Sequence[Sentence], measures: Sequence[str]
    ) -> list[SentenceMeasures]:
        sentences = [without_limit(sentence, self.conventions) for sentence in sentences]
        given_trees = all(sentence.tree for sentence in sentences if sentence.usable)
        for name in measures:
            if name not in self.measures and not (given_trees and name in NODE_COUNTS):
                raise ConfigError(
                    f"hf:{self._model.name} is a language model with no trees, so cannot "
                    f"give the measure {name}; its measures are {', '.join(self.measures)}\nhint: "
                    f"`treewise train lm --backbone {self._model.name}` makes one that has trees"
                )

        def measure_share(own: list[Sentence]) -> list[SentenceMeasures]:
            return [
                assemble_measures(sentence, values or [{} for _ in sentence.tokens], measures, "")
                for sentence, values in over_usable(own, self._token_values, _AT_ONCE)
            ]

        return map_over_processes(measure_share, list(sentences))

    def perplexity(self, sentences: Sequence[Sentence]) -> Perplexity:
        sentences = [without_limit(sentence, self.conventions) for sentence in sentences]
        results = (
            SentenceProbability(
                **header(sentence),
                tokens=len(sentence.tokens),
                unknown_tokens=sum(own["unknown"] for own in values or ()),
                log_prob=-sum(own["surprisal"] for own in values) / BITS if values else None,
            )
            for sentence, values in over_usable(sentences, self._token_values, _AT_ONCE)
        )
        return Perplexity(
            sentences=tuple(results),
            method="exact",
            vocabulary="open",
            vocabulary_size=len(self._model.texts),
        )

    def predict(self, prefix: Sentence) -> dict[str, float]:
        pieces = self._model.split(written_words(prefix), self.conventions)
        text = pieces.context + pieces.own
        possible = self._first_kinds(at_start=not text)[self._model.kinds]
        probs = self._model.next_pieces([text])[0] * possible
        return self._model.by_text(probs / probs.sum())

    def _token_values(self, sentences: list[list[str]]) -> list[list[dict[str, Any]]]:
        split = [self._model.split(words, self.conventions) for words in sentences]
        return [*map(self._values, split, self._model.expect_kinds(split))]

    def _values(self, pieces: Pieces, expected: Expectations) -> list[dict[str, Any]]:
        masses = np.zeros((len(expected.masses), len(Kind)))
        masses[:, : expected.masses.shape[1]] = expected.masses
        word_ends = np.log(masses[:, ENDS_WORD].sum(axis=1))
        if self._model.begins_spaced(pieces):
            charged = word_ends[0]
        else:
            charged = 0.0 if pieces.context else math.log(masses[0, ~ENDS_WORD].sum())
        spaces = [bool(own) and ENDS_WORD[self._model.kinds[own[0]]] for own in pieces.tokens[1:]]
        values, row = [], 0
        for token, spaced in zip(pieces.tokens, [*spaces, pieces.spaced_after], strict=True):
            log_prob = float(expected.log_probs[row : row + len(token)].sum())
            row += len(token)
            if self._space_with == "previous":
                log_prob -= charged
                charged = word_ends[row] if spaced else 0.0
                log_prob += charged
                if spaced and row and (fused := expected.fused[row - 1]):
                    apart = expected.log_probs[row - 1] + charged
                    log_prob += np.logaddexp(apart, math.log(fused)) - apart
            mass = masses[row, Kind.SPACE]
            nats = expected.entropies[row, Kind.SPACE] / mass + math.log(mass)
            values.append(
                {
                    "surprisal": max(0.0, -float(log_prob)) * BITS,
                    "next_word_entropy": max(0.0, float(nats)) * BITS,
                    "unknown": self._model.unknown_piece in token,
                }
            )
        return values

    def _first_kinds(self, at_start: bool) -> Booleans:
        """Return which kinds of piece can begin a word, [kinds]."""
        if at_start and not self._model.first_is_spaced:
            return ~ENDS_WORD
        result: Booleans = np.arange(len(Kind)) == Kind.SPACE
        return result
