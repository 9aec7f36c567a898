"""Runs a command in this checkout's virtual environment, which is built on first use.

    ./run treewise parse --text "Time flies."
    ./run pytest

`run` and `run.cmd` start this file with the interpreter that PYTHON names, or else the usual one.
It must get as far as its own message under a Python that is too old for treewise.
"""

from __future__ import annotations

import hashlib
import os
import platform
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
OLDEST_PYTHON = (3, 11)


def check_system() -> None:
    """Stop, before anything is downloaded, where the installation could not succeed."""
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            f"error: treewise needs Python 3.11 or later, and this is {platform.python_version()}\n"
            "hint: set the environment variable PYTHON to a later one"
        )
    if sys.platform == "darwin" and platform.machine() == "x86_64":
        sys.exit(
            "error: treewise needs torch 2.6 or later, which is not built for Intel Macs\n"
            "hint: on Apple silicon, set PYTHON to a Python built for arm64"
        )
    if sys.platform == "win32" and sysconfig.get_platform() != "win-amd64":
        sys.exit(
            "error: on Windows, treewise needs a 64-bit Python built for x64, as torch does\n"
            "hint: set the environment variable PYTHON to one"
        )


def install(venv: Path, scripts: Path) -> None:
    """Build the environment, unless it was built in this place from these requirements."""
    constraints, stamp = ROOT / "constraints.txt", venv / "installed"
    recipe = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes() + constraints.read_bytes()
    wanted = hashlib.sha256(recipe).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    check_system()
    print(f"Installing treewise in {venv}. This takes a few minutes, once.", file=sys.stderr)
    pip = [str(scripts / "python"), "-m", "pip", "install", "--quiet"]
    pip += ["--disable-pip-version-check", "--constraint", constraints.name, "--editable", ".[dev]"]
    active = Path(sys.prefix).resolve() == venv.resolve()  # a running Python cannot be replaced
    for step in [pip] if active else [[sys.executable, "-m", "venv", str(venv)], pip]:
        if subprocess.call(step, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
            sys.exit("error: the installation failed; README.md lists the supported systems")
    # This only saves the first job a wait. If it fails, that job will say why.
    subprocess.call(
        [pip[0], "-m", "treewise.compiling"], cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr
    )
    stamp.write_text(wanted)


def main(command: list[str]) -> int:
    windows = sys.platform == "win32"
    venv = ROOT / ".venv"
    scripts = venv / ("Scripts" if windows else "bin")
    install(venv, scripts)
    if not command:
        return 0
    os.environ["PATH"] = os.pathsep.join([str(scripts), os.environ.get("PATH", os.defpath)])
    # Windows would look in the folder of the running Python before it looked along PATH.
    program = shutil.which(command[0])
    if program is None:
        print(f"error: {command[0]}: no such command", file=sys.stderr)
        return 127
    if windows:  # no process can take another's place, so wait, and leave Ctrl-C to the command
        os.environ.setdefault("PYTHONUTF8", "1")
        signal.signal(signal.SIGINT, lambda number, frame: None)
        return subprocess.call([program, *command[1:]])
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and so would the command
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [program, *command[1:]])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
