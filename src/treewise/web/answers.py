"""What each route computes, as JSON values. This knows nothing of Flask."""

import os
import sys
from collections.abc import Sequence
from dataclasses import asdict
from http import HTTPStatus
from typing import Any

from treewise.core.classes import class_names
from treewise.core.errors import ModelError
from treewise.core.options import BeamConfig, ParseMethod
from treewise.measures import Analysis
from treewise.model import Model, PlainModel
from treewise.parsing.methods import METHODS, usable_methods
from treewise.parts import BUNDLED
from treewise.pictures import draw
from treewise.results import SentenceResult
from treewise.surprisal.scorer import Scoring
from treewise.text.conventions import Conventions
from treewise.text.input_warnings import input_warnings
from treewise.text.sentences import Sentence
from treewise.transitions.systems import action_names
from treewise.web.errors import RequestError
from treewise.web.limits import Limits
from treewise.web.questions import ParseQuestion, Question, SurprisalQuestion, read_sentence

Json = dict[str, Any]

_MEASURES = ("surprisal", "syntactic_surprisal", "lexical_surprisal", "entropy", "unknown")


class Answers:
    """One model's answers."""

    def __init__(self, model: Model, limits: Limits) -> None:
        self._model, self._limits = model, limits
        self._hub_name = model.hub_name if isinstance(model, PlainModel) else ""
        self._method: ParseMethod = next(iter(usable_methods(model.parts)), "greedy")
        self._needs = {
            "parse": [METHODS[self._method].part],
            "surprisal": [] if self._hub_name else ["lm"],
            "sentiment": ["sentiment", "parser"],
        }
        self.unavailable = {
            route: reason
            for route, parts in self._needs.items()
            if (reason := self._why_missing(parts))
        }
        """For each route that lacks a part, how to get one."""

    def load(self, route: str) -> None:
        """Load the parts that a route needs, unless they are loaded already."""
        for part in self._needs[route]:
            self._model.parts.network(part)

    def parse(self, question: ParseQuestion) -> Json:
        conventions = self._model.conventions(METHODS[self._method].part)
        sentence = read_sentence(question, conventions, self._limits)
        [result] = self._model.parse([sentence], method=self._method)
        _check(result)
        assert result.tree is not None
        return {
            "text": result.text,
            "tokens": result.rows("token"),
            "method": self._method,
            "tree": str(result.tree),
            "transitions": question.transitions,
            "actions": action_names(result.tree, transitions=question.transitions),
            "svg": draw(result.tree, format="svg"),
            "warnings": _warnings(sentence, conventions),
        }

    def surprisal(self, question: SurprisalQuestion) -> Json:
        width = question.action_beam
        beam = None if width is None else BeamConfig(action_beam=width)
        scoring = Scoring(beam=beam, measures="unknown")
        if not self._hub_name:  # every analysis, so that they can be counted
            scoring = Scoring(beam=beam, measures=_MEASURES, nbest=sys.maxsize)
        scorer = self._model.scorer(scoring)
        sentence = read_sentence(question, scorer.conventions, self._limits)
        [result] = scorer.measure([sentence])
        transitions = None if self._hub_name else self._model.parts.generator().transitions.name
        _check(result)
        rows = zip(result.rows("token"), result.tokens, strict=True)
        return {
            "text": result.text,
            "tokens": [
                row | _describe_beam(token.nbest, question.top, first=k == 0)
                for k, (row, token) in enumerate(rows)
            ],
            "transitions": transitions,
            "warnings": _warnings(sentence, scorer.conventions),
        }

    def sentiment(self, question: Question) -> Json:
        conventions = self._model.conventions("sentiment")
        sentence = read_sentence(question, conventions, self._limits)
        [result] = self._model.sentiment([sentence])
        _check(result)
        return {
            "text": result.text,
            "classes": result.classes,
            "names": class_names(result.classes),
            "tree": str(result.tree),
            "phrases": result.rows("phrase"),
            "svg": draw(result, format="svg"),
            "warnings": _warnings(sentence, conventions),
        }

    def _why_missing(self, parts: list[str]) -> str:
        try:
            for part in parts:
                self._model.parts.folder(part)
        except ModelError as error:  # here a model is known by its name, not by its folder
            message = str(error).replace(f"{BUNDLED}{os.sep}", "the bundled model ")
            plain = self._hub_name
            return message.replace(plain, plain.rpartition("/")[2], 1) if plain else message
        return ""


def _warnings(sentence: Sentence, conventions: Conventions) -> list[str]:
    """Return the command line's warnings. Here a model is chosen by name, not by a flag."""
    warnings = input_warnings(sentence, conventions, split=False)
    return [warning.replace("use --model ", "choose the model ") for warning in warnings]


def _describe_beam(analyses: Sequence[Analysis], top: int | None, first: bool) -> Json:
    return {
        "analyses": [*map(asdict, analyses[:top])],
        "analysis_count": len(analyses),
        "leader_changed": bool(analyses) and not first and analyses[0].continues != 0,
    }


def _check(result: SentenceResult) -> None:
    if result.status != "ok":
        raise RequestError(HTTPStatus.UNPROCESSABLE_ENTITY, result.message)
