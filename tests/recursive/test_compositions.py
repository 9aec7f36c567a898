"""Level-scheduled recursive networks against their literal equations."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from tests.reference import recursive as literal
from tests.support import WORDS, trees
from treewise import Tree, binarize
from treewise.lexicon.vocabulary import build_vocabulary
from treewise.recursive.compositions import COMPOSITIONS
from treewise.recursive.encoder import Encoder, RecursiveArchitecture
from treewise.recursive.indexed import IndexedTree
from treewise.sentiment.classifier import NodeClassifier
from treewise.sentiment.labels import Gold
from treewise.sentiment.task import ClassifyingTask

every_composition = pytest.mark.parametrize("name", COMPOSITIONS)


def tiny(name, pretrained=()):
    torch.manual_seed(0)
    known = [(word, "X") for word in WORDS[:3]]
    vocabulary = build_vocabulary(known, features="word+type", min_count=1)
    architecture = RecursiveArchitecture(
        composition=name, hidden=3, pretrained_size=2 * bool(pretrained)
    )
    encoder = Encoder(architecture, vocabulary, ["N V", "X N", "N X"], pretrained)
    network = NodeClassifier(encoder, ["0", "1", "2"]).double().eval()
    with torch.no_grad():
        for weight in (*network.parameters(), *(table[1:] for table in network.buffers())):
            weight.normal_(std=0.6)
    return network


@every_composition
@given(forest=st.lists(trees(), min_size=1, max_size=3))
def test_values_and_gradients_equal_the_equations(name, forest):
    encoder, forest = tiny(name, pretrained=["a", "ee"]).encoder, [*map(binarize, forest)]
    fast = encoder([encoder.encode(IndexedTree.of(tree)) for tree in forest])
    slow = torch.cat([literal.vectors(encoder, tree) for tree in forest])
    assert_close(fast, slow)
    direction, weights = torch.randn_like(fast), list(encoder.parameters())
    options = {"allow_unused": True, "materialize_grads": True}
    assert_close(*(torch.autograd.grad(y, weights, direction, **options) for y in (fast, slow)))


def test_the_plain_network_equals_backpropagation_through_structure():
    tree = Tree.from_string("(2 (0 (1 a) (2 b)) (1 (0 (1 c) (1 a)) (2 b)))")
    network, indexed = tiny("rnn"), IndexedTree.of(tree)
    gold = [Gold(indexed, np.array([*map(int, indexed.categories)]))]
    loss = ClassifyingTask(network, gold, gold).loss([0])
    loss.backward()

    encoder, composition = network.encoder, network.encoder.composition
    shared = {"weight": composition.weight, "bias": composition.bias}
    shared |= {"output": network.output.weight, "output_bias": network.output.bias}
    read = {word: literal.word_vector(encoder, word) for word in "abc"}
    words = {word: vector.detach().numpy() for word, (vector, _) in read.items()}
    arrays = {name: weight.detach().numpy() for name, weight in shared.items()}
    expected_loss, expected = literal.through_structure(tree, words, **arrays)
    assert loss.item() == pytest.approx(expected_loss)
    for name, weight in shared.items():
        np.testing.assert_allclose(weight.grad, expected[name])
    for word, (_, number) in read.items():
        np.testing.assert_allclose(encoder.embedding.weight.grad[number], expected["words"][word])


@every_composition
def test_a_deep_tree_needs_no_recursion(name):
    network, flat = tiny(name), Tree("X", [Tree("N", "a")] * 1100)
    encoded = network.encoder.encode(IndexedTree.of(binarize(flat)))
    assert network.probabilities([encoded])[0].shape == (2199, 3)
