"""The downloads that requests are waiting for."""

from collections.abc import Iterable
from concurrent.futures import Future
from threading import Lock
from typing import Any

from treewise.pretrained.download import Download, needs_download

HubModel = tuple[str, str | None]
"""A name and a revision."""


class Downloads:
    """Requests share a download, which goes on if they leave. A failed one is begun again."""

    def __init__(self) -> None:
        self._begun: dict[HubModel, Download] = {}
        self._lock = Lock()

    def begin(self, models: Iterable[HubModel]) -> list[Future[None]]:
        """Download those models that are not cached, and return what to wait for."""
        with self._lock:
            lacking = [model for model in models if needs_download(*model)]
            for model in lacking:
                if model not in self._begun or self._begun[model].finished.done():
                    self._begun[model] = Download(*model)
            return [self._begun[model].finished for model in lacking]

    def describe(self, models: Iterable[HubModel]) -> list[dict[str, Any]]:
        """Return the progress of those models that are being downloaded."""
        begun = filter(None, map(self._begun.get, models))
        running = ((own.name, *own.progress()) for own in begun if not own.finished.done())
        return [{"name": name, "received": count, "size": size} for name, count, size in running]

    def close(self) -> None:
        with self._lock:
            for download in self._begun.values():
                download.stop()
