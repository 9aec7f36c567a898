"""Running the parser over many sentences: greedy trees, samples and tags."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from treewise.backend.batching import in_batches
from treewise.core.arrays import Integers, starts
from treewise.rnng.network import RNNG
from treewise.rnng.pools import parser_pool
from treewise.search.sampling import Proposals, walk
from treewise.trees.tree import Tree

Words = Sequence[str]

_BATCH_WORDS = 8_000
_SAMPLES_PER_PASS = 15  # with shared prefixes, these take about one greedy parse's memory


def sentence_random(seed: int, words: Words) -> np.random.Generator:
    """Return a random stream that depends only on the seed and the sentence."""
    text = " ".join([str(seed), *words]).encode("utf-8", "surrogatepass")
    return np.random.default_rng(int.from_bytes(hashlib.sha256(text).digest()))


def propose(
    parser: RNNG,
    sentences: Sequence[Words],
    *,
    greedy: bool = True,
    samples: int = 0,
    flatten: float = 1.0,
    seed: int = 0,
) -> list[Proposals]:
    """Return for each sentence its greedy tree if asked for, and `samples` sampled trees.

    Sampling raises each distribution over legal actions to the power `flatten` and renormalises.
    """
    lengths, cost = [len(words) for words in sentences], 1 + samples // _SAMPLES_PER_PASS

    @torch.inference_mode()
    def parse_batch(batch: list[int]) -> list[Proposals]:
        own, form = [sentences[k] for k in batch], parser.vocabulary.conventions.form
        encoded, own_lengths = parser.read(own), np.array([*map(len, own)])
        streams = [sentence_random(seed, [*map(form, words)]) for words in own if samples]
        found = walk(
            parser_pool(parser, encoded),
            own_lengths,
            greedy=greedy,
            samples=samples,
            flatten=flatten,
            streams=streams,
        )
        tags = _best_tags(parser, encoded.vectors, own_lengths)
        return [replace(trees, tags=own) for trees, own in zip(found, tags, strict=True)]

    return in_batches(lengths, _BATCH_WORDS // cost, parse_batch, parser.workers)


def greedy_trees(parser: RNNG, sentences: Sequence[Words]) -> list[Tree]:
    """Return each sentence's greedy tree, with the tagger's tags."""
    return [
        parser.transitions.decode(found.actions[0], words, found.tags)
        for found, words in zip(propose(parser, sentences), sentences, strict=True)
    ]


def tag(parser: RNNG, sentences: Sequence[Words]) -> list[list[str]]:
    """Return the tagger head's tags."""

    @torch.inference_mode()
    def compute(batch: list[int]) -> list[list[str]]:
        encoded = parser.read([sentences[k] for k in batch])
        return _best_tags(parser, encoded.vectors, np.array([len(sentences[k]) for k in batch]))

    return in_batches([len(words) for words in sentences], _BATCH_WORDS, compute, parser.workers)


def _best_tags(parser: RNNG, vectors: torch.Tensor | None, lengths: Integers) -> list[list[str]]:
    names = [parser.tags[k] for k in parser.tagger(vectors).argmax(dim=1).tolist()]
    return [
        names[at : at + length] for at, length in zip(starts(lengths + 1), lengths, strict=True)
    ]
