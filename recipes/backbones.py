"""Train the large English generators, which read and predict through GPT-2.

    python recipes/backbones.py DATA WORK [--models en-large en-large-top-down]

This follows recipes/label.py. GPT-2 reads the sentences of the gold trees, and a share of those
that the large parser labelled, once for both generators. These are left in WORK/students.
"""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from pathlib import Path

import numpy as np
from arguments import parse_arguments
from label import needs_labels
from languages import English
from processes import for_each
from shards import Shard, write_shard
from stages import train_stage, vocabulary_of
from students import GENRE_REPEATS, GOLD_REPEATS, MuonTask

import treewise
from treewise import TrainSettings, Tree
from treewise.backend.runtime import find_device
from treewise.core.files import read_lines, replacing
from treewise.pretrained.backbone import Backbone, learn_backbone
from treewise.pretrained.backbone_cache import BackboneCache
from treewise.pretrained.causal import CausalModel
from treewise.rnng.backbone import BackboneRNNG
from treewise.rnng.presets import Plan

BACKBONE = "openai-community/gpt2"
MODELS = {"en-large": "in-order", "en-large-top-down": "top-down"}
SETTINGS = TrainSettings(
    backbone=BACKBONE, epochs=3, batch_size=64, learning_rate=0.004, min_count=3
)
FILE_TREES, EVERYDAY_TREES, CLASSIFYING_TREES = 2000, 4000, 200
"""How many trees of each labelled file are trained on, and how many sort pieces into classes."""


@cache
def _model(device: str) -> CausalModel:
    model = CausalModel("backbone", BACKBONE)
    model.to(find_device(device))
    return model


@cache
def _backbone(work: Path, device: str) -> Backbone:
    saved = json.loads((work / "backbone.json").read_text())
    return Backbone.from_json(saved, _model(device), English.conventions)


def _first_trees(path: Path, count: int) -> list[Tree]:
    return [*map(Tree.from_string, islice(read_lines(str(path)), count))]


def _outputs(work: Path, device: str, name: str) -> BackboneCache:
    """Return GPT-2's outputs for a shard, computing any that are missing."""
    sentences = Shard(work / "top-down" / name).sentences()
    return BackboneCache(_backbone(work, device), sentences, work / "outputs" / name, quiet=True)


def _prepare_file(work: Path, device: str, labels: list[str], path: Path) -> None:
    if not (work / "top-down" / path.stem).exists():
        count = EVERYDAY_TREES if path.stem[:-4] in GENRE_REPEATS else FILE_TREES
        trees = _first_trees(path, count) if path.parent != work else treewise.read_trees(path)
        for transitions in ("in-order", "top-down"):
            write_shard(work / transitions / path.stem, trees, labels, transitions)
    _outputs(work, device, path.stem)


def labelled_files(work: Path) -> list[Path]:
    """Return the files of the large parser's trees, or stop if it has not labelled them all."""
    texts = sorted(work.glob("sentences/*.txt"))
    if not texts or any(needs_labels(path, work, "teacher") for path in texts):
        sys.exit(f"{work}: model-labelled trees are missing; run build.py with --steps en/labels")
    taught = (path.stem for path in texts if (work / "by-teacher" / path.stem).exists())
    return [work / "labelled" / f"{name}.mrg" for name in taught]


def prepare(english: English, arguments: Namespace) -> None:
    """Sort GPT-2's pieces into classes, write the shards, and run GPT-2 over them."""
    (work := english.work / "backbone").mkdir(parents=True, exist_ok=True)
    if (done := work / "prepared").exists():
        return
    paths = labelled_files(english.work)
    if not (work / "backbone.json").exists():
        for name, own in (english.gold | {"dev": english.dev}).items():
            treewise.write_trees(own, work / f"{name}.mrg")
        trees = [tree for own in english.gold.values() for tree in own]
        trees += [tree for path in paths for tree in _first_trees(path, CLASSIFYING_TREES)]
        backbone = learn_backbone(_model(arguments.device), trees, English.conventions)
        with replacing(work / "backbone.json") as stream:
            stream.write(json.dumps(backbone.to_json()).encode())
    each = partial(_prepare_file, work, arguments.device, english.labels)
    for_each(each, [*sorted(work.glob("*.mrg")), *paths], arguments)
    done.touch()


class Outputs:
    """GPT-2's outputs for the sentences of every shard, read as from one `BackboneCache`."""

    def __init__(self, work: Path, device: str) -> None:
        self._caches: dict[tuple[str, ...], BackboneCache] = {}
        for folder in (work / "top-down").glob("[!.]*"):
            sentences = map(tuple, Shard(folder).sentences())
            self._caches |= dict.fromkeys(sentences, _outputs(work, device, folder.name))

    def read(self, words: Sequence[str]) -> np.ndarray:
        return self._caches[tuple(words)].read(words)


def train_generator(model: str, english: English, arguments: Namespace) -> None:
    work, transitions = english.work / "backbone", MODELS[model]
    folders = sorted((work / transitions).glob("[!.]*"))
    repeats = GOLD_REPEATS["lm"]
    shards = [Shard(own, repeats.get(own.name, 1)) for own in folders if own.name != "dev"]

    def build(plan: Plan) -> BackboneRNNG:
        vocabulary, backbone = (
            vocabulary_of(shards, english, plan),
            _backbone(work, arguments.device),
        )
        network = BackboneRNNG(plan.architecture, vocabulary, english.labels, backbone)
        network.cache = Outputs(work, arguments.device)
        return network

    settings = replace(SETTINGS, transitions=transitions)
    folder = arguments.work / "students" / model / "lm"
    train_stage(folder, settings, build, shards, english, arguments, MuonTask)


if __name__ == "__main__":
    models = {"nargs": "*", "choices": MODELS, "default": MODELS}
    given = parse_arguments(__doc__, models=models)
    language = English(given.data, given.work / "en")
    prepare(language, given)
    for name in given.models:
        train_generator(name, language, given)
