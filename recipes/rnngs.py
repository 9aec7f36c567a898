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
from harmonise import mend
from languages import ENCODERS, gold_trees
from minilm import LAYERS, save_minilm
from retag import retag
from variants import everyday, retyped, short_sentences

import treewise
from treewise import TrainSettings, Tree
from treewise.backend.runtime import find_device
from treewise.rnng.labelling import Labelling, RawText
from treewise.rnng.teaching import open_teacher


@dataclass(frozen=True)
class Recipe:
    settings: TrainSettings
    teacher: str | None = None
    files: dict[str, int] | None = None
    """How many thousand sentences of each genre of English text to learn from."""


_FEW = dict.fromkeys(("fiction", "oanc", "textbooks", "simple-wikipedia", "stories", "tatoeba"), 6)
_MOST = dict.fromkeys((*_FEW, "speeches"), 200) | {"wikipedia": 80, "simple-wikipedia": 100}
"""Without these limits, fiction and Wikipedia would be three quarters of the text."""
_MIXED = {"fiction": 28, "oanc": 24, "textbooks": 18, "simple-wikipedia": 14, "wikipedia": 16}
_MIXED |= {"speeches": 7, "stories": 21, "tatoeba": 26, "goemotions": 36, "vader-tweets": 7}
_MIXED |= {"restaurants": 13, "clothing": 18, "dynasent": 5, "uci-sentences": 3}
"""Edited prose has few questions, commands, first persons or fragments, which the rest make up."""
_SAMPLE_FILES = 150  # variants come from the first 150 of about 300 files of model-labelled trees
_BACKBONE = TrainSettings(backbone="openai-community/gpt2", epochs=3, batch_size=64)
_ADAPTERS = TrainSettings(adapters=True, epochs=2, batch_size=32, learning_rate=0.002, min_count=6)
_MINILM = TrainSettings(fine_tune=True, epochs=1, batch_size=64, learning_rate=0.004, dropout=0.1)
_MINILM = replace(_MINILM, encoder_layers=LAYERS, reader_hidden=160, min_count=40)
RECIPES = {
    "en-large/parser": Recipe(_ADAPTERS),
    "zh-large/parser": Recipe(replace(_ADAPTERS, epochs=3)),
    "en-large-frozen/parser": Recipe(TrainSettings(encoder=ENCODERS["en"], epochs=14, min_count=6)),
    "zh-large-frozen/parser": Recipe(
        TrainSettings(encoder=ENCODERS["zh"], tokenizer="chinese", min_count=6)
    ),
    "en-large/lm": Recipe(_BACKBONE, "en-large", _FEW),
    "en-large-top-down/lm": Recipe(replace(_BACKBONE, transitions="top-down"), "en-large", _FEW),
    "en/parser": Recipe(_MINILM, "en-large", _MIXED),
    "en/lm": Recipe(TrainSettings(epochs=2, min_count=5), "en", _MOST),
    "zh/parser": Recipe(replace(_MINILM, epochs=3), "zh-large"),
    "zh/lm": Recipe(TrainSettings(hidden=192, min_count=4), "zh-large"),
}
"""The small parts' sizes and each `min_count` keep the package under 100 MB."""


def raw_text(recipe: Recipe, arguments: Namespace) -> list[Path]:
    if recipe.files is None:
        return [arguments.data / "text-zh"]
    paths = sorted((arguments.work / "sentences").iterdir())
    return [path for path in paths if int(path.stem[-3:]) < recipe.files.get(path.stem[:-4], 0)]


def mended_trees(labelling: Labelling) -> list[Tree]:
    """Label the text, and retag and mend the trees in their files. Return a sample for variants."""
    labelling.trees()
    for path in labelling.folder.glob("*.mrg"):
        trees = (mend(retag(tree)) for tree in treewise.read_trees(path))
        treewise.write_trees([*filter(None, trees)], path)
    return [*labelling.trees(_SAMPLE_FILES)]


def train_part(name: str, arguments: Namespace) -> None:
    (model, part), recipe = name.split("/"), RECIPES[name]
    train, dev = gold_trees(model[:2], arguments.data)
    output, frozen = (arguments.work / "models" / own for own in (model, f"{model}-frozen"))
    text = recipe.teacher and raw_text(recipe, arguments)
    teacher = recipe.teacher and newest_part(f"{recipe.teacher}/parser", arguments).parent
    if model.startswith("en") and part == "parser":
        device, more = find_device(arguments.device), []
        if teacher:
            labelling = Labelling(open_teacher(teacher, device), RawText(text), dev, output)
            train, more = [*map(retag, train)], mended_trees(labelling)
        variants = everyday(train + more, 3000 if more else 450).values()
        train += chain(*variants, retyped((train + more)[::40]), short_sentences(train))
    elif model.startswith("en"):
        train += retyped(train[::10])
        dev = [mend(tree) or tree for tree in dev]  # its slips would favour an early epoch
    if model.startswith("en"):  # mending drops the label X, but users' trees have it
        train.append(Tree("X", [Tree("SYM", "*")]))
    settings = replace(recipe.settings, minutes=arguments.minutes)
    if settings.fine_tune:
        settings = replace(settings, encoder=save_minilm(model, arguments.work / f"minilm-{model}"))
    getattr(treewise, f"train_{part}")(
        train,
        dev=dev,
        raw_text=text,
        teacher=teacher,
        from_model=recipe.settings.adapters and (frozen if frozen.exists() else model),
        output=output,
        settings=settings,
        resume=True,
        device=arguments.device,
    )


if __name__ == "__main__":
    given = parse_arguments(__doc__, part={"choices": RECIPES, "required": True})
    train_part(given.part, given)
