"""What the sentiment part adds to the training loop."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np
from torch import Tensor

from treewise.backend.tensors import take, to_device
from treewise.core.arrays import Booleans, Integers
from treewise.core.classes import NUMBER
from treewise.core.files import PathLike
from treewise.lexicon.carrying import carry_rows, rows_by_name
from treewise.lexicon.vocabulary import build_vocabulary, extend_vocabulary
from treewise.recursive.encoder import RecursiveArchitecture
from treewise.recursive.extending import extend_encoder
from treewise.recursive.training import build_encoder
from treewise.sentiment.accuracies import Outcomes
from treewise.sentiment.classifier import NodeClassifier
from treewise.sentiment.labels import Gold
from treewise.text.conventions import Conventions

_LEARNT_NAME = 5  # uses, from which a name may matter to the user's classes
_TIE_BREAK = 1e-6  # less than one node's share of any accuracy, in percent


def build_classifier(
    architecture: RecursiveArchitecture,
    trees: Sequence[Gold],
    classes: Sequence[str],
    conventions: Conventions,
    vectors: PathLike | None,
) -> NodeClassifier:
    """Return an untrained network that reads the words of `trees` in lower case."""
    shapes, words = [tree.indexed for tree in trees], _tagged_words(trees, conventions)
    vocabulary = build_vocabulary(words, features="word+type", min_count=1, conventions=conventions)
    return NodeClassifier(build_encoder(architecture, vocabulary, shapes, vectors), classes)


def extend_classifier(
    old: NodeClassifier,
    architecture: RecursiveArchitecture,
    trees: Sequence[Gold],
    classes: Sequence[str],
) -> NodeClassifier:
    """Return a network that begins with the weights of `old`, and has the words of `trees` too."""
    words = Counter(_tagged_words(trees, old.vocabulary.conventions))
    vocabulary = extend_vocabulary(old.vocabulary, words, min_count=1)
    frequent = {word for (word, _), count in words.items() if count >= _LEARNT_NAME}
    normaliser = old.encoder.normaliser and old.encoder.normaliser.sparing(frequent)
    shapes = (tree.indexed for tree in trees)
    encoder = extend_encoder(old.encoder, architecture, vocabulary, shapes, normaliser)
    network = NodeClassifier(encoder, classes)
    rows = rows_by_name(old.classes if keeps_classes(old, classes) else (), classes)
    output = {name: carry_rows(own, rows, 0.0) for name, own in old.output.state_dict().items()}
    network.output.load_state_dict(output)
    return network


def keeps_classes(old: NodeClassifier, classes: Sequence[str]) -> bool:
    """Whether a network's classes mean the same among `classes`.

    They do not if one is missing, or if a number is added: 4 is praise out of 4, but not out of 10.
    """
    added = set(classes) - set(old.classes)
    return set(old.classes) <= set(classes) and not any(map(NUMBER.fullmatch, added))


def _tagged_words(trees: Sequence[Gold], conventions: Conventions) -> Iterator[tuple[str, str]]:
    return ((conventions.form(word).lower(), "X") for tree in trees for word in tree.indexed.words)


def label_loss(logits: Tensor, allowed: Booleans) -> Tensor:
    """Return -log of the summed probability of each label's classes, summed over labelled nodes.

    For a label of one class, that is the cross-entropy.

    Args:
        logits: [nodes, classes]
        allowed: [nodes, classes] the classes that each node's label allows; none if it has none.
    """
    labelled = np.flatnonzero(allowed.any(axis=1))
    log_probs = take(logits, labelled).log_softmax(dim=1)
    excluded = to_device(~allowed[labelled], logits)
    return -log_probs.masked_fill(excluded, -np.inf).logsumexp(dim=1).sum()


class ClassifyingTask:
    """Learning a class for each labelled node, by `label_loss`."""

    def __init__(self, network: NodeClassifier, train: Sequence[Gold], dev: Sequence[Gold]) -> None:
        self.network, self._train, self._dev = network, train, dev
        if network.encoder.architecture.encoder:
            network.encoder.transformer.remember()
        self._encoded, self._dev_encoded = (
            [network.encoder.encode(tree.indexed) for tree in trees] for trees in (train, dev)
        )
        self.sizes: Integers = np.array([len(tree.indexed.words) for tree in train])

    def loss(self, examples: Sequence[int]) -> Tensor:
        logits = self.network([self._encoded[k] for k in examples])
        return label_loss(logits, self._allowed([self._train[k] for k in examples]))

    def _allowed(self, trees: Sequence[Gold]) -> Booleans:
        return np.concatenate([tree.allowed(len(self.network.classes)) for tree in trees])

    def evaluate(self) -> tuple[float, dict[str, float]]:
        """The merit is the mean accuracy. Of equal ones, the surer of the right classes wins."""
        found = self.network.probabilities(self._dev_encoded)
        accuracies = Outcomes(self.network.classes, self._dev, found).standard()
        figures = {name: a.percent for name, a in accuracies.items() if a.percent is not None}
        allowed = self._allowed(self._dev)
        sureness = float(np.concatenate(found)[allowed].sum() / allowed.any(axis=1).sum())
        return fmean(figures.values()) + _TIE_BREAK * sureness, figures
