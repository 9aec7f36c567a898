"""Writing a result as one line of JSON."""

import json
import math
from dataclasses import fields, is_dataclass
from typing import Any

from treewise.core.controls import CONTROLS
from treewise.trees.tree import Tree


def to_json(value: Any) -> str:
    """Write one line of strict JSON, with null for a number that is not finite."""
    text = json.dumps(_plain(value), ensure_ascii=False)
    return CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _plain(value: Any) -> Any:
    if isinstance(value, Tree):
        return str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    return {key: _plain(item) for key, item in value.items()} if isinstance(value, dict) else value
