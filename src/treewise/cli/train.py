"""treewise train rnng|parser|lm|sentiment|merge|cvg"""

import os
from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import App, Parameter

import treewise
from treewise.cli.classes import ClassesOption, split_classes
from treewise.cli.shared import DEFAULT_MACHINE, AllowUnknown, Machine, Several
from treewise.cli.tables import DelimiterOption, QuotingOption
from treewise.core.errors import ConfigError
from treewise.core.files import find_files
from treewise.grammar.settings import StructureSettings
from treewise.rnng.settings import TrainSettings
from treewise.sentiment.settings import SentimentSettings

app = App(name="train", help="Train a model on a treebank, or on labelled text.")

_Vectors = Annotated[str | None, Parameter(help="Word vectors, as a GloVe or word2vec text file.")]
_RawText = Annotated[
    Several, Parameter(help="Plain text for a teacher to parse, to learn from with the treebank.")
]
_Teacher = Annotated[
    str | None,
    Parameter(
        help="The model that parses it. If unset, one is trained first, through any --encoder."
    ),
]
_SETTINGS = Parameter(name="*", group="Settings")
_UNSET, _UNSET_SENTIMENT = TrainSettings(), SentimentSettings()
_UNSET_STRUCTURE = StructureSettings()


@Parameter(name="*", group="Files")
@dataclass(frozen=True, kw_only=True)
class TrainFiles:
    output: Annotated[str, Parameter(alias="-o")]
    """The model folder. Its other parts are left alone."""
    from_model: Annotated[str | None, Parameter(name="--from")] = None
    """A model to go on from, such as en. It gains the new words and labels."""
    resume: bool = False
    """Go on from the folder's checkpoints."""
    config: str | None = None
    """A TOML file of settings, with optional tables named for parts, such as parser and lm."""
    encoding: str | None = None
    """The data's encoding, if it is not UTF-8 and has no byte-order mark."""
    quiet: bool = False
    """Show no progress."""


def _train(
    name: str, train: Several, dev: Several, files: TrainFiles, machine: Machine, **options: Any
) -> None:
    if not train or not (dev or name == "sentiment"):
        data = "TRAIN" if name == "sentiment" else "TRAIN --dev DEV"
        raise ConfigError(f"name the data: treewise train {name} {data} --output MODEL")
    find_files([*train, *dev])
    if os.path.realpath(files.output) in map(os.path.realpath, [*train, *dev]):
        raise ConfigError(f"{files.output} is also an input; choose another --output")
    machine.prepare()
    function = getattr(treewise, f"train_{name}")
    function(train, dev=dev or None, device=machine.device, **vars(files), **options)


def _add_command(name: str, summary: str) -> None:
    def rnng(
        *train: str,
        dev: Several,
        raw_text: _RawText = (),
        teacher: _Teacher = None,
        files: TrainFiles,
        settings: Annotated[TrainSettings, _SETTINGS] = _UNSET,
        machine: Machine = DEFAULT_MACHINE,
    ) -> None:
        _train(
            name,
            train,
            dev,
            files,
            machine,
            settings=settings,
            raw_text=raw_text or None,
            teacher=teacher,
        )

    def structure(
        *train: str,
        dev: Several,
        vectors: _Vectors = None,
        files: TrainFiles,
        settings: Annotated[StructureSettings, _SETTINGS] = _UNSET_STRUCTURE,
        machine: Machine = DEFAULT_MACHINE,
    ) -> None:
        _train(name, train, dev, files, machine, settings=settings, vectors=vectors)

    command: Any = structure if name in ("merge", "cvg") else rnng
    command.__doc__ = f"""{summary}

    Args:
        train: Files or folders of bracketed trees or CoNLL-U.
        dev: Held-out trees: the weights that score best on them are saved.
    """
    app.command(command, name=name)


_add_command("rnng", "Train a parser and a generator, and tune their reranking.")
_add_command("parser", "Train the discriminative parser and its tagger.")
_add_command("lm", "Train the generator, the language model of sentences with their trees.")
_add_command("merge", "Train a recursive network to parse with no grammar, by joining phrases.")
_add_command("cvg", "Train a PCFG, and a recursive network that reranks its best trees.")


@app.command
def sentiment(
    *train: str,
    dev: Several = (),
    column: str = "text",
    label: str = "label",
    sheet: str | None = None,
    delimiter: DelimiterOption = None,
    quoting: QuotingOption = None,
    classes: ClassesOption = None,
    phrases: str | None = None,
    vectors: _Vectors = None,
    parser: str | None = None,
    allow_unknown: AllowUnknown = False,
    files: TrainFiles,
    settings: Annotated[SentimentSettings, _SETTINGS] = _UNSET_SENTIMENT,
    machine: Machine = DEFAULT_MACHINE,
) -> None:
    """Train a recursive network to classify every phrase.

    A table of English text starts from the bundled part, so a few hundred rows are enough. With
    --composition, --hidden, --encoder or --vectors, and no --from, it starts from scratch.

    Args:
        train: Trees with a class at each node, or CSV, TSV or xlsx tables of text and label.
        dev: The same, held out (a tenth of the training data if unset).
        column: A table's column of text.
        label: A table's column of labels.
        sheet: The sheet of an xlsx file (the active or first one with the column if unset).
        classes: The labels, in order, between commas (those in the training data if unset).
        phrases: A table of phrases and their labels.
        parser: The model that parses raw text (if unset, the output's, that of --from, en or zh).
    """
    named = split_classes(classes)
    table = {"column": column, "sheet": sheet, "delimiter": delimiter, "quoting": quoting}
    options: dict[str, Any] = {"label": label, "phrases": phrases, "vectors": vectors, **table}
    options |= {"parser": parser, "allow_unknown": allow_unknown}
    _train("sentiment", train, dev, files, machine, settings=settings, classes=named, **options)
