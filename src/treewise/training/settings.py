"""What a user may set for training. This module does not import torch."""

import os
import re
import tomllib
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeVar

from treewise.core.errors import ConfigError, InputError
from treewise.core.files import PathLike, find_files, read_unicode
from treewise.core.limits import SETTINGS_LENGTH
from treewise.core.settings import (
    check_kind,
    check_positive,
    check_range,
    check_types,
    from_mapping,
)
from treewise.options import PART_NAMES
from treewise.text.conventions import Tokenizer

_FOR_ALL_PARTS = {"keep_function_tags", "skip_bad"}


@dataclass(frozen=True, slots=True, kw_only=True)
class RunSettings:
    """Settings that every part has. One left unset takes the default for the part being trained."""

    minutes: float | None = None
    """Finish within this time; the learning rate falls to fit it."""
    epochs: int | None = None
    """The most passes over the training trees."""
    seed: int | None = None
    """Seed for initial weights, order and dropout (0 if unset)."""
    batch_size: int | None = None
    """Sentences in an average batch."""
    learning_rate: float | None = None
    """The peak rate of AdamW."""
    hidden: int | None = None
    """Units in a phrase's vector, and in an RNNG's stack."""
    dropout: float | None = None
    """Dropout rate; 0 also turns off that of words and weights."""

    def __post_init__(self) -> None:
        check_types(self)
        for name in ("epochs", "batch_size"):
            check_range(name, getattr(self, name), 1)
        check_range("hidden", self.hidden, 1, 8192)
        check_range("seed", self.seed, 0, 2**32 - 1)
        check_range("dropout", self.dropout, 0, 0.95)
        check_positive("minutes", self.minutes)
        check_positive("learning_rate", self.learning_rate)

    def chosen(self) -> dict[str, Any]:
        """Return the settings that were set."""
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainSettings(RunSettings):
    """Settings for training a parser or a generator."""

    preset: Literal["default", "paper"] | None = None
    """default learns most per minute; paper is the architecture of Dyer et al. (2016)."""
    layers: int | None = None
    """Layers in the stack LSTM."""
    reader_hidden: int | None = None
    """Units in the LSTM over the words, in each direction."""
    encoder: str | None = None
    """A Hugging Face model, by name or folder, that the parser also reads the words through."""
    fine_tune: bool | None = None
    """Train the encoder too, which is slower, and saves its weights with the parser."""
    encoder_layers: int | None = None
    """How many of the encoder's layers to use: two thirds if unset, or all with fine-tuning."""
    dropout_ramp: int | None = None
    """Epochs over which dropout rises from 0: early on there is little to overfit."""
    min_count: int | None = None
    """Words seen fewer times than this are treated as unknown."""
    max_open: int | None = None
    """The most phrases open at once; deeper trees are skipped."""
    vocabulary: Literal["open", "closed"] | None = None
    """Whether the generator pays for spelling out an unknown word."""
    tokenizer: Tokenizer | None = None
    """How the model will split raw text. If unset, english or generic, as the trees suggest."""
    precision: Literal["auto", "float32", "bfloat16"] | None = None
    """Of matrix products in training; auto takes bfloat16 where the processor has it."""
    keep_function_tags: bool | None = None
    """Learn labels such as NP-SBJ, rather than cut them to NP."""
    skip_bad: bool | None = None
    """Skip and count broken trees, rather than stop at the first."""

    def __post_init__(self) -> None:
        RunSettings.__post_init__(self)
        check_range("min_count", self.min_count, 1)
        check_range("reader_hidden", self.reader_hidden, 1, 8192)
        check_range("dropout_ramp", self.dropout_ramp, 0)
        check_range("encoder_layers", self.encoder_layers, 1)
        check_range("layers", self.layers, 1, 16)
        check_range("max_open", self.max_open, 2)


@dataclass(frozen=True, slots=True, kw_only=True)
class SentimentSettings(RunSettings):
    """Settings for training a sentiment part."""

    composition: str | None = None
    """How two children make a parent: rnn, su-rnn, mv-rnn, rntn or tree-lstm (the default)."""
    copy_labels: bool | None = None
    """Give every unlabelled phrase its sentence's class, as CoreNLP does."""


@dataclass(frozen=True, slots=True, kw_only=True)
class StructureSettings(RunSettings):
    """Settings for training a max-margin parser."""

    composition: str | None = None
    """How two children make a parent. cvg's is su-rnn, and with rnn its matrices are tied."""
    candidates: int | None = None
    """How many of the PCFG's trees cvg chooses between (50 if unset)."""
    skip_bad: bool | None = None
    """Skip and count broken trees, rather than stop at the first."""

    def __post_init__(self) -> None:
        RunSettings.__post_init__(self)
        check_range("candidates", self.candidates, 2, 10_000)


_KINDS = {
    "parser": TrainSettings,
    "lm": TrainSettings,
    "sentiment": SentimentSettings,
    "merge": StructureSettings,
    "cvg": StructureSettings,
}


_Settings = TypeVar("_Settings", bound=RunSettings)


def choose_settings(
    kind: type[_Settings], part: str, settings: _Settings | None, config: PathLike | None
) -> _Settings:
    """Return one part's settings: those given, over its table in `config`, over the top level."""
    check_kind("settings", settings, kind)
    tables = read_config(config, kind) if config else {}
    flags = settings.chosen() if settings else {}
    return kind(**tables.get("", {}) | tables.get(part, {}) | flags)


def read_config(path: PathLike, kind: type[RunSettings]) -> dict[str, dict[str, Any]]:
    """Read a TOML file: its top-level settings under '', and each part's table under its name."""
    source = os.fspath(path)
    find_files(source)
    text = read_unicode(source, SETTINGS_LENGTH)
    document = _parse_toml(text, source)
    tables = {
        name: document.pop(name) for name in PART_NAMES if isinstance(document.get(name), dict)
    }
    config: dict[str, dict[str, Any]] = {name: {} for name in ("", *PART_NAMES)}
    for name, table in {"": document, **tables}.items():
        for key, value in table.items():
            setting = {key.replace("-", "_"): value}
            try:
                if isinstance(value, int) and value.bit_length() > 64:
                    raise ConfigError(f"{key} is too large a number")
                from_mapping(_KINDS.get(name, kind), setting)
                if name and setting.keys() & _FOR_ALL_PARTS:
                    raise ConfigError(f"{key} holds for every part; put it above the first table")
            except ValueError as error:  # a ConfigError, or a number too long to show in one
                start = text.find(f"[{name}]") if name else 0
                at = re.compile(rf"^[^\w\n]*{re.escape(key)}\b", re.MULTILINE).search(
                    text, max(start, 0)
                )
                line = f":{text.count(chr(10), 0, at.end()) + 1}" if at else ""
                raise ConfigError(f"{source}{line}: {error}") from None
            config[name] |= setting
    return config


def _parse_toml(text: str, source: str) -> dict[str, Any]:
    for number, line in enumerate(text.split("\n"), 1):
        # tomllib takes memory in the square of a dotted key's length.
        if line.count(".") > 100 and not line.lstrip().startswith("#"):
            raise InputError(source, number, "the TOML is too deep: over 100 dots in a line")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        at = re.search(r" \(at line (\d+).*", str(error))
        problem = "not valid TOML: " + str(error)[: at.start() if at else None]
        escapes = re.search("Unescaped|hex value|Unicode scalar", problem)
        hint = "write a Windows path in single quotes, as in 'C:\\models'" if escapes else ""
        raise InputError(source, int(at[1]) if at else None, problem, hint) from None
    except (RecursionError, ValueError):
        raise InputError(source, None, "the TOML is too deep, or a number too long") from None
