"""What plots read from a model folder: training histories and SU-RNN matrices."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from treewise.core.arrays import Floats
from treewise.core.errors import ConfigError, ModelError, quoted
from treewise.core.files import PathLike
from treewise.core.options import EmbeddingPart
from treewise.model import Model, load
from treewise.recursive.compositions import SyntacticallyUntied
from treewise.recursive.encoder import Encoder
from treewise.store.errors import reporting_damage
from treewise.store.folders import read_card
from treewise.training.checkpoint import checkpoint_path, read_position

_NO_CATEGORY = "?"


@dataclass(frozen=True, slots=True)
class History:
    """A part's figures at each evaluation."""

    epochs: list[float]
    losses: list[float]
    dev: dict[str, list[float]]
    kept: float | None
    """The epoch whose weights were saved."""


def read_histories(given: Model | PathLike, part: str | None) -> dict[str, History]:
    """Return each part's history: from its card, or from its checkpoint if it is not finished."""
    model, histories = _opened(given), {}
    folders = {part: model.parts.folder(part)} if part else model.parts.folders()
    for name, folder in folders.items():
        if history := _history(folder, checkpoint_path(folder.parent, name)):
            histories[name] = history
    if not histories:
        raise ModelError(
            f"{model.path}: no training history is stored{f' for {part}' if part else ''}\n"
            "hint: name a folder that `treewise train` wrote"
        )
    return histories


def read_matrices(
    given: Model | PathLike, part: str | None, pairs: Sequence[str], count: int, difference: bool
) -> dict[str, Floats]:
    """Return W[A, B], [dim, 2 * dim], by pair. The arguments are those of `plot_matrices`."""
    encoder, untied = _find_untied(_opened(given), part)
    shared, own = (weight.detach().cpu().numpy() for weight in (untied.weight, untied.own))
    matrices = own if difference else shared + own  # [pairs, dim, 2 * dim]
    rows = {
        " ".join(category or _NO_CATEGORY for category in pair.split(" ")): row
        for pair, row in encoder.pairs.items()
    } or {"every pair": 0}
    chosen = [" ".join(pair.split()) for pair in pairs]
    for pair in (pair for pair in chosen if pair not in rows):
        close = difflib.get_close_matches(pair, rows, n=5, cutoff=0)
        raise ConfigError(
            f"the pair {quoted(pair)} has no matrix of its own\n"
            f"hint: the nearest that have one are {', '.join(map(quoted, close))}"
        )
    by_change = sorted(rows, key=lambda pair: -(own[rows[pair]] ** 2).sum())
    return {pair: matrices[rows[pair]] for pair in chosen or by_change[:count]}


def _opened(model: Model | PathLike) -> Model:
    return model if isinstance(model, Model) else load(model)


def _history(folder: Path, checkpoint: Path) -> History | None:
    card = read_card(folder)
    rows = card.get("history")
    if checkpoint.exists() and not (position := read_position(checkpoint, {})).finished:
        rows = position.history
    if not rows:
        return None
    with reporting_damage(folder):
        names = (name for name in rows[0] if name != "minutes")
        columns = {name: [float(row[name]) for row in rows] for name in names}
        kept = float(card["saved_at"]["epoch"]) if "saved_at" in card else None
        return History(columns.pop("epoch"), columns.pop("loss"), columns, kept)


def _find_untied(model: Model, part: str | None) -> tuple[Encoder, SyntacticallyUntied]:
    recursive = filter(model.parts.find, reversed(get_args(EmbeddingPart)))  # cvg first
    for name in [part] if part else recursive:
        encoder = getattr(model.parts.network(name), "encoder", None)
        if isinstance(encoder, Encoder) and isinstance(encoder.composition, SyntacticallyUntied):
            return encoder, encoder.composition
    raise ModelError(
        f"{model.path}: {f'{part}/ is not' if part else 'no part is'} an SU-RNN\nhint: train one "
        "with `treewise train cvg`, or `treewise train sentiment --composition su-rnn`"
    )
