"""What the bundled sentiment parts learn from: exact or coarse labels, and a teacher's."""

import pickle
import random
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from torch import Tensor

from treewise import SentimentSettings
from treewise.backend.runtime import find_device
from treewise.backend.tensors import to_device
from treewise.lexicon.vocabulary import Vocabulary
from treewise.recursive.encoder import Encoder, RecursiveArchitecture
from treewise.recursive.indexed import IndexedTree
from treewise.recursive.normalising import Normaliser
from treewise.sentiment.classifier import NodeClassifier
from treewise.store.parts import load_part, restore_network, save_part
from treewise.training.driver import run_jobs
from treewise.training.jobs import Job, Request
from treewise.training.settings import Hyperparameters
from treewise.trees.tree import TOP, Tree

Label = tuple[int, ...]
CLASSES = ("0", "1", "2", "3", "4")
SIDES = NEGATIVE, NEUTRAL, POSITIVE = (0, 1), (2,), (3, 4)
_LABELS = [tuple(range(first, first + size)) for size in (1, 2, 3) for first in range(6 - size)]
_MEMBERS = np.array([[k in label for label in _LABELS] for k in range(5)], np.float32)
_AND_SIDE = np.array([[(x == y) + (x in SIDES and {*y} <= {*x}) for x in _LABELS] for y in _LABELS])
"""A label counts once as itself and once as its side, as polarity matters more than strength."""
_WORD_WEIGHT, _ROOT_WEIGHT = 0.2, 6.0
_LEAST_SIZE = 12  # or the shortest texts would fill a few batches, and hardly be learnt


@dataclass
class Text:
    tree: IndexedTree
    labels: dict[tuple[int, int], Label]
    """By span."""
    taught: np.ndarray | None = None
    """[nodes, classes] a teacher's probabilities."""

    @property
    def label(self) -> Label:
        return self.labels[self.tree.spans[-1]]

    def targets(self) -> np.ndarray:
        """Return [nodes, labels] the weight of each label's log-probability in the loss."""
        found = np.zeros((len(self.tree.spans), len(_LABELS)), np.float32)
        for node, span in enumerate(self.tree.spans):
            if label := self.labels.get(span):
                found[node, _LABELS.index(label)] = 1
        if self.taught is not None:
            found *= np.where(found.any(axis=1, keepdims=True), 0.6, 0)
            found[:, : len(CLASSES)] += self.taught * (1 - found.sum(axis=1, keepdims=True))
        found[self.tree.heights == 0] *= _WORD_WEIGHT
        found[-1] *= _ROOT_WEIGHT
        return (found @ _AND_SIDE).astype(np.float16)


Sources = dict[str, list[Text]]


def joined(texts: Sequence[Text], label: Label) -> Text:
    """Return texts as one, joined from the left as the sentences of a cell are."""
    trees = [own.tree.to_tree(["X"] * len(own.tree.spans)) for own in texts]
    tree = IndexedTree.binarized(Tree(TOP, trees))
    return Text(tree, {tree.spans[-1]: label})


def long_texts(opinions: Sequence[Text], facts: Sequence[Text], count: int) -> list[Text]:
    """Return opinions among neutral sentences, and a few texts of many opinions or of none."""
    draw, found = random.Random(0), []
    sides = {side: [own for own in opinions if {*own.label} <= {*side}] for side in SIDES[::2]}
    for k in range(count):
        side = draw.choice([*sides])
        parts = draw.choices(sides[side], k=draw.randint(3, 25) if k % 20 == 1 else min(k % 10, 1))
        label = parts[0].label if len(parts) == 1 else side if parts else NEUTRAL
        parts += draw.choices(facts, k=draw.choice((1, 1, 2, 2, 3, 4, 5, 7, 10, 16)))
        found.append(joined(draw.sample(parts, len(parts)), label))
    return found


def target_loss(logits: Tensor, targets: np.ndarray) -> Tensor:
    """Return the weighted sum of -log of each label's probability, which is that of its classes."""
    labels = logits.softmax(dim=1) @ to_device(_MEMBERS, logits)
    return -(to_device(targets, logits).float() * (labels + 1e-8).log()).sum()


class Learning:
    """The task that the training loop is given."""

    def __init__(self, network: NodeClassifier, texts: Sequence[Text], dev: Sources) -> None:
        self.network, self._dev = network, dev
        self.sizes = np.array([len(own.tree.words) for own in texts]).clip(min=_LEAST_SIZE)
        self._encoded = [network.encoder.encode(own.tree) for own in texts]
        self._targets = [own.targets() for own in texts]

    def loss(self, examples: Sequence[int]) -> Tensor:
        logits = self.network([self._encoded[k] for k in examples])
        return target_loss(logits, np.concatenate([self._targets[k] for k in examples]))

    def evaluate(self) -> tuple[float, dict[str, float]]:
        """Give how often the printed class has the right side. The merit is a log-probability."""
        figures, merits = {}, []
        for name, texts in self._dev.items():
            found = self.network.probabilities([self.network.encoder.encode(x.tree) for x in texts])
            sides = [next(side for side in SIDES if own.label[0] in side) for own in texts]
            roots = [(rows[-1], side) for rows, side in zip(found, sides, strict=True)]
            figures[name] = 100 * fmean(root.argmax() in side for root, side in roots)
            merits.append(fmean(np.log(root[[*side]].sum()) for root, side in roots))
        return fmean(merits), figures


def teach(teacher: NodeClassifier, texts: Sequence[Text]) -> None:
    found = teacher.probabilities([teacher.encoder.encode(own.tree) for own in texts])
    for own, probabilities in zip(texts, found, strict=True):
        own.taught = probabilities


def train(
    name: str,
    network: Callable[[], NodeClassifier],
    sources: Sources,
    dev: Sources,
    hyperparameters: Hyperparameters,
    arguments: Namespace,
) -> None:
    """Train a part into WORK/`name`, or go on with it."""
    device, texts = find_device(arguments.device), [x for own in sources.values() for x in own]

    def describe(some: Sources) -> dict[str, object]:
        sizes = [len(text.tree.words) for own in some.values() for text in own]
        return {"sources": [*some], "trees": len(sizes), "words": sum(sizes)}

    job = Job(
        part="sentiment",
        settings=SentimentSettings(minutes=arguments.minutes),
        hyperparameters=hyperparameters,
        identity=describe(sources),
        build=lambda _: Learning(network().to(device), texts, dev),
        data={"train": describe(sources), "dev": describe(dev)},
    )
    request = Request(output=arguments.work / name, parts=[job.part], resume=True, device=device)
    run_jobs(request, lambda _: [job])


def read_sources(folder: Path) -> tuple[Sources, Sources]:
    """Return the training texts and those of dev."""
    found = {path.stem: pickle.loads(path.read_bytes()) for path in sorted(folder.glob("*.pickle"))}
    dev = {name[4:]: found.pop(name) for name in [*found] if name.startswith("dev-")}
    return found, dev


def open_trained(name: str, arguments: Namespace) -> NodeClassifier:
    folder, device = arguments.work / name / "sentiment", find_device(arguments.device)
    return restore_network(folder, load_part(folder), device, NodeClassifier.shaped_for)


def with_vectors(
    shape: RecursiveArchitecture,
    vocabulary: Vocabulary,
    vectors: Mapping[str, np.ndarray],
    normaliser: Normaliser | None,
) -> NodeClassifier:
    table = torch.from_numpy(np.stack([*vectors.values()]))
    shape = replace(shape, pretrained_size=table.shape[1])
    encoder = Encoder(shape, vocabulary, (), [*vectors], normaliser)
    encoder.pretrained[1:] = table / table.std() / 3
    encoder.embedding.weight.data *= 0.2
    return NodeClassifier(encoder, CLASSES)


def shrink(name: str, model: Path, count: int, arguments: Namespace) -> None:
    """Save a part with only its first `count` fixed vectors, already mapped to the hidden size."""
    part = load_part(arguments.work / name / "sentiment")
    table, projection = "encoder.pretrained", "encoder.projection.weight"
    mapped = part.weights[table][: count + 1].float() @ part.weights[projection].T
    weights = {**part.weights, table: mapped.half(), projection: torch.eye(mapped.shape[1])}
    part.settings["architecture"]["pretrained_size"] = mapped.shape[1]
    del part.vocabulary["pretrained_words"][count:]
    save_part(model, "sentiment", replace(part, weights=weights))
