"""The values behind each preset, and how a user's settings replace them."""

from dataclasses import dataclass, fields, replace
from typing import TypeVar

from treewise.nn.vocabulary import Features
from treewise.rnng.architecture import Architecture
from treewise.training.loop import Regimen
from treewise.training.settings import TrainSettings


@dataclass(frozen=True, slots=True)
class Plan:
    """Everything that decides how one part is built and trained."""

    architecture: Architecture
    regimen: Regimen
    features: Features
    preset: str
    min_count: int = 2
    keep_function_tags: bool = False


_Part = TypeVar("_Part", Plan, Architecture, Regimen)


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


def make_plan(part: str, settings: TrainSettings) -> Plan:
    """Return the preset's plan for a part, with the user's settings in place."""
    plan, chosen = _PLANS[part, settings.preset or "default"], settings.chosen()
    if settings.vocabulary and plan.architecture.generative:
        chosen["open_vocabulary"] = settings.vocabulary == "open"
    if settings.hidden and plan.preset == "paper":
        chosen.setdefault("reader_hidden", settings.hidden)

    def own(defaults: _Part) -> _Part:
        names = {field.name for field in fields(defaults)}
        return replace(defaults, **{name: chosen[name] for name in names & chosen.keys()})

    return replace(own(plan), architecture=own(plan.architecture), regimen=own(plan.regimen))
