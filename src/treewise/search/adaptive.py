"""The default search, which spends its effort where a word needs it.

Each action that has not been taken waits on an *agenda*, with its *share* of the probability of the
words so far, and costs nothing until it is taken. A round takes every action whose share is above a
threshold, and the search of a word ends when there is none.

The threshold is a small fraction of the probability found so far for the word's *tag*, since no
analysis can give a word much more than p(word | tag). So an expected word is settled by a few
likely analyses. After "The horse raced past the barn", the verb "fell" finds little, and the
threshold falls until it reaches actions left waiting at "raced". Those *lag* behind: they must
generate the words in between before they can add to this one.

A generator may have a look-ahead head, which says how likely each action is to lead to the tag.
An action's share then counts in proportion to that *hope*. `agenda` runs the rounds.
"""

from collections.abc import Sequence

import numpy as np

from treewise.backend.threads import stop_if_abandoned
from treewise.core.arrays import Floats, Integers, sum_by
from treewise.core.options import AdaptiveSearch, fixed_widths
from treewise.engine.generator import GeneratorPool
from treewise.engine.pool import NOT_TOLD
from treewise.engine.tables import EMPTY
from treewise.search import agenda as rounds
from treewise.search.agenda import HOPE, MOST_LAG, TALLY, WAITING, Agenda, Scratch
from treewise.search.doubt import DOUBTFUL_NATS, estimate_error
from treewise.search.hypotheses import HYPOTHESIS, best_first, by_search, rank_within
from treewise.search.strategy import Beam, Crossed, join, log_sum_by, syntactic_part
from treewise.transitions.rules import SHIFT, START

_CREDIT = 0.5
"""This part of the share never followed is assumed to predict the word as well as the rest."""
_MOST_HOPED = 1.5
"""A look-ahead head scales that by an action's hope over p(tag), up to this."""
_DECAY, _BOOST = 0.1, 0.5
"""At each word, a waiting share is multiplied by _DECAY / p(tag) ** _BOOST. So it fades while
the leading analyses predict well, and gains on them when they do not."""
_MOST_BEHIND = 0.5
"""The most that those shares may then add up to, beside the 1 of the analyses that arrived.
Without a limit, one surprising word would make the search follow all of them."""
_KEPT = 1e-3
"""The smallest share that is kept on the agenda, as a fraction of the tolerance."""
_WIDENING = 6
"""The search of a word in doubt goes on, with a tolerance this many times smaller. Doubt is here
judged without the look-ahead head, which would find fewer such words."""
_SHOWN = 0.1
"""The smallest share of a survivor that measures such as entropy see, in the same unit."""
_ROOM = 4000  # on the agenda of each search, to begin with


class Adaptive:
    """A `Strategy`. Its history is log p(words so far), then a scale for each recent word.

    A scale is the log of the word's probability times the factor by which waiting shares were
    multiplied there. A lagging analysis is divided by it when it generates that word. The factor
    thus steers only which actions are taken, and every probability found is exact.
    """

    batch_size = 16

    def __init__(self, pool: GeneratorPool, config: AdaptiveSearch) -> None:
        self._pool, self._config, rows = pool, config, len(pool.tables.counting)
        self._batch = Scratch(
            lists=np.empty((3, rows), np.int64),
            u=np.empty(
                (rows, max(pool.state_width, pool.weights.network.action_offsets.shape[1])),
                np.float32,
            ),
            log_probs=np.empty((rows, pool.transitions.count), np.float32),
            words=np.empty((rows, 2), np.float32),
            not_told=NOT_TOLD,
        )

    def start(self) -> Beam:
        return Beam(np.array([(1, HOPE, 0, EMPTY, START, 0, 0)], WAITING), np.zeros(1 + MOST_LAG))

    def cross(self, beams: Sequence[Beam], slots: Integers, need_states: bool) -> Crossed:
        tolerance, count = self._config.tolerance, len(beams)
        agenda = self._run(*join(beams), slots)
        tallies, history = agenda.tallies, agenda.history
        found = best_first(agenda.found[: agenda.sizes[1]])
        behind = agenda.waiting[: agenda.sizes[0]]
        totals = log_sum_by(found["search"], found["log_prob"], count)
        shares = np.exp(found["log_prob"] - totals[found["search"]])
        word_log_probs = totals - history[:, 0]
        credited = behind["share"] * (behind["lag"] == 0)
        if len(self._pool.weights.network.action_offsets):
            reached = np.maximum(tallies["tag"], 1e-9)[behind["search"]]
            credited *= np.minimum(behind["hope"] / reached, _MOST_HOPED)
        followed = 1 + tallies["late"] - _CREDIT * sum_by(behind["search"], credited, count)
        log_probs = np.minimum(word_log_probs - np.log(followed), 0)

        carried = self._carry(agenda, found, shares, totals, word_log_probs)
        rank = rank_within(found["search"])
        shown = (shares > _SHOWN * tolerance) & (rank < fixed_widths(self._config).action_beam)
        found = found[shown | (rank == 0)]
        if need_states and len(found):
            shifts = np.full(len(found), SHIFT)
            found["state"] = self._pool.advance(found["state"], shifts, slots[found["search"]])
        # A heuristic: a lagging action's hope is of the word at which it began to wait.
        errors = estimate_error(tallies["hoped"] / HOPE, tallies["tag"])
        syntactic = syntactic_part(found, log_probs)
        return Crossed(found, carried, log_probs, syntactic, errors, tallies["rounds"])

    def _run(self, waiting: np.ndarray, history: Floats, slots: Integers) -> Agenda:
        """Take actions until none is above its search's threshold."""
        pool, tolerance, tallies = self._pool, self._config.tolerance, np.zeros(len(slots), TALLY)
        tallies["unexplored"] = sum_by(waiting["search"], waiting["share"], len(slots))
        tallies["hoped"] = sum_by(waiting["search"], waiting["share"] * waiting["hope"], len(slots))
        sizes, found = np.array([len(waiting), 0]), np.zeros(0, HYPOTHESIS)
        agenda = Agenda(waiting, found, sizes, tallies, slots, history, _KEPT * tolerance)
        outcome, tallies["tolerance"] = rounds.AGENDA_FULL, tolerance
        while outcome != rounds.DONE:
            stop_if_abandoned()
            if outcome == rounds.POOL_FULL:
                pool.grow()
            elif outcome == rounds.AGENDA_FULL:
                room = 2 * len(agenda.waiting) + _ROOM * len(slots)
                waiting, found = np.empty(room, WAITING), np.empty(room, HYPOTHESIS)
                waiting[: sizes[0]] = agenda.waiting[: sizes[0]]
                found[: sizes[1]] = agenda.found[: sizes[1]]
                agenda = agenda._replace(waiting=waiting, found=found)
                lists = np.empty((3, room), np.int64)
            network = pool.weights.network
            outcome = rounds.run_rounds(
                network, pool.tables, pool.words, agenda, self._batch, lists
            )
            if outcome == rounds.DONE:
                doubtful = estimate_error(tallies["unexplored"], tallies["tag"]) > DOUBTFUL_NATS
                if (widened := doubtful & (tallies["tolerance"] == tolerance)).any():
                    tallies["tolerance"][widened] /= _WIDENING
                    outcome = rounds.ROUND_OVER
        return agenda

    def _carry(
        self,
        agenda: Agenda,
        found: np.ndarray,
        shares: Floats,
        totals: Floats,
        word_log_probs: Floats,
    ) -> list[Beam]:
        """Return each search's agenda for the next word."""
        growth = _DECAY / np.clip(agenda.tallies["tag"], 1e-9, 1) ** _BOOST
        growth = np.minimum(growth, _MOST_BEHIND / np.maximum(agenda.tallies["unexplored"], 1e-9))
        behind = agenda.waiting[: agenda.sizes[0]]
        behind["share"] *= growth[behind["search"]]
        behind["lag"] += 1
        arrived = np.zeros(len(found), WAITING)
        arrived["share"], arrived["hope"], arrived["action"] = shares, HOPE, SHIFT
        arrived["search"], arrived["state"] = found["search"], found["state"]
        waiting = np.concatenate([arrived, behind])
        kept = (waiting["share"] > agenda.least) & (waiting["lag"] <= MOST_LAG)
        waiting = waiting.compress(kept)
        waiting = waiting.take(np.argsort(waiting["search"], kind="stable"))
        scales = word_log_probs + np.log(growth)
        history = np.column_stack([totals, scales, agenda.history[:, 1:-1]])
        return [*map(Beam, (waiting[own] for own in by_search(waiting, len(totals))), history)]
