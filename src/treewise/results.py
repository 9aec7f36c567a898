"""The immutable records that a model's verbs return."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from treewise.text.tokens import Token
from treewise.trees.tree import Tree

Status = Literal["ok", "blank", "failed"]


@dataclass(frozen=True, slots=True, kw_only=True)
class SentenceResult:
    """What every result for a sentence holds."""

    text: str
    source: str
    line: int
    """The line on which the sentence starts, or its place in a list, from 1."""
    status: Status
    message: str = ""
    """Why it failed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate:
    """One analysis of a sentence. Log-probabilities are in nats; None if not computed."""

    tree: Tree
    score: float
    """What candidates are ranked by."""
    parser_log_prob: float | None = None
    """log q(tree | words)."""
    joint_log_prob: float | None = None
    """log p(words, tree)."""

    def _repr_svg_(self) -> str:
        return self.tree._repr_svg_()


@dataclass(frozen=True, slots=True, kw_only=True)
class Parse(SentenceResult):
    """A parsed sentence."""

    tokens: tuple[Token, ...]
    tree: Tree | None
    """The best tree; a flat one if parsing failed; None for a blank line."""
    nbest: tuple[Candidate, ...] = ()
    """The best trees, best first."""

    def __str__(self) -> str:
        return "" if self.tree is None else str(self.tree)

    def _repr_svg_(self) -> str | None:
        return None if self.tree is None else self.tree._repr_svg_()


@dataclass(frozen=True, slots=True, kw_only=True)
class SentenceProbability(SentenceResult):
    """The probability of a whole sentence, summed over its trees."""

    tokens: int
    unknown_tokens: int
    log_prob: float | None
    """log p(words) in nats."""
    effective_samples: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Perplexity:
    """The perplexity of a text, per token with no end token, over the scored sentences."""

    sentences: tuple[SentenceProbability, ...]
    method: str
    vocabulary: str
    """open or closed."""
    vocabulary_size: int

    @property
    def scored(self) -> list[SentenceProbability]:
        return [sentence for sentence in self.sentences if sentence.status == "ok"]

    @property
    def tokens(self) -> int:
        return sum(sentence.tokens for sentence in self.scored)

    @property
    def log_prob(self) -> float:
        return math.fsum(sentence.log_prob or 0.0 for sentence in self.scored)

    @property
    def perplexity(self) -> float:
        """NaN if nothing was scored."""
        if not self.tokens:
            return math.nan
        nats = -self.log_prob / self.tokens
        return math.exp(nats) if nats < 709 else math.inf

    @property
    def effective_samples(self) -> float | None:
        """The mean over sentences of the effective sample size; None for beam search."""
        sizes = [s.effective_samples for s in self.scored if s.effective_samples is not None]
        return sum(sizes) / len(sizes) if sizes else None

    def to_dict(self) -> dict[str, Any]:
        """Return the totals."""
        return {
            "perplexity": self.perplexity,
            "log_prob": self.log_prob,
            "sentences": len(self.scored),
            "failed": sum(sentence.status == "failed" for sentence in self.sentences),
            "tokens": self.tokens,
            "unknown_tokens": sum(sentence.unknown_tokens for sentence in self.scored),
            "effective_samples": self.effective_samples,
            "method": self.method,
            "vocabulary": self.vocabulary,
            "vocabulary_size": self.vocabulary_size,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class WordMeasures:
    """Predictors for a stretch of text. One that was not asked for, or failed, is None.

    docs/measures.md defines each. Surprisal and entropy are in bits.
    """

    text: str
    start: int
    end: int
    surprisal: float | None = None
    syntactic_surprisal: float | None = None
    lexical_surprisal: float | None = None
    entropy: float | None = None
    entropy_change: float | None = None
    distance: int | None = None
    open_phrases: float | None = None
    top_down: float | None = None
    bottom_up: float | None = None
    unknown: bool | None = None
    partial_tree: str | None = None


_SUMMED = (
    "surprisal", "syntactic_surprisal", "lexical_surprisal", "entropy_change", "distance",
    "top_down", "bottom_up",
)  # fmt: skip


def merge_measures(parts: Sequence[WordMeasures], text: str) -> WordMeasures:
    """Return the measures of neighbouring tokens as one: costs add up, states are the last's."""
    merged: dict[str, Any] = asdict(parts[-1]) | {"text": text, "start": parts[0].start}
    for name in (*_SUMMED, "unknown"):
        values = [getattr(part, name) for part in parts]
        merged[name] = None if None in values else any(values) if name == "unknown" else sum(values)
    return WordMeasures(**merged)


@dataclass(frozen=True, slots=True, kw_only=True)
class SentenceMeasures(SentenceResult):
    """Word-by-word predictors for a sentence."""

    words: tuple[WordMeasures, ...]
    """One for each displayed word: each run of characters between spaces, or in Chinese a token."""
    tokens: tuple[WordMeasures, ...]
    """One for each of the model's tokens."""

    def _repr_html_(self) -> str | None:
        from treewise.drawing.tables import html_table

        words = [asdict(word) for word in self.words]
        if not words:
            return None
        known = (name for name in words[0] if any(word[name] is not None for word in words))
        names = [name for name in known if name not in ("start", "end")]
        rows = ([word[name] for name in names] for word in words)
        return html_table(names, rows, caption=self.message, bars="surprisal")


@dataclass(frozen=True, slots=True, kw_only=True)
class Generated:
    """A generated sentence."""

    text: str
    tree: Tree
    """Its tags are each word's commonest in training."""
    log_prob: float
    """log p(words, tree) in nats, at temperature 1."""
    cut_short: bool
    """Whether it was closed at the limit on words."""

    def _repr_svg_(self) -> str:
        return self.tree._repr_svg_()
