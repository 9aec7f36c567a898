"""Limits on input, each settable through an environment variable."""

import os
from dataclasses import dataclass

from treewise.core.errors import ConfigError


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


SENTENCE_TOKENS = Limit("TREEWISE_MAX_TOKENS", 1_000)
CHART_TOKENS = Limit("TREEWISE_MAX_CHART", 150)
TREE_DEPTH = Limit("TREEWISE_MAX_DEPTH", 10_000)
LINE_LENGTH = Limit("TREEWISE_MAX_LINE", 10_000_000)
