"""Preparing a model folder for training, and writing a part's card."""

import logging
import shlex
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from treewise.core.errors import ConfigError, ModelError
from treewise.core.files import try_writing_in, writing
from treewise.core.locks import locked
from treewise.core.progress import say
from treewise.store.folders import find_part, fingerprint, read_settings
from treewise.training.checkpoint import Position, checkpoint_path, read_position

log = logging.getLogger("treewise")

_PREVIOUS, _INTERRUPTED = "previous", "interrupted"
TEACHER, LABELLED = "teacher", "model-labelled"
"""The folders that a run with raw text adds to a model, and needs in order to resume."""


def check_model_folder(model: Path, parts: Sequence[str]) -> None:
    """Refuse an output that cannot be written or holds other files."""
    if model.exists() and not model.is_dir():
        raise ConfigError(f"{model} is a file; --output names the folder for the model")
    for folder in (model / part for part in parts):
        ours = any((folder / name).exists() for name in ("settings.json", "weights.safetensors"))
        if folder.exists() and not ours and (folder.is_file() or any(folder.iterdir())):
            raise ConfigError(f"{folder} exists and is not a model part; choose another --output")
    nearest = next(path for path in (model, *model.absolute().parents) if path.exists())
    with writing(model):
        try_writing_in(nearest)


@contextmanager
def holding_parts(model: Path, parts: Sequence[str]) -> Iterator[None]:
    """Refuse other runs these parts of a model, and clear away the drafts of any killed run."""
    if "sentiment" in parts and find_part(model, "parser") is None:
        parts = [*parts, "parser"]  # it will be given a copy of one
    with ExitStack() as stack:
        if parts:
            for folder in reversed([model, *model.absolute().parents]):
                if not folder.exists():
                    stack.callback(_remove_if_empty, folder)
            with writing(model):
                model.mkdir(parents=True, exist_ok=True)
        for part in parts:
            stack.enter_context(locked(model / part))
            for draft in model.glob(f".{part}*.partial"):
                shutil.rmtree(draft, ignore_errors=True)
            checkpoint = checkpoint_path(model, part)
            for draft in checkpoint.parent.glob(f"{checkpoint.name}*.partial"):
                draft.unlink()
        yield


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def kept_models(model: Path) -> list[Path]:
    """Return the folders in which `start_afresh` keeps earlier runs."""
    return [model / _PREVIOUS, model / _INTERRUPTED]


def check_resumable(model: Path, parts: Sequence[str]) -> None:
    """Refuse to resume a part that has no checkpoint, as a new one would take its place.

    A part that `start_afresh` has kept may go: the stopped run was already on its way to that.
    """
    for part in parts:
        folder = find_part(model, part)
        if folder is None or checkpoint_path(model, part).exists():
            continue
        if not _is_set_aside(model, part, folder):
            raise ConfigError(
                f"{folder} has no checkpoint to resume from, and a new {part} would replace it\n"
                f"hint: to train it further, use --from {model} with another --output; "
                "to replace it, leave --resume out"
            )


def _is_set_aside(model: Path, part: str, folder: Path) -> bool:
    """Return whether `start_afresh` has already made way for a part."""
    copied = any(_same_weights(folder, kept / part) for kept in kept_models(model))
    return copied and not checkpoint_path(model, part).exists()


def _same_weights(folder: Path, other: Path) -> bool:
    try:
        return fingerprint(read_settings(folder)) == fingerprint(read_settings(other))
    except ModelError:
        return False


def start_afresh(model: Path, parts: list[str], quiet: bool) -> None:
    """Make way for new runs, keeping the earlier ones in a model folder inside this one.

    An interrupted run has its own folder, so that a false start never displaces a finished one.
    """
    found = {path: _position(path) for p in parts if (path := checkpoint_path(model, p)).exists()}
    folders = {
        part: folder
        for part in parts
        if (folder := find_part(model, part)) and not _is_set_aside(model, part, folder)
    }
    interrupted = any(at and at.begun and not at.finished for at in found.values())
    kept = model / (_INTERRUPTED if interrupted else _PREVIOUS)
    with writing(model):
        for part, folder in folders.items():
            shutil.copytree(folder, kept / part, dirs_exist_ok=True)
            checkpoint_path(kept, part).unlink(missing_ok=True)
        for name in (TEACHER, LABELLED) if interrupted else ():
            if (model / name).is_dir():
                shutil.copytree(model / name, kept / name, dirs_exist_ok=True)
        for path, position in found.items():
            if position and not position.begun:
                path.unlink()
                continue
            target = checkpoint_path(kept, path.stem)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
    if interrupted:
        log.warning(
            "starting again; to continue the interrupted run instead, use --output %s --resume",
            kept,
        )
    elif folders:
        usage = f"--model {kept}" + (f" --parser {model}" if parts == ["sentiment"] else "")
        say(f"the earlier {' and '.join(folders)} can still be used, as {usage}", quiet)


def describe_run(data: Mapping[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """Return the entries of a card that are known before training."""
    card = {
        "treewise": version("treewise"),
        "date": date.today().isoformat(),
        "data": data,
        "settings": settings,
        "threads": torch.get_num_threads(),
    }
    if sys.argv[1:2] == ["train"]:
        card["command"] = shlex.join(["treewise", *sys.argv[1:]])
    return card


def _position(checkpoint: Path) -> Position | None:
    try:
        return read_position(checkpoint, {})
    except ModelError:
        return None  # it cannot be resumed
