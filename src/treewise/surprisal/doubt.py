"""Counting the words of a run whose surprisal the search may have got wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

from treewise.core.options import (
    DOUBTFUL_BITS,
    LEAST_TOLERANCE,
    AdaptiveSearch,
    BeamConfig,
    ParticleFilter,
    SearchConfig,
)
from treewise.core.spans import tokens_in
from treewise.results import SentenceMeasures


def count_doubtful(record: SentenceMeasures, errors: Sequence[float]) -> int:
    """Return how many displayed words are in doubt, given each token's `search_error`."""
    ends = [token.end for token in record.tokens]
    totals = (sum(errors[tokens_in((word.start, word.end), ends)]) for word in record.words)
    return sum(total > DOUBTFUL_BITS for total in totals)


@dataclass(slots=True)
class Doubt:
    """A running count."""

    words: int = 0
    doubtful: int = 0

    def __str__(self) -> str:
        count = f"{self.doubtful:,} of {self.words:,} word(s)"
        return f"{count} with an estimated search error over {DOUBTFUL_BITS} bits"

    def describe(self, search: SearchConfig, with_targets: bool) -> str:
        """Return the line with which a command ends."""
        if not self.doubtful:
            return str(self)
        scope = ", counting those that are not targets" if with_targets else ""
        return f"{self}{scope} (see --measures search_error); {_advice(search)}"


def _advice(search: SearchConfig) -> str:
    if isinstance(search, BeamConfig):
        return "to widen the search, give a larger --action-beam"
    if isinstance(search, ParticleFilter):
        return "to widen the search, give more --particles"
    if search.tolerance <= LEAST_TOLERANCE:
        return "to check them, give --action-beam 2000 in place of --tolerance"
    smaller = min(search.tolerance / 5, AdaptiveSearch().tolerance)
    return f"to widen the search, give --tolerance {max(smaller, LEAST_TOLERANCE):g}"
