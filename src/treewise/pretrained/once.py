"""Running a transformer only once over each text."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Lock
from typing import Any, TypeVar

Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")

notes: ContextVar[dict[object, Any] | None] = ContextVar("notes", default=None)
"""Inside `reading_once`, what backbones have found, by their weights and the text."""

_KEPT = 16  # windows, of up to 15 MB each
_kept: dict[tuple[Hashable, Hashable], Future[Any]] = {}
_lock = Lock()


@contextmanager
def reading_once() -> Iterator[None]:
    """Let a transformer that is both a backbone and a model of its own use the former's work."""
    token = notes.set({})
    try:
        yield
    finally:
        notes.reset(token)


def read_or_recall(
    reader: Hashable,
    windows: Sequence[Key],
    read: Callable[[list[Key]], list[Result]],
    keep: Collection[Key],
) -> dict[Key, Result]:
    """Return what `read` gives for each window.

    Those in `keep` also hold sentences of another batch or thread. Whichever comes first reads
    them, and the latest few are kept for the other.
    """
    with _lock:
        theirs = {own: _kept[reader, own] for own in windows if (reader, own) in _kept}
        promised = {own: Future[Result]() for own in keep if own not in theirs}
        _kept.update(((reader, own), future) for own, future in promised.items())
        for oldest in [*_kept][:-_KEPT]:
            del _kept[oldest]
    unread = [own for own in windows if own not in theirs]
    try:
        found = dict(zip(unread, read(unread), strict=True))
    except BaseException as error:
        with _lock:
            for own, future in promised.items():
                _kept.pop((reader, own), None)
                future.set_exception(error)
        raise
    for own, future in promised.items():
        future.set_result(found[own])
    return found | {own: future.result() for own, future in theirs.items()}
