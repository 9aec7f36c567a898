"""Sentiment scores, against figures worked out by hand."""

import numpy as np

from treewise import Tree
from treewise.recursive.indexed import IndexedTree
from treewise.sentiment.accuracies import Accuracy, Outcomes
from treewise.sentiment.labels import NO_CLASS, Gold


def report(*trees, classes="01234", special=None):
    """Score trees whose labels are two characters: the gold class or _, and the predicted one."""
    golds, found = [], []
    for indexed in (IndexedTree.of(Tree.from_string(tree)) for tree in trees):
        labels = indexed.categories
        golds.append(Gold(indexed, np.array([NO_CLASS if g == "_" else int(g) for g, _ in labels])))
        rows = [special if p == "?" else np.eye(len(classes))[int(p)] for _, p in labels]
        found.append(np.array(rows))
    return Outcomes(list(classes), golds, found).report()


def test_the_accuracies_and_their_baselines():
    # The likeliest class is 1, but the positive classes together outweigh the negative.
    scores = report("(3? (22 a) (43 b))", "(22 (_0 c) (11 d))", special=[0, 0.4, 0, 0.3, 0.3])
    expected = ((3, 5), (1, 2), (3, 3), (1, 1), (2, 3), (0, 1))
    assert [*scores.accuracies.values()] == [Accuracy(*x) for x in expected]
    assert [a.right for a in scores.majority.values()] == [2, 1, 2, 1, 2, 1]
    assert (scores.by_length["1"], scores.by_length["2"]) == (Accuracy(2, 3), Accuracy(1, 2))
    assert scores.confusion["root"][3] == [0, 1, 0, 0, 0]
    assert scores.to_dict()["fine_all"] == 60
    assert "forced choice" in str(scores)


def test_a_coarse_label_is_met_by_any_of_its_classes_and_never_by_neutral():
    word = IndexedTree.of(Tree.from_string("(_ a)"))
    labels = [(3, 4), (3, 4), (0, 1), (2, 3)]
    golds = [Gold(word, np.array([NO_CLASS]), {0: own}) for own in labels]
    rows = [[0, 0, 0, 0, 1], [0, 0, 0.6, 0.4, 0], [0, 1, 0, 0, 0], [0, 0, 1, 0, 0]]
    found = [np.array([row]) for row in rows]
    scores = Outcomes("01234", golds, found).report()
    roots = [scores.accuracies[f"{kind}_root"] for kind in ("fine", "binary", "printed")]
    assert roots == [Accuracy(3, 4), Accuracy(3, 3), Accuracy(2, 3)]
    assert scores.majority["fine_root"] == Accuracy(3, 4)

    scores = Outcomes("01234", golds[:3], found[:3]).report()
    assert scores.classes == ("Very negative or Negative", "Neutral", "Positive or Very positive")
    assert scores.confusion["root"] == [[1, 0, 0], [0, 0, 0], [0, 1, 1]]


def test_negation_and_contrast():
    subsets = report(
        "(11 (22 not) (33 good))",
        "(21 (22 (22 is) (22 n't)) (11 bad))",
        "(33 (11 (11 slow) (22 but)) (44 fine))",
        "(31 (11 (11 slow) (22 but)) (44 fine))",
        "(33 (33 (33 good) (22 but)) (44 fine))",
    ).subsets
    assert [*subsets.values()] == [Accuracy(1, 1), Accuracy(0, 1), Accuracy(1, 2)]


def test_classes_with_no_polarity_have_no_binary_score():
    scores = report("(01 (11 a) (22 b))", classes=["joy", "fear", "anger"]).to_dict()
    assert (scores["fine_root"], scores["binary_root"]) == (0, None)
