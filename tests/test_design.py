"""Rules of the layout that the import contracts cannot state."""

import ast
from collections import Counter
from pathlib import Path
from typing import get_args

import treewise
from treewise.core.options import EmbeddingPart, ParseMethod, Transitions
from treewise.parsing.methods import METHODS
from treewise.parts import PARTS
from treewise.transitions.systems import SYSTEMS


def test_no_class_name_is_used_twice():
    files = Path(treewise.__file__).parent.rglob("*.py")
    nodes = (node for file in files for node in ast.parse(file.read_bytes()).body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_the_choices_that_help_shows_are_those_of_the_tables():
    assert get_args(ParseMethod) == tuple(METHODS)
    assert get_args(Transitions) == tuple(SYSTEMS)
    assert {*get_args(EmbeddingPart), *(method.part for method in METHODS.values())} == set(PARTS)
