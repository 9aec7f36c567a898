"""The one table of parts, and a model folder's parts, each loaded when first needed."""

import logging
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import torch

from treewise.core.errors import ConfigError, ModelError
from treewise.grammar.scorer import TreeScorer, VectorGrammar
from treewise.grammar.settings import StructureSettings
from treewise.lexicon.vocabulary import Vocabulary
from treewise.rnng.architecture import hub_model
from treewise.rnng.backbone import rnng_shaped_for
from treewise.rnng.network import RNNG
from treewise.rnng.reranking import stored_parser_weight
from treewise.rnng.settings import TrainSettings
from treewise.sentiment.classifier import NodeClassifier
from treewise.sentiment.settings import SentimentSettings
from treewise.store.errors import reporting_damage
from treewise.store.folders import find_part, fingerprint, read_settings
from treewise.store.migrations import lost_its_card
from treewise.store.parts import StoredPart, load_part, restore_network
from treewise.store.quantised import dequantise
from treewise.training.settings import RunSettings

log = logging.getLogger("treewise")

BUNDLED = Path(__file__).parent / "models"

_PARSER_LENDERS = {BUNDLED / "en-large-top-down": BUNDLED / "en-large"}
_NOT_LEARNT = (".probe", ".pretrained", "backbone_fingerprint")
"""The ends of the names of what is stored with a network's weights, but is not one of them."""

PartNetwork = RNNG | NodeClassifier | TreeScorer


@dataclass(frozen=True, slots=True)
class PartKind:
    """What may stand in one folder of a model."""

    description: str
    settings: type[RunSettings]
    """What a user may set for training it."""
    shaped_for: Callable[[StoredPart], PartNetwork]
    recognises: Callable[[StoredPart], bool]
    """Whether a stored part is of this kind, given that it is of no kind earlier in the table."""


def _is_rnng(part: StoredPart, generative: bool) -> bool:
    return part.settings["architecture"].get("generative") is generative


PARTS = {
    "parser": PartKind("a parser", TrainSettings, RNNG.shaped_for, lambda p: _is_rnng(p, False)),
    "lm": PartKind("a generator", TrainSettings, rnng_shaped_for, lambda p: _is_rnng(p, True)),
    "sentiment": PartKind(
        "a sentiment classifier",
        SentimentSettings,
        NodeClassifier.shaped_for,
        lambda p: "classes" in p.vocabulary,
    ),
    "merge": PartKind(
        "a merging parser",
        StructureSettings,
        TreeScorer.shaped_for,
        lambda p: "grammar" not in p.vocabulary,
    ),
    "cvg": PartKind(
        "a vector grammar", StructureSettings, VectorGrammar.shaped_for, lambda p: True
    ),
}


def load_checked(folder: Path, name: str) -> StoredPart:
    """Read a part, refusing one that is not of the kind that `name` says."""
    part = load_part(folder)
    with reporting_damage(folder):
        found = next(own for own, kind in PARTS.items() if kind.recognises(part))
    if found != name:
        raise ModelError(
            f"{folder} holds {PARTS[found].description}, not {PARTS[name].description}\n"
            f"hint: a part's folder is named for what it is; this one should be {found}"
        )
    return part


def parser_home(model: Path) -> Path:
    """Return the folder that holds a model's parser. Two bundled models share one."""
    return _PARSER_LENDERS.get(model, model)


def _bundled_alternative(model: Path, name: str) -> str:
    """Say which bundled model has a part that this one lacks, or return ''."""
    lender, small = parser_home(model), BUNDLED / model.name.partition("-")[0]
    if lender != model and find_part(lender, name):
        return f"{lender.name} has one, and the same parser; write --model {lender.name}"
    if model.parent == BUNDLED and find_part(small, name):
        flags = f"--model {small.name} --parser {model.name}"
        return f"{small.name} has one; to use it with this parser, write {flags}"
    return ""


class MissingPartError(ModelError):
    """A model folder lacks a part that is needed."""


class Parts:
    """A model's parts. The parser may be borrowed from another folder.

    A part is read from disk once, whole. So its fingerprint and settings are always those of the
    weights in use, even if the folder is trained again meanwhile. `why_missing` takes the place
    of the usual advice on a missing part.
    """

    def __init__(
        self, path: Path, parser_path: Path, device: torch.device, why_missing: str = ""
    ) -> None:
        self._homes = dict.fromkeys(PARTS, path) | {"parser": parser_home(parser_path)}
        self._device, self._why_missing = device, why_missing
        self._stored: dict[str, StoredPart] = {}
        self._networks: dict[str, PartNetwork] = {}
        self._warned: set[str] = set()
        self.expected: dict[str, str] = {}
        """The fingerprints that parts must have, in a copy of a model that had read them."""
        self._at_opening = {
            name: fingerprint(read_settings(folder)) for name, folder in self.folders().items()
        }

    def in_use(self) -> dict[str, str]:
        """Return the fingerprints that a copy of this model must expect."""
        return self.expected | {name: self.fingerprint(name) for name in self._stored}

    def find(self, name: str) -> Path | None:
        if name not in self._homes:
            raise ConfigError(f"unknown part {name!r}; choose from {', '.join(PARTS)}")
        return find_part(self._homes[name], name)

    def folders(self) -> dict[str, Path]:
        """Return the folder of each part that there is."""
        return {name: folder for name in PARTS if (folder := self.find(name))}

    def folder(self, name: str) -> Path:
        """Return a part's folder, or say how to get one."""
        folder = self.find(name)
        if folder is None and self._why_missing:
            raise MissingPartError(self._why_missing)
        if folder is None:
            home = self._homes[name]
            if hint := _bundled_alternative(home, name):
                raise MissingPartError(f"{home} has no {name}/ part\nhint: {hint}")
            output = "my-model" if home.parent == BUNDLED else home
            borrow = ", or borrow one with --parser MODEL" if name == "parser" else ""
            raise MissingPartError(
                f"{home} has no {name}/ part\nhint: train it with `treewise train "
                f"{name} TRAIN --dev DEV --output {output}`{borrow}"
            )
        return folder

    def stored(self, name: str) -> StoredPart:
        """Return a part as it was on disk when it was first needed."""
        if name not in self._stored:
            part = load_checked(folder := self.folder(name), name)
            if self.expected.get(name) not in (None, fingerprint(part.settings)):
                raise ModelError(f"{folder} has been trained again since this model was pickled")
            if self._stored and self._at_opening.get(name) not in (
                None,
                fingerprint(part.settings),
            ):
                self.warn_once(
                    f"{folder} has been trained again since the model was opened, so it may not "
                    f"suit the {' and '.join(self._stored)} already in use; load the model again"
                )
            self._stored[name] = part
        return self._stored[name]

    def network(self, name: str) -> PartNetwork:
        if name not in self._networks:
            part, build = self.stored(name), PARTS[name].shaped_for
            self._networks[name] = restore_network(
                self._homes[name] / name, part, self._device, build
            )
            self._stored[name] = replace(part, weights={})  # the network has them now
        return self._networks[name]

    def parser(self) -> RNNG:
        return cast(RNNG, self.network("parser"))

    def tagger(self) -> RNNG | None:
        """Return the parser, if there is one, to tag the words of the generator's trees."""
        return self.parser() if self.find("parser") else None

    def generator(self) -> RNNG:
        return cast(RNNG, self.network("lm"))

    def classifier(self) -> NodeClassifier:
        return cast(NodeClassifier, self.network("sentiment"))

    def merger(self) -> TreeScorer:
        return cast(TreeScorer, self.network("merge"))

    def grammar(self) -> VectorGrammar:
        return cast(VectorGrammar, self.network("cvg"))

    def fingerprint(self, name: str) -> str:
        return fingerprint(self.stored(name).settings)

    def describe(self, name: str) -> dict[str, Any]:
        """Return a part's architecture, vocabulary and card."""
        part = self.stored(name)
        architecture = dict(part.settings["architecture"])
        weights, vocabulary, labels = self._outline(name)
        conventions = vocabulary.to_json()["conventions"]
        if conventions["tokenizer"] != "chinese":
            del conventions["segmenter"]
        return {
            "fingerprint": self.fingerprint(name),
            "format": part.settings["format"],
            "weights": weights,
            "vocabulary_size": vocabulary.size,
            "labels": list(labels),
            "conventions": conventions,
            "architecture": architecture,
            **deepcopy(part.card),
        }

    def _outline(self, name: str) -> tuple[int, Vocabulary, Sequence[str]]:
        """Return a part's number of weights, its words and its labels, with no download."""
        part = self.stored(name)
        if name in self._networks or not hub_model(part.settings["architecture"]):
            network = self.network(name)
            return sum(w.numel() for w in network.parameters()), network.vocabulary, network.labels
        weights, saved = dequantise(part.weights), part.vocabulary
        count = sum(own.numel() for key, own in weights.items() if not key.endswith(_NOT_LEARNT))
        with reporting_damage(self.folder(name)):
            labels = saved["classes" if name == "sentiment" else "labels"]
            return count, Vocabulary.from_json(saved["words"]), labels

    def parser_weight(self) -> float:
        """Return the parser's share of the reranking score."""
        pair = {name: self.stored(name) for name in ("parser", "lm")}
        for name, part in pair.items():
            if lost_its_card(part.settings, part.card):
                self.warn_once(
                    f"{self._homes[name] / name} has lost its card.json, where a part of its "
                    "format may keep the tuned reranking weight; restore it, or set --parser-weight"
                )
        return stored_parser_weight(*(part.settings for part in pair.values()))

    def warn_once(self, message: str) -> None:
        """Log a warning about this model, if there is one, unless it has been given before."""
        if message and message not in self._warned:
            self._warned.add(message)
            log.warning("%s", message)
