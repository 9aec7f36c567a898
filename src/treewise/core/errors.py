"""Errors that the user can fix. Any other exception is a bug in treewise."""

from copy import copy


class TreewiseError(Exception):
    """The base of every error that the user can fix. Its message says what to do.

    Any other exception is a bug in treewise.
    """


class ConfigError(TreewiseError, ValueError):
    """An option or setting that cannot be used.

    This includes an option that would have no effect, such as `beam` in greedy parsing. `seed`
    is accepted even where nothing is random.
    """


class ModelError(TreewiseError):
    """A model folder or checkpoint that is missing, damaged or unsuitable."""


class WriteError(TreewiseError):
    """An output that cannot be written, as on a full disk."""


class InputError(TreewiseError):
    """Input that cannot be read as written.

    `source` names the file. `line` counts from 1, and is None if the whole file is at fault.
    """

    def __init__(self, source: str, line: int | None, problem: str, hint: str = "") -> None:
        super().__init__(source, line, problem, hint)
        self.source, self.line, self.problem, self.hint = source, line, problem, hint

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}:{self.line}"
        return f"{place}: {self.problem}" + (f"\nhint: {self.hint}" if self.hint else "")


class EncodingError(InputError):
    """A file that is not text in the encoding with which it was read."""

    def asking_for_utf8(self) -> InputError:
        """Return the error for a file to which --encoding does not apply."""
        return InputError(self.source, self.line, self.problem, "save it as UTF-8")


def with_hint(error: InputError, hint: str) -> InputError:
    """Return an error of the same type and fields, with another hint."""
    other = copy(error)
    other.hint, other.args = hint, (error.source, error.line, error.problem, hint)
    return other


def quoted(text: str, limit: int = 40) -> str:
    """Return a user's text as it should stand in a message: short, with controls escaped."""
    return repr(text if len(text) <= limit else text[:limit] + "...")
