"""Part folders: settings, vocabulary, weights and a card, replaced all together or not at all."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor

from treewise.core.errors import ModelError
from treewise.core.files import replacing, writing

Network = TypeVar("Network", bound=torch.nn.Module)

FORMAT_VERSION = 2
"""2 adds optional settings to 1: the encoder, and two of the tokeniser's. Both are read alike."""
_SETTINGS, _VOCABULARY, _CARD = "settings.json", "vocabulary.json", "card.json"
_WEIGHTS = "weights.safetensors"


@dataclass(frozen=True, slots=True)
class StoredPart:
    """What a part folder holds."""

    settings: Mapping[str, Any]
    vocabulary: Mapping[str, Any]
    weights: dict[str, Tensor]
    card: Mapping[str, Any]


def find_part(model: Path, name: str) -> Path | None:
    """Return the folder of a part, or None. A save that was killed half-way left it set aside."""
    return next((path for path in (model / name, _set_aside(model, name)) if path.is_dir()), None)


def save_part(model: Path, name: str, part: StoredPart) -> None:
    """Write a part beside the old one, and swap them once it is completely on disk."""
    files = {
        _VOCABULARY: _to_json(part.vocabulary, indent=None),
        _WEIGHTS: safetensors.torch.save(
            {k: v.contiguous().cpu() for k, v in part.weights.items()}
        ),
    }
    checksums = {file: _checksum(file, data) for file, data in files.items()}
    files[_SETTINGS] = _to_json({"format": FORMAT_VERSION, **part.settings, "sha256": checksums})
    files[_CARD] = _to_json(part.card)

    final, draft, old = model / name, model / f".{name}.partial", _set_aside(model, name)
    with writing(final):
        try:
            draft.mkdir(parents=True, exist_ok=True)
            for file, data in files.items():
                with replacing(draft / file) as stream:
                    stream.write(data)
            if final.exists():
                shutil.rmtree(old, ignore_errors=True)
                final.rename(old)
            draft.rename(final)
            shutil.rmtree(old, ignore_errors=True)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def load_part(folder: Path) -> StoredPart:
    """Read a part, checking its format version and checksums."""
    settings = read_settings(folder)
    files = {}
    for file in (_VOCABULARY, _WEIGHTS):
        with reading(folder / file):
            files[file] = (folder / file).read_bytes()
            if _checksum(file, files[file]) != settings["sha256"][file]:
                raise ValueError("it has changed since it was saved")
    vocabulary, weights = json.loads(files[_VOCABULARY]), safetensors.torch.load(files[_WEIGHTS])
    return StoredPart(settings, vocabulary, weights, read_card(folder))


def load_network(
    folder: Path, device: torch.device, build: Callable[[StoredPart], Network]
) -> Network:
    """Load a part, ready for inference. `build` makes a network into which its weights fit."""
    part = load_part(folder)
    # Building a network draws initial weights, which must not disturb the caller's seed.
    with reading(folder), torch.random.fork_rng(devices=[]):
        network = build(part)
        network.load_state_dict(part.weights)
    return network.to(device).eval().requires_grad_(False)


def copy_part(folder: Path, model: Path, name: str) -> None:
    """Give a model a copy of another's part."""
    save_part(model, name, load_part(folder))


def read_settings(folder: Path) -> dict[str, Any]:
    with reading(folder / _SETTINGS):
        settings: dict[str, Any] = json.loads((folder / _SETTINGS).read_bytes())
        check_format(folder, settings["format"])
        if not {_VOCABULARY, _WEIGHTS} <= set(settings["sha256"]):
            raise ValueError("a checksum is missing")
    return settings


def read_card(folder: Path) -> dict[str, Any]:
    if not (folder / _CARD).exists():
        return {}
    with reading(folder / _CARD):
        return {**json.loads((folder / _CARD).read_bytes())}


def update_card(folder: Path, entries: Mapping[str, Any]) -> None:
    """Add entries to a part's card."""
    card = _to_json({**read_card(folder), **entries})
    with replacing(folder / _CARD) as stream:
        stream.write(card)


def fingerprint(folder: Path) -> str:
    """Return a short name for a part's exact weights."""
    return str(read_settings(folder)["sha256"][_WEIGHTS])[:16]


def check_format(path: Path, version: int) -> None:
    """Refuse what a later release wrote."""
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{path}: saved by a newer treewise (format {version}; this one reads up to "
            f"{FORMAT_VERSION})\nhint: upgrade treewise"
        )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever a damaged file provokes into one message that names it."""
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        if isinstance(error, KeyError):
            cause = f"{error} is missing"
        else:
            cause = getattr(error, "strerror", None) or str(error).split("\n")[0].rstrip(":")
        raise ModelError(
            f"{path}: damaged: {cause}\nhint: restore it from a copy, or train it again"
        ) from None


def _set_aside(model: Path, name: str) -> Path:
    return model / f".{name}.old"


def _checksum(file: str, data: bytes) -> str:
    # Git on Windows may give a text file CR LF, which changes nothing that it says.
    return hashlib.sha256(data.rstrip() if file.endswith(".json") else data).hexdigest()


def _to_json(content: Mapping[str, Any], indent: int | None = 2) -> bytes:
    text = json.dumps(content, ensure_ascii=False, indent=indent) + "\n"
    return text.encode("utf-8", "backslashreplace")
