"""Scores of known trees, and what follows from them: reranking and importance sampling."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from treewise.backend.batching import in_batches
from treewise.core.arrays import Floats
from treewise.core.errors import ModelError
from treewise.core.options import FLATTEN
from treewise.rnng.decoding import Words, propose
from treewise.rnng.graph import Graph, build_graph
from treewise.rnng.network import RNNG
from treewise.search.sampling import Proposals

_BATCH_STATES = 12_000
_SHORTEST_LIST, _LISTED_SHARE = 15, 0.15  # of the samples
_AMPLE_DEPTH = 100


def score_trees(
    network: RNNG,
    sentences: Sequence[Words],
    trees: Sequence[Sequence[Sequence[int] | None]],
) -> list[Floats]:
    """Return the log-probability of each sentence's trees, given as action sequences.

    None stands for a tree that the network cannot build, and scores -inf. Spelling is not counted.
    """
    graphs: list[Graph] = []
    places = []  # for each graph: its sentence, and which of that sentence's trees it holds
    for number, (words, sequences) in enumerate(zip(sentences, trees, strict=True)):
        buildable = sorted((list(actions), k) for k, actions in enumerate(sequences) if actions)
        most = max(1, _BATCH_STATES // len(words))
        for start in range(0, len(buildable), most):
            group = buildable[start : start + most]
            own = [actions for actions, _ in group]
            graphs.append(build_graph(network.transitions, own, len(words)))
            places.append((number, [k for _, k in group]))

    @torch.inference_mode()
    def compute(batch: list[int]) -> list[Floats]:
        encoded = network.read([sentences[places[k][0]] for k in batch])
        scores = network.tree_log_probs(encoded, [graphs[k] for k in batch])
        return np.split(scores.cpu().numpy(), np.cumsum([graphs[k].trees for k in batch])[:-1])

    results: list[Floats] = [np.full(len(sequences), -np.inf) for sequences in trees]
    sizes = [len(graph.states) for graph in graphs]
    scored = in_batches(sizes, _BATCH_STATES, compute, network.workers)
    for (number, which), scores in zip(places, scored, strict=True):
        results[number][which] = scores
    return results


def shortlists(
    parser: RNNG, sentences: Sequence[Words], samples: int, seed: int = 0, nbest: int = 1
) -> list[Proposals]:
    """Return the trees to rerank: of the greedy tree and the samples, the parser's likeliest.

    The rest almost never win.
    """
    count = max(nbest, _SHORTEST_LIST, round(_LISTED_SHARE * samples))
    found = propose(parser, sentences, samples=samples, flatten=FLATTEN, seed=seed)
    return [_likeliest(proposals, count) for proposals in found]


def _likeliest(proposals: Proposals, count: int) -> Proposals:
    kept = np.sort(np.argsort(-proposals.log_probs, kind="stable")[:count])
    return Proposals(
        [proposals.actions[k] for k in kept],
        proposals.log_probs[kept],
        proposals.sampling_log_probs[kept],
        proposals.counts[kept],
        proposals.tags,
    )


def score_proposals(
    parser: RNNG, generator: RNNG, sentences: Sequence[Words], proposals: Sequence[Proposals]
) -> list[Floats]:
    """Return the generator's log p(words, tree) for each of the parser's trees."""
    translate, target = parser.transitions.translate, generator.transitions
    trees = [[translate(actions, target) for actions in found.actions] for found in proposals]
    return score_trees(generator, sentences, trees)


def mix(joint: Floats, parser: Floats, parser_weight: float) -> Floats:
    """Return reranking scores: (1 - w) log p(words, tree) + w log q(tree | words).

    Where the parser's best tree is beyond the generator's limits, the parser decides alone.
    """
    if parser_weight == 1 or joint[parser.argmax()] == -np.inf:
        return parser
    return (1 - parser_weight) * joint + parser_weight * parser


@dataclass(frozen=True, slots=True)
class Estimate:
    """An importance-sampling estimate for one sentence."""

    log_prob: float
    effective_samples: float
    """(sum of weights)^2 / sum of squared weights."""


def importance_estimate(joint: Floats, proposals: Proposals) -> Estimate:
    """Estimate log p(words) as the mean of p(words, tree) / q(tree) over the samples."""
    log_weights, counts = joint - proposals.sampling_log_probs, proposals.counts
    largest = log_weights.max()
    if largest == -np.inf:
        return Estimate(-np.inf, 0.0)
    weights = np.exp(log_weights - largest)
    total = counts @ weights
    return Estimate(
        float(largest + np.log(total / counts.sum())), float(total**2 / (counts @ weights**2))
    )


def check_covers(parser: RNNG, generator: RNNG) -> str:
    """Refuse a parser that cannot propose every tree that the generator allows.

    Two different transition systems never allow quite the same trees. That is no reason to refuse
    them, as the difference is in trees that hardly occur, so return a warning of it instead. A
    top-down parser with the default limit draws none, as no real sentence is so deep.
    """
    own, other = parser.transitions, generator.transitions
    if missing := sorted(set(other.labels) - set(own.labels)):
        problem = f"the parser lacks the generator's labels {', '.join(missing)}"
    elif own.max_open < other.max_open:
        problem = (
            f"the parser allows {own.max_open} open phrases and the generator {other.max_open}"
        )
    elif own.name != other.name:
        if not own.opens_late and own.max_open >= _AMPLE_DEPTH:
            return ""
        left_out = f"over {own.max_open} levels of phrases"
        if own.opens_late:
            left_out = f"a chain of over {own.max_unary} one-child phrases"
        return (
            f"the parser is {own.name} and the generator {other.name}, and their limits differ: "
            f"the parser never proposes a tree with {left_out}, so importance sampling leaves out "
            "whatever probability the generator gives to those"
        )
    elif own.opens_late and own.max_unary < other.max_unary:
        problem = (
            f"the parser allows chains of {own.max_unary} one-child phrases and the generator "
            f"{other.max_unary}"
        )
    else:
        return ""
    raise ModelError(
        f"{problem}, so importance sampling would be biased\n"
        "hint: train both on the same trees, with `treewise train rnng`"
    )
