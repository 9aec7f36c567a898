"""Training a model folder's parser and generator from a treebank."""

from dataclasses import asdict, replace
from pathlib import Path

import torch

from treewise.core.files import PathLike
from treewise.core.progress import say
from treewise.core.settings import check_kind
from treewise.model import Model, load
from treewise.nn import team
from treewise.nn.parts import find_part, fingerprint, read_card, update_card
from treewise.nn.runtime import find_device, keep_freed_memory
from treewise.rnng.network import RNNG
from treewise.text.chinese import is_chinese
from treewise.training.corpus import Corpus, Treebank, read_corpus, warn_of_overlap
from treewise.training.folder import check_output, describe_run
from treewise.training.jobs import Job, plan_job, run_jobs
from treewise.training.presets import Plan, make_plan
from treewise.training.reranking import tune_parser_weight
from treewise.training.settings import TrainSettings, read_config
from treewise.training.tasks import RNNGTask, build_network

# How `minutes` is shared out when one command trains both parts.
_TIME_SHARES = {"parser": 0.3, "lm": 0.65}
_TUNING_SHARE = 0.05


def train_rnng(
    train: Treebank,
    *,
    dev: Treebank,
    output: PathLike,
    settings: TrainSettings | None = None,
    config: PathLike | None = None,
    resume: bool = False,
    encoding: str | None = None,
    device: str = "cpu",
    quiet: bool = False,
) -> Model:
    """Train a parser and then a generator, tune their reranking, and return the model.

    Args:
        train: Files, folders or trees to learn from.
        dev: The same, held out: the weights that score best on them are the ones saved.
        output: The model folder. Its other parts are left alone.
        settings: These override `config`, which overrides the preset.
        config: A TOML file of settings, with optional [parser] and [lm] tables.
        resume: Go on from the folder's checkpoints.
        encoding: For files that are not UTF-8 and have no byte-order mark.
        device: The torch device to train on.
        quiet: Show no progress.
    """
    return _train(
        ["parser", "lm"], train, dev, output, settings, config, resume, encoding, device, quiet
    )


def train_parser(
    train: Treebank,
    *,
    dev: Treebank,
    output: PathLike,
    settings: TrainSettings | None = None,
    config: PathLike | None = None,
    resume: bool = False,
    encoding: str | None = None,
    device: str = "cpu",
    quiet: bool = False,
) -> Model:
    """Train only the discriminative parser. The arguments are those of `train_rnng`."""
    return _train(["parser"], train, dev, output, settings, config, resume, encoding, device, quiet)


def train_lm(
    train: Treebank,
    *,
    dev: Treebank,
    output: PathLike,
    settings: TrainSettings | None = None,
    config: PathLike | None = None,
    resume: bool = False,
    encoding: str | None = None,
    device: str = "cpu",
    quiet: bool = False,
) -> Model:
    """Train only the generator. The arguments are those of `train_rnng`."""
    return _train(["lm"], train, dev, output, settings, config, resume, encoding, device, quiet)


def _train(
    parts: list[str],
    train: Treebank,
    dev: Treebank,
    output: PathLike,
    settings: TrainSettings | None,
    config: PathLike | None,
    resume: bool,
    encoding: str | None,
    device_name: str,
    quiet: bool,
) -> Model:
    model, device = Path(output), find_device(device_name)
    tables = read_config(config, TrainSettings) if config else {}
    check_kind("settings", settings, TrainSettings)
    flags = settings.chosen() if settings else {}
    shared = TrainSettings(**tables.get("", {}) | flags)
    check_output(model, parts)
    corpora = [
        read_corpus(
            treebank,
            encoding=encoding,
            keep_function_tags=bool(shared.keep_function_tags),
            skip_bad=bool(shared.skip_bad),
        )
        for treebank in (train, dev)
    ]
    warn_of_overlap(*([tree.leaves() for tree in corpus.trees] for corpus in corpora))

    data = {"the training data": corpora[0].digest(), "the dev data": corpora[1].digest()}
    jobs, plans = [], {}
    for part in parts:
        own = tables.get(part, {})
        chosen = TrainSettings(**tables.get("", {}) | own | flags)
        if part == "lm" and len(parts) > 1 and "encoder" not in own:
            chosen = replace(chosen, encoder=None, fine_tune=None, encoder_layers=None)
        if shared.minutes and len(parts) > 1 and ("minutes" in flags or "minutes" not in own):
            chosen = replace(chosen, minutes=shared.minutes * _TIME_SHARES[part])
        plan = plans[part] = make_plan(part, chosen)
        identity = data | asdict(plan.architecture)
        identity |= {name: getattr(plan, name) for name in ("preset", "min_count", "tokenizer")}
        jobs.append(plan_job(model, part, plan.regimen, chosen, identity, resume, quiet))

    keep_freed_memory()
    with torch.random.fork_rng(devices=[]):
        run_jobs(
            jobs,
            lambda job: _prepare(job, plans[job.part], corpora[0], corpora[1], device, quiet),
            quiet,
        )
    seconds = shared.minutes * 60 * _TUNING_SHARE if shared.minutes else None
    if team.leads():
        _tune(model, parts[-1], corpora[1], seconds, device, quiet)
    return load(model, device=device_name)


def _prepare(
    job: Job, plan: Plan, train: Corpus, dev: Corpus, device: torch.device, quiet: bool
) -> RNNGTask:
    network = build_network(plan, train.trees).to(device)
    chosen = {"preset": plan.preset, "keep_function_tags": plan.keep_function_tags}
    card = describe_run({"train": train.describe(), "dev": dev.describe()}, chosen)
    task = RNNGTask(network, train, dev, job.storer(card))
    weights = sum(parameter.numel() for parameter in network.parameters())
    say(
        f"{job.part}: {len(task.sizes):,} trees, {len(network.transitions.labels)} labels, "
        f"a vocabulary of {network.vocabulary.size:,}, {weights:,} weights",
        quiet,
    )
    if plan.tokenizer is None and is_chinese("".join(w for t in dev.trees for w in t.leaves())):
        say(
            f"{job.part}: to segment raw Chinese, train with --tokenizer chinese",
            quiet,
        )
    return task


def _tune(
    model: Path, last: str, dev: Corpus, seconds: float | None, device: torch.device, quiet: bool
) -> None:
    """If the folder now has both parts, put their reranking weight in the newer one's card."""
    parser, generator = find_part(model, "parser"), find_part(model, "lm")
    if (
        not parser
        or not generator
        or read_card(generator).get("settings", {}).get("preset") == "paper"
    ):
        return
    own = parser if last == "parser" else generator
    pair = [fingerprint(parser), fingerprint(generator)]
    if read_card(own).get("reranking", {}).get("parts") != pair:
        networks = RNNG.load(parser, device), RNNG.load(generator, device)
        tuned = tune_parser_weight(*networks, dev.trees, seconds, quiet)
        update_card(own, {"reranking": {"parts": pair, **tuned}})
        say(f"reranking: the parser's weight is {tuned['parser_weight']}", quiet)
