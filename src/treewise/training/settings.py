"""Settings that every part's training has, and how a user's replace the defaults."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Literal

from treewise.core.errors import ConfigError
from treewise.core.settings import check_positive, check_range, check_types

Optimizer = Literal["muon", "adamw"]


@dataclass(frozen=True, slots=True, kw_only=True)
class RunSettings:
    """Settings that every part has. One left unset takes the default for the part being trained."""

    minutes: float | None = None
    """Finish within this many minutes. The learning rate schedule is fitted to them."""
    epochs: int | None = None
    """Stop after at most this many passes over the training data."""
    seed: int | None = None
    """The random seed for initial weights, data order and dropout (0 by default)."""
    batch_size: int | None = None
    """The average number of sentences in a batch."""
    learning_rate: float | None = None
    """The peak learning rate."""
    hidden: int | None = None
    """The size of a phrase's vector, and of an RNNG's stack state."""
    dropout: float | None = None
    """The dropout rate. 0 also turns off word dropout and weight dropout."""

    def __post_init__(self) -> None:
        check_types(self)
        for name in ("epochs", "batch_size"):
            check_range(name, getattr(self, name), 1)
        check_range("hidden", self.hidden, 1, 8192)
        check_range("seed", self.seed, 0, 2**32 - 1)
        check_range("dropout", self.dropout, 0, 0.95)
        check_positive("minutes", self.minutes)
        check_positive("learning_rate", self.learning_rate)

    def chosen(self) -> dict[str, Any]:
        """Return the settings that were set."""
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True, slots=True, kw_only=True)
class Hyperparameters:
    """How a network is trained. The settings classes describe the fields that users set."""

    epochs: int = 50
    minutes: float | None = None
    seed: int = 0
    batch_size: int = 48
    learning_rate: float = 0.005
    weight_decay: float = 0.05
    dropout_ramp: int = 0
    optimizer: Optimizer = "adamw"


def distribute(values: Mapping[str, Any], *targets: Any) -> list[Any]:
    """Return copies of some dataclasses, each with the values that name its fields.

    A value that names no field of any would have no effect, and so is refused.
    """
    names = [{field.name for field in fields(target)} & values.keys() for target in targets]
    if unused := set(values).difference(*names):
        raise ConfigError(f"the setting {min(unused)} does not apply to this part")
    return [
        replace(target, **{name: values[name] for name in own})
        for target, own in zip(targets, names, strict=True)
    ]
