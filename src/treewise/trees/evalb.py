"""EVALB's rules for comparing one pair of trees, and its parameter files."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

from treewise.core.errors import InputError, quoted
from treewise.core.files import read_unicode, source_name
from treewise.core.limits import SETTINGS_LENGTH

Span = tuple[str, int, int]


@dataclass(frozen=True, slots=True, kw_only=True)
class Parameters:
    """The settings of a `.prm` file."""

    name: str
    labeled: bool = True
    cutoff: int = 40
    deleted: frozenset[str] = frozenset()
    deleted_for_length: frozenset[str] = frozenset()
    quote_tags: frozenset[str] = frozenset()
    equal_labels: tuple[tuple[str, str], ...] = ()
    equal_words: tuple[tuple[str, str], ...] = ()

    def describe(self) -> str:
        parts = [
            self.name,
            "labelled" if self.labeled else "unlabelled",
            "deleted: " + (" ".join(sorted(self.deleted)) or "nothing"),
            *(f"{first} = {second}" for first, second in self.equal_labels + self.equal_words),
        ]
        return "; ".join(parts)


COLLINS = Parameters(
    name="COLLINS.prm",
    deleted=frozenset({"TOP", "-NONE-", ",", ":", ".", "``", "''"}),
    deleted_for_length=frozenset({"-NONE-"}),
    equal_labels=(("ADVP", "PRT"),),
)
DEFAULT = replace(
    COLLINS, name="COLLINS.prm with PU and PUNCT", deleted=COLLINS.deleted | {"PU", "PUNCT"}
)

_NUMBER_KEYS = ("DEBUG", "MAX_ERROR", "CUTOFF_LEN", "LABELED")
_LABEL_KEYS = ("DELETE_LABEL", "DELETE_LABEL_FOR_LENGTH", "QUOTE_LABEL")
_PAIR_KEYS = ("EQ_LABEL", "EQ_WORD")
_QUOTE_WORDS = ("'", '"', "/")


def read_parameters(path: str) -> Parameters:
    """Read a `.prm` file. DEBUG and MAX_ERROR are accepted, and have no effect."""
    source = source_name(path)
    found: dict[str, list[list[str]]] = {key: [] for key in _NUMBER_KEYS + _LABEL_KEYS + _PAIR_KEYS}
    for number, line in enumerate(read_unicode(path, SETTINGS_LENGTH).split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        key, *values = line.split()
        wanted = 2 if key in _PAIR_KEYS else 1
        if values[wanted:] and values[wanted].startswith("#"):  # a value may be the tag #
            del values[wanted:]
        if key not in found:
            hint = f"the keys are {', '.join(found)}"
            raise InputError(source, number, f"unknown key {quoted(key)}", hint)
        if len(values) != wanted:
            raise InputError(source, number, f"{key} takes {wanted} value(s), not {len(values)}")
        if key in _NUMBER_KEYS and not re.fullmatch("[0-9]{1,9}", values[0]):
            raise InputError(source, number, f"{key} takes a whole number, not {quoted(values[0])}")
        found[key].append(values)
    deleted, for_length, quotes = (frozenset(v[0] for v in found[key]) for key in _LABEL_KEYS)
    return Parameters(
        name=source,
        labeled=int(found["LABELED"][-1][0]) != 0 if found["LABELED"] else True,
        cutoff=int(found["CUTOFF_LEN"][-1][0]) if found["CUTOFF_LEN"] else 40,
        deleted=deleted,
        deleted_for_length=for_length,
        quote_tags=quotes,
        equal_labels=tuple((first, second) for first, second in found["EQ_LABEL"]),
        equal_words=tuple((first, second) for first, second in found["EQ_WORD"]),
    )


@dataclass(frozen=True, slots=True)
class Bracketing:
    """One side of a comparison: words, tags, and brackets over word positions, inner first."""

    words: list[str]
    tags: list[str]
    spans: list[Span]
    balanced: bool = True


@dataclass(frozen=True, slots=True)
class Comparison:
    """The counts for one sentence. The counters are by label."""

    status: Literal["valid", "error", "skip", "failed"]
    length: int
    problem: str = ""
    gold: Counter[str] = field(default_factory=Counter)
    test: Counter[str] = field(default_factory=Counter)
    matched: Counter[str] = field(default_factory=Counter)
    crossing: int = 0
    words: int = 0
    correct_tags: int = 0


def compare_as_evalb(gold: Bracketing, test: Bracketing, parameters: Parameters) -> Comparison:
    """Delete words by each side's own tags; a sentence that then differs is left out."""
    length = _length(gold, parameters)
    gold_kept, test_kept = (_kept(side, parameters) for side in (gold, test))
    if not test_kept:
        return Comparison("skip", length)
    if not (gold.balanced and test.balanced):
        return Comparison("error", length, "the brackets do not balance")
    if len(gold_kept) != len(test_kept) and parameters.quote_tags:
        _restore_quotes((gold, gold_kept), (test, test_kept), parameters)
    problem = word_difference(
        [gold.words[k] for k in gold_kept], [test.words[k] for k in test_kept], parameters
    )
    if problem:
        return Comparison("error", length, problem)
    return _count(gold, gold_kept, test, test_kept, parameters)


def compare_by_gold_tags(
    gold: Bracketing, test: Bracketing | None, parameters: Parameters
) -> Comparison:
    """Delete words by the gold tags. A missing parse, or one of other words, lowers recall."""
    kept = _kept(gold, parameters)
    problem = "no parse" if test is None else word_difference(gold.words, test.words, parameters)
    if test is None or problem:
        labels = Counter(label for label, _, _ in _brackets(gold, kept, parameters))
        return Comparison("failed", _length(gold, parameters), problem, labels, words=len(kept))
    return _count(gold, kept, test, kept, parameters)


def word_difference(gold: list[str], test: list[str], parameters: Parameters) -> str:
    """Say how two lists of words differ, or return '' if they do not."""
    if len(gold) != len(test):
        return f"{len(gold)} words in the gold tree, {len(test)} in the test tree"
    for first, second in zip(gold, test, strict=True):
        if not _equal(first, second, parameters.equal_words):
            return f"{quoted(first)} in the gold tree is {quoted(second)} in the test tree"
    return ""


def _length(side: Bracketing, parameters: Parameters) -> int:
    return sum(tag not in parameters.deleted_for_length for tag in side.tags)


def _kept(side: Bracketing, parameters: Parameters) -> list[int]:
    return [k for k, tag in enumerate(side.tags) if tag not in parameters.deleted]


def _equal(first: str, second: str, pairs: tuple[tuple[str, str], ...]) -> bool:
    return first == second or (first, second) in pairs or (second, first) in pairs


def _restore_quotes(
    gold: tuple[Bracketing, list[int]], test: tuple[Bracketing, list[int]], parameters: Parameters
) -> None:
    """QUOTE_LABEL: put back a quote that only one side's tag deleted at the same place."""

    def quotes(side: Bracketing) -> list[int]:
        pairs = enumerate(zip(side.words, side.tags, strict=True))
        return [
            k for k, (word, tag) in pairs if word in _QUOTE_WORDS and tag in parameters.quote_tags
        ]

    (gold_side, gold_kept), (test_side, test_kept) = gold, test
    for in_test in quotes(test_side):
        for in_gold in quotes(gold_side):
            place = sum(k < in_gold for k in gold_kept)
            same_place = place == sum(k < in_test for k in test_kept)
            if same_place and (in_gold in gold_kept) != (in_test in test_kept):
                if in_gold in gold_kept:
                    test_kept.insert(place, in_test)
                else:
                    gold_kept.insert(place, in_gold)


def _brackets(side: Bracketing, kept: list[int], parameters: Parameters) -> list[Span]:
    """Return the brackets that count, outer first, with cut labels, over the kept words."""
    before, keep = [0], set(kept)
    for position in range(len(side.words)):
        before.append(before[-1] + (position in keep))
    brackets = []
    # EQ_LABEL widens the deletion of brackets, by one step, but not that of words.
    pairs = (pair for pair in parameters.equal_labels if not parameters.deleted.isdisjoint(pair))
    deleted = parameters.deleted.union(*pairs)
    for whole_label, start, end in reversed(side.spans):
        label = whole_label.partition("-")[0].partition("=")[0]
        if before[start] < before[end] and label not in deleted:
            brackets.append((label, before[start], before[end]))
    return brackets


def _count(
    gold: Bracketing,
    gold_kept: list[int],
    test: Bracketing,
    test_kept: list[int],
    parameters: Parameters,
) -> Comparison:
    gold_brackets = _brackets(gold, gold_kept, parameters)
    test_brackets = _brackets(test, test_kept, parameters)
    unused: dict[tuple[int, int], list[str]] = {}
    for label, start, end in test_brackets:
        unused.setdefault((start, end), []).append(label)
    matched: Counter[str] = Counter()
    test_labels = Counter(label for label, _, _ in test_brackets)
    for label, start, end in gold_brackets:
        for other in unused.get((start, end), ()):
            if not parameters.labeled or _equal(label, other, parameters.equal_labels):
                unused[start, end].remove(other)
                matched[label] += 1
                test_labels[other] -= 1  # in the table by label, a match takes the gold's name
                test_labels[label] += 1
                break
    gold_spans = {(start, end) for _, start, end in gold_brackets}
    crossing = sum(
        (start, end) not in gold_spans
        and any(a < start < b < end or start < a < end < b for a, b in gold_spans)
        for _, start, end in test_brackets
    )
    tags = zip(gold_kept, test_kept, strict=True)
    return Comparison(
        "valid",
        _length(gold, parameters),
        gold=Counter(label for label, _, _ in gold_brackets),
        test=+test_labels,
        matched=matched,
        crossing=crossing,
        words=len(gold_kept),
        correct_tags=sum(
            _equal(gold.tags[g], test.tags[t], parameters.equal_labels) for g, t in tags
        ),
    )
