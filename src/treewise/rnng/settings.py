"""What a user may set for training a parser or a generator. This does not import torch."""

from dataclasses import dataclass
from typing import Literal

from treewise.core.options import Transitions
from treewise.core.settings import check_range
from treewise.text.conventions import Tokenizer
from treewise.training.settings import Optimizer, RunSettings


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainSettings(RunSettings):
    """Settings for training a parser or a generator."""

    preset: Literal["default", "paper"] | None = None
    """default learns most per minute; paper is the architecture of Dyer et al. (2016)."""
    transitions: Transitions | None = None
    """Open a phrase after its first child (in-order, the default) or before it, as paper does."""
    layers: int | None = None
    """Layers in the stack LSTM."""
    reader_hidden: int | None = None
    """Units in the LSTM over the words, in each direction."""
    encoder: str | None = None
    """A Hugging Face model, by name or folder, that the parser also reads the words through."""
    fine_tune: bool | None = None
    """Train the encoder too, which is slower, and saves its weights with the parser."""
    adapters: bool | None = None
    """Tune the encoder through low-rank adapters, and save only those: a few megabytes."""
    encoder_layers: int | None = None
    """How many of the encoder's layers to use: two thirds if unset, or all with fine-tuning."""
    backbone: str | None = None
    """A causal Hugging Face model, by name or folder, that gives the generator its words."""
    optimizer: Optimizer | None = None
    """Muon for the hidden matrices and AdamW for the other weights, or AdamW for all."""
    dropout_ramp: int | None = None
    """Epochs over which dropout rises from 0: early on there is little to overfit."""
    min_count: int | None = None
    """Words seen fewer times than this are treated as unknown."""
    max_open: int | None = None
    """The most phrases open at once; deeper trees are skipped."""
    max_unary: int | None = None
    """The longest chain of one-child phrases, in-order; trees with a longer one are skipped."""
    vocabulary: Literal["open", "closed"] | None = None
    """Whether the generator pays for spelling out an unknown word."""
    word_pieces: bool | None = None
    """Have the generator read and predict a rare word as a known stem, pieces and an ending."""
    tokenizer: Tokenizer | None = None
    """Rules for splitting raw text. If unset, English has rules, and other languages learn it."""
    keep_function_tags: bool | None = None
    """Learn labels such as NP-SBJ, rather than cut them to NP."""
    cut_lemmas: bool | None = None
    """Cut leaves written word-lemma or word#lemma to the word."""
    skip_bad: bool | None = None
    """Skip and count broken trees, rather than stop at the first."""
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
