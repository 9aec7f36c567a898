"""The one training loop: batches, a falling rate, dev scores, best-on-dev saving, resuming."""

import math
import signal
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
import torch
from torch import Tensor

from treewise.core.errors import ConfigError, TreewiseError
from treewise.core.progress import Progress, clock, say
from treewise.nn import team, workers
from treewise.nn.cell import compiled
from treewise.nn.levels import Integers
from treewise.nn.pointwise import own_random, scaled_dropout
from treewise.nn.products import bfloat16_products, has_bfloat16
from treewise.training.checkpoint import Position, load_checkpoint, save_checkpoint

_WARM_UP = 0.02  # the share of the run over which the rate rises
_MAX_GRADIENT_NORM = 2.0
_LEAST_PIECE = 4  # examples for each thread
_SECONDS_BETWEEN_CHECKPOINTS = 60
_SECONDS_BETWEEN_EVALUATIONS = 600  # when an epoch takes longer


@dataclass(frozen=True, slots=True, kw_only=True)
class Regimen:
    """How a network is trained. `TrainSettings` describes the fields that users set."""

    epochs: int = 50
    minutes: float | None = None
    seed: int = 0
    batch_size: int = 48
    learning_rate: float = 0.005
    weight_decay: float = 0.05
    dropout_ramp: int = 0
    precision: Literal["auto", "float32", "bfloat16"] = "auto"


class Task(Protocol):
    """What a part adds to the loop.

    One that sets `divisible` lets several threads call `loss` at once. Its every parameter must
    count in the loss, and its randomness must come from `treewise.nn.pointwise`.
    """

    @property
    def network(self) -> torch.nn.Module: ...

    @property
    def sizes(self) -> Integers:
        """[examples] the words in each training example."""

    def loss(self, examples: Sequence[int]) -> Tensor:
        """Return the summed loss of some training examples."""

    def evaluate(self) -> tuple[float, dict[str, float]]:
        """Return a merit on dev (higher is better), and the figures to show."""

    def save(self, record: dict[str, Any]) -> None:
        """Save the network as the best so far, with `record` in its card."""


def make_batches(sizes: Integers, batch_size: int, random: np.random.Generator) -> list[list[int]]:
    """Deal examples into shuffled batches of about equal words, and of roughly like lengths."""
    order = np.argsort(sizes * random.uniform(0.8, 1.2, len(sizes)))
    batches = _divide(order, sizes, -(-len(sizes) // batch_size))
    return [batches[k] for k in random.permutation(len(batches))]


def _divide(examples: Integers, sizes: Integers, count: int) -> list[list[int]]:
    """Cut examples into at most `count` runs of about equal words."""
    words = sizes[examples]
    number = (np.cumsum(words) - words) * count // words.sum()
    return [run.tolist() for run in np.split(examples, np.flatnonzero(np.diff(number)) + 1)]


def _group_parameters(network: torch.nn.Module, weight_decay: float) -> list[dict[str, Any]]:
    """Matrices decay and biases do not, unless a module's `tuning` says otherwise.

    That maps a parameter's name to its share of the learning rate, and its weight decay.
    """
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for module in network.modules():
        for name, parameter in module.named_parameters(recurse=False):
            usual = (1.0, weight_decay if parameter.dim() > 1 else 0.0)
            groups.setdefault(getattr(module, "tuning", {}).get(name, usual), []).append(parameter)
    return [
        {"params": parameters, "share": share, "weight_decay": decay}
        for (share, decay), parameters in groups.items()
    ]


class Trainer:
    """Takes optimiser steps on a task."""

    def __init__(self, task: Task, regimen: Regimen) -> None:
        self.task, self.regimen = task, regimen
        self._parameters = list(task.network.parameters())
        native = has_bfloat16(self._parameters[0].device)
        if regimen.precision == "bfloat16" and not native:
            raise ConfigError("this device has no bfloat16 products; choose --precision auto")
        self._bfloat16 = native and regimen.precision != "float32"
        groups = _group_parameters(task.network, regimen.weight_decay)
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    def step(self, examples: Sequence[int], fraction: float, epochs: float = math.inf) -> float:
        """Learn from one batch, and return its loss a word.

        The run is `fraction` of the way through, and has made `epochs` passes.
        """
        ramp = self.regimen.dropout_ramp
        rate = min(0.1 + fraction / _WARM_UP, max(1 - fraction, 0.0))
        for group in self.optimizer.param_groups:
            group["lr"] = self.regimen.learning_rate * rate * group["share"]
        self.task.network.train()
        self.optimizer.zero_grad()
        with (
            compiled(),
            bfloat16_products(self._bfloat16),
            scaled_dropout(epochs / ramp if epochs < ramp else 1),
        ):
            own = examples[team.rank() :: team.size()]
            # A member with no example of its own still needs gradients, all zero, to add.
            scale = bool(own) / int(self.task.sizes[examples].sum())
            loss = self._differentiate(own or examples[:1], scale)
        if team.size() > 1:
            for parameter in self._parameters:
                if parameter.grad is None:
                    parameter.grad = torch.zeros_like(parameter)
            team.add_up([loss, *(p.grad for p in self._parameters if p.grad is not None)])
        norm = torch.nn.utils.clip_grad_norm_(self._parameters, _MAX_GRADIENT_NORM, foreach=True)
        if not norm.isfinite():
            raise TreewiseError("training diverged; try again with a lower --learning-rate")
        self.optimizer.step()
        return loss.item()

    def _differentiate(self, examples: Sequence[int], scale: float) -> Tensor:
        """Return the examples' scaled loss, and leave its gradient in the parameters."""
        count = min(workers.count(self._parameters[0].device), len(examples) // _LEAST_PIECE)
        if count < 2 or not getattr(self.task, "divisible", False):
            loss = self.task.loss(examples) * scale
            loss.backward()
            return loss.detach()

        def differentiate(piece: tuple[list[int], int]) -> tuple[Tensor, ...]:
            with own_random(piece[1]):
                loss = self.task.loss(piece[0]) * scale
            return loss.detach(), *torch.autograd.grad(loss, self._parameters)

        # Each piece has sentences of like length, so as few levels as may be.
        ordered = sorted(examples, key=self.task.sizes.__getitem__)
        pieces = _divide(np.array(ordered), self.task.sizes, count)
        seeded = [(piece, int(torch.randint(2**62, ()))) for piece in pieces]
        totals, *others = workers.side_by_side(differentiate, seeded, count)
        for other in others:
            torch._foreach_add_(totals, other)
        for parameter, gradient in zip(self._parameters, totals[1:], strict=True):
            parameter.grad = gradient.contiguous()
        return totals[0]


class Run:
    """One training run of one part, from its start or from a checkpoint's `position`.

    Every batch is seeded by its place in the run, so a resumed run repeats an unbroken one
    exactly, unless a time limit steers the rate.
    """

    def __init__(
        self,
        name: str,
        trainer: Trainer,
        checkpoint: Path,
        identity: Mapping[str, Any],
        position: Position | None,
        quiet: bool,
    ) -> None:
        self._name, self._trainer, self._task, self._quiet = name, trainer, trainer.task, quiet
        self._checkpoint, self._identity = checkpoint, identity
        regimen = trainer.regimen
        self.position = position or Position(epochs=regimen.epochs, minutes=regimen.minutes)
        count = len(self._task.sizes)
        if self.position.examples not in (None, count):
            before = f"{self.position.examples:,} examples, and there are now {count:,}"
            raise ConfigError(f"{checkpoint}: cannot resume, as it had {before}")
        self.position.examples = count
        team.agree("the training examples", count)
        team.agree("the checkpoint", self.position.seconds)
        if position:
            load_checkpoint(checkpoint, self._task.network, trainer.optimizer)
            say(f"{name}: resuming at epoch {position.epoch + 1}", quiet)
        self._began = time.monotonic() - self.position.seconds
        self._saved_at = self._evaluated_at = self.position.seconds
        self._evaluation_seconds = 0.0
        self._losses: list[float] = []

    def train(self) -> Position:
        """Train to the end. An interrupt saves a checkpoint and raises `KeyboardInterrupt`."""
        position, regimen = self.position, self._trainer.regimen
        with _deferred_interrupt() as interrupt, Progress(self._name, self._quiet) as progress:
            while not position.finished:
                random = np.random.default_rng([regimen.seed, position.epoch])
                batches = make_batches(self._task.sizes, regimen.batch_size, random)
                seeds = random.integers(2**62, size=len(batches)).tolist()
                for number in range(position.batch, len(batches)):
                    torch.manual_seed(seeds[number] + team.rank())
                    fraction = self._fraction(len(batches))
                    epochs = position.epoch + number / len(batches)
                    self._losses.append(self._trainer.step(batches[number], fraction, epochs))
                    self._after_step(len(batches))
                    progress.update(fraction, f"epoch {position.epoch + 1}", position.seconds)
                    if position.finished:
                        break
                    if team.largest(interrupt.is_set()):
                        self._save_checkpoint()
                        say(f"{self._name}: stopped; add --resume to go on", self._quiet)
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
        """Return the seconds spent, the same in every member, as they steer the run."""
        return team.largest(time.monotonic() - self._began)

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
        merit, figures = self._task.evaluate() if team.leads() else (0.0, {})
        self._evaluated_at = self._clock()
        self._evaluation_seconds = self._evaluated_at - position.seconds
        position.seconds = self._evaluated_at

        epoch, loss = round(position.epoch + position.batch / batches, 2), np.mean(self._losses)
        self._losses.clear()
        figures = {name: round(value, 3) for name, value in figures.items()}
        when = {"epoch": epoch, "minutes": round(position.seconds / 60, 2)}
        position.history.append({**when, "loss": round(float(loss), 4), **figures})
        improved = position.best is None or merit > position.best
        if improved and team.leads():
            self._task.save({"saved_at": when, "dev": figures})
            position.best = merit
        shown = ", ".join(f"dev {name} {value:.2f}" for name, value in figures.items())
        shown += " (best)" if improved else ""
        left = position.seconds * (1 / min(self._fraction(batches), 1) - 1)
        times = f"{clock(position.seconds)} spent, {clock(left)} left"
        say(f"{self._name}: epoch {epoch:g}, loss {loss:.3f}, {shown}; {times}", self._quiet)

    def _save_checkpoint(self) -> None:
        network, optimizer = self._task.network, self._trainer.optimizer
        if team.leads():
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

    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    earlier = {number: signal.signal(number, note) for number in numbers}
    try:
        yield event
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    if event.is_set():
        raise KeyboardInterrupt
