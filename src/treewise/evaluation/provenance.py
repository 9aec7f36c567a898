"""What a result must record to be repeated."""

from dataclasses import dataclass

from treewise.model import Model
from treewise.options import BeamConfig, VocabularyMode, choose_beam


@dataclass(frozen=True, slots=True)
class Provenance:
    """The generator's fingerprint, and the settings of the search."""

    generator: str
    beam: str
    vocabulary: str

    @staticmethod
    def of(
        model: Model, beam: BeamConfig | None, vocabulary: VocabularyMode | None
    ) -> "Provenance":
        mode = model.perplexity([], method="beam", vocabulary=vocabulary).vocabulary
        return Provenance(model.fingerprint("lm"), str(choose_beam(beam)), mode)

    def __str__(self) -> str:
        return f"generator {self.generator}, beam {self.beam}, {self.vocabulary} vocabulary"
