"""Taking actions and predicting the next one, as compiled loops that compute nothing twice.

Every vector is a row of one table, whether it is an item or the state of an LSTM.
Hypotheses have most of their pasts in common, so two caches save much of the work:

- An LSTM's state is known by its layer, the row that it continues and the row that it reads.
- A row's product with a matrix is computed when first needed, and kept in a ring of recent ones.

A result does not depend on what the caches hold.
"""

from typing import Any

import numpy as np

from treewise.backend.jit import kernel, subroutine
from treewise.backend.kernels import add, cell_forward, copy, log_sum, tanh
from treewise.core.arrays import Booleans, Floats, Integers
from treewise.engine.matrices import INPUTS, multiply
from treewise.engine.tables import (
    ACTION,
    ACTIONS,
    BASE,
    BELOW,
    COMPOSING_LAYERS,
    ITEM,
    LSTMS,
    NEVER,
    NODES,
    OPENER,
    PHRASE,
    PREVIOUS,
    PRODUCTS,
    ROWS,
    STATE,
    STATES,
    Network,
    Slots,
    Tables,
)
from treewise.transitions import rules
from treewise.transitions.rules import FIRST_NT, REDUCE, SHIFT, START, State

LISTS = 13
_NEW, _INPUTS, _RECURRENT, _SOURCES, _TARGETS, _PARENTS, _READS, _OUT = range(8)
_CLOSING, _CHILDREN, _LIVE, _ENDS = range(8, 12)  # the last is two lists
_A_PHRASE = 127  # in place of a layer, in the key of a phrase

_successor, _legal_kinds = subroutine(rules.successor), subroutine(rules.legal_kinds)
_label_of = subroutine(rules.label_of)


@subroutine
def _look_up(states: Integers, number: int) -> State:
    row = states[number]
    return State(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7])


@subroutine
def _find_rows(tables: Tables, kind: int, first: Integers, second: Integers, out: Integers) -> int:
    """Give each pair of rows its own row. List the new pairs in _NEW, and count them."""
    new = 0
    for k in range(len(out)):
        key = (kind + 1) << 55 | first[k] << 27 | second[k]
        mixed = (key ^ key >> 25) * 0x2545F4914F6CDD1D
        entry = tables.known[mixed >> 36 & len(tables.known) - 1]
        if entry[0] != key:
            entry[0], entry[1] = key, tables.counts[ROWS]
            tables.counts[ROWS] += 1
            for matrix in range(tables.product_numbers.shape[1]):
                tables.product_numbers[entry[1], matrix] = NEVER
            tables.lists[_NEW, new] = k
            new += 1
        out[k] = entry[1]
    return new


@subroutine
def _step(network: Network, tables: Tables, layer: int, count: int) -> None:
    """Find the states of an LSTM layer that continue _PARENTS by reading _READS, in _OUT."""
    lists, numbers, ring = tables.lists, tables.product_numbers, tables.products
    parents, new, out = lists[_PARENTS], lists[_NEW], lists[_OUT]
    count = _find_rows(tables, layer, parents, lists[_READS], out[:count])
    oldest = tables.counts[PRODUCTS] + 2 * count - len(ring)  # to outlast this step
    for side in range(2):  # W x, then U h
        matrix, missing = 2 * layer + side, 0
        for k in range(count):
            row = lists[_READS - side, new[k]]
            if numbers[row, matrix] < oldest:
                numbers[row, matrix] = tables.counts[PRODUCTS]
                lists[_SOURCES, missing] = row
                lists[_TARGETS, missing] = tables.counts[PRODUCTS] & len(ring) - 1
                tables.counts[PRODUCTS] += 1
                missing += 1
            lists[_INPUTS + side, k] = numbers[row, matrix] & len(ring) - 1
        sources, targets = lists[_SOURCES][:missing], lists[_TARGETS][:missing]
        vectors, rounded = tables.vectors, tables.rounded
        multiply(network.matrices, LSTMS + matrix, vectors, sources, ring, targets, rounded)
    for k in range(count):
        x, u, row = ring[lists[_INPUTS, k]], ring[lists[_RECURRENT, k]], out[new[k]]
        before, gates = tables.cells[parents[new[k]]], tables.floats[0, 0]
        cell_forward(x, u, before, gates, tables.vectors[row], tables.cells[row])


@subroutine
def _count_children(states: Integers, top: int) -> int:
    """Count the children of the innermost open phrase."""
    count, base = -1, states[top, BASE]
    while top != base:
        count, top = count + 1, states[top, BELOW]
    return count


@subroutine
def _child(states: Integers, top: int, place: int) -> Any:
    """Return the item of a child of the innermost open phrase, counting from the right."""
    opener = states[top, OPENER]
    while place or top == opener:
        place, top = place - (top != opener), states[top, BELOW]
    return states[top, ITEM]


@subroutine
def rows_needed(tables: Tables, state: int, action: int) -> Any:
    """Return the most rows of vectors that taking an action can add."""
    composing = 2 * _count_children(tables.states, state) + 3 if action == REDUCE else 0
    return composing + tables.states.shape[1] - NODES


@subroutine
def has_room(tables: Tables, states: int, rows: int) -> Any:
    spare_states = len(tables.states) - tables.counts[STATES]
    return states <= spare_states and rows <= len(tables.vectors) - tables.counts[ROWS]


@subroutine
def _compose(network: Network, tables: Tables, phrases: int) -> None:
    """Fill in the items of the states in _CLOSING, which REDUCE has led to."""
    lists, states, vectors = tables.lists, tables.states, tables.vectors
    closing, children, live, out = lists[_CLOSING], lists[_CHILDREN], lists[_LIVE], lists[_OUT]
    for layer in range(COMPOSING_LAYERS):
        ends, going, step = lists[_ENDS + layer], phrases, 0
        for k in range(phrases):
            live[k], ends[k] = k, tables.zeros
        while going:
            for k in range(going):
                top = states[closing[live[k]], PREVIOUS]
                lists[_PARENTS, k] = ends[live[k]]
                lists[_READS, k] = states[states[top, OPENER], ITEM]
                if step:
                    place = step - 1 if layer else children[live[k]] - step
                    lists[_READS, k] = _child(states, top, place)
            _step(network, tables, layer, np.int64(going))
            stepped, going, step = going, 0, step + 1
            for k in range(stepped):
                ends[live[k]] = out[k]
                if step <= children[live[k]]:
                    live[going] = live[k]
                    going += 1
    count = _find_rows(tables, np.int64(_A_PHRASE), lists[_ENDS], lists[_ENDS + 1], out[:phrases])
    joined, affine, dim = tables.floats[0], tables.floats[1], vectors.shape[1]
    for k in range(count):
        for layer in range(COMPOSING_LAYERS):
            last = vectors[lists[_ENDS + layer, lists[_NEW, k]]]
            copy(joined[k][layer * dim : (layer + 1) * dim], last)
    own = tables.counting[:count]
    multiply(network.matrices, np.int64(PHRASE), joined, own, affine, own, tables.rounded)
    for k in range(count):
        phrase, values = vectors[out[lists[_NEW, k]]], affine[k]
        for j in range(dim):
            phrase[j] = tanh(values[j])
    for k in range(phrases):
        states[closing[k], ITEM] = out[k]


@subroutine
def advance(
    network: Network, tables: Tables, numbers: Integers, actions: Integers, slots: Integers
) -> None:
    """Take an action in each of a batch of states, and replace their numbers by the new states'."""
    lists, states, phrases = tables.lists, tables.states, 0
    for k in range(len(numbers)):
        number, action, new = numbers[k], actions[k], tables.counts[STATES]
        state, base = _look_up(states, number), _look_up(states, states[number, BASE])
        fields = _successor(network.limits[0], state, base, number, action, slots[k], new)
        for column in range(len(fields)):
            states[new, column] = fields[column]
        states[new, PREVIOUS], states[new, ITEM] = number, max(0, _label_of(action))
        if action == SHIFT:
            states[new, ITEM] = tables.first_word + slots[k]
        elif action == REDUCE:
            lists[_CLOSING, phrases] = new
            lists[_CHILDREN, phrases] = _count_children(states, number)
            phrases += 1
        numbers[k] = new
        tables.counts[STATES] += 1
    _compose(network, tables, np.int64(phrases))
    for layer in range(states.shape[1] - NODES):
        for k in range(len(numbers)):
            row = states[numbers[k]]
            parent = row[BELOW if layer < network.depth else PREVIOUS]
            lists[_PARENTS, k] = states[parent, NODES + layer]
            if layer % network.depth:
                lists[_READS, k] = row[NODES + layer - 1]
            else:
                lists[_READS, k] = tables.first_action + row[ACTION] - START if layer else row[ITEM]
        _step(network, tables, COMPOSING_LAYERS + layer, len(numbers))
        for k in range(len(numbers)):
            states[numbers[k], NODES + layer] = lists[_OUT, k]


@subroutine
def predict(
    network: Network,
    tables: Tables,
    words: Slots,
    numbers: Integers,
    slots: Integers,
    words_remain: Booleans,
    log_probs: Floats,
    u: Floats,
) -> None:
    """Fill in `u` and the actions' `log_probs` for a batch of states.

    `words_remain` is empty for a generator.
    """
    joined, logits, own = tables.floats[0], tables.floats[1], tables.counting[: len(numbers)]
    dim, depth = tables.vectors.shape[1], network.depth
    for k in range(len(numbers)):
        nodes = tables.states[numbers[k]][NODES:]
        for part in range(len(nodes) // depth):
            top = tables.vectors[nodes[(part + 1) * depth - 1]]
            copy(joined[k][part * dim : (part + 1) * dim], top)
    multiply(network.matrices, np.int64(STATE), joined, own, u, own, tables.rounded)
    for k in range(len(numbers)):
        row = u[k][: network.matrices.places[ACTIONS, INPUTS]]
        if len(words.context):
            add(row, words.context[slots[k]])
        if len(words.opening):
            add(row, words.opening[_look_up(tables.states, numbers[k]).phrase_start])
        for j in range(len(row)):
            row[j] = tanh(row[j])
    multiply(network.matrices, np.int64(ACTIONS), u, own, logits, own, tables.rounded)
    for k in range(len(numbers)):
        go_on = not len(words_remain) or words_remain[k]
        end = not len(words_remain) or not words_remain[k]
        legal = _legal_kinds(network.limits, _look_up(tables.states, numbers[k]), go_on, end)
        row = log_probs[k]
        for j in range(len(row)):
            row[j] = logits[k, j] if legal[min(j, FIRST_NT)] else -np.inf
        total = log_sum(row)
        for j in range(len(row)):
            row[j] -= total


@kernel
def advance_all(
    network: Network, tables: Tables, numbers: Integers, actions: Integers, slots: Integers
) -> bool:
    """`advance` any number of states. If the tables lack room, do nothing and return False."""
    rows, batch = 0, len(tables.counting)
    for k in range(len(numbers)):
        rows += rows_needed(tables, numbers[k], actions[k])
    if not has_room(tables, len(numbers), rows):
        return False
    for first in range(0, len(numbers), batch):
        advance(network, tables, numbers[first : first + batch], actions[first:], slots[first:])
    return True


@kernel
def predict_all(
    network: Network,
    tables: Tables,
    words: Slots,
    numbers: Integers,
    slots: Integers,
    words_remain: Booleans,
    log_probs: Floats,
    u: Floats,
) -> None:
    """`predict` in any number of states."""
    for first in range(0, len(numbers), len(tables.counting)):
        own, remain = numbers[first : first + len(tables.counting)], words_remain[first:]
        predict(network, tables, words, own, slots[first:], remain, log_probs[first:], u[first:])
