"""Giving each sentence the earlier sentences of its paragraph."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from treewise.pretrained.natural_text import natural_text
from treewise.text.conventions import Conventions
from treewise.text.sentences import Sentence

_LONGEST = 8_000  # characters


def with_context(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Yield sentences with their `context`. A blank line, a paragraph or a file begins afresh.

    A context that grows too long loses its earlier half. Cutting seldom, rather than at every
    sentence, lets a transformer read the context once for many sentences.
    """
    earlier: list[str] = []
    source = None
    for sentence in sentences:
        if sentence.starts_paragraph or sentence.source != source or not sentence.tokens:
            earlier, source = [], sentence.source
        if sum(map(len, earlier)) > _LONGEST:
            while sum(map(len, earlier)) > _LONGEST // 2:
                del earlier[0]
        yield replace(sentence, context=" ".join(earlier))
        if sentence.tokens:
            earlier.append(_as_text(sentence)[-_LONGEST:])


def _as_text(sentence: Sentence) -> str:
    if sentence.pretokenized:
        return natural_text(sentence.words, Conventions(split_hyphens=True))[0]
    return sentence.text
