"""What the parser and the generator add to the training loop."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from torch import Tensor
from torch.nn import functional

from treewise.backend.pointwise import uniform
from treewise.backend.tensors import indices, take
from treewise.core.arrays import Integers, starts
from treewise.core.errors import InputError
from treewise.lexicon.vocabulary import ABSENT, build_vocabulary
from treewise.pretrained.backbone import learn_backbone
from treewise.pretrained.causal import CausalModel
from treewise.rnng.backbone import BackboneRNNG
from treewise.rnng.batch import Batch
from treewise.rnng.decoding import greedy_trees
from treewise.rnng.graph import Graph, build_graph
from treewise.rnng.labelling import NO_TREES, LabelledTrees
from treewise.rnng.network import RNNG
from treewise.rnng.presets import Plan
from treewise.rnng.reader import EncodedWords
from treewise.rnng.scoring import score_trees
from treewise.text.conventions import Conventions
from treewise.training.corpus import Corpus
from treewise.transitions.rules import SHIFT
from treewise.trees.counts import node_counts
from treewise.trees.scoring import score
from treewise.trees.tree import TOP, Tree

log = logging.getLogger("treewise")

NO_TAG = -100  # the slot after the last word, which cross_entropy ignores
_LOOK_AHEAD_EVERY = 3  # actions: the head is small, and needs no more of them
_CLASSIFYING_TREES = 5_000  # of the model-labelled ones, that sort a backbone's pieces into classes
_GOLD_SHARE = 0.25  # of the model-labelled words: gold trees are repeated up to this
_MOST_REPEATS = {"parser": 4, "generator": 2}


@dataclass(frozen=True, slots=True)
class Example:
    """A training tree, ready for a batch."""

    words: list[str]
    entries: Integers
    graph: Graph
    targets: Integers | None
    """A parser's tags, [slots]. Or for an in-order generator, `phrases_at_words`."""


def count_symbols(
    trees: Sequence[Tree], labelled: LabelledTrees = NO_TREES
) -> tuple[list[str], Counter[tuple[str, str]]]:
    """Return the phrase labels of trees, in order, and the count of each (word, tag)."""
    labels, tagged = set(labelled.labels), labelled.tagged.copy()
    for tree in trees:
        for node in tree.subtrees():
            if node.word is None:
                labels.add(node.label)
            else:
                tagged[node.word, node.label] += 1
    return sorted(labels - {TOP}), tagged


def phrases_at_words(tree: Tree) -> Integers:
    """Return [words, 2]: how many phrases begin at each word, and how many others contain it."""
    begun, closed = np.array(node_counts(tree)).T
    return np.column_stack([begun, starts(begun) - starts(closed)]).astype(np.int32)


def _only_gradient(loss: Tensor) -> Tensor:
    """Return 0 with the gradient of a head's loss, so that all generators report losses alike."""
    return loss - loss.detach()


def build_network(
    plan: Plan,
    trees: Sequence[Tree],
    conventions: Conventions | None = None,
    labelled: LabelledTrees = NO_TREES,
) -> RNNG:
    """Return an untrained network with the words, labels and tags of `trees` and `labelled`."""
    labels, tagged = count_symbols(trees, labelled)
    generative = plan.architecture.generative
    vocabulary = build_vocabulary(
        tagged,
        features=plan.features,
        min_count=plan.min_count,
        affix_words=plan.affix_words,
        spell=generative and not plan.architecture.backbone,
        conventions=conventions,
        tokenizer=plan.tokenizer,
    )
    if name := plan.architecture.backbone:
        sample = [*trees, *islice(labelled, _CLASSIFYING_TREES)]
        backbone = learn_backbone(CausalModel("backbone", name), sample, vocabulary.conventions)
        return BackboneRNNG(plan.architecture, vocabulary, labels, backbone)
    tags = [] if generative else sorted({tag for _, tag in tagged})
    return RNNG(plan.architecture, vocabulary, labels, tags)


class RNNGTask:
    """Maximum likelihood of the gold actions, with the tags (parser) or the words (generator)."""

    def __init__(
        self, network: RNNG, train: Corpus, dev: Corpus, labelled: LabelledTrees = NO_TREES
    ) -> None:
        self.network = network
        self._generative = network.architecture.generative
        self.divisible = not network.architecture.encoder or network.architecture.standalone
        self._counts = np.array(network.vocabulary.counts)
        self._tag_ids = {tag: number for number, tag in enumerate(network.tags)}
        self._trees = [train.trees[k] for k in self._buildable(train.trees, train.name, "training")]
        self._labelled = labelled
        self._built: dict[int, Example] = {}  # of the gold trees, each when first needed
        sizes = np.array([*(len(tree.leaves()) for tree in self._trees), *labelled.sizes])
        self._numbers = self._one_epoch(sizes)
        self.sizes: Integers = sizes[self._numbers]
        if self._generative:
            kept = self._buildable(dev.trees, dev.name, "the generator's dev score")
            self._dev = [dev.trees[k] for k in kept]
            self._dev_actions = [[network.transitions.encode(tree)] for tree in self._dev]
        else:
            self._dev = dev.trees
        self._dev_words = [tree.leaves() for tree in self._dev]

    def _one_epoch(self, sizes: Integers) -> Integers:
        """Return the tree of each example. The model-labelled ones are numbered after the gold."""
        gold = np.arange(len(self._trees))
        if not self._labelled:
            return gold
        wanted = _GOLD_SHARE * sum(self._labelled.sizes) / sizes[gold].sum()
        repeats = min(
            math.ceil(wanted), _MOST_REPEATS["generator" if self._generative else "parser"]
        )
        kept = self._buildable(self._labelled, "the model-labelled trees", "training")
        return np.concatenate([np.tile(gold, repeats), len(gold) + np.array(kept)])

    def loss(self, examples: Sequence[int]) -> Tensor:
        batch = [*map(self.example, examples)]
        encoded = self.network.read([e.words for e in batch], [e.entries for e in batch])
        network = self.network
        joined = Batch([e.graph for e in batch], len(network.label_vectors))
        states = network.states(encoded, joined)
        loss = -network.path_log_probs(encoded, joined, states).sum()
        if network.vocabulary.features == "pieces":
            loss = loss + self._spelling_gradient(batch)
        if network.architecture.look_ahead:
            loss = loss + _only_gradient(self._look_ahead_loss(encoded, joined, states))
        if not (known := [e.targets for e in batch if e.targets is not None]):
            return loss
        targets = np.concatenate(known)
        if not self._generative:
            logits = network.tagger(encoded.vectors)
            return loss + functional.cross_entropy(
                logits, indices(targets, logits), reduction="sum"
            )
        after_words = np.flatnonzero(joined.state.action == SHIFT)
        targets[:, 1] -= joined.state.open[after_words] - 1  # leaving those that are not open yet
        counting = network.unopened.loss(take(states, after_words), targets)
        return loss + _only_gradient(counting)

    def _look_ahead_loss(self, encoded: EncodedWords, batch: Batch, states: Tensor) -> Tensor:
        due = batch.steps % _LOOK_AHEAD_EVERY == 0
        structural = (batch.choice_actions != SHIFT) & due[batch.choice_states]
        rows, actions = batch.choice_states[structural], batch.choice_actions[structural]
        tags = self.network.word_tags(encoded, batch.slots[rows])
        tags[~batch.words_remain[rows]] = self.network.next_tags
        return self.network.look_ahead.loss(take(states, rows), actions, tags)

    def _spelling_gradient(self, batch: Sequence[Example]) -> Tensor:
        """Return 0, with the gradient of the speller's loss.

        The speller learns from every unknown word, and from a known one about once an epoch.
        """
        words = [word for example in batch for word in example.words]
        own = np.concatenate([example.entries[:-1, 0] for example in batch])
        chances = np.where(own == ABSENT, 1, 1 / self._counts[own])
        chosen = np.flatnonzero(uniform(len(words)).numpy() < chances)
        spelt = self.network.spelling_log_probs([words[k] for k in chosen] or words[:1]).sum()
        return _only_gradient(-spelt)

    def evaluate(self) -> tuple[float, dict[str, float]]:
        if self._generative:
            scores = score_trees(self.network, self._dev_words, self._dev_actions)
            per_word = float(np.sum(scores)) / sum(map(len, self._dev_words))
            return per_word, {"joint_perplexity": math.exp(min(-per_word, 700))}
        summary = score(self._dev, greedy_trees(self.network, self._dev_words)).all
        return summary.f1, {"f1": summary.f1, "tagging": summary.tagging_accuracy}

    def _buildable(self, trees: Iterable[Tree], name: str, use: str) -> list[int]:
        """Return the numbers of the trees that the network can build, and warn of the rest."""
        system, kept, reasons = self.network.transitions, [], Counter[str]()
        for number, tree in enumerate(trees):
            actions = system.encode_without_limits(tree)
            if actions is None:
                reasons["an inner TOP or a label that training lacks"] += 1
            elif limit := system.broken_limit(actions):
                reasons[limit] += 1
            else:
                kept.append(number)
        why = "; ".join(f"{count} with {reason}" for reason, count in reasons.items())
        if not kept:
            raise InputError(name, None, f"no tree can be used for {use}: {why}")
        if why:
            log.warning("%s: trees skipped for %s: %s", name, use, why)
        return kept

    def example(self, place: int) -> Example:
        number = int(self._numbers[place])
        if number >= len(self._trees):  # too many to keep, and each is read only a few times
            return self._build(self._labelled[number - len(self._trees)])
        if number not in self._built:
            self._built[number] = self._build(self._trees[number])
        return self._built[number]

    def _build(self, tree: Tree) -> Example:
        system, words, targets = self.network.transitions, tree.leaves(), None
        actions = system.encode_without_limits(tree)
        assert actions is not None
        if not self._generative:
            targets = np.array([*(self._tag_ids[tag] for tag in tree.tags()), NO_TAG], np.int32)
        elif system.opens_late:
            targets = phrases_at_words(tree)
        graph = build_graph(system, [actions], len(words))
        return Example(words, self.network.look_up(words), graph, targets)
