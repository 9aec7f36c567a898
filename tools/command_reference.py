"""The reference of commands, from their help."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from cyclopts import App, Argument, Group

from tools.markdown_text import description, item, link, read_docstring
from treewise.cli import app
from treewise.cli.groups import shown_default

_SHARED_BY = 3
"""An option that this many commands have, with the same help, is described once."""


class Option(NamedTuple):
    name: str
    line: str
    group: Group


def commands(parent: App = app, name: str = "treewise") -> Iterator[tuple[str, App]]:
    """Yield every command and group of commands, with its full name."""
    yield name, parent
    for word in parent:
        if not word.startswith("-"):
            yield from commands(parent[word], f"{name} {word}")


def command_page() -> Iterator[str]:
    """Yield the page's paragraphs."""
    _, *named = commands()
    options = {name: list(_options(command)) for name, command in named}
    shared = _shared([option for own in options.values() for option in own])

    yield "# Commands"
    yield "This page has what `treewise --help` and `treewise COMMAND --help` print."
    yield description(read_docstring(app.help))
    yield "\n".join(
        f"- {link(f'`{name}`', name)}: {read_docstring(command.help).short_description}"
        for name, command in named
        if name.count(" ") == 1
    )
    for name, command in named:
        yield f"{'#' * (name.count(' ') + 1)} {name}"
        yield description(read_docstring(command.help))
        yield from _by_group([option for option in options[name] if option not in shared])
        if names := [f"`{option.name}`" for option in options[name] if option in shared]:
            yield f"{link('Shared options', 'Shared options')}: {', '.join(names)}."
    yield "## Shared options"
    yield from _by_group(sorted(shared, key=lambda option: option.group.sort_key))


def _options(command: App) -> Iterator[Option]:
    """Yield a command's arguments and options, in the order of its help."""
    if command.default_command is None:
        return
    arguments = command.assemble_argument_collection(
        default_parameter=app.default_parameter, parse_docstring=True
    )
    for group in sorted(arguments.groups, key=lambda group: group.sort_key):
        for argument in arguments.filter_by(group=group, show=True):
            yield Option(argument.name, _line(argument), group)


def _line(argument: Argument) -> str:
    text, default = argument.parameter.help or "", argument.field_info.default
    if choices := argument.get_choices():
        text += f" Choices: {', '.join(f'`{choice}`' for choice in choices)}."
    if argument.required:
        text += " Required."
    elif default is not argument.field_info.empty and (shown := shown_default(default)):
        text += f" Default: `{shown}`."
    takes_value = argument.name.startswith("-") and argument.resolved_hint is not bool
    kind = {int: "N", float: "X"}.get(argument.resolved_hint, "VALUE")
    return item(", ".join(argument.names) + f" {kind}" * takes_value, text)


def _shared(options: list[Option]) -> list[Option]:
    """Return the commonest form of each option that several commands have."""
    commonest: dict[str, Option] = {}
    for option, count in Counter(options).most_common():
        if count >= _SHARED_BY and option.name.startswith("-"):
            commonest.setdefault(option.name, option)
    return [option for option in dict.fromkeys(options) if option in commonest.values()]


def _by_group(options: list[Option]) -> Iterator[str]:
    for group in dict.fromkeys(option.group for option in options):
        yield f"**{group.name}**"
        yield "\n".join(option.line for option in options if option.group == group)
