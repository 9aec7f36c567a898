"""The parts of a model folder, each loaded when first needed."""

from pathlib import Path
from typing import Any

import torch

from treewise.core.errors import ConfigError, ModelError
from treewise.nn.parts import find_part, fingerprint, read_card, read_settings, reading
from treewise.options import PART_NAMES
from treewise.recursive.classifier import NodeClassifier
from treewise.rnng.network import RNNG

_UNTUNED_PARSER_WEIGHT = 0.5


class Parts:
    """A model's networks. The parser may be borrowed from another folder."""

    def __init__(self, path: Path, parser_path: Path, device: torch.device) -> None:
        self._homes = dict.fromkeys(PART_NAMES, path) | {"parser": parser_path}
        self._device = device
        self._rnngs: dict[str, RNNG] = {}
        self._classifier: NodeClassifier | None = None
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
            others = ", borrow one with --parser MODEL, or use --method beam"
            raise ModelError(
                f"{self._homes[name]} has no {name}/ part\nhint: train it with `treewise train "
                f"{name} TRAIN --dev DEV --output {self._homes[name]}`{others * (name == 'parser')}"
            )
        return folder

    def parser(self) -> RNNG:
        return self._rnng("parser")

    def generator(self) -> RNNG:
        return self._rnng("lm")

    def classifier(self) -> NodeClassifier:
        if self._classifier is None:
            self._classifier = NodeClassifier.load(self.folder("sentiment"), self._device)
        return self._classifier

    def network(self, name: str) -> RNNG | NodeClassifier:
        return self.classifier() if name == "sentiment" else self._rnng(name)

    def describe(self, name: str) -> dict[str, Any]:
        """Return a part's architecture, vocabulary and card."""
        network, folder = self.network(name), self.folder(name)
        labels = network.transitions.labels if isinstance(network, RNNG) else network.classes
        return {
            "fingerprint": fingerprint(folder),
            "format": read_settings(folder)["format"],
            "weights": sum(weight.numel() for weight in network.parameters()),
            "vocabulary_size": network.vocabulary.size,
            "labels": list(labels),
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

    def _rnng(self, name: str) -> RNNG:
        if name not in self._rnngs:
            self._rnngs[name] = RNNG.load(self.folder(name), self._device)
        return self._rnngs[name]
