"""What a search can report at each word. This module does not import the engine."""

from dataclasses import dataclass

import numpy as np

from treewise.core.arrays import Floats, log_sum

DEAD_BEAM = "no analysis in the beam could continue"


@dataclass(frozen=True, slots=True, kw_only=True)
class BeamOutputs:
    """Which optional fields of `Survivors` to fill. Each costs time."""

    actions: bool = False
    """At every word."""
    last_actions: bool = False
    """`actions` and `finished_actions`, at the last word of a sentence."""
    open_counts: bool = False
    """`begun` and `containing`."""
    closing_counts: bool = False
    """`closed` and `left_corners`."""
    ending: bool = False
    """`finished`, at the last word of a sentence."""
    next_entropy: bool = False
    last_next_word: bool = False
    """`next_word`, at the last word of a sentence."""


@dataclass(slots=True)
class Survivors:
    """The word beam just after one word, best first. Arrays are [hypotheses].

    The four counts are expected numbers of phrases in the finished tree, TOP excepted.
    """

    log_probs: Floats
    """log p(words so far, partial tree), without the spelling of unknown words."""
    word_log_prob: float
    """log p(word | the words before it), also without spelling."""
    syntactic_log_prob: float
    """The part of that which is due to structure."""
    error: float
    """An estimate of how far `word_log_prob` is from the exact value."""
    rounds: int
    actions: list[list[int]] | None = None
    """How each was built."""
    begun: float | None = None
    """Phrases that begin at the word."""
    containing: float | None = None
    """Phrases that contain it."""
    closed: float | None = None
    """Phrases that end at it."""
    left_corners: float | None = None
    """Phrases whose first child ends at it."""
    finished: Floats | None = None
    """log p(words, tree) of the trees found when the sentence ends here, best first."""
    finished_actions: list[list[int]] | None = None
    """The actions of the best of those, as many as a word beam holds."""
    next_word: Floats | None = None
    """The distribution of the next word, given that there is one; see `GeneratorPool`."""
    next_entropy: float | None = None
    """Its entropy, in nats."""

    @property
    def shares(self) -> Floats:
        """Each survivor's share of the word beam's probability."""
        shares: Floats = np.exp(self.log_probs - log_sum(self.log_probs))
        return shares
