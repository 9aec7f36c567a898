"""The one way to train a model folder's parts, each from its start or from its checkpoint."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

from treewise.backend import distributed
from treewise.backend.runtime import own_random_state, seed_torch
from treewise.core.progress import clock, say
from treewise.store.folders import find_part, update_card
from treewise.store.parts import save_part
from treewise.training.checkpoint import NO_ORIGIN, ORIGIN, Position, checkpoint_path, read_position
from treewise.training.folder import check_resumable, describe_run, holding_parts, start_afresh
from treewise.training.jobs import Job, Request
from treewise.training.loop import Run
from treewise.training.steps import Trainer

log = logging.getLogger("treewise")

_FIXED = ("seed", "batch_size", "learning_rate", "optimizer")
"""The hyperparameters that a resumed run may not change."""


def run_jobs(request: Request, plan: Callable[[Request], Sequence[Job]]) -> None:
    """Train the jobs that `plan` gives, in turn. All are built first, so a refusal comes early."""
    held = request.parts if distributed.is_main() else []
    with holding_parts(request.output, held), own_random_state(request.device):
        if request.resume:
            check_resumable(request.output, request.parts)
        jobs = plan(request)
        _warn_of_ignored(request, jobs)
        positions = [_resumed_position(request, job) for job in jobs]
        trainers = [_build(request, *pair) for pair in zip(jobs, positions, strict=True)]
        distributed.barrier()  # no process is still reading what the main one is about to move
        if distributed.is_main():
            fresh = [job.part for job, at in zip(jobs, positions, strict=True) if at is None]
            start_afresh(request.output, fresh, request.quiet)
        for job, position in zip(jobs, positions, strict=True):
            _train(request, job, trainers.pop(0), position)
        if distributed.is_main():
            for job in jobs:
                job.afterwards()
        distributed.barrier()


def _warn_of_ignored(request: Request, jobs: Sequence[Job]) -> None:
    """Warn of each setting that none of the parts for which it was given can use."""
    unused = {
        name: reason
        for job in jobs
        for name, reason in job.ignored.items()
        if name in request.tables.get(job.part, {})
        or (name in request.chosen() and all(name in other.ignored for other in jobs))
    }
    for name, reason in unused.items():
        log.warning("the setting %s has no effect: %s", name, reason)


def _identity(request: Request, job: Job) -> dict[str, Any]:
    origin = request.origin(job)
    fixed = {name: getattr(job.hyperparameters, name) for name in _FIXED}
    return {ORIGIN: origin.fingerprint if origin else NO_ORIGIN, **job.identity, **fixed}


def _resumed_position(request: Request, job: Job) -> Position | None:
    path = request.checkpoint(job.part)
    if path is None:
        if request.resume:
            message = f"{job.part}: no checkpoint in {request.output}; starting from the beginning"
            say(message, request.quiet)
        return None
    position = read_position(path, _identity(request, job))
    limits = (job.settings.epochs or position.epochs, job.settings.minutes or position.minutes)
    if limits != (position.epochs, position.minutes):
        position.epochs, position.minutes = limits
        out_of_time = position.minutes is not None and position.seconds >= 60 * position.minutes
        ended = out_of_time or position.epoch >= position.epochs
        position.finished = ended and bool(position.history)  # the first dev score saves the part
    return position


def _build(request: Request, job: Job, position: Position | None) -> Trainer:
    hyperparameters = job.hyperparameters
    if position:
        hyperparameters = replace(hyperparameters, epochs=position.epochs, minutes=position.minutes)
    seed_torch(hyperparameters.seed, request.device)
    return Trainer(job.build(position), hyperparameters)


def _train(request: Request, job: Job, trainer: Trainer, position: Position | None) -> None:
    model = request.output
    card = describe_run(job.data, {**job.described, **asdict(trainer.hyperparameters)})
    if origin := request.origin(job):
        card["started_from"] = origin.describe()
    network: Any = trainer.task.network

    def save(record: dict[str, Any]) -> None:
        part = network.to_part(card | record)
        save_part(model, job.part, replace(part, settings={**part.settings, **job.behaviour}))

    path, identity = checkpoint_path(model, job.part), _identity(request, job)
    end = Run(job.part, trainer, path, identity, position, save, request.quiet).train()
    if not distributed.is_main():
        return
    folder = find_part(model, job.part)
    if folder is None:  # it was removed between a run and its resumption
        save({})
        folder = model / job.part
    totals = {"epochs": end.history[-1]["epoch"], "minutes": round(end.seconds / 60, 2)}
    update_card(folder, {"training": totals, "history": end.history})
    done = f"{job.part}: trained for {clock(end.seconds)}; the best on dev is in {folder}"
    say(done, request.quiet)
