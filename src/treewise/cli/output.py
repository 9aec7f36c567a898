"""Where results go: standard output, or a file that appears only once it is complete."""

import errno
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO, TextIO, cast

from treewise.cli.pipes import may_wait
from treewise.cli.rescue import keep_results
from treewise.cli.torchrun import writes
from treewise.core.controls import for_terminal
from treewise.core.errors import ConfigError, TreewiseError, WriteError
from treewise.core.files import STDIN, check_writable, replacing, writing
from treewise.core.formats import Format, ending, formats_for
from treewise.core.locks import locked
from treewise.core.progress import is_terminal
from treewise.tables.extended import ExtendedTable
from treewise.tables.json_lines import to_json as to_json

Emit = Callable[[Iterable[str]], None]
"""Writes lines, in UTF-8 with LF, and sends them on at once.

Give a finished report as one list: if that cannot be written, it is kept elsewhere.
"""
_PART_FILES = ("settings.json", "vocabulary.json", "weights.safetensors", "card.json")
_TEXT_FORMATS = ("text", "json", "csv", "tsv", "ptb", "svg", "latex")
_held: ContextVar[tuple[ExitStack, set[Path]] | None] = ContextVar("held", default=None)


@contextmanager
def holding_outputs() -> Iterator[None]:
    """Keep each file that passes `check_output` locked, until the end of the block."""
    with ExitStack() as locks:
        locks.callback(_held.reset, _held.set((locks, set())))
        yield


def choose_format(format: Format | None, output: str | None, offered: Sequence[Format]) -> Format:
    """Return the format to write, or raise `ConfigError`. Every command calls this before any work.

    It is --format, or else the one that the output's name promises, or else the first offered. A
    name is refused if it promises a format that is not offered, or another than --format.

    Args:
        format: The value of --format. Its default must be None, so that the name can decide.
        output: The value of --output.
        offered: All that the command can write, the default first, as in ("text", "json"). The
            formats with endings of their own are json, csv, tsv, xlsx, ptb or brackets (.mrg),
            latex, npy, svg, png and pdf. Any other, such as text or pretty, is plain text. For a
            user's table, offer `tables.extended.TABLE_FORMATS` and pass the result to
            `cli.tables.score_and_write`.
    """
    fitting = formats_for(output, offered)
    if format and format not in offered:
        raise ConfigError(f"these results cannot be written as --format {format}")
    if format and format not in fitting:
        hint = "leave out --format, or choose another --output"
        raise ConfigError(f"{output}: the name promises {fitting[0]}, not {format}\nhint: {hint}")
    return format or fitting[0]


def check_output(path: str | None, inputs: Iterable[str]) -> None:
    """Refuse, before any work, an output that cannot or must not be written; and lock it."""
    written = _identity(path or STDIN, sys.stdout)
    if written and any(written == _identity(name, sys.stdin) for name in inputs):
        name = "standard output" if path in (None, STDIN) else path
        raise ConfigError(f"{name} is also an input; choose another --output")
    if path in (None, STDIN):
        if sys.stdout is None or sys.stdout.closed:
            raise TreewiseError("standard output is closed\nhint: name a file with --output")
        return
    target = Path(str(path))
    if os.path.isdir(target):
        raise ConfigError(f"{path} is a folder; --output names a file")
    if not os.path.isdir(target.parent):
        raise ConfigError(f"{path}: the folder {target.parent} does not exist")
    real = Path(os.path.realpath(target))
    if real.name in _PART_FILES and all(real.with_name(name).exists() for name in _PART_FILES):
        raise ConfigError(f"{path} is part of a model; choose another --output")
    if writes():
        check_writable(target)
    if (held := _held.get()) and writes() and (written or not os.path.exists(target)):
        locks, paths = held
        if real not in paths:
            locks.enter_context(locked(real))
            paths.add(real)


def _identity(path: str, standard: TextIO) -> tuple[int, int] | None:
    """Return what all the names of a regular file share. The path - stands for `standard`."""
    try:
        found = os.stat(standard.fileno() if path == STDIN else path)
    except (AttributeError, OSError, ValueError):  # no such file, or a stream that has none
        return None
    return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None


@contextmanager
def open_output(
    path: str | None, inputs: Sequence[str] = (), *, escape: bool = True
) -> Iterator[Emit]:
    """Open the output. If the command fails, the lines that it gave are kept in a draft.

    Args:
        inputs: What the command reads. If that is a pipe, no line waits for the next.
        escape: In a terminal, spell out control characters. Lines that are coloured need False.
    """
    formats_for(path, _TEXT_FORMATS)
    check_output(path, inputs)
    if not writes():
        yield lambda lines: None
        return
    eager, latest = may_wait(inputs), list[str]()

    def emit(lines: Iterable[str]) -> None:
        latest[:] = lines if isinstance(lines, list) else []
        try:
            for line in lines:
                text = for_terminal(f"{line}\n") if escape else f"{line}\n"
                stream.write(text.encode(errors="backslashreplace"))
                if eager:
                    stream.flush()
        finally:
            stream.flush()

    try:
        with _open_stream(path) as stream:
            escape = escape and (on_screen(path) if path in (None, STDIN) else stream.isatty())
            yield emit
    except WriteError as error:
        if latest:
            data = "\n".join([*latest, ""]).encode(errors="backslashreplace")
            keep_results(error, data, path, ending(path))
        raise


@contextmanager
def _open_stream(path: str | None) -> Iterator[BinaryIO]:
    if path is None or path == STDIN:
        with writing(Path("<stdout>")), _closed_pipe_on_windows():
            yield getattr(sys.stdout, "buffer", None) or cast(BinaryIO, _Decoding(sys.stdout))
    else:
        with replacing(Path(path), keep_unfinished=True) as stream:
            yield stream


def on_screen(path: str | None) -> bool:
    """Return whether results go to a terminal, where they show their own progress."""
    return path in (None, STDIN) and is_terminal(sys.stdout)


@contextmanager
def _closed_pipe_on_windows() -> Iterator[None]:
    """Windows calls a write to a closed pipe an invalid argument."""
    try:
        yield
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL:
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
        raise


class _Decoding:
    """Lets bytes be written to a stream that takes only text, such as a notebook's."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self.flush = stream, stream.flush

    def write(self, data: bytes) -> None:
        self._stream.write(data.decode())


def aligned(entries: dict[str, Any]) -> list[str]:
    """Write names and values in two columns."""
    width = max(map(len, entries), default=0)
    return [f"{name.replace('_', ' '):<{width}}  {value}" for name, value in entries.items()]


def write_table(table: ExtendedTable, format: str, output: str | None) -> None:
    """Write a table in one of `tables.extended.TABLE_FORMATS`."""
    if output in (None, STDIN):
        with open_output(output) as emit:
            emit(table.as_text(format).split("\n")[:-1])
    elif writes():
        try:
            table.write_as(str(output), format)
        except WriteError as error:
            format = format if format in ("json", "tsv") else "csv"
            data = table.as_text(format).encode(errors="backslashreplace")
            keep_results(error, data, output, f".{format}")
            raise
