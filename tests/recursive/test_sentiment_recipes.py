"""The trees and the loss of the sentiment recipes, against the package's own."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import torch

from treewise import Tree
from treewise.recursive.indexed import IndexedTree
from treewise.trees.tree import TOP

TREES = [
    Tree.from_string(own)
    for own in ("(S (NP (DT the) (NN dog)) (VBZ sees))", "(NN dog)", "(S (PRP I) (VBD ran))")
]


@pytest.fixture
def task(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "recipes")
    return import_module("sentiment_task")


def test_texts_are_joined_as_the_sentences_of_a_cell_are(task):
    texts = [task.Text(IndexedTree.binarized(tree), {}) for tree in TREES]
    found, cell = task.joined(texts, (3,)).tree, IndexedTree.binarized(Tree(TOP, TREES))
    assert (found.words, found.spans) == (cell.words, cell.spans)
    assert found.children.tolist() == cell.children.tolist()
    assert found.heights.tolist() == cell.heights.tolist()


def test_a_label_counts_as_itself_and_as_its_side(task):
    labels = {(0, 1): (1, 2, 3), (0, 2): (4,)}
    text = task.Text(IndexedTree.binarized(TREES[2]), labels)
    p = torch.tensor([0.1, 0.1, 0.2, 0.35, 0.25])
    word, root = 0.2 * np.log(0.65), 6 * (np.log(0.25) + np.log(0.6))
    loss = task.target_loss(p.log().expand(3, 5), text.targets())
    assert loss.item() == pytest.approx(-word - root, rel=1e-3)


def test_long_texts_keep_the_label_of_their_one_opinion(task):
    def texts(*labelled):
        return [task.Text(IndexedTree.of(Tree("X", w)), {(0, 1): own}) for w, own in labelled]

    found = task.long_texts(texts(("bad", (0,)), ("good", (4,))), texts(("it", (2,))), 40)
    for text in found:
        bad, good = map(text.tree.words.count, ("bad", "good"))
        assert text.label == {(0, 0): (2,), (1, 0): (0,), (0, 1): (4,)}.get(
            (bad, good), (0, 1) if bad else (3, 4)
        )
    assert len({text.label for text in found}) >= 4
