"""Rules of the layout that the import contracts cannot state."""

import ast
import inspect
from collections import Counter
from pathlib import Path
from typing import get_args

import treewise
from treewise.core.options import EmbeddingPart, ParseMethod, Transitions
from treewise.measures import MEASURES
from treewise.model import PlainModel, ScoringKeywords
from treewise.parsing.methods import METHODS
from treewise.parts import PARTS
from treewise.surprisal.scorer import Scoring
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


def test_only_its_own_file_uses_a_private_member_of_a_model():
    members = {*vars(treewise.load()), *dir(PlainModel)}
    private = {name for name in members if name.startswith("_") and not name.endswith("__")}
    root = Path(treewise.__file__).parent
    uses = [
        f"{file}:{node.lineno}"
        for file in {*root.rglob("*.py")} - {root / "model/trained.py"}
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Attribute) and node.attr in private
        if ast.unparse(node.value) != "self"
    ]
    assert (uses, "_language_model" in private) == ([], True)


def test_help_and_type_checkers_see_every_argument_of_scoring():
    names = {*inspect.signature(Scoring).parameters}
    assert names == {*ScoringKeywords.__annotations__}
    for function in (treewise.Model.surprisal, treewise.surprisal_table):
        assert names <= {*inspect.signature(function).parameters}
        assert "\n    tolerance: " in function.__doc__


def test_the_manual_defines_every_measure():
    manual = (Path(__file__).parents[1] / "docs/reference/measures.md").read_text("utf-8")
    assert [name for name in MEASURES if f"\n| `{name}` | " not in manual] == []
