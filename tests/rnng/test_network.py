"""Level-scheduled scores and gradients against the literal equations."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from tests.reference.rnng import Literal
from tests.support import PRESETS, WORDS, tiny_network, trees
from treewise.layers import tape
from treewise.rnng import scoring
from treewise.rnng.graph import build_graph
from treewise.rnng.scoring import score_trees
from treewise.trees.tree import Tree

pytestmark = [
    pytest.mark.parametrize("part", ["parser", "lm"]),
    pytest.mark.parametrize("preset", PRESETS),
]


def fast_log_probs(network, sentences, sequences):
    encoded = network.read(sentences)
    graphs = [
        build_graph(network.transitions, own, len(words))
        for own, words in zip(sequences, sentences, strict=True)
    ]
    return network.tree_log_probs(encoded, graphs)


def assert_equal_with_gradients(network, sentences, sequences):
    fast = fast_log_probs(network, sentences, sequences)
    slow = torch.stack(
        [
            Literal(network, words).log_prob(actions)
            for words, own in zip(sentences, sequences, strict=True)
            for actions in own
        ]
    )
    assert_close(fast, slow, rtol=1e-10, atol=1e-10)
    weights, emphasis = list(network.parameters()), torch.linspace(1, 2, len(fast))
    gradients = [
        torch.autograd.grad((side * emphasis).sum(), weights, materialize_grads=True)
        for side in (fast, slow)
    ]
    assert_close(*gradients, rtol=1e-9, atol=1e-10)


@given(batch=st.lists(trees((*WORDS, "unseen")), min_size=1, max_size=3), seed=st.integers(0, 99))
def test_losses_and_gradients_equal_the_reference(part, preset, batch, seed):
    network = tiny_network(part, preset, seed=seed)
    sequences = [[network.transitions.encode(tree)] for tree in batch]
    assert_equal_with_gradients(network, [tree.leaves() for tree in batch], sequences)


def test_trees_that_share_phrases_and_prefixes_score_as_if_alone(part, preset):
    network = tiny_network(part, preset)
    texts = [
        "(X (Y (N a) (N b)) (Y (N c) (N a)))",
        "(X (Y (N a) (N b)) (N c) (N a))",
        "(Y (X (Y (N a) (N b)) (N c)) (N a))",
        "(TOP (N a) (N b) (Y (N c) (N a)))",
        "(X (Y (N a) (N b)) (Y (N c) (N a)))",
    ]
    sequences = [network.transitions.encode(Tree.from_string(text)) for text in texts]
    graph = build_graph(network.transitions, sequences, 4)
    assert len(graph.phrases) == 6
    assert len(graph.states) < sum(map(len, sequences)) * 0.8
    assert_equal_with_gradients(network, [["b"], list("abca")], [[[0, 1]], sequences])


@given(batch=st.lists(trees(), min_size=2, max_size=5))
def test_scores_do_not_depend_on_batch_or_order(part, preset, batch):
    network = tiny_network(part, preset)

    def scores(some):
        sequences = [[network.transitions.encode(tree)] for tree in some]
        return np.concatenate(score_trees(network, [tree.leaves() for tree in some], sequences))

    together = scores(batch)
    np.testing.assert_allclose(scores(batch[::-1])[::-1], together, rtol=1e-10)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scoring, "_BATCH_STATES", 1)
        np.testing.assert_allclose(scores(batch), together, rtol=1e-10)


@pytest.mark.parametrize("compiled", [False, True])
def test_float32_agrees_with_float64(part, preset, compiled, route, monkeypatch):
    if not compiled:  # as on any other device
        monkeypatch.setattr(tape, "is_compiled", lambda _: False)
    network = tiny_network(part, preset)
    tree = Tree.from_string("(X (Y (N a) (N b)) (Y (N c) (X (N dd) (N zz))))")
    results = []
    for dtype in (torch.float64, torch.float32):
        network = network.to(dtype)
        actions = network.transitions.encode(tree)
        loss = fast_log_probs(network, [tree.leaves()], [[actions]]).sum()
        gradients = torch.autograd.grad(loss, list(network.parameters()), materialize_grads=True)
        results.append([value.float() for value in (loss, *gradients)])
    assert_close(*results, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("frozen", ["embedding", "embedding label_vectors reader"])
def test_freezing_some_weights_leaves_the_gradients_of_the_rest(part, preset, frozen):
    network = tiny_network(part, preset)
    tree = Tree.from_string("(X (Y (N a) (N b)) (N c))")
    names = [name for name, _ in network.named_parameters()]
    # With the input maps frozen too, nothing that an LSTM reads needs a gradient.
    rest = [n for n in names if not n.startswith(tuple(frozen.split())) and "inputs" not in n]

    def gradients():
        loss = fast_log_probs(network, [tree.leaves()], [[network.transitions.encode(tree)]]).sum()
        return torch.autograd.grad(
            loss, [*map(network.get_parameter, rest)], materialize_grads=True
        )

    expected = gradients()
    for name in set(names) - set(rest):
        network.get_parameter(name).requires_grad_(False)
    assert_close(gradients(), expected)
