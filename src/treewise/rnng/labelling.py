"""Having a teacher parse raw text. Its trees are kept in files, so a stopped run loses little."""

import hashlib
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np

from treewise.backend import distributed
from treewise.core.errors import EncodingError, InputError
from treewise.core.files import Paths, find_files, read_lines, replacing, source_name, writing
from treewise.core.progress import Progress, say
from treewise.lexicon.coverage import check_coverage
from treewise.lexicon.vocabulary import Vocabulary
from treewise.rnng.decoding import greedy_trees
from treewise.rnng.held_out import HeldOut
from treewise.rnng.network import RNNG
from treewise.store.errors import reporting_damage
from treewise.text.passages import read_passages
from treewise.text.sentences import Sentence, read_sentences
from treewise.training.folder import LABELLED
from treewise.training.origin import Origin
from treewise.trees.tree import TOP, Tree

_FILE_BYTES = 60_000  # of text: a large teacher takes about ten seconds over it
_LONGEST = 100  # tokens; longer runs are seldom sentences, and are slow to parse
_JUDGED_PASSAGES = 200
_LEAF = re.compile(r"\(([^ ()]+) ([^ ()]+)\)")
_PHRASE = re.compile(r"\(([^ ()]+) (?=\()")


@dataclass(slots=True)
class LabelledTrees:
    """Model-labelled trees, held as text, which takes a tenth of the memory of `Tree` objects."""

    lines: list[bytes] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    """The words in each tree."""
    labels: set[str] = field(default_factory=set)
    tagged: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The count of each (word, tag)."""
    files: int = 0

    def add_file(self, path: Path) -> None:
        for line in read_lines(str(path)):
            leaves = _LEAF.findall(line)
            self.lines.append(line.encode())
            self.sizes.append(len(leaves))
            self.labels.update(_PHRASE.findall(line))
            self.tagged.update((word, tag) for tag, word in leaves)
        self.labels.discard(TOP)
        self.files += 1

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, number: int) -> Tree:
        return Tree.from_string(self.lines[number].decode())

    def __iter__(self) -> Iterator[Tree]:
        return map(self.__getitem__, range(len(self)))

    def sentences(self) -> Iterator[list[str]]:
        for line in self.lines:
            yield [sys.intern(word) for _, word in _LEAF.findall(line.decode())]

    def digest(self) -> str:
        return f"{len(self)} trees ({_checksum(self.lines)[:8]})"


NO_TREES = LabelledTrees()


class RawText:
    """The distinct passages of some files, shuffled, so that any start of them is a fair sample."""

    def __init__(self, sources: Paths) -> None:
        paths = find_files(sources)
        self.name = ", ".join(map(source_name, paths))
        self._samples: dict[str, list[str]] = {}
        distinct: dict[bytes, None] = {}
        for path in paths:
            try:
                own = [*read_passages(path)]
            except EncodingError as error:  # --encoding is the treebank's, which often differs
                raise error.asking_for_utf8() from None
            self._samples[source_name(path)] = own[:: 1 + len(own) // _JUDGED_PASSAGES]
            distinct |= dict.fromkeys(map(str.encode, own))
        if not distinct:
            raise InputError(self.name, None, "no text found")
        passages = np.array([*distinct], dtype=object)
        np.random.default_rng(0).shuffle(passages)
        numbers = np.cumsum([*map(len, passages)]) // _FILE_BYTES
        self.pieces = np.split(passages, np.flatnonzero(np.diff(numbers)) + 1)
        """The passages for each file of trees."""

    def check_language(self, known: Vocabulary) -> None:
        """Refuse a file that has few of the known words."""
        for source, passages in self._samples.items():
            try:
                check_coverage(known, _sentences(passages, known), source)
            except InputError as error:
                hint = "leave this file out; or to use it anyway, add --allow-unknown"
                raise InputError(source, None, error.problem, hint) from None


class Labelling:
    """One teacher's work on one text, kept in the folder of the `student` model.

    Args:
        held_out: The dev trees, whose sentences are left out.
    """

    def __init__(
        self, teacher: Origin, text: RawText, held_out: Sequence[Tree], student: Path
    ) -> None:
        self._teacher: RNNG = teacher.network
        self._text, self._held_out = text, HeldOut(tree.leaves() for tree in held_out)
        known = [own.encode() for own in (teacher.fingerprint, *sorted(self._held_out.spellings))]
        self.folder = student / LABELLED / _checksum([*known, *chain(*text.pieces)])[:12]
        self._clock = self.folder / ".seconds"

    @property
    def seconds(self) -> float:
        """How long the latest run spent on labelling."""
        with reporting_damage(self._clock):
            return float(json.loads(self._clock.read_bytes())) if self._clock.exists() else 0.0

    def trees(
        self,
        files: int | None = None,
        seconds: float | None = None,
        resume: bool = True,
        quiet: bool = False,
    ) -> LabelledTrees:
        """Return the trees of the text, or of its first `files` pieces.

        Files that are there already are kept. The rest are labelled, for at most `seconds`.
        """
        if self._teacher.architecture.encoder:
            self._teacher.encoder.speed_up()
        trees = LabelledTrees()
        for number in range(self._label(files, seconds, resume, quiet)):
            trees.add_file(self._path(number))
        if not trees:
            problem = f"no sentence of 2 to {_LONGEST} tokens that is not also in dev"
            raise InputError(self._text.name, None, problem)
        return trees

    def _label(self, files: int | None, seconds: float | None, resume: bool, quiet: bool) -> int:
        """Write the missing files, and return how many there are to learn from."""
        total, world = min(files or sys.maxsize, len(self._text.pieces)), distributed.world_size()
        missing = [number for number in range(total) if not self._path(number).exists()]
        spent = self.seconds if resume else 0.0
        distributed.barrier()  # so that every process has seen the same files
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
        if missing:
            say(f"labelling the raw text, into {self.folder}; if stopped, add --resume", quiet)
        self._record(spent)
        with Progress("labelling", quiet) as progress:
            for start in range(0, len(missing), world):
                if seconds and missing[start] and self.seconds >= seconds:
                    return missing[start]
                for number in missing[start : start + world][distributed.rank() :: world]:
                    self._label_file(number)
                self._record(spent + progress.elapsed)
                share = progress.elapsed / max(seconds - spent, 1e-9) if seconds else 0
                progress.update(max((start + world) / len(missing), share))
        return total

    def _path(self, number: int) -> Path:
        return self.folder / f"{number:05}.mrg"

    def _record(self, seconds: float) -> None:
        seconds = distributed.all_max(seconds)
        if distributed.is_main():
            with replacing(self._clock) as stream:
                stream.write(f"{seconds:.6f}".encode())
        distributed.barrier()

    def _label_file(self, number: int) -> None:
        passages = [*map(bytes.decode, self._text.pieces[number])]
        found = _sentences(passages, self._teacher.vocabulary)
        unseen = self._held_out.unseen([own.words for own in found if own.usable])
        trees = greedy_trees(self._teacher, [own for own in unseen if 1 < len(own) <= _LONGEST])
        with replacing(self._path(number)) as stream:
            stream.write("".join(f"{tree}\n" for tree in trees).encode())


def _sentences(passages: Sequence[str], vocabulary: Vocabulary) -> Iterator[Sentence]:
    lines = "\n\n".join(passages).split("\n")
    return read_sentences(lines, "text", vocabulary.conventions)


def _checksum(lines: Sequence[bytes]) -> str:
    checksum = hashlib.sha256()
    for line in lines:
        checksum.update(line + b"\n")
    return checksum.hexdigest()
