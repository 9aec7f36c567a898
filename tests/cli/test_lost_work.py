"""Finished work survives other runs, signals, bad input and a target that cannot be replaced."""

import errno
import gzip
import json
import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import filelock
import numpy as np
import pytest

import treewise
from treewise.cli import shared
from treewise.core.files import find_files, replacing
from treewise.core.locks import locked
from treewise.model import Model
from treewise.store.parts import copy_part
from treewise.training.steps import Trainer

TREE = "(S (NN dog))\n"
STORED = Path(__file__).parents[1] / "released" / "format-1" / "default"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals or permissions")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").write_text(TREE)


def names(folder="."):
    return sorted(os.listdir(folder))


def test_two_writers_of_one_file_never_mix():
    with replacing(Path("out")) as first:
        first.write(b"first " * 5000)
        with replacing(Path("out")) as second:
            second.write(b"second")
        assert Path("out").read_bytes() == b"second"
    assert (Path("out").read_bytes(), names()) == (b"first " * 5000, ["in", "out"])


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_second_run_is_refused_and_a_signal_keeps_the_first_ones_work(name, run):
    number, draft = getattr(signal, name), Path("out.partial")
    script = (
        "import signal, sys, treewise.cli\n"
        "for number in (signal.SIGINT, signal.SIGHUP): signal.signal(number, signal.SIG_DFL)\n"
        "sys.exit(treewise.cli.main(['trees', 'clean', '-o', 'out']))"
    )
    Path("out").write_text("old")
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as first:
        first.stdin.write(TREE)
        first.stdin.flush()
        while first.poll() is None and not (draft.exists() and draft.stat().st_size):
            os.sched_yield()
        for command in ("trees clean in", "surprisal in --column a", "embed in"):
            status, _, err = run(*command.split(), "-o", "out")
            assert (status, "another run is writing it" in err) == (1, True)
        first.send_signal(number)
        messages = first.stderr.read()
    if name != "SIGKILL":
        assert first.returncode == 128 + number
        assert messages == f"note: what was finished is in {draft.resolve()}\n"
    assert (Path("out").read_text(), draft.read_text()) == ("old", TREE)
    assert run("trees", "clean", "in", "-o", "out").status == 0
    assert (Path("out").read_text(), names()) == (TREE, ["in", "out", "out.partial"])


@pytest.mark.parametrize(("name", "read"), [("out", bytes), ("out.gz", gzip.decompress)])
def test_a_bad_byte_keeps_the_lines_before_it_and_no_earlier_draft_is_lost(name, read, run):
    for count, draft in ((600, f"{name}.partial"), (2, f"{name}.2.partial")):
        Path("in").write_bytes(TREE.encode() * count + b"\xe9\n")
        status, _, err = run("trees", "clean", "in", "-o", name)
        assert (status, f"in:{count + 1}:" in err, err.endswith(draft + "\n")) == (1, True, True)
        assert read(Path(draft).read_bytes()) == TREE.encode() * count
    assert find_files(".") == ["in"]


@pytest.mark.parametrize("name", ["out", "out.gz"])
def test_a_failure_before_any_result_leaves_nothing(name, run):
    Path("in").write_text("(")
    assert (run("trees", "clean", "in", "-o", name).status, names()) == (1, ["in"])


def test_an_array_keeps_its_finished_rows(run):
    Path("in").write_bytes(b"good\nbad\n\xe9\n")
    assert run("embed", "in", "-o", "out.npy").status == 1
    expected = [result.vector for result in treewise.load().embed(["good", "bad"])]
    assert np.load("out.npy.partial") == pytest.approx(np.array(expected))


def test_an_interrupted_perplexity_is_that_of_the_finished_sentences(run, monkeypatch):
    whole = Model.perplexity

    def interrupted(self, chunk, **options):
        if chunk[0].line > 1:
            raise KeyboardInterrupt
        return whole(self, chunk, **options)

    monkeypatch.setattr(Model, "perplexity", interrupted)
    monkeypatch.setattr(shared, "_CHUNK_CHARACTERS", 1)
    Path("in").write_text("the dog\nthe old cat\n")
    status, _, err = run("perplexity", "in", "--model", STORED, "--format", "json", "-o", "out")
    assert (status, "first 1 of 2 sentences" in err) == (130, True)
    assert json.loads(Path("out.partial").read_text())["tokens"] == 2


def test_a_target_held_open_leaves_the_result_under_a_name_that_opens(run, monkeypatch):
    def held(*paths):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "replace", held)
    Path("out.mrg").write_text("old")
    for kept in ("out.new.mrg", "out.new.2.mrg"):
        status, _, err = run("trees", "clean", "in", "-o", "out.mrg")
        assert (status, kept in err, Path(kept).read_text()) == (1, True, TREE)
    assert Path("out.mrg").read_text() == "old"


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_replacing_keeps_permissions_from_the_first_byte(mode):
    Path("in").chmod(mode)
    with replacing(Path("in")):
        assert stat.S_IMODE(os.stat("in.partial").st_mode) == mode
    assert stat.S_IMODE(os.stat("in").st_mode) == mode


@posix
def test_replacing_a_part_keeps_its_permissions():
    copy_part(STORED / "lm", Path("model"), "lm")
    modes = {"model/lm": 0o750, "model/lm/vocabulary.json": 0o600}
    for path, mode in modes.items():
        os.chmod(path, mode)
    copy_part(STORED / "lm", Path("model"), "lm")
    assert {path: stat.S_IMODE(os.stat(path).st_mode) for path in modes} == modes


def test_the_longest_name_can_be_written(run):
    assert run("trees", "clean", "in", "-o", "x" * 255).status == 0
    assert names() == ["in", "x" * 255]


def test_a_file_system_with_no_locks_still_takes_output(run, monkeypatch):
    def unsupported(*arguments, **options):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(filelock.FileLock, "acquire", unsupported)
    assert run("trees", "clean", "in", "-o", "out").status == 0
    assert Path("out").read_text() == TREE


def test_a_part_being_trained_is_refused_to_others_and_old_drafts_go(toy, run, monkeypatch):
    data = (toy / "dev.mrg", "--dev", toy / "dev.mrg", "-o", "model", "--epochs", 1, "--hidden", 8)
    step, others = Trainer.step, []

    def step_beside_another_run(*arguments):
        others.append(run("train", "rnng", *data))
        with locked(Path("model/sentiment")):
            return step(*arguments)

    Path("model/.lm.1234.partial").mkdir(parents=True)
    monkeypatch.setattr(Trainer, "step", step_beside_another_run)
    assert run("train", "lm", *data).status == 0
    assert {(status, "lm: another run" in err) for status, _, err in others} == {(1, True)}
    assert names("model") == ["checkpoints", "lm"]


@posix
def test_a_killed_runs_lock_on_another_host_is_named_where_there_is_no_flock(run, monkeypatch):
    script = (
        "import errno, fcntl, os, pathlib, socket\n"
        "def missing(*arguments): raise OSError(errno.ENOSYS, 'no flock')\n"
        "fcntl.flock, socket.gethostname = missing, lambda: 'another-host'\n"
        "from treewise.core.locks import locked\n"
        "with locked(pathlib.Path('out')): os._exit(0)"
    )
    subprocess.run([sys.executable, "-W", "ignore", "-c", script], check=True)
    monkeypatch.setattr("fcntl.flock", failing(errno.ENOSYS))
    status, _, err = run("trees", "clean", "in", "-o", "out")
    lock = Path(".out.lock").resolve()
    assert (status, f"if it was killed, delete {lock}\n" in err) == (1, True)
    lock.unlink()
    assert (run("trees", "clean", "in", "-o", "out").status, names()) == (0, ["in", "out"])


def failing(number):
    def fail(*arguments, **options):
        raise OSError(number, os.strerror(number))

    return fail


LONG_JOBS = ["sentiment in --column text", "surprisal in --column text", "embed in", "parse in"]


@pytest.mark.parametrize("command", LONG_JOBS)
@pytest.mark.parametrize("fault", ["full", "link", "long"])
def test_an_unwritable_output_is_noticed_before_the_model_is_loaded(
    command, fault, run, monkeypatch
):
    name = "x" * 300 if fault == "long" else "out"
    if fault == "full":
        monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    if fault == "link":
        Path(name).symlink_to("missing/out")
    status, _, err = run(*command.split(), "--model", "absent", "-o", name)
    assert (status, f"{name}: cannot be written" in err) == (1, True)


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("sentiment table --column text", "out.xlsx", b"good,"),
        ("surprisal table --column text", "out.json.gz", b'{"text": "good"'),
        ("trees measure in", "out.csv", b"source,"),
        ("score in in", "out", b"Settings: "),
        ("embed table --input lines", "out.npy", b"NUMPY"),
    ],
)
def test_results_are_kept_if_the_disk_fills_up(command, output, expected, run, monkeypatch):
    Path("table").write_text("text,id\ngood,1\n")
    monkeypatch.setattr("treewise.cli.output.check_writable", lambda path: None)
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    status, _, err = run(*command.split(), "-o", output)
    assert (status, "No space left" in err) == (1, True)
    assert expected in Path(err.split(" is kept in ")[1].strip()).read_bytes()


def test_results_go_to_the_temporary_folder_and_failing_that_to_the_screen(run, monkeypatch):
    Path("table").write_text("text,id\ngood,1\n")
    Path("spare").mkdir()
    command = ("sentiment", "table", "--column", "text", "-o", "results/out.csv")
    score = treewise.sentiment_table

    def score_and_lose_the_folder(*arguments, **options):
        shutil.rmtree("results")
        return score(*arguments, **options)

    monkeypatch.setitem(vars(treewise), "sentiment_table", score_and_lose_the_folder)
    for spare in ("spare", "missing"):
        Path("results").mkdir()
        monkeypatch.setattr("tempfile.tempdir", spare)
        status, _, err = run(*command)
        assert (status, "\ngood,1," in err) == (1, spare == "missing")
    assert "\ngood,1," in next(Path("spare").iterdir()).read_text()
