"""The branches for Windows and macOS, by simulation; and the launcher."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

import run as launcher
import treewise
from treewise.cli import output
from treewise.core import extras
from treewise.core.files import replacing

ROOT = Path(__file__).parents[1]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A checkout with a space in its path, and a list of the commands that would be run."""
    root = tmp_path / "my [clone]"
    root.mkdir()
    for name in ("run", "run.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, root)
    commands = []

    def call(command, **options):
        commands.append(command)
        (root / ".venv").mkdir(exist_ok=True)
        return 3 if command[-1] == "fail" else 0

    monkeypatch.setattr(launcher, "ROOT", root)
    monkeypatch.setattr(launcher, "subprocess", SimpleNamespace(call=call, DEVNULL=None))
    monkeypatch.setattr(os, "environ", os.environ.copy())
    return root, commands


def pretend(monkeypatch, system, build, version=(3, 12)):
    changed = {"platform": system, "version_info": version, "prefix": "elsewhere"}
    monkeypatch.setattr(launcher, "sys", SimpleNamespace(**vars(sys) | changed))
    monkeypatch.setattr(launcher, "sysconfig", SimpleNamespace(get_platform=lambda: build))
    monkeypatch.setattr(launcher.platform, "machine", lambda: build)


def test_on_windows_the_launcher_installs_once_and_passes_on_the_status(checkout, monkeypatch):
    root, commands = checkout
    scripts = root / ".venv" / "Scripts"
    pretend(monkeypatch, "win32", "win-amd64")
    monkeypatch.setattr(signal, "signal", lambda *arguments: None)
    monkeypatch.setattr(
        shutil, "which", lambda name: f"{os.environ['PATH'].split(os.pathsep)[0]}/{name}.exe"
    )
    assert launcher.main(["treewise", "--text", "a b"]) == 0
    assert launcher.main(["pytest", "fail"]) == 3
    create, install, compiling, *rest = commands
    assert compiling[1:] == ["-m", "treewise.compiling"]
    assert create[1:] == ["-m", "venv", str(root / ".venv")]
    assert install[:4] == [str(scripts / "python"), "-m", "pip", "install"]
    assert rest == [[f"{scripts}/treewise.exe", "--text", "a b"], [f"{scripts}/pytest.exe", "fail"]]
    (root / "constraints.txt").write_text("changed")
    launcher.main([])
    assert commands[5:] == [create, install, compiling]


@pytest.mark.parametrize(
    ("system", "build", "version", "message"),
    [
        ("darwin", "arm64", (3, 9), "Python 3.11 or later"),
        ("darwin", "x86_64", (3, 12), "Intel Macs"),
        ("win32", "win32", (3, 12), "64-bit Python"),
    ],
)
def test_an_unsupported_system_is_named_first(
    system, build, version, message, checkout, monkeypatch
):
    pretend(monkeypatch, system, build, version)
    with pytest.raises(SystemExit, match=message):
        launcher.main(["pytest"])
    assert checkout[1] == []


@pytest.mark.skipif(os.name != "posix", reason="needs sh")
def test_the_shell_script_runs_the_environments_command_where_it_was_called(checkout, tmp_path):
    root, _ = checkout
    launcher.main([])
    (root / ".venv" / "bin").mkdir()
    (root / ".venv" / "bin" / "shell").symlink_to("/bin/sh")
    command = [root / "run", "shell", "-c", 'yes "$0" | head -1; pwd -P; exit 5', "a  b"]
    environment = os.environ | {"PYTHON": sys.executable}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (5, f"a  b\n{tmp_path.resolve()}\n", "")


@pytest.mark.parametrize(
    ("system", "python", "typed"),
    [
        ("win32", r"C:\env\Scripts\python.exe", r"C:\env\Scripts\python.exe"),
        ("win32", r"C:\Program Files\python.exe", r'"C:\Program Files\python.exe"'),
        ("darwin", "/Users/a b/python", "'/Users/a b/python'"),
    ],
)
def test_the_install_hint_is_quoted_for_the_systems_shell(system, python, typed, monkeypatch):
    monkeypatch.setattr(extras, "sys", SimpleNamespace(platform=system, executable=python))
    with pytest.raises(extras.MissingExtraError) as caught:
        extras.require("not_installed", "plot", "plotting")
    assert f'with: {typed} -m pip install "treewise[plot]"' in str(caught.value)
    assert ("PowerShell" in str(caught.value)) == typed.startswith('"')


@pytest.mark.parametrize(("system", "status"), [("win32", 141), ("linux", 1)])
def test_windows_reports_a_closed_pipe_as_an_invalid_argument(system, status, run, monkeypatch):
    def write(data):
        raise OSError(errno.EINVAL, "Invalid argument")

    stdout = SimpleNamespace(closed=False, isatty=bool, write=write, flush=bool)
    stdout.buffer = stdout
    monkeypatch.setattr(output, "sys", SimpleNamespace(platform=system, stdout=stdout, stdin=None))
    outcome = run("trees", "clean", ROOT / "tests" / "cases" / "trees" / "wrappers.in")
    assert (outcome.status, bool(outcome.err)) == (status, status == 1)


def test_writing_needs_nothing_that_windows_lacks(run, tmp_path, monkeypatch):
    for module, name in ((os, "chown"), (os, "getxattr"), (signal, "SIGHUP")):
        monkeypatch.delattr(module, name, raising=False)
    with replacing(tmp_path / "in") as stream:
        stream.write(b"(N a)")
    (tmp_path / "out").write_text("old")
    assert run("trees", "clean", tmp_path / "in", "-o", tmp_path / "out").status == 0
    assert (tmp_path / "out").read_bytes() == b"(N a)\n"


def test_training_needs_no_foreach_kernels_as_on_mps(toy, tmp_path, monkeypatch):
    for name in ("_has_foreach_support", "_device_has_foreach_support"):
        monkeypatch.setattr(torch.nn.utils.clip_grad, name, lambda *arguments: False)
    settings, trees = treewise.TrainSettings(epochs=1, hidden=8), toy / "dev.mrg"
    model = treewise.train_lm(trees, dev=trees, output=tmp_path, settings=settings, quiet=True)
    assert model.info()["lm"]["training"]["epochs"] == 1
