"""Going on from a trained part, with --from."""

import json
import shutil
import signal
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import treewise
from tests.support import tiny_network
from treewise import ConfigError, SentimentSettings, StructureSettings, TrainSettings, Tree
from treewise.lexicon.vocabulary import build_vocabulary, extend_vocabulary
from treewise.recursive.extending import extend_encoder
from treewise.recursive.indexed import IndexedTree
from treewise.rnng.batch import Batch
from treewise.rnng.extending import extend_network
from treewise.rnng.graph import build_graph
from treewise.rnng.presets import make_plan
from treewise.text.conventions import Conventions
from treewise.training.steps import Trainer
from treewise.trees.binary import binarize_reversibly

STORED = Path(__file__).parents[1] / "released" / "format-2"
NEW = "(S (NP (DT the) (NML (SYM p53) (NN gene)) (NN dog)) (VP (VBZ sees) (NP (NNS cats))) (. .))"
ONCE = TrainSettings(epochs=1)


@pytest.fixture
def data(tmp_path):
    """Trees with words, a label and a tag that the toy treebank lacks."""
    (tmp_path / "train.mrg").write_text(f"{NEW}\n" * 16)
    (tmp_path / "dev.mrg").write_text(NEW.replace("dog", "king"))
    return tmp_path / "train.mrg", tmp_path / "dev.mrg"


def train(part, data, output, origin, settings=ONCE, **options):
    options |= {"dev": data[1], "output": output, "from_model": origin, "settings": settings}
    return getattr(treewise, f"train_{part}")(data[0], **options)


def test_new_words_labels_and_tags_are_learnt_and_old_ones_kept(model, toy, data, tmp_path, run):
    both = [toy / "dev.mrg", data[0]]
    flags = ["--from", model.path, "--epochs", 8, "--learning-rate", 0.03, "--hidden", 24]
    status, _, err = run("train", "rnng", *both, "--dev", data[1], "-o", tmp_path / "m", *flags)
    assert status == 0, err
    assert "with 2 new words" in err
    adapted = treewise.load(tmp_path / "m")
    assert ("NML", 1, 3) in adapted.parse("the p53 gene dog sees cats .")[0].tree.spans()
    # F1 alone chooses the epoch that is saved, which may come before the new tag is learnt.
    history = json.loads((adapted.path / "parser" / "card.json").read_text())["history"]
    assert history[-1]["tagging"] == 100
    assert adapted.log_prob(NEW)[0] > -20
    for part, card in adapted.info().items():
        before = model.info()[part]
        assert card["architecture"] == before["architecture"]
        assert card["labels"] == sorted([*before["labels"], "NML"])
        assert card["vocabulary_size"] == before["vocabulary_size"] + 2
        origin = {"model": str(model.path), "fingerprint": before["fingerprint"]}
        assert card["started_from"] == origin


@pytest.mark.parametrize("preset", ["default/in-order", "paper/top-down"])
@pytest.mark.parametrize("part", ["parser", "lm"])
@torch.no_grad()
def test_an_extended_network_begins_where_the_old_one_ended(part, preset):
    old = tiny_network(part, preset).float()
    plan = replace(make_plan(part, TrainSettings()), architecture=old.architecture)
    new = extend_network(old, plan, [Tree.from_string("(A (X-SBJ (M zz) (N zz)) (V a))")]).eval()
    assert (new.labels, new.vocabulary.knows("zz")) == (("A", "X", "X-SBJ", "Y"), True)
    assert_close(new.label_vectors[3], old.label_vectors[1])

    def logits(network):
        actions = network.transitions.encode(Tree.from_string("(Y (X (N zz) (V qq)) (N a))"))
        batch = Batch([build_graph(network.transitions, [actions], 3)], 1 + len(network.labels))
        return network.actions(network.states(network.read([["zz", "qq", "a"]]), batch))

    assert_close(logits(new)[:, [0, 1, 3, 5]], logits(old))
    if part == "parser":
        assert_close(new.tagger.weight[1:], old.tagger.weight)
        return
    before, after = (
        n.words(torch.ones(size, 3), np.arange(size), n.embedding.weight)
        for n, size in ((old, old.vocabulary.size), (new, new.vocabulary.size))
    )
    assert_close(after[:-1].log_softmax(0), before)
    if old.architecture.look_ahead:
        assert_close(new.look_ahead.action_offsets[[0, 1, 3, 5]], old.look_ahead.action_offsets)


def test_a_word_with_only_a_vector_keeps_it_when_it_gains_a_count():
    old = tiny_network("parser").float()
    saved = old.vocabulary.to_json()
    old.vocabulary = old.vocabulary.from_json(saved | {"entries": [*saved["entries"][:-1], "zz"]})
    plan = replace(make_plan("parser", TrainSettings()), architecture=old.architecture)
    new = extend_network(old, plan, [Tree.from_string("(X (N zz) (N zz))")])
    assert new.vocabulary.entries.count("zz") == 1
    assert_close(new.embedding.weight[old.vocabulary.size], old.embedding.weight[-1])


@pytest.mark.parametrize(("word", "split"), [("well-known", False), ("known", True), ("-", True)])
def test_hyphens_are_split_as_the_new_trees_show(word, split):
    options = {"features": "word", "conventions": Conventions(split_hyphens=True), "min_count": 1}
    old = build_vocabulary([("a", "N")], **options)
    new = extend_vocabulary(old, Counter([(word, "N")]), min_count=1, resplit=True)
    assert new.conventions.split_hyphens is split


def test_a_stopped_run_resumes_from_the_same_part_alone(model, data, tmp_path, monkeypatch):
    whole = train("lm", data, tmp_path / "whole", model.path)
    step, folder = Trainer.step, tmp_path / "stopped"
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "step", lambda *a: signal.raise_signal(signal.SIGINT) or step(*a))
        with pytest.raises(KeyboardInterrupt):
            train("lm", data, folder, model.path)
    for other in (None, whole.path):
        with pytest.raises(ConfigError, match=f"--from names was {model.fingerprint('lm')} and"):
            train("lm", data, folder, other, resume=True)
    resumed = train("lm", data, folder, model.path, resume=True)
    assert resumed.fingerprint("lm") == whole.fingerprint("lm")


def test_an_older_checkpoint_started_from_nothing(model, data, tmp_path):
    folder = shutil.copytree(STORED / "interrupted", tmp_path / "old")
    with pytest.raises(ConfigError, match="--from names was none"):
        train("lm", data, folder, model.path, resume=True)


@pytest.mark.parametrize(
    ("part", "flags", "message"),
    [
        ("rnng", ["--hidden", 9], "hidden is 9, but the parser part of"),
        ("lm", ["--transitions", "top-down"], "has transitions in-order, which --from cannot"),
        ("lm", ["--preset", "paper"], "has preset default"),
        ("lm", ["--word-pieces"], "has no word_pieces"),
        ("lm", ["--backbone", "gpt2"], "has no backbone"),
        ("parser", ["--encoder", "bert"], "has no encoder"),
        ("parser", ["--tokenizer", "chinese"], "tokenizer is chinese"),
        ("cvg", [], "has no cvg part to fine-tune; it has parser, lm"),
        ("lm", ["--from", "hf:gpt2"], "--backbone hf:gpt2"),
        ("lm", ["--from", "nowhere"], "no such model folder"),
        ("merge", ["--from", STORED / "default", "--composition", "rntn"], "has composition rnn"),
        ("sentiment", ["--from", STORED / "default", "--vectors", "v.txt"], "leave --vectors out"),
    ],
)
def test_what_cannot_go_on_is_refused(part, flags, message, model, data, tmp_path, run):
    flags = flags if "--from" in flags else ["--from", model.path, *flags]
    status, _, err = run("train", part, data[0], "--dev", data[1], "-o", tmp_path / "m", *flags)
    assert status
    assert message in err
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize("inner", ["", "previous"])
def test_the_starting_model_is_never_written_over(inner, model, data, tmp_path):
    shutil.copytree(model.path / "lm", tmp_path / "m" / inner / "lm")
    with pytest.raises(ConfigError, match="choose another --output"):
        train("lm", data, tmp_path / "m", tmp_path / "m" / inner)


def test_function_tags_and_word_pieces_are_inherited(data, tmp_path, caplog):
    data[0].write_text(NEW.replace("(NP", "(NP-SBJ", 1))
    first = replace(ONCE, hidden=4, keep_function_tags=True, word_pieces=True)
    origin = train("lm", data, tmp_path / "a", None, first).path
    data[0].write_text("(S (NP-TMP (NN 今天)) (VP (VV 下雨) (VV 下雨)))")
    assert "NP-TMP" in train("lm", data, tmp_path / "b", origin).info()["lm"]["labels"]
    assert "knows only 0% of the training text" in caplog.text
    with pytest.raises(ConfigError, match="keep_function_tags is False"):
        train("lm", data, tmp_path / "c", origin, replace(ONCE, keep_function_tags=False))


def test_a_generator_keeps_its_backbone(causal, data, tmp_path):
    origin = train("lm", data, tmp_path / "a", None, replace(ONCE, hidden=4, backbone=str(causal)))
    data[0].write_text(tree := NEW.replace("NML", "NX"))
    data[1].write_text(tree)
    adapted = train("lm", data, tmp_path / "b", origin.path)
    assert adapted.info()["lm"]["architecture"] == origin.info()["lm"]["architecture"]
    assert adapted.log_prob(tree)[0] < 0


@pytest.mark.parametrize(
    ("composition", "labels"), [("mv-rnn", "01234x"), ("vectors", "01"), ("rnn", "012345")]
)
def test_sentiment_keeps_its_classes_only_if_they_mean_the_same(composition, labels, tmp_path):
    path, origin = tmp_path / "labelled.txt", treewise.load(STORED / composition)
    path.write_text("".join(f"({c} ({c} very) ({c} zany))\n" for c in labels))
    still = SentimentSettings(epochs=1, learning_rate=1e-9)
    options = {"parser": STORED / "default"}
    adapted = train("sentiment", (path, path), tmp_path / "m", origin.path, still, **options)
    old, new = origin.parts.classifier(), adapted.parts.classifier()
    assert (new.classes, new.vocabulary.knows("zany")) == (tuple(labels), True)
    assert_close(new.output.weight[:5], old.output.weight[: len(labels)] * ("x" in labels))
    tree = IndexedTree.of(Tree.from_string("(X (X very) (X zany))"))
    assert_close(*(own.encoder([own.encoder.encode(tree)]) for own in (old, new)))


@pytest.mark.parametrize("part", ["merge", "cvg"])
def test_a_structure_part_goes_on(part, data, tmp_path):
    still = StructureSettings(epochs=1, learning_rate=1e-9)
    adapted = train(part, data, tmp_path / "m", STORED / "default", still)
    old, new = (own.parts.network(part) for own in (treewise.load(STORED / "default"), adapted))
    assert new.vocabulary.knows("p53")
    assert_close(new.weight, old.weight)
    if part == "cvg":
        assert {*new.labels} == {*old.labels, "NML"}
        assert new.candidates == old.candidates


def test_a_new_pair_of_categories_begins_as_the_rare_ones():
    old = treewise.load(STORED / "default").parts.grammar().encoder
    tree = IndexedTree.of(binarize_reversibly(Tree.from_string(NEW)))
    new = extend_encoder(old, old.architecture, old.vocabulary, [tree] * 50).eval()
    assert len(new.pairs) > len(old.pairs)
    assert_close(new([new.encode(tree)]), old([old.encode(tree)]))
