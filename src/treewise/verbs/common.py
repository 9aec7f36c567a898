"""What the verbs share: one bad sentence never costs the others."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from treewise.nn.levels import Floats
from treewise.rnng.network import RNNG
from treewise.text.sentences import Sentence

Result = TypeVar("Result")

DEAD_BEAM = "no analysis in the beam could continue"
_SAMPLED_AT_ONCE = 20_000  # sentences times samples, whose trees are all in memory together


def over_usable(
    sentences: Sequence[Sentence],
    compute: Callable[[list[list[str]]], Sequence[Result]],
    samples: int = 1,
) -> Iterator[tuple[Sentence, Result | None]]:
    """Pair each sentence with `compute`'s result for its words, or None if it is unusable."""
    size = max(1, _SAMPLED_AT_ONCE // samples)
    for start in range(0, len(sentences), size):
        chunk = [(sentence, sentence.usable) for sentence in sentences[start : start + size]]
        results = iter(compute([sentence.words for sentence, usable in chunk if usable]))
        for sentence, usable in chunk:
            yield sentence, next(results) if usable else None


def header(sentence: Sentence, failure: str = "") -> dict[str, Any]:
    """Return the fields of `SentenceResult`. `failure` is what went wrong in a usable sentence."""
    message = sentence.problem or (failure if sentence.tokens else "")
    return {
        "text": sentence.text,
        "source": sentence.source,
        "line": sentence.line,
        "status": "failed" if message else "ok" if sentence.tokens else "blank",
        "message": message,
    }


def spelling(generator: RNNG, words: Sequence[str], vocabulary: str | None) -> Floats:
    """Return each word's log-probability of being spelt so: all 0 with a closed vocabulary."""
    if vocabulary_mode(generator, vocabulary) == "closed":
        return np.zeros(len(words))
    return generator.vocabulary.spelling_log_probs(words)


def vocabulary_mode(generator: RNNG, requested: str | None) -> str:
    return requested or ("open" if generator.architecture.open_vocabulary else "closed")


def commonest_tags(generator: RNNG, words: Sequence[str]) -> list[str]:
    return [generator.vocabulary.tags[generator.vocabulary.word_id(word)] for word in words]


def log_sum(log_probs: Floats) -> float:
    return float(np.logaddexp.reduce(log_probs))
