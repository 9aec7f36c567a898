"""The sentiment recipes' arrays of trees, against the same trees taken one at a time."""

import importlib
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from torch.testing import assert_close

from treewise import Tree, binarize
from treewise.recursive.encoder import Encoder, RecursiveArchitecture
from treewise.recursive.indexed import IndexedTree
from treewise.sentiment.classifier import NodeClassifier
from treewise.text.conventions import Conventions

BRACKETS = (
    "(S (NP (DT the) (JJ big) (NN dog)) (VP (VBZ sees) (NP (DT a) (NN cat))) (. .))",
    "(NN dog)",
    "(S (NP (PRP I)) (VP (MD can) (RB not) (VP (VB see) (NP (DT a) (NN cat)))) (. .))",
    "(S (NP (DT some) (NNS cats)) (VP (VBP are) (ADJP (JJ small))) (. .))",
)
TREES = [*map(Tree.from_string, BRACKETS)]
INDEXED = [IndexedTree.of(binarize(tree)) for tree in TREES]
PHRASES = [tree.words[first:end] for tree in INDEXED for first, end in tree.spans]


@pytest.fixture(scope="module")
def recipes():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "recipes")
        names = ("forest", "teachers", "labels", "students", "variants")
        return SimpleNamespace(**{k: importlib.import_module(f"sentiment_{k}") for k in names})


@pytest.fixture
def nodes(recipes):
    return [recipes.forest.to_nodes(tree, Conventions()) for tree in TREES]


def test_only_a_phrase_that_negates_a_polar_word_becomes_less_neutral(recipes, nodes):
    before, after = [0, 0, 200, 55, 0], [0, 0, 50, 205, 0]
    forest = replace(recipes.forest.Forest.of(nodes), labels=np.uint8([before] * len(PHRASES)))
    labels = recipes.teachers.less_neutral(forest, {"cat": 0.5, "not": 1}).labels
    assert labels.tolist() == [after if {"not", "cat"} <= {*own} else before for own in PHRASES]


def test_a_batch_of_lessons_equals_its_trees(recipes, nodes, tmp_path):
    for name, some in (("a", nodes[:2]), ("b", nodes[2:])):
        forest = recipes.forest.Forest.of(some)
        labels = np.full((len(forest.words), 5), 51, np.uint8)
        replace(forest, labels=labels).save(tmp_path / f"{name}.npz")
    lessons = recipes.students.Lessons(tmp_path)
    shape = RecursiveArchitecture(composition="su-rnn", hidden=3)
    encoder = Encoder(shape, lessons.vocabulary(200), lessons.commonest_pairs()).eval()
    encoder.composition.own.data.normal_()
    task, order = (
        recipes.students.Imitation(NodeClassifier(encoder, "01234"), lessons, []),
        [3, 1, 0, 2],
    )
    slow = encoder([encoder.encode(INDEXED[k]) for k in order])
    assert_close(encoder([task.encode(order)[0]]), slow)


def test_every_variant_is_one_binary_tree(recipes, nodes):
    editor = recipes.variants.Editor(nodes, nodes, {"big": 0.5}, seed=0)
    for number in range(3000):
        depths = np.cumsum([1 if node.word else -1 for node in editor.variant(number < 500)])
        assert depths.min() == depths[-1] == 1


def words_of(nodes):
    return " ".join(node.word for node in nodes if node.word)


@pytest.mark.parametrize(
    ("phrase", "negated"),
    [
        ("(VBP have) (VP (VBN slept))", {"have n't slept", "have not slept", "have never slept"}),
        ("(VBP ai) (RB n't) (ADJP (JJ bad))", {"is bad"}),
        ("(MD Wo) (RB n't) (VP (VB work))", {"will work"}),
    ],
)
def test_an_auxiliary_is_negated_and_restored_as_in_english(recipes, nodes, phrase, negated):
    editor = recipes.variants.Editor(nodes, nodes, {}, seed=0)
    tree = recipes.forest.to_nodes(Tree.from_string(f"(VP {phrase})"), Conventions())
    assert {words_of(editor.negate(tree)) for _ in range(200)} == negated
