"""What a GPU needs, tested without one: torch's meta device refuses any read and any mixing."""

import pytest

from tests.support import PRESETS, tiny_network
from treewise.rnng.graph import build_graph
from treewise.trees.tree import Tree

pytestmark = pytest.mark.parametrize("preset", PRESETS)


@pytest.mark.parametrize("part", ["parser", "lm"])
def test_a_loss_and_its_gradients_read_nothing_back(preset, part):
    network = tiny_network(part, preset).to("meta").train()
    tree = Tree.from_string("(X (Y (N a) (N b)) (N c))")
    graph = build_graph(network.transitions, [network.transitions.encode(tree)], 3)
    network.tree_log_probs(network.read([tree.leaves()]), [graph]).sum().backward()
    assert network.embedding.weight.grad.is_meta
