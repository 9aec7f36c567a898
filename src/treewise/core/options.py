"""Options of a model's methods. This module does not import torch, so `--help` can read it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from treewise.core.errors import ConfigError
from treewise.core.settings import check_choice, check_kind, check_range, check_types

ParseMethod = Literal["greedy", "rerank", "beam", "cvg", "pcfg", "merge"]
PerplexityMethod = Literal["importance", "beam"]
VocabularyMode = Literal["open", "closed"]
EmbeddingPart = Literal["sentiment", "merge", "cvg"]
Transitions = Literal["in-order", "top-down"]
SearchMethod = Literal["beam", "particles"]
Unit = Literal["word", "token"]


SAMPLES = 100
LEAST_TOLERANCE = 0.0001
FLATTEN = 0.8
"""The power to which the parser's distributions are raised for sampling."""

MEASURES = (
    "surprisal",
    "syntactic_surprisal",
    "lexical_surprisal",
    "entropy",
    "entropy_change",
    "next_word_entropy",
    "distance",
    "open_phrases",
    "top_down",
    "bottom_up",
    "left_corner",
    "search_error",
    "unknown",
    "partial_tree",
)
NODE_COUNTS = frozenset({"top_down", "bottom_up", "left_corner"})


def choose_measures(
    names: str | Iterable[str], offered: Sequence[str] = MEASURES
) -> tuple[str, ...]:
    """Return the columns that `names` ask for, in the standard order.

    Surprisal is always among them, unless only node counts are named. "all" is those `offered`.
    """
    listed = ",".join([names] if isinstance(names, str) else names).replace("-", "_")
    chosen = set(listed.replace(",", " ").split())
    for name in sorted(chosen - {"all", *MEASURES}):
        hint = "\nhint: name files before --measures" if "." in name or "/" in name else ""
        choices = f"choose all, or from {', '.join(MEASURES)}"
        raise ConfigError(f"unknown measure {name!r}; {choices}{hint}")
    if not chosen or not chosen <= NODE_COUNTS:
        chosen.add("surprisal")
    return tuple(
        name for name in MEASURES if name in chosen or ("all" in chosen and name in offered)
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class BeamConfig:
    """Widths for the classic word-synchronous beam search, in place of the adaptive default."""

    action_beam: int = 100
    """Hypotheses kept in each round of actions, up to 100,000."""
    word_beam: int | None = None
    """Hypotheses carried on to the next word (a tenth if unset), up to the action beam."""
    fast_track: int | None = None
    """Hypotheses that reach the word in each round whatever their rank (a hundredth if unset)."""
    exhaustive: bool = False
    """Take no shortcut: follow even hypotheses that look too poor to matter."""

    def __post_init__(self) -> None:
        check_types(self)
        check_range("action_beam", self.action_beam, 1, 100_000)
        for name, least in ("word_beam", 1), ("fast_track", 0):
            if (width := getattr(self, name)) is not None and width > self.action_beam:
                wanted = f"choose {least} to {self.action_beam}, or a larger action beam"
                raise ConfigError(f"{name} is {width}; {wanted}")
            check_range(name, width, least, self.action_beam)

    @property
    def widths(self) -> tuple[int, int, int]:
        """The action beam, word beam and fast track in force."""
        fast_track = max(1, self.action_beam // 100) if self.fast_track is None else self.fast_track
        return self.action_beam, self.word_beam or max(1, self.action_beam // 10), fast_track

    @property
    def margin(self) -> float:
        """How far below the best, in nats, a hypothesis stops mattering."""
        return max(8.0, math.sqrt(self.action_beam))

    def __str__(self) -> str:
        return "/".join(map(str, self.widths)) + " exhaustive" * self.exhaustive


@dataclass(frozen=True, slots=True)
class AdaptiveSearch:
    """The default search. It follows what could add a fraction `tolerance` to p(word)."""

    tolerance: float = 0.005

    def __post_init__(self) -> None:
        check_types(self)

    def __str__(self) -> str:
        return f"adaptive {self.tolerance:g}"


@dataclass(frozen=True, slots=True)
class ParticleFilter:
    """The search of Crabbé, Fabre and Pallier (2019)."""

    particles: int = 10_000

    def __post_init__(self) -> None:
        check_types(self)
        check_range("particles", self.particles, 1, 10_000_000)

    def __str__(self) -> str:
        return f"{self.particles} particles"


SearchConfig = BeamConfig | ParticleFilter | AdaptiveSearch


def fixed_widths(search: SearchConfig) -> BeamConfig:
    """Return the widths for what follows a word: closing phrases, ending, and predicting."""
    return search if isinstance(search, BeamConfig) else BeamConfig(action_beam=200, word_beam=100)


def choose_beam(
    beam: SearchConfig | None,
    search: SearchMethod = "beam",
    particles: int | None = None,
    tolerance: float | None = None,
) -> SearchConfig:
    """Return the search that the arguments of these names ask for."""
    check_choice("search", search, SearchMethod)
    if tolerance is not None and (search == "particles" or beam is not None):
        raise ConfigError("a tolerance goes with the default search, not with widths or particles")
    if search == "particles":
        if beam is not None:
            raise ConfigError("a particle filter has no beam widths; set the number of particles")
        return ParticleFilter() if particles is None else ParticleFilter(particles)
    if particles is not None:
        raise ConfigError("a number of particles goes with --search particles")
    if tolerance is not None:
        beam = AdaptiveSearch(tolerance)
        check_range("tolerance", tolerance, LEAST_TOLERANCE, 0.5)
    if not isinstance(beam, ParticleFilter | AdaptiveSearch):
        check_kind("beam", beam, BeamConfig)
    return beam or AdaptiveSearch()
