"""treewise info"""

from typing import Any

from treewise.cli.output import aligned, choose_format, open_output, to_json
from treewise.cli.shared import DEFAULT_FILES, REPORT_FORMATS, Files, ReportFormat, Runner

_FIRST = ("scores", "limits", "terms")
_LISTED = ("texts", "credits")  # an entry a line
_LONGEST_LIST = 80


def info(
    model: str | None = None, *, format: ReportFormat | None = None, files: Files = DEFAULT_FILES
) -> None:
    """Describe a model: its scores, limits, architecture and training data.

    ```shell
    treewise info en
    ```

    Args:
        model: A bundled model or a model folder (en by default).
        format: json also has the score after every epoch, and the full list of training texts.
    """
    format = choose_format(format, files.output, REPORT_FORMATS)
    with open_output(files.output) as emit:
        loaded = Runner(model=model).load()
        parts = loaded.info()
        if format == "json":
            emit([to_json(parts)])
            return
        emit([str(loaded.path)])
        for name, part in parts.items():
            keys = [key for key in (*_FIRST, *part) if key in part and key != "history"]
            shown = {key: _flat(part[key]) for key in keys if key not in _LISTED}
            emit(["", f"{name}/", *("  " + line for line in aligned(shown))])
            for key in (key for key in keys if key in _LISTED):
                emit([f"  {key}", *("    " + line for line in _entries(part[key]))])


def _entries(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{key}: {_flat(item)}" for key, item in value.items()]
    return [*map(_flat, value if isinstance(value, list) else [value])]


def _flat(value: Any, nested: bool = False) -> str:
    if isinstance(value, dict):
        text = ", ".join(f"{key} {_flat(item, nested=True)}" for key, item in value.items())
        return f"({text})" if nested else text
    if isinstance(value, list) and len(value) > _LONGEST_LIST:
        return f"{len(value):,} entries, listed by --format json"
    if isinstance(value, list):
        return ("; " if any(" " in str(item) for item in value) else " ").join(map(str, value))
    return str(value)
