"""Labelled text as binary trees with a class at each node, for training and scoring."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np

from treewise.core.classes import alternatives
from treewise.core.errors import InputError, quoted
from treewise.recursive.indexed import IndexedTree
from treewise.recursive.normalising import Normaliser
from treewise.sentiment.labelled import Labelled
from treewise.sentiment.labels import NO_CLASS, Gold
from treewise.sentiment.structure import Parser, as_wholes, binary_trees
from treewise.text.conventions import Conventions
from treewise.text.sentences import from_tree
from treewise.text.tokens import tokenize
from treewise.trees.tree import Tree

log = logging.getLogger("treewise")


def gold_trees(
    parser: Parser,
    examples: Sequence[Labelled],
    classes: Sequence[str],
    conventions: Conventions,
    *,
    categories: bool,
    normaliser: Normaliser | None = None,
    phrases: Sequence[Labelled] = (),
    copy_labels: bool = False,
) -> list[Gold]:
    """Return the examples that have any label, parsing those that are raw text.

    Args:
        examples: Their labels are among `classes`, or are coarse, or else count as none.
        phrases: Labels for any unlabelled node, in any example, that has the same words.
        copy_labels: Give the root's class to every node still without one.
    """
    texts = [example.content for example in examples if isinstance(example.content, str)]
    wholes = iter(as_wholes(parser, texts, conventions, normaliser))
    usable = []
    for example in examples:
        given = example.content
        sentence = from_tree(given) if isinstance(given, Tree) else next(wholes)
        if sentence.usable:
            usable.append((example, sentence))
        else:
            problem = sentence.problem or "no words"
            log.warning("%s:%d: left out: %s", example.source, example.line, problem)

    numbers = {label: number for number, label in enumerate(classes)}
    labeller, found = _Labeller(numbers, conventions, phrases), []
    shapes = binary_trees(parser, [sentence for _, sentence in usable], categories, normaliser)
    for (example, _), indexed in zip(usable, shapes, strict=True):
        own = labeller.label(example, indexed)
        if copy_labels:
            own = [allowed or own[-1] for allowed in own]
        if any(own):
            exact = np.array([allowed[0] if len(allowed) == 1 else NO_CLASS for allowed in own])
            coarse = {node: allowed for node, allowed in enumerate(own) if len(allowed) > 1}
            found.append(Gold(indexed, exact, coarse))
    labeller.warn_of_unused([*phrases, *(p for example in examples for p in example.phrases)])
    if not found:
        raise InputError(examples[0].source, None, "no labelled text found")
    return found


class _Labeller:
    """Finds the classes that each node may have: by its span in a given tree, or by its words."""

    def __init__(
        self, numbers: Mapping[str, int], conventions: Conventions, phrases: Sequence[Labelled]
    ) -> None:
        self._numbers, self._conventions = numbers, conventions
        self._shared: dict[tuple[str, ...], Labelled] = {}
        for phrase in phrases:
            first = self._shared.setdefault(self._key(phrase), phrase)
            if first.label != phrase.label:
                problem = f"line {first.line} gives this phrase the label {quoted(first.label)}"
                raise InputError(phrase.source, phrase.line, problem)
        self._used: set[tuple[str, ...]] = set()

    def label(self, example: Labelled, indexed: IndexedTree) -> list[tuple[int, ...]]:
        if isinstance(example.content, Tree):
            tags = [(tag, k, k + 1) for k, tag in enumerate(example.content.tags())]
            labelled = [*tags, *example.content.spans()]  # the top of a unary chain comes last
            labelled = [(example.recoded.get(x, x), i, j) for x, i, j in labelled]
        else:
            labelled = [(example.label, *indexed.spans[-1])]
        by_span = {(i, j): allowed for x, i, j in labelled if (allowed := self._allowed(x))}
        if self._shared or example.phrases:
            own = {self._key(phrase): phrase for phrase in example.phrases}
            words = self._forms(indexed.words)
            for start, end in indexed.spans:
                key = words[start:end]
                if phrase := own.get(key) or self._shared.get(key):
                    self._used.add(key)
                    by_span.setdefault((start, end), self._allowed(phrase.label))
        return [by_span.get(span, ()) for span in indexed.spans]

    def _allowed(self, label: str) -> tuple[int, ...]:
        parts = alternatives(label, self._numbers)
        return tuple(sorted({self._numbers[part] for part in parts if part in self._numbers}))

    def warn_of_unused(self, phrases: Sequence[Labelled]) -> None:
        if unused := [phrase for phrase in phrases if self._key(phrase) not in self._used]:
            message = "%s:%d: %s is not a phrase of any parse; labels unused for this cause: %d"
            first = unused[0]
            log.warning(message, first.source, first.line, quoted(str(first.content)), len(unused))

    def _key(self, phrase: Labelled) -> tuple[str, ...]:
        if isinstance(phrase.content, Tree):
            return self._forms(phrase.content.leaves())
        return self._forms([token.text for token in tokenize(phrase.content, self._conventions)])

    def _forms(self, words: Sequence[str]) -> tuple[str, ...]:
        return tuple(self._conventions.form(word).lower() for word in words)
