"""Checkpoints: weights, optimiser and position in one safetensors file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import safe_open

from treewise.core.errors import ConfigError
from treewise.core.files import replacing, writing
from treewise.store.errors import reporting_damage
from treewise.store.migrations import FORMAT_VERSION, check_format, upgrade_checkpoint
from treewise.store.parts import load_weights, tensor_bytes

ORIGIN, NO_ORIGIN = "the part that --from names", "none"
"""In an identity: the key of the starting part's fingerprint, and its value from scratch."""


@dataclass(slots=True, kw_only=True)
class Position:
    """How far a run has come, and where it is to end."""

    epochs: int
    minutes: float | None
    examples: int | None = None
    """How many there are to train on."""
    epoch: int = 0
    batch: int = 0
    """Batches done in this epoch."""
    seconds: float = 0.0
    best: float | None = None
    """The best dev merit so far."""
    finished: bool = False
    history: list[dict[str, float]] = field(default_factory=list)
    """Training loss and dev scores at each evaluation."""

    @property
    def begun(self) -> bool:
        return bool(self.epoch or self.batch)


def checkpoint_path(model: Path, part: str) -> Path:
    return model / "checkpoints" / f"{part}.safetensors"


def save_checkpoint(
    path: Path,
    network: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    position: Position,
    identity: Mapping[str, Any],
) -> None:
    """Replace the checkpoint atomically. `identity` is what a resumed run must have in common."""
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for name, parameter in network.named_parameters():
        for key, value in optimizer.state.get(parameter, {}).items():
            tensors[f"optimizer/{name}/{key}"] = value
    header = {"format": FORMAT_VERSION, "position": asdict(position), "identity": identity}
    data = tensor_bytes(tensors, {"treewise": json.dumps(header)})
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as stream:
        stream.write(data)


def _read_header(path: Path) -> tuple[Position, dict[str, Any]]:
    with reporting_damage(path), safe_open(path, "pt") as file:
        header = json.loads(file.metadata()["treewise"])
        check_format(path, header["format"])
        header = upgrade_checkpoint(header)
        return Position(**header["position"]), header["identity"]


def read_identity(path: Path) -> dict[str, Any]:
    """Return what a run must have in common with a checkpoint to resume from it."""
    return _read_header(path)[1]


def read_position(path: Path, identity: Mapping[str, Any]) -> Position:
    """Return a checkpoint's position, refusing one from a run with other data or settings."""
    position, saved = _read_header(path)
    if identity.get(ORIGIN, saved[ORIGIN]) != saved[ORIGIN]:
        identity = {ORIGIN: identity[ORIGIN]}  # other differences follow from this one
    changes = [
        f"{name} was {saved[name]} and is now {value}"
        for name, value in identity.items()
        if saved.get(name, value) != value
    ]
    if changes:
        raise ConfigError(
            f"{path}: cannot resume, as {'; '.join(changes)}\n"
            "hint: repeat the first command with --resume added, or leave it out to start again"
        )
    return position


def load_checkpoint(path: Path, network: torch.nn.Module, optimizer: torch.optim.Optimizer) -> None:
    """Restore the weights and the optimiser."""
    with reporting_damage(path):
        weights, parameters = {}, dict(network.named_parameters())
        for key, value in safetensors.torch.load(path.read_bytes()).items():
            kind, name, *moment = key.split("/")
            if kind == "network":
                weights[name] = value
            else:
                parameter = parameters[name]
                optimizer.state[parameter][moment[0]] = value.to(parameter.device, copy=True)
    load_weights(network, weights, path)
