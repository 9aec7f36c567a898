"""The names and polarities of sentiment classes."""

import re
from collections.abc import Collection, Sequence

UNLABELLED = "-1"
NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
FIVE_CLASSES = {
    "0": "Very negative", "1": "Negative", "2": "Neutral", "3": "Positive", "4": "Very positive",
}  # fmt: skip


def class_names(classes: Sequence[str]) -> tuple[str, ...]:
    """Return the classes as people read them: 0 to 4 are those of the sentiment treebank."""
    five = set(classes) == FIVE_CLASSES.keys()
    return tuple(FIVE_CLASSES[label] if five else label for label in classes)


def minus_one_is_class(labels: Collection[str]) -> bool:
    """-1 means unlabelled, except among numbers: beside another negative, or opposite 1 alone."""
    signed = set(labels) == {UNLABELLED, "1"} or sum(own.startswith("-") for own in labels) > 1
    return signed and all(map(NUMBER.fullmatch, labels))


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
