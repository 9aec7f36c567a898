"""A sentence's tokens, with what a pretrained language model needs to know besides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class RunningText:
    """The sentences of one passage, as far as they are known. It only ever grows."""

    sentences: list[tuple["WrittenWords", bool]] = field(default_factory=list)
    """Each with whether a space follows it."""
    pieces: dict[object, Any] = field(default_factory=dict)
    """Where each model keeps its subword pieces of the text."""


@dataclass(frozen=True, slots=True, order=True)
class Context:
    """A sentence's place in a passage. It is true if some sentence comes before.

    Contexts sort into reading order, with passages that begin alike next to each other.
    """

    opening: str = ""
    """The passage's first sentence."""
    number: int = 0
    """Tells the passage from any other."""
    index: int = 0
    passage: RunningText | None = field(default=None, compare=False, repr=False)

    def __bool__(self) -> bool:
        return self.index > 0


NO_CONTEXT = Context()


class WrittenWords(list[str]):
    """Tokens, and how they were written.

    Args:
        spaces: For each token, whether a space or the sentence's end follows it. None if that is
            not known, as in a treebank.
    """

    def __init__(
        self,
        tokens: Iterable[str],
        spaces: Sequence[bool] | None = None,
        context: Context = NO_CONTEXT,
    ) -> None:
        super().__init__(tokens)
        self.spaces, self.context = spaces, context
