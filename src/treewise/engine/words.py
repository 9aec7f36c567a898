"""A generator's words, as compiled loops: p(word | u) = p(class | u) p(word | class, u)."""

from typing import Any

import numpy as np

from treewise.backend.jit import kernel, subroutine
from treewise.backend.kernels import add, exp, log_sum
from treewise.core.arrays import Floats, Integers
from treewise.engine.matrices import OUTPUTS, multiply
from treewise.engine.tables import CLASSES, Network, Slots, Tables


@subroutine
def _multiply_runs(
    network: Network, tables: Tables, numbers: Integers, x: Floats, rows: Integers, out: Floats
) -> None:
    """Set out[k] to matrix numbers[k]'s map of x[rows[k]], for a batch. Runs of one go together."""
    start = 0
    for end in range(1, len(numbers) + 1):
        if end == len(numbers) or numbers[end] != numbers[start]:
            own = tables.counting[start:end]
            multiply(network.matrices, numbers[start], x, rows[start:end], out, own, tables.rounded)
            start = end


@subroutine
def score_words(
    network: Network,
    tables: Tables,
    words: Slots,
    u: Floats,
    rows: Integers,
    slots: Integers,
    out: Floats,
) -> None:
    """For a batch of `rows` of u, fill in log p(the slot's word), and the same given its tag."""
    between, within, own = tables.floats[0], tables.floats[1], tables.counting[: len(rows)]
    tags, numbers = network.class_tags, tables.lists[0][: len(rows)]
    multiply(network.matrices, np.int64(CLASSES), u, rows, between, own, tables.rounded)
    if len(words.members):
        for k in range(len(rows)):
            numbers[k] = network.first_class + words.classes[slots[k]]
        _multiply_runs(network, tables, numbers, u, rows, within)
    for k in range(len(rows)):
        slot, logits, spare = slots[k], between[k][: len(tags)], within[k]
        if len(words.members):
            size = network.matrices.places[numbers[k], OUTPUTS]
            score = spare[words.members[slot]] - log_sum(spare[:size])
        else:
            score = words.within[slot]
            add(logits, words.class_offsets[slot])
        score, tag = score + logits[words.classes[slot]], tags[words.classes[slot]]
        for j in range(len(tags)):
            spare[j] = logits[j] if tags[j] == tag else -np.inf
        out[k, 0], out[k, 1] = score - log_sum(logits), score - log_sum(spare[: len(tags)])


@kernel
def score_all_words(
    network: Network,
    tables: Tables,
    words: Slots,
    u: Floats,
    rows: Integers,
    slots: Integers,
    out: Floats,
) -> None:
    """`score_words` in any number of rows."""
    for first in range(0, len(rows), len(tables.counting)):
        own = rows[first : first + len(tables.counting)]
        score_words(network, tables, words, u, own, slots[first:], out[first:])


@kernel
def project(network: Network, tables: Tables, numbers: Integers, x: Floats, out: Floats) -> None:
    """Set out[k] to matrix numbers[k]'s map of x[k]."""
    for first in range(0, len(x), len(tables.counting)):
        own = numbers[first : first + len(tables.counting)]
        _multiply_runs(network, tables, own, x[first:], tables.counting, out[first:])


@kernel
def mix_members(
    network: Network,
    tables: Tables,
    u: Floats,
    rows: Integers,
    classes: Integers,
    weights: Floats,
    out: Any,
) -> None:
    """Add weights[k] x p(word | classes[k], u[rows[k]]) to `out`, [classes, largest class]."""
    logits, batch = tables.floats[0], len(tables.counting)
    for first in range(0, len(rows), batch):
        numbers = tables.lists[0][: len(rows) - first]
        for k in range(len(numbers)):
            numbers[k] = network.first_class + classes[first + k]
        _multiply_runs(network, tables, numbers, u, rows[first:], logits)
        for k in range(len(numbers)):
            own = logits[k][: network.matrices.places[numbers[k], OUTPUTS]]
            total, weight, mixed = log_sum(own), weights[first + k], out[classes[first + k]]
            for j in range(len(own)):
                mixed[j] += weight * exp(own[j] - total)
