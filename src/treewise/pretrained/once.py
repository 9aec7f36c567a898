"""Running a transformer once, where it is both a backbone and a model of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

notes: ContextVar[dict[object, Any] | None] = ContextVar("notes", default=None)
"""Inside `reading_once`, what backbones have found, by their weights and the text."""


@contextmanager
def reading_once() -> Iterator[None]:
    token = notes.set({})
    try:
        yield
    finally:
        notes.reset(token)
