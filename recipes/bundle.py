"""Copy the parts in WORK/models into the package, with 8-bit weights and whole cards.

    python recipes/bundle.py DATA WORK --models en zh

A small parser's confidence and each pair's reranking are then tuned on the dev split, and each
part's scores go in its card. A card keeps the `limits` of the one that it replaces.
"""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from arguments import parse_arguments
from cards import TREEBANKS, card_entries
from minilm import MINILMS

import treewise
from treewise import Tree
from treewise.backend.runtime import find_device
from treewise.core.options import FLATTEN
from treewise.parsing.confidence import bracket_shares
from treewise.parts import BUNDLED, parser_home
from treewise.rnng.decoding import greedy_trees
from treewise.rnng.network import RNNG
from treewise.rnng.reranking import tune_pair
from treewise.store.folders import read_card, update_card
from treewise.store.parts import StoredPart, load_part, restore_network, save_part
from treewise.store.quantised import quantise
from treewise.trees.numbering import numbered_spans

MODELS = ("en", "zh", "en-large", "en-large-top-down", "zh-large")
_TEMPERATURES = (1.0, 1.1, 1.2, 1.3, 1.4, 1.5)
_SAMPLES = 30


def fit_temperature(parser: RNNG, trees: list[Tree]) -> float:
    """Return the one at which greedy brackets' mean confidence is nearest to the share right."""
    words = [tree.leaves() for tree in trees]
    golds, parses = ([*map(numbered_spans, own)] for own in (trees, greedy_trees(parser, words)))
    brackets = [(k, span) for k, spans in enumerate(parses) for span in spans]
    right = fmean(span in golds[k] for k, span in brackets)

    def gap(temperature: float) -> float:
        flatten = FLATTEN / temperature
        shares = bracket_shares(parser, words, samples=_SAMPLES, seed=0, flatten=flatten)
        return abs(fmean(shares[k].get(span, 0) for k, span in brackets) - right)

    return min(_TEMPERATURES, key=gap)


def with_temperature(part: StoredPart, temperature: float) -> StoredPart:
    """Divide a parser's action scores. Its greedy trees stay the same."""
    scaled = {name: part.weights[name] / temperature for name in ("actions.weight", "actions.bias")}
    card = {**part.card, "temperature": part.card.get("temperature", 1) * temperature}
    return replace(part, weights=part.weights | scaled, card=card)


def bundle(model: str, name: str, arguments: Namespace) -> None:
    part = load_part(folder := arguments.work / "models" / model / name)
    card, dev = {**part.card, **card_entries(model, name, arguments.data)}, f"mctb-{model[:2]}/dev"
    card["limits"] = read_card(BUNDLED / model / name)["limits"]
    card["scores"] = {f"{dev} {measure}": value for measure, value in card["dev"].items()}
    if name == "sentiment":
        card["scores"] = {"printed polarity on dev": card["dev"]}
    else:
        card["data"]["train"]["sources"] = [own for own in card["texts"] if own in TREEBANKS]
        card["data"]["dev"]["sources"] = [dev]
    card.pop("started_from", None)  # the same model's frozen stage
    if labelled := card["data"].get("model-labelled"):  # its paths are those of this machine
        labelled["sources"] = sorted(
            {Path(x).stem.rstrip("-0123456789") for x in labelled["sources"]}
        )
        labelled["teacher"]["model"] = Path(labelled["teacher"]["model"]).name
    if part.settings["architecture"].get("standalone"):  # it names a rounded copy in WORK
        part.settings["architecture"]["encoder"] = MINILMS[model]
    part = replace(part, weights=quantise(part.weights), card=card)
    if name == "parser" and "large" not in model:  # a student is too sure of its teacher's trees
        parser = restore_network(folder, part, find_device(arguments.device), RNNG.shaped_for)
        temperature = fit_temperature(parser, treewise.read_trees(arguments.data / dev))
        part = with_temperature(part, temperature)
    save_part(BUNDLED / model, name, part)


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
