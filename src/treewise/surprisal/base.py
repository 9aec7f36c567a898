"""All that a `ConfiguredScorer` sees of a language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from treewise.results import Perplexity, SentenceMeasures
from treewise.surprisal.doubt import Doubt
from treewise.text.conventions import Conventions
from treewise.text.sentences import Sentence

if TYPE_CHECKING:
    from treewise.lexicon.vocabulary import Vocabulary

SpaceWith = Literal["previous", "next"]
"""Which of two words pays for the space between them."""


@dataclass(frozen=True, slots=True)
class Provenance:
    """What a result must record to be repeated: the generator's fingerprint, and its settings."""

    generator: str
    beam: str
    """Empty for a model that needs no search."""
    vocabulary: str
    context: bool = False

    def __str__(self) -> str:
        kind = "beam" if "/" in self.beam else "search"  # only fixed widths are written 100/10/1
        beam = f"{kind} {self.beam}, " if self.beam else ""
        context = ", with context" * self.context
        return f"generator {self.generator}, {beam}{self.vocabulary} vocabulary{context}"


class LanguageModel(Protocol):
    """A model of sentences, with the settings of any search already chosen."""

    conventions: Conventions
    """How it splits raw text."""
    words: "Vocabulary | None"
    """Those of its training data, if they are known."""
    provenance: Provenance
    measures: tuple[str, ...]
    """The measures that it can give."""
    reads_context: bool
    """Whether a sentence's `context` makes any difference to it."""
    doubt: Doubt
    """Counts the words that its search has measured."""

    def measure(
        self, sentences: Sequence[Sentence], measures: Sequence[str]
    ) -> list[SentenceMeasures]:
        """Return the named measures of each word. Sentences are scored as prefixes."""

    def perplexity(self, sentences: Sequence[Sentence]) -> Perplexity:
        """Return the probabilities of whole sentences, their endings included."""

    def predict(self, prefix: Sentence) -> dict[str, float]:
        """Return the probability of each word that may follow, given that one does."""
