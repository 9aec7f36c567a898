"""Training a model folder's sentiment part."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from treewise.core.errors import ConfigError, InputError
from treewise.core.files import PathLike
from treewise.core.progress import say
from treewise.model import Model, load
from treewise.nn import team
from treewise.nn.parts import copy_part, find_part
from treewise.nn.runtime import find_device, keep_freed_memory
from treewise.recursive.compositions import COMPOSITIONS
from treewise.text.classes import check_labels, find_classes, has_class
from treewise.text.conventions import Conventions
from treewise.text.labelled import Labelled, LabelledData, read_labelled, spell_label
from treewise.text.vectors import describe_vectors
from treewise.training.classifying import ClassifyingTask, build_classifier
from treewise.training.corpus import warn_of_overlap
from treewise.training.folder import check_output, describe_run
from treewise.training.jobs import Job, plan_job, run_jobs
from treewise.training.presets import plan_recursive
from treewise.training.settings import SentimentSettings, choose_settings
from treewise.trees.tree import Tree
from treewise.verbs.gold import Gold, gold_trees

_PART = "sentiment"
_HELD_OUT, _MOST_HELD_OUT = 0.1, 2000
_MOST_CLASSES = 1000


def train_sentiment(
    train: LabelledData,
    *,
    output: PathLike,
    dev: LabelledData | None = None,
    column: str = "text",
    label: str = "label",
    sheet: str | None = None,
    classes: Sequence[str] | None = None,
    phrases: PathLike | None = None,
    vectors: PathLike | None = None,
    parser: PathLike | None = None,
    settings: SentimentSettings | None = None,
    config: PathLike | None = None,
    resume: bool = False,
    encoding: str | None = None,
    device: str = "cpu",
    quiet: bool = False,
) -> Model:
    """Train a recursive network to classify every phrase, and return the model.

    Args:
        train: Trees with a class at each node, or tables of text and label.
        dev: The same, held out. By default a tenth of `train` is.
        column: A table's column of text.
        label: A table's column of labels.
        sheet: A workbook's sheet; by default the active or first one with the column.
        classes: The labels, in order; by default those in `train`.
        phrases: A table of phrases and their labels, for whichever nodes have those words.
        vectors: A GloVe or word2vec text file.
        parser: The model that parses raw text; by default `output`, or else the bundled one. If
            `output` has no parser, it gets a copy.

    The other arguments are those of `train_rnng`.
    """
    model, where = Path(output), find_device(device)
    chosen = choose_settings(SentimentSettings, _PART, settings, config)
    architecture, regimen = plan_recursive(_PART, chosen, vectors is not None)
    check_output(model, [_PART])
    pretrained = {"vectors": describe_vectors(vectors)}

    def read(
        data: LabelledData | None, sheet: str | None = sheet
    ) -> tuple[list[Labelled], list[str]]:
        if data is None:
            return [], []
        return read_labelled(data, column=column, label=label, encoding=encoding, sheet=sheet)

    (examples, sources), (held_out, dev_sources) = read(train), read(dev)
    listed, _ = read(phrases, sheet=None)
    classes = _choose_classes(classes, [*examples, *listed])
    check_labels([*examples, *held_out, *listed], classes)
    if dev is None:
        examples, held_out = _hold_out(examples, classes)

    has_parser = find_part(model, "parser") is not None
    if (
        has_parser
        and parser is not None
        and load(parser).fingerprint("parser") != load(model).fingerprint("parser")
    ):
        raise ConfigError(
            f"{model} has a parser of its own; leave --parser out, or change --output"
        )
    source = load(model if has_parser else parser, device=device)
    words = Counter(w for e in examples if isinstance(e.content, Tree) for w in e.content.leaves())
    conventions = Conventions.infer(words) if words else source.conventions("parser")
    categories = COMPOSITIONS[architecture.composition].reads_categories

    def prepare_trees(some: list[Labelled], **options: Any) -> list[Gold]:
        parse = source._parts.parser
        return gold_trees(parse, some, classes, conventions, categories=categories, **options)

    keep_freed_memory()
    say(f"{_PART}: preparing {len(examples):,} examples, and {len(held_out):,} for dev", quiet)
    if has_parser and any(isinstance(example.content, str) for example in examples):
        say(f"{_PART}: raw text is parsed by the parser that is already in {model}", quiet)
    trees = prepare_trees(examples, phrases=listed, copy_labels=bool(chosen.copy_labels))
    dev_trees = prepare_trees(held_out)
    warn_of_overlap(*([tree.skeleton.words for tree in some] for some in (trees, dev_trees)))

    def prepare(job: Job) -> ClassifyingTask:
        torch.manual_seed(job.regimen.seed)
        network = build_classifier(architecture, trees, classes, conventions, vectors).to(where)
        data = {"train": _describe(trees, sources), "dev": _describe(dev_trees, dev_sources)}
        extras = {"vectors": vectors and str(vectors), "copy_labels": bool(chosen.copy_labels)}
        weights = sum(parameter.numel() for parameter in network.parameters())
        say(f"{_PART}: classes {', '.join(classes)}; {weights:,} weights", quiet)
        team.wait()  # every member has seen that there is none
        if not has_parser and team.leads():
            copy_part(source._parts.folder("parser"), model, "parser")
        return ClassifyingTask(network, trees, dev_trees, job.storer(describe_run(data, extras)))

    identity = {"the training data": _digest(trees), "the dev data": _digest(dev_trees)}
    identity |= asdict(architecture) | pretrained
    with torch.random.fork_rng(devices=[]):
        run_jobs([plan_job(model, _PART, regimen, chosen, identity, resume, quiet)], prepare, quiet)
    return load(model, device=device)


def _choose_classes(named: Sequence[str] | None, examples: list[Labelled]) -> tuple[str, ...]:
    if named:
        classes = tuple(spell_label(str(name)) for name in named)
        if isinstance(named, str) or len(set(classes)) < max(2, len(classes)):
            raise ConfigError("classes must list two or more different labels")
        return classes
    classes = find_classes(examples)
    if not 2 <= len(classes) <= _MOST_CLASSES:
        problem = f"{len(classes):,} different label(s); it takes 2 to {_MOST_CLASSES:,}"
        raise InputError(examples[0].source, None, problem, "check --column and --label")
    return classes


def _hold_out(
    examples: list[Labelled], classes: Sequence[str]
) -> tuple[list[Labelled], list[Labelled]]:
    """Set a tenth aside, whatever the seed. Copies of a text stay on one side."""
    texts = sorted({str(example.content) for example in examples if has_class(example, classes)})
    if len(texts) < 2:
        raise InputError(examples[0].source, None, "too few examples to hold any out")
    count = min(max(1, round(len(texts) * _HELD_OUT)), _MOST_HELD_OUT)
    aside = {texts[k] for k in np.random.default_rng(0).permutation(len(texts))[:count]}
    kept = [example for example in examples if str(example.content) not in aside]
    return kept, [example for example in examples if str(example.content) in aside]


def _describe(trees: list[Gold], sources: list[str]) -> dict[str, Any]:
    words = sum(len(tree.skeleton.words) for tree in trees)
    return {"sources": sources, "trees": len(trees), "words": words}


def _digest(trees: list[Gold]) -> str:
    checksum = hashlib.sha256()
    for tree in trees:
        checksum.update(ascii((tree.skeleton.words, tree.classes.tolist())).encode())
    return f"{len(trees)} trees ({checksum.hexdigest()[:8]})"
