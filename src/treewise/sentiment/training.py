"""The job that trains a model folder's sentiment part."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from treewise.backend import distributed
from treewise.core.classes import class_names
from treewise.core.errors import ConfigError, InputError
from treewise.core.files import PathLike
from treewise.core.progress import say
from treewise.pretrained.hub import full_location
from treewise.recursive.compositions import find_composition
from treewise.recursive.encoder import RecursiveArchitecture
from treewise.recursive.extending import plan_extension
from treewise.recursive.training import plan_recursive
from treewise.sentiment.coding import describe_reading, listed_classes, recode_for_training
from treewise.sentiment.gold import gold_trees
from treewise.sentiment.labelled import Labelled, LabelledData, read_labelled
from treewise.sentiment.labels import Gold, by_file, find_classes
from treewise.sentiment.language import bundled_model_for, check_language
from treewise.sentiment.settings import SentimentSettings
from treewise.sentiment.starting import default_origin
from treewise.sentiment.structure import Parser
from treewise.sentiment.task import (
    ClassifyingTask,
    build_classifier,
    extend_classifier,
    keeps_classes,
)
from treewise.store.folders import find_part
from treewise.store.parts import copy_part
from treewise.tables.dialects import Quoting
from treewise.text.conventions import Conventions
from treewise.text.vectors import describe_vectors
from treewise.training.checkpoint import Position
from treewise.training.corpus import digest_of, warn_of_overlap
from treewise.training.jobs import Job, Request
from treewise.training.origin import Origin
from treewise.training.settings import Hyperparameters
from treewise.trees.tree import Tree

_PART = "sentiment"
_HELD_OUT, _MOST_HELD_OUT = 0.1, 2000
_MOST_CLASSES = 1000
_READ_AS_SENTIMENT = (
    "the classes 0 to 4 are read and shown as Very negative to Very positive; "
    "if yours mean something else, label the rows with names"
)
_ELSEWHERE = ["copy_labels"]
_DEFAULTS = {"composition": "tree-lstm", "hidden": 30, "dropout": 0.3, "word_dropout": 0.1}
_BY_COMPOSITION: dict[str, dict[str, Any]] = {
    "mv-rnn": {"hidden": 16, "epochs": 6},
    "rntn": {"hidden": 45, "learning_rate": 0.005, "output_dropout": 0.2},
    "tree-lstm": {"hidden": 32, "epochs": 6, "output_dropout": 0.2},
}
_WITH_VECTORS = {
    "hidden": 150, "epochs": 8, "learning_rate": 0.003,
    "dropout": 0.2, "output_dropout": 0.4, "word_dropout": 2.0,
}  # fmt: skip
"""With pretrained vectors or an encoder, a Tree-LSTM has less need of each word's own vector."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SentimentData:
    """What to learn from. `train_sentiment` describes the fields."""

    train: LabelledData
    dev: LabelledData | None
    column: str
    label: str
    sheet: str | None
    delimiter: str | None
    quoting: Quoting | None
    classes: Sequence[str] | None
    phrases: PathLike | None
    vectors: PathLike | None
    allow_unknown: bool


def plan_part(
    settings: SentimentSettings, vectors: bool = False
) -> tuple[RecursiveArchitecture, Hyperparameters]:
    """Return the defaults for the chosen composition, with the user's settings in place."""
    name = settings.composition or str(_DEFAULTS["composition"])
    defaults = _DEFAULTS | _BY_COMPOSITION.get(name, {})
    defaults |= _WITH_VECTORS if (vectors or settings.encoder) and name == "tree-lstm" else {}
    return plan_recursive(defaults, settings, elsewhere=_ELSEWHERE)


def plan_sentiment(
    data: SentimentData,
    open_parser: Callable[[str], tuple[Parser, Callable[[], Path]]],
    open_bundled: Callable[[str], Origin | None],
    request: Request,
) -> list[Job]:
    """Return the one job. Both functions are given the bundled model of the data's language.

    Args:
        open_parser: Gives the parser, and its folder, which is copied if the output has none.
        open_bundled: Gives the part that raw text starts from by default.
    """
    settings = SentimentSettings(**request.chosen(_PART))
    model, quiet = request.output, request.quiet
    if settings.encoder:
        settings = replace(settings, encoder=full_location(settings.encoder))
    origin = request.origins.get(_PART)
    architecture, hyperparameters = (
        plan_extension(origin, {}, settings, _ELSEWHERE, data.vectors)
        if origin
        else plan_part(settings, data.vectors is not None)
    )
    pretrained = {"vectors": describe_vectors(data.vectors)}

    def read(given: LabelledData | None, sheet: str | None) -> tuple[list[Labelled], list[str]]:
        if given is None:
            return [], []
        return read_labelled(
            given,
            column=data.column,
            label=data.label,
            encoding=request.encoding,
            sheet=sheet,
            delimiter=data.delimiter,
            quoting=data.quoting,
        )

    examples, sources = read(data.train, data.sheet)
    held_out, dev_sources = read(data.dev, data.sheet)
    listed, _ = read(data.phrases, None)
    language = bundled_model_for(examples)
    parser, parser_folder = open_parser(language)
    if origin is None and data.vectors is None:
        bundled = partial(open_bundled, language)
        origin = default_origin(bundled, examples, settings, request.checkpoint(_PART))
        if origin:
            architecture, hyperparameters = plan_extension(origin, {}, settings, _ELSEWHERE, None)
            advice = "give --composition to train from scratch"
            say(f"{_PART}: starting from the bundled model {origin.model}; {advice}", quiet)
    classes = listed_classes(data.classes) if data.classes else _find_classes(examples + listed)
    one_file = len(by_file(examples)) == 1

    def recode(some: list[Labelled]) -> list[Labelled]:
        kept, readings = recode_for_training(
            some, classes, named=bool(data.classes), one_file=one_file
        )
        for source, reading in readings.items():
            say(f"{_PART}: {describe_reading(source, reading)}", quiet)
        return kept

    examples, held_out, listed = map(recode, (examples, held_out, listed))
    is_raw = any(isinstance(example.content, str) for example in examples)
    if is_raw and class_names(classes) != classes:
        say(f"{_PART}: {_READ_AS_SENTIMENT}", quiet)
    if data.dev is None:
        examples, held_out = _hold_out(examples)

    has_parser = find_part(model, "parser") is not None
    words = Counter(w for e in examples if isinstance(e.content, Tree) for w in e.content.leaves())
    if origin:
        conventions = origin.network.vocabulary.conventions
    elif words and language != "zh":
        conventions = Conventions.infer(words)
    else:
        conventions = parser().vocabulary.conventions
    categories = find_composition(architecture.composition).reads_categories
    parsed = [e for e in (*examples, *held_out) if categories or isinstance(e.content, str)]
    if parsed and not data.allow_unknown:
        if origin and language == "zh" and conventions.tokenizer != "chinese":
            problem = f"the text is Chinese, which {origin.model} cannot split into words"
            raise ConfigError(f"{problem}\nhint: leave --from out")
        advice = "name a model of its language in --parser"
        advice += f", and an --output other than {model}, which has a parser" * has_parser
        check_language(parser().vocabulary, parsed, advice)
    copies_parser = not has_parser
    if copies_parser and not parsed and not data.allow_unknown:
        try:
            check_language(parser().vocabulary, examples, "")
        except InputError:
            copies_parser = False
            advice = "to classify raw text, name a model of their language in --parser"
            say(f"{_PART}: the parser cannot read these trees, so none is copied; {advice}", quiet)

    def prepare_trees(some: list[Labelled], **options: Any) -> list[Gold]:
        options["normaliser"] = origin and origin.network.encoder.normaliser
        return gold_trees(parser, some, classes, conventions, categories=categories, **options)

    say(f"{_PART}: preparing {len(examples):,} examples, and {len(held_out):,} for dev", quiet)
    if has_parser and is_raw:
        say(f"{_PART}: raw text is parsed by the parser that is already in {model}", quiet)
    copy_labels = bool(settings.copy_labels)
    trees = prepare_trees(examples, phrases=listed, copy_labels=copy_labels)
    dev_trees = prepare_trees(held_out)
    warn_of_overlap(*([tree.indexed.words for tree in some] for some in (trees, dev_trees)))

    def build(_: Position | None) -> ClassifyingTask:
        if origin:
            network = extend_classifier(origin.network, architecture, trees, classes)
            origin.report(network.vocabulary, [w for t in trees for w in t.indexed.words], quiet)
            if not keeps_classes(origin.network, classes):
                earlier = f"{origin.model} has the classes {', '.join(origin.network.classes)}"
                say(f"{_PART}: {earlier}; yours are learnt anew from its phrase vectors", quiet)
        else:
            network = build_classifier(architecture, trees, classes, conventions, data.vectors)
        weights = sum(parameter.numel() for parameter in network.parameters())
        say(f"{_PART}: classes {', '.join(classes)}; {weights:,} weights", quiet)
        distributed.barrier()  # every process has now seen whether the folder has a parser
        if copies_parser and distributed.is_main():
            copy_part(parser_folder(), model, "parser")
        return ClassifyingTask(network.to(request.device), trees, dev_trees)

    identity = {"the training data": _digest(trees), "the dev data": _digest(dev_trees)}
    job = Job(
        part=_PART,
        settings=settings,
        hyperparameters=hyperparameters,
        identity=identity | asdict(architecture) | pretrained,
        build=build,
        data={"train": _describe(trees, sources), "dev": _describe(dev_trees, dev_sources)},
        described={"vectors": data.vectors and str(data.vectors), "copy_labels": copy_labels},
        default_origin=origin,
    )
    return [job]


def _find_classes(examples: list[Labelled]) -> tuple[str, ...]:
    classes = find_classes(examples)
    if not 2 <= len(classes) <= _MOST_CLASSES:
        problem = f"{len(classes):,} different label(s); it takes 2 to {_MOST_CLASSES:,}"
        raise InputError(examples[0].source, None, problem, "check --column and --label")
    return classes


def _hold_out(examples: list[Labelled]) -> tuple[list[Labelled], list[Labelled]]:
    """Set a tenth aside, whatever the seed. Copies of a text stay on one side."""
    texts = sorted({str(example.content) for example in examples})
    if len(texts) < 2:
        raise InputError(examples[0].source, None, "too few examples to hold any out")
    count = min(max(1, round(len(texts) * _HELD_OUT)), _MOST_HELD_OUT)
    aside = {texts[k] for k in np.random.default_rng(0).permutation(len(texts))[:count]}
    kept = [example for example in examples if str(example.content) not in aside]
    return kept, [example for example in examples if str(example.content) in aside]


def _describe(trees: list[Gold], sources: list[str]) -> dict[str, Any]:
    words = sum(len(tree.indexed.words) for tree in trees)
    return {"sources": sources, "trees": len(trees), "words": words}


def _digest(trees: list[Gold]) -> str:
    return digest_of(
        ascii((tree.indexed.words, tree.classes.tolist(), *tree.coarse.items())) for tree in trees
    )
