"""What a GPU needs, tested without one: torch's meta device refuses any read and any mixing."""

import pytest
import torch

from tests.support import PRESETS, tiny_network
from treewise.layers import cuda_tape, tape
from treewise.lexicon import words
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


def _cell(inputs, recurrent, previous):
    """torch's fused LSTM cell, as its documentation defines it."""
    i, f, g, o = (inputs + recurrent).chunk(4, dim=1)
    cell = f.sigmoid() * previous + i.sigmoid() * g.tanh()
    return o.sigmoid() * cell.tanh(), cell, inputs + recurrent


def _cell_backward(d_hidden, d_cell, previous, _, gates, has_bias):
    _, pull_back = torch.func.vjp(lambda z, c: _cell(z, 0, c)[:2], gates, previous)
    return *pull_back((d_hidden, d_cell)), None


@pytest.mark.parametrize("part", ["parser", "lm"])
def test_the_routes_for_a_gpu_give_the_plain_scores_and_gradients(preset, part, monkeypatch):
    network = tiny_network(part, preset)
    texts = ("(X (Y (N a) (N b)) (N c))", "(Y (N dd) (X (Y (V a)) (N a) (V a)))", "(N a)")
    trees, system = [*map(Tree.from_string, texts)], network.transitions
    graphs = [build_graph(system, [system.encode(tree)], len(tree.leaves())) for tree in trees]

    def compute():
        scores = network.tree_log_probs(network.read([tree.leaves() for tree in trees]), graphs)
        weights = [*network.parameters()]
        return scores, torch.autograd.grad(scores.sum(), weights, materialize_grads=True)

    plain = compute()
    monkeypatch.setattr(cuda_tape, "_cell", _cell)
    monkeypatch.setattr(cuda_tape, "_cell_backward", _cell_backward)
    monkeypatch.setattr(tape, "_PlainTape", cuda_tape.CudaTape)
    monkeypatch.setattr(words, "_BLOCK_ROWS", 2)
    monkeypatch.setattr(words.ClassSoftmax, "_class_by_class", words.ClassSoftmax._in_blocks)
    torch.testing.assert_close(compute(), plain)
