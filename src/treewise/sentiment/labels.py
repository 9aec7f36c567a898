"""The classes in labelled text: finding them, and a tree's numbered classes."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from treewise.core.arrays import Booleans, Integers
from treewise.core.classes import (
    FIVE_CLASSES,
    NUMBER,
    OR,
    UNLABELLED,
    alternatives,
    grades,
    minus_one_is_class,
)
from treewise.core.errors import InputError, quoted
from treewise.recursive.indexed import IndexedTree
from treewise.sentiment.labelled import Labelled
from treewise.trees.tree import Tree

log = logging.getLogger("treewise")

NO_CLASS = -100
_MISSING = re.compile(r"|#?n[/.]?a\.?|<na>|nan|null|\\n|[?.]+|#(div/0|value|ref|num)!", re.I)
_MAYBE_MISSING = re.compile(r"none|nil|unknown|missing|unlabell?ed|unrated|[-–—]+|-9+|99+", re.I)
_MINUS_ONE_TO_ONE = {UNLABELLED, "0", "1"}
_MOST_FRACTIONS = 10
_LIST_THEM = "list the classes in --classes"

Places = dict[str, tuple[str, int]]
"""Labels, each with the file and line where it first occurs."""


@dataclass(frozen=True, slots=True)
class Gold:
    """A tree, and what is known of each node's class."""

    indexed: IndexedTree
    classes: Integers
    """[nodes]; `NO_CLASS` where a node has no label, or a coarse one."""
    coarse: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    """The nodes whose label says only that their class is one of several."""

    def allowed(self, count: int) -> Booleans:
        """Return which of `count` classes each label allows, [nodes, count]; no label, none."""
        allowed: Booleans = self.classes[:, None] == np.arange(count)
        for node, classes in self.coarse.items():
            allowed[node, classes] = True
        return allowed


def by_file(examples: Iterable[Labelled]) -> dict[str, list[Labelled]]:
    files = defaultdict(list)
    for example in examples:
        files[example.source].append(example)
    return files


def used_labels(
    examples: Sequence[Labelled], known: Collection[str] = (), named: bool = False
) -> Places:
    """Return the labels of one file that stand for a class, with coarse ones taken apart.

    Args:
        known: Labels that are classes whatever they look like.
        named: Whether the user listed those.
    """
    places = {
        label: place
        for label, place in _places(examples, known).items()
        if label in known or not _MISSING.fullmatch(label)
    }
    doubtful = [x for x in places if x not in known and _MAYBE_MISSING.fullmatch(x)]
    if doubtful and not grades(places):
        if not known and grades(places.keys() - {*doubtful}):
            problem = f"the label {quoted(doubtful[0])} may be a class, or mean that there is none"
            raise InputError(*places[doubtful[0]], problem, f"write NA for none, or {_LIST_THEM}")
        if known:
            places = {label: place for label, place in places.items() if label not in doubtful}
    if UNLABELLED in places and not _is_class(examples, places, known, named):
        del places[UNLABELLED]
    return places


def _is_class(
    examples: Sequence[Labelled], places: Places, known: Collection[str], named: bool
) -> bool:
    """Whether -1 is the negative class of a file, and not its mark for no label."""
    others = places.keys() - {UNLABELLED}
    if UNLABELLED in known or (named and others == set(known)):
        return UNLABELLED in known
    if minus_one_is_class(places):
        return True
    whole = next((example for example in examples if example.label == UNLABELLED), None)
    if whole is None or "0" not in others or not all(map(NUMBER.fullmatch, others)):
        return False
    if places.keys() == _MINUS_ONE_TO_ONE and not isinstance(whole.content, Tree):
        return True
    if named or others in (set(known), FIVE_CLASSES.keys()):
        return False
    problem = "the label -1 may be a class, or mean that there is none"
    raise InputError(whole.source, whole.line, problem, _LIST_THEM)


def find_classes(examples: Sequence[Labelled]) -> tuple[str, ...]:
    """Return the labels that occur, in order: as numbers if all are.

    Of files that code sentiment in different ways, the one with the finest scale gives the classes.
    """
    every = _places(examples, ()).keys()
    are_raw = [isinstance(example.content, str) for example in examples]
    grouped = by_file(examples).values()
    spread = len(grouped) > 1 and all(are_raw) and {"1"} <= every <= _MINUS_ONE_TO_ONE
    known = [UNLABELLED] if spread else []  # the negative rows may have a file to themselves
    files = [used_labels(own, known) for own in grouped]
    places: Places = {}
    for own in _on_finest_scale(files):
        places |= {label: place for label, place in own.items() if label not in places}

    counts = Counter(x for e in examples for label, _ in e.labels() for x in alternatives(label))
    numbers = [*filter(NUMBER.fullmatch, places)]
    if scale := grades(places):
        is_coarse = any(OR in example.label for example in examples)
        if is_coarse and {"0", "4"} <= places.keys():
            return tuple(FIVE_CLASSES)
        if not numbers:  # pos, Pos and positive are one class, under its commonest spelling
            spellings = {scale[label]: label for label in sorted(places, key=counts.__getitem__)}
            places = {label: places[label] for label in spellings.values()}
    else:
        _refuse_case_variants(places)
        if any(are_raw):
            _refuse_odd_numbers(places, numbers)
    if rare := [label for label in places if counts[label] == 1]:
        message = "%s:%d: the class %s occurs only once; such classes: %d"
        log.warning(message, *places[rare[0]], quoted(rare[0]), len(rare))
    return tuple(sorted(places, key=float if len(numbers) == len(places) else str))


def _on_finest_scale(files: list[Places]) -> list[Places]:
    """Leave out the files whose labels are on another scale of sentiment than the finest."""
    scales = [grades(own) or {} for own in files]
    finest = max(scales, key=lambda scale: len(set(scale.values())))

    def is_kept(own: Places, scale: Mapping[str, object]) -> bool:
        joint = grades({*finest, *own}) or {}
        return not scale or (finest.items() <= joint.items() and scale.items() <= joint.items())

    return [own for own, scale in zip(files, scales, strict=True) if is_kept(own, scale)]


def _refuse_case_variants(places: Places) -> None:
    spellings: dict[str, str] = {}
    for label, place in places.items():
        if (first := spellings.setdefault(label.casefold(), label)) != label:
            problem = f"the label {quoted(label)} differs from {quoted(first)} only in case"
            raise InputError(*place, problem, "spell it one way, or list both in --classes")


def _refuse_odd_numbers(places: Places, numbers: list[str]) -> None:
    words = [label for label in places if label not in numbers]
    if numbers and words and (len(numbers) > len(words) or grades(numbers) or grades(words)):
        odd, usual = sorted((words, numbers), key=len)
        problem = f"the label {quoted(odd[0])} is unlike the others, such as {quoted(usual[0])}"
        raise InputError(*places[odd[0]], problem, f"write NA for no label, or {_LIST_THEM}")
    if len(fractions := [label for label in numbers if "." in label]) > _MOST_FRACTIONS:
        problem = f"labels such as {fractions[0]} are scores, not classes"
        raise InputError(*places[fractions[0]], problem, f"round them, or {_LIST_THEM}")


def _places(examples: Iterable[Labelled], known: Collection[str]) -> Places:
    written: Places = {}
    for example in examples:
        for label, line in example.labels():
            written.setdefault(label, (example.source, line))
    places: Places = {}
    for label, place in written.items():
        for part in alternatives(label, known):
            places.setdefault(part, place)
    return places
