"""Scores on minimal pairs, such as those of BLiMP (Warstadt et al. 2020)."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import dropwhile
from pathlib import Path
from typing import Any

from treewise.core.errors import ConfigError
from treewise.core.files import PathLike, Paths, find_files, read_all_lines, writing
from treewise.core.options import BeamConfig, VocabularyMode
from treewise.core.progress import Progress
from treewise.core.settings import check_range
from treewise.evaluation.minimal_pairs import Pair, PairReader
from treewise.model import Model
from treewise.surprisal.base import Provenance
from treewise.surprisal.scorer import Scoring
from treewise.tables.dialects import Quoting
from treewise.text.conventions import Conventions
from treewise.text.input_warnings import InputWarner
from treewise.text.sentences import Sentence, from_text

log = logging.getLogger("treewise")

_CHUNK = 500
_TIE_NATS = 1e-4  # above float32 rounding, and far below any preference


@dataclass(frozen=True, slots=True)
class Tally:
    """How a set of pairs came out. Only `right` counts towards accuracy."""

    right: int = 0
    wrong: int = 0
    ties: int = 0
    failed: int = 0

    @property
    def pairs(self) -> int:
        return self.right + self.wrong + self.ties + self.failed

    @property
    def accuracy(self) -> float:
        """In per cent."""
        return 100 * self.right / self.pairs

    def to_dict(self) -> dict[str, Any]:
        return {"accuracy": self.accuracy, "pairs": self.pairs, **asdict(self)}


@dataclass(frozen=True, slots=True)
class BlimpReport:
    """Tallies over all pairs, and by each of BLiMP's groupings."""

    all: Tally
    paradigms: dict[str, Tally]
    terms: dict[str, Tally]
    fields: dict[str, Tally]
    settings: Provenance

    @property
    def accuracy(self) -> float:
        return self.all.accuracy

    @property
    def failed(self) -> int:
        return self.all.failed

    def to_dict(self) -> dict[str, Any]:
        groups = {
            name: {key: tally.to_dict() for key, tally in getattr(self, name).items()}
            for name in ("paradigms", "terms", "fields")
        }
        return self.all.to_dict() | {"settings": asdict(self.settings)} | groups

    def __str__(self) -> str:
        blocks = {"Paradigm": self.paradigms, "Phenomenon": self.terms, "": {"All": self.all}}
        lines = []
        for title, rows in blocks.items():
            lines.append(f"{title:<52}Pairs   Ties Failed  Accuracy")
            for name, t in rows.items():
                lines.append(f"{name:<51}{t.pairs:6d} {t.ties:6d} {t.failed:6d}  {t.accuracy:8.1f}")
            lines.append("")
        return "\n".join([*lines, str(self.settings)])


def evaluate_blimp(
    model: Model,
    pairs: Paths,
    *,
    good: str | None = None,
    bad: str | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    quoting: Quoting | None = None,
    limit: int | None = None,
    checkpoint: PathLike | None = None,
    beam: BeamConfig | None = None,
    vocabulary: VocabularyMode | None = None,
    encoding: str | None = None,
    quiet: bool = False,
) -> BlimpReport:
    """Test a language model on minimal pairs, from jsonl files, tables or folders.

    Each pair is judged by the total probability of its two sentences.

    Args:
        good, bad: The columns or keys of the two sentences, if their names are not usual ones.
        sheet, delimiter, quoting: As in `surprisal_table`.
        limit: Use at most this many pairs of each paradigm, from its start.
        checkpoint: A file that keeps the scores so far. A later call resumes from it.
    """
    check_range("limit", limit, 1)
    reader = PairReader(
        good=good, bad=bad, sheet=sheet, delimiter=delimiter, quoting=quoting, encoding=encoding
    )
    files = map(reader.read, find_files(pairs))
    read = [pair for own in files for pair in _first_of_each_paradigm(own, limit)]
    scorer = model.scorer(Scoring(beam=beam, vocabulary=vocabulary, context=False))
    settings = scorer.provenance
    log_probs = _open_checkpoint(Path(checkpoint), asdict(settings)) if checkpoint else {}
    unscored = _unscored(read, log_probs, scorer.conventions)
    missing = sorted(unscored, key=lambda sentence: sentence.text)
    with Progress("searching", quiet) as progress:
        for start in range(0, len(missing), _CHUNK):
            chunk = missing[start : start + _CHUNK]
            found = scorer.model.perplexity(chunk)
            scored = {sentence.text: sentence.log_prob for sentence in found.sentences}
            log_probs |= scored
            if checkpoint:
                _append(Path(checkpoint), scored)
            progress.update((start + len(chunk)) / len(missing))

    outcomes = [_outcome(pair, log_probs[pair.good], log_probs[pair.bad]) for pair in read]

    def tallies(keys: Sequence[str]) -> dict[str, Tally]:
        counts: dict[str, Counter[str]] = {key: Counter() for key in sorted(keys)}
        for key, outcome in zip(keys, outcomes, strict=True):
            counts[key][outcome] += 1
        return {key: Tally(**count) for key, count in counts.items()}

    return BlimpReport(
        Tally(**Counter(outcomes)),
        tallies([pair.paradigm for pair in read]),
        tallies([pair.term for pair in read]),
        tallies([pair.field for pair in read]),
        settings,
    )


def _unscored(
    pairs: list[Pair], scored: Iterable[str], conventions: Conventions
) -> Iterator[Sentence]:
    """Yield each sentence that has no score yet, once, with the file and line of its first pair."""
    seen, warner = set(scored), InputWarner(conventions, split=False)
    for pair in pairs:
        source, _, line = pair.place.rpartition(":")
        for text in (pair.good, pair.bad):
            if text not in seen:
                seen.add(text)
                sentence = from_text(text, conventions, source, int(line))
                warner.check(sentence)
                yield sentence


def _outcome(pair: Pair, good: float | None, bad: float | None) -> str:
    if good is None or bad is None:
        log.warning("%s: a sentence of this pair is empty or could not be scored", pair.place)
        return "failed"
    return "ties" if abs(good - bad) < _TIE_NATS else "right" if good > bad else "wrong"


def _first_of_each_paradigm(pairs: list[Pair], limit: int | None) -> Iterator[Pair]:
    seen = Counter[str]()
    for pair in pairs:
        seen[pair.paradigm] += 1
        if limit is None or seen[pair.paradigm] <= limit:
            yield pair


def _open_checkpoint(path: Path, settings: dict[str, Any]) -> dict[str, float | None]:
    """Read a file of JSON lines: the settings, then scores. A line that was cut off is ignored."""
    lines = [line for line in read_all_lines(str(path)) if line] if path.exists() else []
    header = json.dumps(settings)
    lines = [*dropwhile(lambda line: line != header and header.startswith(line), lines)]
    if not lines:
        _append(path, settings)
    elif lines[0] != header:
        raise ConfigError(
            f"{path} is not a checkpoint of this model with these settings; name another file"
        )
    log_probs = {}
    for line in lines[1:]:
        try:
            log_probs.update(json.loads(line))
        except (ValueError, TypeError):
            continue
    return log_probs


def _append(path: Path, entry: dict[str, Any]) -> None:
    with writing(path), open(path, "a", encoding="utf-8") as stream:
        stream.write("\n" + json.dumps(entry))
