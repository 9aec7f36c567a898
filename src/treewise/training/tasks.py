"""What the parser and the generator add to the training loop."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from treewise.core.errors import InputError
from treewise.nn.levels import Integers, indices
from treewise.nn.parts import StoredPart
from treewise.nn.vocabulary import build_vocabulary
from treewise.rnng.decoding import greedy_trees
from treewise.rnng.graph import Graph, build_graph
from treewise.rnng.network import RNNG
from treewise.rnng.reader import Reading
from treewise.rnng.scoring import score_trees
from treewise.training.corpus import Corpus
from treewise.training.presets import Plan
from treewise.trees.actions import under_top
from treewise.trees.scoring import score
from treewise.trees.tree import TOP, Tree

log = logging.getLogger("treewise")

_NO_TAG = -100  # the slot after the last word, which cross_entropy ignores


@dataclass(frozen=True, slots=True)
class _Example:
    words: list[str]
    features: Integers
    targets: Integers
    """[slots] tags for a parser, vocabulary entries for a generator."""
    graph: Graph


def build_network(plan: Plan, trees: Sequence[Tree]) -> RNNG:
    """Return an untrained network with the words, labels and tags of `trees`."""
    labels, tagged = set(), Counter[tuple[str, str]]()
    for tree in trees:
        for node in tree.subtrees():
            if node.word is None:
                labels.add(node.label)
            else:
                tagged[node.word, node.label] += 1
    generative = plan.architecture.generative
    vocabulary = build_vocabulary(
        tagged.elements(),
        features=plan.features,
        min_count=plan.min_count,
        spell=generative,
        tokenizer=plan.tokenizer,
    )
    tags = [] if generative else sorted({tag for _, tag in tagged})
    torch.manual_seed(plan.regimen.seed)
    return RNNG(plan.architecture, vocabulary, sorted(labels - {TOP}), tags)


class RNNGTask:
    """Maximum likelihood of the gold actions, with the tags (parser) or the words (generator)."""

    def __init__(
        self, network: RNNG, train: Corpus, dev: Corpus, store: Callable[[StoredPart], None]
    ) -> None:
        self.network, self._store = network, store
        self._generative = network.architecture.generative
        self.divisible = not network.architecture.encoder
        if network.architecture.encoder:
            network.encoder.remember()
        self._tag_ids = {tag: number for number, tag in enumerate(network.tags)}
        self._trees = self._buildable(train, "training")
        self._examples: dict[int, _Example] = {}  # each built when first needed
        self.sizes: Integers = np.array([len(tree.leaves()) for tree in self._trees])
        if self._generative:
            self._dev = self._buildable(dev, "the generator's dev score")
            self._dev_actions = [[network.transitions.encode(tree)] for tree in self._dev]
        else:
            self._dev = dev.trees
        self._dev_words = [tree.leaves() for tree in self._dev]

    def loss(self, examples: Sequence[int]) -> Tensor:
        batch = [*map(self.example, examples)]
        reading = self.network.read([e.words for e in batch], [e.features for e in batch])
        return self.loss_after(reading, examples)

    def loss_after(self, reading: Reading, examples: Sequence[int]) -> Tensor:
        """Return the summed loss of examples whose words the network has read."""
        batch = [*map(self.example, examples)]
        targets = np.concatenate([example.targets for example in batch])
        graphs = [example.graph for example in batch]
        if self._generative:
            return -self.network.tree_log_probs(reading, graphs, targets).sum()
        logits = self.network.tagger(reading.vectors)
        tagging = functional.cross_entropy(logits, indices(targets, logits), reduction="sum")
        return tagging - self.network.tree_log_probs(reading, graphs).sum()

    def evaluate(self) -> tuple[float, dict[str, float]]:
        if self._generative:
            scores = score_trees(self.network, self._dev_words, self._dev_actions)
            per_word = float(np.sum(scores)) / sum(map(len, self._dev_words))
            return per_word, {"joint_perplexity": math.exp(min(-per_word, 700))}
        summary = score(self._dev, greedy_trees(self.network, self._dev_words)).all
        return summary.f1, {"f1": summary.f1, "tagging": summary.tagging_accuracy}

    def save(self, record: dict[str, Any]) -> None:
        self._store(self.network.to_part(record))

    def _buildable(self, corpus: Corpus, use: str) -> list[Tree]:
        transitions = self.network.transitions
        judged = [(tree, transitions.encode(tree) is not None) for tree in corpus.trees]
        kept = [tree for tree, fits in judged if fits]
        deep = sum(under_top(t).depth() > transitions.max_open for t, fits in judged if not fits)
        reasons = {
            f"over {transitions.max_open} open phrases (see --max-open)": deep,
            "an inner TOP or a label that training lacks": len(judged) - len(kept) - deep,
        }
        why = "; ".join(f"{count} with {reason}" for reason, count in reasons.items() if count)
        if not kept:
            raise InputError(corpus.name, None, f"no tree can be used for {use}: {why}")
        if why:
            log.warning("%s: trees skipped for %s: %s", corpus.name, use, why)
        return kept

    def example(self, number: int) -> _Example:
        if number not in self._examples:
            self._examples[number] = self._build(self._trees[number])
        return self._examples[number]

    def _build(self, tree: Tree) -> _Example:
        actions = self.network.transitions.encode(tree)
        assert actions is not None
        words, vocabulary = tree.leaves(), self.network.vocabulary
        if self._generative:
            targets = vocabulary.word_ids(words)
        else:
            targets = np.array([*(self._tag_ids[tag] for tag in tree.tags()), _NO_TAG], np.int32)
        graph = build_graph([actions], len(words))
        return _Example(words, vocabulary.encode(words), targets, graph)
