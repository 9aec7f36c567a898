"""Generators that read through a tiny causal model."""

import itertools
import json
import math
import shutil

import numpy as np
import pytest
import torch

import treewise
from tests.reference.backbone import LiteralWithBackbone
from tests.reference.rnng import adaptive_search, log_sum
from tests.support import save_causal_model
from treewise import BeamConfig, TrainSettings, Tree
from treewise.core.escapes import unescape
from treewise.core.options import AdaptiveSearch
from treewise.measures import OF_MODELS
from treewise.pretrained.backbone import Backbone
from treewise.pretrained.pieces import Pieces
from treewise.pretrained.token_ends import Join
from treewise.rnng.generating import predict_next, search
from treewise.rnng.presets import make_plan
from treewise.rnng.scoring import score_trees
from treewise.rnng.task import build_network
from treewise.search.survivors import BeamOutputs
from treewise.surprisal.analyses import AnalysisRequest
from treewise.surprisal.doubt import Doubt
from treewise.surprisal.rnng import RNNGLanguageModel
from treewise.text.sentences import as_sentences

SYSTEMS = ("top-down", "in-order")
UNPRUNED = BeamConfig(action_beam=5000, word_beam=5000)
TEXT = "I can not see , '' Mr. the old dogs did n't see of the king and the cats ."
TOKENS = TEXT.split()


def tiny_generator(causal, transitions, labels="XY"):
    limits = {"max_open": 3, "max_unary": 1, "hidden": 3, "reader_hidden": 4}
    settings = TrainSettings(
        backbone=str(causal), transitions=transitions, tokenizer="english", **limits
    )
    leaves = [Tree("NVD"[k % 3], word) for k, word in enumerate(TOKENS)]
    torch.manual_seed(0)
    network = build_network(
        make_plan("lm", settings), [Tree(label, leaves) for label in labels] * 3
    )
    network = network.double().eval().requires_grad_(False)
    for weight in network.parameters():
        weight.normal_(std=0.5)
    network.backbone_share.fill_(0.9)
    return network


def literal_for(generator, causal, words):
    import transformers

    transformer = transformers.AutoModelForCausalLM.from_pretrained(causal).eval()
    pieces = generator.backbone.model.split(words, generator.backbone.conventions)
    return LiteralWithBackbone(generator, transformer, pieces.tokens)


def measured(generator, texts, beam, measures=("surprisal",)):
    model = RNNGLanguageModel(generator, "", beam, None, Doubt())
    return model.measure(as_sentences(texts, None, model.conventions), measures)


@pytest.mark.parametrize("transitions", SYSTEMS)
def test_a_trees_probability_equals_the_reference(causal, transitions):
    generator, words = tiny_generator(causal, transitions), TOKENS[:7] + TOKENS[10:12]
    literal = literal_for(generator, causal, words)
    assert set(literal.joins) == set(Join)
    leaves = [Tree("N", word) for word in words]
    actions = generator.transitions.encode(Tree("X", [leaves[0], Tree("Y", leaves[1:])]))
    (found,) = score_trees(generator, [words], [[actions]])
    assert found[0] == pytest.approx(float(literal.log_prob(actions)), abs=1e-3)


@pytest.mark.parametrize("transitions", SYSTEMS)
@pytest.mark.parametrize("words", [["I", "see"], ["can", "not"]], ids=" ".join)
def test_an_unpruned_beam_equals_enumeration(causal, transitions, words):
    generator = tiny_generator(causal, transitions)
    states = literal_for(generator, causal, words).everything()
    (path,) = search(generator, [words], UNPRUNED, BeamOutputs(ending=True))
    for position, survivors in enumerate(path, 1):
        exact = [s.log_prob for s in states if s.position == position and s.actions[-1] == 0]
        assert log_sum(survivors.log_probs) == pytest.approx(log_sum(exact), abs=1e-4)
    exact = log_sum(s.log_prob for s in states if not s.open)
    assert log_sum(path[-1].finished) == pytest.approx(exact, abs=1e-4)


@pytest.mark.parametrize("transitions", SYSTEMS)
def test_a_narrow_adaptive_search_equals_the_literal_one(causal, transitions):
    generator, words = tiny_generator(causal, transitions), TOKENS[:4]
    (path,) = search(generator, [words], AdaptiveSearch(0.1), BeamOutputs(actions=True))
    expected = adaptive_search(literal_for(generator, causal, words), 0.1)
    for found, (states, log_prob, error) in zip(path, expected, strict=True):
        assert found.word_log_prob == pytest.approx(log_prob, abs=1e-3)
        assert found.error == pytest.approx(error, abs=1e-3)
        assert found.actions == [list(state.actions) for state in states[: len(found.actions)]]


@pytest.mark.parametrize("join", [Join.SPACED, Join.GLUED, Join.INSIDE])
def test_the_probabilities_of_all_tokens_sum_to_one(causal, join):
    """Only five pieces are possible, and those that continue a token are rare enough to list."""
    generator = tiny_generator(causal, "in-order")
    backbone, texts = generator.backbone, generator.backbone.model.texts
    spaced, glued = [texts.index(t) for t in (" the", " see")], [texts.index(t) for t in ".s"]
    bias = torch.full((len(texts),), -60.0)
    bias[[0, *spaced]], bias[glued] = 0, -4
    output = backbone.model._network.get_output_embeddings()
    output.register_forward_hook(lambda _, __, logits: logits / 4 + bias)

    firsts = {Join.SPACED: spaced, Join.GLUED: glued}.get(join, [])
    rests = [rest for size in range(4) for rest in itertools.product(glued, repeat=size)]
    tokens = [[first, *rest] for first in firsts for rest in rests] or [[]]
    cases = list(itertools.product(tokens, (Join.SPACED, Join.GLUED, Join.INSIDE)))
    records = backbone.score_pieces(
        [Pieces([], [glued[1:], token]) for token, _ in cases],
        [[Join.START, join, ending] for _, ending in cases],
    )
    encoded, u = generator.encode(np.concatenate(records)), torch.randn(1, 3).double()
    log_probs = generator.word_log_probs(
        u.expand(len(cases), 3), encoded, 1 + 3 * np.arange(len(cases))
    )
    assert log_probs.exp().sum().item() == pytest.approx(1, abs=1e-5)


def test_token_ends_are_read_as_saved_today_and_by_earlier_releases(causal):
    backbone = tiny_generator(causal, "in-order").backbone
    saved = json.loads(json.dumps(backbone.to_json()))
    assert len(saved["token_ends"]) < len(backbone.ends.counts)
    for stored in (saved, saved | {"token_ends": backbone.ends.counts}):
        opened = Backbone.from_json(stored, backbone.model, backbone.conventions)
        assert opened.ends.counts == backbone.ends.counts


def test_values_do_not_depend_on_later_words_batch_or_order(causal):
    generator, beam = tiny_generator(causal, "in-order"), BeamConfig(action_beam=8, word_beam=3)
    texts = ["I cannot see the dogs.", "I cannot see", "I cannot see, Mr. Cat", "I can see"]

    def values(some):
        results = measured(generator, some, beam, OF_MODELS)
        return [[v for row in r.rows() for v in row.values()] for r in results]

    alone = [values([text])[0] for text in texts]
    assert alone[1] == pytest.approx(alone[0][: len(alone[1])], abs=1e-3)
    for order in (slice(None), slice(None, None, -1)):
        assert values(texts[order])[order] == [pytest.approx(own, abs=1e-3) for own in alone]


def test_an_untrained_generator_predicts_as_its_backbone_does(causal):
    generator, plain = tiny_generator(causal, "in-order"), treewise.load(f"hf:{causal}")
    generator.classes.weight.zero_()
    generator.backbone_share.fill_(1)
    for prefix in ("", "I see"):
        found = predict_next(generator, prefix.split(), BeamConfig())
        for word in plain.predict(prefix):
            assert found[word.text] == pytest.approx(word.probability, rel=1e-3)
    (own,) = measured(generator, ["I see"], BeamConfig(), ["next_word_entropy"])
    (expected,) = plain.surprisal("I see", measures="next_word_entropy")
    assert own.words[1].next_word_entropy == pytest.approx(
        expected.words[1].next_word_entropy, abs=1e-3
    )


def train(toy, output, backbone, transitions="in-order", **options):
    sizes = {"hidden": 16, "reader_hidden": 16, "epochs": 4, "batch_size": 12, "dropout": 0.0}
    settings = TrainSettings(
        backbone=str(backbone),
        transitions=transitions,
        learning_rate=0.03,
        optimizer="adamw",
        **sizes,
    )
    return treewise.train_lm(
        toy / "train.mrg", dev=toy / "dev.mrg", output=output, settings=settings, **options
    )


@pytest.mark.parametrize("transitions", SYSTEMS)
def test_a_trained_one_does_all_that_a_generator_does(toy, model, causal, tmp_path, transitions):
    train(toy, tmp_path, causal, transitions, quiet=True)
    trained, text = treewise.load(tmp_path, parser=model.path), "the dogs see the cats."
    head = sum(weight.nbytes for weight in trained.parts.generator().look_ahead.parameters())
    assert (tmp_path / "lm" / "weights.safetensors").stat().st_size - head < 60_000
    for method in ("rerank", "beam"):
        options = {"method": method, "samples": 5 if method == "rerank" else None}
        assert treewise.evaluate_parser(trained, toy / "dev.mrg", **options).f1 > 85
    by_beam, sampled = (
        trained.perplexity([text], method=m).log_prob for m in ("beam", "importance")
    )
    assert by_beam == pytest.approx(sampled, abs=0.5)
    alone, after = (trained.surprisal([text, text], context=own)[1] for own in (False, True))
    assert alone.words[0].surprisal != pytest.approx(after.words[0].surprisal, abs=1e-3)

    generated = trained.generate(6, prefix="the  dogs", max_words=4)
    for sentence in generated:
        assert sentence.text.startswith("the  dogs")
        assert "".join(map(unescape, sentence.tree.leaves())) == "".join(sentence.text.split())
        assert -math.inf < sentence.log_prob < 0


def test_outputs_are_kept_for_a_resumed_run_and_a_changed_backbone_is_refused(
    toy, causal, tmp_path, monkeypatch, run
):
    folder = shutil.copytree(causal, tmp_path / "backbone")
    monkeypatch.setattr("treewise.pretrained.backbone_cache._FILE_SENTENCES", 100)
    score, scored = Backbone.score, []

    def counting(self, sentences):
        if len(scored) == 1 and not (tmp_path / "stopped").exists():
            (tmp_path / "stopped").touch()
            raise KeyboardInterrupt
        scored.append(len(sentences))
        return score(self, sentences)

    monkeypatch.setattr(Backbone, "score", counting)
    with pytest.raises(KeyboardInterrupt):
        train(toy, tmp_path / "model", folder)
    train(toy, tmp_path / "model", folder, resume=True)
    trees = treewise.read_trees([toy / "train.mrg", toy / "dev.mrg"])
    assert sum(scored) == len({tuple(tree.leaves()) for tree in trees})

    save_causal_model(folder, seed=1)
    outcome = run("surprisal", "--model", tmp_path / "model", "--text", "the dog")
    assert (outcome.status, f"the backbone {folder} is not the one" in outcome.err) == (1, True)
    with pytest.raises(treewise.TreewiseError, match="is not the one"):
        train(toy, tmp_path / "model", folder, resume=True)


def test_patterns_draw_a_warning_of_their_cost(causal, caplog):
    generator, request = tiny_generator(causal, "in-order"), AnalysisRequest({"x": "X"}, samples=7)
    RNNGLanguageModel(generator, "", UNPRUNED, None, Doubt(), request)
    assert "seconds a sample at each word, and --samples is 7" in caplog.text


def test_a_backbone_named_in_also_runs_once(toy, causal, tmp_path, monkeypatch):
    settings = TrainSettings(backbone=str(causal), hidden=4, reader_hidden=4, epochs=1)
    data = {"dev": toy / "dev.mrg", "output": tmp_path, "quiet": True}
    model = treewise.train_lm(toy / "train.mrg", settings=settings, **data)
    plain, text = treewise.load(f"hf:{causal}"), "the dog cannot see. the old kings see the cats."
    expected = [word.surprisal for own in plain.surprisal(text, context=True) for word in own.words]
    monkeypatch.setattr(plain._network, "_run", None)
    found = model.surprisal(text, also=plain, context=True)
    bits = [dict(word.also)["surprisal_tiny"] for own in found for word in own.words]
    assert bits == pytest.approx(expected, abs=1e-4)
