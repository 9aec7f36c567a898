"""What each route computes, as JSON values. This knows nothing of Flask."""

import sys
from http import HTTPStatus
from typing import Any

from treewise.core.classes import class_names
from treewise.core.options import BeamConfig, ParseMethod
from treewise.corpus.patterns import TreePattern
from treewise.model import Model, PlainModel
from treewise.parsing.methods import METHODS, usable_methods
from treewise.pictures import draw
from treewise.results import SentenceResult
from treewise.rnng.architecture import hub_model
from treewise.sentiment.opinions import why_no_opinions
from treewise.store.folders import read_settings
from treewise.surprisal.scorer import Scoring
from treewise.transitions.systems import action_names
from treewise.web.beams import MEASURES, describe_beams, displayed_words
from treewise.web.downloads import HubModel
from treewise.web.errors import RequestError
from treewise.web.limits import Limits
from treewise.web.matches import find_matches
from treewise.web.messages import for_the_page, text_warnings
from treewise.web.questions import ParseQuestion, Question, SurprisalQuestion, read_sentence

Json = dict[str, Any]


class Answers:
    """One model's answers. `loaded` says that its parts are all in memory already."""

    def __init__(self, model: Model, limits: Limits, *, loaded: bool) -> None:
        self._model, self._limits, self._loaded = model, limits, loaded
        self._is_plain = isinstance(model, PlainModel)
        self._method: ParseMethod = next(iter(usable_methods(model.parts)), "greedy")
        self._needs = {
            "parse": [METHODS[self._method].part],
            "surprisal": [] if self._is_plain else ["lm"],
            "sentiment": ["sentiment", "parser"],
        }
        self.missing = {
            route: part
            for route, parts in self._needs.items()
            if (part := next((own for own in parts if not model.parts.find(own)), ""))
        }
        """For each route that cannot be served, a part that it lacks."""

    def hub_models(self, route: str) -> list[HubModel]:
        """Return the Hugging Face models that loading a route's parts would open."""
        parts = [] if self._loaded or route in self.missing else self._needs[route]
        shapes = (read_settings(self._model.parts.folder(part))["architecture"] for part in parts)
        return [*dict.fromkeys(filter(None, map(hub_model, shapes)))]

    def load(self, route: str) -> None:
        """Load the parts that a route needs, unless they are loaded already."""
        for part in self._needs[route]:
            self._model.parts.network(part)

    def parse(self, question: ParseQuestion) -> Json:
        vocabulary = self._model.parts.network(METHODS[self._method].part).vocabulary
        sentence = read_sentence(question, vocabulary.conventions, self._limits)
        pattern = question.pattern if question.pattern.strip() else ""
        tags = bool(pattern) and TreePattern(pattern).needs_function_tags
        [result] = self._model.parse([sentence], method=self._method, function_tags=tags)
        _check(result)
        assert result.tree is not None
        matches, svg, warnings = (
            find_matches(pattern, result) if pattern else (None, draw(result, format="svg"), [])
        )
        return {
            "text": result.text,
            "tokens": result.rows("token"),
            "method": self._method,
            "tree": str(result.tree),
            "transitions": question.transitions,
            "actions": action_names(result.tree, transitions=question.transitions),
            "matches": matches,
            "svg": svg,
            "warnings": text_warnings(sentence, vocabulary.conventions, vocabulary) + warnings,
        }

    def surprisal(self, question: SurprisalQuestion) -> Json:
        width = question.action_beam
        beam = None if width is None else BeamConfig(action_beam=width)
        if self._is_plain and beam:
            problem = 'an hf: model does not search for trees; choose "default" in the Search menu'
            raise RequestError(HTTPStatus.BAD_REQUEST, problem)
        scoring = Scoring(measures="unknown")
        if not self._is_plain:  # every analysis, so that they can be counted
            scoring = Scoring(beam=beam, measures=MEASURES, nbest=sys.maxsize)
        scorer = self._model.scorer(scoring)
        sentence = read_sentence(question, scorer.conventions, self._limits)
        [result] = scorer.measure([sentence])
        transitions = None if self._is_plain else self._model.parts.generator().transitions.name
        _check(result, "" if self._is_plain else "choose a wider beam in the Search menu")
        has_transformer, words = scorer.model.reads_context, None
        if has_transformer and scorer.conventions.tokenizer != "chinese":
            words = displayed_words(sentence, result.tokens, scorer.conventions)
        return {
            "text": result.text,
            "tokens": describe_beams(result.tokens, question.top),
            "words": words and describe_beams(words, question.top),
            "transitions": transitions,
            "warnings": text_warnings(sentence, scorer.conventions, scorer.model.words),
        }

    def sentiment(self, question: Question) -> Json:
        classifier = self._model.parts.classifier()
        vocabulary = classifier.vocabulary
        sentence = read_sentence(question, vocabulary.conventions, self._limits)
        obstacle = why_no_opinions(classifier, self._model.parts.parser())
        [result] = self._model.sentiment([sentence], opinions=not obstacle)
        _check(result)
        return {
            "text": result.text,
            "classes": result.classes,
            "names": class_names(result.classes),
            "tree": str(result.tree),
            "phrases": result.rows("phrase"),
            "opinions": None if obstacle else result.rows("opinion"),
            "why_no_opinions": for_the_page(obstacle) or None,
            "svg": draw(result, format="svg"),
            "warnings": text_warnings(sentence, vocabulary.conventions, vocabulary),
        }


def _check(result: SentenceResult, hint: str = "") -> None:
    if result.status != "ok":
        message = f"{result.message}\nhint: {hint}" if hint else result.message
        raise RequestError(HTTPStatus.UNPROCESSABLE_ENTITY, message)
