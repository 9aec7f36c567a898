"""Help leads with an example that is a valid command line, and then with the common options."""

import re
import shlex

import pytest

from tools.command_reference import commands
from tools.markdown_text import read_docstring
from treewise.cli import app

COMMANDS = dict(commands())
RUNNABLE = [name for name, command in COMMANDS.items() if command.default_command]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_examples_that_parse(name):
    block = re.match(
        r"(?s)```shell\n(.+?)\n```", read_docstring(COMMANDS[name].help).long_description
    )
    assert block, "put a ```shell block of examples under the summary"
    for example in block[1].splitlines():
        assert f"{example} ".startswith(f"{name} ")
        assert len(example) <= 78, "it would be wrapped in a terminal of 80 columns"
        function, _, _ = app.parse_args(shlex.split(example)[1:], exit_on_error=False)
        assert function in [COMMANDS[own].default_command for own in RUNNABLE]


@pytest.mark.parametrize("name", RUNNABLE)
def test_every_option_is_described(name):
    arguments = COMMANDS[name].assemble_argument_collection(parse_docstring=True)
    assert [own.name for own in arguments if own.show and not own.parameter.help] == []


@pytest.mark.parametrize(
    ("command", "order"),
    [
        ("", ["treewise parse --text", "Main commands", "Other commands"]),
        ("parse", ["treewise parse --text", "Common options", "Beam search", "--threads"]),
        ("surprisal", ["treewise surprisal --text", "Common options", "Tables", "--particles"]),
        ("train rnng", ["treewise train rnng train/", "Common options", "--epochs", "--device"]),
    ],
)
def test_help_gives_the_example_and_then_what_is_common(command, order, run):
    status, out, _ = run(*command.split(), "--help")
    assert (status, sorted(order, key=out.index)) == (0, order)
