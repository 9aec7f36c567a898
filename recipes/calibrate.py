"""Temperature scaling, for a student that has learnt to be too sure of its teacher's trees."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import torch

from treewise import Tree
from treewise.core.options import FLATTEN
from treewise.parsing.confidence import bracket_shares
from treewise.rnng.decoding import greedy_trees
from treewise.rnng.network import RNNG
from treewise.store.parts import load_part, save_part
from treewise.trees.numbering import numbered_spans

_TEMPERATURES = (1.0, 1.1, 1.2, 1.3, 1.4, 1.5)
_SAMPLES = 30


def fit_temperature(parser: RNNG, trees: Sequence[Tree]) -> float:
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


def apply_temperature(folder: Path, temperature: float) -> None:
    """Divide a stored parser's action scores. Its greedy trees stay the same."""
    part = load_part(folder)
    scaled = {name: part.weights[name] / temperature for name in ("actions.weight", "actions.bias")}
    card = {**part.card, "temperature": part.card.get("temperature", 1) * temperature}
    save_part(folder.parent, folder.name, replace(part, weights=part.weights | scaled, card=card))


def calibrate(folder: Path, trees: Sequence[Tree], device: torch.device) -> None:
    apply_temperature(folder, fit_temperature(RNNG.load(folder, device), trees))
