"""Downloading a Hugging Face model on a thread of its own, while other models are in use.

Opening a model changes torch's global state, so it cannot be done beside other work. This only
fills the cache, from which `hub` then opens the model.
"""

import logging
from concurrent.futures import CancelledError, Future
from importlib.util import find_spec
from inspect import signature
from threading import Event, Thread, current_thread
from typing import Any

from treewise.pretrained.hub import NotDownloadedError

log = logging.getLogger("treewise")

_WEIGHTS = "model.safetensors"
_SMALL_FILES = (
    "config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json",
    "vocab.json", "vocab.txt", "merges.txt",
)  # fmt: skip
"""Enough for the bundled models' transformers. Opening a model fetches whatever else it has."""
_STOP_SECONDS = 2  # a stalled connection is not waited for


def needs_download(name: str, revision: str | None) -> bool:
    """Return whether the cache lacks a hub model's weights. False without transformers."""
    if not find_spec("transformers"):  # opening the model will say how to install it
        return False
    from huggingface_hub import try_to_load_from_cache

    return try_to_load_from_cache(name, _WEIGHTS, revision=revision) is None


class Download:
    """One model's download, which begins at once."""

    def __init__(self, name: str, revision: str | None) -> None:
        self.name, self._revision = name, revision
        self.finished = Future[None]()
        """It fails with `NotDownloadedError`."""
        self._bars: list[Any] = []
        self._stopping = Event()
        self._thread = Thread(target=self._run, name="treewise-download", daemon=True)
        self._thread.start()

    def progress(self) -> tuple[int, int | None]:
        """Return how many bytes of the weights have come, and their size once it is known."""
        size = self._bars[0].total if self._bars else None
        return (min(size, max(bar.n for bar in self._bars)), size) if size else (0, None)

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(_STOP_SECONDS)

    def _run(self) -> None:
        log.warning("downloading %s to Hugging Face's cache, once", self.name)
        try:
            self._fetch()
        except Exception as error:  # each library beneath has its own kinds
            cause = str(error.__cause__ or error).strip().split("\n")[0]
            problem = f"{self.name} could not be downloaded ({cause})"
            self.finished.set_exception(NotDownloadedError(problem))
        else:
            self.finished.set_result(None)

    def _fetch(self) -> None:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

        def fetch(file: str, bars: list[Any]) -> None:
            options: dict[str, Any] = {}
            if "tqdm_class" in signature(hf_hub_download).parameters:  # older ones show no bytes
                options["tqdm_class"] = self._counting_bar(bars)
            try:
                hf_hub_download(self.name, file, revision=self._revision, **options)
            except LocalEntryNotFoundError:  # the hub is out of reach
                raise
            except EntryNotFoundError:  # this model has no such file
                pass

        for file in _SMALL_FILES:
            fetch(file, [])
        fetch(_WEIGHTS, self._bars)  # last, so that cached weights mean a finished download

    def _counting_bar(self, bars: list[Any]) -> type:
        """Return a progress bar that draws nothing, and adds itself to `bars`."""
        from huggingface_hub.utils.tqdm import tqdm

        thread, stopping = self._thread, self._stopping

        class CountingBar(tqdm):
            def __init__(self, **options: Any) -> None:
                super().__init__(**options | {"disable": True})  # type: ignore[no-untyped-call]
                bars.append(self)

            def update(self, n: float = 1) -> None:
                if stopping.is_set() and current_thread() is thread:
                    raise CancelledError  # the hub's library then deletes the partial file
                self.n += n

        return CountingBar
