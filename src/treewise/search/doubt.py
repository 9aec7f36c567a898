"""Estimating how far a search's surprisal is from the exact value.

The error comes from analyses that were not followed. Their share of the probability is known, but
not how well they would have predicted the word. That is guessed, so the error is estimated as
large where much was left aside and what was followed predicted the word's tag badly.
"""

import numpy as np

from treewise.core.arrays import Booleans, Floats, Integers, sum_by
from treewise.core.options import DOUBTFUL_BITS

DOUBTFUL_NATS = DOUBTFUL_BITS * np.log(2)
_YIELD = 0.1
"""The probability with which what was left aside is guessed to lead to the word's tag."""
_FADING = 0.7
"""How much of the loss at one word still counts at the next."""
_MOST_EARLIER = 3.0
"""The most nats lost at earlier words that count."""


def estimate_error(unexplored: Floats, tag: Floats) -> Floats:
    """Return nats, given the share that was left aside and the share that reached the tag."""
    return np.log1p(_YIELD * np.maximum(unexplored, 0) / np.maximum(tag, 1e-30))


class Losses:
    """The probability that some searches drop for good while each crosses one word.

    Args:
        before: [searches] the log-probability of each one's beam.
        history: [searches, 1] the nats lost at earlier words, which count less as they recede.
    """

    def __init__(self, before: Floats, history: Floats) -> None:
        self._before, self._earlier, self._lost = before, history[:, 0], np.zeros(len(before))
        self._tag, self._arrived = np.zeros(len(before)), np.full(len(before), -np.inf)

    def drop(self, owner: Integers, scores: Floats, dropped: Booleans) -> None:
        """Count those successors, [rows, actions], that are `dropped` before the word."""
        shares = np.exp(
            scores - self._before[owner, None], where=dropped, out=np.zeros_like(scores)
        )
        self._lost += sum_by(owner, shares.sum(axis=1), len(self._lost))

    def arrive(self, owner: Integers, log_probs: Floats, given_tag: Floats) -> None:
        """Count analyses that have paid for the word, whether or not they are then kept."""
        possible = log_probs > -np.inf
        owner, log_probs, given_tag = owner[possible], log_probs[possible], given_tag[possible]
        shares = np.exp(log_probs - given_tag - self._before[owner])
        self._tag += sum_by(owner, shares, len(self._tag))
        np.logaddexp.at(self._arrived, owner, log_probs)

    def settle(self, kept: Floats) -> tuple[Floats, Floats]:
        """Return each error and the next history, given the log-probability of each word beam."""
        alive = kept > -np.inf
        cut = np.subtract(self._arrived, kept, where=alive, out=np.zeros(len(kept))).clip(min=0)
        # A heuristic: earlier losses count as a share left aside, and less where the tag is rare.
        earlier = np.minimum(self._earlier, _MOST_EARLIER) * np.sqrt(self._tag)
        loss = np.minimum(cut + estimate_error(self._lost, self._tag), 1)
        error = cut + estimate_error(self._lost + earlier, self._tag)
        return error, (_FADING * self._earlier + loss)[:, None]
