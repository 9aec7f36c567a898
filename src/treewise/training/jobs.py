"""Training the parts of a model folder, each from its start or from its checkpoint."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from treewise.core.progress import clock, say
from treewise.nn import team
from treewise.nn.parts import StoredPart, find_part, save_part, update_card
from treewise.training.checkpoint import Position, checkpoint_path, read_position
from treewise.training.folder import start_afresh
from treewise.training.loop import Run
from treewise.training.settings import RunSettings
from treewise.training.steps import Regimen, Task, Trainer


@dataclass(frozen=True, slots=True)
class Job:
    """One part to train."""

    model: Path
    part: str
    regimen: Regimen
    identity: dict[str, Any]
    """What a resumed run must have in common with its checkpoint."""
    position: Position | None
    """None unless it resumes."""

    def storer(self, card: dict[str, Any]) -> Callable[[StoredPart], None]:
        """Return a function that saves the part, with `card` and the regimen in its card."""
        card = card | {"settings": card["settings"] | asdict(self.regimen)}
        return lambda part: save_part(
            self.model, self.part, replace(part, card={**card, **part.card})
        )


def plan_job(
    model: Path,
    part: str,
    regimen: Regimen,
    settings: RunSettings,
    identity: dict[str, Any],
    resume: bool,
    quiet: bool,
) -> Job:
    """Plan a run. A resumed one keeps its epochs and minutes, unless `settings` has others."""
    fixed = ("seed", "batch_size", "learning_rate")
    identity, path = (
        identity | {k: getattr(regimen, k) for k in fixed},
        checkpoint_path(model, part),
    )
    if not (resume and path.exists()):
        if resume:
            say(f"{part}: no checkpoint in {model}; starting from the beginning", quiet)
        return Job(model, part, regimen, identity, None)
    position = read_position(path, identity)
    limits = (settings.epochs or position.epochs, settings.minutes or position.minutes)
    if limits != (position.epochs, position.minutes):
        position.epochs, position.minutes = limits
        out_of_time = position.minutes is not None and position.seconds >= 60 * position.minutes
        position.finished = out_of_time or position.epoch >= position.epochs
    regimen = replace(regimen, epochs=position.epochs, minutes=position.minutes)
    return Job(model, part, regimen, identity, position)


def run_jobs(jobs: Sequence[Job], prepare: Callable[[Job], Task], quiet: bool) -> None:
    """Train one folder's parts in turn. All are prepared first, so that any refusal comes early."""
    trainers = [Trainer(prepare(job), job.regimen) for job in jobs]
    team.wait()  # no member is still reading what the leader is about to move
    if team.leads():
        start_afresh(jobs[0].model, [job.part for job in jobs if job.position is None], quiet)
    for job in jobs:
        _run(job, trainers.pop(0), quiet)
    team.wait()


def _run(job: Job, trainer: Trainer, quiet: bool) -> None:
    path = checkpoint_path(job.model, job.part)
    end = Run(job.part, trainer, path, job.identity, job.position, quiet).train()
    if not team.leads():
        return
    folder = find_part(job.model, job.part)
    if folder is None:  # it was removed between a run and its resumption
        trainer.task.save({})
        folder = job.model / job.part
    totals = {"epochs": end.history[-1]["epoch"], "minutes": round(end.seconds / 60, 2)}
    update_card(folder, {"training": totals, "history": end.history})
    say(f"{job.part}: trained for {clock(end.seconds)}; the best on dev is in {folder}", quiet)
