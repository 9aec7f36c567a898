"""The trained part that a run goes on from, or is taught by."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from treewise.core.errors import ConfigError
from treewise.core.progress import say
from treewise.lexicon.vocabulary import Vocabulary
from treewise.store.folders import fingerprint
from treewise.store.parts import StoredPart

log = logging.getLogger("treewise")

_INHERITED = ("started_from", "credits", "terms")
"""What stays true of a part's card in any that is trained from it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Origin:
    """A part of the model that `--from` or `--teacher` names."""

    model: str
    """As the user named it."""
    part: str
    network: Any
    stored: StoredPart
    is_stand_in: bool = False
    """Whether this is a run's own part, in place of a bundled one that has since been replaced."""

    @property
    def fingerprint(self) -> str:
        return str(self.describe()["fingerprint"])

    def describe(self) -> dict[str, Any]:
        """Return what the new part's card says of it."""
        if self.is_stand_in:
            return dict(self.stored.card["started_from"])
        inherited = {key: self.stored.card[key] for key in _INHERITED if key in self.stored.card}
        return {"model": self.model, "fingerprint": fingerprint(self.stored.settings), **inherited}

    def check_settings(self, chosen: Mapping[str, Any], fixed: Mapping[str, Any]) -> None:
        """Refuse any chosen setting that differs from its value in `fixed`."""
        for name, own in fixed.items():
            if chosen.get(name, own) != own:
                has = f"no {name}" if own is None or own is False else f"{name} {own}"
                raise ConfigError(
                    f"{name} is {chosen[name]}, but the {self.part} part of {self.model} has "
                    f"{has}, which --from cannot change\n"
                    f"hint: leave {name} unset, or leave --from out to train from scratch"
                )

    def report(self, extended: Vocabulary, words: Sequence[str], quiet: bool) -> None:
        """Say how many words are new, and warn if the training `words` are of another language."""
        known: Vocabulary = self.network.vocabulary
        added = extended.size - known.size
        new = f"{added:,} new word{'' if added == 1 else 's'}"
        say(f"{self.part}: fine-tuning {self.model}, with {new}", quiet)
        share = sum(known.knows(word) or known.knows(word.lower()) for word in words) / len(words)
        if share < 0.5:
            message = "the %s part of %s knows only %.0f%% of the training text; check its language"
            log.warning(message, self.part, self.model, 100 * share)
