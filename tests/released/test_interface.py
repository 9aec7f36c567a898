"""The names, arguments and flags that the manual shows must keep working.

A line of interface.txt is a Python name or a command, a colon, and its members, arguments or flags.
Add what the manual gains. Remove a word only with an upgrade step in CHANGELOG.md.
"""

import inspect
from operator import attrgetter
from pathlib import Path

import pytest

import treewise
from treewise.cli import app

LINES = Path(__file__).with_name("interface.txt").read_text("utf-8").splitlines()
PINNED = {name: words.split() for name, _, words in (line.partition(":") for line in LINES)}


def offered(name):
    """Return a command's flags, or a callable's arguments as `name=` and a class's members."""
    if name.startswith("treewise "):
        command = app
        for word in name.split()[1:]:
            command = command[word]
        arguments = command.assemble_argument_collection(default_parameter=app.default_parameter)
        return {flag for argument in arguments for flag in argument.names}
    value = attrgetter(name)(treewise)
    function = value.__init__ if inspect.isclass(value) else value
    return {*dir(value), *(f"{argument}=" for argument in inspect.signature(function).parameters)}


@pytest.mark.parametrize("name", PINNED)
def test_what_the_manual_shows_is_offered(name):
    lost = set(PINNED[name]) - offered(name)
    assert not lost, "put these back, or unpin them and give the upgrade step in CHANGELOG.md"


def test_every_public_name_is_pinned():
    assert set(treewise.__all__) <= PINNED.keys()
