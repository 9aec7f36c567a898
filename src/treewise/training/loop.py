"""The one training loop: epochs, time limits, dev scores, best-on-dev saving, resuming."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from treewise.backend import distributed
from treewise.backend.runtime import seed_torch
from treewise.core.errors import ConfigError
from treewise.core.progress import Progress, clock, say
from treewise.core.signals import on_stop
from treewise.training.checkpoint import Position, load_checkpoint, save_checkpoint
from treewise.training.steps import Trainer, make_batches

_SECONDS_BETWEEN_CHECKPOINTS = 60
_SECONDS_BETWEEN_EVALUATIONS = 600  # when an epoch takes longer


class Run:
    """One training run of one part, from its start or from a checkpoint's `position`.

    `save_best` is called, with entries for the card, whenever the dev score is the best so far.
    Every batch is seeded by its place in the run, so a resumed run repeats an unbroken one
    exactly, unless a time limit steers the rate or a frozen encoder rounds its vectors otherwise.
    """

    def __init__(
        self,
        name: str,
        trainer: Trainer,
        checkpoint: Path,
        identity: Mapping[str, Any],
        position: Position | None,
        save_best: Callable[[dict[str, Any]], None],
        quiet: bool,
    ) -> None:
        self._name, self._trainer, self._task, self._quiet = name, trainer, trainer.task, quiet
        self._checkpoint, self._identity, self._save_best = checkpoint, identity, save_best
        hyperparameters = trainer.hyperparameters
        self.position = position or Position(
            epochs=hyperparameters.epochs, minutes=hyperparameters.minutes
        )
        count = len(self._task.sizes)
        if self.position.examples not in (None, count):
            before = f"{self.position.examples:,} examples, and there are now {count:,}"
            raise ConfigError(f"{checkpoint}: cannot resume, as it had {before}")
        self.position.examples = count
        distributed.check_equal("the training examples", count)
        distributed.check_equal("the checkpoint", self.position.seconds)
        if position:
            load_checkpoint(checkpoint, self._task.network, trainer.optimizer)
            say(f"{name}: resuming at epoch {position.epoch + 1}", quiet)
        self._began = time.monotonic() - self.position.seconds
        self._saved_at = self._evaluated_at = self.position.seconds
        self._evaluation_seconds = 0.0
        self._losses: list[float] = []

    def train(self) -> Position:
        """Train to the end. An interrupt saves a checkpoint and raises `KeyboardInterrupt`."""
        position, hyperparameters = self.position, self._trainer.hyperparameters
        with _deferred_interrupt() as interrupt, Progress(self._name, self._quiet) as progress:
            if not position.begun:  # so that no kill leaves a saved part without a checkpoint
                self._save_checkpoint()
            while not position.finished:
                random = np.random.default_rng([hyperparameters.seed, position.epoch])
                batches = make_batches(self._task.sizes, hyperparameters.batch_size, random)
                seeds = random.integers(2**62, size=len(batches)).tolist()
                for number in range(position.batch, len(batches)):
                    seed_torch(seeds[number] + distributed.rank(), self._trainer.device)
                    fraction = self._fraction(len(batches))
                    epochs = position.epoch + number / len(batches)
                    self._losses.append(self._trainer.step(batches[number], fraction, epochs))
                    self._after_step(len(batches))
                    progress.update(fraction, f"epoch {position.epoch + 1}", position.seconds)
                    if position.finished:
                        break
                    if distributed.all_max(interrupt.is_set()):
                        self._save_checkpoint()
                        say(f"{self._name}: stopped; add --resume to continue", self._quiet)
                        raise KeyboardInterrupt
        return position

    def _fraction(self, batches: int) -> float:
        """Return the share of the run that is done, by epochs or by time, whichever is more."""
        position = self.position
        fraction = (position.epoch + position.batch / batches) / position.epochs
        if position.minutes:  # the last evaluation must fit too
            seconds = position.seconds + self._evaluation_seconds
            fraction = max(fraction, seconds / (60 * position.minutes))
        return fraction

    def _clock(self) -> float:
        """Return the seconds spent, the same in every process, as they steer the run."""
        return distributed.all_max(time.monotonic() - self._began)

    def _after_step(self, batches: int) -> None:
        position = self.position
        position.seconds = self._clock()
        position.batch += 1
        if position.batch == batches:
            position.epoch, position.batch = position.epoch + 1, 0
        position.finished = self._fraction(batches) >= 1
        overdue = position.seconds - self._evaluated_at > _SECONDS_BETWEEN_EVALUATIONS
        if position.finished or position.batch == 0 or overdue:
            self._evaluate(batches)
            self._save_checkpoint()
        elif position.seconds - self._saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            self._save_checkpoint()

    def _evaluate(self, batches: int) -> None:
        position = self.position
        self._task.network.eval()
        merit, figures = self._task.evaluate() if distributed.is_main() else (0.0, {})
        self._evaluated_at = self._clock()
        self._evaluation_seconds = self._evaluated_at - position.seconds
        position.seconds = self._evaluated_at

        epoch, loss = round(position.epoch + position.batch / batches, 2), np.mean(self._losses)
        self._losses.clear()
        figures = {name: round(value, 3) for name, value in figures.items()}
        when = {"epoch": epoch, "minutes": round(position.seconds / 60, 2)}
        position.history.append({**when, "loss": round(float(loss), 4), **figures})
        improved = position.best is None or merit > position.best
        if improved and distributed.is_main():
            self._save_best({"saved_at": when, "dev": figures})
            position.best = merit
        shown = ", ".join(f"dev {name} {value:.2f}" for name, value in figures.items())
        shown += " (best)" if improved else ""
        left = position.seconds * (1 / min(self._fraction(batches), 1) - 1)
        times = f"{clock(position.seconds)} spent, {clock(left)} left"
        say(f"{self._name}: epoch {epoch:g}, loss {loss:.3f}, {shown}; {times}", self._quiet)

    def _save_checkpoint(self) -> None:
        network, optimizer = self._task.network, self._trainer.optimizer
        if distributed.is_main():
            save_checkpoint(self._checkpoint, network, optimizer, self.position, self._identity)
        self._saved_at = self.position.seconds


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Note Ctrl-C or SIGTERM rather than stop half-way through an update. A second one stops it."""
    event = threading.Event()

    def note(number: int, frame: object) -> None:
        if event.is_set():
            raise KeyboardInterrupt
        event.set()

    with on_stop(note, even_if_ignored=("SIGINT", "SIGTERM")):
        yield event
    if event.is_set():
        raise KeyboardInterrupt
