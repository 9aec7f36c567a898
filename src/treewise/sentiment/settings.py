"""What a user may set for training a sentiment part. This does not import torch."""

from dataclasses import dataclass

from treewise.core.settings import check_range
from treewise.training.settings import RunSettings


@dataclass(frozen=True, slots=True, kw_only=True)
class SentimentSettings(RunSettings):
    """Settings for training a sentiment part."""

    composition: str | None = None
    """The composition function: rnn, su-rnn, mv-rnn, rntn, tree-lstm (the default) or yours."""
    copy_labels: bool | None = None
    """Give every unlabelled phrase its sentence's class, as CoreNLP does."""
    encoder: str | None = None
    """A Hugging Face model or folder that reads each word in its sentence. It stays frozen."""
    encoder_layers: int | None = None
    """How many of the encoder's layers to use: two thirds if unset."""

    def __post_init__(self) -> None:
        RunSettings.__post_init__(self)
        check_range("encoder_layers", self.encoder_layers, 1)
