"""What a GPU needs, tested without one: torch's meta device refuses any read and any mixing."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.support import PRESETS, WORDS, tiny_network
from treewise.rnng.decoding import greedy_on_device, propose
from treewise.rnng.graph import build_graph
from treewise.rnng.lockstep import Stacks
from treewise.trees.tree import Tree

pytestmark = pytest.mark.parametrize("preset", PRESETS)
SENTENCES = st.lists(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=6), min_size=1, max_size=4
)


@given(sentences=SENTENCES, seed=st.integers(0, 99), max_open=st.integers(2, 5))
def test_lockstep_parses_as_the_pool_does(preset, sentences, seed, max_open):
    parser = tiny_network("parser", preset, seed=seed, max_open=max_open)
    pairs = zip(greedy_on_device(parser, sentences), propose(parser, sentences), strict=True)
    for found, expected in pairs:
        assert (found.actions, found.tags) == (expected.actions, expected.tags)
        np.testing.assert_allclose(found.log_probs, expected.log_probs, atol=1e-9)


@torch.inference_mode()
def test_a_tick_reads_nothing_back(preset):
    parser = tiny_network("parser", preset).to("meta")
    stacks = Stacks(parser, parser.read([["a", "b"], ["c"]]), np.array([2, 1]))
    assert stacks.tick().is_meta


@pytest.mark.parametrize("part", ["parser", "lm"])
def test_a_loss_and_its_gradients_read_nothing_back(preset, part):
    network = tiny_network(part, preset).to("meta").train()
    tree = Tree.from_string("(X (Y (N a) (N b)) (N c))")
    graph = build_graph([network.transitions.encode(tree)], 3)
    word_ids = network.vocabulary.word_ids(tree.leaves())
    network.tree_log_probs(network.read([tree.leaves()]), [graph], word_ids).sum().backward()
    assert network.embedding.weight.grad.is_meta
