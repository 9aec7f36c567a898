"""The format that a file's name promises."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from treewise.core.errors import ConfigError
from treewise.core.files import PathLike

Format = TypeVar("Format", bound=str)

_ENDINGS = {
    "json": (".json", ".jsonl", ".ndjson"),
    "xlsx": (".xlsx", ".xlsm"),
    "latex": (".tex",),
    **dict.fromkeys(("ptb", "brackets"), (".mrg", ".ptb", ".psd")),
    **{name: (f".{name}",) for name in ("csv", "tsv", "npy", "svg", "png", "pdf")},
}
_NEVER_WRITTEN = (
    ".conll", ".conllu", ".conllx", ".xml", ".html", ".htm", ".yaml", ".yml", ".toml",
    ".xls", ".xlsb", ".xltx", ".xltm", ".ods", ".doc", ".docx", ".odt", ".rtf", ".pptx",
    ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".webp", ".eps", ".ps",
    ".zip", ".bz2", ".xz", ".zst", ".7z", ".tar", ".tgz",
    ".parquet", ".feather", ".arrow", ".h5", ".sqlite", ".db", ".pkl", ".pickle", ".npz", ".pt",
    ".safetensors", ".spacy", ".rds", ".rda", ".rdata", ".sav", ".dta", ".mat",
)  # fmt: skip


def ending(path: PathLike | None) -> str:
    """Return the ending that names a file's format: .json for out.JSON.gz."""
    return Path(str(path or "").lower().removesuffix(".gz")).suffix


def formats_for(path: PathLike | None, offered: Sequence[Format]) -> list[Format]:
    """Return the offered formats that fit a file's name, and refuse the name if none does.

    Any format fits an ending that promises none, such as .txt.
    """
    suffix = ending(path)
    promised = [name for name, endings in _ENDINGS.items() if suffix in endings]
    if not promised and suffix not in _NEVER_WRITTEN:
        return list(offered)
    if fitting := [name for name in offered if name in promised]:
        return fitting
    choices = dict.fromkeys(_ENDINGS.get(name, (".txt",))[0] for name in offered)
    raise ConfigError(
        f"{path}: cannot write {suffix} for these results\n"
        f"hint: end the name in {' or '.join(choices)}; add .gz to compress it"
    )
