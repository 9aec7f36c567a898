"""The library's advice is for the command line. Here it is put in terms of the page's controls."""

import re

from treewise.core.errors import InputError
from treewise.lexicon.coverage import check_coverage
from treewise.lexicon.vocabulary import Vocabulary
from treewise.text.conventions import Conventions
from treewise.text.input_warnings import input_warnings
from treewise.text.sentences import Sentence

_USE_MODEL = re.compile(r"use --model (en|zh)\b.*")
_ADVICE_WITH_FLAG = re.compile(r"(\nhint: |; ).* --[a-z].*")


def for_the_page(message: str) -> str:
    """Name the Model menu in place of --model, and leave out advice about any other flag."""
    if message.startswith("bad pattern"):  # it quotes the user's text, which must not change
        return message
    return _ADVICE_WITH_FLAG.sub("", _USE_MODEL.sub(r"choose \1 in the Model menu", message))


def text_warnings(
    sentence: Sentence, conventions: Conventions, vocabulary: Vocabulary | None
) -> list[str]:
    """Warn of several sentences, and of a language that is not the model's."""
    warnings = input_warnings(sentence, conventions, split=False)
    if vocabulary and not any(map(_USE_MODEL.search, warnings)):
        try:
            check_coverage(vocabulary, [sentence], "")
        except InputError as error:
            named = _USE_MODEL.search(error.hint)
            advice = error.hint if named else "choose a model of its language in the Model menu"
            warnings.insert(0, f"{error.problem}; {advice}")
    return [*map(for_the_page, warnings)]
