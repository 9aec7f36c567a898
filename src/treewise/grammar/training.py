"""The jobs that train a model folder's max-margin parsers."""

import hashlib
from collections import Counter
from dataclasses import asdict, replace

import numpy as np

from treewise.core.errors import ConfigError, InputError
from treewise.core.files import PathLike
from treewise.core.progress import say
from treewise.grammar.candidates import LONGEST, jackknife
from treewise.grammar.kbest import k_best
from treewise.grammar.pcfg import Counts
from treewise.grammar.scorer import TreeScorer, VectorGrammar
from treewise.grammar.settings import StructureSettings
from treewise.grammar.tasks import MergeTask, RerankTask
from treewise.lexicon.vocabulary import build_vocabulary, extend_vocabulary
from treewise.recursive.compositions import find_composition
from treewise.recursive.extending import carry_pairs, extend_encoder, plan_extension
from treewise.recursive.indexed import IndexedTree
from treewise.recursive.training import build_encoder, plan_recursive
from treewise.text.vectors import describe_vectors
from treewise.training.checkpoint import Position
from treewise.training.corpus import READING_SETTINGS, Corpus, Treebank, read_splits
from treewise.training.jobs import Job, Request
from treewise.training.steps import Task
from treewise.trees.binary import binarize_reversibly

_SHARED = {"epochs": 4, "dropout": 0.1, "word_dropout": 1.0, "learning_rate": 0.005}
_DEFAULTS = {
    "merge": {"composition": "rnn", "hidden": 64, **_SHARED},
    "cvg": {"composition": "su-rnn", "hidden": 25, **_SHARED},
}
_CANDIDATES = 50
_MOST_DEV = 1000
# How a vector grammar shares out `minutes`. The rest goes on reading trees and parsing dev.
_PARSING_SHARE, _LEARNING_SHARE = 0.55, 0.35


def plan_structure(
    train: Treebank, dev: Treebank, vectors: PathLike | None, request: Request
) -> list[Job]:
    """Return the one job, which trains either merge or cvg."""
    [part] = request.parts
    settings = StructureSettings(**request.chosen(part))
    origin = request.origins.get(part)
    usual = origin.network.candidates if origin and part == "cvg" else _CANDIDATES
    minutes, k = settings.minutes, settings.candidates or usual
    if minutes and part == "cvg":
        settings = replace(settings, minutes=minutes * _LEARNING_SHARE)
    elsewhere = ("candidates", *READING_SETTINGS)
    architecture, hyperparameters = (
        plan_extension(origin, _DEFAULTS[part], settings, elsewhere, vectors)
        if origin
        else plan_recursive(_DEFAULTS[part], settings, elsewhere)
    )
    if part == "merge" and find_composition(architecture.composition).reads_categories:
        raise ConfigError(f"{architecture.composition} needs categories, and merging has none")
    if part == "merge" and "candidates" in request.flags:
        raise ConfigError("candidates is a setting of `train cvg` alone")
    pretrained = {"vectors": describe_vectors(vectors)}
    corpus, held_out = read_splits(train, dev, settings.chosen(), request.encoding)
    held_out, digest = _sample(held_out), corpus.digest()

    def build(position: Position | None) -> Task:
        tagged = (pair for t in corpus.trees for pair in zip(t.leaves(), t.tags(), strict=True))
        binaries = [binarize_reversibly(tree) for tree in corpus.trees] if part == "cvg" else []
        shapes = map(IndexedTree.of, binaries)
        if origin:
            old = origin.network
            vocabulary = extend_vocabulary(
                old.vocabulary,
                Counter(tagged),
                min_count=2,
                resplit=True,
                conventions=corpus.conventions,
            )
            encoder = extend_encoder(old.encoder, architecture, vocabulary, shapes)
            origin.report(vocabulary, [w for t in corpus.trees for w in t.leaves()], request.quiet)
        else:
            vocabulary = build_vocabulary(
                tagged, features="affixes", min_count=2, conventions=corpus.conventions
            )
            encoder = build_encoder(architecture, vocabulary, shapes, vectors)
        task: Task
        if part == "merge":
            scorer = TreeScorer(encoder)
            if origin:
                _carry_scores(origin.network, scorer)
            task = MergeTask(scorer.to(request.device), corpus.trees, held_out.trees)
        else:
            counts = Counts.of(binaries, vocabulary.conventions)
            network, source = VectorGrammar(encoder, counts, k), f"{digest} {k}"
            if origin:
                counts.uses.update(origin.network.counts.uses)
                _carry_scores(origin.network, network)
                source += f" {origin.fingerprint}"
            name = hashlib.sha256(source.encode()).hexdigest()[:12]
            candidates = jackknife(
                binaries,
                counts,
                vocabulary.conventions,
                k=k,
                folder=request.output / "checkpoints" / "cvg-candidates" / name,
                seconds=minutes and minutes * 60 * _PARSING_SHARE,
                wanted=position.examples if position else None,
                quiet=request.quiet,
            )
            rules = len(network.parser.grammar.rules.parents)
            say(f"cvg: a grammar of {rules:,} rules", request.quiet)
            parsed = [(tree, k_best(network.parser, tree.leaves(), k)) for tree in held_out.trees]
            task = RerankTask(network.to(request.device), candidates, parsed)
        if not len(task.sizes):
            problem = f"no tree of up to {LONGEST} words can be parsed by the grammar of the others"
            raise InputError(corpus.name, None, problem, "train on more trees")
        weights = sum(parameter.numel() for parameter in task.network.parameters())
        say(f"{part}: {len(task.sizes):,} trees, {weights:,} weights", request.quiet)
        return task

    identity = {"the training data": digest, "the dev data": held_out.digest(), "candidates": k}
    job = Job(
        part=part,
        settings=settings,
        hyperparameters=hyperparameters,
        identity=identity | asdict(architecture) | pretrained,
        build=build,
        data={"train": corpus.describe(), "dev": held_out.describe()},
        described={"vectors": vectors and str(vectors)}
        | ({"candidates": k} if part == "cvg" else {}),
        ignored={"candidates": "only cvg has candidates"} if part == "merge" else {},
    )
    return [job]


def _carry_scores(old: TreeScorer, new: TreeScorer) -> None:
    new.weight.data.copy_(old.weight)
    new.own.data.copy_(carry_pairs(old.own, old.encoder, new.encoder))


def _sample(dev: Corpus) -> Corpus:
    """Return the dev trees that choose the best epoch, whatever the seed."""
    short = [tree for tree in dev.trees if len(tree.leaves()) <= LONGEST]
    if not short:
        raise InputError(dev.name, None, f"no dev tree has {LONGEST} words or fewer")
    order = np.random.default_rng(0).permutation(len(short))[:_MOST_DEV]
    return replace(dev, trees=[short[number] for number in order])
