"""Options that several commands take, and the input that they name."""

import gc
import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from treewise.cli.groups import COMMON, FILES, MACHINE, SEARCH
from treewise.cli.pipes import may_wait, with_pauses
from treewise.cli.torchrun import process_count
from treewise.cli.vetting import vetted
from treewise.core.errors import ConfigError, InputError
from treewise.core.files import STDIN, find_files, read_lines, source_name
from treewise.core.options import BeamConfig, ParseMethod, refuse_unused
from treewise.core.settings import check_range
from treewise.surprisal.context import with_context
from treewise.text.conventions import Conventions
from treewise.text.sentences import InputKind, Sentence, read_sentences

if TYPE_CHECKING:
    from treewise.lexicon.vocabulary import Vocabulary
    from treewise.model import Model
    from treewise.results import SentenceResult

log = logging.getLogger("treewise")

SOME_FAILED = 3
FAST_CHUNK, SLOW_CHUNK = 500, 200
"""Sentences at a time: for greedy parsing, and for sampling or beam search."""
_CHUNK_CHARACTERS = 1_000_000  # reached only by lines far too long to be sentences

ReportFormat = Literal["text", "json"]
REPORT_FORMATS: tuple[ReportFormat, ...] = ("text", "json")
RawText = Annotated[str | None, Parameter(allow_leading_hyphen=True)]
Shard = Annotated[
    str | None,
    Parameter(group=FILES, help="Written I/N, as in 2/10: process only part I of N equal parts."),
]
AllowUnknown = Annotated[
    bool,
    Parameter(
        group=MACHINE,
        help="Accept text in which the model knows few of the words, as in a study of nonwords.",
    ),
]
Several = Annotated[tuple[str, ...], Parameter(consume_multiple=True)]


@Parameter(name="*", group=SEARCH)
@dataclass(frozen=True, kw_only=True)
class BeamFlags:
    action_beam: int | None = None
    """Analyses kept at each step, up to 100,000 (100 by default). This option and the next three
    each select a beam of fixed width, instead of the default search, which adapts its width to
    each word."""
    word_beam: int | None = None
    """Analyses carried on to the next word: at most the action beam, and by default a tenth of
    it."""
    fast_track: int | None = None
    """Analyses that generate the next word and are kept at each step, however low they rank. By
    default, a hundredth of the action beam."""
    exhaustive: bool = False
    """Do not drop unpromising analyses early. For values nearer the exact ones, also raise
    --action-beam."""

    @property
    def config(self) -> BeamConfig | None:
        if self == BeamFlags():
            return None
        return BeamConfig(**{name: own for name, own in vars(self).items() if own is not None})


DEFAULT_BEAM = BeamFlags()


@Parameter(name="*", group=FILES)
@dataclass(frozen=True, kw_only=True)
class Files:
    encoding: str | None = None
    """The input's encoding, such as cp1252, if it is not UTF-8 and has no byte-order mark."""
    output: Annotated[str | None, Parameter(alias="-o", group=COMMON)] = None
    """Write to this file instead of standard output."""
    quiet: bool = False
    """Do not show progress."""


@Parameter(name="*", group=MACHINE)
@dataclass(frozen=True, kw_only=True)
class Machine:
    device: str = "cpu"
    """The torch device. cpu and cuda are tested."""
    threads: int | None = None
    """How many CPU threads to use. By default, one for each core."""

    def prepare(self) -> None:
        """Import torch, and set the process up for it."""
        check_range("threads", self.threads, 1, 1024)
        _import_networks()
        import torch

        from treewise.backend.runtime import keep_freed_memory

        keep_freed_memory()
        if self.threads:
            torch.set_num_threads(self.threads)


@Parameter(name="*", group=MACHINE)
@dataclass(frozen=True, kw_only=True)
class Runner(Machine):
    model: Annotated[str | None, Parameter(group=COMMON)] = None
    """A bundled model (en, the default; en-large, en-large-top-down, zh or zh-large), a model
    folder, or hf:NAME for a causal Hugging Face model. For a folder named en, write ./en."""
    parser: str | None = None
    """Use the parser of this other model instead of the model's own."""
    seed: int = 0
    """The random seed, for any sampling."""

    def load(self, uses_parser: bool = True) -> "Model":
        if not uses_parser:
            refuse_unused("here, as no parser is used", flags_only=True, parser=self.parser)
        self.prepare()
        from treewise.model import load

        return load(self.model, parser=self.parser, device=self.device)


DEFAULT_FILES, DEFAULT_MACHINE, DEFAULT_RUNNER = Files(), Machine(), Runner()


@cache
def _import_networks() -> None:
    """Import torch and numba, whose many objects the cycle collector need never look through."""
    gc.disable()
    try:
        import_module("treewise.model")
    finally:
        gc.freeze()
        gc.enable()


def input_paths(paths: Iterable[str]) -> list[str]:
    """Return the files to read: standard input if none is named."""
    found = find_files(list(paths) or STDIN)
    for path, times in Counter(map(os.path.normpath, found)).items():
        if times > 1:
            log.warning("%s is named %d times", path, times)
    if process_count() > 1:
        _check_rereadable(found, "torchrun")
    return found


def _check_rereadable(paths: list[str], reader: str) -> None:
    if not all(os.path.isfile(path) and path != STDIN for path in paths):
        raise ConfigError(f"{reader} reads the input more than once; name a file, not a pipe")


def undecoded(argument: str) -> bool:
    """Return whether an argument holds bytes that are not text in the locale's encoding."""
    return argument.encode(errors="replace").decode() != argument


def check_typed(option: str, text: str) -> None:
    if undecoded(text):
        raise ConfigError(f"{option} is not valid in this terminal's encoding")


class Source:
    """The sentences that a command was given: in files, on standard input, or as --text."""

    def __init__(
        self,
        paths: Iterable[str],
        text: str | None,
        kind: InputKind | None,
        encoding: str | None,
        shard: str | None = None,
        context: bool = False,
    ) -> None:
        if text is not None and list(paths):
            raise ConfigError("give files or --text, not both")
        check_typed("--text", text or "")
        if text is not None:
            refuse_unused("to --text", flags_only=True, encoding=encoding)
        self.paths = input_paths(paths) if text is None else []
        self.kind: InputKind = kind or ("lines" if text is None else "text")
        self._text, self._encoding = text, encoding
        self._check_layout = kind is None and text is None
        self.shard = None if shard is None else _read_shard(shard)
        if self.shard:
            _check_rereadable(self.paths, "--shard")
        self._context = context
        self._vocabulary: Vocabulary | None = None
        self.skipped = 0
        """How many sentences come before this shard; known once a chunk has been given."""

    def check_words(self, model: "Model", part: str, allow_unknown: bool) -> None:
        """Have `chunks` refuse a text of which this part knows too few words."""
        if not allow_unknown and model.parts.find(part):  # an hf: model has no parts
            self._vocabulary = model.parts.network(part).vocabulary

    def chunks(self, conventions: Conventions, size: int = SLOW_CHUNK) -> Iterator[list[Sentence]]:
        """Yield sentences in batches. A pause in a pipe or a terminal ends one early."""
        size *= process_count()
        end = None
        if self.shard:
            (number, shards), total = self.shard, sum(1 for _ in self._read(conventions))
            self.skipped, end = total * (number - 1) // shards, total * number // shards
        chunk: list[Sentence] = []
        length, longest = 0, _CHUNK_CHARACTERS * process_count()
        read = with_context(self._read(conventions)) if self._context else self._read(conventions)
        arriving = with_pauses(read) if may_wait(self.paths) else read
        sentences = vetted(arriving, self._check_layout, self._vocabulary, conventions)
        try:
            for sentence in islice(sentences, self.skipped, end):
                if sentence is not None:
                    chunk.append(sentence)
                    length += len(sentence.text)
                if chunk and (sentence is None or len(chunk) == size or length > longest):
                    yield chunk
                    chunk, length = [], 0
        except InputError:
            if chunk:  # what was read before the fault still gets its results
                yield chunk
            raise
        if chunk:
            yield chunk

    def to_parse(
        self, model: "Model", method: ParseMethod | None, allow_unknown: bool, slow: bool = False
    ) -> Iterator[list[Sentence]]:
        """Return `chunks` for a parsing method. They are smaller if it ranks trees or is `slow`."""
        from treewise.parsing.methods import find_method, parsing_conventions

        found, conventions = find_method(method), parsing_conventions(model.parts, method)
        self.check_words(model, found.part, allow_unknown)
        return self.chunks(conventions, SLOW_CHUNK if slow or found.ranks else FAST_CHUNK)

    def _read(self, conventions: Conventions) -> Iterator[Sentence]:
        if self._text:
            yield from read_sentences(self._text.split("\n"), self.kind, conventions)
        for path in self.paths:
            if path.lower().endswith(".xlsx"):
                hint = "surprisal and sentiment read one with --input table --column NAME"
                raise InputError(path, None, "this is a workbook, not text", hint)
            lines = read_lines(path, self._encoding)
            yield from read_sentences(lines, self.kind, conventions, source_name(path))


def _read_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise ConfigError(f"--shard is {text!r}; write I/N, with I from 1 to N, as in 2/10")
    return int(found[1]), int(found[2])


def report_failures(results: Iterable["SentenceResult"]) -> int:
    """Warn of each failed sentence, and return the exit status that they call for."""
    failures = [result for result in results if result.status == "failed"]
    for result in failures:
        log.warning("%s:%d: %s", result.source, result.line, result.message)
    return SOME_FAILED if failures else 0
