"""The values behind each preset, and how a user's settings replace them."""

import os
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

from treewise.nn.vocabulary import Features
from treewise.recursive import encoder
from treewise.rnng.architecture import Architecture
from treewise.text.conventions import Tokenizer
from treewise.training.settings import RunSettings, TrainSettings
from treewise.training.steps import Regimen


@dataclass(frozen=True, slots=True)
class Plan:
    """Everything that decides how one part is built and trained."""

    architecture: Architecture
    regimen: Regimen
    features: Features
    preset: str
    min_count: int = 2
    keep_function_tags: bool = False
    tokenizer: Tokenizer | None = None


_Part = TypeVar("_Part", Plan, Architecture, encoder.Architecture, Regimen)


def _paper(generative: bool, hidden: int, dropout: float) -> Architecture:
    return Architecture(
        generative=generative,
        hidden=hidden,
        layers=2,
        reader="one-way",
        reader_hidden=hidden,
        reader_layers=2,
        history=True,
        dropout=dropout,
    )


_PARSER = Architecture(
    generative=False,
    hidden=128,
    layers=1,
    reader="two-way",
    reader_hidden=200,
    reader_layers=2,
    history=False,
    dropout=0.3,
    weight_dropout=0.2,
    word_dropout=1.0,
)
_GENERATOR = Architecture(
    generative=True,
    hidden=256,
    layers=1,
    reader="none",
    reader_hidden=256,
    reader_layers=1,
    history=False,
    dropout=0.3,
    weight_dropout=0.2,
    word_dropout=1.0,
    open_vocabulary=True,
)
_PLANS = {
    ("parser", "default"): Plan(_PARSER, Regimen(dropout_ramp=12), "affixes", "default"),
    ("lm", "default"): Plan(_GENERATOR, Regimen(), "word+type", "default"),
    ("parser", "paper"): Plan(_paper(False, 128, 0.2), Regimen(), "word", "paper"),
    ("lm", "paper"): Plan(_paper(True, 256, 0.3), Regimen(), "word", "paper"),
}

_FROZEN = {"epochs": 10, "batch_size": 32, "learning_rate": 0.003, "dropout_ramp": 3}
_FINE_TUNED = _FROZEN | {"epochs": 6}
_NO_DROPOUT = {"weight_dropout": 0.0, "word_dropout": 0.0, "output_dropout": 0.0}
_RECURSIVE = Regimen(epochs=8, batch_size=32, learning_rate=0.01, precision="float32")
_MARGIN = {"dropout": 0.1, "word_dropout": 1.0, "learning_rate": 0.005}
_BY_PART: dict[str, dict[str, Any]] = {
    "sentiment": {"composition": "tree-lstm", "hidden": 30, "dropout": 0.3, "word_dropout": 0.1},
    "merge": {"composition": "rnn", "hidden": 64, "epochs": 4, **_MARGIN},
    "cvg": {"composition": "su-rnn", "hidden": 25, "epochs": 4, **_MARGIN},
}
_SENTIMENT_BY_COMPOSITION: dict[str, dict[str, Any]] = {
    "mv-rnn": {"hidden": 16, "epochs": 6},
    "rntn": {"hidden": 45, "learning_rate": 0.005, "output_dropout": 0.2},
    "tree-lstm": {"hidden": 32, "epochs": 6, "output_dropout": 0.2},
}
_WITH_VECTORS = {
    "hidden": 150, "epochs": 8, "learning_rate": 0.003,
    "dropout": 0.2, "output_dropout": 0.4, "word_dropout": 2.0,
}  # fmt: skip
"""A Tree-LSTM with pretrained vectors has more to read, and less need of each word's own."""


def make_plan(part: str, settings: TrainSettings) -> Plan:
    """Return the preset's plan for a part, with the user's settings in place."""
    plan, chosen = _PLANS[part, settings.preset or "default"], settings.chosen()
    if settings.vocabulary and plan.architecture.generative:
        chosen["open_vocabulary"] = settings.vocabulary == "open"
    if settings.hidden and plan.preset == "paper":
        chosen.setdefault("reader_hidden", settings.hidden)

    if settings.dropout == 0:
        chosen |= _NO_DROPOUT
    if settings.encoder is not None:
        chosen = (_FINE_TUNED if settings.fine_tune else _FROZEN) | chosen
        if os.path.isdir(settings.encoder):  # so that the parser opens from any folder
            chosen["encoder"] = os.path.abspath(settings.encoder)

    plan = _with(plan, chosen)
    architecture, regimen = _with(plan.architecture, chosen), _with(plan.regimen, chosen)
    return replace(plan, architecture=architecture, regimen=regimen)


def plan_recursive(
    part: str, settings: RunSettings, vectors: bool = False
) -> tuple[encoder.Architecture, Regimen]:
    """Return a recursive part's usual shape and regimen, with the user's settings in place."""
    chosen = _BY_PART[part] | settings.chosen()
    if part == "sentiment":
        name = chosen["composition"]
        chosen |= _SENTIMENT_BY_COMPOSITION.get(name, {})
        chosen |= (_WITH_VECTORS if vectors and name == "tree-lstm" else {}) | settings.chosen()
    if settings.dropout == 0:
        chosen |= _NO_DROPOUT
    architecture = encoder.Architecture(composition=chosen["composition"], hidden=chosen["hidden"])
    return _with(architecture, chosen), _with(_RECURSIVE, chosen)


def _with(defaults: _Part, chosen: dict[str, Any]) -> _Part:
    names = {field.name for field in fields(defaults)}
    return replace(defaults, **{name: chosen[name] for name in names & chosen.keys()})
