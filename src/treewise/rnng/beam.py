"""Word-synchronous beam search (Stern, Fried and Klein 2017; Hale et al. 2018).

Sentences are merged into a trie, so that a common beginning is searched once. Each step takes a
batch of trie nodes, from any sentences and positions, and carries each one's beam over one word.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch

from treewise.nn.cell import compiled
from treewise.nn.levels import Floats, Integers, starts, take
from treewise.nn.words import WordScorer
from treewise.options import BeamConfig
from treewise.rnng.decoding import Words
from treewise.rnng.network import RNNG
from treewise.rnng.pool import Pool
from treewise.trees.actions import FIRST_NT, REDUCE, SHIFT

_COMPILED_EFFORT = 30_000  # words times the action beam
_CHUNK_WORDS = 6_000  # read at once
_BATCH_HYPOTHESES = 6_000  # live at once
_SPARE_STATES = 20_000  # added to the pool between compactions

_HYPOTHESIS = np.dtype(
    [
        ("search", np.int64),
        ("state", np.int64),
        ("log_prob", np.float64),
        ("before_word", np.float64),  # log_prob without the word's own probability
        ("opened", np.int64),  # NT actions since the last word
    ]
)


@dataclass(slots=True)
class Survivors:
    """The word beam just after one word, best first. Arrays are [hypotheses]."""

    log_probs: Floats
    """log p(words so far, partial tree), without the spelling of unknown words."""
    before_word: Floats
    """The same without this word's probability, but with that of choosing GEN."""
    opened: Integers
    """Phrases opened since the last word."""
    open_phrases: Integers
    """Phrases now open, not counting TOP."""
    rounds: int
    actions: list[list[int]] | None = None
    """How each was built."""
    closings: Floats | None = None
    """The expected number of phrases that close before the next word, not counting TOP."""
    finished: Floats | None = None
    """`log_probs` once every open phrase is closed, which ends the sentence."""


@dataclass(frozen=True, slots=True)
class Wanted:
    """Which optional fields of `Survivors` to fill."""

    last_actions: bool = False
    last_closing: bool = False
    all_actions: bool = False
    all_closings: bool = False


@dataclass(slots=True)
class _Prefix:
    slot: int
    """Where its last word stands in one of the sentences that begin with it."""
    children: dict[int, "_Prefix"] = field(default_factory=dict)
    ends_sentence: bool = False
    survivors: Survivors | None = None


def search(
    generator: RNNG, sentences: Sequence[Words], config: BeamConfig, wanted: Wanted
) -> list[list[Survivors | None]]:
    """Return the survivors at each word of each sentence: None from where a beam died."""
    word_ids = [generator.vocabulary.word_ids(words) for words in sentences]
    chunks: list[list[int]] = []
    room = 0
    for number in sorted(range(len(sentences)), key=lambda number: word_ids[number].tolist()):
        if len(word_ids[number]) > room:
            chunks.append([])
            room = _CHUNK_WORDS
        chunks[-1].append(number)
        room -= len(word_ids[number])
    results: list[list[Survivors | None]] = [[] for _ in sentences]
    effort = sum(map(len, sentences)) * config.action_beam
    with torch.inference_mode(), compiled(effort > _COMPILED_EFFORT):
        for chunk in chunks:
            reading = generator.read([sentences[k] for k in chunk])
            ids = [word_ids[k] for k in chunk]
            root, paths = _build_trie(ids)
            _Search(generator, Pool(generator, reading), np.concatenate(ids), config, wanted).run(
                root
            )
            for number, path in zip(chunk, paths, strict=True):
                results[number] = [prefix.survivors for prefix in path]
    return results


def _build_trie(word_ids: list[Integers]) -> tuple[_Prefix, list[list[_Prefix]]]:
    root, paths, first = _Prefix(-1), [], 0
    for ids in word_ids:
        path = [root]
        for slot, word in enumerate(ids[:-1].tolist(), first):
            path.append(path[-1].children.setdefault(word, _Prefix(slot)))
        path[-1].ends_sentence = True
        paths.append(path[1:])
        first += len(ids)
    return root, paths


class _Search:
    def __init__(
        self, generator: RNNG, pool: Pool, word_ids: Integers, config: BeamConfig, wanted: Wanted
    ) -> None:
        self._words = WordScorer(generator.words, generator.embedding.weight, generator.vocabulary)
        self._pool, self._word_ids = pool, word_ids
        self._config, self._wanted = config, wanted

    def run(self, root: _Prefix) -> None:
        """Fill in the survivors of every prefix, depth first so that few beams wait."""
        first = np.zeros(1, dtype=_HYPOTHESIS)
        first["state"] = self._pool.start(np.zeros(1, dtype=int))
        waiting = [(prefix, first.copy()) for prefix in root.children.values()]
        batch_size, kept = max(1, _BATCH_HYPOTHESES // self._config.action_beam), 0
        while waiting:
            prefixes, beams = zip(*waiting[-batch_size:], strict=True)
            del waiting[-batch_size:]
            live = np.concatenate(beams)
            live["search"] = np.repeat(np.arange(len(beams)), [len(beam) for beam in beams])
            live["opened"] = 0
            slots = np.array([prefix.slot for prefix in prefixes])
            found, rounds = self._cross_word(live, slots)
            for prefix, beam in zip(
                prefixes, self._record(prefixes, found, slots, rounds), strict=True
            ):
                if len(beam):
                    waiting += [(child, beam.copy()) for child in prefix.children.values()]
            if waiting and len(self._pool) > 2 * kept + _SPARE_STATES:
                renumbered = self._pool.compact(np.concatenate([b["state"] for _, b in waiting]))
                for _, beam in waiting:
                    beam["state"] = renumbered[beam["state"]]
                kept = len(self._pool)

    def _cross_word(self, live: np.ndarray, slots: Integers) -> tuple[np.ndarray, Integers]:
        """Return each search's word beam, in order of search and score, and its rounds."""
        pool, searches = self._pool, len(slots)
        action_beam, word_beam, fast_track = self._config.widths
        found, rounds = live[:0], np.zeros(searches, dtype=int)
        # Scores only fall, so nothing below a full word beam's worst member can still get in.
        floor = np.full(searches, -np.inf)
        given_tag = floor.copy()  # the best log p(word | its tag) so far
        while len(live):
            owner = live["search"]
            rounds[np.unique(owner)] += 1
            u, log_probs = pool.predict(live["state"], slots[owner], np.ones(len(live), dtype=bool))
            scores = live["log_prob"][:, None] + log_probs.cpu().numpy()
            # Closing TOP would end the sentence early. Its probability is lost, not shared out.
            scores[pool.open_phrases(live["state"]) == 1, REDUCE] = -np.inf
            before_word = scores[:, SHIFT].copy()
            hopeful = np.flatnonzero(before_word > floor[owner])
            if len(hopeful):
                words = self._word_ids[slots[owner[hopeful]]]
                word_scores, within_tag = self._words(take(u, hopeful), words)
                scores[hopeful, SHIFT] += word_scores
                np.fmax.at(given_tag, owner[hopeful], within_tag)
            scores[~(scores > floor[owner, None])] = -np.inf

            kept = _among_best(scores, owner, action_beam)
            kept[:, :1] |= _among_best(scores[:, :1], owner, fast_track)
            generating = live[kept[:, SHIFT]]
            generating["log_prob"] = scores[kept[:, SHIFT], SHIFT]
            generating["before_word"] = before_word[kept[:, SHIFT]]
            found = np.concatenate([found, generating])
            found = found[np.lexsort((-found["log_prob"], found["search"]))]
            rank = _rank_within(found["search"])
            last = found[rank == word_beam - 1]
            found, floor[last["search"]] = found[rank < word_beam], last["log_prob"]

            kept[:, SHIFT] = False
            needed = floor if self._config.exhaustive else self._needed(found, floor, given_tag)
            parents, actions = np.nonzero(kept & (scores > needed[owner, None]))
            live = live[parents]
            live["log_prob"] = scores[parents, actions]
            live["opened"] += actions >= FIRST_NT
            if len(live):
                live["state"] = pool.advance(live["state"], actions, slots[live["search"]])
        if len(found):
            shifts = np.full(len(found), SHIFT)
            found["state"] = pool.advance(found["state"], shifts, slots[found["search"]])
        return found, rounds

    def _needed(self, found: np.ndarray, floor: Floats, given_tag: Floats) -> Floats:
        """Return the score below which each search gives up a live hypothesis: a guess.

        It has still to pay for the word, and analyses differ far more over the next tag than over
        which word of that tag. It must then reach the word beam, within a margin of the best.
        """
        needed, best = floor.copy(), found[_rank_within(found["search"]) == 0]
        own = best["search"]
        needed[own] = np.maximum(floor[own], best["log_prob"] - self._config.margin)
        needed[own] -= np.minimum(given_tag[own], 0)
        return needed

    def _record(
        self, prefixes: Sequence[_Prefix], found: np.ndarray, slots: Integers, rounds: Integers
    ) -> list[np.ndarray]:
        """Give each prefix its survivors, and return its word beam."""
        wanted, owner = self._wanted, found["search"]
        last = np.array([prefix.ends_sentence for prefix in prefixes])
        traced = wanted.all_actions | (wanted.last_actions & last)
        closed = wanted.all_closings | (wanted.last_closing & last)
        histories = iter(self._pool.actions(found["state"][traced[owner]]))
        closings, ending = np.zeros((2, len(found)))
        rows = closed[owner]
        closings[rows], ending[rows] = self._close(found["state"][rows], slots[owner[rows]] + 1)

        groups = np.split(np.arange(len(found)), np.cumsum(np.bincount(owner, None, len(slots))))
        for k, (prefix, own) in enumerate(zip(prefixes, groups, strict=False)):
            if len(own):
                prefix.survivors = Survivors(
                    found["log_prob"][own],
                    found["before_word"][own],
                    found["opened"][own],
                    self._pool.open_phrases(found["state"][own]) - 1,
                    int(rounds[k]),
                    [next(histories) for _ in own] if traced[k] else None,
                    closings[own] if closed[k] else None,
                    found["log_prob"][own] + ending[own] if closed[k] else None,
                )
        return [found[own] for own in groups[:-1]]

    def _close(self, states: Integers, slots: Integers) -> tuple[Floats, Floats]:
        """REDUCE to the end. Return the expected closings, and the log-probability of ending."""
        expected, log_prob = np.zeros((2, len(states)))
        rows = np.arange(len(states))
        while len(rows):
            log_probs = self._pool.predict(states, slots[rows], np.ones(len(rows), dtype=bool))[1]
            log_prob[rows] += log_probs[:, REDUCE].cpu().numpy()
            inner = self._pool.open_phrases(states) > 1
            rows, states = rows[inner], states[inner]
            expected[rows] += np.exp(log_prob[rows])
            if len(rows):
                states = self._pool.advance(states, np.full(len(rows), REDUCE), slots[rows])
        return expected, log_prob


def _rank_within(groups: Integers) -> Integers:
    """Return each row's place in its group, given sorted group numbers."""
    result: Integers = np.arange(len(groups)) - starts(np.bincount(groups))[groups]
    return result


def _among_best(scores: Floats, groups: Integers, count: int) -> np.ndarray:
    """Return which finite scores, [rows, columns], are among their group's `count` best."""
    best: np.ndarray = scores > -np.inf
    sizes = np.bincount(groups, best.sum(axis=1))
    for group in np.flatnonzero(sizes > count):
        rows = slice(*np.searchsorted(groups, [group, group + 1]))
        worst = np.partition(scores[rows][best[rows]], -count)[-count] if count else np.inf
        best[rows] = scores[rows] >= worst
    return best
