"""What every way of searching gives when it has carried some beams over one word each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from treewise.core.arrays import Floats, Integers, sum_by


class Beam(NamedTuple):
    """What one search carries from word to word. It is never changed, so prefixes can share it."""

    hypotheses: np.ndarray
    """Records with the fields `search` and `state`, among others."""
    history: Floats
    """Whatever else the strategy remembers."""


@dataclass(frozen=True, slots=True)
class Crossed:
    """The outcome for several searches. Log-probabilities and errors are in nats."""

    found: np.ndarray
    """The word beams, best first. A search that has none is dead."""
    carried: list[Beam]
    log_probs: Floats
    """[searches] log p(word | the words before it)."""
    syntactic: Floats
    """[searches] the part of that which is due to structure, rather than to the choice of word."""
    errors: Floats
    """[searches] an estimate of how far `log_probs` is from the exact value."""
    rounds: Integers


class Strategy(Protocol):
    """A way of choosing which analyses to follow."""

    batch_size: int
    """How many searches to run at once."""

    def start(self) -> Beam:
        """Return the beam before the first word."""

    def cross(self, beams: Sequence[Beam], slots: Integers, need_states: bool) -> Crossed:
        """Carry each beam over the word in its slot. `found` may lack states unless needed."""


def join(beams: Sequence[Beam]) -> tuple[np.ndarray, Floats]:
    """Return the hypotheses of all beams, numbered by search, and their histories as rows."""
    hypotheses = np.concatenate([beam.hypotheses for beam in beams])
    hypotheses["search"] = np.repeat(np.arange(len(beams)), [len(b.hypotheses) for b in beams])
    return hypotheses, np.stack([beam.history for beam in beams])


def log_sum_by(groups: Integers, log_probs: Floats, count: int) -> Floats:
    totals = np.full(count, -np.inf)
    np.logaddexp.at(totals, groups, log_probs)
    return totals


def syntactic_part(found: np.ndarray, log_probs: Floats) -> Floats:
    """Return what is left of each word's log-probability after its mean cost within an analysis.

    That is minus the Kullback-Leibler divergence of the analyses after the word from those before.
    """
    owner, count = found["search"], len(log_probs)
    shares = np.exp(found["log_prob"] - log_sum_by(owner, found["log_prob"], count)[owner])
    lexical = sum_by(owner, shares * (found["log_prob"] - found["before_word"]), count)
    return np.clip(log_probs - lexical, log_probs, 0)
