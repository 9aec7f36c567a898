"""The public training functions. Each names its parts and their jobs, and one driver runs them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypedDict, Unpack

from treewise.backend.runtime import find_device
from treewise.core.errors import ConfigError
from treewise.core.files import PathLike, Paths
from treewise.core.keywords import shows_keywords
from treewise.core.settings import check_kind
from treewise.grammar.settings import StructureSettings
from treewise.grammar.training import plan_structure
from treewise.model import PLAIN_PREFIX, Model, load
from treewise.parts import BUNDLED, PARTS, load_checked
from treewise.rnng.settings import TrainSettings
from treewise.rnng.training import plan_rnng
from treewise.sentiment.labelled import LabelledData
from treewise.sentiment.settings import SentimentSettings
from treewise.sentiment.structure import Parser
from treewise.sentiment.training import SentimentData, plan_sentiment
from treewise.store.folders import find_part, read_card
from treewise.tables.dialects import Quoting
from treewise.training.config import read_config
from treewise.training.corpus import Treebank
from treewise.training.driver import run_jobs
from treewise.training.folder import check_model_folder, kept_models
from treewise.training.jobs import Job, Request
from treewise.training.origin import Origin
from treewise.training.settings import RunSettings


class _RunKeywords(TypedDict, total=False):
    config: PathLike | None
    resume: bool
    encoding: str | None
    device: str
    quiet: bool


def _train(
    parts: list[str],
    plan: Callable[[Request], Sequence[Job]],
    output: PathLike,
    from_model: PathLike | None,
    settings: RunSettings | None,
    *,
    config: PathLike | None = None,
    resume: bool = False,
    encoding: str | None = None,
    device: str = "cpu",
    quiet: bool = False,
) -> Model:
    """Train some parts.

    Args:
        config: A TOML file of settings, with an optional table for each part, such as [lm].
        resume: Continue an interrupted run from the checkpoints in `output`.
        encoding: For files that are not UTF-8 and have no byte-order mark.
        device: The torch device to train on.
        quiet: Do not show progress.
    """
    kinds = {name: kind.settings for name, kind in PARTS.items()}
    check_kind("settings", settings, kinds[parts[0]])
    request = Request(
        output=Path(output),
        parts=parts,
        flags=settings.chosen() if settings else {},
        tables=read_config(config, kinds[parts[0]], kinds) if config else {},
        resume=resume,
        encoding=encoding,
        device=find_device(device),
        quiet=quiet,
    )
    if from_model is not None:
        request = replace(request, origins=_open_origins(from_model, request))
    check_model_folder(request.output, parts)
    for other in (name for name in PARTS if name not in parts):
        if found := find_part(request.output, other):
            load_checked(found, other)
    run_jobs(request, plan)
    return load(request.output, device=device)


@shows_keywords(_train)
def train_rnng(
    train: Treebank,
    *,
    dev: Treebank,
    output: PathLike,
    raw_text: Paths | None = None,
    teacher: PathLike | None = None,
    from_model: PathLike | None = None,
    settings: TrainSettings | None = None,
    **keywords: Unpack[_RunKeywords],
) -> Model:
    """Train a parser and then a generator, tune their reranking, and return the model.

    Args:
        train: Files, folders or trees to learn from.
        dev: Held-out trees. The weights that score best on them are saved.
        output: The model folder to write. Any parts in it that are not being trained are kept.
        raw_text: Files or folders of unannotated text. A teacher parses it, and those
            model-labelled trees are learnt from too.
        teacher: The model that parses `raw_text`. By default, a parser is first trained on
            `train`, and only that parser uses any encoder in the settings.
        from_model: A model to fine-tune, such as "en" or a folder. Its parts keep their
            architecture, and gain the words and labels of `train`.
        settings: A `TrainSettings`. It overrides `config`, which overrides the preset.
    """
    plan = partial(_plan_rnng, train, dev, raw_text, teacher)
    return _train(["parser", "lm"], plan, output, from_model, settings, **keywords)


@shows_keywords(_train)
def train_parser(
    train: Treebank,
    *,
    dev: Treebank,
    output: PathLike,
    raw_text: Paths | None = None,
    teacher: PathLike | None = None,
    from_model: PathLike | None = None,
    settings: TrainSettings | None = None,
    **keywords: Unpack[_RunKeywords],
) -> Model:
    """Train only the discriminative parser. The other arguments are those of `train_rnng`."""
    plan = partial(_plan_rnng, train, dev, raw_text, teacher)
    return _train(["parser"], plan, output, from_model, settings, **keywords)


@shows_keywords(_train)
def train_lm(
    train: Treebank,
    *,
    dev: Treebank,
    output: PathLike,
    raw_text: Paths | None = None,
    teacher: PathLike | None = None,
    from_model: PathLike | None = None,
    settings: TrainSettings | None = None,
    **keywords: Unpack[_RunKeywords],
) -> Model:
    """Train only the generator. The other arguments are those of `train_rnng`."""
    plan = partial(_plan_rnng, train, dev, raw_text, teacher)
    return _train(["lm"], plan, output, from_model, settings, **keywords)


@shows_keywords(_train)
def train_sentiment(
    train: LabelledData,
    *,
    output: PathLike,
    dev: LabelledData | None = None,
    column: str = "text",
    label: str = "label",
    sheet: str | None = None,
    delimiter: str | None = None,
    quoting: Quoting | None = None,
    classes: Sequence[str] | None = None,
    phrases: PathLike | None = None,
    vectors: PathLike | None = None,
    parser: PathLike | None = None,
    allow_unknown: bool = False,
    from_model: PathLike | None = None,
    settings: SentimentSettings | None = None,
    **keywords: Unpack[_RunKeywords],
) -> Model:
    """Train a recursive network to classify every phrase, and return the model.

    Args:
        train: Trees with a class at each node, or tables of text and label. A coarse label, such
            as 3|4, says that the class is one of several.
        output, settings: As in `train_rnng`.
        dev: Held-out data of the same kind. By default, a tenth of `train` is held out.
        column: A table's column of text.
        label: A table's column of labels.
        sheet: A workbook's sheet; by default the active or first one with the column.
        delimiter: A table's delimiter, such as "tab", "space" or ";"; by default the header's.
        quoting: "double", "backslash" (as from R) or "none"; by default whichever fits.
        classes: The labels, in order; by default those in `train`. A file with another scale of
            sentiment, such as stars or pos and neg, is read as these.
        phrases: A table of phrases and their labels, for whichever nodes have those words.
        vectors: A GloVe or word2vec text file.
        parser: The model that parses raw text; by default `output`, or else `from_model`, or else
            the bundled English or Chinese one. If `output` has no parser, it gets a copy.
        allow_unknown: Accept text that seems to be in a language that the parser does not know.
        from_model: A model whose sentiment part is fine-tuned to the classes of `train`. By
            default it is "en" for English raw text and "zh" for Chinese, unless `vectors` is
            given, or the settings name a composition, a number of hidden units or an encoder.
    """
    data = SentimentData(
        train=train,
        dev=dev,
        column=column,
        label=label,
        sheet=sheet,
        delimiter=delimiter,
        quoting=quoting,
        classes=classes,
        phrases=phrases,
        vectors=vectors,
        allow_unknown=allow_unknown,
    )

    def open_parser(request: Request, bundled: str) -> tuple[Parser, Callable[[], Path]]:
        has_parser = find_part(request.output, "parser") is not None
        lender = bundled if parser is None else parser
        if parser is None and from_model is not None and load(from_model).parts.find("parser"):
            lender = from_model
        parts = load(request.output if has_parser else lender, device=str(request.device)).parts
        if parser is not None and load(parser).fingerprint("parser") != parts.fingerprint("parser"):
            raise ConfigError(
                f"{output} has a parser of its own; leave --parser out, or change --output"
            )
        return parts.parser, partial(parts.folder, "parser")

    def open_bundled(request: Request, name: str) -> Origin | None:
        if find_part(BUNDLED / name, "sentiment") is None:
            return None
        return _open_origins(name, request)["sentiment"]

    def plan(request: Request) -> list[Job]:
        openers = partial(open_parser, request), partial(open_bundled, request)
        return plan_sentiment(data, *openers, request)

    return _train(["sentiment"], plan, output, from_model, settings, **keywords)


@shows_keywords(_train)
def train_merge(
    train: Treebank,
    *,
    dev: Treebank,
    output: PathLike,
    vectors: PathLike | None = None,
    from_model: PathLike | None = None,
    settings: StructureSettings | None = None,
    **keywords: Unpack[_RunKeywords],
) -> Model:
    """Train a recursive network to parse by joining adjacent phrases, and return the model.

    `vectors` is a GloVe or word2vec text file. The other arguments are those of `train_rnng`.
    """
    plan = partial(plan_structure, train, dev, vectors)
    return _train(["merge"], plan, output, from_model, settings, **keywords)


@shows_keywords(_train)
def train_cvg(
    train: Treebank,
    *,
    dev: Treebank,
    output: PathLike,
    vectors: PathLike | None = None,
    from_model: PathLike | None = None,
    settings: StructureSettings | None = None,
    **keywords: Unpack[_RunKeywords],
) -> Model:
    """Train a PCFG and a network that reranks its trees. Otherwise it is like `train_merge`."""
    plan = partial(plan_structure, train, dev, vectors)
    return _train(["cvg"], plan, output, from_model, settings, **keywords)


def _open_origins(model: PathLike, request: Request) -> dict[str, Origin]:
    opened, output = load(model), request.output
    name = model if isinstance(model, str) else opened.name
    if name.startswith(PLAIN_PREFIX):
        raise ConfigError(
            f"{name} is a language model with no trees, and cannot be fine-tuned here\n"
            f"hint: `treewise train lm --backbone {name}` trains a generator that reads through it"
        )
    # A stopped run needs the part that it started from, so the run must not write over that.
    if opened.path.resolve() in [own.resolve() for own in (output, *kept_models(output))]:
        raise ConfigError(f"training in {output} would write over {name}; choose another --output")
    found, origins = opened.parts, {}
    for part in request.parts:
        if found.find(part) is None:
            raise ConfigError(
                f"{name} has no {part} part to fine-tune; it has {', '.join(found.folders())}\n"
                f"hint: leave --from out, or name a model that has a {part} part"
            )
        # If the part that a stopped run started from is gone, the run's own part has its shape.
        is_replaced = _was_replaced(opened, name, part, request)
        home = load(output).parts if is_replaced else found
        network, stored = home.network(part), home.stored(part)
        origins[part] = Origin(
            model=name, part=part, network=network, stored=stored, is_stand_in=is_replaced
        )
    return origins


def _was_replaced(model: Model, name: str, part: str, request: Request) -> bool:
    """Return whether a resumed run started from a bundled part that a release has since changed."""
    own = find_part(request.output, part)
    if own is None or model.path.parent != BUNDLED or not request.checkpoint(part):
        return False
    first = read_card(own).get("started_from", {})
    return bool(first.get("model") == name and first["fingerprint"] != model.fingerprint(part))


def _plan_rnng(
    train: Treebank, dev: Treebank, text: Paths | None, teacher: PathLike | None, request: Request
) -> list[Job]:
    if teacher is None:
        return plan_rnng(train, dev, text, None, request)
    if text is None:
        raise ConfigError("a teacher has nothing to label; add --raw-text, or leave --teacher out")
    opened = load(teacher, device=str(request.device))
    name = teacher if isinstance(teacher, str) else opened.name
    if name.startswith(PLAIN_PREFIX) or opened.parts.find("parser") is None:
        raise ConfigError(f"the teacher {name} has no parser; name a model that has one")
    replaced = (request.output, *kept_models(request.output))
    if "parser" in request.parts and opened.path.resolve() in map(Path.resolve, replaced):
        raise ConfigError(f"training would write over the teacher {name}; choose another --output")
    network, stored = opened.parts.network("parser"), opened.parts.stored("parser")
    origin = Origin(model=name, part="parser", network=network, stored=stored)
    return plan_rnng(train, dev, text, origin, request)
