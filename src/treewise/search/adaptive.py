"""The default search, which spends its effort where a word needs it.

Each action that has not been taken waits on an *agenda*, with its *share* of the probability of the
words so far, and costs nothing until it is taken. A round takes every action whose share is above a
threshold, and the search of a word ends when there is none.

The threshold is a small fraction of the probability found so far for the word's *tag*, since no
analysis can give a word much more than p(word | tag). So an expected word is settled by a few
likely analyses. After "The horse raced past the barn", the verb "fell" finds little, and the
threshold falls until it reaches actions left waiting at "raced". Those *lag* behind: they must
generate the words in between before they can add to this one.
"""

from collections.abc import Sequence

import numpy as np

from treewise.core.arrays import Booleans, Floats, Integers, sum_by
from treewise.core.options import AdaptiveSearch, fixed_widths
from treewise.search.doubt import estimate_error
from treewise.search.hypotheses import HYPOTHESIS, best_first, by_search, rank_within
from treewise.search.scorer import GeneratorScorer
from treewise.search.strategy import Beam, Crossed, join, log_sum_by, syntactic_part
from treewise.transitions.base import FIRST_NT, REDUCE, SHIFT, START

_WAITING = np.dtype(
    [
        ("share", np.float64),
        ("search", np.int32),
        ("state", np.int32),  # in which the action is to be taken
        ("action", np.int32),
        ("lag", np.int16),  # words still to generate after the action, before the current one
        ("opened", np.int16),  # NT actions since the last word, this one included
    ]
)
_CREDIT = 0.5
"""This part of the share never followed is assumed to predict the word as well as the rest."""
_MOST_LAG = 12
"""An action that has waited for more words than this is forgotten."""
_HOPE = 0.2
"""The probability with which waiting actions are hoped to lead to the word's tag."""
_DECAY, _BOOST = 0.1, 0.5
"""At each word, a waiting share is multiplied by _DECAY / p(tag) ** _BOOST. So it fades while
the leading analyses predict well, and gains on them when they do not."""
_MOST_BEHIND = 0.5
"""The most that those shares may then add up to, beside the 1 of the analyses that arrived.
Without a limit, one surprising word would make the search follow all of them."""
_KEPT = 1e-3
"""The smallest share that is kept on the agenda, as a fraction of the tolerance."""
_SHOWN = 0.1
"""The smallest share of a survivor that measures such as entropy see, in the same unit."""
_EFFORT = 10
"""A costly word's threshold rises: it has doubled after _EFFORT / tolerance actions."""


class Adaptive:
    """A `Strategy`. Its history is log p(words so far), then a scale for each recent word.

    A scale is the log of the word's probability times the factor by which waiting shares were
    multiplied there. A lagging analysis is divided by it when it generates that word. The factor
    thus steers only which actions are taken, and every probability found is exact.
    """

    batch_size = 16

    def __init__(self, scorer: GeneratorScorer, config: AdaptiveSearch) -> None:
        self._scorer, self._config = scorer, config

    def start(self, state: int) -> Beam:
        return Beam(np.array([(1, 0, state, START, 0, 0)], _WAITING), np.zeros(1 + _MOST_LAG))

    def cross(self, beams: Sequence[Beam], slots: Integers, need_states: bool) -> Crossed:
        tolerance, count = self._config.tolerance, len(beams)
        waiting, history = join(beams)
        agenda = _Agenda(self._scorer, waiting, slots, history, tolerance)
        agenda.run()
        found = best_first(np.concatenate(agenda.found))
        totals = log_sum_by(found["search"], found["log_prob"], count)
        shares = np.exp(found["log_prob"] - totals[found["search"]])
        word_log_probs = totals - history[:, 0]
        followed = 1 + agenda.late - _CREDIT * agenda.waiting_here()
        log_probs = np.minimum(word_log_probs - np.log(followed), 0)

        carried = self._carry(agenda, found, shares, totals, word_log_probs)
        rank = rank_within(found["search"])
        shown = (shares > _SHOWN * tolerance) & (rank < fixed_widths(self._config).action_beam)
        found = found[shown | (rank == 0)]
        if need_states and len(found):
            shifts = np.full(len(found), SHIFT)
            found["state"] = self._scorer.advance(found["state"], shifts, slots[found["search"]])
        errors = estimate_error(agenda.unexplored, agenda.tag)
        syntactic = syntactic_part(found, log_probs)
        return Crossed(found, carried, log_probs, syntactic, errors, agenda.rounds)

    def _carry(
        self,
        agenda: "_Agenda",
        found: np.ndarray,
        shares: Floats,
        totals: Floats,
        word_log_probs: Floats,
    ) -> list[Beam]:
        """Return each search's agenda for the next word."""
        growth = _DECAY / np.clip(agenda.tag, 1e-9, 1) ** _BOOST
        growth = np.minimum(growth, _MOST_BEHIND / np.maximum(agenda.unexplored, 1e-9))
        behind = agenda.waiting[: agenda.size]
        behind["share"] *= growth[behind["search"]]
        behind["lag"] += 1
        arrived = np.zeros(len(found), _WAITING)
        arrived["share"], arrived["action"] = shares, SHIFT
        arrived["search"], arrived["state"] = found["search"], found["state"]
        waiting = np.concatenate([arrived, behind])
        kept = (waiting["share"] > _KEPT * self._config.tolerance) & (waiting["lag"] <= _MOST_LAG)
        waiting = waiting.compress(kept)
        waiting = waiting.take(np.argsort(waiting["search"], kind="stable"))
        scales = word_log_probs + np.log(growth)
        history = np.column_stack([totals, scales, agenda.history[:, 1:-1]])
        return [*map(Beam, (waiting[own] for own in by_search(waiting, len(totals))), history)]


class _Agenda:
    """The waiting actions of several searches, each crossing the word in its own slot."""

    def __init__(
        self,
        scorer: GeneratorScorer,
        waiting: np.ndarray,
        slots: Integers,
        history: Floats,
        tolerance: float,
    ) -> None:
        self._scorer, self._slots, self._tolerance = scorer, slots, tolerance
        self.waiting, self.size, self.history = waiting, len(waiting), history
        """An action that has been taken stays in `waiting`, with a share of 0."""
        self.unexplored = sum_by(waiting["search"], waiting["share"], len(slots))
        self.tag, self.late = np.zeros((2, len(slots)))
        """The share that has reached the word's tag; and that which has caught up from behind."""
        self.found: list[np.ndarray] = []
        self.rounds, self._taken = np.zeros((2, len(slots)), dtype=int)

    def run(self) -> None:
        chosen = self._above_threshold()
        # Each beam begins with its best analysis, which is followed however small its share.
        chosen[np.searchsorted(self.waiting["search"], np.arange(len(self._slots)))] = True
        while len(rows := chosen.nonzero()[0]):
            self._expand(self._take(rows))
            chosen = self._above_threshold()

    def waiting_here(self) -> Floats:
        """Return each search's share that has reached the current word and not been followed."""
        waiting = self.waiting[: self.size]
        return sum_by(waiting["search"], waiting["share"] * (waiting["lag"] == 0), len(self._slots))

    def _above_threshold(self) -> Booleans:
        threshold = self._tolerance * (self.tag + _HOPE * np.maximum(self.unexplored, 0))
        threshold *= 1 + (self._taken * self._tolerance / _EFFORT) ** 2
        waiting = self.waiting[: self.size]
        above: Booleans = waiting["share"] > threshold.take(waiting["search"])
        return above

    def _take(self, rows: Integers) -> np.ndarray:
        """Take actions off the agenda. Return them in order of the word that they lead to."""
        waiting, count = self.waiting, len(self._slots)
        live = waiting.take(rows)
        waiting["share"][rows] = 0
        taken = np.bincount(live["search"], minlength=count)
        self._taken += taken
        self.rounds += taken > 0
        self.unexplored -= np.bincount(live["search"], live["share"], count)
        return live.take(np.lexsort((live["lag"], live["search"])))

    def _expand(self, live: np.ndarray) -> None:
        """Take some actions, and put those that can follow them on the agenda."""
        scorer, owner, lag, action = self._scorer, live["search"], live["lag"], live["action"]
        slots, states = self._slots[owner] - lag, live["state"].astype(int)
        if len(moving := (action != START).nonzero()[0]):
            before = slots - (action == SHIFT)
            states[moving] = scorer.advance(states[moving], action[moving], before[moving])
        prediction = scorer.predict(states, slots)
        shares = live["share"][:, None] * np.exp(prediction.log_probs)
        # Closing TOP would end the sentence early. Its probability is lost, not shared out.
        shares[prediction.only_top_open, REDUCE] = 0
        word, given_tag = scorer.word_log_probs(prediction, np.arange(len(live)), slots)

        rows = ((lag == 0) & (shares[:, SHIFT] > 0) & (word > -np.inf)).nonzero()[0]
        self._arrive(
            live.take(rows), states[rows], shares[rows, SHIFT], word[rows], given_tag[rows]
        )
        shares[:, SHIFT] *= np.exp(np.where(lag > 0, word - self.history[owner, lag], -np.inf))
        self.late += np.bincount(owner, shares[:, SHIFT] * (lag == 1), len(self.late))

        parents, actions = (shares > _KEPT * self._tolerance).nonzero()
        new, generates = live.take(parents), actions == SHIFT
        new["share"], new["state"], new["action"] = (
            shares[parents, actions],
            states[parents],
            actions,
        )
        new["lag"] -= generates
        new["opened"] = (new["opened"] + (actions >= FIRST_NT)) * ~generates
        self._add(new)

    def _arrive(
        self, live: np.ndarray, states: Integers, shares: Floats, word: Floats, given_tag: Floats
    ) -> None:
        """Record analyses that generate the current word. `shares` have paid for GEN alone."""
        owner, found = live["search"], np.empty(len(live), HYPOTHESIS)
        self.tag += np.bincount(owner, shares * np.exp(word - given_tag), len(self.tag))
        found["search"], found["state"], found["opened"] = owner, states, live["opened"]
        found["before_word"] = np.log(shares) + self.history[owner, 0]
        found["log_prob"] = found["before_word"] + word
        self.found.append(found)

    def _add(self, new: np.ndarray) -> None:
        end = self.size + len(new)
        if end > len(self.waiting):
            self.waiting = np.concatenate([self.waiting[: self.size], np.empty(end, _WAITING)])
        self.waiting[self.size : end], self.size = new, end
        self.unexplored += np.bincount(new["search"], new["share"], len(self.unexplored))
