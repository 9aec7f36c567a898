"""Progress on standard error: a bar in a terminal, and an occasional line in a log."""

import sys
import time
from contextlib import suppress
from typing import Self, TextIO

from treewise.core.controls import for_terminal

_SECONDS_BETWEEN_LINES = 30


def clock(seconds: float) -> str:
    """Write a duration as m:ss or h:mm:ss."""
    hours, rest = divmod(round(seconds), 3600)
    return f"{hours}:{rest // 60:02}:{rest % 60:02}" if hours else f"{rest // 60}:{rest % 60:02}"


def say(message: str, quiet: bool) -> None:
    """Print a message. If standard error is closed or full, the work goes on without it."""
    if not quiet and sys.stderr is not None:
        with suppress(OSError, ValueError):
            print(for_terminal(message), file=sys.stderr, flush=True)


def is_terminal(stream: TextIO | None) -> bool:
    """Return whether a standard stream, which may be closed or missing, is a terminal."""
    return stream is not None and not stream.closed and stream.isatty()


class Progress:
    """Shows how much of a job is done, and the time left."""

    def __init__(self, title: str, quiet: bool) -> None:
        self._title, self._quiet = title, quiet
        self._began = self._last_line = time.monotonic()
        self._bar = None
        if not quiet and is_terminal(sys.stderr):
            from rich.console import Console
            from rich.progress import BarColumn, TextColumn
            from rich.progress import Progress as Bar

            columns = (TextColumn(title), BarColumn(20), TextColumn("{task.description}"))
            console = Console(stderr=True)
            self._bar = Bar(*columns, console=console, transient=True, redirect_stdout=False)
            self._task = self._bar.add_task("", total=1)

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    @property
    def elapsed(self) -> float:
        """Seconds since the start."""
        return time.monotonic() - self._began

    def update(self, fraction: float, detail: str = "", elapsed: float | None = None) -> None:
        """Report that `fraction` is done after `elapsed` seconds, by default since the start."""
        elapsed = self.elapsed if elapsed is None else elapsed
        left = clock(elapsed * max(0, 1 - fraction) / fraction) if fraction else "?"
        text = f"{min(fraction, 1):.0%}, {left} left" + (f", {detail}" if detail else "")
        self._show(text, fraction)

    def count(self, sentences: int) -> None:
        """Report how many sentences are done, of a stream whose length is unknown."""
        self._show(f"{sentences:,} sentence{'s' * (sentences != 1)} in {clock(self.elapsed)}", 0)

    def _show(self, text: str, fraction: float) -> None:
        if self._bar:
            self._bar.update(self._task, completed=fraction, description=text)
        elif (now := time.monotonic()) - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = now
            say(f"{self._title}: {text}", self._quiet)
