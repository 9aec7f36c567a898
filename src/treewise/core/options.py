"""Options of a model's methods. This module does not import torch, so `--help` can read it."""

import math
from dataclasses import dataclass, fields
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


SAMPLES, MOST_SAMPLES = 100, 1_000_000
LEAST_TOLERANCE = 0.0001
DOUBTFUL_BITS = 0.5
"""A word is in doubt if its surprisal is estimated to be off by more than this."""
FLATTEN = 0.8
"""The power to which the parser's distributions are raised for sampling."""


@dataclass(frozen=True, slots=True, kw_only=True)
class BeamConfig:
    """Fixed widths for word-synchronous beam search, to pass as `beam`.

    Without one, the search adapts its width to each word.
    """

    action_beam: int = 100
    """Analyses kept at each step, up to 100,000 (100 by default)."""
    word_beam: int | None = None
    """Analyses carried on to the next word: at most the action beam, and by default a tenth of
    it."""
    fast_track: int | None = None
    """Analyses that generate the next word and are kept at each step, however low they rank. By
    default, a hundredth of the action beam."""
    exhaustive: bool = False
    """Do not drop unpromising analyses early."""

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
_AFTER_WORDS = BeamConfig(action_beam=200, word_beam=100)


def fixed_widths(search: SearchConfig) -> BeamConfig:
    """Return the widths for what follows a word: closing phrases, ending, and predicting."""
    return search if isinstance(search, BeamConfig) else _AFTER_WORDS


def choose_beam(
    beam: BeamConfig | None,
    search: SearchMethod = "beam",
    particles: int | None = None,
    tolerance: float | None = None,
) -> SearchConfig:
    """Return the search that the arguments of these names ask for."""
    check_choice("search", search, SearchMethod)
    check_kind("beam", beam, BeamConfig)
    if search == "particles":
        refuse_unused("to a particle filter", beam=beam, tolerance=tolerance)
        return ParticleFilter() if particles is None else ParticleFilter(particles)
    refuse_unused("without --search particles", particles=particles)
    if beam is not None:
        refuse_unused("to a beam of fixed width", tolerance=tolerance)
        return beam
    adaptive = AdaptiveSearch() if tolerance is None else AdaptiveSearch(tolerance)
    check_range("tolerance", tolerance, LEAST_TOLERANCE, 0.5)
    return adaptive


def refuse_unused(where: str, hint: str = "", *, flags_only: bool = False, **given: object) -> None:
    """Refuse options that would have no effect, by their names as flags and as Python arguments.

    Args:
        where: Ends the sentence "--samples cannot apply", as "to greedy parsing" does.
        flags_only: The options belong to the command line alone.
        given: The options, each None or False if the user did not set it.
    """
    named = []
    for name, value in given.items():
        if value is None or value is False:
            continue
        own = [name]
        if isinstance(value, BeamConfig):  # one argument, but a flag for each field
            changed = [f.name for f in fields(value) if getattr(value, f.name) != f.default]
            own = changed or ["action_beam"]
        flags = ", ".join("--" + flag.replace("_", "-") for flag in own)
        named.append(flags if flags_only else f"{flags} ({name}=)")
    if named:
        problem = f"{', '.join(named)} cannot apply {where}"
        raise ConfigError(f"{problem}\nhint: {hint}" if hint else problem)
