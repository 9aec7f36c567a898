"""The key of a sentiment tree's picture: which labels are classes, and their colours."""

from collections.abc import Iterable, Sequence

from treewise.core.classes import (
    FIVE_CLASSES,
    NUMBER,
    UNLABELLED,
    class_names,
    minus_one_is_class,
    polarities,
    tree_label,
)
from treewise.drawing.colours import distinct_colours, scale_colours
from treewise.drawing.diagram import Swatch, TreeLike

WRAPPERS = {"", "ROOT", "TOP"}
NOT_CLASSES = {*WRAPPERS, UNLABELLED}
"""The labels that a sentiment tree may have besides its classes."""


def guess_classes(trees: Iterable[TreeLike]) -> tuple[str, ...]:
    """Return the classes of trees whose labels are all numbers, and otherwise none.

    Some of 0 to 4, unless only 0 and 1, stand for all five of the sentiment treebank's.
    """
    labels = {node.label for tree in trees for node in tree.walk() if node} - WRAPPERS
    if not all(map(NUMBER.fullmatch, labels)):
        return ()
    if not minus_one_is_class(labels):
        labels.discard(UNLABELLED)
    if labels <= set(FIVE_CLASSES) and labels - {"0", "1"}:
        return tuple(FIVE_CLASSES)
    return ("0", "1") if labels in ({"0"}, {"1"}) else tuple(sorted(sorted(labels), key=float))


def class_key(classes: Sequence[str]) -> list[Swatch]:
    """Colour classes along a scale if their polarities or numbers give them an order."""
    signs, order = polarities(classes), list(classes)
    if all(map(NUMBER.fullmatch, classes)):
        order.sort(key=float)
        halves = [-1] * (len(order) // 2) + [0] * (len(order) % 2) + [1] * (len(order) // 2)
        signs = polarities(order) or tuple(halves)
    elif signs and signs[0] > signs[-1]:
        signs, order = signs[::-1], order[::-1]
    ordered = signs and signs.count(0) <= 1 and list(signs) == sorted(signs)
    colours = scale_colours(signs) if signs and ordered else distinct_colours(len(order))
    return [
        Swatch(tree_label(label), name, colour)
        for label, name, colour in zip(order, class_names(order), colours, strict=True)
    ]
