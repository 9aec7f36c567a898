"""The names, scales and polarities of sentiment classes."""

import re
from collections.abc import Collection, Sequence

UNLABELLED = "-1"
NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
FIVE_CLASSES = {
    "0": "Very negative", "1": "Negative", "2": "Neutral", "3": "Positive", "4": "Very positive",
}  # fmt: skip
OR = "|"
"""Joins the classes of a coarse label, which says that the class is one of them."""

Grade = tuple[int, ...]
"""What a label means, as some of the treebank's five classes."""
_NEGATIVE, _NEUTRAL, _POSITIVE = (0, 1), (2,), (3, 4)
_WORDS: dict[Grade, str] = {
    (0,): "(very|extremely|strongly) ?(neg|negative|bad)",
    _NEGATIVE: "neg|negative|bad|cons?|false|no|dislike|-|负面|負面|消极|差评",
    _NEUTRAL: "neu|neut|neutral|中性|中立|中评",
    _POSITIVE: "pos|positive|good|pros?|true|yes|like|[+]|正面|积极|好评",
    (4,): "(very|extremely|strongly) ?(pos|positive|good)",
}
_STARS = re.compile(r"([1-5])[ -]?(?:stars?|星|★|/5)|(★{1,5})☆*")


def alternatives(label: str, classes: Collection[str] = ()) -> list[str]:
    """Take a coarse label apart, unless it is the name of one of `classes`."""
    return [label] if label in classes else [part.strip() for part in label.split(OR)]


def grades(labels: Collection[str]) -> dict[str, Grade] | None:
    """Return what each label means, if together they are a usual way of coding sentiment."""
    if all(re.fullmatch(r"-?\d{1,9}", label) for label in labels):
        return _numbers_grades({label: int(label) for label in labels}) if labels else None
    spelt = {label: label.casefold().replace("_", " ") for label in labels}
    stars = {label: found for label, own in spelt.items() if (found := _STARS.fullmatch(own))}
    if len(stars) == len(spelt):
        return {label: (int(own[1] or len(own[2])) - 1,) for label, own in stars.items()}
    words = {
        label: grade
        for label, own in spelt.items()
        for grade, pattern in _WORDS.items()
        if re.fullmatch(pattern, own)
    }
    if len(words) < len(spelt) or ("-" in words and "+" not in words):
        return None
    if {(0,), (4,)} & {*words.values()}:  # beside very positive, positive is the milder class
        milder: dict[Grade, Grade] = {_NEGATIVE: (1,), _POSITIVE: (3,)}
        return {label: milder.get(grade, grade) for label, grade in words.items()}
    return words


def even_grades(scale: Sequence[str]) -> dict[str, Grade]:
    """Return what the labels of a scale mean, given in order from negative to positive."""
    if len(scale) == len(FIVE_CLASSES):
        return {label: (k,) for k, label in enumerate(scale)}
    return {label: _of_sign(2 * k + 1 - len(scale)) for k, label in enumerate(scale)}


def _numbers_grades(numbers: dict[str, int]) -> dict[str, Grade] | None:
    low, high = min(numbers.values()), max(numbers.values())
    if (low, high) in ((0, 4), (-2, 2)) or (low >= 1 and high == 5):
        return {label: (number + 4 - high,) for label, number in numbers.items()}
    if (low, high) == (0, 1) or -low == high > 0:
        return {label: _of_sign(2 * number - low - high) for label, number in numbers.items()}
    return None


def _of_sign(number: int) -> Grade:
    return _NEGATIVE if number < 0 else _POSITIVE if number > 0 else _NEUTRAL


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
    """Return -1, 0 or 1 for each class, if their scale, names or signs tell negative from positive.

    Of exactly two classes with other names, the first counts as negative.
    """
    if scale := grades(classes):
        signs = tuple((scale[label] > _NEUTRAL) - (scale[label] < _NEUTRAL) for label in classes)
    else:
        signs = tuple(map(_polarity, classes))
    return signs if {-1, 1} <= set(signs) else (-1, 1) if len(classes) == 2 else None


def _polarity(name: str) -> int:
    if NUMBER.fullmatch(name):
        return (float(name) > 0) - (float(name) < 0)
    words = set(re.findall("[a-z]+", name.lower()))
    return bool(words & {"pos", "positive"}) - bool(words & {"neg", "negative"})
