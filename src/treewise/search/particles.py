"""The particle filter of Crabbé, Fabre and Pallier (2019), a beam of varying width.

Before each word the particles are shared out among the analyses, in proportion to their
probabilities. An analysis passes its particles on to its successors in the same way, and one that
gets none, after rounding, is dropped. Nothing is random.
"""

from collections.abc import Sequence

import numpy as np

from treewise.core.arrays import Floats, Integers
from treewise.core.options import ParticleFilter
from treewise.engine.generator import GeneratorPool
from treewise.search.doubt import Losses
from treewise.search.hypotheses import HYPOTHESIS, best_first, by_search, rank_within, successors
from treewise.search.strategy import Beam, Crossed, join, log_sum_by, syntactic_part
from treewise.transitions.rules import REDUCE, SHIFT

_BATCH_PARTICLES = 200_000


class Particles:
    """A `Strategy`. Its history is that of `Losses`, then the log-probability shared out."""

    def __init__(self, pool: GeneratorPool, config: ParticleFilter) -> None:
        self._pool, self._particles = pool, config.particles
        self.batch_size = min(64, max(1, _BATCH_PARTICLES // config.particles))

    def start(self) -> Beam:
        first = np.zeros(1, dtype=HYPOTHESIS)
        first["state"] = self._pool.start(np.zeros(1, dtype=int))
        return Beam(first, np.zeros(2))

    def cross(self, beams: Sequence[Beam], slots: Integers, need_states: bool) -> Crossed:
        (live, history), count = join(beams), len(beams)
        live["opened"] = 0
        before = log_sum_by(live["search"], live["log_prob"], count)
        losses, rounds = Losses(before, history), np.zeros(count, dtype=int)
        particles, arrivals = self._share_out(live, history[:, 1]), []
        while len(live):
            owner = live["search"]
            rounds[np.unique(owner)] += 1
            prediction = self._pool.predict(live["state"], slots[owner])
            probs = np.exp(prediction.log_probs)
            probs[prediction.only_top_open, REDUCE] = 0  # that would end the sentence early
            passed = np.rint(particles[:, None] * probs)
            # However few the particles are, each search's best analysis reaches the word.
            passed[(rank_within(owner) == 0) & (rounds[owner] == 1), SHIFT] += 1
            scores = np.where(probs > 0, live["log_prob"][:, None] + prediction.log_probs, -np.inf)
            losses.drop(owner, scores, passed == 0)
            if len(rows := passed[:, SHIFT].nonzero()[0]):
                word, given_tag = self._pool.word_log_probs(
                    prediction.vectors, rows, slots[owner[rows]]
                )
                new = live[rows]
                new["before_word"], new["log_prob"] = (
                    scores[rows, SHIFT],
                    scores[rows, SHIFT] + word,
                )
                losses.arrive(new["search"], new["log_prob"], given_tag)
                arrivals.append(new[word > -np.inf])
            passed[:, SHIFT] = 0
            live = successors(self._pool, live, scores, passed > 0, slots)
            particles = passed[passed > 0]

        found = best_first(np.concatenate(arrivals))
        totals = log_sum_by(found["search"], found["log_prob"], count)
        found = found[self._share_out(found, totals) > 0]
        if len(found):
            shifts = np.full(len(found), SHIFT)
            found["state"] = self._pool.advance(found["state"], shifts, slots[found["search"]])
        kept = log_sum_by(found["search"], found["log_prob"], count)
        errors, lost = losses.settle(kept)
        history = np.column_stack([lost, totals])
        carried = [*map(Beam, (found[own] for own in by_search(found, count)), history)]
        log_probs = kept - before
        return Crossed(found, carried, log_probs, syntactic_part(found, log_probs), errors, rounds)

    def _share_out(self, hypotheses: np.ndarray, totals: Floats) -> Floats:
        """Return each hypothesis's particles. The best of a search gets at least one."""
        owner = hypotheses["search"]
        particles = np.rint(self._particles * np.exp(hypotheses["log_prob"] - totals[owner]))
        result: Floats = np.maximum(particles, rank_within(owner) == 0)
        return result
