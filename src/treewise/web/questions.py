"""Reading and checking the body of a request."""

import json
from dataclasses import dataclass
from http import HTTPStatus
from typing import Literal

from treewise.core.errors import ConfigError
from treewise.core.settings import check_types, from_mapping
from treewise.text.conventions import Conventions
from treewise.text.sentences import Sentence, as_sentences
from treewise.web.errors import RequestError
from treewise.web.limits import TOKENS, Limits


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """What each route is posted."""

    text: str
    """One sentence."""
    input: Literal["lines", "tokens"] = "lines"
    """Raw text, or the user's own tokens between spaces."""

    def __post_init__(self) -> None:
        check_types(self)
        if self.text.encode(errors="replace").decode() != self.text:
            raise ConfigError("text is not valid Unicode: it has half of a surrogate pair")


def read_question(body: bytes, limits: Limits) -> Question:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or any(isinstance(v, dict | list) for v in fields.values()):
        raise ConfigError('send a JSON object in UTF-8, such as {"text": "The dog barks."}')
    question = from_mapping(Question, fields)
    if len(question.text) > limits.characters:
        problem = f"{len(question.text):,} characters, over the limit of {limits.characters:,}"
        raise RequestError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, problem)
    return question


def read_sentence(question: Question, conventions: Conventions, limits: Limits) -> Sentence:
    """Split the text as a part would, and refuse a sentence that is blank or too long."""
    [sentence] = as_sentences([question.text], question.input, conventions)
    problem, count = sentence.problem, len(sentence.tokens)
    if not count:
        raise ConfigError("the sentence has no words")
    if count > limits.tokens:
        problem = f"{count:,} tokens, over the limit of {limits.tokens:,} ({TOKENS.hint})"
    if problem:
        raise RequestError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, problem)
    return sentence
