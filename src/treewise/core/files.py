"""Finding, decoding and safely replacing files."""

import codecs
import gzip
import hashlib
import io
import itertools
import os
import re
import stat
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from treewise.core.errors import ConfigError, EncodingError, InputError, TreewiseError, WriteError
from treewise.core.limits import FILE_LENGTH, FILE_ROWS, LINE_LENGTH, Limit

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]

STDIN = "-"
_CHUNK_BYTES = 1 << 16
_NAME_BYTES = 230  # of the 255 that file systems allow
_ACCESS_LIST = "system.posix_acl_access"
_NOT_DATA = re.compile(
    r"\.|~\$|__MACOSX$|(?i:(licen[cs]e|readme|copying)(\.|$)|thumbs\.db$|desktop\.ini$)|.*~$"
    r"|.*\.partial$"
)
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_ENCODING_HINT = (
    "name the file's encoding, as in --encoding cp1252 (Windows, Western Europe) "
    "or --encoding gb18030 (Chinese)"
)


def find_files(paths: Paths) -> list[str]:
    """Expand folders into their files, in name order, and check that every path exists.

    Hidden files, backups, drafts, licences and readme files in a folder are passed over.
    """
    found: list[str] = []
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        path = os.fspath(given)
        if path != STDIN and not os.path.exists(path):
            raise InputError(path, None, "no such file or folder")
        if path == STDIN or not os.path.isdir(path):
            found.append(path)
            continue
        inside = [*map(str, _data_files(Path(path), frozenset()))]
        if not inside:
            raise InputError(path, None, "the folder holds no data files")
        found += inside
    return found


def _data_files(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """Walk a folder, following links except those that lead back up into `above`."""
    if (real := folder.resolve()) in above:
        return
    try:
        entries = sorted(entry for entry in folder.iterdir() if not _NOT_DATA.match(entry.name))
    except OSError as error:
        raise InputError(str(folder), None, f"cannot be read: {error.strerror}") from None
    for entry in entries:
        yield from _data_files(entry, above | {real}) if entry.is_dir() else [entry]


def source_name(path: str) -> str:
    """Return how messages name a path."""
    return "<stdin>" if path == STDIN else path


@contextmanager
def open_bytes(path: str) -> Iterator[io.BufferedReader]:
    """Open a file or standard input, unpacking gzip; failures to read become `InputError`."""
    # Held here, or Python would close it at exit under a thread that is still waiting for input.
    stdin = sys.stdin
    if path == STDIN and (stdin is None or stdin.closed):
        raise InputError(source_name(path), None, "standard input is closed", "name a file")
    try:
        with ExitStack() as stack:
            stream = cast(
                io.BufferedReader,
                stdin.buffer if path == STDIN else stack.enter_context(open(path, "rb")),
            )
            if stream.peek(2)[:2] == b"\x1f\x8b":
                stream = cast(io.BufferedReader, stack.enter_context(gzip.GzipFile(fileobj=stream)))
            yield stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(source_name(path), None, f"damaged gzip file: {error}") from None
    except OSError as error:
        raise InputError(source_name(path), None, f"cannot be read: {error.strerror}") from None


def read_lines(path: str, encoding: str | None = None, *, strict: bool = True) -> Iterator[str]:
    """Yield a file's lines without their ends or byte-order marks.

    A mark decides the encoding; without one it is `encoding`, or UTF-8. Only LF and CR LF end a
    line, except in a file that has no LF, where CR does. Unless `strict`, NUL is let through and
    bytes that do not fit the encoding become U+FFFD.
    """
    source, limit = source_name(path), LINE_LENGTH.value
    count, rest = 0, ""

    def checked(line: str, number: int) -> str:
        if len(line) > limit:
            raise LINE_LENGTH.error(source, number, "the line is longer than {} characters")
        if strict and "\0" in line:
            hint = "if it is UTF-16 without a byte-order mark, pass --encoding utf-16-le"
            raise EncodingError(source, number, "a NUL byte: this is not a text file", hint)
        return line.lstrip("\ufeff").rstrip("\r")

    with open_bytes(path) as stream:
        for text in _decode(stream, source, encoding, "strict" if strict else "replace"):
            *lines, rest = (rest + text).split("\n")
            for line in lines:
                count += 1
                yield checked(line, count)
            checked(rest, count + 1)
    if rest.lstrip("\ufeff"):
        for line in [rest] if count else rest.removesuffix("\r").split("\r"):
            yield checked(line, count + 1)


def read_all_lines(path: str, encoding: str | None = None, limit: Limit = FILE_LENGTH) -> list[str]:
    """Return what `read_lines` yields, refusing a file that is too large to hold."""
    lines: list[str] = []
    room, most_lines = limit.value, FILE_ROWS.value
    for line in read_lines(path, encoding):
        if len(line) > room:
            raise limit.error(source_name(path), None, "the file is longer than {} characters")
        if len(lines) == most_lines:
            raise FILE_ROWS.error(source_name(path), None, "the file has more than {} lines")
        lines.append(line)
        room -= len(line) + 1
    return lines


def read_text(path: str, encoding: str | None = None, limit: Limit = LINE_LENGTH) -> str:
    """Return a whole file, decoded as by `read_lines`, with LF after every line."""
    return "\n".join([*read_all_lines(path, encoding, limit), ""])


def read_unicode(path: str, limit: Limit = LINE_LENGTH) -> str:
    """Return the text of a file to which no --encoding applies, such as one of settings."""
    try:
        return read_text(path, None, limit)
    except EncodingError as error:
        raise error.asking_for_utf8() from None


def _decode(
    stream: io.BufferedReader, source: str, encoding: str | None, errors: str
) -> Iterator[str]:
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise ConfigError(f"unknown encoding {encoding!r}; try utf-8, cp1252 or gb18030") from None
    chunk = stream.read1(_CHUNK_BYTES)
    name = next((name for mark, name in _MARKS if chunk.startswith(mark)), encoding or "utf-8")
    decoder, line = codecs.getincrementaldecoder(name)(errors), 1
    while True:
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(name, "replace")
            yield before[: before.rfind("\n") + 1]
            line += before.count("\n")
            problem = f"byte 0x{error.object[error.start]:02x} is not valid {name.upper()}"
            raise EncodingError(source, line, problem, _ENCODING_HINT) from None
        except UnicodeError as error:
            raise EncodingError(source, line, str(error), _ENCODING_HINT) from None
        yield text
        if not chunk:
            return
        line += text.count("\n")
        chunk = stream.read1(_CHUNK_BYTES)


@contextmanager
def replacing(path: Path, *, keep_unfinished: bool = False) -> Iterator[BinaryIO]:
    """Open a file that takes the place and permissions of `path` once it is completely on disk.

    Until then it is a draft beside `path`, with a name of its own that ends in .partial. If the
    name of `path` ends in .gz, what is written is compressed.

    Args:
        keep_unfinished: If the block fails after writing something, keep the draft, and name it in
            a note on the exception.
    """
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe cannot be replaced
        with writing(path), open(path, "wb") as device:
            yield device
        return
    target = Path(os.path.realpath(path))
    with writing(path):
        draft, file = _open_draft(target)
    begun = False
    try:
        with writing(path), file:
            copy_permissions(target, draft)
            with ExitStack() as stack:
                stream = file
                if path.suffix.lower() == ".gz":
                    packed = stack.enter_context(gzip.GzipFile("", "wb", fileobj=file, mtime=0))
                    stream = cast(BinaryIO, packed)
                try:
                    yield stream
                finally:
                    begun = keep_unfinished and (stream.closed or stream.tell() > 0)
            file.flush()
            os.fsync(file.fileno())
    except BaseException as error:
        with suppress(OSError):
            if begun and draft.stat().st_size:
                error.add_note(f"what was finished is in {draft}")
                if isinstance(error.__context__, OSError) and not isinstance(error, InputError):
                    error.add_note("its last line may be cut short")
            else:
                draft.unlink()
        raise
    _put_in_place(draft, target, path)


def check_writable(path: Path) -> None:
    """Raise `WriteError` if `replacing` is sure to fail, so that no work is begun."""
    with writing(path):
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(path.stat().st_mode):
                if not os.access(path, os.W_OK):
                    raise PermissionError("Permission denied")
                return
        try_writing_in(Path(os.path.realpath(path)).parent)


def try_writing_in(folder: Path) -> None:
    """Raise `OSError` unless a folder can take a new file with something in it."""
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        file.write(bytes(4096))
        os.fsync(file.fileno())


def _open_draft(target: Path) -> tuple[Path, BinaryIO]:
    """Create NAME.partial, or if that exists NAME.2.partial, and so on."""
    numbers = itertools.count(1)
    while True:
        draft = target.with_name(f"{short_name(target.name)}{_numbered(next(numbers))}.partial")
        with suppress(FileExistsError):
            return draft, open(draft, "xb")


def _put_in_place(draft: Path, target: Path, shown: Path) -> None:
    """Rename a finished draft. If the target resists, use a name that its program can open."""
    try:
        os.replace(draft, target)
    except OSError as error:
        names = (f"{target.stem}.new{_numbered(k)}{target.suffix}" for k in itertools.count(1))
        free = next(path for path in map(target.with_name, names) if not os.path.lexists(path))
        with suppress(OSError):
            draft = draft.rename(free)
        raise TreewiseError(
            f"{shown}: cannot be replaced: {error.strerror or error}; the new one is in {draft}\n"
            "hint: if the old one is open in a program such as Excel, close it; then rename the new"
        ) from None


def _numbered(number: int) -> str:
    return f".{number}" if number > 1 else ""


def short_name(name: str) -> str:
    """Return a file's name, or a stand-in if it is too long to take another ending."""
    data = os.fsencode(name)
    return name if len(data) <= _NAME_BYTES else name[:40] + hashlib.sha256(data).hexdigest()[:16]


def copy_permissions(old: Path, new: Path) -> None:
    """Give `new` the owner, group and mode of `old`, if that exists, as far as the system lets."""
    try:
        found = old.stat()
    except FileNotFoundError:
        return
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(new, -1, found.st_gid)
            os.chown(new, found.st_uid, -1)  # only root may give a file away
    with suppress(OSError):
        os.chmod(new, stat.S_IMODE(found.st_mode))
    if hasattr(os, "getxattr"):
        with suppress(OSError):
            os.setxattr(new, _ACCESS_LIST, os.getxattr(old, _ACCESS_LIST))


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write (a full disk, say) into an error that names `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise WriteError(f"{path}: cannot be written: {error.strerror or error}") from None
