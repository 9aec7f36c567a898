"""The parts of a model folder, each loaded when first needed."""

from pathlib import Path
from typing import Any, cast

import torch

from treewise.core.errors import ConfigError, ModelError
from treewise.nn.parts import find_part, fingerprint, read_card, read_settings, reading
from treewise.options import PART_FOR_METHOD, PART_NAMES
from treewise.recursive.classifier import NodeClassifier
from treewise.recursive.merging import LABEL
from treewise.recursive.scorer import TreeScorer, VectorGrammar
from treewise.rnng.network import RNNG

BUNDLED = Path(__file__).parents[1] / "models"
_UNTUNED_PARSER_WEIGHT = 0.5
_KINDS: dict[str, Any] = {
    "parser": RNNG, "lm": RNNG, "sentiment": NodeClassifier, "merge": TreeScorer,
    "cvg": VectorGrammar,
}  # fmt: skip


class Parts:
    """A model's networks. The parser may be borrowed from another folder."""

    def __init__(self, path: Path, parser_path: Path, device: torch.device) -> None:
        self._homes = dict.fromkeys(PART_NAMES, path) | {"parser": parser_path}
        self._device = device
        self._loaded: dict[str, RNNG | NodeClassifier | TreeScorer] = {}
        for folder in filter(None, map(self.find, PART_NAMES)):
            read_settings(folder)

    def find(self, name: str) -> Path | None:
        if name not in self._homes:
            raise ConfigError(f"unknown part {name!r}; choose from {', '.join(PART_NAMES)}")
        return find_part(self._homes[name], name)

    def folder(self, name: str) -> Path:
        """Return a part's folder, or say how to get one."""
        folder = self.find(name)
        if folder is None:
            usable = [m for m, part in PART_FOR_METHOD.items() if part != name and self.find(part)]
            others = ", or borrow one with --parser MODEL"
            others += f"; it can parse with --method {' or '.join(map(str, usable))}" * bool(usable)
            home = self._homes[name]
            output = "my-model" if home.parent == BUNDLED else home
            raise ModelError(
                f"{home} has no {name}/ part\nhint: train it with `treewise train "
                f"{name} TRAIN --dev DEV --output {output}`{others * (name == 'parser')}"
            )
        return folder

    def network(self, name: str) -> RNNG | NodeClassifier | TreeScorer:
        if name not in self._loaded:
            folder = self.folder(name)
            self._loaded[name] = _KINDS[name].load(folder, self._device)
        return self._loaded[name]

    def parser(self) -> RNNG:
        return cast(RNNG, self.network("parser"))

    def generator(self) -> RNNG:
        return cast(RNNG, self.network("lm"))

    def classifier(self) -> NodeClassifier:
        return cast(NodeClassifier, self.network("sentiment"))

    def merger(self) -> TreeScorer:
        return cast(TreeScorer, self.network("merge"))

    def grammar(self) -> VectorGrammar:
        return cast(VectorGrammar, self.network("cvg"))

    def describe(self, name: str) -> dict[str, Any]:
        """Return a part's architecture, vocabulary and card."""
        network, folder = self.network(name), self.folder(name)
        return {
            "fingerprint": fingerprint(folder),
            "format": read_settings(folder)["format"],
            "weights": sum(weight.numel() for weight in network.parameters()),
            "vocabulary_size": network.vocabulary.size,
            "labels": _labels(network),
            "conventions": network.vocabulary.to_json()["conventions"],
            "architecture": read_settings(folder)["architecture"],
            **read_card(folder),
        }

    def parser_weight(self) -> float:
        """Return the parser's share of the reranking score."""
        folders = [self.folder("parser"), self.folder("lm")]
        for folder in folders:
            with reading(folder):
                card = read_card(folder)
                if card.get("reranking", {}).get("parts") == [*map(fingerprint, folders)]:
                    return float(card["reranking"]["parser_weight"])
        return 0.0 if card.get("settings", {}).get("preset") == "paper" else _UNTUNED_PARSER_WEIGHT


def _labels(network: RNNG | NodeClassifier | TreeScorer) -> list[str]:
    if isinstance(network, VectorGrammar):
        return network.parser.grammar.phrase_labels()
    if isinstance(network, TreeScorer):
        return [LABEL]
    return list(network.transitions.labels if isinstance(network, RNNG) else network.classes)
