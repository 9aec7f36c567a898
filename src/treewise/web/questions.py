"""Reading and checking the body of a request."""

import json
from dataclasses import asdict, dataclass
from http import HTTPStatus
from typing import Literal

from treewise.core.errors import ConfigError
from treewise.core.options import Transitions
from treewise.core.settings import check_range, check_types, from_mapping
from treewise.text.conventions import Conventions
from treewise.text.sentences import Sentence, read_sentences
from treewise.web.errors import RequestError
from treewise.web.limits import Limits


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """What every route is posted."""

    text: str
    """One sentence."""
    input: Literal["lines", "tokens"] = "lines"
    """Raw text, or the user's own tokens between spaces."""
    model: str | None = None
    """The name of a model on offer, if not the default one."""

    def __post_init__(self) -> None:
        check_types(self)
        for name, value in asdict(self).items():
            if isinstance(value, str) and value.encode(errors="replace").decode() != value:
                raise ConfigError(f"{name} is not valid Unicode: it has half of a surrogate pair")


@dataclass(frozen=True, slots=True, kw_only=True)
class ParseQuestion(Question):
    transitions: Transitions = "top-down"
    """The system in which to list the tree's actions, whichever system the parser uses."""
    pattern: str = ""
    """A Tregex pattern, whose matches are listed and marked."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SurprisalQuestion(Question):
    action_beam: int | None = None
    """A fixed width for the search, in place of the default search."""
    top: int | None = None
    """How many of each token's analyses to send, if not all."""


QUESTIONS: dict[str, type[Question]] = {
    "parse": ParseQuestion,
    "surprisal": SurprisalQuestion,
    "sentiment": Question,
}
"""What may be posted, by route."""


def read_question(route: str, body: bytes, limits: Limits) -> Question:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or any(isinstance(v, dict | list) for v in fields.values()):
        raise ConfigError('send a JSON object in UTF-8, such as {"text": "The dog barks."}')
    question = from_mapping(QUESTIONS[route], fields)
    if isinstance(question, SurprisalQuestion):
        check_range("action_beam", question.action_beam, 1, limits.action_beam)
        check_range("top", question.top, 1)
    pattern = question.pattern if isinstance(question, ParseQuestion) else ""
    for what, text in (("", question.text), ("the pattern has ", pattern)):
        if len(text) > limits.characters:
            problem = f"{what}{len(text):,} characters, over the limit of {limits.characters:,}"
            raise RequestError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, problem)
    return question


def read_sentence(question: Question, conventions: Conventions, limits: Limits) -> Sentence:
    """Split the text as a part would, and refuse a sentence that is blank or too long."""
    [sentence] = read_sentences([question.text], question.input, conventions)
    problem, count = sentence.problem, len(sentence.tokens)
    if not count:
        raise ConfigError("the sentence has no words")
    if count > limits.tokens:
        problem = f"{count:,} tokens, over the limit of {limits.tokens:,}; type a shorter sentence"
    if problem:
        raise RequestError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, problem)
    return sentence
