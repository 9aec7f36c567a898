"""treewise train rnng|parser|lm"""

from typing import Annotated

from cyclopts import App, Parameter

import treewise
from treewise.cli.shared import DEFAULT_MACHINE, Machine
from treewise.core.errors import ConfigError
from treewise.core.files import find_files
from treewise.training.settings import TrainSettings

app = App(name="train", help="Train a model on a treebank.")

_UNSET = TrainSettings()
_SUMMARIES = {
    "rnng": "Train a parser and a generator, and tune their reranking.",
    "parser": "Train the discriminative parser and its tagger.",
    "lm": "Train the generator, the language model of sentences with their trees.",
}


def _add_command(name: str) -> None:
    def command(
        *train: str,
        dev: Annotated[tuple[str, ...], Parameter(consume_multiple=True)],
        output: Annotated[str, Parameter(alias="-o")],
        resume: bool = False,
        config: str | None = None,
        encoding: str | None = None,
        quiet: bool = False,
        settings: Annotated[TrainSettings, Parameter(name="*", group="Settings")] = _UNSET,
        machine: Machine = DEFAULT_MACHINE,
    ) -> None:
        """{summary}

        Args:
            train: Files or folders of bracketed trees.
            dev: Held-out trees: the weights that score best on them are saved.
            output: The model folder. Its other parts are left alone.
            resume: Go on from the folder's checkpoints.
            config: A TOML file of settings, with optional tables named parser and lm.
            encoding: The treebank's encoding, if it is not UTF-8 and has no byte-order mark.
            quiet: Show no progress.
        """
        if not train or not dev:
            raise ConfigError(
                f"name the trees: treewise train {name} TRAIN --dev DEV --output MODEL"
            )
        find_files([*train, *dev])
        machine.prepare()
        getattr(treewise, f"train_{name}")(
            train,
            dev=dev,
            output=output,
            settings=settings,
            config=config,
            resume=resume,
            encoding=encoding,
            device=machine.device,
            quiet=quiet,
        )

    command.__doc__ = (command.__doc__ or "").format(summary=_SUMMARIES[name])
    app.command(command, name=name)


for _name in _SUMMARIES:
    _add_command(_name)
