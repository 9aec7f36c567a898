"""treewise train rnng|parser|lm|sentiment|merge|cvg"""

import os
from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Parameter

import treewise
from treewise.cli.classes import ClassesOption, split_classes
from treewise.cli.groups import COMMON, FILES, MACHINE, SETTINGS, TABLES, command_group
from treewise.cli.shared import DEFAULT_MACHINE, AllowUnknown, Machine, Several
from treewise.cli.tables import DelimiterOption, QuotingOption, SheetOption
from treewise.core.errors import ConfigError
from treewise.core.files import find_files
from treewise.grammar.settings import StructureSettings
from treewise.rnng.settings import TrainSettings
from treewise.sentiment.settings import SentimentSettings

_HELP = """Train a model on a treebank, or on labelled text.

```shell
treewise train rnng train/ --dev dev/ --output my-model --minutes 60
treewise train sentiment reviews.csv --label stars --output my-reviews
```
"""
app = command_group("train", _HELP)

_Vectors = Annotated[str | None, Parameter(help="Word vectors, as a GloVe or word2vec text file.")]
_RawText = Annotated[
    Several, Parameter(help="Unannotated text to learn from too, once a teacher has parsed it.")
]
_Teacher = Annotated[
    str | None,
    Parameter(
        help="The model that parses --raw-text. By default, a parser is first trained on the "
        "treebank, and only that parser uses any --encoder."
    ),
]
_SETTINGS = Parameter(name="*", group=SETTINGS)
_UNSET, _UNSET_SENTIMENT = TrainSettings(), SentimentSettings()
_UNSET_STRUCTURE = StructureSettings()


@Parameter(name="*", group=FILES)
@dataclass(frozen=True, kw_only=True)
class TrainFiles:
    output: Annotated[str, Parameter(alias="-o", group=COMMON)]
    """The model folder to write. Any parts in it that are not being trained are kept."""
    from_model: Annotated[str | None, Parameter(name="--from", group=COMMON)] = None
    """Fine-tune this model, such as en, instead of starting from scratch. New words and labels
    are added to it."""
    resume: Annotated[bool, Parameter(group=COMMON)] = False
    """Continue an interrupted run from the checkpoints in the model folder."""
    config: str | None = None
    """A TOML file of training settings. A table such as `[parser]` or `[lm]` applies to that
    part alone."""
    encoding: str | None = None
    """The input's encoding, such as cp1252, if it is not UTF-8 and has no byte-order mark."""
    quiet: bool = False
    """Do not show progress."""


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


def _add_command(name: str, summary: str, options: str = "--minutes 60") -> None:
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

    ```shell
    treewise train {name} train/ --dev dev/ --output my-model {options}
    ```

    Args:
        train: Files or folders of bracketed trees or CoNLL-U.
        dev: Held-out trees. The weights that score best on them are saved.
    """
    app.command(command, name=name)


_add_command("rnng", "Train a full RNNG: a parser, and a generator for surprisal and reranking.")
_add_command("parser", "Train only the parser, which also tags parts of speech.", "--from en")
_add_command("lm", "Train only the generator: the language model that gives surprisal.")
_add_command("merge", "Train a recursive network that parses by merging adjacent phrases.")
_add_command("cvg", "Train a compositional vector grammar: a PCFG and a network to rerank it.")


@app.command
def sentiment(
    *train: str,
    dev: Several = (),
    column: str = "text",
    label: str = "label",
    sheet: SheetOption = None,
    delimiter: DelimiterOption = None,
    quoting: QuotingOption = None,
    classes: ClassesOption = None,
    phrases: Annotated[str | None, Parameter(group=TABLES)] = None,
    vectors: _Vectors = None,
    parser: Annotated[str | None, Parameter(group=MACHINE)] = None,
    allow_unknown: AllowUnknown = False,
    files: TrainFiles,
    settings: Annotated[SentimentSettings, _SETTINGS] = _UNSET_SENTIMENT,
    machine: Machine = DEFAULT_MACHINE,
) -> None:
    """Train a sentiment model on your own labels.

    ```shell
    treewise train sentiment reviews.csv --column review --label stars -o mine
    ```

    With a table of English text, the bundled model is fine-tuned, so a few hundred rows are
    enough. Training starts from scratch if you give --composition, --hidden, --encoder or
    --vectors without --from.

    Args:
        train: Trees with a class at each node, or CSV, TSV or xlsx tables of text and label.
        dev: Held-out data of the same kind. By default, a tenth of the training data is held
            out.
        column: A table's column of text.
        label: A table's column of labels.
        classes: The labels in order, separated by commas. By default, those in the training
            data.
        phrases: A table of phrases and their labels.
        parser: The model that parses raw text. By default, the --output model, or else the
            --from model, or else en or zh.
    """
    named = split_classes(classes)
    table = {"column": column, "sheet": sheet, "delimiter": delimiter, "quoting": quoting}
    options: dict[str, Any] = {"label": label, "phrases": phrases, "vectors": vectors, **table}
    options |= {"parser": parser, "allow_unknown": allow_unknown}
    _train("sentiment", train, dev, files, machine, settings=settings, classes=named, **options)
