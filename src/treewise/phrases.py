"""The immutable records of sentiment and vectors, phrase by phrase."""

from collections.abc import Iterable
from dataclasses import dataclass

from treewise.core.settings import check_count
from treewise.results import SentenceResult
from treewise.trees.tree import Tree

_SIMILARITIES_AT_ONCE = 4_000_000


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
    """The class as the training data spelt it, such as 3."""
    name: str
    """The same as people read it, such as Positive."""
    probabilities: tuple[float, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Sentiment(SentenceResult):
    """The class of a sentence and of each phrase. One that is blank or failed has none."""

    classes: tuple[str, ...]
    """The order of all probabilities."""
    label: str | None = None
    name: str | None = None
    probabilities: tuple[float, ...] = ()
    tree: Tree | None = None
    """The binary tree, labelled with classes."""
    phrases: tuple[PhraseSentiment, ...] = ()
    """Its nodes in pre-order: the sentence first, and words included."""

    def _repr_svg_(self) -> str | None:
        from treewise.pictures import draw

        return None if self.tree is None else draw(self, format="svg")


@dataclass(frozen=True, slots=True, kw_only=True)
class PhraseVector(Phrase):
    """A phrase's vector."""

    vector: tuple[float, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Embedding(SentenceResult):
    """The vectors of a sentence and of its phrases, which are in pre-order."""

    vector: tuple[float, ...] | None
    phrases: tuple[PhraseVector, ...]


def nearest_phrases(
    phrases: Iterable[PhraseVector], count: int = 5
) -> dict[str, list[tuple[str, float]]]:
    """Return for each phrase's text the `count` others nearest by cosine, with their similarity.

    Of phrases with the same text, the first stands for all.
    """
    import numpy as np

    check_count("count", count, 1)
    distinct: dict[str, tuple[float, ...]] = {}
    for phrase in phrases:
        distinct.setdefault(phrase.text, phrase.vector)
    texts, count = list(distinct), min(count, len(distinct) - 1)
    if count < 1:
        return {text: [] for text in texts}
    vectors = np.array(list(distinct.values()))
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    nearest, step = {}, max(1, _SIMILARITIES_AT_ONCE // len(texts))
    for start in range(0, len(texts), step):
        for own, cosines in enumerate(vectors[start : start + step] @ vectors.T, start):
            cosines[own] = -np.inf
            best = sorted(np.argpartition(-cosines, count - 1)[:count], key=lambda k: -cosines[k])
            nearest[texts[own]] = [(texts[k], float(cosines[k])) for k in best]
    return nearest
