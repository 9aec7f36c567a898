"""The one table of ways to parse."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from treewise.core.errors import ConfigError, ModelError
from treewise.core.options import (
    MOST_SAMPLES,
    SAMPLES,
    BeamConfig,
    ParseMethod,
    choose_beam,
    refuse_unused,
)
from treewise.core.settings import check_choice, check_count, check_kind, check_range
from treewise.grammar.parsing import parse_by_merging, parse_with_grammar
from treewise.parsing.confidence import with_confidence
from treewise.parsing.labels import needs_tagger, with_function_tags, with_root
from treewise.parsing.list_markers import parse_without_markers
from treewise.parsing.rnng import parse_with_beam, parse_with_parser
from treewise.parts import MissingPartError, Parts
from treewise.results import Parse
from treewise.rnng.network import RNNG
from treewise.rnng.reranking import check_labels_shared
from treewise.text.conventions import Conventions
from treewise.text.sentences import Sentence


@dataclass(frozen=True, slots=True, kw_only=True)
class ParseOptions:
    """The arguments of `Model.parse`, which describes them."""

    method: ParseMethod | None
    nbest: int
    samples: int | None
    parser_weight: float | None
    beam: BeamConfig | None
    seed: int
    confidence: bool
    function_tags: bool = False
    root: bool = False

    def check(self, parts: Parts) -> None:
        """Refuse a value that is out of range, and an option that the method does not use."""
        check_choice("method", self.method, ParseMethod | None)
        check_count("nbest", self.nbest, 1)
        check_count("samples", self.samples, 1, MOST_SAMPLES)
        check_range("parser_weight", self.parser_weight, 0, 1)
        check_kind("beam", self.beam, BeamConfig)
        check_kind("function_tags", self.function_tags, bool)
        check_kind("root", self.root, bool)
        name, method = self.method, find_method(self.method)
        if name and not method.ranks and self.nbest > 1:
            raise ConfigError(f"{name} gives one tree; for nbest choose another method")
        if self.confidence and not method.confidence:
            raise ConfigError(f"{name} gives no confidence; choose the method greedy or rerank")
        if self.function_tags and not method.labelled:
            raise ConfigError(f"{name} gives no labels, so no function tags; choose another method")
        if self.function_tags and parts.find(method.part):
            needs_tagger(parts, method.part)  # refused now, and not after the text is read
        if name != "beam":
            refuse_unused("without --method beam", beam=self.beam)
        if not self.reranks(parts):
            refuse_unused("without --method rerank", parser_weight=self.parser_weight)
        if not (name == "rerank" or self.confidence or (name is None and self.nbest > 1)):
            hint = "trees are sampled for --method rerank and for --confidence"
            refuse_unused(f"to {name or 'greedy'} parsing", hint, samples=self.samples)

    def reranks(self, parts: Parts) -> bool:
        """For `nbest`, the default is to rerank if there is a generator."""
        by_default = self.method is None and self.nbest > 1 and parts.find("lm") is not None
        return self.method == "rerank" or by_default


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


def _with_parser(parts: Parts, sentences: Sequence[Sentence], options: ParseOptions) -> list[Parse]:
    rerank, samples = options.reranks(parts), options.samples or SAMPLES
    weight = options.parser_weight
    if rerank and weight != 1:
        instead = "the parser alone, with --method greedy or, for --nbest, --parser-weight 1"
        check_labels_shared(parts.parser(), parts.generator(), instead)
    if weight is None:
        weight = parts.parser_weight() if rerank else 1.0
    parses = parse_with_parser(
        parts.parser(),
        parts.generator() if rerank else None,
        sentences,
        samples=samples if rerank or options.nbest > 1 else 0,
        parser_weight=weight,
        seed=options.seed,
        nbest=options.nbest,
    )
    if options.confidence:
        return with_confidence(parts.parser(), sentences, parses, samples, options.seed)
    return parses


def _with_beam(parts: Parts, sentences: Sequence[Sentence], options: ParseOptions) -> list[Parse]:
    tagger, search = parts.tagger(), choose_beam(options.beam)
    return parse_with_beam(parts.generator(), tagger, sentences, search, options.nbest)


def _with_grammar(
    parts: Parts, sentences: Sequence[Sentence], options: ParseOptions, rerank: bool
) -> list[Parse]:
    return parse_with_grammar(parts.grammar(), sentences, options.nbest, rerank)


def _by_merging(parts: Parts, sentences: Sequence[Sentence], _: ParseOptions) -> list[Parse]:
    return parse_by_merging(parts.merger(), sentences)


METHODS: dict[ParseMethod, Method] = {
    "greedy": Method("parser", _with_parser, ranks=False, confidence=True),
    "rerank": Method("parser", _with_parser, ranks=True, confidence=True),
    "beam": Method("lm", _with_beam, ranks=True),
    "cvg": Method("cvg", partial(_with_grammar, rerank=True), ranks=True),
    "pcfg": Method("cvg", partial(_with_grammar, rerank=False), ranks=True),
    "merge": Method("merge", _by_merging, ranks=False, labelled=False),
}
"""By the names that `ParseMethod` offers, which `--help` reads without importing torch."""


def find_method(name: ParseMethod | None) -> Method:
    return METHODS[name or "greedy"]


def parse_sentences(
    parts: Parts, sentences: Sequence[Sentence], options: ParseOptions
) -> list[Parse]:
    """Parse by the chosen method, and add any function tags and roots."""
    method = find_method(options.method)

    def plain(own: Sequence[Sentence]) -> list[Parse]:
        return method.parse(parts, own, options)

    parse: Callable[[Sequence[Sentence]], list[Parse]] = plain
    if options.function_tags and needs_tagger(parts, method.part):
        parse = partial(with_function_tags, parse)
    if isinstance(network := parts.network(method.part), RNNG):
        parse = partial(parse_without_markers, parse, network, options.confidence)
    parses = parse(sentences)
    return [*map(with_root, parses)] if options.root else parses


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
