import os
from collections import namedtuple

import pytest
import torch
from hypothesis import HealthCheck, settings

import treewise
from tests.support import save_causal_model, toy_treebank
from treewise.backend import products
from treewise.cli import main
from treewise.compiling import compile_everything

Outcome = namedtuple("Outcome", "status out err")

settings.register_profile(
    "quick",
    max_examples=12,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
torch.set_num_threads(1)

_EXPECTED_SKIPS = ("no CUDA device", "../shared/", "LaTeX", "no oneDNN", "no 8-bit products")
"""Parts of the reasons for which a test may be skipped in CI."""


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # so that no test sees the notice of compiling
        compile_everything()


def _fail_unexpected_skip(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        if not any(expected in reason for expected in _EXPECTED_SKIPS):
            report.outcome, report.longrepr = "failed", f"unexpected in CI: {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_unexpected_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_unexpected_skip((yield))


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A folder with a toy treebank: train.mrg and dev.mrg."""
    folder = tmp_path_factory.mktemp("toy")
    dev = toy_treebank(20, seed=1)
    train = [tree for tree in toy_treebank(200, seed=0) if tree not in dev]
    for name, trees in (("train.mrg", train), ("dev.mrg", dev)):
        (folder / name).write_text("\n".join(trees) + "\n")
    return folder


@pytest.fixture(scope="session")
def model(toy):
    """A parser and generator trained on the toy treebank.

    With Muon, the parser would be too sure of so simple a grammar to propose other trees.
    """
    settings = treewise.TrainSettings(
        hidden=24,
        reader_hidden=16,
        epochs=14,
        batch_size=16,
        dropout=0.0,
        learning_rate=0.02,
        optimizer="adamw",
    )
    train, dev = toy / "train.mrg", toy / "dev.mrg"
    return treewise.train_rnng(train, dev=dev, output=toy / "model", settings=settings, quiet=True)


@pytest.fixture
def run(capsys):
    """Run a command in this process; return its exit status, output and messages."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture(params=["plain", "onednn"])
def route(request, monkeypatch):
    """Send matrix products by each route in turn, whichever this processor would choose."""
    if request.param == "onednn" and not products.HAS_ONEDNN:
        pytest.skip("this build of torch has no oneDNN")
    monkeypatch.setattr(products, "_ONEDNN", request.param == "onednn")
    monkeypatch.setattr(products, "_SMALL", 0)  # or tiny networks would never leave the plain one


@pytest.fixture(scope="session")
def causal(tmp_path_factory):
    """The folder of a tiny causal Hugging Face model."""
    return save_causal_model(tmp_path_factory.mktemp("causal") / "tiny")
