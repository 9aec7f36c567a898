"""Training a model folder's max-margin parsers."""

import hashlib
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch

from treewise.core.errors import ConfigError, InputError
from treewise.core.files import PathLike
from treewise.core.progress import say
from treewise.model import Model, load
from treewise.nn.runtime import find_device, keep_freed_memory
from treewise.nn.vocabulary import build_vocabulary
from treewise.recursive.compositions import COMPOSITIONS
from treewise.recursive.encoder import Encoder
from treewise.recursive.grammar import Counts
from treewise.recursive.kbest import k_best
from treewise.recursive.scorer import TreeScorer, VectorGrammar
from treewise.recursive.skeleton import Skeleton
from treewise.text.vectors import describe_vectors
from treewise.training.candidates import LONGEST, jackknife
from treewise.training.corpus import Corpus, Treebank, read_corpus, warn_of_overlap
from treewise.training.folder import check_output, describe_run
from treewise.training.jobs import Job, plan_job, run_jobs
from treewise.training.margins import MergeTask, RerankTask, Store
from treewise.training.presets import plan_recursive
from treewise.training.recursive import build_encoder
from treewise.training.settings import StructureSettings, choose_settings
from treewise.training.steps import Task
from treewise.trees.binary import binarize_reversibly
from treewise.trees.tree import Tree

_CANDIDATES = 50
_MOST_DEV = 1000
# How a vector grammar shares out `minutes`. The rest goes on reading trees and parsing dev.
_PARSING_SHARE, _LEARNING_SHARE = 0.55, 0.35


def train_merge(
    train: Treebank,
    *,
    dev: Treebank,
    output: PathLike,
    vectors: PathLike | None = None,
    settings: StructureSettings | None = None,
    config: PathLike | None = None,
    resume: bool = False,
    encoding: str | None = None,
    device: str = "cpu",
    quiet: bool = False,
) -> Model:
    """Train a recursive network to parse by joining adjacent phrases, and return the model.

    `vectors` is a GloVe or word2vec text file. The other arguments are those of `train_rnng`.
    """
    arguments = (output, vectors, settings, config, resume, encoding, device, quiet)
    return _train("merge", train, dev, *arguments)


def train_cvg(
    train: Treebank,
    *,
    dev: Treebank,
    output: PathLike,
    vectors: PathLike | None = None,
    settings: StructureSettings | None = None,
    config: PathLike | None = None,
    resume: bool = False,
    encoding: str | None = None,
    device: str = "cpu",
    quiet: bool = False,
) -> Model:
    """Train a PCFG and a network that reranks its trees. The arguments are as in `train_merge`."""
    arguments = (output, vectors, settings, config, resume, encoding, device, quiet)
    return _train("cvg", train, dev, *arguments)


def _train(
    part: str,
    train: Treebank,
    dev: Treebank,
    output: PathLike,
    vectors: PathLike | None,
    settings: StructureSettings | None,
    config: PathLike | None,
    resume: bool,
    encoding: str | None,
    device: str,
    quiet: bool,
) -> Model:
    model, where = Path(output), find_device(device)
    chosen = choose_settings(StructureSettings, part, settings, config)
    minutes, k = chosen.minutes, chosen.candidates or _CANDIDATES
    if minutes and part == "cvg":
        chosen = replace(chosen, minutes=minutes * _LEARNING_SHARE)
    architecture, regimen = plan_recursive(part, chosen)
    if part == "merge" and COMPOSITIONS[architecture.composition].reads_categories:
        raise ConfigError(f"{architecture.composition} needs categories, and merging has none")
    if part == "merge" and settings and settings.candidates is not None:
        raise ConfigError("candidates is a setting of `train cvg` alone")
    check_output(model, [part])
    pretrained = {"vectors": describe_vectors(vectors)}
    corpus, held_out = (
        read_corpus(treebank, encoding=encoding, skip_bad=bool(chosen.skip_bad))
        for treebank in (train, dev)
    )
    warn_of_overlap(*([tree.leaves() for tree in some.trees] for some in (corpus, held_out)))
    held_out = _sample(held_out)

    def prepare(job: Job) -> Task:
        torch.manual_seed(job.regimen.seed)
        tagged = (pair for t in corpus.trees for pair in zip(t.leaves(), t.tags(), strict=True))
        vocabulary = build_vocabulary(tagged, features="affixes", min_count=2)
        binaries = [binarize_reversibly(tree) for tree in corpus.trees] if part == "cvg" else []
        encoder = build_encoder(architecture, vocabulary, map(Skeleton.of, binaries), vectors)
        data = {"train": corpus.describe(), "dev": held_out.describe()}
        extras = {"vectors": vectors and str(vectors)} | ({"candidates": k} if binaries else {})
        store = job.storer(describe_run(data, extras))
        task: Task
        if part == "merge":
            task = MergeTask(TreeScorer(encoder).to(where), corpus.trees, held_out.trees, store)
        else:
            seconds = minutes and minutes * 60 * _PARSING_SHARE
            task = _reranking(job, encoder.to(where), binaries, held_out, k, seconds, store, quiet)
        if not len(task.sizes):
            problem = f"no tree of up to {LONGEST} words can be parsed by the grammar of the others"
            raise InputError(corpus.name, None, problem, "train on more trees")
        weights = sum(parameter.numel() for parameter in task.network.parameters())
        say(f"{part}: {len(task.sizes):,} trees, {weights:,} weights", quiet)
        return task

    identity = {"the training data": corpus.digest(), "the dev data": held_out.digest()}
    identity |= asdict(architecture) | pretrained
    job = plan_job(model, part, regimen, chosen, identity | {"candidates": k}, resume, quiet)
    keep_freed_memory()
    with torch.random.fork_rng(devices=[]):
        run_jobs([job], prepare, quiet)
    return load(model, device=device)


def _sample(dev: Corpus) -> Corpus:
    """Return the dev trees that choose the best epoch, whatever the seed."""
    short = [tree for tree in dev.trees if len(tree.leaves()) <= LONGEST]
    if not short:
        raise InputError(dev.name, None, f"no dev tree has {LONGEST} words or fewer")
    order = np.random.default_rng(0).permutation(len(short))[:_MOST_DEV]
    return replace(dev, trees=[short[number] for number in order])


def _reranking(
    job: Job,
    encoder: Encoder,
    binaries: list[Tree],
    dev: Corpus,
    k: int,
    seconds: float | None,
    store: Store,
    quiet: bool,
) -> RerankTask:
    conventions = encoder.vocabulary.conventions
    counts = Counts.of(binaries, conventions)
    network = VectorGrammar(encoder, counts, k).to(encoder.embedding.weight.device)
    name = hashlib.sha256(f"{job.identity['the training data']} {k}".encode()).hexdigest()[:12]
    folder = job.model / "checkpoints" / "cvg-candidates" / name
    wanted = job.position.examples if job.position else None
    train = jackknife(
        binaries,
        counts,
        conventions,
        k=k,
        folder=folder,
        seconds=seconds,
        wanted=wanted,
        quiet=quiet,
    )
    say(f"cvg: a grammar of {len(network.parser.grammar.rules.parents):,} rules", quiet)
    parsed = [(tree, k_best(network.parser, tree.leaves(), k)) for tree in dev.trees]
    return RerankTask(network, train, parsed, store)
