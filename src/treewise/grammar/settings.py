"""What a user may set for training a max-margin parser. This does not import torch."""

from dataclasses import dataclass

from treewise.core.settings import check_range
from treewise.training.settings import RunSettings


@dataclass(frozen=True, slots=True, kw_only=True)
class StructureSettings(RunSettings):
    """Settings for `train_merge` and `train_cvg`."""

    composition: str | None = None
    """How two children's vectors are combined into their parent's. The default is rnn for merge,
    and su-rnn (a matrix for each pair of categories) for cvg."""
    candidates: int | None = None
    """How many of the PCFG's best trees cvg reranks (50 by default)."""
    cut_lemmas: bool | None = None
    """Remove the lemma from words written as word-lemma or word#lemma."""
    skip_bad: bool | None = None
    """Skip broken trees and count them, instead of stopping at the first."""

    def __post_init__(self) -> None:
        RunSettings.__post_init__(self)
        check_range("candidates", self.candidates, 2, 10_000)
