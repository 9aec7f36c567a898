"""A Hugging Face language model, used as a `Model`."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from treewise.core.errors import ConfigError
from treewise.core.options import refuse_unused
from treewise.model.trained import Loader, Model
from treewise.pretrained.causal import CausalModel
from treewise.pretrained.hub import split_revision
from treewise.surprisal.base import LanguageModel
from treewise.surprisal.causal import CausalLanguageModel
from treewise.surprisal.scorer import Scoring
from treewise.text.conventions import Conventions

PLAIN_PREFIX = "hf:"
"""Begins the name of a `PlainModel`."""


class PlainModel(Model):
    """A causal Hugging Face model, named hf:NAME. It gives words' probabilities, but no trees."""

    def __init__(
        self, path: Path, parser_path: Path | None, device: torch.device, load: Loader
    ) -> None:
        self.hub_name = path.as_posix().removeprefix(PLAIN_PREFIX)
        if not self.hub_name:
            raise ConfigError(f"name a model after {PLAIN_PREFIX}, as in hf:openai-community/gpt2")
        super().__init__(path, parser_path, device, load)

    def info(self) -> dict[str, dict[str, Any]]:
        network = self._network
        described = {"fingerprint": network.fingerprint, "vocabulary_size": len(network.texts)}
        described["start_token"] = network.start_token
        return {"lm": described | {"revision": network.revision, "window": network.window}}

    def conventions(self, part: str) -> Conventions:
        return CausalLanguageModel.conventions if part == "lm" else super().conventions(part)

    def fingerprint(self, part: str) -> str:
        return self._network.fingerprint if part == "lm" else super().fingerprint(part)

    def open_all(self) -> None:
        self.fingerprint("lm")
        super().open_all()

    def log_frequencies(self, tokens: Iterable[str]) -> list[float]:
        return self._english.log_frequencies(tokens)

    @cached_property
    def _network(self) -> CausalModel:
        network = CausalModel("language model", *split_revision(self.hub_name))
        network.to(self.device)
        return network

    @cached_property
    def _english(self) -> Model:
        """The bundled model, whose word counts stand in for those that this one lacks."""
        return self._load("en")

    def _language_model(self, scoring: Scoring) -> LanguageModel:
        refuse_unused(
            f"to {self.name}, which has no trees, and so no analyses",
            "choose a model with a generator, and name this one in --also",
            analysis=scoring.analysis or None,
            nbest=scoring.nbest or None,
        )
        if scoring.vocabulary == "closed":
            raise ConfigError(f"{self.name} spells out every word, so is never closed")
        network, name = self._network, PLAIN_PREFIX + self.hub_name
        if scoring.start_token is not None:
            network = network.starting_with(scoring.start_token)
        return CausalLanguageModel(network, name, scoring.space_with or "previous")

    def _lasting_path(self) -> Path:
        return self.path

    def _short_name(self) -> str:
        return Path(self.hub_name).resolve().name

    def _why_no_parts(self) -> str:
        return (
            f"{PLAIN_PREFIX}{self.hub_name} is a language model with no trees\nhint: it "
            "works in surprisal, perplexity, predict and the benchmarks of language models"
        )
