"""Compare the five compositions, at one width and on the same model-labelled trees.

    python recipes/sentiment_compositions.py DATA WORK

This follows recipes/sentiment_labels.py. Each composition's scores on the treebank's dev split go
to WORK/sentiment/compositions/NAME.json. They are comparable only if their epochs are equal.
"""

import json
from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache

import numpy as np
from arguments import parse_arguments
from sentiment_students import STUDENT, Lessons, parsed_dev, train_student

import treewise
from treewise.backend.runtime import find_device
from treewise.recursive.compositions import COMPOSITIONS
from treewise.recursive.indexed import IndexedTree
from treewise.sentiment.accuracies import Accuracy, Outcomes
from treewise.sentiment.classifier import NodeClassifier
from treewise.sentiment.labels import Gold
from treewise.store.parts import load_part, restore_network

_HIDDEN, _OWN_WORDS, _LEARNING_RATE = 48, 6_000, 0.008
_INTENSIFIERS = {"very", "really", "so", "extremely", "incredibly", "truly", "utterly", "highly"}
_INTENSIFIERS |= {"absolutely", "totally", "deeply", "completely", "thoroughly", "most", "quite"}
_lessons = cache(Lessons)


def given_dev(arguments: Namespace, parsed: Sequence[Gold]) -> list[Gold]:
    """Return the dev split's own trees. A node has the category of a parsed one with its text."""

    def extents(tree: IndexedTree) -> list[str]:
        return ["".join(filter(str.isalnum, "".join(tree.words[i:j]))) for i, j in tree.spans]

    found = []
    for parse, tree in zip(
        parsed, treewise.read_trees(arguments.data / "sst" / "dev.txt"), strict=False
    ):
        indexed = IndexedTree.of(tree)
        known = {}
        for text, category in zip(extents(parse.indexed), parse.indexed.categories, strict=True):
            known.setdefault(text, category)
        categories = [known.get(text, "") for text in extents(indexed)]
        classes = np.array([*map(int, indexed.categories)])
        found.append(Gold(replace(indexed, categories=categories), classes))
    return found


def modified(trees: Sequence[Gold], probabilities: Sequence[np.ndarray]) -> dict[str, Accuracy]:
    """Score the phrases that are an intensifier or a negator and then a phrase that is not neutral.

    One is strengthened if its expected class moves away from neutral, and reversed if, where the
    treebank says so too, it crosses to the other side.
    """
    outcomes = defaultdict(list)
    for tree, rows in zip(trees, probabilities, strict=True):
        indexed, gold, mean = tree.indexed, tree.classes - 2, rows @ np.arange(-2, 3)
        for node, (left, right) in enumerate(indexed.children.tolist()):
            if not right or not gold[right]:
                continue
            first, end = indexed.spans[left]
            word = indexed.words[end - 1].lower()
            if end - first == 1 and word in _INTENSIFIERS:
                outcomes["strengthened"].append((mean[node] - mean[right]) * gold[right] > 0)
                outcomes["intensified fine"].append(rows[node].argmax() == tree.classes[node])
            elif end - first <= 2 and word in ("not", "n't", "no", "never"):
                outcomes["negated fine"].append(rows[node].argmax() == tree.classes[node])
                if gold[node] * gold[right] < 0:
                    outcomes["reversed"].append(
                        mean[node] * gold[node] > 0 > mean[node] * mean[right]
                    )
    return {name: Accuracy.of(own) for name, own in outcomes.items()}


def compare_one(arguments: Namespace, name: str) -> None:
    folder, usual = arguments.work / "sentiment", STUDENT
    student = replace(
        usual,
        architecture=replace(usual.architecture, composition=name, hidden=_HIDDEN),
        hyperparameters=replace(
            usual.hyperparameters, epochs=2, learning_rate=_LEARNING_RATE, optimizer="adamw"
        ),
        own_words=_OWN_WORDS,
    )
    model = folder / "compositions" / name
    train_student(student, model, _lessons(folder / "labels"), arguments)
    part, device = load_part(model / "sentiment"), find_device(arguments.device)
    network = restore_network(model / "sentiment", part, device, NodeClassifier.shaped_for)
    trees = given_dev(arguments, parsed_dev(arguments))
    found = network.probabilities([network.encoder.encode(tree.indexed) for tree in trees])
    report = Outcomes(network.classes, trees, found).report()
    scores = report.accuracies | report.subsets | modified(trees, found)
    figures = {
        "training": part.card["training"],
        "as raw text": part.card["dev"],
        "given trees": {key: asdict(own) for key, own in scores.items()},
    }
    model.with_suffix(".json").write_text(json.dumps(figures))
    print(name, figures, flush=True)


if __name__ == "__main__":
    given = parse_arguments(__doc__)
    for composition in COMPOSITIONS:
        compare_one(given, composition)
