"""The PCFG, its chart and its k best derivations."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reference.structure import derivations
from tests.support import WORDS, trees
from treewise import Tree
from treewise.grammar.chart import ChartParser
from treewise.grammar.kbest import k_best
from treewise.grammar.pcfg import Counts, Grammar
from treewise.lexicon.unknown import SHAPES
from treewise.text.conventions import Conventions
from treewise.trees.binary import binarize_reversibly


def count(treebank):
    return Counts.of(map(binarize_reversibly, treebank), Conventions())


@settings(max_examples=60)
@given(
    treebank=st.lists(trees(), min_size=1, max_size=4),
    words=st.lists(st.sampled_from([*WORDS, "new"]), min_size=1, max_size=5),
    k=st.sampled_from([1, 3, 40, 100_000]),
)
def test_the_k_best_equal_enumeration(treebank, words, k):
    grammar = Grammar(count(treebank), Conventions())
    expected, found = derivations(grammar, words), k_best(ChartParser(grammar, float), words, k)
    if not expected:
        assert found is None
        return
    assert found.log_probs == pytest.approx([log_prob for log_prob, _ in expected[:k]])
    possible = Counter((round(log_prob, 6), str(tree)) for log_prob, tree in expected)
    given_trees = (found.indexed.to_tree(found.indexed.categories, root) for root in found.roots)
    assert Counter(zip(found.log_probs.round(6), map(str, given_trees), strict=True)) <= possible


def test_rules_know_the_phrase_above_and_the_next_sibling():
    tree = Tree.from_string("(S (NP (DT a) (JJ b) (NN c)) (VP (VB d)))")
    assert set(count([tree]).uses) == {
        ("S  ",),
        ("S  ", "NP S ", "VP+VB S word"),
        ("NP S ", "DT NP word", "@NP S after DT"),
        ("@NP S after DT", "JJ NP word", "NN NP word"),
        ("DT NP word", "a"),
        ("JJ NP word", "b"),
        ("NN NP word", "c"),
        ("VP+VB S word", "d"),
    }


@given(treebank=st.lists(trees(), min_size=2, max_size=5))
def test_every_distribution_sums_to_one(treebank):
    grammar = Grammar(count(treebank), Conventions())
    rules = np.bincount(grammar.rules.parents, np.exp(grammar.rules.log_probs))
    assert rules[grammar.word_symbols :] == pytest.approx(1)
    assert np.exp(grammar.root_log_probs).sum() == pytest.approx(1)
    outcomes = {word for tree in treebank for word in tree.leaves()} | set(SHAPES.values())
    assert sum(np.exp(grammar.word_log_probs(word)) for word in outcomes) == pytest.approx(1)


@given(treebank=st.lists(trees(), min_size=2, max_size=5))
def test_leaving_trees_out_equals_never_counting_them(treebank):
    assert count(treebank).without(count(treebank[:1])) == count(treebank[1:])
    assert Counts.from_json(count(treebank).to_json()) == count(treebank)


def test_an_unknown_word_favours_the_tags_of_its_shape():
    treebank = [Tree("NP", [Tree("CD", str(k)), Tree("NN", "x" * k)]) for k in range(1, 9)]
    grammar = Grammar(count(treebank), Conventions())
    for word, tag in (("1066", "CD"), ("zebra", "NN")):
        found = grammar.word_log_probs(word)
        assert (grammar.labels[found.argmax()], found.min() > -math.inf) == (tag, True)
