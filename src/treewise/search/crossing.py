"""Beams of fixed width (Stern, Fried and Klein 2017; Hale et al. 2018), in rounds of actions.

For example, take a top-down beam of 3/2/1 with one analysis, (S (NP the dog, when "barks" is next:

    round  the best three successors, and any fast-tracked GEN     word beam after the round
    1      REDUCE -0.3, NT(PP) -2.1, NT(SBAR) -3.0; GEN -9.5       -9.5
    2      REDUCE NT(VP) -0.5, ...; NT(PP) GEN -14.0               -9.5, -14.0
    3      REDUCE NT(VP) GEN -6.0, ...                             -6.0, -9.5

A successor that generates the word joins the word beam, and the others stay live for the next
round. Scores only fall, so after round 3 a live analysis below -9.5 can be dropped at once. The
crossing ends when nothing is live.
"""

from collections.abc import Sequence

import numpy as np

from treewise.core.arrays import Booleans, Floats, Integers
from treewise.core.options import BeamConfig
from treewise.engine.generator import GeneratorPool
from treewise.search.doubt import Losses
from treewise.search.hypotheses import (
    HYPOTHESIS,
    among_best,
    best_first,
    by_search,
    rank_within,
    successors,
)
from treewise.search.strategy import Beam, Crossed, join, log_sum_by, syntactic_part
from treewise.transitions.rules import REDUCE, SHIFT

_BATCH_HYPOTHESES = 6_000  # live at once


class FixedWidth:
    """A `Strategy`: the classic search. Its history is that of `Losses`."""

    def __init__(self, pool: GeneratorPool, config: BeamConfig) -> None:
        self._pool, self._config = pool, config
        self.batch_size = max(1, _BATCH_HYPOTHESES // config.action_beam)

    def start(self) -> Beam:
        first = np.zeros(1, dtype=HYPOTHESIS)
        first["state"] = self._pool.start(np.zeros(1, dtype=int))
        return Beam(first, np.zeros(1))

    def cross(self, beams: Sequence[Beam], slots: Integers, need_states: bool) -> Crossed:
        (live, history), count = join(beams), len(beams)
        live["opened"] = 0
        before = log_sum_by(live["search"], live["log_prob"], count)
        losses = Losses(before, history)
        crossing = WordCrossing(self._pool, slots, self._config, losses)
        found = crossing.run(live)
        kept = log_sum_by(found["search"], found["log_prob"], count)
        syntactic = syntactic_part(found, kept - before)
        errors, history = losses.settle(kept)
        carried = [*map(Beam, (found[own] for own in by_search(found, count)), history)]
        return Crossed(found, carried, kept - before, syntactic, errors, crossing.rounds)


class WordCrossing:
    """Several searches, each crossing the word in its own slot."""

    def __init__(
        self, pool: GeneratorPool, slots: Integers, config: BeamConfig, losses: Losses
    ) -> None:
        self._pool, self._slots, self._config, self._losses = pool, slots, config, losses
        self._found = np.zeros(0, dtype=HYPOTHESIS)  # the word beams so far, best first
        self._floor = np.full(len(slots), -np.inf)  # the worst score in each word beam that is full
        self._given_tag = self._floor.copy()  # the best log p(word | its tag) so far
        self.rounds = np.zeros(len(slots), dtype=int)

    def run(self, live: np.ndarray) -> np.ndarray:
        """Return each search's word beam, best first, in the states just after the word."""
        while len(live):
            owner = live["search"]
            self.rounds[np.unique(owner)] += 1
            every_score, before_word, paid = self._score_successors(live)
            scores = np.where(every_score > self._floor[owner, None], every_score, -np.inf)
            kept = self._keep_best(scores, owner)
            generating = kept[:, SHIFT].copy()
            self._add_to_word_beams(
                live[generating], scores[generating, SHIFT], before_word[generating]
            )
            kept[:, SHIFT] = False
            kept &= scores > self._worth_following()[owner, None]
            dropped = ~kept
            dropped[paid, SHIFT] = False
            self._losses.drop(owner, every_score, dropped)
            live = successors(self._pool, live, scores, kept, self._slots)
        found = self._found
        if len(found):
            shifts, slots = np.full(len(found), SHIFT), self._slots[found["search"]]
            found["state"] = self._pool.advance(found["state"], shifts, slots)
        return found

    def _score_successors(self, live: np.ndarray) -> tuple[Floats, Floats, Integers]:
        """Return every successor's score, [live, actions], and GEN's without the word, [live].

        Last come the rows in which GEN has paid for the word. In the others it is too poor anyway.
        """
        owner = live["search"]
        slots, floor = self._slots[owner], self._floor[owner]
        prediction = self._pool.predict(live["state"], slots)
        scores = live["log_prob"][:, None] + prediction.log_probs
        # Closing TOP would end the sentence early. Its probability is lost, not shared out.
        scores[prediction.only_top_open, REDUCE] = -np.inf
        before_word = scores[:, SHIFT].copy()
        rows = np.flatnonzero(before_word > floor)
        if len(rows):
            word_scores, given_tag = self._pool.word_log_probs(
                prediction.vectors, rows, slots[rows]
            )
            scores[rows, SHIFT] += word_scores
            np.fmax.at(self._given_tag, owner[rows], given_tag)
            self._losses.arrive(owner[rows], scores[rows, SHIFT], given_tag)
        return scores, before_word, rows

    def _keep_best(self, scores: Floats, owner: Integers) -> Booleans:
        """Return which successors are in the action beam or on the fast track."""
        action_beam, _, fast_track = self._config.widths
        kept = among_best(scores, owner, action_beam)
        kept[:, [SHIFT]] |= among_best(scores[:, [SHIFT]], owner, fast_track)
        return kept

    def _add_to_word_beams(self, new: np.ndarray, scores: Floats, before_word: Floats) -> None:
        word_beam = self._config.widths[1]
        new["log_prob"], new["before_word"] = scores, before_word
        found = best_first(np.concatenate([self._found, new]))
        rank = rank_within(found["search"])
        last = found[rank == word_beam - 1]
        self._found, self._floor[last["search"]] = found[rank < word_beam], last["log_prob"]

    def _worth_following(self) -> Floats:
        """Return, for each search, the score below which a live hypothesis is given up.

        An exhaustive search gives up only what cannot enter the word beam. Otherwise, the
        hypothesis must be able to come within a margin of the best, after paying for the word.
        It is guessed to give the word no more than the best p(word | tag) seen so far, since
        analyses differ far more over the next tag than over which word of that tag.
        """
        if self._config.exhaustive:
            return self._floor
        needed, best = self._floor.copy(), self._found[rank_within(self._found["search"]) == 0]
        own = best["search"]
        needed[own] = np.maximum(needed[own], best["log_prob"] - self._config.margin)
        needed[own] -= np.minimum(self._given_tag[own], 0)
        return needed
