"""The groups in which help lists commands and options, with the common ones first."""

from typing import Any

from cyclopts import App, Group

ARGUMENTS = Group("Arguments", sort_key=0)
COMMON = Group("Common options", sort_key=1)
SETTINGS = Group("Training settings", sort_key=2)
TABLES = Group("Tables", sort_key=3)
REGRESSION = Group("Regression", sort_key=4)
SCORING = Group("Bracket scoring", sort_key=4)
RERANKING = Group("Reranking", sort_key=5)
PRETRAINED = Group("Pretrained models", sort_key=6)
ANALYSES = Group("Syntactic analyses", sort_key=7)
SEARCH = Group("Beam search", sort_key=8)
TREEBANKS = Group("Treebanks", sort_key=9)
FILES = Group("Files", sort_key=10)
MACHINE = Group("Model and machine", sort_key=11)


def command_group(name: str, help: str, **settings: Any) -> App:
    """Return a group of commands. An option that names no group of its own is a common one."""
    return App(name=name, help=help, group_arguments=ARGUMENTS, group_parameters=COMMON, **settings)


def list_commands(app: App, groups: dict[str, str]) -> None:
    """Have help list the commands under these titles, in this order."""
    for place, (title, names) in enumerate(groups.items()):
        group = Group(title, sort_key=place)
        for order, name in enumerate(names.split()):
            app[name].group, app[name].sort_key = group, order


def shown_default(value: object) -> str | None:
    """Return a default as help shows it, or None if it says only that the option is not given."""
    if value is None or value is False or value in ("", ()):
        return None
    return " ".join(value) if isinstance(value, tuple) else str(value)
