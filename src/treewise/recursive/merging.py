"""Parsing with no grammar: join the best adjacent pair, again and again (Socher et al. 2011)."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from treewise.nn.batching import in_batches
from treewise.nn.levels import Integers, indices, starts, take
from treewise.recursive.scorer import TreeScorer
from treewise.recursive.skeleton import Skeleton, SkeletonBuilder

LABEL = "X"
_BATCH_WORDS = 8_000

Spans = Collection[tuple[int, int]]


@dataclass(frozen=True, slots=True)
class Merged:
    """One sentence's tree."""

    joins: list[list[int]]
    """In order: where the left and the right child begin."""
    rivals: list[list[int]]
    """The same of the best join that gold forbade at each step; zeros if there was none."""
    score: float

    def unfold(self, words: Sequence[str]) -> tuple[Skeleton, list[tuple[int, int]]]:
        """Return the tree with any rivals, words first; and each rival's node with the join's."""
        builder, contests = SkeletonBuilder(words), []
        nodes = [builder.word(LABEL, k) for k in range(len(words))]
        for (left, right), (first, second) in zip(self.joins, self.rivals, strict=True):
            joined = builder.phrase(LABEL, nodes[left], nodes[right])
            if second:
                contests.append((builder.phrase(LABEL, nodes[first], nodes[second]), joined))
            nodes[left] = joined
        return builder.build(), contests


def merge(
    network: TreeScorer, sentences: Sequence[Integers], gold: Sequence[Spans] | None = None
) -> list[Merged]:
    """Parse sentences, each as `Encoder.look_up` gives it. With `gold`, only its spans are made."""
    return in_batches(
        [len(words) for words in sentences],
        _BATCH_WORDS,
        lambda batch: _merge(
            network, [sentences[k] for k in batch], gold and [gold[k] for k in batch]
        ),
    )


@torch.inference_mode()
def _merge(
    network: TreeScorer, sentences: list[Integers], gold: Sequence[Spans] | None
) -> list[Merged]:
    """Take a step in every sentence at once. A phrase is kept in its first word's place."""
    encoder, lengths = network.encoder, np.array([len(words) for words in sentences])
    first, direction = starts(lengths), network.weight + network.own[0]
    states = encoder.leaves(np.concatenate(sentences))
    parents = torch.empty_like(states)  # of each phrase and the one after it
    places = np.tile(np.arange(lengths.max() + 1), (len(lengths), 1))
    before, after = places - 1, places + 1
    scores, forbidden = np.full((2, *places.shape), -np.inf)

    def propose(rows: Integers, lefts: Integers) -> None:
        wanted = (lefts >= 0) & (after[rows, lefts] < lengths[rows])
        rows, lefts = rows[wanted], lefts[wanted]
        if not len(rows):
            return
        rights = after[rows, lefts]
        children = take(states, (first[rows, None] + np.stack([lefts, rights], 1)).ravel())
        no_pairs = indices(np.zeros_like(rows), states)
        new = encoder.composition(children.view(len(rows), 2, -1), no_pairs)
        parents[indices(first[rows] + lefts, states)] = new
        scores[rows, lefts] = (new[:, : len(direction)] @ direction).cpu().numpy()
        if gold:
            spans = zip(rows.tolist(), lefts.tolist(), after[rows, rights].tolist(), strict=True)
            allowed, own = [(i, j) in gold[k] for k, i, j in spans], scores[rows, lefts]
            scores[rows, lefts] = np.where(allowed, own, -np.inf)
            forbidden[rows, lefts] = np.where(allowed, -np.inf, own)

    propose(*np.nonzero(places < lengths[:, None]))
    (joins, rivals), totals = np.zeros((2, *places.shape, 2), dtype=int), np.zeros(len(lengths))
    for step in range(lengths.max() - 1):
        rows = np.flatnonzero(lengths > step + 1)
        lefts = scores[rows].argmax(axis=1)
        rights = after[rows, lefts]
        joins[rows, step] = np.stack([lefts, rights], axis=1)
        totals[rows] += scores[rows, lefts]
        if gold:
            tempted = rows[forbidden[rows].max(axis=1) > -np.inf]
            best = forbidden[tempted].argmax(axis=1)
            rivals[tempted, step] = np.stack([best, after[tempted, best]], axis=1)
        joined = indices(first[rows] + lefts, states)
        states[joined] = parents[joined]
        scores[rows, lefts] = scores[rows, rights] = forbidden[rows, rights] = -np.inf
        after[rows, lefts] = after[rows, rights]
        before[rows, after[rows, lefts]] = lefts
        propose(np.tile(rows, 2), np.concatenate([before[rows, lefts], lefts]))
    return [
        Merged(joins[k, : n - 1].tolist(), rivals[k, : n - 1].tolist(), totals[k].item())
        for k, n in enumerate(lengths)
    ]
