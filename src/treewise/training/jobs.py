"""What a kind of part is asked to train, and what it hands to the driver."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

from treewise.training.checkpoint import Position, checkpoint_path
from treewise.training.origin import Origin
from treewise.training.settings import Hyperparameters, RunSettings
from treewise.training.steps import Task


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """The arguments that every training command has."""

    output: Path
    parts: Sequence[str]
    flags: Mapping[str, Any] = field(default_factory=dict)
    """The settings given directly."""
    tables: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Those of a TOML file: its top level under '', and each part's table under its name."""
    origins: Mapping[str, Origin] = field(default_factory=dict)
    """What each part goes on from; empty when training from scratch."""
    resume: bool = False
    encoding: str | None = None
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    quiet: bool = False

    def chosen(self, part: str = "") -> dict[str, Any]:
        """Return a part's settings: the flags, over its table, over the top level."""
        return {**self.tables.get("", {}), **self.tables.get(part, {}), **self.flags}

    def without(self, names: Sequence[str]) -> "Request":
        """Return this request with some settings unset, wherever they were given."""

        def rest(settings: Mapping[str, Any]) -> dict[str, Any]:
            return {name: value for name, value in settings.items() if name not in names}

        tables = {part: rest(table) for part, table in self.tables.items()}
        return replace(self, flags=rest(self.flags), tables=tables)

    def origin(self, job: "Job") -> Origin | None:
        """Return what a job goes on from."""
        return self.origins.get(job.part, job.default_origin)

    def checkpoint(self, part: str) -> Path | None:
        """Return the checkpoint from which a part will resume, if it will."""
        path = checkpoint_path(self.output, part)
        return path if self.resume and path.exists() else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    """One part to train."""

    part: str
    settings: RunSettings
    """What the user set. A resumed run keeps its epochs and minutes, unless these name others."""
    hyperparameters: Hyperparameters
    identity: Mapping[str, Any]
    """What a resumed run must have in common with its checkpoint."""
    build: Callable[[Position | None], Task]
    """Makes the task, whose network has `to_part`. It is given the position of a resumed run."""
    data: Mapping[str, Any]
    """What the card says of the training and dev data."""
    described: Mapping[str, Any] = field(default_factory=dict)
    """Settings to list in the card, besides the hyperparameters."""
    behaviour: Mapping[str, Any] = field(default_factory=dict)
    """Settings to store with the architecture, because they affect how the part is used."""
    ignored: Mapping[str, str] = field(default_factory=dict)
    """The settings that have no effect on this part, each with the reason."""
    default_origin: Origin | None = None
    """What the part goes on from though the request names nothing."""
    afterwards: Callable[[], None] = lambda: None
    """Called in the main process, once every job is done."""
