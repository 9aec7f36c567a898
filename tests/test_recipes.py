"""The rules by which the recipes edit and label their training trees."""

from importlib import import_module
from pathlib import Path

import pytest

import treewise
from recipes.harmonise import harmonise, mend
from recipes.retag import retag
from recipes.variants import everyday, retyped, short_sentences
from treewise import Tree
from treewise.parts import BUNDLED
from treewise.store.parts import load_part, save_part

_SPEECH = "(NP (PRP I)) (VP (VBD ran))"
_SAID = "(S (`` \") {} (, ,) ('' \") (NP (PRP she)) (VP (VBD said)))"


def test_quoted_speech_is_a_clause():
    loose, enclosed = (Tree.from_string(_SAID.format(x)) for x in (_SPEECH, f"(S {_SPEECH})"))
    assert harmonise(loose) == harmonise(enclosed) == enclosed


def test_a_sentence_that_is_all_quoted_gets_no_second_clause():
    tree = Tree.from_string(f"(S (`` \") {_SPEECH} (. .) ('' \"))")
    assert harmonise(tree) == tree


@pytest.mark.parametrize(
    ("slip", "mended"),
    [
        ("(VP (VP (MD may) (VB see)) (NP (PRP it)))", "(VP (MD may) (VP (VB see) (NP (PRP it))))"),
        ("(NP (DT a) (NP (ADJP (JJ new)) (NN case)))", "(NP (DT a) (JJ new) (NN case))"),
        ("(PP (PP (IN of)) (NP (NNP Rome)))", "(PP (IN of) (NP (NNP Rome)))"),
        ("(PP (TO to) (VP (VB go)))", "(S (VP (TO to) (VP (VB go))))"),
        (f"(SBAR {_SPEECH})", f"(SBAR (S {_SPEECH}))"),
        ("(VP (VP (VB go)) (CC and) (VP (VB see)))",) * 2,
    ],
)
def test_slips_of_bracketing_are_mended(slip, mended):
    assert mend(Tree.from_string(slip)) == Tree.from_string(mended)


def test_a_tree_whose_verb_is_tagged_as_a_name_is_dropped():
    assert mend(Tree.from_string("(S (VP (NNP Hope) (ADVP (RB so))))")) is None


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("(S (VP (VB Stop)) (. lol))", "(S (VP (VB Stop)) (INTJ (UH lol)))"),
        ("(S (ADVP (NNP Wow)) (VP (VB look)))", "(S (INTJ (UH Wow)) (VP (VB look)))"),
        ("(ADJP (NNP Sorry) (PP (IN for) (NN it)))", "(ADJP (JJ Sorry) (PP (IN for) (NN it)))"),
        ("(NP ('' “) (NN art) (`` ”))", "(NP (`` “) (NN art) ('' ”))"),
        ("(VP (VB go) (PRT (IN on)))", "(VP (VB go) (PRT (RP on)))"),
        ("(VP (VBZ is) (NP (UH yes)))", None),
        ("(VP (VB wow) (NP (PRP me)))", None),
        ("(NP (DT the) (NN wow) (NN factor))", None),
        ("(NP (NNP Akron) (, ,) (NNP OH))", None),
        ("(ADJP (NNP Paris) (HYPH -) (VBN based))", None),
    ],
)
def test_informal_words_are_retagged(given, expected):
    once = retag(Tree.from_string(given))
    assert once == Tree.from_string(expected or given)
    assert retag(once) == once  # a resumed run retags its files again


def test_clauses_are_recast_as_everyday_sentences():
    clause = "(S (NP (DT The) (NN crew)) (VP (VBD hoisted) (NP (DT a) (NN sail))))"
    made = everyday([*map(Tree.from_string, [clause, "(VP (VB hoist) (NP (DT the) (NN flag)))"])])
    did = "(NP (DT the) (NN crew)) (VP (VB hoist)"
    assert {kind: str(made[kind][0]) for kind in ("command", "title", "yes or no", "wh")} == {
        "command": "(S (VP (VB Hoist) (NP (DT the) (NN flag))) (. .))",
        "title": "(S (NP (NN Crew)) (VP (VBZ Hoists) (NP (NN Sail))))",
        "yes or no": f"(SQ (VBD Did) {did} (NP (DT a) (NN sail))) (. ?))",
        "wh": f"(SBARQ (WHNP (WP What)) (SQ (VBD did) {did})) (. ?))",
    }


@pytest.mark.parametrize(
    ("auxiliary", "verb", "expected"),
    [
        ("MD will", "VB hoist", "Crew to hoist at dawn"),
        ("VBD was", "VBN paid", "Crew paid at dawn"),
    ],
)
def test_a_headline_may_lack_a_finite_verb(auxiliary, verb, expected):
    predicate = f"(VP ({auxiliary}) (VP ({verb}) (PP (IN at) (NP (NN dawn)))))"
    made = everyday([Tree.from_string(f"(S (NP (DT The) (NN crew)) {predicate})")])
    assert made["verbless headline"][0].leaves() == expected.split()


def test_only_an_intransitive_clause_gives_a_short_sentence():
    subject = "(NP (NP (DT the) (NNS bells)) (PP (IN of) (NP (NNP Rome))))"
    clause = f"(S {subject} (VP (VBD rang) (ADVP (RB loudly))))"
    tree = Tree.from_string(f"(S (NP (PRP I)) (VP (VBD heard) (SBAR (IN that) {clause})) (. .))")
    expected = "(S (NP (DT The) (NNS bells)) (VP (VBD rang)) (. .))"
    assert short_sentences([tree, tree]) == [Tree.from_string(expected)]


def test_a_tree_is_retyped_as_in_chat():
    tree = Tree.from_string("(S (NP (PRP I)) (VP (VBP do) (RB n’t)) (. .))")
    assert [own.leaves() for own in retyped([tree, tree])] == [
        ["I", "do", "n’t"],
        ["i", "do", "nt"],
    ]


@pytest.fixture
def bundle(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "recipes")
    return import_module("bundle")


def test_a_temperature_keeps_the_tree_and_lowers_its_confidence(bundle, tmp_path):
    save_part(tmp_path, "parser", bundle.with_temperature(load_part(BUNDLED / "zh/parser"), 2))
    text = "我们 明天 去 北京 。"
    (before,), (after,) = (
        treewise.load(own).parse(text, input="tokens", confidence=True) for own in ("zh", tmp_path)
    )
    assert before.tree == after.tree
    assert sum(b.probability for b in after.brackets) < sum(b.probability for b in before.brackets)


def test_a_parser_that_is_always_wrong_gets_a_higher_temperature(bundle):
    model = treewise.load("zh")
    right = model.parse("我们 明天 去 北京 。", input="tokens")[0].tree
    wrong = Tree("X", [Tree("X", word) for word in right.leaves()])
    found = [bundle.fit_temperature(model.parts.parser(), [tree] * 4) for tree in (right, wrong)]
    assert found[0] < found[1]
