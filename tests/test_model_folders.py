"""What a model folder promises, whatever happens to it on disk."""

import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch

import treewise
from treewise import ModelError, TrainSettings
from treewise.rnng import reranking
from treewise.store import quantised
from treewise.store.folders import read_settings, update_settings
from treewise.store.parts import load_part, save_part

RELEASED = Path(__file__).parent / "released" / "format-2" / "default"


@pytest.fixture
def folder(model, tmp_path):
    return Path(shutil.copytree(model.path, tmp_path / "model"))


def retrain(toy, folder):
    settings = TrainSettings(hidden=4, reader_hidden=4, epochs=1, minutes=0.01)
    dev = toy / "dev.mrg"
    return treewise.train_parser(dev, dev=dev, output=folder, settings=settings, quiet=True)


def reranked(model):
    return [c.score for c in model.parse("the dog sees", method="rerank", nbest=3)[0].nbest]


def test_an_open_model_keeps_its_weights_name_and_card_when_retrained(toy, folder):
    used, named = treewise.load(folder), treewise.load(folder)
    before = reranked(used), used.info(), named.fingerprint("parser"), str(used.parse("a dog")[0])
    pickled = pickle.dumps(used)
    assert reranked(pickle.loads(pickled)) == before[0]
    assert retrain(toy, folder).fingerprint("parser") != before[2]
    after = reranked(used), used.info(), used.fingerprint("parser"), str(named.parse("a dog")[0])
    assert after == before
    with pytest.raises(ModelError, match="trained again since this model was pickled"):
        pickle.loads(pickled).parse("the dog")


def test_deleting_the_cards_changes_no_behaviour(toy, tmp_path):
    tagged = [treewise.Tree.from_string("(S (NP-SBJ (NN dog)) (VP (VBZ sees)))")]
    settings = TrainSettings(preset="paper", hidden=4, epochs=1, keep_function_tags=True)
    treewise.train_rnng(tagged, dev=tagged, output=tmp_path, settings=settings, quiet=True)
    for card in tmp_path.glob("*/card.json"):
        card.unlink()
    model = treewise.load(tmp_path)
    assert model.parts.parser_weight() == 0
    assert model.log_prob(tagged)[0] > -100


@pytest.mark.parametrize("name", ["own", "en", "zh"])
def test_a_tuned_reranking_weight_outlives_the_card(name, model, tmp_path):
    original = model if name == "own" else treewise.load(name)
    for part in ("parser", "lm"):
        shutil.copytree(original.path / part, tmp_path / part)
        (tmp_path / part / "card.json").unlink()
    tuned = original.info()["lm"]["reranking"]["parser_weight"]
    assert treewise.load(tmp_path).parts.parser_weight() == tuned


def test_the_tuner_scores_the_trees_that_reranking_gives(model, toy):
    for weight, f1 in model.info()["lm"]["reranking"]["f1_by_weight"].items():
        scores = treewise.evaluate_parser(
            model, toy / "dev.mrg", method="rerank", parser_weight=float(weight)
        )
        assert scores.f1 == pytest.approx(f1, abs=0.01)


def test_a_weight_tuned_to_zero_still_reranks_the_greedy_tree(folder):
    tuned = read_settings(folder / "lm")["reranking"]
    update_settings(folder / "lm", {"reranking": {**tuned, "parser_weight": 0.0}})
    model = treewise.load(folder)
    assert model.parts.parser_weight() == 0.1
    text = "sees the the dog a sees dog the"
    candidates = model.parse(text, method="rerank", samples=1, nbest=2)[0].nbest
    assert model.parse(text)[0].tree in [candidate.tree for candidate in candidates]


def test_an_older_part_keeps_its_cards_weight_and_says_when_the_card_is_gone(tmp_path, caplog):
    folder = Path(shutil.copytree(RELEASED, tmp_path / "old"))
    card = json.loads((folder / "lm" / "card.json").read_text())
    card["reranking"]["parser_weight"] = 0.3
    (folder / "lm" / "card.json").write_text(json.dumps(card))
    assert treewise.load(folder).parts.parser_weight() == 0.3
    assert treewise.load(folder).info()["lm"]["architecture"]["transitions"] == "top-down"
    (folder / "lm" / "card.json").unlink()
    reranked(treewise.load(folder))
    assert "has lost its card.json" in caplog.text


def test_edited_settings_are_refused(folder):
    path = folder / "lm" / "settings.json"
    path.write_text(path.read_text().replace('"in-order"', '"top-down"'))
    with pytest.raises(ModelError, match=r"settings\.json: damaged: it has changed"):
        treewise.load(folder)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("parser", "lm", "holds a generator, not a parser"),
        ("lm", "sentiment", "holds a sentiment classifier, not a generator"),
        ("merge", "cvg", "holds a vector grammar, not a merging parser"),
    ],
)
def test_swapped_parts_are_named(first, second, message, tmp_path, run):
    shutil.copytree(RELEASED / second, tmp_path / first)
    status, _, err = run("info", tmp_path)
    assert (status, message in err, "damaged" in err) == (1, True, False)


def test_only_damage_is_called_damage(folder, monkeypatch):
    def message():
        with pytest.raises(ModelError) as caught:
            treewise.load(folder).parse("the dog")
        assert "damaged" not in str(caught.value)
        return str(caught.value)

    settings = read_settings(folder / "parser")
    update_settings(folder / "parser", {"architecture": settings["architecture"] | {"hidden": 5}})
    assert "the weights do not fit" in message()
    (folder / "parser" / "weights.safetensors").unlink()
    assert "weights.safetensors: the file is missing" in message()

    def refuse(path):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "read_bytes", refuse)
    assert "cannot be read: Permission denied" in message()


def test_training_beside_a_misplaced_part_is_refused_at_once(toy, tmp_path):
    shutil.copytree(RELEASED / "lm", tmp_path / "parser")
    with pytest.raises(ModelError, match="holds a generator, not a parser"):
        treewise.train_lm(toy / "dev.mrg", dev=toy / "dev.mrg", output=tmp_path, quiet=True)


def test_parts_of_two_runs_are_not_mixed_silently(toy, folder, caplog):
    opened = treewise.load(folder)
    opened.surprisal("the dog")
    retrain(toy, folder)
    opened.parse("the dog")
    assert "trained again since the model was opened" in caplog.text


@pytest.mark.parametrize("old", [False, True])
def test_a_typo_in_a_card_draws_only_a_warning(old, model, tmp_path, caplog):
    folder = Path(shutil.copytree(RELEASED if old else model.path, tmp_path / "copy"))
    (folder / "lm" / "card.json").write_text('{"note": "mine",}')
    assert reranked(treewise.load(folder))
    assert "card.json is ignored" in caplog.text
    assert ("has lost its card.json" in caplog.text) == old


def test_quantised_weights_are_a_quarter_of_the_size_and_give_the_same_trees(
    model, tmp_path, monkeypatch
):
    monkeypatch.setattr(quantised, "_SMALL", 500)
    part = load_part(model.path / "parser")
    stored = quantised.quantise(part.weights)
    torch.testing.assert_close(quantised.quantise(stored), stored, rtol=0, atol=0)
    for name, value in quantised.dequantise(stored).items():
        assert (value - part.weights[name]).abs().max() <= part.weights[name].abs().max() / 250
    sizes = [sum(value.nbytes for value in own.values()) for own in (stored, part.weights)]
    assert sizes[0] < 0.33 * sizes[1]
    save_part(tmp_path, "parser", replace(part, weights=stored))
    text = "the old dog sees the cats of the king ."
    assert treewise.load(tmp_path).parse(text)[0].tree == model.parse(text)[0].tree


@pytest.mark.parametrize(("seconds", "scored"), [(0.5, 1), (11, 11), (99, 20)])
def test_tuning_keeps_to_its_time(seconds, scored, model, toy, folder, monkeypatch):
    sentences, propose = [], reranking.shortlists

    def counting(parser, batch, samples):
        sentences.extend(batch)
        return propose(parser, batch, samples)

    monkeypatch.setattr(reranking, "shortlists", counting)
    monkeypatch.setattr(reranking.Progress, "elapsed", property(lambda _: len(sentences)))
    update_settings(folder / "lm", {"reranking": {}})
    parts, dev = (folder / "parser", folder / "lm"), treewise.read_trees(toy / "dev.mrg")
    reranking.tune_pair(*parts, parts[1], dev, torch.device("cpu"), seconds, quiet=True)
    assert len(sentences) == scored
    assert bool(read_settings(folder / "lm")["reranking"]) == (scored == len(dev))
