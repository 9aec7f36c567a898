"""One resumable stage of training on shards, and the network that it begins with."""

from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from languages import Language
from shards import Shard, ShardTask, count_pairs, describe
from vectors import word_vectors

from treewise import TrainSettings
from treewise.backend.runtime import find_device
from treewise.lexicon.vocabulary import Vocabulary, build_vocabulary
from treewise.rnng.network import RNNG
from treewise.rnng.presets import Plan, make_plan
from treewise.text.chinese import is_chinese
from treewise.training.corpus import Corpus
from treewise.training.driver import run_jobs
from treewise.training.jobs import Job, Request

_WEIGHT_DROPOUT = 0.1
_LEAST_AFFIXED = 0.5  # of min_count: rarer words give a parser no affixes, which keeps it small


def train_stage(
    folder: Path,
    settings: TrainSettings,
    build: Callable[[Plan], RNNG],
    shards: Sequence[Shard],
    language: Language,
    arguments: Namespace,
    task: type[ShardTask] = ShardTask,
) -> None:
    """Train the part at `folder`, such as WORK/students/en/parser, for at most --minutes."""
    settings = replace(settings, minutes=arguments.minutes)
    plan, dev = make_plan(folder.name, settings), Corpus(language.dev, [])
    shape = replace(
        plan.architecture, weight_dropout=min(_WEIGHT_DROPOUT, plan.architecture.dropout)
    )
    plan, device = replace(plan, architecture=shape), find_device(arguments.device)
    job = Job(
        part=folder.name,
        settings=settings,
        hyperparameters=plan.hyperparameters,
        identity={"transitions": shape.transitions},
        build=lambda _: task(build(plan).to(device), shards, dev),
        data={"train": describe(shards), "dev": dev.describe()},
        described={"device": device.type},
    )
    request = Request(output=folder.parent, parts=[folder.name], resume=True, device=device)
    run_jobs(request, lambda _: [job])


def vocabulary_of(shards: Sequence[Shard], language: Language, plan: Plan) -> Vocabulary:
    pairs = count_pairs(shards)
    if plan.features == "affixes":
        least = int(_LEAST_AFFIXED * plan.min_count)
        pairs = Counter({pair: count for pair, count in pairs.items() if count >= least})
    options = {"features": plan.features, "min_count": plan.min_count}
    return build_vocabulary(pairs, conventions=language.conventions, **options)


def untrained(shards: Sequence[Shard], language: Language, plan: Plan) -> RNNG:
    """Return a network with the shards' words. With no encoder, they begin at their vectors."""
    shape, vocabulary = plan.architecture, vocabulary_of(shards, language, plan)
    tags = [] if shape.generative else sorted({tag for shard in shards for tag in shard.tags})
    network = RNNG(shape, vocabulary, language.labels, tags)
    if not shape.encoder:
        texts = {
            row: text for row, entry in enumerate(vocabulary.entries) if (text := _text(entry))
        }
        vectors = word_vectors(language.encoder, [*texts.values()], shape.hidden)
        # A generator's softmax shares these vectors, and must tell apart words with like pieces.
        table, kept, scale = network.embedding.weight.data, 0.3, 0.1 if shape.generative else 0.2
        table[[*texts]] = kept * table[[*texts]] + scale * torch.from_numpy(vectors)
    return network


def _text(entry: str) -> str:
    """Return the word that an entry is, or the Chinese character that begins or ends words."""
    kind, _, text = entry.rpartition(" ")
    return text if not kind or (kind in ("first1", "last1") and is_chinese(text)) else ""
