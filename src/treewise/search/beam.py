"""Word-synchronous search, and what is read off its beams. A `Strategy` chooses what to follow.

Sentences are merged into a trie, so that a common beginning is searched once. Each step takes a
batch of trie nodes, from any sentences and positions, and carries each one's beam over one word.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from treewise.core.arrays import Integers
from treewise.core.options import AdaptiveSearch, BeamConfig, SearchConfig, fixed_widths
from treewise.engine.generator import GeneratorPool
from treewise.search.adaptive import Adaptive
from treewise.search.closing import close_phrases, expect_next_words, next_words
from treewise.search.crossing import FixedWidth
from treewise.search.hypotheses import by_search, rank_within
from treewise.search.particles import Particles
from treewise.search.strategy import Beam, Strategy
from treewise.search.survivors import BeamOutputs, Survivors
from treewise.transitions.rules import REDUCE

_SPARE_STATES = 20_000  # added to the pool between compactions


@dataclass(slots=True)
class _Prefix:
    slot: int
    """Where its last word stands in one of the sentences that begin with it."""
    children: dict[int, "_Prefix"] = field(default_factory=dict)
    ends_sentence: bool = False
    survivors: Survivors | None = None


def search_beams(
    pool: GeneratorPool, lengths: Sequence[int], config: SearchConfig, outputs: BeamOutputs
) -> list[list[Survivors | None]]:
    """Return the survivors at each word of the pool's sentences: None from where a beam died."""
    root, paths, first = _Prefix(-1), [], 0
    for length in lengths:
        path = [root]
        for slot, word in enumerate(pool.keys[first : first + length].tolist(), first):
            path.append(path[-1].children.setdefault(word, _Prefix(slot)))
        path[-1].ends_sentence = True
        paths.append(path[1:])
        first += length + 1
    _TrieSearch(pool, config, outputs).run(root)
    return [[prefix.survivors for prefix in path] for path in paths]


def _strategy(pool: GeneratorPool, config: SearchConfig) -> Strategy:
    if isinstance(config, BeamConfig):
        return FixedWidth(pool, config)
    if isinstance(config, AdaptiveSearch):
        return Adaptive(pool, config)
    return Particles(pool, config)


def _renumbered(beam: Beam, numbers: Integers) -> Beam:
    hypotheses = beam.hypotheses.copy()
    hypotheses["state"] = numbers[hypotheses["state"]]
    return beam._replace(hypotheses=hypotheses)


class _TrieSearch:
    def __init__(self, pool: GeneratorPool, config: SearchConfig, outputs: BeamOutputs) -> None:
        self._pool, self._strategy = pool, _strategy(pool, config)
        self._config, self._outputs = config, outputs

    def run(self, root: _Prefix) -> None:
        """Fill in the survivors of every prefix, depth first so that few beams wait."""
        pool, batch_size, kept = self._pool, self._strategy.batch_size, 0
        first = self._strategy.start()
        waiting = [(prefix, first) for prefix in root.children.values()]
        while waiting:
            prefixes, beams = zip(*waiting[-batch_size:], strict=True)
            del waiting[-batch_size:]
            for prefix, beam in zip(prefixes, self._step(prefixes, beams), strict=True):
                if prefix.survivors:
                    waiting += [(child, beam) for child in prefix.children.values()]
            if waiting and pool.size() > 2 * kept + _SPARE_STATES:
                alive = np.concatenate([beam.hypotheses["state"] for _, beam in waiting])
                numbers = pool.compact(alive)
                waiting = [(prefix, _renumbered(beam, numbers)) for prefix, beam in waiting]
                kept = pool.size()

    def _step(self, prefixes: Sequence[_Prefix], beams: Sequence[Beam]) -> list[Beam]:
        """Carry each beam over its prefix's last word. Record the survivors."""
        slots = np.array([prefix.slot for prefix in prefixes])
        crossed = self._strategy.cross(beams, slots, self._outputs != BeamOutputs())
        found = crossed.found
        groups, survivors = by_search(found, len(prefixes)), {}
        for k, rows in enumerate(groups):
            if len(own := found["log_prob"][rows].copy()):
                survivors[k] = prefixes[k].survivors = Survivors(
                    log_probs=own,
                    word_log_prob=crossed.log_probs.item(k),
                    syntactic_log_prob=crossed.syntactic.item(k),
                    error=crossed.errors.item(k),
                    rounds=crossed.rounds.item(k),
                )
        outputs = self._outputs
        last = found[np.array([prefix.ends_sentence for prefix in prefixes])[found["search"]]]
        if outputs.actions or outputs.last_actions:
            for k, actions in self._trace(found if outputs.actions else last).items():
                survivors[k].actions = actions
        if outputs.open_counts and survivors:
            self._count_open(survivors, found, groups, slots + 1)
        if outputs.closing_counts or outputs.next_entropy:
            closings = close_phrases(self._pool, found, slots + 1, self._config, ending=False)
            for k, word in survivors.items():
                word.closed = float(closings.closed[k])
                word.left_corners = float(closings.left_corners[k])
        if outputs.next_entropy:
            for k, _, nats in expect_next_words(self._pool, closings, slots + 1, self._config):
                survivors[k].next_entropy = nats
        if outputs.last_next_word:
            for k, probs in next_words(self._pool, last, slots + 1, self._config):
                survivors[k].next_word = probs
        if outputs.ending:
            self._finish(survivors, last, slots + 1)
        return crossed.carried

    def _trace(self, hypotheses: np.ndarray) -> dict[int, list[list[int]]]:
        """Return the actions of some hypotheses, by search."""
        traced: dict[int, list[list[int]]] = {}
        sequences = self._pool.actions(hypotheses["state"])
        for search, actions in zip(hypotheses["search"].tolist(), sequences, strict=True):
            traced.setdefault(search, []).append(actions)
        return traced

    def _count_open(
        self,
        survivors: dict[int, Survivors],
        found: np.ndarray,
        groups: list[slice],
        slots: Integers,
    ) -> None:
        pool = self._pool
        begun, containing = found["opened"], pool.look_up(found["state"]).open - 1
        if pool.transitions.opens_late:
            unopened = pool.unopened_phrases(found["state"], slots[found["search"]])
            begun, containing = unopened[:, 0], containing + unopened.sum(axis=1)
        for k, word in survivors.items():
            shares, rows = word.shares, groups[k]
            word.begun, word.containing = (
                float(shares @ begun[rows]),
                float(shares @ containing[rows]),
            )

    def _finish(self, survivors: dict[int, Survivors], last: np.ndarray, slots: Integers) -> None:
        finished = close_phrases(self._pool, last, slots, self._config, ending=True).finished
        for k, rows in enumerate(by_search(finished, len(slots))):
            if len(own := finished[rows]):
                survivors[k].finished = own["log_prob"].copy()
        if self._outputs.last_actions:
            best = finished[rank_within(finished["search"]) < fixed_widths(self._config).widths[1]]
            for k, sequences in self._trace(best).items():
                survivors[k].finished_actions = [[*actions, REDUCE] for actions in sequences]
