"""The stored format's version, and how parts and checkpoints of earlier ones are brought up to it.

Format 2 added optional settings. Format 3 added transition systems, moved what decides a part's
behaviour from its card to its settings, and gave the settings a checksum. Format 4 added the
look-ahead head, adapters, standalone encoders and the Muon optimiser, and keeps token ends as rows.

A part that is copied or tuned is saved under today's number with its other files unchanged, so
most steps here look at what is stored and not at the number.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from treewise.core.errors import ModelError
from treewise.text.conventions import Conventions

FORMAT_VERSION = 4


def check_format(path: Path, version: int) -> None:
    """Refuse what a later release wrote."""
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{path}: saved by a newer treewise (format {version}; this one reads up to "
            f"{FORMAT_VERSION})\nhint: upgrade treewise"
        )


def self_contained(settings: Mapping[str, Any]) -> bool:
    """Return whether settings have a checksum of their own, and need nothing from the card."""
    return bool(settings["format"] >= 3)


def settings_in_card(card: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings that formats 1 and 2 kept in the card."""
    trained_with = card.get("settings", {})
    found = {
        key: trained_with[key] for key in ("preset", "keep_function_tags") if key in trained_with
    }
    if tuned := card.get("reranking"):
        found["reranking"] = {key: tuned[key] for key in ("parts", "parser_weight")}
    return found


def lost_its_card(settings: Mapping[str, Any], card: Mapping[str, Any]) -> bool:
    """Return whether a part needs a card that is gone, and with it any tuned reranking weight."""
    return not self_contained(settings) and "settings" not in card


def upgrade_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Bring a part's settings up to date, in place. `format` still says how they were stored."""
    if "generative" in settings["architecture"]:  # an RNNG
        settings["architecture"].setdefault("transitions", "top-down")
    if tuned := settings.get("reranking"):  # tuning once chose 0, which drops the greedy tree
        tuned["parser_weight"] = max(float(tuned["parser_weight"]), 0.1)
    return settings


def upgrade_word(word: str, conventions: Conventions) -> str:
    """Return a stored word as it is looked up. Formats 1 and 2 folded fewer characters."""
    return word if word.isascii() else conventions.form(word)


def upgrade_token_ends(saved: list[Any] | dict[str, list[int]]) -> list[Any]:
    """Return a backbone's counts of token ends as rows. Older parts have a mapping."""
    if isinstance(saved, list):
        return saved
    return [[*name.rsplit(" ", 1), counts] for name, counts in saved.items()]


def upgrade_checkpoint(header: dict[str, Any]) -> dict[str, Any]:
    """Bring a checkpoint's header up to date, in place."""
    header["identity"].setdefault("the part that --from names", "none")
    header["identity"].setdefault("look_ahead", False)
    header["identity"].setdefault("standalone", False)
    header["identity"].setdefault("optimizer", "adamw")
    if header["format"] < 3:
        header["identity"]["transitions"] = "top-down"
    return header
