"""Reading word vectors from GloVe and word2vec text files."""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from treewise.core.errors import InputError, quoted
from treewise.core.files import PathLike, find_files, open_bytes, read_lines
from treewise.core.limits import VECTOR_SIZE

_NUMERAL = re.compile(r"[-+]?((\d*\.)?\d+(e[-+]?\d+)?|nan|inf)")
_COUNT = re.compile(r"\d{1,12}")
COMMON_WORDS = 50_000
"""Such files list words by frequency. This many are kept besides those of the training data."""


def read_vectors(
    path: PathLike, wanted: Collection[str], form: Callable[[str], str]
) -> dict[str, NDArray[np.float32]]:
    """Return the vectors of the `wanted` words and the commonest others, keyed by `form(word)`.

    Of words with one form, that which is already spelt so is taken, or else the first.
    """
    source, size, promised, count = os.fspath(path), 0, None, 0
    find_files(source)
    vectors: dict[str, NDArray[np.float32]] = {}
    for number, line in enumerate(_lines(source), 1):
        fields = [field for field in line.replace("\t", " ").split(" ") if field]
        if not fields:
            continue
        if not size and len(fields) == 2 and all(map(_COUNT.fullmatch, fields)):
            promised, size = map(int, fields)  # word2vec's header
            continue
        size, count = size or len(fields) - 1, count + 1
        if count == 1 and size > VECTOR_SIZE.value:
            raise VECTOR_SIZE.error(source, number, "a vector has more than {} numbers")
        # A few of GloVe's words hold spaces, but none ends in a number that stands by itself.
        if not 0 < size < len(fields) or (
            len(fields) > size + 1 and _NUMERAL.fullmatch(fields[-size - 1])
        ):
            problem = f"expected a word and {size or 'its'} numbers, found {len(fields) - 1}"
            raise InputError(source, number, problem)
        word = " ".join(fields[:-size])
        key = form(word)
        if (key in wanted or len(vectors) < COMMON_WORDS) if key not in vectors else key == word:
            vectors[key] = _numbers(fields[-size:], source, number)
    if not count or promised not in (None, count):
        problem = f"{count:,} vectors" + (f", but line 1 promises {promised:,}" if promised else "")
        raise InputError(source, None, problem, "the file may have been cut short")
    return vectors


def describe_vectors(path: PathLike | None) -> str:
    """Return a short description that changes with the file's size or its beginning."""
    if path is None:
        return "none"
    find_files(os.fspath(path))
    with open_bytes(os.fspath(path)) as stream:
        checksum = hashlib.sha256(stream.read(1 << 20)).hexdigest()[:8]
    return f"{os.path.getsize(path):,} bytes ({checksum})"


def _lines(source: str) -> Iterator[str]:
    try:
        yield from read_lines(source)
    except InputError as error:
        hint = "vectors must be UTF-8 text; convert a binary word2vec file to its text format"
        hint = hint if "--encoding" in error.hint else error.hint
        raise InputError(source, error.line, error.problem, hint) from None


def _is_number(text: str) -> bool:
    try:
        return abs(float(text)) < 1e30
    except ValueError:
        return False


def _numbers(fields: list[str], source: str, line: int) -> NDArray[np.float32]:
    try:
        vector = np.array(fields, dtype=np.float64)
        if (np.abs(vector) < 1e30).all():
            return vector.astype(np.float32)
    except ValueError:
        pass
    bad = next(field for field in fields if not _is_number(field))
    raise InputError(source, line, f"{quoted(bad)} is not a finite number")
