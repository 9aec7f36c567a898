"""Opinions from given trees, with classes from a toy lexicon in place of a network."""

import random

import pytest

from treewise import Tree
from treewise.sentiment.opinion_patterns import find_claims
from treewise.sentiment.opinion_ranker import Judged, bundled_weights, readings
from treewise.sentiment.opinions import choose_opinions
from treewise.text.sentences import from_tree

GOOD = {"good", "clean", "love", "loved", "happy", "easy", "well", "recommended", "好", "喜欢"}
BAD = {"bad", "small", "broke", "problems", "complaint", "差"}
NOT = {"not", "n't", "no", "none", "不"}
FOOD, IT, ME = "(NP (DT the) (NN food))", "(NP (PRP it))", "(NP (PRP I))"
IS_GOOD = "(VP (VBZ is) (ADJP (JJ good)))"
CAME = "(VP (VBD came) (PP (IN by) (NP (NN train))))"
CHOSE = f"(VP (VBD chose) {FOOD})"


def polarity(nodes):
    words = {word.word for own in nodes for word in own.words()}
    sign = (bool(words & GOOD) - bool(words & BAD)) * (-1 if words & NOT else 1)
    return [0.8 if sign < 0 else 0.1, 0.8 if sign > 0 else 0.1]


def opinions(tree, weights=None):
    judged = [Judged(own, [*map(polarity, readings(own))]) for own in find_claims(tree)]
    polar = [own for own in judged if own.is_polar]
    return choose_opinions(from_tree(tree), polar, weights or bundled_weights())


CASES = {
    "predicate": (f"(S {FOOD} {IS_GOOD})", "food + good"),
    "function tags": (f"(S (NP-SBJ (NN food)) {IS_GOOD})", "food + good"),
    "fact": (f"(S {FOOD} (VP (VBD came) (NP (NN today))))", ""),
    "no named target": (f"(S {IT} {IS_GOOD})", ""),
    "verb": ("(S (NP (NN zip)) (VP (VBD broke) (, ,) (ADVP (RB sadly))))", "zip - broke"),
    "compound": ("(NP (RB very) (JJ good) (NN battery) (NN life))", "battery life + very good"),
    "of": (f"(S (NP (NP (NN size)) (PP (IN of) {FOOD})) {IS_GOOD})", "size of the food + good"),
    "clitic": (f"(S {FOOD} (VP (VBZ is) (RB n't) (ADJP (JJ good))))", "food - is n't good"),
    "negated modifier": ("(FRAG (RB not) (NP (DT a) (JJ good) (NN inn)))", "inn - not a good"),
    "negated subject": (
        f"(S (NP (NP (NN none)) (PP (IN of) {FOOD})) {IS_GOOD})",
        "food - none of the food is good",
    ),
    "negated higher verb": (
        f"(S {ME} (VP (VBP do) (RB not) (VP (VB think) (SBAR (S {FOOD} {IS_GOOD})))))",
        "food - not think the food is good",
    ),
    "negation stops at because": (
        f"(S {ME} (VP (VBD did) (RB not) (VP (VB go) (SBAR (IN because) (S {FOOD} {IS_GOOD})))))",
        "food + good",
    ),
    "negation spares a definite object": (
        "(VP (VB do) (RB not) (VP (VB buy) (NP (DT this) (JJ bad) (NN pan))))",
        "pan - bad",
    ),
    "two subjects": (
        f"(S (NP (NN bed) (CC and) (NN bath)) {IS_GOOD})",
        "bed + good | bath + good",
    ),
    "contrast": (
        f"(S {FOOD} (VP (VBD was) (RB not) (ADJP (JJ good) (CC but) (JJ clean))))",
        "food - not good | food + clean",
    ),
    "fragment parsed as a conjunct": (
        f"(S (NP (NP (JJ bad) (NN wine)) (CC but) {FOOD}) {IS_GOOD})",
        "wine - bad | food + good",
    ),
    "verbless": ("(NP (NP (NN food)) (: :) (ADJP (JJ bad)))", "food - bad"),
    "relative": (f"(NP {FOOD} (SBAR (WHNP (WDT which)) (S {IS_GOOD})))", "food + good"),
    "object": (f"(S {ME} (VP (VBP love) {FOOD}))", "food + love"),
    "named judge": (f"(S (NP (NN Jo)) (VP (VBD loved) {FOOD}))", "food + loved"),
    "passive": (f"(S {FOOD} (VP (VBZ is) (VP (VBN recommended))))", "food + recommended"),
    "happy with": (
        f"(S (NP (NN Jo)) (VP (VBZ is) (ADJP (JJ happy) (PP (IN with) {FOOD}))))",
        "food + happy",
    ),
    "problems with": (
        f"(NP (NP (DT no) (NNS problems)) (PP (IN with) {FOOD}))",
        "food + no problems",
    ),
    "judgement first": (
        f"(S (NP (PRP$ my) (NN complaint)) (VP (VBZ is) {FOOD}))",
        "food - my complaint",
    ),
    "the more exact target": (
        "(S (NP (NN camera)) (VP (VBZ takes) (NP (JJ good) (NNS pictures))))",
        "pictures + good",
    ),
    "said once": (
        "(S (NP (NN inn)) (VP (VBZ is) (NP (DT a) (JJ good) (NN place))))",
        "inn + a good place",
    ),
    "pronoun": (
        f"(S (S {ME} (VP (VBD had) {FOOD})) (CC and) (S {IT} {IS_GOOD}))",
        "food + good",
    ),
    "easy to": (
        f"(S {IT} (VP (VBZ is) (ADJP (JJ easy) (S (VP (TO to) (VP (VB use)))))))",
        "use + easy",
    ),
    "manner": (f"(S {IT} (VP (VBZ fits) (ADVP (RB well))))", "fits + fits well"),
    "only mentioned": (
        f"(S {ME} (VP (VBP am) (ADJP (JJ happy) (SBAR (S {ME} {CHOSE})))) (. .))",
        "food + I am happy I chose the food",
    ),
    "mentioned conjuncts": (
        "(NP (NP (NN love)) (PP (IN for) (NP (NN bed) (CC and) (NN bath))))",
        "bed + love for bed and bath | bath + love for bed and bath",
    ),
    "a mention stops at a contrast": (
        f"(S (S {ME} {CHOSE}) (CC but) (S {ME} (VP (VBP am) (ADJP (JJ happy)))))",
        "",
    ),
    "a mention gives way": (
        f"(S (S (NP (NN inn)) (VP (VBZ is) (ADVP (RB here)))) (CC and) (S {FOOD} {IS_GOOD}))",
        "food + good",
    ),
    "a time is no target": (f"(S {IT} (VP (VBD broke) (NP (DT that) (NN day))))", ""),
    "nor is the writer's family": (f"(S {ME} (VP (VBP love) (NP (PRP$ my) (NN wife))))", ""),
    "nor is a setting that is only mentioned": (
        f"(S {ME} (VP (VBP am) (ADJP (JJ happy) (SBAR (S {ME} {CAME})))))",
        "",
    ),
    "going is no feature": ("(S (VP (MD would) (VP (VB go) (ADVP (RB well)))))", ""),
    "a speaker may be judged": (
        "(S (NP (NN nurse)) (VP (VBD said) (NP (JJ bad) (NNS things))))",
        "nurse - said bad things",
    ),
    "a judge is no target": (f"(S (NP (PRP$ my) (NN son)) (VP (VBD loved) {IT}))", ""),
    "nor is a speaker": (f"(S (S {IT} {IS_GOOD}) (, ,) (NP (NN Jo)) (VP (VBD said)))", ""),
    "a condition lends no polarity": (
        f"(S (SBAR (IN if) (S {IT} {IS_GOOD})) {ME} {CHOSE})",
        "",
    ),
    "condition": (f"(SBAR (IN if) (S {FOOD} {IS_GOOD}))", ""),
    "wish": (f"(S {ME} (VP (VBP wish) (SBAR (S {FOOD} {IS_GOOD}))))", ""),
    "question": (f"(SQ (VBZ is) {FOOD} (ADJP (JJ good)))", ""),
    "Chinese predicate": ("(IP (NP (NN 菜)) (VP (ADVP (AD 不)) (VP (VA 好))))", "菜 - 不 好"),
    "Chinese modifier": ("(NP (CP (IP (VP (VA 差))) (DEC 的)) (NP (NN 书)))", "书 - 差 的"),
    "Chinese object": (
        "(IP (NP (PN 我)) (VP (VV 喜欢) (NP (DP (DT 这个)) (NP (NN 房间)))))",
        "房间 + 喜欢",
    ),
}


@pytest.mark.parametrize(("brackets", "expected"), CASES.values(), ids=CASES)
def test_each_pattern(brackets, expected):
    signs, found = {"positive": "+", "negative": "-"}, opinions(Tree.from_string(brackets))
    shown = (f"{own.target} {signs[own.opinion_sentiment]} {own.opinion}" for own in found)
    assert " | ".join(shown) == expected


def test_a_complement_has_no_antecedent():
    tried = "(VP (VBD tried) (S (VP (TO to) (VP (VB be) (ADJP (JJ good))))))"
    tree = Tree.from_string(f"(S (S {ME} (VP (VBD had) {FOOD})) (CC and) (S {ME} {tried}))")
    assert {own.relation for own in find_claims(tree)} == {"inner", "object", "mentioned"}


def test_a_mention_is_not_cut_at_as_though():
    clause = f"(SBAR (IN as) (IN though) (S {IT} (VP (VBD broke))))"
    claims = find_claims(Tree.from_string(f"(S (NP (NN inn)) (VP (VBD looked) {clause}))"))
    (mention,) = (own for own in claims if own.relation == "mentioned")
    assert [own.word for own in mention.said] == ["inn", "looked", "as", "though", "it", "broke"]


def test_a_targets_word_can_admit_a_claim_but_not_win_it_anothers_words():
    chose = f"(S {ME} (VP (VBD chose) {FOOD} (PP (IN at) (NP (NN inn)))))"
    tree = Tree.from_string(f"(S {ME} (VP (VBP am) (ADJP (JJ happy) (SBAR {chose}))))")
    weights = {"bias": -3, "nouns before 1": 1, "word noun food": 9}
    assert [own.target for own in opinions(tree, weights)] == ["food"]
    weights["word noun inn"] = 2
    assert [own.target for own in opinions(tree, weights)] == ["inn"]


def test_any_tree_gives_offsets_that_spell_its_opinions():
    pieces = [node for text, _ in CASES.values() for node in Tree.from_string(text).subtrees()]
    labels, draw, total = sorted({own.label for own in pieces if own.children}), random.Random(0), 0

    def grow(depth):
        if not depth or draw.random() < 0.3:
            return draw.choice(pieces)
        return Tree(draw.choice(labels), [grow(depth - 1) for _ in range(draw.randint(1, 4))])

    for tree in (grow(3) for _ in range(1500)):
        text = from_tree(tree).text
        for own in opinions(tree):
            assert text[own.target_start : own.target_end] == own.target != ""
            assert text[own.opinion_start : own.opinion_end] == own.opinion != ""
            total += 1
    assert total > 500


def test_depth_is_no_obstacle():
    tree = Tree.from_string("(S " * 1100 + f"{FOOD} {IS_GOOD}" + ")" * 1100)
    assert [own.target for own in opinions(tree)] == ["food"]
