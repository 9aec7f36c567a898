"""How much of the parser's score goes into reranking: tuning it on dev, and storing it."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from treewise.core.errors import ModelError
from treewise.core.options import SAMPLES
from treewise.core.progress import Progress, say
from treewise.rnng.backbone import rnng_shaped_for
from treewise.rnng.network import RNNG
from treewise.rnng.scoring import mix, score_proposals, shortlists
from treewise.store.folders import fingerprint, read_settings, update_card, update_settings
from treewise.store.parts import load_part, restore_network
from treewise.trees.scoring import score
from treewise.trees.tree import Tree

log = logging.getLogger("treewise")

# A weight of 0 is the paper's procedure, which leaves out the greedy tree, so it is never chosen.
_WEIGHTS = [k / 10 for k in range(1, 11)]
_MOST_SENTENCES = 1000
_CHUNK = 50
_FEWEST_SENTENCES = 50  # on fewer, the best weight is mostly chance
_UNTUNED = 0.5


def stored_parser_weight(parser: Mapping[str, Any], generator: Mapping[str, Any]) -> float:
    """Return the weight for two parts, given their settings."""
    if tuned := _tuned_weights(parser, generator):
        return tuned[0]
    return 0.0 if generator.get("preset") == "paper" else _UNTUNED


def _tuned_weights(*pair: Mapping[str, Any]) -> list[float]:
    tunings = (settings.get("reranking", {}) for settings in pair)
    names = [*map(fingerprint, pair)]
    return [float(tuned["parser_weight"]) for tuned in tunings if tuned.get("parts") == names]


def missing_labels(parser: RNNG, generator: RNNG) -> str:
    """Say which of the parser's labels the generator lacks, or return ''.

    The generator gives no probability to a tree with such a label, however right the tree is.
    """
    missing = ", ".join(sorted(set(parser.labels) - set(generator.labels)))
    return missing and f"the generator lacks the parser's labels {missing}"


def check_labels_shared(parser: RNNG, generator: RNNG, instead: str) -> None:
    """Refuse a generator that cannot score the parser's trees. `instead` is a way to do without."""
    if problem := missing_labels(parser, generator):
        raise ModelError(
            f"{problem}, so it cannot score the parser's trees\n"
            f"hint: train it on the same trees, with `treewise train lm`; or use {instead}"
        )


def tune_pair(
    parser: Path,
    generator: Path,
    keeper: Path,
    dev: Sequence[Tree],
    device: torch.device,
    seconds: float | None,
    quiet: bool,
) -> None:
    """Tune two part folders' weight, unless that is done. It is stored in `keeper`, one of them."""
    pair = read_settings(parser), read_settings(generator)
    if _tuned_weights(*pair):
        return
    networks = [
        restore_network(own, load_part(own), device, rnng_shaped_for) for own in (parser, generator)
    ]
    if problem := missing_labels(*networks):
        log.warning("%s, so it cannot rerank until it is trained on the same trees", problem)
        return
    tuned = tune_parser_weight(networks[0], networks[1], dev, seconds, quiet)
    if tuned["sentences"] < min(_FEWEST_SENTENCES, len(dev)):
        say(f"reranking: too few --minutes to tune, so the parser's weight is {_UNTUNED}", quiet)
        return
    tuned = {"parts": [*map(fingerprint, pair)], **tuned}
    update_settings(keeper, {"reranking": {key: tuned[key] for key in ("parts", "parser_weight")}})
    update_card(keeper, {"reranking": tuned})
    say(f"reranking: the parser's weight is {tuned['parser_weight']}", quiet)


def tune_parser_weight(
    parser: RNNG, generator: RNNG, dev: Sequence[Tree], seconds: float | None, quiet: bool
) -> dict[str, Any]:
    """Return the best weight, with the F1 of each, on as much of dev as `seconds` allows."""
    order = np.random.default_rng(0).permutation(len(dev))[:_MOST_SENTENCES]
    gold: list[Tree] = []
    chosen: list[list[Tree]] = [[] for _ in _WEIGHTS]
    with Progress("tuning the reranker", quiet) as progress:
        done = 0.0
        while done < 1:
            # With a time limit, chunks start small, and grow only as far as the time left allows.
            affordable = min(len(gold), int(len(gold) * (1 - done) / done)) if done else 1
            size = _CHUNK if seconds is None else min(max(affordable, 1), _CHUNK)
            trees = [dev[k] for k in order[len(gold) : len(gold) + size]]
            sentences = [tree.leaves() for tree in trees]
            proposals = shortlists(parser, sentences, SAMPLES)
            joints = score_proposals(parser, generator, sentences, proposals)
            for words, found, joint in zip(sentences, proposals, joints, strict=True):
                for picks, weight in zip(chosen, _WEIGHTS, strict=True):
                    best = found.actions[mix(joint, found.log_probs, weight).argmax()]
                    picks.append(parser.transitions.decode(best, words, found.tags))
            gold += trees
            done = max(len(gold) / len(order), progress.elapsed / seconds if seconds else 0)
            progress.update(done)
    f1 = np.array([score(gold, picks).f1 for picks in chosen])
    # Neighbouring weights differ by less than the noise, so each is judged with its neighbours.
    smoothed = np.convolve(np.pad(f1, 1, mode="edge"), [0.25, 0.5, 0.25], mode="valid")
    return {
        "parser_weight": _WEIGHTS[smoothed.argmax()],
        "sentences": len(gold),
        "f1_by_weight": dict(zip(map(str, _WEIGHTS), f1.round(2).tolist(), strict=True)),
    }
