"""Both transition systems, with no network."""

import numpy as np
import pytest
from hypothesis import given, settings

from tests.support import trees
from treewise import ConfigError, Tree, action_names
from treewise.rnng.graph import build_graph
from treewise.transitions.rules import REDUCE, State
from treewise.transitions.systems import SYSTEMS
from treewise.trees.counts import left_corner_counts

by_system = pytest.mark.parametrize("name", SYSTEMS)
RAINS = Tree.from_string("(S (NP (DT the) (NN sky)) (VP (VBZ rains)))")


def test_the_in_order_actions_are_those_of_the_paper(run, tmp_path):
    expected = "GEN(the) NT(NP) GEN(sky) REDUCE NT(S) GEN(rains) NT(VP) REDUCE REDUCE"
    assert action_names(RAINS, generative=True, transitions="in-order") == expected.split()
    (tmp_path / "a.mrg").write_text(str(RAINS))
    command = ("trees", "actions", tmp_path / "a.mrg", "--generative")
    assert run(*command, "--transitions", "in-order").out.strip() == expected
    assert run(*command).out.startswith("NT(S) NT(NP) GEN(the)")
    assert action_names(Tree("TOP", RAINS.children), transitions="in-order")[0] == "NT(TOP)"
    with pytest.raises(ConfigError, match="in-order, top-down"):
        action_names(RAINS, transitions="bottom-up")


@by_system
@settings(max_examples=60)
@given(tree=trees(max_leaves=10))
def test_the_oracle_is_legal_and_builds_the_tree_again(name, tree):
    system, words = SYSTEMS[name]("XY", 100, 100), tree.leaves()
    actions = system.encode(tree)
    assert system.decode(actions, words, tree.tags()) == tree
    rows = build_graph(system, [actions], len(words)).states
    state = State(*(rows[field] for field in State._fields))
    assert system.legal(state, rows["word"] < len(words))[np.arange(len(rows)), actions].all()

    def by_last_word(marks):
        return np.bincount(rows["word"], marks)[1:].tolist()

    assert by_last_word(system.marks_left_corner(state)) == left_corner_counts(tree)
    closes = state.action == REDUCE
    spans = zip(state.item_start[closes].tolist(), rows["word"][closes].tolist(), strict=True)
    assert list(spans) == [(start, end) for _, start, end in tree.spans()]


@by_system
@settings(max_examples=60)
@given(tree=trees(max_leaves=6))
def test_a_tree_is_refused_exactly_when_one_of_its_actions_is_illegal(name, tree):
    system = SYSTEMS[name]("XY", 3, 1)
    actions = system.encode_without_limits(tree)
    rows = build_graph(system, [actions], len(tree.leaves())).states
    legal = system.legal(State(*(rows[field] for field in State._fields)), None)
    assert legal[np.arange(len(rows)), actions].all() == (system.encode(tree) is not None)


def test_left_corners_are_counted_where_first_children_end():
    assert left_corner_counts(RAINS) == [1, 1, 1]
    assert left_corner_counts(Tree("TOP", RAINS.children)) == [1, 0, 1]
    assert left_corner_counts(Tree.from_string("(S (S (NP (N a)) (V b)) (V c))")) == [2, 1, 0]


def test_a_partial_tree_shows_a_label_before_its_first_child():
    system = SYSTEMS["in-order"](["NP", "S", "VP"], 100, 6)
    assert system.show_partial(system.encode(RAINS)[:6], ["(", "sky", "rains"]) == (
        "(TOP (S (NP -LRB- sky) rains"
    )


@by_system
def test_a_very_deep_tree_needs_no_recursion(name):
    tree = Tree("N", "a")
    for _ in range(3000):
        tree = Tree("X", [tree, Tree("N", "b")])
    system = SYSTEMS[name]("X", 5000, 6)
    assert system.decode(system.encode(tree), tree.leaves(), tree.tags()) == tree
