"""Trees from a parser: the greedy one, and samples."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from treewise.core.arrays import Floats, Integers, starts
from treewise.engine.pool import Pool
from treewise.transitions.rules import REDUCE, SHIFT


@dataclass(frozen=True, slots=True)
class Proposals:
    """The distinct trees that the parser gave for one sentence."""

    actions: list[list[int]]
    log_probs: Floats
    """[trees] log q(tree | words)."""
    sampling_log_probs: Floats
    """[trees] the same under the flattened distribution that was sampled, if any was."""
    counts: Integers
    """[trees] how often each was sampled; 0 for a greedy tree that never was."""
    tags: list[str] = field(default_factory=list)
    """The tagger's, which all of the trees share."""


def pick(probs: Floats, uniform: Floats, rows: Integers | slice = slice(None)) -> Integers:
    """Return the column of `probs[rows]` that each uniform number in [0, 1) picks."""
    cumulative = probs.cumsum(axis=1, dtype=np.float64)[rows]
    result: Integers = (cumulative <= uniform[:, None] * cumulative[:, -1:]).sum(axis=1)
    return result


def flattened(log_probs: Floats, power: float) -> Floats:
    """Raise each row's distribution to a power, and renormalise it."""
    scaled = (log_probs - log_probs.max(axis=1, keepdims=True)).astype(np.float64) * power
    result: Floats = scaled - np.log(np.exp(scaled).sum(axis=1, keepdims=True))
    return result


def draw_columns(
    log_probs: Floats, temperature: float, streams: Sequence[np.random.Generator]
) -> Integers:
    """Sample a column of each row, each from its own random stream."""
    uniform = np.array([stream.random() for stream in streams])
    return pick(np.exp(flattened(log_probs, 1 / temperature)), uniform)


def _walk_greedily(pool: Pool, lengths: Integers) -> list[Proposals]:
    """Parse the pool's sentences greedily."""
    sentences, slots = np.arange(len(lengths)), starts(lengths + 1)
    states, ends = pool.start(slots), slots + lengths
    last_states, totals = states.copy(), np.zeros(len(lengths))
    while len(states):
        prediction = pool.predict(states, slots, slots < ends)
        actions = prediction.log_probs.argmax(axis=1)
        totals[sentences] += np.maximum.reduce(prediction.log_probs, axis=1)
        if np.count_nonzero(done := prediction.only_top_open & (actions == REDUCE)):
            last_states[sentences[done]] = states[done]
            sentences, states, actions, slots, ends = (
                own[~done] for own in (sentences, states, actions, slots, ends)
            )
        if len(states):
            states = pool.advance(states, actions, slots)
            slots = slots + (actions == SHIFT)
    return [
        Proposals([[*actions, REDUCE]], total, total, np.zeros(1, dtype=int))
        for actions, total in zip(pool.actions(last_states), totals[:, None], strict=True)
    ]


def walk(
    pool: Pool,
    lengths: Integers,
    *,
    greedy: bool,
    samples: int,
    flatten: float,
    streams: Sequence[np.random.Generator],
) -> list[Proposals]:
    """Parse the pool's sentences greedily if asked to, and sample `samples` trees of each.

    Each tree is built by one *walker*, which takes an action in every round. Walkers that have
    chosen alike so far share one hypothesis. `streams` has each sentence's random numbers.
    """
    if not samples:
        return _walk_greedily(pool, lengths)
    first_slots, action_count = starts(lengths + 1), pool.transitions.count
    walkers_each = samples + greedy  # the greedy walker, if there is one, is the last
    uniform = np.zeros((len(lengths), walkers_each))

    sentence: Integers = np.arange(len(lengths))
    slots: Integers = first_slots
    states = pool.start(first_slots)
    scores: Floats = np.zeros((len(lengths), 2))  # [hypotheses, (plain, flattened)]
    walkers: Integers = np.arange(uniform.size)
    places: Integers = walkers // walkers_each  # each walker's hypothesis
    finished = []
    while len(walkers):
        prediction = pool.predict(states, slots, slots < (first_slots + lengths)[sentence])
        plain, flat = prediction.log_probs, flattened(prediction.log_probs, flatten)
        sampled = walkers % walkers_each < samples
        choices = plain.argmax(axis=1)[places]
        for k in np.unique(sentence):
            uniform[k, :samples] = streams[k].random(samples)
        choices[sampled] = pick(np.exp(flat), uniform.flat[walkers[sampled]], places[sampled])

        branches, places = np.unique(places * action_count + choices, return_inverse=True)
        parents, actions = np.divmod(branches, action_count)
        sentence, slots, states = sentence[parents], slots[parents], states[parents]
        scores = scores[parents] + np.stack([plain[parents, actions], flat[parents, actions]], 1)
        ends = prediction.only_top_open[parents] & (actions == REDUCE)
        if ends.any():
            counts = np.bincount(places[sampled], minlength=len(branches))
            finished.append((sentence[ends], states[ends], scores[ends], counts[ends]))
            sentence, slots, states = sentence[~ends], slots[~ends], states[~ends]
            scores, actions = scores[~ends], actions[~ends]
            walking = ~ends[places]
            walkers, places = walkers[walking], (np.cumsum(~ends) - 1)[places[walking]]
        if len(walkers):
            states = pool.advance(states, actions, slots)
            slots = slots + (actions == SHIFT)

    sentence, states, scores, counts = map(np.concatenate, zip(*finished, strict=True))
    sequences = pool.actions(states)
    groups = np.split(np.argsort(sentence, kind="stable"), np.cumsum(np.bincount(sentence))[:-1])
    return [
        Proposals(
            [[*sequences[k], REDUCE] for k in own], scores[own, 0], scores[own, 1], counts[own]
        )
        for own in groups
    ]
