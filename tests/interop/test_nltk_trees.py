import sys

import nltk
import pytest
from hypothesis import given

from tests.support import trees
from treewise import Tree, TreewiseError, draw, from_nltk, to_nltk


@given(trees(words=("a", "(", "f(x)", "猫")))
def test_nltk_reads_the_same_tree_and_gives_it_back(tree):
    converted = to_nltk(tree)
    assert converted == nltk.Tree.fromstring(str(tree))
    assert converted.pos() == list(zip(tree.leaves(), tree.tags(), strict=True))
    assert from_nltk(converted) == tree


def test_words_that_nltk_cannot_read_from_a_string_survive():
    tree = Tree("", [Tree("SYM", "\\"), Tree("CD", "1\u00a0000")])
    assert from_nltk(to_nltk(tree)) == tree


def test_depth_is_no_obstacle_but_a_cycle_is_refused():
    tree = Tree.from_string("(X " * 9_999 + "(N a)" + ")" * 9_999)
    assert from_nltk(to_nltk(tree)) == tree
    cycle = nltk.Tree("X", [])
    cycle.append(cycle)
    with pytest.raises(TreewiseError, match="levels deep"):
        from_nltk(cycle)


def test_chunks_subclasses_and_labels_that_are_not_strings():
    chunked = nltk.RegexpParser("NP: {<DT><NN>}").parse([("a", "DT"), ("cat", "NN"), ("(", "SYM")])
    assert str(from_nltk(chunked)) == "(S (NP (DT a) (NN cat)) (SYM -LRB-))"
    assert str(from_nltk(nltk.ParentedTree(3, [nltk.ParentedTree(2, ["ok"])]))) == "(3 (2 ok))"


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        (nltk.Tree.fromstring("(S (NP the dog) (V ran))"), "'the' under 'NP'"),
        (nltk.Tree("S", []), "no children"),
        (nltk.Tree("NNP", ["New York"]), "one word"),
        ("(S (N a))", "takes an nltk.Tree"),
    ],
)
def test_what_is_not_a_tagged_tree_is_refused(tree, message):
    with pytest.raises(TreewiseError, match=message):
        from_nltk(tree)


def test_a_parse_is_not_its_tree(stored):
    with pytest.raises(TreewiseError, match=r"pass its \.tree"):
        to_nltk(stored.parse("It slept.")[0])


def test_without_nltk_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "nltk", None)
    with pytest.raises(TreewiseError, match=r"treewise\[nltk\]"):
        to_nltk(Tree("N", "a"))


def test_drawing_nltks_tree_says_how_to_convert_it():
    with pytest.raises(TreewiseError, match="from_nltk"):
        draw(nltk.Tree.fromstring("(S (NN a))"))
