"""Giving each sentence its place in the running text round it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from treewise.core.words import Context, RunningText
from treewise.outcomes import written_words
from treewise.text.conventions import Conventions
from treewise.text.sentences import Sentence, without_limit

_numbers = count(1)


def with_context(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Yield sentences with their `context`. A blank line, a paragraph or a file begins afresh.

    A sentence with a `gap` is held back until the next has joined its passage. A model then sees
    the text on both sides of the cut, and can read a whole window for all the sentences in it.
    """
    held: list[Sentence] = []
    passage, first, source = RunningText(), Context(), None
    for sentence in sentences:
        if sentence.starts_paragraph or sentence.source != source or not sentence.tokens:
            passage, source = RunningText(), sentence.source
        if sentence.tokens:
            if not passage.sentences:
                first = Context(sentence.text, next(_numbers), 0, passage)
            held.append(replace(sentence, context=replace(first, index=len(passage.sentences))))
            words = written_words(without_limit(sentence, Conventions()))
            passage.sentences.append((words, sentence.gap != ""))
        else:
            held.append(sentence)
        if sentence.gap is None:
            yield from held
            held = []
    yield from held
