"""The shape of an RNNG, as saved with it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from treewise.core.errors import ConfigError
from treewise.core.options import Transitions
from treewise.core.settings import check_range, check_types


def hub_model(architecture: Mapping[str, Any]) -> tuple[str, str | None] | None:
    """Return the name and revision of the Hugging Face model that a part runs, if it runs one.

    `architecture` is the entry in the stored settings of any kind of part.
    """
    name = architecture.get("encoder") or architecture.get("backbone")
    if not name or architecture.get("standalone"):
        return None
    return name, architecture.get("revision")


@dataclass(frozen=True, slots=True, kw_only=True)
class Architecture:
    """Sizes and components. `treewise.rnng.presets` has the usual values."""

    generative: bool
    """A generator, p(words, tree), rather than a parser, q(tree | words)."""
    hidden: int
    """Units in the stack, action and composition LSTMs, and the size of word vectors."""
    layers: int
    """Layers in the stack and action LSTMs."""
    reader: Literal["none", "one-way", "two-way"]
    """The LSTM over the words."""
    reader_hidden: int
    reader_layers: int
    history: bool
    """Whether there is an LSTM over past actions."""
    dropout: float = 0.0
    weight_dropout: float = 0.0
    """Dropout on the recurrent weights of the stack, word and action LSTMs."""
    word_dropout: float = 0.0
    """See `WordEmbedding`."""
    max_open: int = 100
    """The most phrases open at once, TOP included."""
    transitions: Transitions = "top-down"
    max_unary: int = 6
    """The longest chain of one-child phrases, under in-order transitions."""
    open_vocabulary: bool = False
    """Whether a generator pays for spelling out an unknown word, unless told otherwise."""
    look_ahead: bool = False
    """Whether a generator has a `LookAhead` head."""
    encoder: str | None = None
    """A pretrained transformer that a parser's reader reads too; see `PretrainedEncoder`."""
    encoder_layers: int | None = None
    fine_tune: bool = False
    standalone: bool = False
    """Whether the fine-tuned encoder is a `Bert`. In a plan: whether it is to be, if it can."""
    adapters: bool = False
    backbone: str | None = None
    """A frozen causal transformer that a generator reads and predicts through; see `Backbone`."""
    revision: str | None = None
    """The hub's commit of the encoder or backbone."""

    def __post_init__(self) -> None:
        check_types(self)
        for name in ("hidden", "layers", "reader_hidden", "reader_layers", "max_open", "max_unary"):
            check_range(name, getattr(self, name), 1)
        if self.reader == ("two-way" if self.generative else "none"):
            kind = "generator" if self.generative else "parser"
            raise ConfigError(f"a {kind} cannot have the reader {self.reader!r}")
        if self.encoder == "":
            raise ConfigError("the encoder's name is empty")
        if self.encoder is None and (self.fine_tune or self.adapters or self.encoder_layers):
            raise ConfigError("fine_tune, adapters and encoder_layers need an encoder; name one")
        if self.fine_tune and self.adapters:
            raise ConfigError("fine_tune and adapters are two ways to tune an encoder; choose one")
        if self.encoder is not None and self.reader != "two-way":
            raise ConfigError("only a parser with the default preset can have an encoder")
        if self.backbone == "":
            raise ConfigError("the backbone's name is empty")
        if self.backbone is not None and (not self.generative or self.reader != "none"):
            raise ConfigError("only a generator with the default preset can have a backbone")

    @property
    def needs_hub(self) -> bool:
        """Whether the network runs a Hugging Face model."""
        return hub_model(asdict(self)) is not None

    @property
    def state_size(self) -> int:
        """The size of u. A generator's must match its word vectors, which the softmax shares."""
        return self.hidden if self.generative else max(self.hidden, self.reader_hidden)
