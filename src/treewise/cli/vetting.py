"""Holding sentences back until the text that they come from has been judged readable."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from treewise.core.errors import InputError
from treewise.text.conventions import Conventions
from treewise.text.layout import LayoutCheck
from treewise.text.sentences import Sentence

if TYPE_CHECKING:
    from treewise.lexicon.vocabulary import Vocabulary

_HELD_SENTENCES, _HELD_CHARACTERS = 2_000, 200_000


def vetted(
    sentences: Iterable[Sentence | None],
    check_layout: bool,
    vocabulary: "Vocabulary | None",
    conventions: Conventions | None = None,
) -> Iterator[Sentence | None]:
    """Yield the sentences a stretch at a time, each once its source has passed so far.

    None stands for a pause in a pipe, which ends a stretch and is passed on.
    """
    text = _Text("", check_layout, None, conventions)
    try:
        for sentence in sentences:
            if sentence is None:
                yield from text.release(ended=False)
                yield None
                continue
            if sentence.source != text.source:
                yield from text.release(ended=True)
                text = _Text(sentence.source, check_layout, vocabulary, conventions)
            text.hold(sentence)
            if text.is_full:
                yield from text.release(ended=False)
    except InputError:  # what was read before a fault still gets its results
        yield from text.release(ended=False)
        raise
    yield from text.release(ended=True)


class _Text:
    """The checks of one source, and its sentences that are waiting for them."""

    def __init__(
        self,
        source: str,
        check_layout: bool,
        vocabulary: "Vocabulary | None",
        conventions: Conventions | None,
    ) -> None:
        from treewise.lexicon.coverage import CoverageCheck

        self.source = source
        self._layout = LayoutCheck(source, conventions) if check_layout else None
        self._coverage = CoverageCheck(vocabulary, source) if vocabulary else None
        self._held: list[Sentence] = []
        self._length = 0

    @property
    def is_full(self) -> bool:
        return len(self._held) >= _HELD_SENTENCES or self._length >= _HELD_CHARACTERS

    def hold(self, sentence: Sentence) -> None:
        self._held.append(sentence)
        self._length += len(sentence.text)
        if self._layout:
            self._layout.add(sentence.text, sentence.line)
        if self._coverage and sentence.usable:  # any other fails by itself
            self._coverage.add(sentence.words)

    def release(self, ended: bool) -> list[Sentence]:
        held, self._held, self._length = self._held, [], 0
        if held and self._layout:
            self._layout.judge(ended)
        if held and self._coverage:
            self._coverage.judge()
        return held
