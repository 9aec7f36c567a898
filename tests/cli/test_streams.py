"""Outputs that are also inputs, closed pipes, and locales other than UTF-8."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TREE = "(S (NN 小狗) (VV 跑))\n".encode()
COMMAND = [sys.executable, "-m", "treewise"]
STORED = Path(__file__).parents[1] / "released" / "format-1" / "default"


@pytest.mark.parametrize(
    "command",
    [
        *(f"trees {name} INPUT" for name in ("clean", "stats", "actions", "draw")),
        *(f"{name} INPUT" for name in ("parse", "surprisal", "perplexity", "sentiment", "embed")),
        *(f"{name} INPUT --column word" for name in ("surprisal", "sentiment")),
        *(f"evaluate {name} INPUT" for name in ("parser", "sentiment", "syntaxgym", "blimp")),
        *(f"plot {name} INPUT" for name in ("surprisal", "confusion", "training", "matrices")),
        *(f"train {name} other --dev INPUT" for name in ("rnng", "cvg", "sentiment")),
        "evaluate reading-times .",
        "trees draw other --gold INPUT",
        "score other INPUT",
        "score other other --params INPUT",
        "evaluate parser other --params INPUT",
        "evaluate blimp other --checkpoint INPUT",
    ],
)
def test_no_command_writes_over_its_input(command, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    target = "in.svg" if command.startswith("plot") else "in.txt"
    for name in (target, "other"):
        Path(name).write_bytes(TREE)
    status, _, err = run(*command.replace("INPUT", target).split(), "-o", tmp_path / target)
    assert (status, "is also" in err, Path(target).read_bytes()) == (2, True, TREE)


@pytest.mark.parametrize("command", ["info", "generate --model", "parse --text a --model"])
def test_no_command_writes_over_a_model(command, run, tmp_path):
    card = shutil.copytree(STORED / "parser", tmp_path / "parser") / "card.json"
    status, _, err = run(*command.split(), tmp_path, "-o", card)
    assert (status, "is part of a model" in err) == (2, True)


def test_a_redirection_counts_as_naming_the_file(run, tmp_path, monkeypatch):
    (path := tmp_path / "trees").write_bytes(TREE)
    with open(path) as reading, open(path, "a") as appending, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", reading)
        assert run("trees", "clean", "-o", path).status == 2
        patch.setattr(sys, "stdout", appending)
        assert run("trees", "clean", path).status == 2
    assert path.read_bytes() == TREE


def test_a_closed_pipe_ends_a_command_quietly(tmp_path):
    (tmp_path / "trees").write_bytes(TREE * 50_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "trees", "clean", tmp_path / "trees"], **pipes) as process:
        assert process.stdout.readline() == TREE
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, arguments are always Unicode")
def test_an_ascii_locale_reads_and_writes_utf8_and_refuses_what_it_cannot_decode(tmp_path):
    def run(*arguments):
        locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        return subprocess.run([*COMMAND, *arguments], env=os.environ | locale, capture_output=True)

    (tmp_path / "树.mrg").write_bytes(TREE)
    assert run("trees", "clean", tmp_path / "树.mrg").stdout == TREE
    refused = run("generate", "--prefix", "小狗")
    assert (refused.returncode, b"PYTHONUTF8=1" in refused.stderr) == (2, True)
