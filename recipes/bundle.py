"""Copy the parts in WORK/models into the package, with 8-bit weights and whole cards.

    python recipes/bundle.py DATA WORK --models en zh

A small parser's confidence and each pair's reranking are then tuned on the dev split, and each
part's scores go in its card. A card keeps the `limits` of the one that it replaces.
"""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from arguments import parse_arguments
from calibrate import calibrate
from cards import card_entries
from languages import MINILM

import treewise
from treewise.backend.runtime import find_device
from treewise.parts import BUNDLED, parser_home
from treewise.rnng.reranking import tune_pair
from treewise.store.folders import read_card, update_card
from treewise.store.parts import load_part, save_part
from treewise.store.quantised import quantise

MODELS = ("en", "zh", "en-large", "en-large-top-down", "zh-large")


def bundle(model: str, name: str, arguments: Namespace) -> None:
    part = load_part(arguments.work / "models" / model / name)
    card, dev = {**part.card, **card_entries(model, name, arguments.data)}, f"mctb-{model[:2]}/dev"
    card["limits"] = read_card(BUNDLED / model / name)["limits"]
    card["scores"] = {f"{dev} {measure}": value for measure, value in card["dev"].items()}
    if name == "sentiment":
        card["scores"] = {"printed polarity on dev": card["dev"]}
    else:
        card["data"]["dev"]["sources"] = [dev]
    card.pop("started_from", None)  # the same model's frozen stage
    if labelled := card["data"].get("model-labelled"):  # its paths are those of this machine
        labelled["sources"] = sorted(
            {Path(x).stem.rstrip("-0123456789") for x in labelled["sources"]}
        )
        labelled["teacher"]["model"] = Path(labelled["teacher"]["model"]).name
    if part.settings["architecture"].get("standalone"):  # it names a rounded copy in WORK
        part.settings["architecture"]["encoder"] = MINILM
    save_part(BUNDLED / model, name, replace(part, weights=quantise(part.weights), card=card))
    if name == "parser" and "large" not in model:
        trees = treewise.read_trees(arguments.data / dev)
        calibrate(BUNDLED / model / name, trees, find_device(arguments.device))


def tune_and_score(model: str, arguments: Namespace) -> None:
    parser, generator = parser_home(BUNDLED / model) / "parser", BUNDLED / model / "lm"
    dev, opened = f"mctb-{model[:2]}/dev", treewise.load(BUNDLED / model, device=arguments.device)
    if parser.parent == generator.parent:
        greedy = treewise.evaluate_parser(opened, arguments.data / dev).f1
        update_card(parser, {"scores": {f"{dev} F1": round(greedy, 2)}})
    if generator.exists():
        trees, device = treewise.read_trees(arguments.data / dev), find_device(arguments.device)
        tune_pair(parser, generator, generator, trees, device, seconds=None, quiet=False)
        card = read_card(generator)
        f1 = card["reranking"]["f1_by_weight"][str(card["reranking"]["parser_weight"])]
        update_card(generator, {"scores": card["scores"] | {f"{dev} F1, reranking": f1}})


if __name__ == "__main__":
    given = parse_arguments(__doc__, models={"nargs": "+", "choices": MODELS, "required": True})
    for chosen in given.models:
        for folder in sorted((given.work / "models" / chosen).glob("*/card.json")):
            bundle(chosen, folder.parent.name, given)
        tune_and_score(chosen, given)
