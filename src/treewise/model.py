"""A model folder, and the methods that apply its parts to text."""

import heapq
import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch

from treewise.backend.distributed import map_over_processes
from treewise.backend.runtime import find_device
from treewise.core.errors import ConfigError, ModelError, quoted
from treewise.core.files import PathLike
from treewise.core.limits import SENTENCE_TOKENS
from treewise.core.options import (
    NODE_COUNTS,
    SAMPLES,
    BeamConfig,
    EmbeddingPart,
    ParseMethod,
    PerplexityMethod,
    SearchConfig,
    SearchMethod,
    VocabularyMode,
    choose_beam,
    choose_measures,
)
from treewise.core.settings import check_choice, check_count, check_kind, check_range
from treewise.grammar.parsing import (
    own_binary_trees,
    why_unparsed,
)
from treewise.outcomes import written_words
from treewise.parsing.methods import ParseOptions, find_method, parsing_conventions
from treewise.parts import BUNDLED, PARTS, PLAIN_PREFIX, Parts, PartsReference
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
from treewise.rnng.scoring import check_covers
from treewise.sentiment.classifier import NodeClassifier
from treewise.sentiment.prediction import classifier_trees, classify
from treewise.store.folders import find_part
from treewise.surprisal.analyses import NO_ANALYSES, AnalysisRequest
from treewise.surprisal.base import LanguageModel
from treewise.surprisal.causal import CausalLanguageModel
from treewise.surprisal.context import with_context
from treewise.surprisal.doubt import Doubt
from treewise.surprisal.measures import count_nodes
from treewise.surprisal.probability import as_generated, by_importance, joint_log_probs
from treewise.surprisal.rnng import RNNGLanguageModel
from treewise.surprisal.several import SeveralModels
from treewise.text.conventions import Conventions
from treewise.text.sentences import InputKind, Sentence, Text, as_sentences
from treewise.text.tokens import tokenize
from treewise.trees.normal import normalize
from treewise.trees.tree import Tree

log = logging.getLogger("treewise")

_MOST_SAMPLES = 1_000_000

Others = Sequence["Model | PathLike"] | PathLike


def load(
    model: PathLike | None = None, *, parser: PathLike | None = None, device: str = "cpu"
) -> "Model":
    """Open a model folder, by default the bundled English model (also named "en").

    Args:
        model: The folder, or a bundled model: "en", "en-large", "en-large-top-down", "zh" or
            "zh-large". Or "hf:" and the name or folder of a causal Hugging Face model, which gives
            words' probabilities but no trees.
        parser: Another model, whose parser is used in place of this one's.
        device: The torch device to run on.
    """
    name = "en" if model is None else os.fspath(model)
    folder = Path(name) if name.startswith(PLAIN_PREFIX) else _locate(name)
    return Model(folder, folder if parser is None else _locate(parser), find_device(device))


def _locate(model: PathLike) -> Path:
    name, bundled = os.fspath(model), sorted(path.name for path in BUNDLED.glob("*/"))
    for folder in (Path(name), *([BUNDLED / name] if name in bundled else [])):
        if any(find_part(folder, part) for part in PARTS):
            return folder
    if not os.path.exists(name):
        hint = f"\nhint: for a Hugging Face model, write {PLAIN_PREFIX}{name}"
        hint = hint if re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) else ""
        raise ModelError(f"{name}: no such model folder (bundled: {', '.join(bundled)}){hint}")
    is_part = (Path(name) / "settings.json").exists()
    hint = "name the folder above it" if is_part else "`treewise train rnng` makes one"
    raise ModelError(f"{name}: not a model: it has no part such as parser/ or lm/\nhint: {hint}")


class Model:
    """A folder of trained parts, each loaded when first needed. Get one from `load`.

    In its methods, `text` is a string of prose or a list of sentences. `input` says otherwise:
    "lines" (a sentence a line), "tokens" or "tagged" (the user's own, as strings or lists), or
    "trees". A list gives one result an item, in order, whether or not that item succeeds.
    """

    def __init__(self, path: Path, parser_path: Path, device: torch.device) -> None:
        self.path, self._device = path, device
        self._parts = Parts(path, parser_path, device)
        self._opened: dict[PathLike, Model] = {}
        self._doubt = Doubt()

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as a reference to the folders, which must still hold the weights in use."""
        return _reopen, (self._parts.reference(),)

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
        samples: int = SAMPLES,
        parser_weight: float | None = None,
        beam: BeamConfig | None = None,
        seed: int = 0,
    ) -> list[Parse]:
        """Parse sentences.

        Args:
            method: "greedy" (the default), "rerank" or "beam"; or with the max-margin parts,
                "cvg", "pcfg" or "merge". With `nbest`, the default is to rerank, or to rank the
                parser's samples by itself if there is no generator.
            nbest: The most trees to keep for a sentence.
            confidence: Give each bracket's probability, in `brackets`. For "greedy" and "rerank".
            samples: Trees drawn from the parser for reranking and confidence, up to 1,000,000.
            parser_weight: The parser's share of the reranking score, 0 to 1. By default it is
                the one tuned on dev, or 0 under the paper preset.
        """
        check_choice("method", method, ParseMethod | None)
        check_count("nbest", nbest, 1)
        check_count("samples", samples, 1, _MOST_SAMPLES)
        check_range("parser_weight", parser_weight, 0, 1)
        if method and not find_method(method).ranks and nbest > 1:
            raise ConfigError(f"{method} gives one tree; for nbest choose another method")
        if confidence and not find_method(method).confidence:
            raise ConfigError(f"{method} gives no confidence; choose the method greedy or rerank")
        sentences = as_sentences(text, input, parsing_conventions(self._parts, method))
        options = ParseOptions(
            nbest=nbest,
            confidence=confidence,
            samples=samples,
            parser_weight=parser_weight,
            beam=choose_beam(beam),
            seed=seed,
        )
        parse = find_method(method).parse
        return map_over_processes(lambda own: parse(self._parts, own, options), sentences)

    def perplexity(
        self,
        text: Text,
        *,
        input: InputKind | None = None,
        method: PerplexityMethod = "importance",
        samples: int = SAMPLES,
        beam: BeamConfig | None = None,
        vocabulary: VocabularyMode | None = None,
        seed: int = 0,
    ) -> Perplexity:
        """Return the perplexity of whole sentences, with each one's log-probability.

        Args:
            method: "importance" sampling from the parser, or "beam" search.
            vocabulary: "open" pays for spelling out unknown words; "closed" stops at their type.
                The default is the generator's own setting.
        """
        check_choice("method", method, PerplexityMethod)
        check_count("samples", samples, 1, _MOST_SAMPLES)
        language_model = self._language_model(beam, vocabulary)
        sentences = as_sentences(text, input, language_model.conventions)
        if method == "beam" or self._parts.plain_name:
            return language_model.perplexity(sentences)
        parser, generator = self._parts.parser(), self._parts.generator()
        self._parts.warn_once(check_covers(parser, generator))
        results = by_importance(parser, generator, sentences, samples, seed, vocabulary)
        return replace(
            language_model.perplexity([]),
            sentences=tuple(results),
            method=f"importance, {samples} samples",
        )

    def log_prob(
        self, trees: Tree | str | Iterable[Tree | str], *, vocabulary: VocabularyMode | None = None
    ) -> list[float]:
        """Return log p(words, tree) in nats for each tree; -inf for one it cannot build."""
        check_choice("vocabulary", vocabulary, VocabularyMode | None)
        generator, cleaned = self._parts.generator(), []
        keep = bool(self._parts.stored("lm").settings.get("keep_function_tags"))
        for given in [trees] if isinstance(trees, Tree | str) else trees:
            raw = Tree.from_string(given) if isinstance(given, str) else given
            if (tree := normalize(raw, keep_function_tags=keep)) is None:
                raise ConfigError(f"the tree {raw} has no words")
            cleaned.append(tree)
        return joint_log_probs(generator, cleaned, vocabulary)

    def surprisal(
        self,
        text: Text,
        *,
        input: InputKind | None = None,
        measures: str | Iterable[str] = "surprisal",
        beam: BeamConfig | None = None,
        vocabulary: VocabularyMode | None = None,
        context: bool = False,
        also: Others = (),
        search: SearchMethod = "beam",
        particles: int | None = None,
        tolerance: float | None = None,
        analysis: Mapping[str, str] | None = None,
        samples: int = SAMPLES,
        seed: int = 0,
        nbest: int = 0,
    ) -> list[SentenceMeasures]:
        """Return each word's surprisal in bits, and any other `measures` ("all" for every one).

        Sentences are scored as prefixes: nothing is charged for ending them. Given trees, the
        node counts are those of the trees.

        Args:
            beam: Fixed widths. By default the search spends its effort where words need it.
            search: "particles" takes a particle filter in place of a beam.
            particles: How many it has; 10,000 by default.
            tolerance: How unlikely an analysis the default search still follows: 0.005 if unset.
                From 0.0001, the widest search, to 0.5.
            context: Let a pretrained model read the earlier sentences of the same paragraph. A
                list is one paragraph, up to any blank item.
            also: Other models, whose surprisal is added to each word's `also` and to `rows()`.
            analysis: Tgrep patterns by name. Each word's `analysis`, and `rows()`, get the
                probability that the finished tree matches each, given the words so far. The trees
                have each word's commonest tag.
            samples: Completions of each token's analyses, from which that is estimated.
            nbest: How many of the likeliest analyses to keep in each word's `nbest`.
        """
        request = AnalysisRequest(analysis, samples, seed, nbest)
        check_choice("vocabulary", vocabulary, VocabularyMode | None)
        measures = [measures] if isinstance(measures, str) else list(measures)
        chosen = choose_measures(measures)
        only_counts = set(chosen) <= NODE_COUNTS and input == "trees" and not (also or request)
        conventions = Conventions() if only_counts else self.conventions("lm")
        sentences = as_sentences(text, input, conventions)
        if only_counts and all(sentence.tree for sentence in sentences):
            return [count_nodes(sentence, chosen) for sentence in sentences]
        config = choose_beam(beam, search, particles, tolerance)
        language_model = self._language_model(config, vocabulary, context, also, request)
        if context:
            sentences = list(with_context(sentences))
        chosen = choose_measures(measures, language_model.measures)
        with self._doubt.warning(chosen):
            return language_model.measure(sentences, chosen)

    def predict(
        self, text: str = "", *, top: int = 10, beam: BeamConfig | None = None
    ) -> list[NextWord]:
        """Return the `top` likeliest words after a prefix, given that its sentence goes on.

        They are a generator's own tokens. For a pretrained model, or a generator with a backbone,
        they are the first subword pieces of words, and earlier sentences are read as context.
        """
        check_kind("text", text, str)
        check_count("top", top, 1)
        language_model = self._language_model(beam)
        found = with_context(as_sentences(text, "text", language_model.conventions))
        *earlier, prefix = [*found] or [Sentence("", ())]
        if prefix.problem:
            raise ConfigError(f"the prefix has {prefix.problem}")
        if earlier and not language_model.reads_context:
            log.warning("%s reads only the last sentence, %s", self._name, quoted(prefix.text))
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
            temperature: Below 1 favours likely actions and words; above 1, unlikely ones.
            max_words: Tokens after the prefix, at which a sentence is closed.
        """
        batches = self._generate(count, prefix, temperature, max_words, beam, seed)
        return [sentence for batch in batches for sentence in batch]

    def _generate(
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
        generator = self._parts.generator()
        begun = written_words(Sentence(prefix, tuple(tokenize(prefix, self.conventions("lm")))))
        check_range("the prefix's length", len(begun), 0, SENTENCE_TOKENS.value)
        for drafts in sample_sentences(
            generator,
            count,
            begun,
            temperature=temperature,
            max_words=len(begun) + max_words,
            seed=seed,
            beam=choose_beam(beam),
        ):
            yield as_generated(generator, drafts, prefix, len(begun))

    def sentiment(self, text: Text, *, input: InputKind | None = None) -> list[Sentiment]:
        """Classify each sentence and every phrase in it. Given trees keep their structure."""
        sentences = as_sentences(text, input, self.conventions("sentiment"))
        return classify(self._parts.classifier(), self._parts.parser, sentences)

    def embed(
        self, text: Text, *, input: InputKind | None = None, part: EmbeddingPart = "sentiment"
    ) -> list[Embedding]:
        """Return the vector that a part gives each sentence and every phrase in it."""
        check_choice("part", part, EmbeddingPart)
        sentences = as_sentences(text, input, self.conventions(part))
        network = self._parts.network(part)
        assert not isinstance(network, RNNG)
        if isinstance(network, NodeClassifier):
            return embed_phrases(
                network.encoder, sentences, classifier_trees(network, self._parts.parser)
            )
        return embed_phrases(
            network.encoder, sentences, partial(own_binary_trees, network), why_unparsed
        )

    def info(self) -> dict[str, dict[str, Any]]:
        """Return each part's architecture, vocabulary and card."""
        if self._parts.plain_name:
            model = self._parts.plain_model()
            described = {"fingerprint": model.fingerprint, "vocabulary_size": len(model.texts)}
            return {"lm": described | {"revision": model.revision, "window": model.window}}
        return {name: self._parts.describe(name) for name in self._parts.folders()}

    def conventions(self, part: str) -> Conventions:
        """Return how a part, such as "parser", splits raw text."""
        if self._parts.plain_name and part == "lm":
            return CausalLanguageModel.conventions
        return self._parts.network(part).vocabulary.conventions

    def fingerprint(self, part: str) -> str:
        """Return a short name for a part's exact weights, to record beside results."""
        return self._parts.fingerprint(part)

    def log_frequencies(self, tokens: Iterable[str]) -> list[float]:
        """Return the natural log of each token's share of the generator's training data."""
        return self._language_model().log_frequencies(tokens)

    @property
    def _name(self) -> str:
        return self.path.name if self.path.parent == BUNDLED else str(self.path)

    def _language_model(
        self,
        beam: SearchConfig | None = None,
        vocabulary: VocabularyMode | None = None,
        context: bool = False,
        also: Others = (),
        request: AnalysisRequest = NO_ANALYSES,
    ) -> LanguageModel:
        """Return all that tables, benchmarks and the explorer see of this model and `also`.

        With `context`, a model that cannot read any is named: as an error if none of them can.
        """
        check_choice("vocabulary", vocabulary, VocabularyMode | None)
        others = self._others(also)
        request.check_names(others)
        main = self._own_language_model(choose_beam(beam), vocabulary, self._doubt, request)
        rest = {
            k: other._own_language_model(choose_beam(beam), vocabulary, Doubt())
            for k, other in others.items()
        }
        pairs = zip([self, *others.values()], [main, *rest.values()], strict=True)
        without = [model._name for model, own in pairs if context and not own.reads_context]
        problem = f"{' and '.join(without)} cannot use context"
        if len(without) > len(others):
            raise ConfigError(
                f"{problem}\nhint: an hf: model can, and so can one with a --backbone"
            )
        self._parts.warn_once(f"{problem}, so reads each sentence by itself" if without else "")
        return SeveralModels(main, rest) if rest else main

    def _own_language_model(
        self,
        beam: SearchConfig,
        vocabulary: VocabularyMode | None,
        doubt: Doubt,
        request: AnalysisRequest = NO_ANALYSES,
    ) -> LanguageModel:
        if not self._parts.plain_name:
            generator, name = self._parts.generator(), self.fingerprint("lm")
            return RNNGLanguageModel(generator, name, beam, vocabulary, doubt, request)
        if request:
            raise ConfigError(
                f"{self._name} is a plain language model with no trees, so has no analyses\n"
                "hint: choose a model with a generator, and name this one in --also"
            )
        if vocabulary == "closed":
            raise ConfigError(f"{self._name} spells out every word, so is never closed")
        return CausalLanguageModel(self._parts.plain_model(), self._english.log_frequencies)

    @cached_property
    def _english(self) -> "Model":
        """The bundled model, whose word counts stand in for those that a plain model lacks."""
        return load(BUNDLED / "en")

    def _others(self, also: Others) -> dict[str, "Model"]:
        """Open the models of an `also` argument, once each, and name a column for each."""
        others: dict[str, Model] = {}
        for given in [also] if isinstance(also, str | os.PathLike | Model) else also:
            if not isinstance(given, Model) and given not in self._opened:
                self._opened[given] = load(given, device=str(self._device))
            other = given if isinstance(given, Model) else self._opened[given]
            short = Path(other._parts.plain_name or other.path).resolve().name
            name = "surprisal_" + re.sub(r"\W", "_", short)
            others[f"{name}_{len(others) + 1}" if name in others else name] = other
        return others


def _reopen(reference: PartsReference) -> Model:
    model = Model(reference.path, reference.parser_path, reference.device)
    model._parts.expected = reference.fingerprints
    return model
