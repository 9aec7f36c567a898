"""The classes in labelled text: finding them, checking labels, and a tree's numbered classes."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from treewise.core.arrays import Integers
from treewise.core.classes import NUMBER, UNLABELLED, minus_one_is_class
from treewise.core.errors import InputError, quoted
from treewise.recursive.indexed import IndexedTree
from treewise.sentiment.labelled import Labelled

log = logging.getLogger("treewise")


def find_classes(examples: Sequence[Labelled]) -> tuple[str, ...]:
    """Return the labels that occur, in order: as numbers if all are."""
    counts = Counter(label for label, _, _ in _labels(examples))
    if not minus_one_is_class(counts):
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
    return tuple(sorted(counts, key=float if all(map(NUMBER.fullmatch, counts)) else str))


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


def _labels(examples: Iterable[Labelled]) -> Iterator[tuple[str, str, int]]:
    return ((label, own.source, line) for own in examples for label, line in own.labels())


NO_CLASS = -100  # which cross_entropy ignores


@dataclass(frozen=True, slots=True)
class Gold:
    """A tree, and each node's class, [nodes]: `NO_CLASS` where it has none."""

    indexed: IndexedTree
    classes: Integers
