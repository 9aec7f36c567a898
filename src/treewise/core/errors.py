"""Errors that are the user's to mend. Any other exception is a bug in treewise."""


class TreewiseError(Exception):
    """A problem with input, settings or a model; its text says what to do."""


class ConfigError(TreewiseError, ValueError):
    """An option or setting that cannot be used."""


class ModelError(TreewiseError):
    """A model folder or checkpoint that is missing, damaged or unsuitable."""


class WriteError(TreewiseError):
    """An output that cannot be written, as on a full disk."""


class InputError(TreewiseError):
    """A file that cannot be read as written. `line` counts from 1, and is None for a whole file."""

    def __init__(self, source: str, line: int | None, problem: str, hint: str = "") -> None:
        super().__init__(source, line, problem, hint)
        self.source, self.line, self.problem, self.hint = source, line, problem, hint

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}:{self.line}"
        return f"{place}: {self.problem}" + (f"\nhint: {self.hint}" if self.hint else "")


def quoted(text: str, limit: int = 40) -> str:
    """Return a user's text as it should stand in a message: short, with controls escaped."""
    return repr(text if len(text) <= limit else text[:limit] + "...")
