"""Several processes on loopback, and shards, against one process."""

import os
import socket
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file

LINES = (
    "the dog sees the cats .\n\nthe old king likes the ships .\ndog\nthe birds find the cooks .\n"
)


def torchrun(*arguments):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    launcher += ["--master-addr=127.0.0.1", f"--master-port={port}", "-m", "treewise"]
    done = subprocess.run(
        [*launcher, *map(str, arguments)], capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def text(tmp_path):
    (tmp_path / "in.txt").write_text(LINES)
    return tmp_path / "in.txt"


@pytest.mark.parametrize(
    ("command", "part", "options"),
    [("rnng", "lm", ()), ("cvg", "cvg", ("--candidates", 5))],
)
def test_two_processes_train_the_weights_that_one_does(command, part, options, toy, run, tmp_path):
    data = (toy / "dev.mrg", "--dev", toy / "dev.mrg", *options)
    arguments = (
        "train",
        command,
        *data,
        "--hidden",
        6,
        "--epochs",
        1,
        "--dropout",
        0,
        "--batch-size",
        3,
    )
    assert run(*arguments, "-o", tmp_path / "one").status == 0
    assert torchrun(*arguments, "-o", tmp_path / "two").stderr.count(f"{part}: epoch 1,") == 1
    one, two = (load_file(tmp_path / k / part / "weights.safetensors") for k in ("one", "two"))
    for name, weight in one.items():
        np.testing.assert_allclose(two[name], weight, atol=2e-4, err_msg=name)


@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="threads are listed in /proc")
def test_no_thread_of_the_team_outlives_training():
    """One that does can abort the process as it exits."""
    program = """
import glob, torch
from treewise.backend import distributed
with distributed.process_group():
    torch.optim.AdamW([torch.zeros(1, requires_grad=True)]).step()
print(*(open(path).read() for path in glob.glob("/proc/self/task/*/comm")))
"""
    alone = {"RANK": "0", "WORLD_SIZE": "1", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "0"}
    threads = subprocess.check_output([sys.executable, "-c", program], env=os.environ | alone)
    assert threads.strip()
    assert b"gloo" not in threads


def test_two_processes_parse_as_one_does(model, text, run):
    arguments = ("parse", text, "--model", model.path, "--method", "rerank")
    assert torchrun(*arguments).stdout == run(*arguments).out


def test_two_processes_fill_a_table_as_one_does(model, run, tmp_path):
    (table := tmp_path / "in.csv").write_text("text\n" + LINES)
    arguments = ("surprisal", table, "--column", "text", "--model", model.path, "-o")
    run(*arguments, tmp_path / "one.csv"), torchrun(*arguments, tmp_path / "two.csv")
    one, two = (np.genfromtxt(tmp_path / f"{k}.csv", delimiter=",")[1:, 1] for k in ("one", "two"))
    assert np.isfinite(one).sum() == 4
    np.testing.assert_allclose(two, one, atol=1e-3)


@pytest.mark.parametrize("shards", [1, 3, 7])
def test_shards_join_into_the_whole(shards, model, text, run):
    def outputs(command):
        arguments = (command, text, "--model", model.path)
        parts = [run(*arguments, "--shard", f"{k}/{shards}").out for k in range(1, shards + 1)]
        return run(*arguments).out, parts

    def places(output):
        return [line.split("\t")[:3] for line in output.splitlines()[1:]]

    whole, parts = outputs("parse")
    assert "".join(parts) == whole
    whole, parts = outputs("surprisal")
    assert all(part.startswith("sentence_id") for part in parts)
    assert [row for part in parts for row in places(part)] == places(whole)


@pytest.mark.parametrize("shard", ["0/2", "3/2", "2", "a/b"])
def test_a_wrong_shard_is_refused(shard, text, run):
    status, _, err = run("parse", text, "--shard", shard)
    assert (status, "I from 1 to N" in err) == (2, True)


def test_standard_input_cannot_be_sharded(run):
    assert "name a file" in run("parse", "--shard", "1/2").err
