"""The immutable records that a model's methods return."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from types import SimpleNamespace
from typing import Any, ClassVar, Literal

from treewise.core.errors import ConfigError
from treewise.drawing.notebook import tree_svg
from treewise.drawing.tables import html_table
from treewise.measures import MEASURES, WordMeasures
from treewise.text.tokens import Token
from treewise.trees.tree import Tree

Status = Literal["ok", "blank", "failed"]


_PLACE = ("text", "start", "end")
_SCORES = ("score", "parser_log_prob", "joint_log_prob")


class Record:
    """A result that can be laid out as a table."""

    __slots__ = ()
    _COLUMNS: ClassVar[dict[str, tuple[str, ...]]]
    """For each unit that a row may stand for, the default first, the keys of such a row."""

    def rows(self, unit: str | None = None) -> list[dict[str, Any]]:
        """Return a dictionary for each `unit`: sentence, word, token, phrase and so on.

        Trees are written in brackets. Each kind of result has its own units; see `to_frame`.
        """
        unit = self._check_unit(unit)
        names = self._COLUMNS[unit]
        rows = ({name: getattr(piece, name) for name in names} for piece in self._pieces(unit))
        return [{k: str(v) if isinstance(v, Tree) else v for k, v in row.items()} for row in rows]

    def _pieces(self, unit: str) -> Sequence[object]:
        """Return the objects whose attributes fill the rows."""
        pieces: Sequence[object] = [self] if unit == "sentence" else getattr(self, f"{unit}s")
        return pieces

    @classmethod
    def _check_unit(cls, unit: str | None) -> str:
        if unit is not None and unit not in cls._COLUMNS:
            choices = " or ".join(cls._COLUMNS)
            raise ConfigError(f"unit is {unit!r}; for {cls.__name__} choose {choices}")
        return unit or next(iter(cls._COLUMNS))


@dataclass(frozen=True, slots=True, kw_only=True)
class SentenceResult(Record):
    """What every result for a sentence holds."""

    text: str
    source: str
    line: int
    """The line on which the sentence starts, or its place in a list, from 1."""
    status: Status
    message: str = ""
    """Why it failed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Bracket:
    """A phrase of a parse, and its half-open span of tokens, as in `Tree.spans`."""

    label: str
    start: int
    end: int
    text: str
    probability: float
    """The share of the parser's sampled trees that have this label over these tokens.

    A function tag that was added to the label afterwards does not count.
    """


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate:
    """One analysis of a sentence. Log-probabilities are in nats; None if not computed."""

    tree: Tree
    score: float
    """The score by which candidates are ranked."""
    parser_log_prob: float | None = None
    """log q(tree | words)."""
    joint_log_prob: float | None = None
    """log p(words, tree)."""
    brackets: tuple[Bracket, ...] = ()
    """With `confidence`, the tree's phrases in pre-order."""

    def _repr_svg_(self) -> str:
        return tree_svg(self.tree, probabilities=[own.probability for own in self.brackets])


@dataclass(frozen=True, slots=True, kw_only=True)
class Parse(SentenceResult):
    """A parsed sentence."""

    tokens: tuple[Token, ...]
    tree: Tree | None
    """The best tree; a flat one if parsing failed; None for a blank line."""
    nbest: tuple[Candidate, ...] = ()
    """The best trees, best first."""
    brackets: tuple[Bracket, ...] = ()
    """With `confidence`, the best tree's phrases in pre-order. A failed parse has none."""

    _COLUMNS: ClassVar = {
        "sentence": ("text", "tree", *_SCORES),
        "token": (*_PLACE, "tag"),
        "candidate": ("text", "tree", *_SCORES),
        "bracket": ("label", "start", "end", "text", "probability"),
    }

    def _pieces(self, unit: str) -> Sequence[object]:
        if unit == "bracket":
            return self.brackets
        if unit == "token":
            tagged = zip(self.tokens, self.tree.tags() if self.tree else (), strict=True)
            return [SimpleNamespace(**asdict(token), tag=tag) for token, tag in tagged]
        candidates: Sequence[Candidate | None] = self.nbest
        if unit == "sentence":
            candidates = self.nbest[:1] or [None]
        return [
            SimpleNamespace(
                text=self.text,
                tree=(own or self).tree,
                **{name: getattr(own, name, None) for name in _SCORES},
            )
            for own in candidates
        ]

    def __str__(self) -> str:
        return "" if self.tree is None else str(self.tree)

    def _repr_svg_(self) -> str | None:
        probabilities = [own.probability for own in self.brackets]
        return None if self.tree is None else tree_svg(self.tree, probabilities=probabilities)


@dataclass(frozen=True, slots=True, kw_only=True)
class SentenceProbability(SentenceResult):
    """The probability of a whole sentence, summed over its trees."""

    tokens: int
    unknown_tokens: int
    log_prob: float | None
    """log p(words) in nats."""
    effective_samples: float | None = None

    _COLUMNS: ClassVar = {
        "sentence": ("text", "tokens", "unknown_tokens", "log_prob", "effective_samples")
    }


@dataclass(frozen=True, slots=True, kw_only=True)
class Perplexity(Record):
    """The perplexity of a text per token, over the sentences that could be scored.

    The end of a sentence does not count as a token.
    """

    sentences: tuple[SentenceProbability, ...]
    method: str
    vocabulary: str
    """open or closed."""
    vocabulary_size: int

    _COLUMNS: ClassVar = SentenceProbability._COLUMNS

    def _pieces(self, unit: str) -> Sequence[object]:
        return self.sentences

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
class SentenceMeasures(SentenceResult):
    """Word-by-word predictors for a sentence."""

    words: tuple[WordMeasures, ...]
    """One for each displayed word: each run of characters between spaces, or in Chinese a token."""
    tokens: tuple[WordMeasures, ...]
    """One for each of the model's tokens."""

    _COLUMNS: ClassVar = dict.fromkeys(("word", "token"), (*_PLACE, *MEASURES))

    def rows(self, unit: str | None = None) -> list[dict[str, Any]]:
        """Return a dictionary for each "word" or "token", with the measures that have values."""
        rows = Record.rows(self, unit)
        known = [name for name in self._COLUMNS["word"] if any(r[name] is not None for r in rows)]
        words = self.tokens if unit == "token" else self.words
        return [
            {k: row[k] for k in known} | w.other_columns for row, w in zip(rows, words, strict=True)
        ]

    def _repr_html_(self) -> str | None:
        if not (rows := self.rows()):
            return None
        names = [name for name in rows[0] if name not in ("start", "end")]
        cells = ([row[name] for name in names] for row in rows)
        return html_table(names, cells, caption=self.message, bars="surprisal")


@dataclass(frozen=True, slots=True, kw_only=True)
class Generated(Record):
    """A generated sentence."""

    text: str
    tree: Tree
    """In it, each word has the tag that it most often had in training."""
    log_prob: float
    """log p(words, tree) in nats, at temperature 1."""
    cut_short: bool
    """Whether it was ended early, at `max_words`."""

    _COLUMNS: ClassVar = {"sentence": ("text", "tree", "log_prob", "cut_short")}

    def _repr_svg_(self) -> str:
        return self.tree._repr_svg_()


@dataclass(frozen=True, slots=True, kw_only=True)
class Phrase:
    """A node of a binary tree, and its half-open span of characters in the sentence's text."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True, kw_only=True)
class PhraseSentiment(Phrase):
    """A phrase's likeliest class."""

    label: str
    """The class as written in the training data, such as 3."""
    name: str
    """Its readable name, such as Positive."""
    probabilities: tuple[float, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Opinion:
    """Praise or blame, and what it is about. Spans of characters are half-open."""

    target: str
    """The thing that is praised or blamed."""
    opinion: str
    """The words that praise or blame it."""
    opinion_sentiment: str
    """positive or negative."""
    opinion_probability: float
    """The summed probability of that polarity's classes."""
    target_start: int
    target_end: int
    opinion_start: int
    opinion_end: int


OPINION_COLUMNS = tuple(field.name for field in fields(Opinion))


@dataclass(frozen=True, slots=True, kw_only=True)
class Sentiment(SentenceResult):
    """The class of a sentence and of each phrase. One that is blank or failed has none."""

    classes: tuple[str, ...]
    """The classes, in the order of `probabilities`."""
    label: str | None = None
    name: str | None = None
    probabilities: tuple[float, ...] = ()
    tree: Tree | None = None
    """The binary tree, labelled with classes."""
    phrases: tuple[PhraseSentiment, ...] = ()
    """Its nodes in pre-order: the sentence first, and words included."""
    opinions: tuple[Opinion, ...] | None = None
    """None unless they were asked for."""

    _COLUMNS: ClassVar = {
        "sentence": ("text", "label", "name", "probabilities", "tree"),
        "phrase": (*_PLACE, "label", "name", "probabilities"),
        "opinion": OPINION_COLUMNS,
    }

    def _pieces(self, unit: str) -> Sequence[object]:
        if unit == "opinion" and self.opinions is None:
            raise ConfigError("these results have no opinions; pass opinions=True to sentiment")
        return Record._pieces(self, unit)

    def _repr_svg_(self) -> str | None:
        notes = [f"{phrase.name} {max(phrase.probabilities):.0%}" for phrase in self.phrases]
        return None if self.tree is None else tree_svg(self.tree, self.classes, notes)


@dataclass(frozen=True, slots=True, kw_only=True)
class PhraseVector(Phrase):
    """A phrase's vector."""

    vector: tuple[float, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Embedding(SentenceResult):
    """The vectors of a sentence and of its phrases, which are in pre-order."""

    vector: tuple[float, ...] | None
    phrases: tuple[PhraseVector, ...]

    _COLUMNS: ClassVar = {"sentence": ("text", "vector"), "phrase": (*_PLACE, "vector")}


@dataclass(frozen=True, slots=True, kw_only=True)
class NextWord(Record):
    """A word that may come next: one of a model's tokens, or a word's first subword piece."""

    text: str
    probability: float

    _COLUMNS: ClassVar = {"word": ("text", "probability", "surprisal")}

    @property
    def surprisal(self) -> float:
        """In bits."""
        return -math.log2(self.probability) if self.probability else math.inf

    def _pieces(self, unit: str) -> Sequence[object]:
        return [self]
