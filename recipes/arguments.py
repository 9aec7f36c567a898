"""The command line that every recipe has."""

import argparse
from pathlib import Path
from typing import Any

import torch

from treewise.backend.runtime import keep_freed_memory
from treewise.parts import BUNDLED


def parse_arguments(description: str | None, **more: dict[str, Any]) -> argparse.Namespace:
    """Read DATA, WORK, the common flags and `more` of them, and set the process up for training."""
    options = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    options.add_argument("data", type=Path, help="the folder of corpora")
    options.add_argument("work", type=Path, help="where checkpoints and other steps are kept")
    options.add_argument("--device", default="cpu", help="such as cuda")
    options.add_argument("--threads", type=int, default=torch.get_num_threads())
    options.add_argument("--minutes", type=float, help="the most that one training step may take")
    for name, how in more.items():
        options.add_argument(f"--{name}", **how)
    arguments = options.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans afresh for each shape of batch
    keep_freed_memory()
    return arguments


def newest_part(name: str, arguments: argparse.Namespace) -> Path:
    """Return the folder of a part such as en/parser: the one in WORK, or else the bundled one."""
    trained = arguments.work / "models" / name
    return trained if trained.exists() else BUNDLED / name
