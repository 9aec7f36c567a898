"""Drawing sentences and their trees from a generator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from treewise.core.arrays import Floats, Integers, starts
from treewise.engine.generator import GeneratorPool
from treewise.search.sampling import draw_columns
from treewise.transitions.rules import REDUCE, SHIFT

DrawWords = Callable[[Floats, Integers, Sequence[np.random.Generator], float], list[str]]
"""Given u, slots, random streams and a temperature, samples words and puts them in the pool."""


@dataclass(slots=True)
class Draft:
    """A sentence as it is generated."""

    random: np.random.Generator
    prefix: Sequence[str]
    limit: int
    """The most words that it may have, the prefix's among them."""
    actions: list[int] = field(default_factory=list)
    """Those of the prefix are here from the start."""
    words: list[str] = field(init=False)
    cut_short: bool = False

    def __post_init__(self) -> None:
        self.words = list(self.prefix)


class DraftLayout(NamedTuple):
    """Where drafts stand in a pool, and where their prefixes stand when each is read once."""

    prefixes: list[Sequence[str]]
    spans: Integers
    """[2, drafts] the first slot of each one's prefix, and its length."""
    slots: Integers
    """For each of the pool's slots, the prefixes' slot with which it is filled at first."""
    owners: Integers
    """For each of the pool's slots, its draft."""


def lay_out(drafts: Sequence[Draft]) -> DraftLayout:
    prefixes = {id(draft.prefix): draft.prefix for draft in drafts}
    firsts = starts(np.array([*map(len, prefixes.values())]) + 1)
    first_of = dict(zip(prefixes, firsts.tolist(), strict=True))
    spans = np.array([(first_of[id(draft.prefix)], len(draft.prefix)) for draft in drafts]).T
    rooms = np.array([draft.limit + 1 for draft in drafts])
    owners = np.repeat(np.arange(len(drafts)), rooms)
    places = np.minimum(np.arange(len(owners)) - starts(rooms)[owners], spans[1, owners])
    return DraftLayout([*prefixes.values()], spans, spans[0, owners] + places, owners)


def finish_drafts(
    pool: GeneratorPool, draw_words: DrawWords, drafts: Sequence[Draft], temperature: float
) -> None:
    """Sample the rest of each draft. The pool has a sentence for each, with room for `limit`."""
    limits, begun = np.array([(draft.limit, len(draft.actions)) for draft in drafts]).T
    given = np.zeros((len(drafts), begun.max()), dtype=int)
    for row, draft in zip(given, drafts, strict=True):
        row[: len(draft.actions)] = draft.actions
    streams = np.array([draft.random for draft in drafts], dtype=object)
    live, slots, step = np.arange(len(drafts)), starts(limits + 1), 0
    states, ends, cut_short = pool.start(slots), slots + limits, np.zeros(len(drafts), dtype=bool)
    last_states = states.copy()
    while len(live):
        prediction, free = pool.predict(states, slots), step >= begun[live]
        actions = draw_columns(prediction.log_probs, temperature, streams[live].tolist())
        # At the limit, an action that would need a further word gives way to REDUCE.
        if len(full := np.flatnonzero(free & (slots == ends[live]))):
            legal = pool.transitions.legal(pool.look_up(states[full]), np.zeros(len(full), bool))
            cut_short[live[full]] |= ~legal[np.arange(len(full)), actions[full]]
            actions[cut_short[live]] = REDUCE
        if not free.all():
            actions[~free] = given[live[~free], step]
        if len(new := np.flatnonzero(free & (actions == SHIFT))):
            own = streams[live[new]].tolist()
            words = draw_words(prediction.vectors[new], slots[new], own, temperature)
            for number, word in zip(live[new].tolist(), words, strict=True):
                drafts[number].words.append(word)
        last_states[live] = states
        going_on = ~(prediction.only_top_open & (actions == REDUCE))
        live, actions, slots = live[going_on], actions[going_on], slots[going_on]
        states = pool.advance(states[going_on], actions, slots)
        slots, step = slots + (actions == SHIFT), step + 1
    for draft, taken, cut in zip(
        drafts, pool.actions(last_states), cut_short.tolist(), strict=True
    ):
        draft.actions, draft.cut_short = [*taken, REDUCE], cut
