"""The rounds of the default search, compiled. `adaptive` explains it."""

from typing import Any, NamedTuple

import numpy as np

from treewise.backend.jit import kernel, subroutine
from treewise.backend.kernels import exp, log_sum
from treewise.core.arrays import Booleans, Floats, Integers
from treewise.engine.matrices import OUTPUTS, multiply
from treewise.engine.states import advance, has_room, predict, rows_needed
from treewise.engine.tables import AHEAD, AHEAD_OUTPUT, OPEN, Network, Slots, Tables
from treewise.engine.words import score_words
from treewise.transitions.rules import FIRST_NT, REDUCE, SHIFT

WAITING = np.dtype(
    [
        ("share", np.float64),
        ("hope", np.float32),  # the probability with which it is hoped to lead to the word's tag
        ("search", np.int32),
        ("state", np.int32),  # in which the action is to be taken
        ("action", np.int32),
        ("lag", np.int32),  # words still to generate after the action, before the current one
        ("opened", np.int32),  # NT actions since the last word, this one included
    ]
)
TALLY = np.dtype(
    [
        ("unexplored", np.float64),  # the share that is waiting
        ("hoped", np.float64),  # the sum of those shares times their hopes
        ("tag", np.float64),  # the share that has reached the word's tag
        ("late", np.float64),  # the share that has caught up from behind
        ("tolerance", np.float64),
        ("threshold", np.float64),
        ("taken", np.int64),
        ("rounds", np.int64),
    ]
)

MOST_LAG = 12
"""An action that has waited for more words than this is forgotten."""
HOPE = 0.2
"""The hope of an action of which no look-ahead head says more."""
_LEAST_HOPE = 0.01
"""Added to what that head says, as it can be wrong."""
_EFFORT = 10
"""A costly word's threshold rises: it has doubled after _EFFORT / tolerance actions."""

DONE, ROUND_OVER, POOL_FULL, AGENDA_FULL = range(4)
_ROUNDS_AT_ONCE = 200  # so that an interrupt need not wait long


class Agenda(NamedTuple):
    """The waiting actions of several searches, each crossing the word in its own slot."""

    waiting: np.ndarray
    """An action that has been taken stays, with a share of 0."""
    found: np.ndarray
    """The hypotheses that have generated the word, each in its state before GEN."""
    sizes: Integers
    """How much of each of those is in use."""
    tallies: np.ndarray
    slots: Integers
    history: Floats
    least: float
    """The smallest share that is kept."""


class Scratch(NamedTuple):
    """Scratch space for the actions that are taken together."""

    lists: Integers
    u: Floats
    log_probs: Floats
    words: Floats
    not_told: Booleans


@subroutine
def _choose(agenda: Agenda, chosen: Integers, unsorted: Integers, places: Integers) -> int:
    """List the actions above their thresholds, in order of the word that they lead to."""
    count, last = 0, -1
    for tally in agenda.tallies:
        tolerance = tally["tolerance"]
        effort = 1 + (tally["taken"] * tolerance / _EFFORT) ** 2
        tally["threshold"] = tolerance * (tally["tag"] + max(tally["hoped"], 0.0)) * effort
    for k in range(len(places)):
        places[k] = 0
    for k in range(agenda.sizes[0]):
        entry = agenda.waiting[k]
        tally = agenda.tallies[entry["search"]]
        # Each beam begins with its best analysis, which is followed however small its share.
        best = not tally["rounds"] and entry["search"] != last
        if best or entry["share"] * entry["hope"] > HOPE * tally["threshold"]:
            places[1 + entry["search"] * (MOST_LAG + 1) + entry["lag"]] += 1
            unsorted[count], count, last = k, count + 1, entry["search"]
    for k in range(1, len(places)):
        places[k] += places[k - 1]
    for k in unsorted[:count]:
        group = agenda.waiting[k]["search"] * (MOST_LAG + 1) + agenda.waiting[k]["lag"]
        chosen[places[group]] = k
        places[group] += 1
    return count


@subroutine
def _take(
    network: Network, tables: Tables, agenda: Agenda, chosen: Integers, batch: Scratch
) -> None:
    """Take some actions. List the states that they lead to, and the slots of their next words."""
    states, slots, actions = batch.lists[0], batch.lists[1], batch.lists[2]
    for k in range(len(chosen)):
        entry = agenda.waiting[chosen[k]]
        states[k], actions[k] = entry["state"], entry["action"]
        slots[k] = agenda.slots[entry["search"]] - entry["lag"] - (entry["action"] == SHIFT)
    advance(network, tables, states[: len(chosen)], actions, slots)
    for k in range(len(chosen)):
        slots[k] += actions[k] == SHIFT


@subroutine
def _put_successors(tables: Tables, agenda: Agenda, taken: Any, batch: Scratch, k: int) -> None:
    """Record what follows from row k of a batch: an analysis of the word, and waiting actions."""
    search, lag, state = taken["search"], taken["lag"], batch.lists[0, k]
    tally, before = agenda.tallies[search], taken["share"]
    word, given_tag = np.float64(batch.words[k, 0]), np.float64(batch.words[k, 1])
    tally["unexplored"] -= before
    tally["hoped"] -= before * taken["hope"]
    taken["share"], least = 0, agenda.least
    floor = np.log(least / before)
    for action in range(batch.log_probs.shape[1]):
        log_prob = np.float64(batch.log_probs[k, action])
        if action == SHIFT and not lag:
            if log_prob + word > -np.inf:
                found = agenda.found[agenda.sizes[1]]
                found["search"], found["state"], found["opened"] = search, state, taken["opened"]
                found["before_word"] = np.log(before) + log_prob + agenda.history[search, 0]
                found["log_prob"] = found["before_word"] + word
                tally["tag"] += before * np.exp(log_prob + word - given_tag)
                agenda.sizes[1] += 1
            continue
        if action == SHIFT:
            log_prob += word - agenda.history[search, lag]
            tally["late"] += before * np.exp(log_prob) if lag == 1 else 0.0
        # Closing TOP would end the sentence early. Its probability is lost, not shared out.
        if log_prob > floor and (action != REDUCE or tables.states[state, OPEN] > 1):
            new = agenda.waiting[agenda.sizes[0]]
            new["share"], new["hope"], new["search"] = before * np.exp(log_prob), HOPE, search
            new["state"], new["action"], new["lag"] = state, action, lag - (action == SHIFT)
            new["opened"] = 0 if action == SHIFT else taken["opened"] + (action >= FIRST_NT)
            agenda.sizes[0] += 1


@subroutine
def _look_ahead(
    network: Network, tables: Tables, words: Slots, agenda: Agenda, new: Any, batch: Scratch
) -> None:
    """Set the hopes of a batch's successors, other than GEN, by the look-ahead head."""
    matrices, own, rounded = network.matrices, tables.counting, tables.rounded
    hidden, tags, first = tables.floats[0], tables.floats[1], batch.lists[0, 0]
    rows = own[: new[len(new) - 1]["state"] + 1 - first]  # the batch's states are consecutive
    multiply(matrices, np.int64(AHEAD), batch.u, rows, hidden, rows, rounded)
    for row in rows:  # u is not needed again
        for j in range(network.action_offsets.shape[1]):
            batch.u[row, j] = hidden[row, j]
    for start in range(0, len(new), len(own)):
        some = new[start : start + len(own)]
        for k in range(len(some)):
            x, offsets = (
                batch.u[some[k]["state"] - first],
                network.action_offsets[some[k]["action"]],
            )
            out = hidden[k]
            for j in range(len(offsets)):
                out[j] = max(x[j] + offsets[j], np.float32(0))
        rows = own[: len(some)]
        multiply(matrices, np.int64(AHEAD_OUTPUT), hidden, rows, tags, rows, rounded)
        for k in range(len(some)):
            if some[k]["action"] != SHIFT:
                slot = agenda.slots[some[k]["search"]] - some[k]["lag"]
                logits = tags[k][: matrices.places[AHEAD_OUTPUT, OUTPUTS]]
                log_prob = logits[network.class_tags[words.classes[slot]]] - log_sum(logits)
                some[k]["hope"] = exp(log_prob) + _LEAST_HOPE


@subroutine
def _expand(
    network: Network, tables: Tables, words: Slots, agenda: Agenda, chosen: Integers, batch: Scratch
) -> None:
    """Take a batch of actions, and put those that can follow them on the agenda."""
    _take(network, tables, agenda, chosen, batch)
    states, slots, first_new = batch.lists[0][: len(chosen)], batch.lists[1], agenda.sizes[0]
    predict(network, tables, words, states, slots, batch.not_told, batch.log_probs, batch.u)
    score_words(network, tables, words, batch.u, tables.counting[: len(chosen)], slots, batch.words)
    for k in range(len(chosen)):
        _put_successors(tables, agenda, agenda.waiting[chosen[k]], batch, k)
    new = agenda.waiting[first_new : agenda.sizes[0]]
    if len(new) and len(network.action_offsets):
        _look_ahead(network, tables, words, agenda, new, batch)
    for entry in new:
        agenda.tallies[entry["search"]]["unexplored"] += entry["share"]
        agenda.tallies[entry["search"]]["hoped"] += entry["share"] * entry["hope"]


@kernel
def run_rounds(
    network: Network, tables: Tables, words: Slots, agenda: Agenda, batch: Scratch, lists: Integers
) -> int:
    """Run rounds, and say why they stopped. Unless it is DONE, make any room and call again.

    `lists` is scratch space: three lists as long as the agenda can be.
    """
    chosen, places = lists[0], lists[2][: 1 + len(agenda.slots) * (MOST_LAG + 1)]
    for _ in range(_ROUNDS_AT_ONCE):
        count, rows, last = _choose(agenda, chosen, lists[1], places), 0, -1
        if not count:
            return DONE
        for k in chosen[:count]:
            entry = agenda.waiting[k]
            rows += rows_needed(tables, np.int64(entry["state"]), np.int64(entry["action"]))
        if not has_room(tables, count, rows):
            return POOL_FULL
        if agenda.sizes[0] + count * batch.log_probs.shape[1] > len(agenda.waiting):
            return AGENDA_FULL
        for k in chosen[:count]:
            search = agenda.waiting[k]["search"]
            agenda.tallies[search]["taken"] += 1
            agenda.tallies[search]["rounds"] += search != last
            last = search
        for first in range(0, count, len(tables.counting)):
            own = chosen[first : min(count, first + len(tables.counting))]
            _expand(network, tables, words, agenda, own, batch)
    return ROUND_OVER
