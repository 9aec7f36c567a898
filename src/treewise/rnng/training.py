"""The jobs that train a model folder's parser and generator from a treebank."""

from dataclasses import asdict, replace
from typing import Any

from treewise.core.progress import say
from treewise.pretrained.backbone_cache import BackboneCache
from treewise.rnng.backbone import BackboneRNNG
from treewise.rnng.extending import extend_network
from treewise.rnng.presets import ignored_settings, make_plan, plan_extension
from treewise.rnng.reranking import tune_pair
from treewise.rnng.settings import TrainSettings
from treewise.rnng.task import RNNGTask, build_network
from treewise.store.folders import find_part, read_settings
from treewise.text.chinese import is_chinese
from treewise.training.checkpoint import Position, read_identity
from treewise.training.corpus import Corpus, Treebank, read_splits
from treewise.training.jobs import Job, Request

# How `minutes` is shared out when one command trains both parts.
_TIME_SHARES = {"parser": 0.3, "lm": 0.65}
_TUNING_SHARE = 0.05
_PARSER_ONLY = ("encoder", "fine_tune", "encoder_layers")


def plan_rnng(train: Treebank, dev: Treebank, request: Request) -> list[Job]:
    """Return a job for each part asked for. The last is followed by tuning the reranker."""
    for origin in request.origins.values():
        if origin.stored.settings.get("keep_function_tags"):
            origin.check_settings(request.chosen(), {"keep_function_tags": True})
            request = replace(request, flags={**request.flags, "keep_function_tags": True})
    corpus, held_out = read_splits(train, dev, request.chosen(), request.encoding)
    *jobs, last = (_job(request, part, corpus, held_out) for part in request.parts)
    minutes = request.chosen().get("minutes")
    seconds = minutes * 60 * _TUNING_SHARE if minutes else None
    return [*jobs, replace(last, afterwards=lambda: _tune(request, held_out, seconds))]


def _settings(request: Request, part: str) -> TrainSettings:
    chosen, own = request.chosen(part), request.tables.get(part, {})
    if len(request.parts) > 1:
        if part == "lm" and "encoder" not in own:
            chosen = {name: value for name, value in chosen.items() if name not in _PARSER_ONLY}
        if part == "parser" and "backbone" not in own:
            chosen.pop("backbone", None)
        if "minutes" in request.flags or ("minutes" in chosen and "minutes" not in own):
            chosen["minutes"] *= _TIME_SHARES[part]
    if request.origins:
        return TrainSettings(**chosen)
    # Unless told otherwise, a resumed run keeps its transition system, for both of its parts.
    for name in (part, *(p for p in request.parts if "transitions" not in request.chosen(p))):
        if (checkpoint := request.checkpoint(name)) and "transitions" not in chosen:
            chosen["transitions"] = read_identity(checkpoint).get("transitions")
    return TrainSettings(**chosen)


def _job(request: Request, part: str, train: Corpus, dev: Corpus) -> Job:
    settings, origin = _settings(request, part), request.origins.get(part)
    plan = plan_extension(origin, settings) if origin else make_plan(part, settings)
    if checkpoint := request.checkpoint(part):  # it has the head if it began with one
        look_ahead = read_identity(checkpoint)["look_ahead"] and plan.architecture.look_ahead
        plan = replace(plan, architecture=replace(plan.architecture, look_ahead=look_ahead))

    def build(_: Position | None) -> RNNGTask:
        if origin:
            network = extend_network(origin.network, plan, train.trees)
            words = [word for tree in train.trees for word in tree.leaves()]
            origin.report(network.vocabulary, words, request.quiet)
        else:
            network = build_network(plan, train.trees, train.conventions)
        task = RNNGTask(network.to(request.device), train, dev)
        if network.architecture.encoder:
            network.encoder.remember()
        if isinstance(network, BackboneRNNG):
            network.backbone.model.to(request.device)
            folder = request.output / "checkpoints" / "lm-backbone"
            sentences = [tree.leaves() for tree in (*train.trees, *dev.trees)]
            network.cache = BackboneCache(network.backbone, sentences, folder, request.quiet)
        weights = sum(parameter.numel() for parameter in network.parameters())
        say(
            f"{part}: {len(task.sizes):,} trees, {len(network.labels)} labels, a vocabulary of "
            f"{network.vocabulary.size:,}, {weights:,} weights, {network.transitions.name}",
            request.quiet,
        )
        if plan.tokenizer is None and is_chinese("".join(w for t in dev.trees for w in t.leaves())):
            say(f"{part}: to segment raw Chinese, train with --tokenizer chinese", request.quiet)
        return task

    identity: dict[str, Any] = {"the training data": train.digest(), "the dev data": dev.digest()}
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
        data={"train": train.describe(), "dev": dev.describe()},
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
