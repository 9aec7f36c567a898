"""Warnings of text that a model will take, but not as its writer meant it."""

import logging
import re
from typing import Protocol

from treewise.text.chinese import HAN, is_chinese
from treewise.text.conventions import Conventions
from treewise.text.prose import count_sentences

log = logging.getLogger("treewise")

_SEVERAL = "this looks like several sentences, but is read as one; give them one at a time"
_UNSEGMENTED = (
    "this looks like Chinese with no spaces, which this model does not cut into words; "
    "use --model zh, or a model trained with --tokenizer chinese"
)
_NOT_ENGLISH = "this looks like Chinese, but this model splits text as English; use --model zh"

_HAN_RUN = 6  # characters; few Chinese words are so long
_SPACED_HAN = re.compile(rf"[{HAN}]\s+[{HAN}]")


class _Sentence(Protocol):
    """What is read of a `Sentence`, whose module imports this one."""

    @property
    def text(self) -> str: ...
    @property
    def words(self) -> list[str]: ...
    @property
    def source(self) -> str: ...
    @property
    def line(self) -> int: ...
    @property
    def usable(self) -> bool: ...
    @property
    def pretokenized(self) -> bool: ...


def input_warnings(sentence: _Sentence, conventions: Conventions, *, split: bool) -> list[str]:
    """Return what a user should be told of a sentence, for a model with these conventions.

    Args:
        split: Whether its ends are settled, because it was found in prose or the user has said
            where they are. If not, it may be several sentences.
    """
    if not sentence.usable:
        return []
    found = [_wrong_language(sentence, conventions)]
    if not (split or sentence.pretokenized) and count_sentences(sentence.text, conventions) > 1:
        found.append(_SEVERAL)
    return [warning for warning in found if warning]


def is_segmented(text: str) -> bool:
    """Return whether Chinese text has spaces between its words."""
    return _SPACED_HAN.search(text) is not None


def _wrong_language(sentence: _Sentence, conventions: Conventions) -> str:
    if conventions.tokenizer == "chinese" or sentence.text.isascii():
        return ""
    has_run = any(len(word) >= _HAN_RUN and is_chinese(word) for word in sentence.words)
    if has_run and not (sentence.pretokenized or is_segmented(sentence.text)):
        return _UNSEGMENTED
    if conventions.tokenizer == "english" and is_chinese("".join(sentence.words)):
        return _NOT_ENGLISH
    return ""


class InputWarner:
    """Logs each of the `input_warnings` once for a source, at the first line that draws it."""

    def __init__(self, conventions: Conventions, *, split: bool) -> None:
        self._conventions, self._split = conventions, split
        self._given: set[tuple[str, str]] = set()

    def check(self, sentence: _Sentence) -> None:
        split = self._split or (sentence.source, _SEVERAL) in self._given
        for warning in input_warnings(sentence, self._conventions, split=split):
            if (sentence.source, warning) not in self._given:
                self._given.add((sentence.source, warning))
                log.warning("%s:%d: %s", sentence.source, sentence.line, warning)
