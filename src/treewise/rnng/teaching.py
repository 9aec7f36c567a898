"""Learning from raw text: finding or training a teacher, and sharing out the time."""

import logging
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

from treewise.backend import distributed
from treewise.core.errors import ConfigError
from treewise.core.files import Paths
from treewise.core.progress import say
from treewise.lexicon.vocabulary import Vocabulary, build_vocabulary
from treewise.pretrained.word_vectors import word_vectors
from treewise.rnng.decoding import greedy_trees
from treewise.rnng.labelling import LabelledTrees, Labelling, RawText
from treewise.rnng.network import RNNG
from treewise.rnng.presets import ENCODER_SETTINGS, make_plan, plan_extension
from treewise.rnng.settings import TrainSettings
from treewise.rnng.task import count_symbols
from treewise.store.folders import read_card
from treewise.store.parts import load_part, restore_network
from treewise.text.chinese import is_chinese
from treewise.training.checkpoint import read_identity
from treewise.training.corpus import READING_SETTINGS, Corpus
from treewise.training.folder import TEACHER, check_model_folder, start_afresh
from treewise.training.jobs import Request
from treewise.training.origin import Origin
from treewise.trees.scoring import score

log = logging.getLogger("treewise")

LABELLED_FILES = "the number of model-labelled files"
"""A key of a checkpoint's identity."""

# Shares of `minutes`, for a teacher with an encoder and for one without, which is far faster.
_TRAINING_SHARES = {True: 0.25, False: 0.15}
_LABELLING_SHARES = {True: 0.3, False: 0.06}
_LEAST_SHARE = 0.1  # for the students, however long the rest took
_TEACHER_SETTINGS = (*ENCODER_SETTINGS, *READING_SETTINGS, "seed", "tokenizer")
_TRIAL_SENTENCES, _LEAST_F1 = 100, 30
_RANDOM_SHARE = 0.3  # of its random first vector, that a word keeps


@dataclass(frozen=True, slots=True)
class Lessons:
    """What a teacher has made of the raw text. By default there is none."""

    trees: LabelledTrees = field(default_factory=LabelledTrees)
    teacher: RNNG | None = None
    card: dict[str, Any] = field(default_factory=dict)
    time_left: float = 1.0
    """The students' share of `minutes`."""

    def start_word_vectors(self, student: RNNG) -> None:
        """Begin a small student's words at their vectors in the teacher's encoder, if any."""
        shape = student.architecture
        if (
            shape.encoder
            or shape.backbone
            or not (self.teacher and self.teacher.architecture.encoder)
        ):
            return
        texts = {
            k: text for k, entry in enumerate(student.vocabulary.entries) if (text := _text(entry))
        }
        vectors = word_vectors(self.teacher.encoder, [*texts.values()], shape.hidden)
        # A generator's softmax shares these vectors, and must tell apart words with like pieces.
        table, scale = student.embedding.weight.data, 0.1 if shape.generative else 0.2
        table[[*texts]] = _RANDOM_SHARE * table[[*texts]] + scale * vectors


def _text(entry: str) -> str:
    """Return the word that an entry is, or the Chinese character that begins or ends words."""
    kind, _, text = entry.rpartition(" ")
    return text if not kind or (kind in ("first1", "last1") and is_chinese(text)) else ""


def prepare_lessons(
    paths: Paths,
    teacher: Origin | None,
    request: Request,
    train: Corpus,
    dev: Corpus,
    train_parser: Callable[[Request], None],
) -> Lessons:
    """Have the text labelled by `teacher`, or else by a parser that is trained first."""
    text = RawText(paths)
    if teacher:
        _check_teacher(teacher, request, dev)
    else:
        make_plan("parser", TrainSettings(**_teacher_flags(request)))  # to refuse a bad one now
    if not request.chosen().get("allow_unknown"):
        text.check_language(teacher.network.vocabulary if teacher else _words_of(train, request))
    checkpoints = [path for part in request.parts if (path := request.checkpoint(part))]
    files = [read_identity(path).get(LABELLED_FILES) for path in checkpoints]
    if not all(files):
        raise ConfigError(
            f"{request.output}: cannot resume, as that run had no --raw-text\n"
            "hint: repeat the first command with --resume added, or leave it out to start again"
        )
    if not request.resume and distributed.is_main():  # or --resume would find an earlier run
        start_afresh(request.output, [*request.parts], request.quiet)

    minutes, spent = request.chosen().get("minutes"), 0.0
    if teacher is None:
        teacher = _train_teacher(request, train_parser, trained=bool(checkpoints))
        spent = teacher.stored.card["training"]["minutes"]
        _check_own_teacher(teacher, request)
    network: RNNG = teacher.network
    has_encoder = bool(network.architecture.encoder)

    labelling = Labelling(teacher, text, dev.trees, request.output)
    seconds = 60 * minutes * _LABELLING_SHARES[has_encoder] if minutes and not files else None
    trees = labelling.trees(files[0] if files else None, seconds, request.resume, request.quiet)
    share, words = trees.files / len(text.pieces), sum(trees.sizes)
    message = f"labelled {len(trees):,} sentences of {words:,} words"
    cut = (
        f", {share:.0%} of the text; a new run with more --minutes would reach more"
        if share < 1
        else ""
    )
    say(message + cut, request.quiet)

    sources = [paths] if isinstance(paths, str | os.PathLike) else paths
    card = {"sources": [*map(os.path.normpath, sources)], "trees": len(trees), "words": words}
    used = (spent + labelling.seconds / 60) / minutes if minutes else 0
    left = round(max(1 - used, _LEAST_SHARE), 3)
    return Lessons(trees, network, {"model-labelled": card | {"teacher": teacher.describe()}}, left)


def _check_teacher(teacher: Origin, request: Request, dev: Corpus) -> None:
    """Refuse a teacher whose trees are of another kind than the treebank's."""
    has_tags = bool(teacher.stored.settings.get("keep_function_tags"))
    if has_tags != bool(request.chosen().get("keep_function_tags")):
        raise ConfigError(
            f"the teacher {teacher.model} was trained {'with' if has_tags else 'without'} "
            "--keep-function-tags; do the same here, or choose another teacher"
        )
    gold = dev.trees[:: 1 + len(dev.trees) // _TRIAL_SENTENCES]
    f1 = score(gold, greedy_trees(teacher.network, [tree.leaves() for tree in gold])).f1
    if f1 < _LEAST_F1:
        raise ConfigError(
            f"the teacher {teacher.model} has an F1 of only {f1:.0f} on {dev.name}, so it seems to "
            "be of another language or kind of treebank\n"
            "hint: leave --teacher out, and one is trained on your treebank"
        )


def _words_of(train: Corpus, request: Request) -> Vocabulary:
    return build_vocabulary(
        count_symbols(train.trees)[1],
        features="word",
        min_count=2,
        conventions=train.conventions,
        tokenizer=request.chosen("parser").get("tokenizer"),
    )


def _check_own_teacher(teacher: Origin, request: Request) -> None:
    if (f1 := teacher.stored.card["dev"]["f1"]) < _LEAST_F1:
        has_encoder = bool(teacher.network.architecture.encoder)
        raise ConfigError(
            f"the teacher {teacher.model} reached an F1 of only {f1:.0f} on dev, too low to learn "
            f"from\nhint: {_remedy(request.chosen(), has_encoder)}"
        )


def warn_of_weak_parser(request: Request) -> None:
    """Warn if the parser just trained is too poor to use, as it would be too poor to teach."""
    card = read_card(request.output / "parser")
    if (f1 := card.get("dev", {}).get("f1", _LEAST_F1)) < _LEAST_F1:
        chosen = request.chosen("parser")
        remedy = _remedy(chosen, bool(chosen.get("encoder") or request.origins))
        log.warning("the parser's F1 on dev is only %.1f, so its trees are poor; %s", f1, remedy)


def _remedy(chosen: Mapping[str, Any], is_pretrained: bool) -> str:
    limits = "".join(f"more --{name} or " for name in ("minutes", "epochs") if chosen.get(name))
    return f"train again with {limits}more trees" + ("" if is_pretrained else ", or add --encoder")


def _teacher_flags(request: Request) -> dict[str, Any]:
    chosen = request.chosen("parser")
    flags = {name: chosen[name] for name in _TEACHER_SETTINGS if name in chosen}
    origin = None if "encoder" in flags else request.origins.get("parser")
    if epochs := request.chosen().get("epochs"):
        settings = TrainSettings(**flags)
        usual = plan_extension(origin, settings) if origin else make_plan("parser", settings)
        flags["epochs"] = min(epochs, usual.hyperparameters.epochs)
    if minutes := request.chosen().get("minutes"):
        has_encoder = "encoder" in flags or bool(origin and origin.network.architecture.encoder)
        flags["minutes"] = minutes * _TRAINING_SHARES[has_encoder]
    return flags


def _train_teacher(request: Request, train: Callable[[Request], None], trained: bool) -> Origin:
    """Train a parser in the model's teacher/ folder, unless the students have begun already."""
    flags, output = _teacher_flags(request), request.output / TEACHER
    if not trained:
        say(f"training a teacher in {output}", request.quiet)
        check_model_folder(output, ["parser"])
        origins = {} if "encoder" in flags else request.origins
        own = replace(request, output=output, parts=["parser"], flags=flags, tables={})
        train(replace(own, origins={k: v for k, v in origins.items() if k == "parser"}))
    return open_teacher(output, request.device)


def open_teacher(model: Path, device: torch.device) -> Origin:
    """Open the parser in a model folder."""
    folder = model / "parser"
    stored = load_part(folder)
    network = restore_network(folder, stored, device, RNNG.shaped_for)
    return Origin(model=str(model), part="parser", network=network, stored=stored)
