"""Tgrep patterns, against the definitions of their links."""

import pickle
import sys
from collections import namedtuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import trees
from treewise import ConfigError, Tree, TreewiseError
from treewise.corpus.patterns import TreePattern, split_named

pytest.importorskip("nltk")

Node = namedtuple("Node", "name path start end sisters tree")
SENTENCE = Tree.from_string(
    "(S (NP (PRP$ Her) (NN dog) (-LRB- -LRB-) (CD 3.5) (-RRB- -RRB-)) (, ,)"
    " (VP (VBD saw) (NP (NP (DT the) (NN dog)) (PP (IN of) (NP (NNP Al) (POS 's))))) (. .))"
)


def nodes_of(tree, path=(), start=0, sisters=1):
    """Yield every node in pre-order. A word is the only child of its tag."""
    yield Node(tree.label, path, start, start + len(tree.leaves()), sisters, tree)
    if tree.word is not None:
        yield Node(tree.word, (*path, 0), start, start + 1, 1, tree)
    for k, child in enumerate(tree.children):
        yield from nodes_of(child, (*path, k), start, len(tree.children))
        start += len(child.leaves())


def above(a, b):
    return len(a.path) < len(b.path) and b.path[: len(a.path)] == a.path


def parent(a, b):
    return above(a, b) and len(b.path) == len(a.path) + 1


def sister(a, b):
    return a.path != b.path and len(a.path) == len(b.path) and a.path[:-1] == b.path[:-1]


LINKS = {
    ("<", ">"): lambda a, b: parent(a, b),
    ("<<", ">>"): lambda a, b: above(a, b),
    ("<,", ">,"): lambda a, b: parent(a, b) and a.start == b.start,
    ("<-", ">-"): lambda a, b: parent(a, b) and a.end == b.end,
    ("<2", ">2"): lambda a, b: parent(a, b) and b.path[-1] == 1,
    ("<-2", ">-2"): lambda a, b: parent(a, b) and b.path[-1] == b.sisters - 2,
    ("<:", ">:"): lambda a, b: parent(a, b) and b.sisters == 1,
    ("<<,", ">>,"): lambda a, b: above(a, b) and a.start == b.start,
    ("<<'", ">>'"): lambda a, b: above(a, b) and a.end == b.end,
    ("<<:", ">>:"): lambda a, b: above(a, b) and (a.start, a.end) == (b.start, b.end),
    (".", ","): lambda a, b: a.end == b.start,
    ("..", ",,"): lambda a, b: a.end <= b.start,
    ("$", "$"): lambda a, b: sister(a, b),
    ("$.", "$,"): lambda a, b: sister(a, b) and a.end == b.start,
    ("$..", "$,,"): lambda a, b: sister(a, b) and a.end <= b.start,
}
NAMES = st.sampled_from(["X", "Y", "a", "b", "*"])


def found(pattern, tree=SENTENCE):
    return [" ".join(node.leaves()) for node, _ in TreePattern(pattern).find(tree)]


@pytest.mark.parametrize("links", LINKS, ids=lambda links: links[0])
@settings(max_examples=20)
@given(tree=trees(words=("a", "b")), first=NAMES, second=NAMES, negated=st.booleans())
def test_each_link_follows_its_definition(links, tree, first, second, negated):
    nodes = list(nodes_of(tree))
    others = [b for b in nodes if second in (b.name, "*")]
    for link, order in zip(links, (1, -1), strict=True):
        expected = {}  # a word and its tag are one match
        for a in nodes:
            linked = any(LINKS[links](*(a, b)[::order]) for b in others)
            if first in (a.name, "*") and linked != negated:
                expected[id(a.tree), a.start] = a.tree, a.start
        pattern = TreePattern(f"{first} {'!' * negated}{link} {second}")
        assert list(pattern.find(tree)) == list(expected.values())
        assert pattern.matches(tree) == bool(expected)


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("NP < DT", ["the dog"]),
        ("DT|IN", ["the", "of"]),
        ("DT=n|IN", ["the", "of"]),
        ("NP [< DT | < POS | < VB]", ["the dog", "Al 's"]),
        ("NP < (PP < (IN < of))", ["the dog of Al 's"]),
        ("NP\n\t< DT", ["the dog"]),
        ("the . dog", ["the"]),
        ("/^VB/", ["saw"]),
        ('"PRP$"', ["Her"]),
        ('i@"her"', ["Her"]),
        (r"i@/^\W+$/", [",", "."]),
        ('CD < "3.5"', ["3.5"]),
        ('POS < "\'s"', ["'s"]),
        ('"("', ["-LRB-"]),
        ("-RRB-", ["-RRB-"]),
        ("DT; IN", ["the", "of"]),
        ("@ N /^NN/; NP < @N !< DT|CD", ["Al 's"]),
        ("NP=n << (NNP !>> (PP >> =n))", ["Al 's"]),
        ("@ N /^NP/; @N=n < (PP $ (/^N/=m >, =n < (DT > =m)))", ["the dog of Al 's"]),
    ],
)
def test_what_a_pattern_finds(pattern, words):
    assert found(pattern) == words


def test_a_node_is_not_taken_for_an_equal_one():
    assert len(found("X >>, S", Tree.from_string("(S (X (T a)) (X (T a)))"))) == 1


@pytest.mark.parametrize(
    ("pattern", "place", "cause"),
    [
        ("", 1, "cannot be read"),
        ("NP <", 4, "cannot be read"),
        ("NP DT", 4, "cannot be read"),
        ("NP < (DT", 6, "never closed"),
        ("NP < DT)", 8, "closes nothing"),
        ("NP [< DT)", 9, "closes nothing"),
        ('NN < "dog', 6, "never closed"),
        ("/^NP", 1, "never closed"),
        ("NP < /(/", 6, "not a regular expression"),
        ("NP <<< DT", 4, "not a link"),
        ("NP <0 DT", 4, "not a link"),
        ("CD < 3.5", 7, "not a link"),
        ("POS < 's", 7, "no meaning"),
        ("PRP$ . NN", 4, "would not be read as part"),
        ("NP <-LRB-", 4, "where the link"),
        ("NP*", 1, "cannot stand bare"),
        ("NN < “dog”", 6, "cannot stand bare"),
        ("@NP < DT", 1, "not yet defined"),
        ("i@the", 2, '(?s:.*)i@"the"'),
        ("@ A NP < @A; @A", 10, "not yet defined"),
        ("@ A NP; @ A VP; @A", 9, "defined twice"),
        ("NP=2", 3, "no meaning"),
        ("S < NP=n < (VP , =n)", 18, "only in the links"),
        ("NP=n|VP < (DT > =n)", 17, "only in the links"),
        ("NP=n; VP < =n", 12, "only in the links"),
        ("NP=n < (PP=n < IN)", 11, "given twice"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_place(pattern, place, cause):
    with pytest.raises(ConfigError, match=f"at character {place}: .*{cause}") as error:
        TreePattern(pattern)
    assert f"\n  {pattern}\n  {' ' * (place - 1)}^" in str(error.value)


def test_the_caret_allows_for_wide_characters_and_controls():
    with pytest.raises(ConfigError) as error:
        TreePattern("雨\x1b < (")
    assert str(error.value).endswith("\n  雨\\x1b < (\n" + " " * 11 + "^")


_PIECES = "NP DT dog * __ ( ) [ ] ! & | ; : = =n < > << $. .. , <2 <- ' \" / \\ @ @A".split()  # noqa: SIM905
_PIECES += ["@ A ", "/N/", '"NN"', "i@/n/", "NP=n", *"        "]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(_PIECES), max_size=7).map("".join))
def test_any_text_is_matched_or_refused(text):
    try:
        pattern = TreePattern(text)
    except ConfigError:
        return
    assert pattern.matches(SENTENCE) == bool(list(pattern.find(SENTENCE)))


def test_a_pattern_nested_too_deeply_is_refused():
    with pytest.raises(ConfigError, match="too deeply nested"):
        TreePattern("NP < (" * 500 + "DT" + ")" * 500)


def test_a_pattern_pickles():
    copy = pickle.loads(pickle.dumps(TreePattern("NP < DT")))
    assert (copy.text, copy.matches(SENTENCE)) == ("NP < DT", True)


def test_the_extra_is_named_where_nltk_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "nltk.tgrep", None)
    with pytest.raises(TreewiseError, match=r"treewise\[nltk\]"):
        TreePattern("NP")


def test_named_patterns():
    assert split_named("--count", ["a=NP < DT", 'b = "x=y"']) == {"a": "NP < DT", "b": ' "x=y"'}
    for arguments, cause in ((["NP < DT"], "write NAME=PATTERN"), (["a=S", "a=NP"], "twice")):
        with pytest.raises(ConfigError, match=cause):
            split_named("--count", arguments)
