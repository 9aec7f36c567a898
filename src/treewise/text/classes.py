"""The classes in labelled text: finding them, checking labels against them, and their polarity."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from treewise.core.errors import InputError, quoted
from treewise.text.labelled import Labelled

log = logging.getLogger("treewise")

UNLABELLED = "-1"
NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
FIVE_CLASSES = {
    "0": "Very negative", "1": "Negative", "2": "Neutral", "3": "Positive", "4": "Very positive",
}  # fmt: skip


def find_classes(examples: Sequence[Labelled]) -> tuple[str, ...]:
    """Return the labels that occur, in order: as numbers if all are.

    -1 is one of them only beside another negative number, or as the opposite of 1 alone.
    """
    counts = Counter(label for label, _, _ in _labels(examples))
    numbers = all(map(NUMBER.fullmatch, counts))
    negatives = sum(label.startswith("-") for label in counts)
    if not (numbers and (negatives > 1 or counts.keys() == {UNLABELLED, "1"})):
        del counts[UNLABELLED]
    spellings: dict[str, str] = {}
    rare = []
    for label, source, line in _labels(examples):
        if (first := spellings.setdefault(label.casefold(), label)) != label:
            problem = f"the label {quoted(label)} differs from {quoted(first)} only in case"
            raise InputError(source, line, problem, "spell it one way, or list both in --classes")
        if counts[label] == 1:
            rare.append((source, line, quoted(label)))
    if rare:
        log.warning("%s:%d: the class %s occurs only once; such classes: %d", *rare[0], len(rare))
    return tuple(sorted(counts, key=float if numbers else str))


def check_labels(examples: Sequence[Labelled], classes: Sequence[str]) -> None:
    """Refuse a label outside the classes. -1 means unlabelled, unless it is one of them."""
    allowed = {*classes, UNLABELLED}
    for label, source, line in _labels(examples):
        if label not in allowed:
            problem = f"the label {quoted(label)} is not one of {', '.join(classes)}"
            raise InputError(source, line, problem)
    if bare := [example for example in examples if not has_class(example, classes)]:
        message = "%s:%d: -1 means unlabelled, so %d row(s) are left out; --classes can make it one"
        log.warning(message, bare[0].source, bare[0].line, len(bare))


def has_class(example: Labelled, classes: Sequence[str]) -> bool:
    return any(label in classes for label, _ in example.labels())


def class_names(classes: Sequence[str]) -> tuple[str, ...]:
    """Return the classes as people read them: 0 to 4 are those of the sentiment treebank."""
    five = set(classes) == FIVE_CLASSES.keys()
    return tuple(FIVE_CLASSES[label] if five else label for label in classes)


def tree_label(label: str) -> str:
    """Return a class as a bracketed tree can spell it."""
    return re.sub(r"[\s()]", "_", label)


def probability_column(name: str) -> str:
    """Return the heading of the column for a class's probability."""
    return "p_" + re.sub(r"\s", "_", name.lower())


def polarities(classes: Sequence[str]) -> tuple[int, ...] | None:
    """Return -1, 0 or 1 for each class, if their names or signs tell negative from positive.

    Of exactly two classes with other names, the first counts as negative.
    """
    signs = tuple(map(_polarity, class_names(classes)))
    return signs if {-1, 1} <= set(signs) else (-1, 1) if len(classes) == 2 else None


def _polarity(name: str) -> int:
    if NUMBER.fullmatch(name):
        return (float(name) > 0) - (float(name) < 0)
    words = set(re.findall("[a-z]+", name.lower()))
    return bool(words & {"pos", "positive"}) - bool(words & {"neg", "negative"})


def _labels(examples: Iterable[Labelled]) -> Iterator[tuple[str, str, int]]:
    return ((label, own.source, line) for own in examples for label, line in own.labels())
