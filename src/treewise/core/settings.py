"""Checks for the frozen dataclasses that hold settings."""

import difflib
import math
import types
from collections.abc import Mapping
from dataclasses import MISSING, fields
from numbers import Integral, Real
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from treewise.core.errors import ConfigError

Settings = TypeVar("Settings")

_KIND_NAMES = {int: "a whole number", float: "a number", str: "text", bool: "true or false"}


def from_mapping(kind: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Build a settings dataclass from JSON or TOML, refusing unknown and missing keys."""
    known = {field.name: field for field in fields(kind)}  # type: ignore[arg-type]
    for key in values:
        if key not in known:
            close = difflib.get_close_matches(key, known, n=1)
            advice = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
            raise ConfigError(f"unknown setting {key!r}; {advice}")
    for name, field in known.items():
        if name not in values and field.default is MISSING:
            raise ConfigError(f"the setting {name} is missing")
    return kind(**values)


def check_types(settings: object) -> None:
    """Refuse any field of a dataclass whose value does not fit its annotation."""
    for name, hint in get_type_hints(type(settings)).items():
        check_choice(name, getattr(settings, name), hint)


def check_range(name: str, value: float | None, low: float, high: float = math.inf) -> None:
    """Refuse a value outside `low` to `high`, both included. None stands for a default."""
    if value is not None and not (low <= value <= high and math.isfinite(value)):
        wanted = f"{low} or more" if high == math.inf else f"{low} to {high}"
        raise ConfigError(f"{name} is {value}; choose {wanted}")


def check_count(name: str, value: int | None, low: int, high: float = math.inf) -> None:
    """Refuse what `check_range` does, and any value that is not a whole number."""
    check_kind(name, value, int)
    check_range(name, value, low, high)


def check_positive(name: str, value: float | None) -> None:
    """Refuse a value that is not a finite number above zero. None stands for a default."""
    if value is not None and not 0 < value < math.inf:
        raise ConfigError(f"{name} is {value}; choose a number above 0")


def check_choice(name: str, value: object, choices: Any) -> None:
    """Refuse a value that does not fit the type `choices`, such as a `Literal`."""
    if not _fits(value, choices):
        raise ConfigError(f"{name} is {value!r}; it must be {_describe(choices)}")


def check_kind(name: str, value: object, kind: type) -> None:
    """Refuse an argument of another type. None stands for a default."""
    if value is not None:
        check_choice(name, value, kind)


def _fits(value: object, hint: Any) -> bool:
    if get_origin(hint) is Literal:
        return value in get_args(hint)
    if get_origin(hint) in (Union, types.UnionType):
        return any(_fits(value, option) for option in get_args(hint))
    if isinstance(value, bool):
        return hint is bool
    return isinstance(value, {float: Real, int: Integral}.get(hint, hint))


def _describe(hint: Any) -> str:
    if get_origin(hint) is Literal:
        return "one of " + ", ".join(get_args(hint))
    if get_args(hint):
        return " or ".join(_describe(kind) for kind in get_args(hint) if kind is not type(None))
    return _KIND_NAMES.get(hint, f"a {hint.__name__}")
