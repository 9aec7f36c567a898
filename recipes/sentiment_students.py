"""Train a bundled sentiment part on the teachers' labels, after recipes/sentiment_labels.py.

    python recipes/sentiment_students.py DATA WORK --model en

The part is left in WORK/models. The small one starts from scratch. The large one goes on from
its teacher, on the treebank and on short sentences with a negation.
"""

from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from arguments import parse_arguments
from languages import ENGLISH
from sentiment_emoji import MEANINGS
from sentiment_forest import CLASSES, PHRASE, Forest, ranges
from sentiment_teachers import NEGATORS
from torch import Tensor

import treewise
from treewise import SentimentSettings
from treewise.backend.runtime import find_device
from treewise.backend.tensors import to_device
from treewise.core.arrays import starts
from treewise.lexicon.vocabulary import Vocabulary, build_vocabulary
from treewise.recursive.compositions import find_composition
from treewise.recursive.encoder import Encoded, Encoder, RecursiveArchitecture
from treewise.recursive.indexed import IndexedTree
from treewise.sentiment.accuracies import Outcomes
from treewise.sentiment.classifier import NodeClassifier
from treewise.sentiment.labels import NO_CLASS, Gold
from treewise.store.parts import load_part, restore_network
from treewise.training.driver import run_jobs
from treewise.training.jobs import Job, Request
from treewise.training.settings import Hyperparameters

_REPEATS = {"reviews": 2}
"""How many times an epoch reads a file's trees, if not once."""
_WORD_WEIGHT, _ROOT_WEIGHT = 0.15, 4.0
_PAIRS = 200
_LARGE_TREES, _LARGE_LENGTH = 24_000, 12  # of model-labelled sentences


@dataclass(frozen=True, slots=True)
class Student:
    architecture: RecursiveArchitecture
    hyperparameters: Hyperparameters
    own_words: int
    """How many words have a learnt vector of their own."""


_SHAPE = RecursiveArchitecture(
    composition="tree-lstm", hidden=128, dropout=0.15, output_dropout=0.05, word_dropout=8.0
)
STUDENT = Student(
    _SHAPE, Hyperparameters(epochs=6, batch_size=96, learning_rate=0.004, optimizer="muon"), 13_000
)
_GOING_ON = Hyperparameters(epochs=1, batch_size=48, learning_rate=0.003)


class Lessons:
    """The model-labelled trees. A tree that is to be repeated is several examples."""

    def __init__(self, folder: Path) -> None:
        paths = sorted(folder.glob("*.npz"))
        forests = [*map(Forest.load, paths)]
        self.forest = Forest.join(forests)
        shapes, firsts = (
            [own.shape for own in forests],
            starts(np.array([len(own.words) for own in forests])),
        )
        lefts = [shape.left + int(first) for shape, first in zip(shapes, firsts, strict=True)]
        self.left = np.concatenate(lefts)
        self.heights = np.concatenate([shape.heights for shape in shapes])
        repeats = [_REPEATS.get(path.stem.split("-")[0], 1) for path in paths]
        repeats = np.repeat(repeats, [len(own.sizes) for own in forests])
        self.trees = np.repeat(np.arange(len(repeats)), repeats)
        self.firsts = starts(self.forest.sizes)
        kinds = [path.stem for path in paths]
        self._is_gold = np.repeat(kinds, [len(own.sizes) for own in forests]) == "treebank"

    def keep_for_large(self) -> None:
        """Keep the treebank, and some short sentences that have a negation.

        Those with emoji are left out: with no vectors for them, the large part would guess.
        """
        forest = self.forest
        is_short = np.isin(forest.shape.lengths[forest.roots], range(2, _LARGE_LENGTH + 1))
        is_negated = (forest.holds(NEGATORS) & ~forest.holds(MEANINGS))[forest.roots]
        wanted = np.flatnonzero(is_short & is_negated & ~self._is_gold)
        some = np.random.default_rng(0).permutation(wanted)[:_LARGE_TREES]
        self.trees = np.concatenate([np.flatnonzero(self._is_gold), some])

    def pairs_at(self, phrases: np.ndarray) -> np.ndarray:
        """Return the categories of the phrases' children, as one number for each pair."""
        categories, count = self.forest.categories, len(self.forest.category_names)
        return categories[self.left[phrases]].astype(np.int64) * count + categories[phrases - 1]

    def pair_names(self) -> list[str]:
        names = self.forest.category_names
        return [f"{left} {right}" for left in names for right in names]

    def commonest_pairs(self) -> list[str]:
        counts, names = np.bincount(self.pairs_at(np.flatnonzero(self.heights))), self.pair_names()
        return [*dict.fromkeys(names[k] for k in np.argsort(-counts)[:_PAIRS] if counts[k])]

    def vocabulary(self, size: int) -> Vocabulary:
        """Return the commonest words, and every emoji."""
        forest, counts = self.forest, Counter[str]()
        seen = np.bincount(forest.words[forest.words != PHRASE], minlength=len(forest.word_names))
        for word, count in zip(forest.word_names, seen.tolist(), strict=True):
            counts[word.lower()] += count
        least = counts.most_common(size - len(MEANINGS))[-1][1] + 1
        counts |= Counter(dict.fromkeys(MEANINGS, least))
        pairs = Counter({(word, "X"): count for word, count in counts.items()})
        options = {"min_count": least, "conventions": ENGLISH}
        return build_vocabulary(pairs, features="word+type", **options)

    def describe(self) -> dict[str, object]:
        sizes = self.forest.sizes[np.unique(self.trees)]
        words = int((sizes + 1).sum()) // 2
        return {"sources": ["sst/train", "model-labelled"], "trees": len(sizes), "words": words}


class Imitation:
    """Cross-entropy with the labels of every node. Polarity counts a second time."""

    def __init__(self, network: NodeClassifier, lessons: Lessons, dev: Sequence[Gold]) -> None:
        self.network, self._lessons, self._dev = network, lessons, dev
        encoder = network.encoder
        self.sizes = (lessons.forest.sizes[lessons.trees] + 1) // 2
        self._words = encoder.look_up(lessons.forest.word_names)
        self._pairs = np.array([encoder.pairs.get(name, 0) for name in lessons.pair_names()])

    def encode(self, examples: Sequence[int]) -> tuple[Encoded, np.ndarray]:
        """Return some trees as one, and the weighted probabilities of its nodes' classes."""
        lessons, forest = self._lessons, self._lessons.forest
        trees = lessons.trees[examples]
        sizes = forest.sizes[trees]
        nodes = ranges(lessons.firsts[trees], sizes)
        heights, here = lessons.heights[nodes].astype(np.int32), np.arange(len(nodes))
        is_phrase = heights > 0
        children = np.column_stack([here + lessons.left[nodes] - nodes, here - 1])
        pairs = np.zeros(len(nodes), np.int32)
        pairs[is_phrase] = self._pairs[lessons.pairs_at(nodes[is_phrase])]
        words = forest.words[nodes[~is_phrase]]
        weights = np.where(is_phrase, 1, _WORD_WEIGHT).astype(np.float32)
        weights[(np.cumsum(sizes) - 1)[sizes > 1]] = _ROOT_WEIGHT
        children[~is_phrase] = 0
        sentences = np.split(forest.word_names[words], np.cumsum((sizes + 1) // 2)[:-1])
        encoded = Encoded(children, heights, pairs, self._words[words], sentences)
        return encoded, forest.labels[nodes] * (weights[:, None] / 255)

    def loss(self, examples: Sequence[int]) -> Tensor:
        encoded, targets = self.encode(examples)
        logits = self.network([encoded])
        targets = to_device(targets, logits)
        sides = torch.stack([logits[:, :2].logsumexp(1), logits[:, 3:].logsumexp(1)], 1)
        shares = torch.stack([targets[:, :2].sum(1), targets[:, 3:].sum(1)], 1)
        return -(logits.log_softmax(1) * targets).sum() - (sides.log_softmax(1) * shares).sum()

    def evaluate(self) -> tuple[float, dict[str, float]]:
        """The merit is a log-probability: over a thousand roots, accuracy is too noisy."""
        encoded = [self.network.encoder.encode(tree.indexed) for tree in self._dev]
        found = self.network.probabilities(encoded)
        accuracies = Outcomes(CLASSES, self._dev, found).standard()
        figures = {name: accuracies[name].percent for name in ("fine_root", "binary_root")}
        own = [rows[-1, tree.classes[-1]] for rows, tree in zip(found, self._dev, strict=True)]
        figures["log_prob_root"] = fmean(np.log(own))
        return figures["log_prob_root"], figures


def parsed_dev(arguments: Namespace) -> list[Gold]:
    """Return the dev split as it is parsed from raw text, with the classes of its roots."""
    parses, found = treewise.read_trees(arguments.work / "sentiment" / "dev.mrg"), []
    given = treewise.read_trees(arguments.data / "sst" / "dev.txt")
    for parse, tree in zip(parses, given, strict=False):
        indexed = IndexedTree.of(treewise.binarize(parse))
        classes = np.append(np.full(len(indexed.spans) - 1, NO_CLASS), int(tree.label))
        found.append(Gold(indexed, classes))
    return found


def untrained(student: Student, lessons: Lessons, work: Path) -> NodeClassifier:
    """A student also reads the fixed vectors of many more words."""
    shape, vocabulary = student.architecture, lessons.vocabulary(student.own_words)
    categories = find_composition(shape.composition).reads_categories
    pairs = lessons.commonest_pairs() if categories else []
    with np.load(work / "sentiment" / "words.npz") as saved:
        words, vectors = saved["words"].tolist(), torch.from_numpy(saved["vectors"])
    encoder = Encoder(replace(shape, pretrained_size=vectors.shape[1]), vocabulary, pairs, words)
    encoder.pretrained[1:] = vectors
    encoder.embedding.weight.data *= 0.2
    return NodeClassifier(encoder, CLASSES)


def train_student(
    student: Student,
    model: Path,
    lessons: Lessons,
    arguments: Namespace,
) -> None:
    network = partial(untrained, student, lessons, arguments.work)
    _train(network, student.architecture, student.hyperparameters, model, lessons, arguments)


def train_large(model: Path, lessons: Lessons, arguments: Namespace) -> None:
    folder, device = arguments.work / "sentiment/teacher/sentiment", find_device(arguments.device)
    network = restore_network(folder, load_part(folder), device, NodeClassifier.shaped_for)
    network.encoder.transformer.speed_up()
    network.requires_grad_()
    lessons.keep_for_large()
    sentences = lessons.forest.phrases(lessons.forest.roots[lessons.trees])
    network.encoder.transformer.remember(sentences)
    _train(lambda: network, network.encoder.architecture, _GOING_ON, model, lessons, arguments)


def _train(
    make_network: Callable[[], NodeClassifier],
    architecture: RecursiveArchitecture,
    hyperparameters: Hyperparameters,
    model: Path,
    lessons: Lessons,
    arguments: Namespace,
) -> None:
    device, dev = find_device(arguments.device), parsed_dev(arguments)

    def build(_: object) -> Imitation:
        return Imitation(make_network().to(device), lessons, dev)

    words = sum(len(tree.indexed.words) for tree in dev)
    job = Job(
        part="sentiment",
        settings=SentimentSettings(minutes=arguments.minutes),
        hyperparameters=replace(hyperparameters, minutes=arguments.minutes),
        identity=asdict(architecture),
        build=build,
        data={
            "train": lessons.describe(),
            "dev": {"sources": ["sst/dev"], "trees": len(dev), "words": words},
        },
        described={"device": device.type},
    )
    run_jobs(Request(output=model, parts=[job.part], resume=True, device=device), lambda _: [job])


if __name__ == "__main__":
    given = parse_arguments(__doc__, model={"choices": ("en", "en-large"), "required": True})
    labels = Lessons(given.work / "sentiment" / "labels")
    small = partial(train_student, STUDENT)
    train = small if given.model == "en" else train_large
    train(given.work / "models" / given.model, labels, given)
