"""Limits on input, each settable through an environment variable."""

import os
from dataclasses import dataclass

from treewise.core.errors import ConfigError, InputError


@dataclass(frozen=True, slots=True)
class Limit:
    """A default, and the environment variable that replaces it."""

    variable: str
    default: int

    @property
    def value(self) -> int:
        text = os.environ.get(self.variable, str(self.default))
        if not text.isdecimal() or int(text) < 1:
            raise ConfigError(f"{self.variable} is {text!r}; set it to a whole number above 0")
        return int(text)

    @property
    def hint(self) -> str:
        return f"set {self.variable} to raise the limit"

    def error(self, source: str, line: int | None, problem: str, advice: str = "") -> InputError:
        """Return the error for input past this limit, whose value takes the {} in `problem`."""
        hint = f"{advice}, or {self.hint}" if advice else self.hint
        return InputError(source, line, problem.format(f"{self.value:,}"), hint)


SENTENCE_TOKENS = Limit("TREEWISE_MAX_TOKENS", 1_000)
CHART_TOKENS = Limit("TREEWISE_MAX_CHART", 150)
TREE_DEPTH = Limit("TREEWISE_MAX_DEPTH", 10_000)
LINE_LENGTH = Limit("TREEWISE_MAX_LINE", 10_000_000)
"""Also of what could be written on one line: a tree, a paragraph or a JSON file."""
FILE_LENGTH = Limit("TREEWISE_MAX_FILE", 200_000_000)
"""Of a file that is held whole, such as a table, once it is unpacked."""
FILE_ROWS = Limit("TREEWISE_MAX_ROWS", 5_000_000)
TABLE_CELLS = Limit("TREEWISE_MAX_CELLS", 20_000_000)
SETTINGS_LENGTH = Limit("TREEWISE_MAX_SETTINGS", 100_000)
FORMULA_LENGTH = Limit("TREEWISE_MAX_FORMULA", 100_000)
VECTOR_SIZE = Limit("TREEWISE_MAX_VECTOR", 10_000)
