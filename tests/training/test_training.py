"""Training end to end: learning, resuming, and surviving interruptions."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.numpy import load_file

import treewise
from treewise import TrainSettings, Tree, TreewiseError
from treewise.rnng.presets import make_plan
from treewise.rnng.task import RNNGTask, build_network
from treewise.training.checkpoint import checkpoint_path, read_position
from treewise.training.corpus import read_corpus
from treewise.training.steps import Trainer

TINY = TrainSettings(hidden=8, reader_hidden=8, epochs=2, batch_size=64)


def train(toy, output, part="parser", settings=TINY, **options):
    trainer = getattr(treewise, f"train_{part}")
    return trainer(
        toy / "train.mrg", dev=toy / "dev.mrg", output=output, settings=settings, **options
    )


def test_a_toy_grammar_is_learnt(model, toy):
    for method in ("greedy", "rerank", "beam"):
        assert treewise.evaluate_parser(model, toy / "dev.mrg", method=method).f1 > 95
    card = model.info()["parser"]
    assert card["dev"]["f1"] == max(entry["f1"] for entry in card["history"])
    assert model.info()["lm"]["reranking"]["parts"] == [
        card["fingerprint"],
        model.fingerprint("lm"),
    ]


def test_the_paper_preset_is_the_published_architecture(toy, tmp_path):
    model = train(toy, tmp_path, "rnng", TrainSettings(preset="paper", minutes=0.001, batch_size=4))
    shapes = {name: part["architecture"] for name, part in model.info().items()}
    keys = ("hidden", "layers", "dropout", "reader", "history", "open_vocabulary")
    assert [shapes["parser"][key] for key in keys] == [128, 2, 0.2, "one-way", True, False]
    assert [shapes["lm"][key] for key in keys] == [256, 2, 0.3, "one-way", True, False]
    assert model.info()["lm"]["training"]["epochs"] < 1
    best = model.parse("the dog", method="rerank", samples=3)[0].nbest[0]
    assert best.score == best.joint_log_prob


@pytest.mark.parametrize("part", ["parser", "lm"])
def test_ctrl_c_and_resume_give_the_same_weights_as_one_run(part, toy, tmp_path, request):
    def last_weights(name):
        tensors = load_file(checkpoint_path(tmp_path / name, part))
        return {key: value.tolist() for key, value in tensors.items()}

    expected = train(toy, tmp_path / "whole", part).fingerprint(part)
    steps = request.getfixturevalue("interrupt_fifth_step")
    with pytest.raises(KeyboardInterrupt):
        train(toy, tmp_path / "broken", part)
    assert treewise.load(tmp_path / "broken").info()[part]["saved_at"]["epoch"] == 1
    assert last_weights("broken") != last_weights("whole")
    assert train(toy, tmp_path / "broken", part, resume=True).fingerprint(part) == expected
    assert last_weights("broken") == last_weights("whole")
    assert len(steps) == 8
    assert train(toy, tmp_path / "other", part, replace(TINY, seed=1)).fingerprint(part) != expected


def test_kill_9_leaves_a_model_and_checkpoint_that_load(toy, tmp_path):
    arguments = ["train", "parser", toy / "train.mrg", "--dev", toy / "dev.mrg", "-o", tmp_path]
    sizes = ["--hidden", "8", "--reader-hidden", "8", "--batch-size", "64", "--threads", "1"]
    command = [sys.executable, "-m", "treewise", *arguments, *sizes, "--epochs", "1000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any("epoch 2," in line for line in process.stderr)
        process.kill()
    assert treewise.load(tmp_path).parse("the dog")[0].status == "ok"
    done = read_position(checkpoint_path(tmp_path, "parser"), {}).epoch
    resumed = train(toy, tmp_path, settings=replace(TINY, epochs=done + 1), resume=True)
    assert resumed.info()["parser"]["training"]["epochs"] == done + 1


@pytest.mark.parametrize("failing_write", range(5))
def test_a_full_disk_leaves_the_last_model_and_checkpoint(
    failing_write, toy, tmp_path, monkeypatch
):
    train(toy, tmp_path, "lm", replace(TINY, epochs=1))
    writes = iter(range(100))

    def full(descriptor):
        if next(writes) >= failing_write:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(TreewiseError, match="cannot be written: No space left"):
        train(toy, tmp_path, "lm", resume=True)
    assert treewise.load(tmp_path).log_prob("(S (NN dog))")[0] < 0
    assert read_position(checkpoint_path(tmp_path, "lm"), {}).epoch == 1
    assert not list(tmp_path.rglob("*.partial"))


def test_a_save_killed_between_its_two_renames_still_loads(model, tmp_path):
    shutil.copytree(model.path / "parser", tmp_path / ".parser.old")
    assert treewise.load(tmp_path).fingerprint("parser") == model.fingerprint("parser")


def test_training_one_part_leaves_the_others_and_keeps_the_old_one(model, toy, tmp_path):
    folder = Path(shutil.copytree(model.path, tmp_path / "model"))
    before = {file: file.read_bytes() for file in (folder / "lm").iterdir()}
    again = train(toy, folder)
    assert {file: file.read_bytes() for file in before} == before
    assert again.fingerprint("parser") != model.fingerprint("parser")
    assert treewise.load(folder / "previous").fingerprint("parser") == model.fingerprint("parser")


@pytest.fixture
def interrupt_fifth_step(monkeypatch):
    """Press Ctrl-C once, during the fifth step from now. Returns a list with an item a step."""
    step, steps = Trainer.step, []

    def interrupted(self, *arguments):
        steps.append(None)
        if len(steps) == 5:
            signal.raise_signal(signal.SIGINT)
        return step(self, *arguments)

    monkeypatch.setattr(Trainer, "step", interrupted)
    return steps


def test_resuming_a_retraining_never_takes_up_the_old_run(
    model, toy, tmp_path, interrupt_fifth_step
):
    folder = Path(shutil.copytree(model.path, tmp_path / "model"))
    settings = replace(TINY, max_open=5)
    with pytest.raises(KeyboardInterrupt):
        train(toy, folder, "rnng", settings)
    with pytest.raises(treewise.ConfigError, match=r"learning_rate was 0\.005 and is now 0\.1"):
        train(toy, folder, "rnng", replace(settings, learning_rate=0.1), resume=True)
    parts = train(toy, folder, "rnng", replace(settings, minutes=0.01), resume=True).info()
    assert [part["architecture"]["hidden"] for part in parts.values()] == [8, 8]
    assert treewise.load(folder / "previous").fingerprint("lm") == model.fingerprint("lm")


def test_forgetting_resume_loses_nothing(model, toy, tmp_path, interrupt_fifth_step, caplog):
    folder = Path(shutil.copytree(model.path / "lm", tmp_path / "lm")).parent
    with pytest.raises(KeyboardInterrupt):
        train(toy, folder, "lm")
    whole = train(toy, folder, "lm")
    assert f"--output {folder / 'interrupted'} --resume" in caplog.text
    resumed = train(toy, folder / "interrupted", "lm", replace(TINY, epochs=None), resume=True)
    assert len(interrupt_fifth_step) == 16
    assert resumed.fingerprint("lm") == whole.fingerprint("lm")
    assert resumed.info()["lm"]["settings"]["epochs"] == 2
    assert treewise.load(folder / "previous").fingerprint("lm") == model.fingerprint("lm")


def test_a_damaged_neighbour_is_refused_before_training(model, toy, tmp_path):
    (shutil.copytree(model.path / "lm", tmp_path / "lm") / "weights.safetensors").write_text("")
    with pytest.raises(treewise.ModelError, match="damaged"):
        train(toy, tmp_path)
    assert not (tmp_path / "parser").exists()


def test_resuming_with_other_settings_is_refused(model, toy):
    with pytest.raises(treewise.ConfigError, match="hidden was 24 and is now 8"):
        train(toy, model.path, resume=True)


def test_overlap_deep_trees_and_unseen_dev_labels_give_warnings(tmp_path, caplog):
    shallow = Tree.from_string("(IP (NP (NN 雨)) (VV 停))")
    deep, other = Tree("IP", [Tree("IP", [shallow])]), Tree.from_string("(FRAG (NN 雪))")
    settings = replace(TINY, max_open=3, epochs=1, transitions="top-down")
    model = treewise.train_rnng(
        [shallow, deep], dev=[shallow, other], output=tmp_path, settings=settings
    )
    assert "1 of 2 dev sentences are also in train" in caplog.text
    assert "1 with over 3 open phrases" in caplog.text
    assert "1 with an inner TOP or a label that training lacks" in caplog.text
    assert model.parse("雨 停。")[0].tree.leaves() == ["雨", "停", "。"]


def test_flags_override_a_parts_table_which_overrides_the_top(toy, tmp_path, run):
    config = tmp_path / "settings.toml"
    config.write_text("hidden = 6\nreader-hidden = 4\nepochs = 9\n[lm]\nhidden = 10\n")
    command = ("train", "rnng", toy / "dev.mrg", "--dev", toy / "dev.mrg", "-o", tmp_path / "m")
    assert run(*command, "--config", config, "--epochs", 1, "--max-open", 5).status == 0
    parts = json.loads(run("info", tmp_path / "m", "--format", "json").out)
    assert [part["architecture"]["hidden"] for part in parts.values()] == [6, 10]
    assert parts["lm"]["training"]["epochs"] == 1

    config.write_text("hidden = 6\n\n[lm]\nhiden = 10\n")
    status, _, err = run(*command, "--config", config)
    assert status == 2
    assert "settings.toml:4: unknown setting 'hiden'; did you mean hidden?" in err
    config.write_text("[lm]\nskip_bad = true\n")
    assert "settings.toml:2: skip_bad holds for every part" in run(*command, "--config", config).err


def test_threads_give_the_gradient_of_one_and_repeat_themselves(toy):
    def weights(threads, dropout):
        settings = treewise.TrainSettings(hidden=8, dropout=dropout)
        plan, corpus = make_plan("lm", settings), read_corpus(toy / "dev.mrg")
        torch.manual_seed(0)
        task = RNNGTask(build_network(plan, corpus.trees), corpus, corpus)
        torch.set_num_threads(threads)
        try:
            Trainer(task, plan.hyperparameters).step(list(range(20)), fraction=0.5)
        finally:
            torch.set_num_threads(1)
        return [parameter.grad for parameter in task.network.parameters()]

    torch.testing.assert_close(weights(2, 0.0), weights(1, 0.0), atol=1e-6, rtol=1e-4)
    assert all(map(torch.equal, weights(2, 0.3), weights(2, 0.3)))


@pytest.mark.parametrize("part", ["lm", "rnng"])
def test_resuming_with_no_checkpoint_never_replaces_a_part(part, model, toy, tmp_path):
    train(toy, tmp_path, settings=replace(TINY, epochs=1))
    shutil.copytree(model.path / "lm", tmp_path / "lm")
    with pytest.raises(treewise.ConfigError, match=r"(?s)lm has no checkpoint.*--from"):
        train(toy, tmp_path, part, resume=True)
    assert treewise.load(tmp_path).fingerprint("lm") == model.fingerprint("lm")
    assert not (tmp_path / "previous").exists()


def test_resuming_begins_the_parts_that_a_folder_lacks(toy, tmp_path):
    settings = replace(TINY, epochs=1, max_open=5)
    parser = train(toy, tmp_path, settings=settings, resume=True).fingerprint("parser")
    parts = train(toy, tmp_path, "rnng", replace(settings, minutes=0.01), resume=True).info()
    assert parts["parser"]["fingerprint"] == parser
    assert "lm" in parts


def test_a_run_killed_before_any_file_is_put_in_place_resumes(toy, tmp_path, monkeypatch):
    """Each copy of the folder is what a kill at that moment would leave."""
    put_in_place, moments = os.replace, []

    def copy_and_replace(*paths):
        moments.append(shutil.copytree(tmp_path / "run", tmp_path / str(len(moments))))
        put_in_place(*paths)

    settings = replace(TINY, epochs=1)
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", copy_and_replace)
        whole = train(toy, tmp_path / "run", settings=settings).fingerprint("parser")
    assert len(moments) > 5
    for folder in moments:
        assert train(toy, folder, settings=settings, resume=True).fingerprint("parser") == whole


def test_a_run_stopped_before_its_first_dev_score_resumes_with_no_time_left(
    toy, tmp_path, monkeypatch
):
    step, settings = Trainer.step, replace(TINY, batch_size=4)

    def step_and_interrupt(*arguments):
        signal.raise_signal(signal.SIGINT)
        return step(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(Trainer, "step", step_and_interrupt)
        train(toy, tmp_path, settings=settings)
    model = train(toy, tmp_path, settings=replace(settings, minutes=1e-9), resume=True)
    assert len(model.info()["parser"]["history"]) == 1
