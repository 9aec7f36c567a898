"""Counting the words of a run whose surprisal the search may have got wrong."""

import logging
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from treewise.core.options import (
    LEAST_TOLERANCE,
    AdaptiveSearch,
    BeamConfig,
    ParticleFilter,
    SearchConfig,
)
from treewise.results import SentenceMeasures

log = logging.getLogger("treewise")

DOUBTFUL_BITS = 0.5


def count_doubtful(record: SentenceMeasures, errors: Sequence[float]) -> int:
    """Return how many displayed words are in doubt, given each token's `search_error`."""
    ends, totals = [word.end for word in record.words], dict[int, float]()
    for token, error in zip(record.tokens, errors, strict=False):
        word = bisect_right(ends, token.start)
        totals[word] = totals.get(word, 0) + error
    return sum(total > DOUBTFUL_BITS for total in totals.values())


@dataclass(slots=True)
class Doubt:
    """A running count. A command turns `warns` off, as it ends with a line of its own."""

    words: int = 0
    doubtful: int = 0
    warns: bool = True

    def __str__(self) -> str:
        return f"{self.doubtful:,} of {self.words:,} word(s) in doubt by over {DOUBTFUL_BITS} bits"

    def describe(self, search: SearchConfig, with_targets: bool) -> str:
        """Return the line with which a command ends."""
        if not self.doubtful:
            return str(self)
        scope = ", counting those that are not targets" if with_targets else ""
        return f"{self}{scope} (see --measures search_error); {_advice(search)}"

    @contextmanager
    def warning(self, measures: Sequence[str]) -> Iterator[None]:
        """Warn if any word measured in the block is in doubt, unless `measures` will show it."""
        words, doubtful = self.words, self.doubtful
        yield
        new = Doubt(self.words - words, self.doubtful - doubtful)
        if new.doubtful and self.warns and "search_error" not in measures:
            log.warning("%s; the measure search_error shows which", new)


def _advice(search: SearchConfig) -> str:
    if isinstance(search, BeamConfig):
        return "to widen the search, give a larger --action-beam"
    if isinstance(search, ParticleFilter):
        return "to widen the search, give more --particles"
    if search.tolerance <= LEAST_TOLERANCE:
        return "to check them, give --action-beam 2000 in place of --tolerance"
    smaller = min(search.tolerance / 5, AdaptiveSearch().tolerance)
    return f"to widen the search, give --tolerance {max(smaller, LEAST_TOLERANCE):g}"
