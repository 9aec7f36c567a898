"""Trees from the parser: the greedy one, and samples."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from treewise.nn.batching import in_batches
from treewise.nn.cell import compiled
from treewise.nn.levels import Floats, Integers, starts
from treewise.rnng.lockstep import parse_in_lockstep
from treewise.rnng.network import RNNG
from treewise.rnng.pool import Pool
from treewise.trees.actions import REDUCE, SHIFT
from treewise.trees.tree import Tree

Words = Sequence[str]

_BATCH_WORDS = 8_000
_SAMPLES_PER_PASS = 15  # with shared prefixes, these take about one greedy parse's memory


@dataclass(frozen=True, slots=True)
class Proposals:
    """The distinct trees that the parser gave for one sentence."""

    tags: list[str]
    actions: list[list[int]]
    log_probs: Floats
    """[trees] log q(tree | words)."""
    sampling_log_probs: Floats
    """[trees] the same under the flattened distribution that was sampled, if any was."""
    counts: Integers
    """[trees] how often each was sampled; 0 for a greedy tree that never was."""


def sentence_random(seed: int, words: Words) -> np.random.Generator:
    """Return a random stream that depends only on the seed and the sentence."""
    text = " ".join([str(seed), *words]).encode("utf-8", "surrogatepass")
    return np.random.default_rng(int.from_bytes(hashlib.sha256(text).digest()))


def pick(log_probs: Floats, uniform: Floats, rows: Integers | slice = slice(None)) -> Integers:
    """Return the column of `log_probs[rows]` that each uniform number in [0, 1) picks."""
    cumulative = np.exp(log_probs).cumsum(axis=1)[rows]
    result: Integers = (cumulative <= uniform[:, None] * cumulative[:, -1:]).sum(axis=1)
    return result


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

    def walk(batch: list[int]) -> list[Proposals]:
        own = [sentences[k] for k in batch]
        if samples or parser.label_vectors.is_cpu:
            return _walk(parser, own, greedy, samples, flatten, seed)
        return greedy_on_device(parser, own)

    with compiled(sum(lengths) * cost > _BATCH_WORDS // 2):
        return in_batches(lengths, _BATCH_WORDS // cost, walk, parser.workers)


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
        reading = parser.read([sentences[k] for k in batch])
        return _best_tags(parser, reading.vectors, np.array([len(sentences[k]) for k in batch]))

    return in_batches([len(words) for words in sentences], _BATCH_WORDS, compute)


def _best_tags(parser: RNNG, vectors: torch.Tensor | None, lengths: Integers) -> list[list[str]]:
    names = [parser.tags[k] for k in parser.tagger(vectors).argmax(dim=1).tolist()]
    return [
        names[at : at + length] for at, length in zip(starts(lengths + 1), lengths, strict=True)
    ]


@torch.inference_mode()
def greedy_on_device(parser: RNNG, sentences: Sequence[Words]) -> list[Proposals]:
    """Return the greedy trees, without reading anything back between actions."""
    reading, lengths = parser.read(sentences), np.array([len(words) for words in sentences])
    sequences, scores = parse_in_lockstep(parser, reading, lengths)
    tags, never = _best_tags(parser, reading.vectors, lengths), np.zeros(1, dtype=int)
    found = zip(tags, sequences, scores[:, None], strict=True)
    return [Proposals(own, [actions], score, score, never) for own, actions, score in found]


@torch.inference_mode()
def _walk(
    parser: RNNG, sentences: Sequence[Words], greedy: bool, samples: int, flatten: float, seed: int
) -> list[Proposals]:
    """Send walkers through each sentence. Those that have chosen alike share one hypothesis."""
    reading = parser.read(sentences)
    pool = Pool(parser, reading)
    lengths = np.array([len(words) for words in sentences])
    first_slots, action_count = starts(lengths + 1), parser.transitions.count
    form = parser.vocabulary.conventions.form
    streams = [sentence_random(seed, [*map(form, words)]) for words in sentences if samples]
    walkers_each = samples + greedy  # the greedy walker, if there is one, is the last
    uniform = np.zeros((len(sentences), walkers_each))

    sentence: Integers = np.arange(len(sentences))
    slots: Integers = first_slots
    states = pool.start(first_slots)
    scores: Floats = np.zeros((len(sentences), 2))  # [hypotheses, (plain, flattened)]
    walkers: Integers = np.arange(uniform.size)
    places: Integers = walkers // walkers_each  # each walker's hypothesis
    finished = []
    while len(walkers):
        words_remain = slots < (first_slots + lengths)[sentence]
        plain = pool.predict(states, slots, words_remain)[1].cpu().double()
        both = torch.stack([plain, (plain * flatten).log_softmax(dim=1)], dim=2).numpy()
        sampled = walkers % walkers_each < samples
        choices = both[:, :, 0].argmax(axis=1)[places]
        if samples:
            for k in np.unique(sentence):
                uniform[k, :samples] = streams[k].random(samples)
            choices[sampled] = pick(both[:, :, 1], uniform.flat[walkers[sampled]], places[sampled])

        branches, places = np.unique(places * action_count + choices, return_inverse=True)
        parents, actions = np.divmod(branches, action_count)
        sentence, slots, states = sentence[parents], slots[parents], states[parents]
        scores = scores[parents] + both[parents, actions]
        ends = pool.ends_sentence(states, actions)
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
            tags,
            [[*sequences[k], REDUCE] for k in own],
            scores[own, 0],
            scores[own, 1],
            counts[own],
        )
        for tags, own in zip(_best_tags(parser, reading.vectors, lengths), groups, strict=True)
    ]
