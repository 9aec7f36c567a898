"""Tuning on dev how much of the parser's score goes into reranking."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from treewise.core.progress import Progress
from treewise.options import FLATTEN, SAMPLES
from treewise.rnng.decoding import propose
from treewise.rnng.network import RNNG
from treewise.rnng.scoring import mix, score_proposals
from treewise.trees.scoring import score
from treewise.trees.tree import Tree

_WEIGHTS = [k / 10 for k in range(11)]
_MOST_SENTENCES = 1000
_CHUNK = 50


def tune_parser_weight(
    parser: RNNG, generator: RNNG, dev: Sequence[Tree], seconds: float | None, quiet: bool
) -> dict[str, Any]:
    """Return the best weight, with the F1 of each, on as much of dev as `seconds` allows."""
    order = np.random.default_rng(0).permutation(len(dev))[:_MOST_SENTENCES]
    gold: list[Tree] = []
    chosen: list[list[Tree]] = [[] for _ in _WEIGHTS]
    with Progress("tuning the reranker", quiet) as progress:
        for start in range(0, len(order), _CHUNK):
            trees = [dev[k] for k in order[start : start + _CHUNK]]
            sentences = [tree.leaves() for tree in trees]
            proposals = propose(parser, sentences, samples=SAMPLES, flatten=FLATTEN)
            joints = score_proposals(parser, generator, sentences, proposals)
            for words, found, joint in zip(sentences, proposals, joints, strict=True):
                for picks, weight in zip(chosen, _WEIGHTS, strict=True):
                    best = found.actions[mix(joint, found.log_probs, weight).argmax()]
                    picks.append(parser.transitions.decode(best, words, found.tags))
            gold += trees
            progress.update(len(gold) / len(order))
            if seconds is not None and progress.elapsed > seconds:
                break
    f1 = np.array([score(gold, picks).f1 for picks in chosen])
    # Neighbouring weights differ by less than the noise, so each is judged with its neighbours.
    smoothed = np.convolve(np.pad(f1, 1, mode="edge"), [0.25, 0.5, 0.25], mode="valid")
    return {
        "parser_weight": _WEIGHTS[smoothed.argmax()],
        "sentences": len(gold),
        "f1_by_weight": dict(zip(map(str, _WEIGHTS), f1.round(2).tolist(), strict=True)),
    }
