"""The rules by which the recipes edit and label their training trees."""

import shutil
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import treewise
from recipes.calibrate import apply_temperature, fit_temperature
from recipes.harmonise import harmonise, mend
from recipes.variants import everyday, retyped, short_sentences
from treewise import Tree
from treewise.parts import BUNDLED
from treewise.recursive.indexed import IndexedTree
from treewise.text.conventions import Conventions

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
def teachers(monkeypatch):
    pytest.importorskip("transformers")
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "recipes")
    return import_module("sentiment_teachers")


def forest_of(*texts):
    forests = import_module("sentiment_forest")
    return forests.Forest.of([forests.to_nodes(Tree.from_string(t), Conventions()) for t in texts])


def test_a_word_marks_only_the_phrases_that_hold_it(teachers):
    forest = forest_of("(S (NN Rain) (NP (DT NO) (NN fun)))", "(S (NN Rain) (VBD fell))")
    marked = forest.phrases(np.flatnonzero(forest.holds({"no"})))
    assert marked == [["NO"], ["NO", "fun"], ["Rain", "NO", "fun"]]


def test_an_emoji_has_its_own_label_in_any_sentence(teachers):
    forest = replace(forest_of("(S (NN Rain) (SYM 👍))"), labels=np.full((3, 5), 51, np.uint8))
    labels = teachers.label_emoji(forest, {"👍": np.array([0, 0, 0, 0.8, 0.2])}).labels
    assert labels.tolist() == [[51] * 5, [0, 0, 0, 204, 51], [51] * 5]


def test_the_large_part_learns_the_treebank_and_negations_without_emoji(teachers, tmp_path):
    forest_of("(S (NN Rain) (VBD fell))").save(tmp_path / "treebank.npz")
    others = "(S (DT No) (NN fun))", "(S (NN Fun) (. !))", "(S (DT No) (SYM 👍))", "(S (DT No))"
    forest_of(*others).save(tmp_path / "variants-00.npz")
    lessons = import_module("sentiment_students").Lessons(tmp_path)
    lessons.keep_for_large()
    kept = lessons.forest.phrases(lessons.forest.roots[lessons.trees])
    assert kept == [["Rain", "fell"], ["No", "fun"]]


def test_labels_of_a_forest_are_those_of_each_phrase_by_itself(teachers):
    def odds(words):
        return len("".join(words)) % 5 - 2.0

    both = teachers.Teachers.__new__(teachers.Teachers)
    both._large = first = treewise.load().parts.classifier()
    both._two_class = SimpleNamespace(read=lambda phrases: (np.array([*map(odds, phrases)]), None))
    no_fun = "(NP (DT no) (NN fun))"
    texts = f"(S (NN Rain) {no_fun})", f"(S {no_fun} {'(NN x) ' * 16})", "(S (NN Rain) (VBD fell))"

    expected = []
    for text in texts:
        tree = IndexedTree.binarized(Tree.from_string(text))
        (classes,) = first.probabilities([first.encoder.encode(tree)])
        for own, (start, end) in zip(classes + 1e-6, tree.spans, strict=True):
            words = tree.words[start:end]
            share = 0.5 if words == tree.words and len(words) <= 16 else 0
            share = 1 if "no" in words and 1 < len(words) <= 10 else share
            expected += [*teachers.shift_sides(own[None], odds(words), share)]
    found = both.label(forest_of(*texts)).labels
    np.testing.assert_allclose(found, 255 * np.array(expected), atol=0.51)


def test_a_second_teacher_moves_the_sides_and_leaves_the_neutral_class(teachers):
    classes = np.array([[0.15, 0.45, 0.2, 0.15, 0.05]] * 3)
    shifted = teachers.shift_sides(classes, np.full(3, np.log(3)), np.array([0, 0.5, 1]))
    expected = [classes[0], [0.1, 0.3, 0.2, 0.3, 0.1], [0.05, 0.15, 0.2, 0.45, 0.15]]
    np.testing.assert_allclose(shifted, expected)


def test_a_temperature_keeps_the_tree_and_lowers_its_confidence(tmp_path):
    shutil.copytree(BUNDLED / "zh" / "parser", tmp_path / "parser")
    apply_temperature(tmp_path / "parser", 2)
    text = "我们 明天 去 北京 。"
    (before,), (after,) = (
        treewise.load(own).parse(text, input="tokens", confidence=True) for own in ("zh", tmp_path)
    )
    assert before.tree == after.tree
    assert sum(b.probability for b in after.brackets) < sum(b.probability for b in before.brackets)


def test_a_parser_that_is_always_wrong_gets_a_higher_temperature():
    model = treewise.load("zh")
    right = model.parse("我们 明天 去 北京 。", input="tokens")[0].tree
    wrong = Tree("X", [Tree("X", word) for word in right.leaves()])
    found = [fit_temperature(model.parts.parser(), [tree] * 4) for tree in (right, wrong)]
    assert found[0] < found[1]
