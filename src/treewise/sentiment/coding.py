"""Reading each file's labels, however it codes them, as the classes of a model."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

from treewise.core.classes import (
    FIVE_CLASSES,
    NUMBER,
    OR,
    Grade,
    alternatives,
    class_names,
    even_grades,
    grades,
)
from treewise.core.errors import ConfigError, InputError, quoted
from treewise.sentiment.labelled import Labelled, spell_label
from treewise.sentiment.labels import Places, by_file, used_labels
from treewise.trees.tree import Tree

log = logging.getLogger("treewise")

Readings = dict[str, dict[str, str]]
"""For each file whose labels are not the model's own, the classes that each label was read as."""
_Meanings = dict[str, list[str]]
_Trust = Literal["listed", "training", "scoring"]
"""How safely a label that is spelt as a class is taken for it: most if the user listed them."""

_FOR_SCORING = "list the file's labels in --classes, from the most negative to the most positive"
_FOR_TRAINING = (
    "list all the classes in --classes; or, in a file with a scale of its own, write labels as "
    "words such as negative, or as alternatives such as 0|1"
)


def listed_classes(named: Sequence[str]) -> tuple[str, ...]:
    """Return the labels of `--classes`, spelt as those of a file are."""
    classes = tuple(spell_label(str(name)) for name in named)
    if isinstance(named, str) or len(set(classes)) < max(2, len(classes)):
        raise ConfigError("classes must list two or more different labels")
    return classes


def recode_for_training(
    examples: Sequence[Labelled], classes: Sequence[str], *, named: bool, one_file: bool
) -> tuple[list[Labelled], Readings]:
    """Return the labelled examples, with labels that are among `classes` or join some by `OR`.

    Args:
        named: Whether the user listed the classes.
        one_file: Whether the training data is one file, which such a list then describes.
    """
    meanings = {}
    for source, own in by_file(examples).items():
        places = used_labels(own, classes, named)
        meanings[source] = _infer(
            own, places, classes, "listed" if named and one_file else "training"
        )
    return _recode(examples, meanings, classes)


def recode_for_scoring(
    examples: Sequence[Labelled], classes: Sequence[str], scale: Sequence[str] | None
) -> tuple[list[Labelled], Readings]:
    """Do as `recode_for_training`. `scale` lists the data's labels, from negative to positive."""
    meanings = {}
    for source, own in by_file(examples).items():
        places = used_labels(own, scale or classes, bool(scale))
        if scale:
            _refuse_others(places, scale, "")
            meanings[source] = _by_position(places, scale, classes)
        else:
            meanings[source] = _infer(own, places, classes, "scoring")
    return _recode(examples, meanings, classes)


def describe_reading(source: str, reading: Mapping[str, str]) -> str:
    return f"in {source}, " + "; ".join(f"{label} is {read}" for label, read in reading.items())


def _infer(
    examples: Sequence[Labelled], places: Places, classes: Sequence[str], trust: _Trust
) -> _Meanings:
    hint = _FOR_SCORING if trust == "scoring" else _FOR_TRAINING
    own, theirs = grades(places), grades(classes)
    if not places.keys() <= set(classes):
        if own and theirs:
            return _by_grade(places, own, theirs, hint)
        _refuse_others(places, classes, hint)
    as_spelt = {label: [label] for label in places}
    if not (theirs and places) or any(OR in example.label for example in examples):
        return as_spelt
    if own and own.keys() == {"0", "1"} and theirs.keys() == FIVE_CLASSES.keys():
        return _by_grade(places, own, theirs, hint)
    if trust != "listed" and _is_doubtful(examples, places, classes, trust):
        problem = (
            f"the labels ({', '.join(sorted(places))}) may be some of the classes "
            f"{', '.join(classes)}, or a scale of their own"
        )
        raise InputError(examples[0].source, None, problem, hint)
    return as_spelt


def _is_doubtful(
    examples: Sequence[Labelled], places: Places, classes: Sequence[str], trust: _Trust
) -> bool:
    """Whether labels that are all spelt as classes may yet mean something else."""
    labels = set(places)
    if set(classes) != FIVE_CLASSES.keys():
        return labels == {"0", "1"} and "-1" in classes
    if isinstance(examples[0].content, Tree):
        return labels == {"0", "1", "2"}
    if {"0", "4"} <= labels:
        return False
    numbers = sorted(map(int, labels))
    counts_up = numbers[0] <= 1 and 1 < len(numbers) == 1 + numbers[-1] - numbers[0]
    return counts_up or trust == "scoring"


def _by_position(places: Places, scale: Sequence[str], classes: Sequence[str]) -> _Meanings:
    if theirs := grades(classes):
        own = grades(scale) if all(map(_is_sentiment, scale)) else None
        if own or len(scale) != len(classes):
            return _by_grade(places, own or even_grades(scale), theirs, "")
        classes = sorted(classes, key=theirs.__getitem__)
    elif set(scale) <= set(classes):
        classes = scale
    elif len(scale) != len(classes):
        raise ConfigError(
            f"the model's classes, {', '.join(classes)}, are no known scale of sentiment, so "
            "--classes must list one label for each, in that order"
        )
    return {label: [own] for label, own in zip(scale, classes, strict=True) if label in places}


def _by_grade(
    places: Places, own: Mapping[str, Grade], theirs: Mapping[str, Grade], hint: str
) -> _Meanings:
    """Give each label the classes with which it shares any of the treebank's five."""
    meanings = {}
    for label in sorted(places, key=own.__getitem__):
        meanings[label] = [name for name, grade in theirs.items() if {*grade} & {*own[label]}]
        if not meanings[label]:
            meant = " or ".join(FIVE_CLASSES[str(k)].lower() for k in own[label])
            problem = (
                f"the label {quoted(label)} is read as {meant}, which is not one of "
                f"{', '.join(theirs)}"
            )
            advice = "write NA to leave such rows out" + (f", or {hint}" if hint else "")
            raise InputError(*places[label], problem, advice)
    return meanings


def _is_sentiment(label: str) -> bool:
    """Whether a label says by itself what it means, as pos does and 5 does not."""
    return not NUMBER.fullmatch(label) and bool(grades([label]))


def _refuse_others(places: Places, classes: Sequence[str], hint: str) -> None:
    """Name a label that is no class, and by preference one that is no word for a sentiment."""
    for label in sorted((label for label in places if label not in classes), key=_is_sentiment):
        problem = f"the label {quoted(label)} is not one of {', '.join(classes)}"
        raise InputError(*places[label], problem, hint)


def _recode(
    examples: Sequence[Labelled], meanings: Mapping[str, _Meanings], classes: Sequence[str]
) -> tuple[list[Labelled], Readings]:
    kept, bare = [], []
    for example in examples:
        recoded = _relabel(example, meanings[example.source])
        if any(label for label, _ in recoded.labels()):
            kept.append(recoded)
        else:
            bare.append(example)
    if bare and not kept:
        raise InputError(bare[0].source, None, "no row has a label", "check --label")
    if bare:
        mark = f"{quoted(bare[0].label)} means unlabelled" if bare[0].label else "no label"
        advice = "; --classes can make it a class" if bare[0].label else ""
        message = "%s:%d: %s, so %d row(s) are left out%s"
        log.warning(message, bare[0].source, bare[0].line, mark, len(bare), advice)
    names = dict(zip(classes, class_names(classes), strict=True))
    return kept, {
        source: {label: " or ".join(map(names.__getitem__, read)) for label, read in own.items()}
        for source, own in meanings.items()
        if any([label] != read for label, read in own.items())
    }


def _relabel(example: Labelled, meanings: _Meanings) -> Labelled:
    """Return an example with the model's labels, and an empty one wherever it has none."""

    def read(label: str) -> str:
        parts = alternatives(label, meanings)
        return OR.join(sorted({name for part in parts for name in meanings.get(part, ())}))

    phrases = [_relabel(phrase, meanings) for phrase in example.phrases]
    in_tree = {x for x, _ in example.labels()} if isinstance(example.content, Tree) else ()
    recoded = {label: read(label) for label in in_tree}
    return replace(example, label=read(example.label), phrases=phrases, recoded=recoded)
