"""Every kind of work gives on a CUDA device what it gives on the processor."""

from copy import deepcopy
from dataclasses import replace

import pytest
import torch

import treewise
from tests.pretrained.test_encoder import save_encoder
from tests.support import PRESETS, tiny_network
from treewise import SentimentSettings, StructureSettings, TrainSettings, Tree
from treewise.rnng.graph import build_graph

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")

TEXT = ["the old dog sees the cats and the kings .", "the wugs like the ships of the cook ."]
SMALL = TrainSettings(hidden=24, reader_hidden=16, epochs=3, batch_size=16, learning_rate=0.02)
KINDS = {
    "in-order": {},
    "top-down": {"transitions": "top-down"},
    "paper": {"preset": "paper"},
    "pieces": {"word_pieces": True},
    "pretrained": {},
    "bert": {"fine_tune": True},
}


@pytest.fixture(scope="module", params=KINDS)
def pair(request, toy, causal, tmp_path_factory):
    """A model that was trained on the device, opened there and on the processor."""
    settings, folder = replace(SMALL, **KINDS[request.param]), tmp_path_factory.mktemp("cuda")
    if request.param == "pretrained":
        settings = replace(settings, backbone=str(causal), encoder=str(causal), fine_tune=True)
    if request.param == "bert":
        settings = replace(settings, encoder=str(save_encoder(tmp_path_factory.mktemp("bert"), 0)))
    given = {"dev": toy / "dev.mrg", "output": folder, "device": "cuda", "quiet": True}
    treewise.train_rnng(toy / "train.mrg", settings=settings, **given)
    longer = replace(settings, epochs=4)
    on_device = treewise.train_rnng(toy / "train.mrg", settings=longer, resume=True, **given)
    return on_device, treewise.load(folder)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("part", ["parser", "lm"])
def test_scores_and_gradients_are_equal(preset, part):
    texts = ("(X (Y (N a) (N b)) (N c))", "(Y (N dd) (X (Y (V a)) (N c) (V b)))", "(N a)")
    trees, network, found = [*map(Tree.from_string, texts)], tiny_network(part, preset), []
    system = network.transitions
    graphs = [build_graph(system, [system.encode(tree)], len(tree.leaves())) for tree in trees]
    for own in (deepcopy(network).cuda(), network):
        scores = own.tree_log_probs(own.read([tree.leaves() for tree in trees]), graphs)
        scores.sum().backward()
        found.append([scores, *(p.grad for p in own.parameters() if p.grad is not None)])
    torch.testing.assert_close(*found, check_device=False)


@pytest.mark.parametrize("method", ["greedy", "rerank", "beam"])
def test_parses_are_equal(pair, method):
    first, second = ([p.tree for p in model.parse(TEXT, method=method)] for model in pair)
    assert first == second


@pytest.mark.parametrize(
    "search", [{}, {"search": "particles"}, {"beam": treewise.BeamConfig(action_beam=20)}]
)
def test_measures_are_equal(pair, search):
    names = ["surprisal", "entropy", "top_down", "next_word_entropy"]
    first, second = (
        [
            getattr(token, name)
            for sentence in model.surprisal(TEXT, measures=names, **search)
            for token in sentence.tokens
            for name in names
        ]
        for model in pair
    )
    assert first == pytest.approx(second, abs=0.02)


def test_perplexity_prediction_and_generation_are_equal(pair):
    first, second = ([s.log_prob for s in model.perplexity(TEXT).sentences] for model in pair)
    assert first == pytest.approx(second, abs=0.02)
    first, second = (model.predict("the dog", top=1)[0].text for model in pair)
    assert first == second
    first, second = ([own.tree for own in model.generate(2, max_words=12)] for model in pair)
    assert first == second


def test_a_plain_language_model_is_equal(causal):
    models = [treewise.load(f"hf:{causal}", device=device) for device in ("cuda", "cpu")]
    first, second = ([t.surprisal for t in m.surprisal(TEXT)[0].tokens] for m in models)
    assert first == pytest.approx(second, abs=0.01)


@pytest.mark.parametrize("composition", ["rnn", "su-rnn", "mv-rnn", "rntn", "tree-lstm"])
def test_sentiment_is_equal(composition, model, tmp_path):
    for name, noun in (("train", "dog"), ("dev", "cat")):
        lines = [f"({k} (2 the) ({k} ({k} {a}) (2 {noun})))" for k, a in enumerate("vwxyz")]
        (tmp_path / name).write_text("\n".join(lines * 4))
    on_device = treewise.train_sentiment(
        tmp_path / "train",
        dev=tmp_path / "dev",
        output=tmp_path / "model",
        parser=model.path,
        settings=SentimentSettings(composition=composition, hidden=8, epochs=2),
        device="cuda",
        quiet=True,
    )
    pair = on_device, treewise.load(tmp_path / "model")
    first, second = (own.sentiment(TEXT)[0].probabilities for own in pair)
    assert first == pytest.approx(second, abs=1e-3)
    assert on_device.embed(TEXT)[0].vector == pytest.approx(pair[1].embed(TEXT)[0].vector, abs=1e-3)


@pytest.mark.parametrize("part", ["merge", "cvg"])
def test_structure_is_equal(part, toy, tmp_path):
    on_device = getattr(treewise, f"train_{part}")(
        toy / "train.mrg",
        dev=toy / "dev.mrg",
        output=tmp_path,
        settings=StructureSettings(hidden=8, epochs=1),
        device="cuda",
        quiet=True,
    )
    pair = on_device, treewise.load(tmp_path)
    first, second = ([p.tree for p in own.parse(TEXT, method=part)] for own in pair)
    assert first == second
