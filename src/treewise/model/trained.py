"""A model folder, and the methods that apply its parts to text."""

import heapq
import logging
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypedDict, Unpack

import torch

from treewise.backend.distributed import map_over_processes
from treewise.core.errors import ConfigError, InputError, quoted
from treewise.core.files import PathLike
from treewise.core.keywords import shows_keywords
from treewise.core.limits import SENTENCE_TOKENS
from treewise.core.options import (
    MOST_SAMPLES,
    SAMPLES,
    BeamConfig,
    EmbeddingPart,
    ParseMethod,
    PerplexityMethod,
    SearchMethod,
    VocabularyMode,
    choose_beam,
    refuse_unused,
)
from treewise.core.settings import check_choice, check_count, check_kind, check_range
from treewise.grammar.parsing import (
    own_binary_trees,
    why_unparsed,
)
from treewise.lexicon.coverage import check_coverage
from treewise.outcomes import written_words
from treewise.parsing.methods import ParseOptions, find_method, parse_sentences, parsing_conventions
from treewise.parts import BUNDLED, Parts
from treewise.recursive.phrases import embed_phrases
from treewise.results import (
    Embedding,
    Generated,
    NextWord,
    Parse,
    Perplexity,
    SentenceMeasures,
    Sentiment,
)
from treewise.rnng.generating import sample_sentences
from treewise.rnng.network import RNNG
from treewise.rnng.reranking import check_labels_shared
from treewise.rnng.scoring import check_covers
from treewise.sentiment.classifier import NodeClassifier
from treewise.sentiment.opinions import classify_with_opinions
from treewise.sentiment.prediction import classifier_trees, classify
from treewise.surprisal.base import LanguageModel, SpaceWith
from treewise.surprisal.context import with_context
from treewise.surprisal.doubt import Doubt
from treewise.surprisal.probability import as_generated, by_importance, joint_log_probs
from treewise.surprisal.records import count_nodes
from treewise.surprisal.rnng import RNNGLanguageModel
from treewise.surprisal.scorer import ConfiguredScorer, Scoring
from treewise.text.conventions import Conventions
from treewise.text.sentences import InputKind, Sentence, Text, as_sentences, without_limit
from treewise.text.tokens import tokenize
from treewise.trees.normal import normalize
from treewise.trees.tree import Tree

log = logging.getLogger("treewise")

Others = Sequence["Model | PathLike"] | PathLike
Loader = Callable[..., "Model"]
"""`load`, with which a model opens the others that it needs."""


class ScoringKeywords(TypedDict, total=False):
    """The arguments of `Scoring`, as a type checker needs them for `**keywords`."""

    measures: str | Iterable[str]
    beam: BeamConfig | None
    search: SearchMethod
    particles: int | None
    tolerance: float | None
    vocabulary: VocabularyMode | None
    context: bool | None
    space_with: SpaceWith | None
    start_token: str | None
    language: str | None
    allow_unknown: bool
    also: Others
    analysis: Mapping[str, str] | None
    samples: int | None
    seed: int
    nbest: int


class Model:
    """A trained model. Get one from `load`.

    Its parts are loaded when first needed: "parser", "lm" (the generator, a language model of
    sentences with their trees), "sentiment", "merge" and "cvg". A model may have any of them.

    In every method, `text` is a string of prose or a list with one sentence per item. For other
    input, set `input` to "lines" (one sentence per line), "tokens" (your own, as strings or
    lists), "tagged" (likewise, or lists of (word, tag) pairs) or "trees".

    A list always gives one result per item, in order. An item fails if it is missing or broken,
    or holds several trees or, with `input="text"`, several sentences. Its result then has
    `status == "failed"` and a `message`, and the other items are unaffected.

    Text in which the model knows few of the words is refused, unless `allow_unknown` is true.

    A model is pickled as a reference to its folders, which must still hold the same weights when
    it is unpickled.
    """

    def __init__(
        self, path: Path, parser_path: Path | None, device: torch.device, load: Loader
    ) -> None:
        self.path, self._parser_path, self.device = path, parser_path, device
        self._load = load
        self._opened: dict[PathLike, Model] = {}
        self.parts = Parts(path, parser_path or path, device, self._why_no_parts())
        """Its networks, for the rest of the package."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as a reference to the folders, which must still hold the weights in use."""
        parser_path = self._parser_path and self._parser_path.absolute()
        arguments = self._lasting_path(), parser_path, self.device, self._load
        return _reopen, (type(self), arguments, self.parts.in_use())

    def __repr__(self) -> str:
        return f"treewise.load({str(self.path)!r})"

    def parse(
        self,
        text: Text,
        *,
        input: InputKind | None = None,
        method: ParseMethod | None = None,
        nbest: int = 1,
        confidence: bool = False,
        function_tags: bool = False,
        root: bool = False,
        samples: int | None = None,
        parser_weight: float | None = None,
        beam: BeamConfig | None = None,
        seed: int = 0,
        allow_unknown: bool = False,
    ) -> list[Parse]:
        """Parse text into phrase-structure trees, and return a `Parse` for each sentence.

        Args:
            method: "greedy" (the default and fastest), "rerank" (the most accurate) or "beam";
                or "cvg", "pcfg" or "merge", for a model from `train_cvg` or `train_merge`. With
                `nbest`, the default is to rerank, or to use the parser's own ranking if there is
                no generator.
            nbest: The most trees to keep for a sentence.
            confidence: Give each bracket's probability, in `brackets`. For "greedy" and "rerank".
            function_tags: Add the Penn Treebank's function tags to English labels, as in NP-SBJ.
                A model that was trained with `keep_function_tags` gives its own.
            root: Wrap each tree in ROOT.
            samples: How many trees to sample for reranking and confidence; 100 by default.
            parser_weight: The parser's weight in the reranking score, from 0 to 1. By default,
                the weight that was tuned in training, or 0 under the paper preset.
            beam: A `BeamConfig`, for the method "beam".
        """
        options = ParseOptions(
            method=method,
            nbest=nbest,
            confidence=confidence,
            function_tags=function_tags,
            root=root,
            samples=samples,
            parser_weight=parser_weight,
            beam=beam,
            seed=seed,
        )
        options.check(self.parts)
        sentences = as_sentences(text, input, parsing_conventions(self.parts, method))
        self._check_words(find_method(method).part, text, sentences, allow_unknown)
        return map_over_processes(lambda own: parse_sentences(self.parts, own, options), sentences)

    def perplexity(
        self,
        text: Text,
        *,
        input: InputKind | None = None,
        method: PerplexityMethod | None = None,
        samples: int | None = None,
        beam: BeamConfig | None = None,
        vocabulary: VocabularyMode | None = None,
        seed: int = 0,
        allow_unknown: bool = False,
    ) -> Perplexity:
        """Return the perplexity of whole sentences, with each one's log-probability.

        Args:
            method: "importance" sampling from the parser (the default), or "beam" search.
            samples: How many trees to sample for each sentence in importance sampling; 100 by
                default.
            beam: A `BeamConfig`, for the method "beam".
            vocabulary: "open" counts the probability of an unknown word's spelling, and "closed"
                does not. By default, the model's own setting.
        """
        check_choice("method", method, PerplexityMethod | None)
        check_count("samples", samples, 1, MOST_SAMPLES)
        scorer = self.scorer(Scoring(beam=beam, vocabulary=vocabulary))
        language_model, sentences = scorer.model, as_sentences(text, input, scorer.conventions)
        self._check_words("lm", text, sentences, allow_unknown)
        if not scorer.provenance.beam:
            refuse_unused("to an hf: model", method=method, samples=samples)
            return language_model.perplexity(sentences)
        if method == "beam":
            refuse_unused("to beam search", samples=samples)
            return language_model.perplexity(sentences)
        refuse_unused("to importance sampling", "add --method beam", beam=beam)
        parser, generator, samples = self.parts.parser(), self.parts.generator(), samples or SAMPLES
        check_labels_shared(parser, generator, "--method beam")
        self.parts.warn_once(check_covers(parser, generator))
        results = by_importance(parser, generator, sentences, samples, seed, vocabulary)
        return replace(
            language_model.perplexity([]),
            sentences=tuple(results),
            method=f"importance, {samples} samples",
        )

    def log_prob(
        self, trees: Tree | str | Iterable[Tree | str], *, vocabulary: VocabularyMode | None = None
    ) -> list[float]:
        """Return log p(words, tree) in nats for each tree, or -inf if the model cannot build it.

        An item of a list that is not exactly one tree, or has no words, gets NaN and a warning.
        """
        check_choice("vocabulary", vocabulary, VocabularyMode | None)
        generator, cleaned = self.parts.generator(), list[Tree | None]()
        keep = bool(self.parts.stored("lm").settings.get("keep_function_tags"))
        for number, given in enumerate([trees] if isinstance(trees, Tree | str) else trees, 1):
            try:
                raw = Tree.from_string(given) if isinstance(given, str) else given
                if not isinstance(raw, Tree):
                    raise ConfigError("there is no tree")
                if (tree := normalize(raw, keep_function_tags=keep)) is None:
                    raise ConfigError(f"the tree {raw} has no words")
                cleaned.append(tree)
            except (ConfigError, InputError) as error:
                if given is trees:
                    raise
                log.warning("item %d: %s", number, error)
                cleaned.append(None)
        found = iter(joint_log_probs(generator, [*filter(None, cleaned)], vocabulary))
        return [next(found) if tree else math.nan for tree in cleaned]

    @shows_keywords(Scoring)
    def surprisal(
        self, text: Text, *, input: InputKind | None = None, **keywords: Unpack[ScoringKeywords]
    ) -> list[SentenceMeasures]:
        """Return each word's surprisal in bits, and any other `measures`, sentence by sentence.

        The probability that a sentence ends where it does is not included.

        Args:
            input: With "trees", node counts are taken from the given trees.
        """
        scoring = Scoring(**keywords).for_input(
            (input or "text") if isinstance(text, str) else "lines"
        )
        if not scoring.needs_model(input):
            return [
                count_nodes(s, scoring.chosen) for s in as_sentences(text, input, Conventions())
            ]
        scorer = self.scorer(scoring)
        sentences = as_sentences(text, input, scorer.conventions)
        if _is_users(text, sentences):
            scorer.check_words(sentences, sentences[0].source)
        results = scorer.measure([*with_context(sentences)] if scorer.context else sentences)
        scorer.warn_of_doubt()
        return results

    def predict(
        self, text: str = "", *, top: int = 10, beam: BeamConfig | None = None
    ) -> list[NextWord]:
        """Return the `top` likeliest next words, given that the sentence does not end here.

        They are the generator's own tokens. An hf: model, or a generator with a pretrained
        backbone, gives the first subword piece of each word, and sees earlier sentences too.
        """
        check_kind("text", text, str)
        check_count("top", top, 1)
        language_model = self.scorer(Scoring(beam=beam)).model
        found = with_context(as_sentences(text, "text", language_model.conventions))
        *earlier, prefix = [*found] or [Sentence("", ())]
        if not language_model.provenance.beam:
            prefix = without_limit(prefix, language_model.conventions)
        if prefix.problem:
            raise ConfigError(f"the prefix has {prefix.problem}")
        if earlier and not language_model.reads_context:
            log.warning("%s reads only the last sentence, %s", self.name, quoted(prefix.text))
        best = heapq.nlargest(top, language_model.predict(prefix).items(), key=lambda pair: pair[1])
        return [NextWord(text=word, probability=probability) for word, probability in best]

    def generate(
        self,
        count: int = 1,
        *,
        prefix: str = "",
        temperature: float = 1.0,
        max_words: int = 100,
        beam: BeamConfig | None = None,
        seed: int = 0,
    ) -> list[Generated]:
        """Sample sentences with their trees.

        Args:
            prefix: Raw text with which each one begins.
            temperature: Below 1 gives more predictable sentences, and above 1 more varied ones.
            max_words: End a sentence once it has this many tokens after the prefix.
        """
        batches = self.generate_batches(count, prefix, temperature, max_words, beam, seed)
        return [sentence for batch in batches for sentence in batch]

    def generate_batches(
        self,
        count: int,
        prefix: str,
        temperature: float,
        max_words: int,
        beam: BeamConfig | None,
        seed: int,
    ) -> Iterator[list[Generated]]:
        """Yield what `generate` returns, a batch at a time."""
        check_count("count", count, 0)
        check_range("temperature", temperature, 0.001, 1000)
        check_count("max_words", max_words, 1, SENTENCE_TOKENS.value)
        check_count("seed", seed, 0)
        generator = self.parts.generator()
        begun = written_words(Sentence(prefix, tuple(tokenize(prefix, self.conventions("lm")))))
        check_range("the prefix's length", len(begun), 0, SENTENCE_TOKENS.value)
        if not begun:
            refuse_unused("without a --prefix to search", beam=beam)
        tagger = self.parts.tagger()
        for drafts in sample_sentences(
            generator,
            count,
            begun,
            temperature=temperature,
            max_words=len(begun) + max_words,
            seed=seed,
            beam=choose_beam(beam),
        ):
            yield as_generated(generator, tagger, drafts, prefix, len(begun))

    def sentiment(
        self,
        text: Text,
        *,
        input: InputKind | None = None,
        opinions: bool = False,
        allow_unknown: bool = False,
    ) -> list[Sentiment]:
        """Classify each sentence and every phrase in it. Given trees keep their structure.

        Args:
            opinions: Also find each sentence's praise and blame, and what they are about.
        """
        sentences = as_sentences(text, input, self.conventions("sentiment"))
        self._check_words("sentiment", text, sentences, allow_unknown)
        run = classify_with_opinions if opinions else classify
        return run(self.parts.classifier(), self.parts.parser, sentences)

    def embed(
        self,
        text: Text,
        *,
        input: InputKind | None = None,
        part: EmbeddingPart = "sentiment",
        allow_unknown: bool = False,
    ) -> list[Embedding]:
        """Return a vector for each sentence and every phrase in it.

        Args:
            part: Which recursive network makes the vectors: "sentiment", "merge" or "cvg".
        """
        check_choice("part", part, EmbeddingPart)
        sentences = as_sentences(text, input, self.conventions(part))
        self._check_words(part, text, sentences, allow_unknown)
        network = self.parts.network(part)
        assert not isinstance(network, RNNG)
        if isinstance(network, NodeClassifier):
            return embed_phrases(
                network.encoder, sentences, classifier_trees(network, self.parts.parser)
            )
        return embed_phrases(
            network.encoder, sentences, partial(own_binary_trees, network), why_unparsed
        )

    def info(self) -> dict[str, dict[str, Any]]:
        """Return each part's architecture, vocabulary, training data and scores."""
        return {name: self.parts.describe(name) for name in self.parts.folders()}

    def conventions(self, part: str) -> Conventions:
        """Return how a part, such as "parser", splits raw text."""
        return self.parts.network(part).vocabulary.conventions

    def fingerprint(self, part: str) -> str:
        """Return a short checksum of a part's weights, to record beside results."""
        return self.parts.fingerprint(part)

    def log_frequencies(self, tokens: Iterable[str]) -> list[float]:
        """Return the natural log of each token's share of the generator's training data."""
        return [*map(self.parts.generator().vocabulary.log_frequency, tokens)]

    @property
    def name(self) -> str:
        """What `load` takes to open it."""
        return self.path.name if self.path.parent == BUNDLED else str(self.path)

    def open_all(self) -> None:
        """Build every network now, so that a damaged or missing one is found at once."""
        for name in self.parts.folders():
            self.parts.network(name)

    def scorer(self, scoring: Scoring) -> ConfiguredScorer:
        """Return this model and those of `scoring.also`, set up for the rest of the package.

        With `context`, a model that cannot read any is named: as an error if none of them can.
        """
        others = self._others(scoring.also)
        main = self._language_model(scoring)
        surprisal_only = replace(scoring, analysis=None, samples=None, nbest=0)
        rest = {column: other._language_model(surprisal_only) for column, other in others.items()}
        pairs = zip([self, *others.values()], [main, *rest.values()], strict=True)
        without = [model.name for model, own in pairs if scoring.context and not own.reads_context]
        problem = f"{' and '.join(without)} cannot use context"
        if len(without) > len(others):
            raise ConfigError(
                f"{problem}\nhint: an hf: model can, and so can one with a --backbone"
            )
        self.parts.warn_once(f"{problem}, so reads each sentence by itself" if without else "")
        if scoring.needs_parser:
            self.parts.folder("parser")  # refused now, and not after the first search
        return ConfiguredScorer(main, rest, scoring, self._trees)

    def _trees(self, sentences: Sequence[Sentence]) -> Iterator[Tree | None]:
        return (own.tree if own.status == "ok" else None for own in self.parse(sentences))

    def _check_words(self, part: str, text: Text, sentences: list[Sentence], allowed: bool) -> None:
        if not allowed and self.parts.find(part) and _is_users(text, sentences):
            check_coverage(self.parts.network(part).vocabulary, sentences, sentences[0].source)

    def _language_model(self, scoring: Scoring) -> LanguageModel:
        generator, name = self.parts.generator(), self.fingerprint("lm")
        return RNNGLanguageModel(
            generator, name, scoring.config, scoring.vocabulary, Doubt(), scoring.request
        )

    def _lasting_path(self) -> Path:
        """Return a path that names this model in any working directory."""
        return self.path.absolute()

    def _short_name(self) -> str:
        return self.path.resolve().name

    def _why_no_parts(self) -> str:
        return ""

    def _others(self, also: Others) -> dict[str, "Model"]:
        """Open the models of an `also` argument, once each, and name a column for each."""
        others: dict[str, Model] = {}
        for given in [also] if isinstance(also, str | os.PathLike | Model) else also:
            if not isinstance(given, Model) and given not in self._opened:
                self._opened[given] = self._load(given, device=str(self.device))
            other = given if isinstance(given, Model) else self._opened[given]
            name = "surprisal_" + re.sub(r"\W", "_", other._short_name())
            others[f"{name}_{len(others) + 1}" if name in others else name] = other
        return others


def _is_users(text: Text, sentences: list[Sentence]) -> bool:
    """Return False for trees, and for `Sentence`s, whose reader judges their whole text."""
    ready = isinstance(text, list) and any(isinstance(item, Sentence) for item in text)
    return bool(sentences) and not ready and not any(sentence.tree for sentence in sentences)


def _reopen(kind: type[Model], arguments: tuple[Any, ...], fingerprints: dict[str, str]) -> Model:
    model = kind(*arguments)
    model.parts.expected = fingerprints
    return model
