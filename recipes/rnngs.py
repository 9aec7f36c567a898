"""Train one bundled parser or generator, and leave it in WORK/models.

    python recipes/rnngs.py DATA WORK --part en/parser

A large parser adds adapters to WORK's frozen one (en-large-frozen), or else to the bundled one.
The English parts that learn from raw text follow recipes/sentences.py.
"""

from argparse import Namespace
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from arguments import newest_part, parse_arguments
from languages import ENCODERS, gold_trees
from variants import everyday, retyped, short_sentences

import treewise
from treewise import TrainSettings


@dataclass(frozen=True)
class Recipe:
    settings: TrainSettings
    teacher: str | None = None
    files: dict[str, int] | None = None
    """The most files of each genre of English text to learn from."""


_EVERYDAY = {"stories": 3, "tatoeba": 3}
"""Wikipedia has few questions, commands or first persons, which these make up for."""
_FEW = dict.fromkeys(("fiction", "oanc", "textbooks", "simple-wikipedia", "stories", "tatoeba"), 1)
_SOME = _FEW | _EVERYDAY | {"fiction": 3, "oanc": 2, "speeches": 1, "wikipedia": 1}
_MOST = dict.fromkeys(_SOME, 20) | {"wikipedia": 8, "simple-wikipedia": 10}
"""Without these limits, fiction and Wikipedia would be three quarters of the text."""
_BACKBONE = TrainSettings(backbone="openai-community/gpt2", epochs=3)
_ADAPTERS = TrainSettings(adapters=True, epochs=4, batch_size=32, learning_rate=0.002, min_count=6)
RECIPES = {
    "en-large/parser": Recipe(_ADAPTERS),
    "zh-large/parser": Recipe(_ADAPTERS),
    "en-large-frozen/parser": Recipe(TrainSettings(encoder=ENCODERS["en"], epochs=14, min_count=6)),
    "zh-large-frozen/parser": Recipe(
        TrainSettings(encoder=ENCODERS["zh"], tokenizer="chinese", min_count=6)
    ),
    "en-large/lm": Recipe(_BACKBONE, "en-large", _FEW),
    "en-large-top-down/lm": Recipe(replace(_BACKBONE, transitions="top-down"), "en-large", _FEW),
    "en/parser": Recipe(TrainSettings(), "en-large", _SOME),
    "en/lm": Recipe(TrainSettings(), "en", _MOST),
    "zh/parser": Recipe(TrainSettings(), "zh-large"),
    "zh/lm": Recipe(TrainSettings(hidden=192), "zh-large"),
}


def raw_text(recipe: Recipe, arguments: Namespace) -> list[Path]:
    if recipe.files is None:
        return [arguments.data / "text-zh"]
    paths = sorted((arguments.work / "sentences").iterdir())
    return [path for path in paths if int(path.stem[-3:]) < recipe.files.get(path.stem[:-4], 0)]


def train_part(name: str, arguments: Namespace) -> None:
    (model, part), recipe = name.split("/"), RECIPES[name]
    train, dev = gold_trees(model[:2], arguments.data)
    if model.startswith("en") and part == "parser":
        train += chain(*everyday(train).values(), retyped(train[::40]), short_sentences(train))
    elif model.startswith("en"):
        train += retyped(train[::10])
    frozen = arguments.work / "models" / f"{model}-frozen"
    getattr(treewise, f"train_{part}")(
        train,
        dev=dev,
        raw_text=recipe.teacher and raw_text(recipe, arguments),
        teacher=recipe.teacher and newest_part(f"{recipe.teacher}/parser", arguments).parent,
        from_model=recipe.settings.adapters and (frozen if frozen.exists() else model),
        output=arguments.work / "models" / model,
        settings=replace(recipe.settings, minutes=arguments.minutes),
        resume=True,
        device=arguments.device,
    )


if __name__ == "__main__":
    given = parse_arguments(__doc__, part={"choices": RECIPES, "required": True})
    train_part(given.part, given)
