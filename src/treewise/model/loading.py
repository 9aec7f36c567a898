"""Finding and opening the model that a name stands for."""

import os
import re
from pathlib import Path

from treewise.backend.runtime import find_device
from treewise.core.errors import ModelError
from treewise.core.files import PathLike
from treewise.model.plain import PLAIN_PREFIX, PlainModel
from treewise.model.trained import Model
from treewise.parts import BUNDLED, PARTS
from treewise.store.folders import find_part


def load(
    model: PathLike | None = None, *, parser: PathLike | None = None, device: str = "cpu"
) -> Model:
    """Open a model. By default it is "en", the bundled English one.

    Args:
        model: A model folder, or a bundled model: "en", "en-large", "en-large-top-down", "zh" or
            "zh-large". Or "hf:NAME" for a causal Hugging Face model, by name or folder, which
            gives word probabilities but no trees; "hf:NAME@REVISION" takes a branch, tag or
            commit. A bundled name always means the bundled model; for a folder of that name,
            write "./en" or give a `Path`.
        parser: Another model, whose parser is used in place of this one's.
        device: The torch device to run on. Only "cpu" is tested.
    """
    model = "en" if model is None else model
    kind = PlainModel if os.fspath(model).startswith(PLAIN_PREFIX) else Model
    path = Path(model) if kind is PlainModel else _locate(model)
    return kind(path, None if parser is None else _locate(parser), find_device(device), load)


def _locate(model: PathLike) -> Path:
    name, bundled = os.fspath(model), sorted(path.name for path in BUNDLED.glob("*/"))
    if model in bundled:  # never true of a `Path`
        return BUNDLED / name
    folder = Path(name)
    if any(find_part(folder, part) for part in PARTS):
        # Path("./en") prints as en, which would name the bundled model.
        return folder.absolute() if str(folder) in bundled else folder
    if not os.path.exists(name):
        hint = f"\nhint: for a Hugging Face model, write {PLAIN_PREFIX}{name}"
        hint = hint if re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) else ""
        raise ModelError(f"{name}: no such model folder (bundled: {', '.join(bundled)}){hint}")
    is_part = (Path(name) / "settings.json").exists()
    hint = "name the folder above it" if is_part else "`treewise train rnng` makes one"
    raise ModelError(f"{name}: not a model: it has no part such as parser/ or lm/\nhint: {hint}")
