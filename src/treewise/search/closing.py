"""What follows a word: phrases close and open, and then the next word comes or the sentence ends.

That is a small beam search of its own, in which every plain run of REDUCE actions is followed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from treewise.core.arrays import Floats, Integers, log_sum
from treewise.core.options import BeamConfig, SearchConfig, fixed_widths
from treewise.engine.generator import GeneratorPool
from treewise.engine.pool import Pool
from treewise.search.hypotheses import among_best, best_first, successors
from treewise.transitions.rules import REDUCE, SHIFT

_MARGIN = 10.0
"""In nats below the word beam's total: what a search with no fixed widths follows."""
_SLACK = 3.0
"""Where a further word is less likely than e^-_SLACK, the margin widens to match."""
_LEADING = 1e-4
"""The probability that an analysis must give a class, to count in the entropy within it."""


@dataclass(frozen=True, slots=True)
class Closings:
    """What follows the word beams of several searches."""

    closed: Floats
    """[searches] the expected number of phrases that end at the word, TOP excepted."""
    left_corners: Floats
    """[searches] the expected number of phrases whose first child ends at the word."""
    finished: np.ndarray
    """The hypotheses that end the sentence, best first, each in its state before closing TOP."""
    ready: np.ndarray
    """The hypotheses that go on to a further word, having paid for GEN."""
    vectors: Floats
    """Their u."""


def close_phrases(
    pool: Pool, beams: np.ndarray, slots: Integers, search: SearchConfig, *, ending: bool
) -> Closings:
    """Follow word beams through every action that concerns their last word.

    Args:
        slots: [searches] the slot after the word.
        ending: Search for `finished`, however unlikely it is that the sentence ends here.
            Otherwise search for the expected counts, to which only likely paths matter.
    """
    system, searches, config = pool.transitions, len(slots), fixed_widths(search)
    margin = config.margin if ending or isinstance(search, BeamConfig) else _MARGIN
    total, best_finished, going_on = np.full((3, searches), -np.inf)
    np.logaddexp.at(total, beams["search"], beams["log_prob"])
    closed, left_corners = np.zeros((2, searches))
    live, finished = beams.copy(), [beams[:0]]
    ready, vectors = [beams[:0]], [np.zeros((0, pool.state_width), np.float32)]
    live["opened"] = 0
    while len(live):
        owner, state = live["search"], pool.look_up(live["state"])
        share = np.exp(live["log_prob"] - total[owner])
        closed += np.bincount(owner, share * (state.action == REDUCE), searches)
        left_corners += np.bincount(owner, share * system.marks_left_corner(state), searches)

        prediction = pool.predict(live["state"], slots[owner])
        scores = live["log_prob"][:, None] + prediction.log_probs
        ends = prediction.only_top_open
        finished.append(live[ends])
        finished[-1]["log_prob"] = scores[ends, REDUCE]
        np.maximum.at(best_finished, owner[ends], scores[ends, REDUCE])
        if not ending:
            ready.append(live.copy())
            ready[-1]["log_prob"] = scores[:, SHIFT]
            vectors.append(prediction.vectors)
            np.logaddexp.at(going_on, owner, scores[:, SHIFT])
        scores[ends, REDUCE] = scores[:, SHIFT] = -np.inf
        if ending:  # keep only the actions that need no further word
            scores[~system.legal(state, np.zeros(len(live), dtype=bool))] = -np.inf
        plain_run = (live["opened"] == 0) & (scores[:, REDUCE] > -np.inf)
        aim = best_finished if ending else np.minimum(total, going_on + _SLACK)
        floor = aim[owner, None] - margin
        hopeful = scores if config.exhaustive else np.where(scores < floor, -np.inf, scores)
        chosen = among_best(hopeful, owner, config.widths[0])
        chosen[:, REDUCE] |= plain_run
        live = successors(pool, live, scores, chosen, slots)
    ended = best_first(np.concatenate(finished))
    return Closings(closed, left_corners, ended, np.concatenate(ready), np.concatenate(vectors))


def expect_next_words(
    pool: GeneratorPool,
    closings: Closings,
    slots: Integers,
    search: SearchConfig,
    exact: bool = False,
) -> Iterator[tuple[int, Floats, float]]:
    """Yield each search with `pool.next_word`'s answer, given that the sentence goes on."""
    ready, least = closings.ready, 0 if exact or fixed_widths(search).exhaustive else _LEADING
    for number in np.unique(ready["search"]).tolist():
        own = np.flatnonzero(ready["search"] == number)
        shares = np.exp(ready["log_prob"][own] - log_sum(ready["log_prob"][own]))
        own, shares = own[shares > least**2], shares[shares > least**2]
        yield number, *pool.next_word(closings.vectors[own], shares, int(slots[number]), least)


def next_words(
    pool: GeneratorPool, beams: np.ndarray, slots: Integers, search: SearchConfig
) -> Iterator[tuple[int, Floats]]:
    """Yield each search with the distribution of its next word, in which rare words matter too."""
    closings = close_phrases(pool, beams, slots, fixed_widths(search), ending=False)
    for number, probs, _ in expect_next_words(pool, closings, slots, search, exact=True):
        yield number, probs
