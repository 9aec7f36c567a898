"""Whether a run that names no --from starts from the bundled part all the same."""

from collections.abc import Callable, Sequence
from pathlib import Path

from treewise.recursive.encoder import Encoder
from treewise.recursive.extending import SHAPE_SETTINGS
from treewise.sentiment.labelled import Labelled
from treewise.sentiment.settings import SentimentSettings
from treewise.text.tokens import tokenize
from treewise.training.checkpoint import NO_ORIGIN, ORIGIN, read_identity
from treewise.training.origin import Origin

_SAMPLE = 500  # texts
_LEAST_KNOWN = 0.6


def default_origin(
    open_bundled: Callable[[], Origin | None],
    examples: Sequence[Labelled],
    settings: SentimentSettings,
    checkpoint: Path | None,
) -> Origin | None:
    """Return the bundled part for raw text in its language, unless another shape is asked for.

    A run that is resumed from `checkpoint` starts from what it did the first time.
    """
    texts = [example.content for example in examples if isinstance(example.content, str)]
    if len(texts) < len(examples) or settings.chosen().keys() & set(SHAPE_SETTINGS):
        return None
    if checkpoint and read_identity(checkpoint)[ORIGIN] == NO_ORIGIN:
        return None
    origin = open_bundled()
    if origin and _share_known(origin.network.encoder, texts) >= _LEAST_KNOWN:
        return origin
    return None


def _share_known(encoder: Encoder, texts: Sequence[str]) -> float:
    """Return a share of the letters, so that the short words of other languages count little."""
    sample, vocabulary = texts[:: 1 + len(texts) // _SAMPLE], encoder.vocabulary
    tokens = (token for text in sample for token in tokenize(text, vocabulary.conventions))
    words = [
        vocabulary.conventions.form(token.text).lower() for token in tokens if token.text.isalpha()
    ]
    known = [word for word in words if word in encoder.pretrained_words or vocabulary.knows(word)]
    return sum(map(len, known)) / max(1, sum(map(len, words)))
