"""The jobs that train a model folder's parser and generator from a treebank."""

from dataclasses import asdict, replace
from typing import Any

from treewise.core.files import Paths
from treewise.core.progress import say
from treewise.pretrained.backbone_cache import BackboneCache
from treewise.rnng.backbone import BackboneRNNG
from treewise.rnng.extending import extend_network
from treewise.rnng.presets import (
    ENCODER_SETTINGS,
    Plan,
    ignored_settings,
    make_plan,
    plan_extension,
)
from treewise.rnng.reranking import tune_pair
from treewise.rnng.settings import TrainSettings
from treewise.rnng.task import RNNGTask, build_network
from treewise.rnng.teaching import LABELLED_FILES, Lessons, prepare_lessons, warn_of_weak_parser
from treewise.store.folders import find_part, read_settings
from treewise.text.chinese import is_chinese
from treewise.training.checkpoint import Position, read_identity
from treewise.training.corpus import Corpus, Treebank, read_splits
from treewise.training.driver import run_jobs
from treewise.training.jobs import Job, Request
from treewise.training.origin import Origin

# How `minutes` is shared out when one command trains both parts.
_TIME_SHARES = {"parser": 0.3, "lm": 0.65}
_TUNING_SHARE = 0.05
_MOST_REMEMBERED = 1_000_000  # model-labelled words for which a frozen encoder's vectors are kept


def plan_rnng(
    train: Treebank, dev: Treebank, raw_text: Paths | None, teacher: Origin | None, request: Request
) -> list[Job]:
    """Return a job for each part asked for. The last is followed by tuning the reranker."""
    for origin in request.origins.values():
        if origin.stored.settings.get("keep_function_tags"):
            origin.check_settings(request.chosen(), {"keep_function_tags": True})
            request = replace(request, flags={**request.flags, "keep_function_tags": True})
    corpus, held_out = read_splits(train, dev, request.chosen(), request.encoding)
    lessons = Lessons()
    if raw_text is not None:
        request, lessons = _teach(raw_text, teacher, request, corpus, held_out)
    return _jobs(request, corpus, held_out, lessons)


def _teach(
    text: Paths, teacher: Origin | None, request: Request, train: Corpus, dev: Corpus
) -> tuple[Request, Lessons]:
    """Have the raw text labelled. Return that, with the request as it holds for the students."""
    if _is_chinese(dev) and not (request.origins or train.conventions):
        top = {"tokenizer": "chinese", **request.tables.get("", {})}
        request = replace(request, tables={**request.tables, "": top})
    students = request if teacher else request.without(ENCODER_SETTINGS)
    for part in request.parts:  # so that a bad setting is refused before the long work
        _plan(students, part, train, Lessons())

    def train_parser(own: Request) -> None:
        run_jobs(own, lambda _: [_job(own, "parser", train, dev, Lessons())])

    return students, prepare_lessons(text, teacher, request, train, dev, train_parser)


def _is_chinese(corpus: Corpus) -> bool:
    return is_chinese("".join(word for tree in corpus.trees for word in tree.leaves()))


def _jobs(request: Request, train: Corpus, dev: Corpus, lessons: Lessons) -> list[Job]:
    *jobs, last = (_job(request, part, train, dev, lessons) for part in request.parts)
    minutes = request.chosen().get("minutes")
    seconds = minutes * 60 * _TUNING_SHARE * lessons.time_left if minutes else None

    def finish() -> None:
        _tune(request, dev, seconds)
        if "parser" in request.parts:
            warn_of_weak_parser(request)

    return [*jobs, replace(last, afterwards=finish)]


def _settings(request: Request, part: str, time_left: float) -> TrainSettings:
    chosen, own = request.chosen(part), request.tables.get(part, {})
    if len(request.parts) > 1:
        if part == "lm" and "encoder" not in own:
            chosen = {name: value for name, value in chosen.items() if name not in ENCODER_SETTINGS}
        if part == "parser" and "backbone" not in own:
            chosen.pop("backbone", None)
    if "minutes" in request.flags or ("minutes" in chosen and "minutes" not in own):
        chosen["minutes"] *= time_left * (_TIME_SHARES[part] if len(request.parts) > 1 else 1)
    if checkpoint := request.checkpoint(part):
        chosen.setdefault("optimizer", read_identity(checkpoint)["optimizer"])
    if request.origins:
        return TrainSettings(**chosen)
    # Unless told otherwise, a resumed run keeps its transition system, for both of its parts.
    for name in (part, *(p for p in request.parts if "transitions" not in request.chosen(p))):
        if (checkpoint := request.checkpoint(name)) and "transitions" not in chosen:
            chosen["transitions"] = read_identity(checkpoint).get("transitions")
    return TrainSettings(**chosen)


def _plan(
    request: Request, part: str, train: Corpus, lessons: Lessons
) -> tuple[TrainSettings, Plan]:
    settings, origin = _settings(request, part, lessons.time_left), request.origins.get(part)
    words, trees = sum(lessons.trees.sizes), len(train.trees) + len(lessons.trees)
    plan = (
        plan_extension(origin, settings, words)
        if origin
        else make_plan(part, settings, words, trees)
    )
    if checkpoint := request.checkpoint(part):  # it has these only if it began with them
        saved = read_identity(checkpoint)
        lacking = {name: saved[name] for name in ("look_ahead", "standalone") if not saved[name]}
        plan = replace(plan, architecture=replace(plan.architecture, **lacking))
    return settings, plan


def _job(request: Request, part: str, train: Corpus, dev: Corpus, lessons: Lessons) -> Job:
    settings, plan = _plan(request, part, train, lessons)
    origin, labelled = request.origins.get(part), lessons.trees

    def build(resumed: Position | None) -> RNNGTask:
        if origin:
            network = extend_network(origin.network, plan, train.trees, labelled, train.conventions)
            words = [word for tree in train.trees for word in tree.leaves()]
            origin.report(network.vocabulary, words, request.quiet)
        else:
            network = build_network(plan, train.trees, train.conventions, labelled)
            if resumed is None:  # a checkpoint's weights would replace them
                lessons.start_word_vectors(network)
        task = RNNGTask(network.to(request.device), train, dev, labelled)
        if network.architecture.encoder:
            network.encoder.speed_up()
            if sum(labelled.sizes) <= _MOST_REMEMBERED:
                network.encoder.remember()
        if isinstance(network, BackboneRNNG):
            network.backbone.model.to(request.device)
            folder = request.output / "checkpoints" / "lm-backbone"
            sentences = [tree.leaves() for tree in (*train.trees, *dev.trees)]
            sentences += labelled.sentences()
            network.cache = BackboneCache(network.backbone, sentences, folder, request.quiet)
        weights = sum(parameter.numel() for parameter in network.parameters())
        say(
            f"{part}: {len(task.sizes):,} trees, {len(network.labels)} labels, a vocabulary of "
            f"{network.vocabulary.size:,}, {weights:,} weights, {network.transitions.name}",
            request.quiet,
        )
        if plan.tokenizer is None and not train.conventions and _is_chinese(dev):
            say(f"{part}: to segment raw Chinese, train with --tokenizer chinese", request.quiet)
        return task

    identity: dict[str, Any] = {"the training data": train.digest(), "the dev data": dev.digest()}
    identity |= {"the model-labelled text": labelled.digest(), LABELLED_FILES: labelled.files}
    identity |= asdict(plan.architecture)
    identity |= {name: getattr(plan, name) for name in ("preset", "min_count", "tokenizer")}
    identity["word_pieces"] = plan.features == "pieces"
    behaviour = {"preset": plan.preset, "keep_function_tags": bool(settings.keep_function_tags)}
    return Job(
        part=part,
        settings=settings,
        hyperparameters=plan.hyperparameters,
        identity=identity,
        build=build,
        data={"train": train.describe(), **lessons.card, "dev": dev.describe()},
        described=behaviour,
        behaviour=behaviour,
        ignored=ignored_settings(plan.architecture),
    )


def _tune(request: Request, dev: Corpus, seconds: float | None) -> None:
    """If the folder now has both parts, store their reranking weight with the newer one."""
    parser, generator = (find_part(request.output, part) for part in ("parser", "lm"))
    if parser and generator and read_settings(generator).get("preset") != "paper":
        newer = parser if request.parts[-1] == "parser" else generator
        tune_pair(parser, generator, newer, dev.trees, request.device, seconds, request.quiet)
