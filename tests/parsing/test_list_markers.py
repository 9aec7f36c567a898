"""Numbers and bullets before a sentence."""

import pytest

import treewise
from treewise import Tree
from treewise.parsing.list_markers import find_markers

SENTENCE = "The cat sat on the mat."
MARKERS = {
    "1.": "(LST (LS 1) (. .))",
    "b)": "(LST (LS b) (-RRB- -RRB-))",
    "iv.": "(LST (LS iv) (. .))",
    "(2) a.": "(LST (-LRB- -LRB-) (LS 2) (-RRB- -RRB-)) (LST (LS a) (. .))",
    "b. *": "(LST (LS b) (. .)) (: *)",
    "•": "(: •)",
}


@pytest.fixture(scope="module")
def english():
    return treewise.load()


def with_lead(lead, tree):
    return Tree.from_string(str(tree).replace(" ", f" {lead} ", 1))


@pytest.mark.parametrize(
    ("text", "markers"),
    [
        ("1 . add the flour", ["1 ."]),
        ("4. Possession of a diploma", ["4."]),
        ("2.1 . Methods", ["2.1 ."]),
        ("-LRB- 3a -RRB- Who left ?", ["( 3a )"]),
        ('- " Go away "', ["-"]),
        ("1 . ( a ) is wrong", ["1 ."]),
        ("(1) a. ?? Who left", ["(1)", "a.", "??"]),
        ("( 14 ) a . the old man", ["( 14 )", "a ."]),
        ("[ 1 ] John left", ["[ 1 ]"]),
        ("① 张三 来 了", ["①"]),
        ("（ 1 ） 中 的 主语", []),
        ("1 ) and 2 ) are wrong", []),
        ("( 3 ) , Chomsky argues , is odd", []),
        ("e. e. cummings wrote it", []),
        ("( 1 ) is ungrammatical", []),
        ("( 555 ) 123 - 4567 is my number", []),
        ("e . coli grows fast", []),
        ("A. Lincoln was tall", []),
        ("2020 . What a year", []),
        ("- 5 degrees", []),
        ("3 cats sat", []),
        ("1 .", []),
        ("* * *", []),
    ],
)
def test_only_a_number_or_bullet_before_a_sentence_is_a_marker(text, markers):
    assert find_markers(text.split()) == [marker.split() for marker in markers]


@pytest.mark.parametrize(
    "options", [{}, {"method": "beam"}, {"nbest": 3}, {"function_tags": True}], ids=str
)
def test_a_marker_changes_nothing_else_in_a_parse(english, options):
    texts = [SENTENCE, *(f"{marker} {SENTENCE}" for marker in MARKERS)]
    bare, *marked = english.parse(texts, **options)
    for lead, parse in zip(MARKERS.values(), marked, strict=True):
        assert [own.tree for own in parse.nbest] == [with_lead(lead, c.tree) for c in bare.nbest]
        assert len(parse.tokens) == len(parse.tree.leaves())


def test_brackets_keep_their_text_and_confidence(english):
    bare, marked = english.parse([SENTENCE, f"(2) {SENTENCE}"], confidence=True, root=True)
    root, clause, number, *others = marked.brackets
    assert root.text == clause.text == marked.text
    assert (number.label, number.text, number.probability) == ("LST", "(2)", 1)
    assert [(b.label, b.start - 3, b.text, b.probability) for b in others] == [
        (b.label, b.start, b.text, b.probability) for b in bare.brackets[2:]
    ]


def test_an_item_of_one_word_keeps_it(english):
    words = ["Stir", "Serve", "Go", "Milk", "Yes"]
    parses = english.parse([f"1. {word}" for word in words], confidence=True)
    for word, parse in zip(words, parses, strict=True):
        assert parse.tree.leaves() == ["1", ".", word]
        assert [own.text for own in parse.brackets[:2]] == [parse.text, "1."]


def test_a_marker_keeps_the_users_tags(english):
    [parse] = english.parse(["1/CD ./: Dogs/NNS bark/VBP"], input="tagged")
    assert str(parse.tree) == "(S (LST (CD 1) (: .)) (NP (NNS Dogs)) (VP (VBP bark)))"


def test_chinese_markers_have_the_chinese_treebanks_tags():
    bare, marked = treewise.load("zh").parse(["张三喜欢李四。", "(2) 张三喜欢李四。"])
    assert marked.tree == with_lead("(LST (PU -LRB-) (CD 2) (PU -RRB-))", bare.tree)
