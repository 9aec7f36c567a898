"""The one table of ways to parse."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from treewise.core.errors import ModelError
from treewise.core.options import ParseMethod, SearchConfig
from treewise.grammar.parsing import parse_by_merging, parse_with_grammar
from treewise.parsing.confidence import with_confidence
from treewise.parsing.rnng import parse_with_beam, parse_with_parser
from treewise.parts import MissingPartError, Parts
from treewise.results import Parse
from treewise.text.conventions import Conventions
from treewise.text.sentences import Sentence


@dataclass(frozen=True, slots=True, kw_only=True)
class ParseOptions:
    """The arguments of `Model.parse`, which describes them."""

    nbest: int
    samples: int
    parser_weight: float | None
    beam: SearchConfig
    seed: int
    confidence: bool


@dataclass(frozen=True, slots=True)
class Method:
    """One way to parse."""

    part: str
    """The part that it needs first, and that splits raw text for it."""
    parse: Callable[[Parts, Sequence[Sentence], ParseOptions], list[Parse]]
    ranks: bool
    """Whether it weighs several trees. It can then give `nbest`, and it is slow."""
    labelled: bool = True
    confidence: bool = False
    """Whether it can give its brackets' probabilities."""


def _with_parser(
    parts: Parts, sentences: Sequence[Sentence], options: ParseOptions, rerank: bool = False
) -> list[Parse]:
    """For `nbest`, rerank if there is a generator, and otherwise rank the parser's own samples."""
    rerank = rerank or (options.nbest > 1 and parts.find("lm") is not None)
    weight = options.parser_weight
    if weight is None:
        weight = parts.parser_weight() if rerank else 1.0
    parses = parse_with_parser(
        parts.parser(),
        parts.generator() if rerank else None,
        sentences,
        samples=options.samples if rerank or options.nbest > 1 else 0,
        parser_weight=weight,
        seed=options.seed,
        nbest=options.nbest,
    )
    if options.confidence:
        return with_confidence(parts.parser(), sentences, parses, options.samples, options.seed)
    return parses


def _with_beam(parts: Parts, sentences: Sequence[Sentence], options: ParseOptions) -> list[Parse]:
    tagger = parts.parser() if parts.find("parser") else None
    return parse_with_beam(parts.generator(), tagger, sentences, options.beam, options.nbest)


def _with_grammar(
    parts: Parts, sentences: Sequence[Sentence], options: ParseOptions, rerank: bool
) -> list[Parse]:
    return parse_with_grammar(parts.grammar(), sentences, options.nbest, rerank)


def _by_merging(parts: Parts, sentences: Sequence[Sentence], _: ParseOptions) -> list[Parse]:
    return parse_by_merging(parts.merger(), sentences)


METHODS: dict[ParseMethod, Method] = {
    "greedy": Method("parser", _with_parser, ranks=False, confidence=True),
    "rerank": Method("parser", partial(_with_parser, rerank=True), ranks=True, confidence=True),
    "beam": Method("lm", _with_beam, ranks=True),
    "cvg": Method("cvg", partial(_with_grammar, rerank=True), ranks=True),
    "pcfg": Method("cvg", partial(_with_grammar, rerank=False), ranks=True),
    "merge": Method("merge", _by_merging, ranks=False, labelled=False),
}
"""By the names that `ParseMethod` offers, which `--help` reads without importing torch."""


def find_method(name: ParseMethod | None) -> Method:
    return METHODS[name or "greedy"]


def usable_methods(parts: Parts) -> list[ParseMethod]:
    """Return the methods whose first part a model has, in the order of the table."""
    return [name for name, method in METHODS.items() if parts.find(method.part)]


def parsing_conventions(parts: Parts, name: ParseMethod | None) -> Conventions:
    """Return how raw text is split for a method, or say which methods the model does have."""
    try:
        return parts.network(find_method(name).part).vocabulary.conventions
    except MissingPartError as error:
        if usable := usable_methods(parts):
            raise ModelError(f"{error}; it can parse with --method {' or '.join(usable)}") from None
        raise
