"""A fine-tuned BERT that is saved whole with its parser."""

import shutil
import signal
import sys
from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

import treewise
from tests.pretrained.test_encoder import save_encoder, train
from treewise.pretrained import hub
from treewise.pretrained.bert import Bert
from treewise.pretrained.encoder import PretrainedEncoder
from treewise.pretrained.hub import open_encoder
from treewise.rnng import presets
from treewise.store.quantised import dequantise, quantise
from treewise.training.steps import Trainer

SENTENCES = [["The", "dogs", "."], ["a", "cat"] * 20, ["[SEP]", "\u200b", "😀"], ["see"]]


@pytest.fixture
def tiny(tmp_path):
    return save_encoder(tmp_path / "encoder", seed=0)


def test_vectors_and_gradients_are_those_of_transformers(tiny):
    theirs = PretrainedEncoder(str(tiny), None, True, str)
    for weight in theirs.parameters():  # or every bias would be 0, and attention even
        weight.data += torch.randn_like(weight) * 0.3
    opened = replace(open_encoder(str(tiny), None, None, 1), network=theirs.network)
    ours, theirs.window = Bert.copied_from(opened, str).eval(), 10
    found, expected = ours(SENTENCES), theirs(SENTENCES)
    assert_close(found, expected, atol=1e-4, rtol=1e-4)
    assert_close(ours(SENTENCES[:1]), expected[:4], atol=1e-4, rtol=1e-4)

    direction = torch.randn_like(found)
    for vectors in (found, expected):
        (vectors * direction).sum().backward()
    first = theirs.network.encoder.layer[0].attention.self
    gradient = torch.cat([own.weight.grad for own in (first.query, first.key, first.value)])
    assert_close(ours.layers[0].attending.weight.grad, gradient, atol=1e-3, rtol=1e-3)


def test_training_in_bfloat16_is_near_the_exact_values(tiny, monkeypatch):
    monkeypatch.setattr("treewise.backend.products.has_bfloat16", lambda device: True)
    bert = Bert.copied_from(open_encoder(str(tiny), None, None, 1), str)
    rounded, exact = bert.train()(SENTENCES), bert.eval()(SENTENCES)
    direction, weight = torch.randn_like(exact), bert.layers[0].widen.weight
    gradients = [torch.autograd.grad(own, weight, direction)[0] for own in (rounded, exact)]
    for found, expected in ((rounded, exact), gradients):
        assert 0 < (found - expected).norm() < 0.02 * expected.norm()


def test_the_parser_opens_and_is_fine_tuned_with_nothing_else(toy, tiny, tmp_path, monkeypatch):
    trained = train(toy, tmp_path / "model", tiny, fine_tune=True, epochs=1)
    vectors = trained.parts.parser().read(SENTENCES).vectors
    shutil.rmtree(tiny)
    monkeypatch.setitem(sys.modules, "transformers", None)
    described = treewise.load(trained.path).parts.describe("parser")
    before = treewise.load(trained.path).parts.parser()
    assert described["weights"] == sum(own.numel() for own in before.parameters())
    assert not before.architecture.needs_hub
    assert_close(before.read(SENTENCES).vectors, vectors)

    data, settings = toy / "dev.mrg", treewise.TrainSettings(epochs=1)
    after = treewise.train_parser(
        data, dev=data, output=tmp_path / "again", from_model=trained.path, settings=settings
    ).parts.parser()
    assert torch.equal(after.encoder.table, before.encoder.table)
    assert not torch.equal(*(own.encoder.layers[0].widen.weight for own in (before, after)))


def test_a_run_that_began_through_transformers_ends_so(toy, tiny, tmp_path, monkeypatch):
    data, step, changed = toy / "dev.mrg", Trainer.step, presets._changed
    settings = treewise.TrainSettings(encoder=str(tiny), fine_tune=True, epochs=1, hidden=8)
    options = {"dev": data, "output": tmp_path / "model", "settings": settings}
    with monkeypatch.context() as patch:
        patch.setattr(presets, "_changed", lambda p, own: changed(p, own | {"standalone": False}))
        patch.setattr(Trainer, "step", lambda *a: signal.raise_signal(signal.SIGINT) or step(*a))
        with pytest.raises(KeyboardInterrupt):
            treewise.train_parser(data, **options)
    resumed = treewise.train_parser(data, resume=True, **options)
    assert isinstance(resumed.parts.parser().encoder, PretrainedEncoder)


def test_an_encoder_that_is_no_plain_bert_is_opened_once(toy, tmp_path, monkeypatch):
    folder, opening, calls = save_encoder(tmp_path / "encoder", 0, "relu"), hub._open, []
    monkeypatch.setattr(hub, "_open", lambda *given: calls.append(given) or opening(*given))
    train(toy, tmp_path / "model", folder, fine_tune=True, epochs=1)
    assert len(calls) == 1


@pytest.mark.parametrize(("name", "steps"), [("encoder.table", 15), ("widen.weight", 254)])
def test_stored_weights_are_within_half_a_step(name, steps):
    weight = torch.randn(400, 64, generator=torch.Generator().manual_seed(0))
    stored = quantise({name: weight})
    assert stored[name].nbytes == weight.numel() // (2 if steps == 15 else 1)
    assert_close(quantise(stored), stored)
    half_step = weight.abs().amax(1, keepdim=True) / steps
    assert ((dequantise(stored)[name] - weight).abs() <= half_step * 1.001).all()


def test_min_count_also_limits_the_affixes_beside_a_standalone_encoder(toy, tiny, tmp_path):
    def affixes(name, **settings):
        model = train(toy, tmp_path / name, tiny, epochs=1, min_count=5, **settings)
        return {own for own in model.parts.parser().vocabulary.entries if own.startswith("first")}

    assert affixes("tuned", fine_tune=True) < affixes("frozen")


def test_fine_tuning_a_standalone_parser_adds_no_affix_under_min_count(toy, tiny, tmp_path):
    old = train(toy, tmp_path / "old", tiny, epochs=1, fine_tune=True)
    trees = [treewise.Tree.from_string(f"(S (NP (NN zq{end})) (VP (VB go)))") for end in "abc"]

    def entries(min_count):
        settings = treewise.TrainSettings(epochs=1, min_count=min_count)
        paths = {"from_model": tmp_path / "old", "output": tmp_path / str(min_count)}
        tuned = treewise.train_parser(trees, dev=trees, settings=settings, quiet=True, **paths)
        return tuned.parts.parser().vocabulary.entries

    assert "first2 zq" not in old.parts.parser().vocabulary.entries
    assert ["first2 zq" in entries(min_count) for min_count in (3, 4)] == [True, False]
