"""The files of a part folder that need no torch: its settings and its card.

The settings hold all that decides a part's behaviour, with a checksum of themselves and of the
vocabulary and weights. The card only describes the part, and may be edited or deleted.
"""

import hashlib
import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from treewise.core.files import replacing
from treewise.store import migrations
from treewise.store.errors import reporting_damage

log = logging.getLogger("treewise")

SETTINGS, VOCABULARY, CARD = "settings.json", "vocabulary.json", "card.json"
WEIGHTS = "weights.safetensors"
_LOCATIONS = ("encoder", "backbone")
"""Settings that users may edit, when the folder that one names has moved."""


def read_settings(folder: Path) -> dict[str, Any]:
    """Return a part's settings, brought up to date."""
    with reporting_damage(folder / SETTINGS):
        settings: dict[str, Any] = json.loads((folder / SETTINGS).read_bytes())
        migrations.check_format(folder, settings["format"])
        if not {VOCABULARY, WEIGHTS} <= set(settings["sha256"]):
            raise ValueError("a checksum is missing")
        if not migrations.self_contained(settings):
            with reporting_damage(folder / CARD):
                settings |= migrations.settings_in_card(read_card(folder, warn=False))
        elif settings["sha256"][SETTINGS] != _settings_checksum(settings):
            raise ValueError("it has changed since it was saved")
        return migrations.upgrade_settings(settings)


def settings_bytes(settings: Mapping[str, Any]) -> bytes:
    """Return the settings file in today's format. `settings` has the other files' checksums."""
    complete: dict[str, Any] = {"format": None, **settings}  # so that the format comes first
    complete["format"] = migrations.FORMAT_VERSION
    complete["sha256"] = complete["sha256"] | {SETTINGS: _settings_checksum(complete)}
    return json_bytes(complete)


def update_settings(folder: Path, entries: Mapping[str, Any]) -> None:
    """Add entries to a part's settings. Its fingerprint stays the same."""
    data = settings_bytes({**read_settings(folder), **entries})
    with replacing(folder / SETTINGS) as stream:
        stream.write(data)


def _settings_checksum(settings: Mapping[str, Any]) -> str:
    fixed = {key: value for key, value in settings.items() if key != "sha256"}
    fixed["architecture"] = {k: v for k, v in fixed["architecture"].items() if k not in _LOCATIONS}
    return hashlib.sha256(json.dumps(fixed, sort_keys=True).encode()).hexdigest()


def fingerprint(settings: Mapping[str, Any]) -> str:
    """Return a short name for the exact weights that these settings were saved with."""
    return str(settings["sha256"][WEIGHTS])[:16]


def find_part(model: Path, name: str) -> Path | None:
    """Return the folder of a part, or None. It may be set aside, if a save was killed."""
    return next((path for path in (model / name, set_aside(model, name)) if path.is_dir()), None)


def read_card(folder: Path, warn: bool = True) -> dict[str, Any]:
    """Return a part's card. Users may edit or delete it, so a bad one counts as empty."""
    try:
        return {**json.loads((folder / CARD).read_bytes())}
    except (OSError, ValueError, TypeError, RecursionError) as error:
        if warn and not isinstance(error, FileNotFoundError):
            log.warning("%s is ignored, as it cannot be read: %s", folder / CARD, error)
        return {}


def update_card(folder: Path, entries: Mapping[str, Any]) -> None:
    """Add entries to a part's card."""
    card = json_bytes({**read_card(folder), **entries})
    with replacing(folder / CARD) as stream:
        stream.write(card)


def set_aside(model: Path, name: str) -> Path:
    return model / f".{name}.old"


def checksum(file: str, data: bytes) -> str:
    # Git on Windows may give a text file CR LF, which changes nothing that it says.
    return hashlib.sha256(data.rstrip() if file.endswith(".json") else data).hexdigest()


def json_bytes(content: Mapping[str, Any], indent: int | None = 2) -> bytes:
    separators = None if indent else (",", ":")
    text = json.dumps(content, ensure_ascii=False, indent=indent, separators=separators) + "\n"
    return text.encode("utf-8", "backslashreplace")
