"""The values behind each preset, and how a user's settings replace them."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from treewise.lexicon.vocabulary import Features, Vocabulary
from treewise.pretrained.hub import full_location
from treewise.rnng.architecture import Architecture
from treewise.rnng.settings import TrainSettings
from treewise.text.conventions import Tokenizer
from treewise.training.corpus import READING_SETTINGS
from treewise.training.origin import Origin
from treewise.training.settings import Hyperparameters, distribute


@dataclass(frozen=True, slots=True)
class Plan:
    """Everything that decides how one part is built and trained."""

    architecture: Architecture
    hyperparameters: Hyperparameters
    features: Features
    preset: str
    min_count: int = 2
    tokenizer: Tokenizer | None = None

    @property
    def affix_words(self) -> int:
        """How many words must share an affix. Beside a standalone encoder, rare ones add little."""
        return max(2, self.min_count if self.architecture.standalone else 0)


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
    transitions="in-order",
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
    transitions="in-order",
    dropout=0.3,
    weight_dropout=0.2,
    word_dropout=1.0,
    open_vocabulary=True,
    look_ahead=True,
)
_PLANS = {
    ("parser", "default"): Plan(
        _PARSER, Hyperparameters(dropout_ramp=12, optimizer="muon"), "affixes", "default"
    ),
    ("lm", "default"): Plan(_GENERATOR, Hyperparameters(), "word+type", "default"),
    ("parser", "paper"): Plan(_paper(False, 128, 0.2), Hyperparameters(), "word", "paper"),
    ("lm", "paper"): Plan(_paper(True, 256, 0.3), Hyperparameters(), "word", "paper"),
}

_FROZEN = {
    "epochs": 10, "batch_size": 32, "learning_rate": 0.003, "dropout_ramp": 3, "optimizer": "adamw",
}  # fmt: skip
_WITH_BACKBONE = {
    "epochs": 4, "batch_size": 32, "learning_rate": 0.003, "dropout": 0.2, "weight_dropout": 0.1,
    "reader_hidden": 384, "min_count": 1, "optimizer": "muon",
}  # fmt: skip
_FINE_TUNED = _FROZEN | {"epochs": 6}
_GOING_ON = {
    "parser": Hyperparameters(epochs=8, batch_size=8, learning_rate=0.002),
    "lm": Hyperparameters(epochs=4, batch_size=8, learning_rate=0.001),
}
"""For a part that is trained already. Small batches give a few hundred trees enough steps."""
ENCODER_SETTINGS = ("encoder", "fine_tune", "adapters", "encoder_layers")
_SHAPE = ("transitions", "hidden", "layers", "reader_hidden", "backbone", *ENCODER_SETTINGS)

_LEAST_FOR_MUON = 2_000  # trees; on fewer, a generator does as well with AdamW
_DECAY_BY_TREES = 2_400  # so that a weight lasts about three epochs
_MUCH_TEXT, _VERY_MUCH_TEXT = 700_000, 8_000_000  # model-labelled words
_WORDS_TO_READ = 4_500_000  # over all epochs
_WITH_MUCH_TEXT = {
    "batch_size": 96, "dropout": 0.15, "weight_dropout": 0.1, "dropout_ramp": 1, "min_count": 3,
}  # fmt: skip
_WITH_VERY_MUCH_TEXT = _WITH_MUCH_TEXT | {
    "batch_size": 160, "dropout": 0.05, "weight_dropout": 0.0, "min_count": 4,
}  # fmt: skip


def make_plan(part: str, settings: TrainSettings, labelled_words: int = 0, trees: int = 0) -> Plan:
    """Return the preset's plan for a part and its amount of data, under the user's settings."""
    plan = _PLANS[part, settings.preset or "default"]
    chosen = _spelt_out(settings, plan.architecture.generative)
    pieces = chosen.pop("word_pieces", labelled_words > 0 and plan.preset == "default")
    if pieces and plan.architecture.generative and not settings.backbone:
        plan = replace(plan, features="pieces")
    if settings.hidden and plan.preset == "paper":
        chosen.setdefault("reader_hidden", settings.hidden)
    if settings.encoder is not None:
        plan = _changed(plan, _FINE_TUNED if settings.fine_tune or settings.adapters else _FROZEN)
        plan = _changed(plan, {"standalone": bool(settings.fine_tune)})
    if settings.backbone is not None:
        plan = _changed(plan, _WITH_BACKBONE)
    elif part == "lm" and plan.preset == "default":
        usual = "muon" if trees >= _LEAST_FOR_MUON else "adamw"
        if chosen.setdefault("optimizer", usual) == "muon" and labelled_words < _MUCH_TEXT:
            plan = _changed(plan, _for_muon(trees))
    return _changed(_for_text(plan, labelled_words), chosen)


def _for_muon(trees: int) -> dict[str, Any]:
    """Return a generator's settings. On few trees, Muon overfits unless weights decay fast."""
    decay = max(_DECAY_BY_TREES / max(trees, _LEAST_FOR_MUON), Hyperparameters().weight_decay)
    return {"batch_size": 80, "learning_rate": 0.01, "weight_decay": round(decay, 3)}


def _for_text(plan: Plan, words: int) -> Plan:
    """Suit a plan to so many model-labelled words: they need fewer passes, and less dropout."""
    epochs = min(plan.hyperparameters.epochs, max(1, round(_WORDS_TO_READ / (words + 1))))
    if words >= _MUCH_TEXT and plan.preset == "default":
        plan = _changed(plan, _WITH_VERY_MUCH_TEXT if words >= _VERY_MUCH_TEXT else _WITH_MUCH_TEXT)
    return _changed(plan, {"epochs": epochs})


def plan_extension(origin: Origin, settings: TrainSettings, labelled_words: int = 0) -> Plan:
    """Return the plan for going on from a trained part, refusing settings that contradict it."""
    shape: Architecture = origin.network.architecture
    words: Vocabulary = origin.network.vocabulary
    preset, tokenizer = "paper" if shape.history else "default", words.conventions.tokenizer
    fixed = {"preset": preset, "tokenizer": tokenizer, "word_pieces": words.features == "pieces"}
    fixed |= {name: asdict(shape)[name] for name in _SHAPE}
    if shape.encoder and not (shape.fine_tune or shape.adapters):
        del fixed["adapters"]  # a frozen encoder may gain them, as they change nothing at first
    chosen, ignored = _spelt_out(settings, shape.generative), ignored_settings(shape)
    origin.check_settings(chosen, {k: v for k, v in fixed.items() if k not in ignored})
    min_count = 1 if shape.backbone else 2
    plan = Plan(shape, _GOING_ON[origin.part], words.features, preset, min_count, tokenizer)
    free = {name: value for name, value in chosen.items() if name not in fixed}
    return _changed(_for_text(plan, labelled_words), free)


def _spelt_out(settings: TrainSettings, generative: bool) -> dict[str, Any]:
    """Return the user's settings as a plan holds them."""
    reading = (*READING_SETTINGS, "allow_unknown")
    chosen = {k: v for k, v in settings.chosen().items() if k not in reading}
    if (vocabulary := chosen.pop("vocabulary", None)) and generative:
        chosen["open_vocabulary"] = vocabulary == "open"
    if settings.dropout == 0:
        chosen |= {"weight_dropout": 0.0, "word_dropout": 0.0}
    if settings.encoder is not None:
        chosen["encoder"] = full_location(settings.encoder)
    if settings.backbone is not None:
        chosen["backbone"] = full_location(settings.backbone.removeprefix("hf:"))
    return chosen


def _changed(plan: Plan, chosen: dict[str, Any]) -> Plan:
    parts = distribute(chosen, plan, plan.architecture, plan.hyperparameters)
    changed: Plan = parts[0]
    return replace(changed, architecture=parts[1], hyperparameters=parts[2])


def ignored_settings(architecture: Architecture) -> dict[str, str]:
    """Return the settings that have no effect on a network of this shape, with the reasons."""
    ignored: dict[str, str] = {}
    if not architecture.generative:
        ignored |= dict.fromkeys(("vocabulary", "word_pieces"), "only a generator predicts words")
    if architecture.backbone:
        unused = ("vocabulary", "min_count", "word_pieces")
        ignored |= dict.fromkeys(unused, "a backbone spells out every word")
    elif architecture.reader == "none":
        ignored["reader_hidden"] = "the default generator has no LSTM over the words"
    if architecture.transitions == "top-down":
        ignored["max_unary"] = "it limits only in-order transitions"
    return ignored
