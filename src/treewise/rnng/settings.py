"""What a user may set for training a parser or a generator. This does not import torch."""

from dataclasses import dataclass
from typing import Literal

from treewise.core.options import Transitions
from treewise.core.settings import check_range
from treewise.text.conventions import Tokenizer
from treewise.training.settings import Optimizer, RunSettings


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainSettings(RunSettings):
    """Settings for training a parser or a generator. Any left unset come from the preset."""

    preset: Literal["default", "paper"] | None = None
    """default gives the most accuracy for the training time; paper is the architecture of Dyer
    et al. (2016)."""
    transitions: Transitions | None = None
    """Open each phrase after its first child (in-order, the default) or before it (top-down, as
    in the paper preset)."""
    layers: int | None = None
    """Layers in the stack LSTM."""
    reader_hidden: int | None = None
    """The size of the LSTM that encodes the words, in each direction."""
    encoder: str | None = None
    """A pretrained Hugging Face encoder, by name or folder, that gives the parser contextual
    word vectors."""
    fine_tune: bool | None = None
    """Also train the encoder's weights. This is slower, and they are saved with the parser."""
    adapters: bool | None = None
    """Tune the encoder through low-rank adapters, and save only those: a few megabytes."""
    encoder_layers: int | None = None
    """How many of the encoder's layers to use. By default, two thirds, or all when it is
    fine-tuned."""
    backbone: str | None = None
    """A causal Hugging Face model, by name or folder, on which the generator bases its word
    probabilities."""
    optimizer: Optimizer | None = None
    """muon uses Muon for the hidden matrices and AdamW for the other weights; adamw uses AdamW
    for all."""
    dropout_ramp: int | None = None
    """Raise dropout gradually from 0 over this many epochs."""
    min_count: int | None = None
    """Words seen fewer times than this are treated as unknown."""
    max_open: int | None = None
    """The most phrases open at once; deeper trees are skipped."""
    max_unary: int | None = None
    """For in-order models, the longest chain of one-child phrases. Trees with a longer one are
    skipped."""
    vocabulary: Literal["open", "closed"] | None = None
    """open counts the probability of an unknown word's spelling, and closed does not."""
    word_pieces: bool | None = None
    """Have the generator read and predict a rare word as a known stem, pieces and an ending."""
    tokenizer: Tokenizer | None = None
    """The rules for splitting raw text into tokens. By default, English uses its rules, and
    other languages learn from the treebank."""
    keep_function_tags: bool | None = None
    """Learn labels such as NP-SBJ, instead of shortening them to NP."""
    cut_lemmas: bool | None = None
    """Remove the lemma from words written as word-lemma or word#lemma."""
    skip_bad: bool | None = None
    """Skip broken trees and count them, instead of stopping at the first."""
    allow_unknown: bool | None = None
    """Learn from raw text even if it seems to be in another language than the treebank."""

    def __post_init__(self) -> None:
        RunSettings.__post_init__(self)
        check_range("min_count", self.min_count, 1)
        check_range("reader_hidden", self.reader_hidden, 1, 8192)
        check_range("dropout_ramp", self.dropout_ramp, 0)
        check_range("encoder_layers", self.encoder_layers, 1)
        check_range("layers", self.layers, 1, 16)
        check_range("max_open", self.max_open, 2)
        check_range("max_unary", self.max_unary, 1, 100)
