"""Preparing a model folder for training, and writing a part's card."""

import os
import shlex
import shutil
import sys
import tempfile
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from treewise.core.errors import ConfigError, ModelError
from treewise.core.files import writing
from treewise.core.progress import say
from treewise.nn.parts import find_part, read_card
from treewise.training.checkpoint import checkpoint_path
from treewise.training.corpus import Corpus


def check_output(model: Path, parts: list[str]) -> None:
    """Refuse an output that cannot be written, or where a part would replace other files."""
    if model.exists() and not model.is_dir():
        raise ConfigError(f"{model} is a file; --output names the folder for the model")
    for folder in (model / part for part in parts):
        ours = any((folder / name).exists() for name in ("settings.json", "weights.safetensors"))
        if folder.exists() and not ours and (folder.is_file() or any(folder.iterdir())):
            raise ConfigError(f"{folder} exists and is not a model part; choose another --output")
    nearest = next(path for path in (model, *model.absolute().parents) if path.exists())
    with writing(model):
        tempfile.TemporaryFile(dir=nearest).close()


def start_afresh(model: Path, part: str, quiet: bool) -> None:
    """Make way for a new run. A finished part is copied, as the first epoch will replace it."""
    folder, backup = find_part(model, part), model / f"{part}.previous"
    with writing(model):
        if folder and (_finished(folder) or not backup.exists()):
            shutil.copytree(folder, backup, dirs_exist_ok=True)
            say(f"{part}: the earlier part is kept as {backup}", quiet)
        checkpoint_path(model, part).unlink(missing_ok=True)


def describe_run(train: Corpus, dev: Corpus, settings: dict[str, Any]) -> dict[str, Any]:
    """Return the entries of a card that are known before training."""
    card = {
        "treewise": version("treewise"),
        "date": date.today().isoformat(),
        "data": {"train": _describe(train), "dev": _describe(dev)},
        "settings": settings,
        "threads": torch.get_num_threads(),
    }
    if sys.argv[1:2] == ["train"]:
        card["command"] = shlex.join(["treewise", *sys.argv[1:]])
    return card


def _describe(corpus: Corpus) -> dict[str, Any]:
    return {
        "sources": [os.path.normpath(source) for source in corpus.sources],
        "trees": len(corpus.trees),
        "words": sum(len(tree.leaves()) for tree in corpus.trees),
    }


def _finished(folder: Path) -> bool:
    try:
        return "training" in read_card(folder)
    except ModelError:
        return False
