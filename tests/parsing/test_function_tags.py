"""parse --function-tags and --root."""

import json
import re
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

import treewise
from tests.support import toy_treebank, trees
from treewise import Tree, normalize
from treewise.core.errors import ConfigError
from treewise.parsing.function_tagger import WEIGHTS, FunctionTagger, bundled_tagger
from treewise.parsing.labels import with_root
from treewise.trees.numbering import numbered_spans

TEXT = "Yesterday the cat sat on the mat."
RIGHT = """
(S (NP-SBJ (PRP I)) (VP (VBD saw) (NP (PRP her)) (NP-TMP (NN yesterday))) (. .))
(S (NP-SBJ (PRP It)) (VP (VBD rained) (NP-TMP (NN yesterday))) (. .))
(S (NP-TMP (JJ Last) (NN week)) (NP-SBJ (DT the) (NN printer)) (VP (VBD broke)) (. .))
(S (NP-SBJ (NN Yesterday)) (VP (VBD was) (NP-PRD (DT a) (JJ bad) (NN day))) (. .))
(SQ (VBP Are) (NP-SBJ (PRP you)) (NP-PRD (DT a) (NN doctor)) (. ?))
(SBARQ (WHNP (WP Who)) (SQ (VP (VBD wrote) (NP (DT this) (NN letter)))) (. ?))
(S-IMP (NP-VOC (NNP Mary)) (, ,) (VP (VB close) (NP (DT the) (NN door))) (. .))
(S-IMP (NP-VOC (NNS Kids)) (, ,) (VP (VB eat) (NP (PRP$ your) (NNS vegetables))) (. .))
(S (NP-SBJ (PRP She)) (VP (VBD walked) (PP-DIR (IN into) (NP (DT the) (NN kitchen)))) (. .))
(S (NP-SBJ (PRP He)) (VP (VBZ is) (PP-LOC-PRD (IN in) (NP (DT the) (NN office)))) (. .))
(S (NP-SBJ (PRP It)) (VP (VBD was) (VP (VBN eaten) (PP (IN by) (NP-LGS (NNS dogs))))) (. .))
(SINV (ADVP-LOC (RB Here)) (VP (VBZ comes)) (NP-SBJ (DT the) (NN bus)) (. .))
""".strip().splitlines()


@pytest.fixture(scope="module")
def english():
    return treewise.load()


def train(folder, change, **chosen):
    path = folder / "train.mrg"
    path.write_text(change("\n".join(toy_treebank(40, seed=0))), encoding="utf-8")
    small = treewise.TrainSettings(hidden=8, reader_hidden=8, epochs=1, **chosen)
    return treewise.train_parser(path, dev=path, output=folder / "m", settings=small, quiet=True)


@pytest.mark.parametrize("right", RIGHT)
def test_everyday_trees_get_their_tags(right):
    assert str(bundled_tagger().tag(normalize(Tree.from_string(right)))) == right


@settings(max_examples=200)
@given(trees(("it", "today", "by", ","), ("S", "SQ", "NP", "VP", "PP", "SBAR", "ODD"), 12))
def test_any_tree_keeps_its_brackets_and_has_one_subject_at_most(tree):
    tagged = bundled_tagger().tag(tree)
    assert normalize(tagged) == tree
    for node in tagged.subtrees():
        assert sum("SBJ" in child.label for child in node.children) <= 1


@pytest.mark.parametrize(
    ("text", "subjects"),
    [
        ("(S (NP (PRP it)) (VP (VBZ is)))", 1),
        ("(S (NP (PRP it)) (VP (VBG being)))", 0),
        ("(SBAR (WHNP (WP who)) (S (NP (PRP itself)) (VP (VBZ is))))", 0),
    ],
)
def test_a_finite_clause_gets_a_subject_against_the_scores(text, subjects):
    never = FunctionTagger(
        {"label NP": 0}, np.ones((1, 1)), ["", "-SBJ"], np.array([[9.0, 0.0]]), {"NP": [0, 1]}
    )
    assert str(never.tag(Tree.from_string(text))).count("SBJ") == subjects


def test_a_name_set_off_before_a_command_is_not_its_subject():
    output, allowed = np.array([[0.0, 9.0, 5.0, 9.0]]), {"NP": [0, 1, 2], "S": [0, 3]}
    rows, functions = {"label NP": 0, "label S": 0}, ["", "-SBJ", "-VOC", "-IMP"]
    tag = FunctionTagger(rows, np.ones((1, 1)), functions, output, allowed).tag
    assert "NP-VOC" in str(tag(Tree.from_string("(S (NP (NNS Kids)) (, ,) (VP (VBP eat)))")))
    assert "NP-SBJ" in str(tag(Tree.from_string("(S (NP (PRP You)) (VP (VB eat)))")))


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "beam", "nbest": 2}, {"nbest": 3, "confidence": True, "samples": 20}],
    ids=str,
)
def test_only_the_labels_change(english, options):
    [plain] = english.parse(TEXT, **options)
    [found] = english.parse(TEXT, function_tags=True, root=True, **options)
    assert re.match(r"\(ROOT \(S \(\w+-TMP .*\(NP-SBJ .*\(PP-", str(found))
    assert (found.tree, found.brackets) == (found.nbest[0].tree, found.nbest[0].brackets)
    for before, after in zip(plain.nbest, found.nbest, strict=True):
        assert (normalize(after.tree), after.score) == (before.tree, before.score)
        assert after.tree.label == "ROOT"
        if "confidence" in options:
            spans = [span[:3] for span in numbered_spans(after.tree)]
            assert [(own.label, own.start, own.end) for own in after.brackets] == spans
            shares = [[own.probability for own in c.brackets] for c in (before, after)]
            assert shares[1] == [1.0, *shares[0]]
        else:
            assert after.brackets == ()


def test_blank_and_failed_sentences_keep_their_places(english):
    texts = ["", "the " * 2000, "It rains."]
    blank, failed, good = english.parse(texts, function_tags=True, root=True)
    assert (blank.tree, failed.status) == (None, "failed")
    assert str(failed).startswith("(ROOT (X (XX the)")
    assert "NP-SBJ" in str(good)


def test_root_takes_the_place_of_top(english):
    [found] = english.parse("Go now")
    top = treewise.Parse(
        text=found.text,
        source="",
        line=1,
        status="ok",
        tokens=found.tokens,
        tree=Tree.from_string("(TOP (VB Go) (RB now))"),
    )
    assert str(with_root(top)) == "(ROOT (VB Go) (RB now))"


def test_tags_of_another_set_are_kept_but_not_read(english):
    text = "I/PRON saw/VERB her/PRON yesterday/NOUN ./PUNCT"
    [found] = english.parse([text], input="tagged", function_tags=True)
    [own] = english.parse(["I saw her yesterday ."], input="tokens", function_tags=True)
    assert found.tree.tags() == ["PRON", "VERB", "PRON", "NOUN", "PUNCT"]
    assert found.tree.spans() == own.tree.spans()


@pytest.mark.parametrize("format", ["ptb", "pretty", "json"])
def test_every_format_shows_them(run, format):
    status, out, _ = run("parse", "--text", TEXT, "--function-tags", "--root", "--format", format)
    tree = json.loads(out)["tree"] if format == "json" else out
    assert (status, tree.lstrip("(")[:4], "NP-SBJ" in tree) == (0, "ROOT", True)


def test_stored_confidence_can_be_drawn(run, tmp_path):
    path = tmp_path / "parsed.json"
    run("parse", "--text", TEXT, "--function-tags", "--root", "--confidence", "--output", path)
    status, out, _ = run("trees", "draw", path, "--input", "json")
    assert status == 0
    assert re.search(r"(?s)ROOT 100%.*NP-SBJ \d+%", out)


def test_chinese_gets_a_root_but_no_function_tags(run):
    arguments = "parse", "--model", "zh", "--input", "tokens", "--text", "他 喜欢 北京 。"
    status, out, err = run(*arguments, "--function-tags")
    assert (status > 0, out, "this model is for Chinese" in err) == (True, "", True)
    assert run(*arguments, "--root").out.startswith("(ROOT (IP")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: re.sub(r" (\w+)\)", r" \1en)", text), "words are not English"),
        (lambda text: text.replace("(S ", "(IP ").replace("(NP", "(DP"), "labels.* DP, IP"),
        (lambda text: re.sub(r"\((\w+) (?=\w)", r"(U\1 ", text), "part-of-speech tags.* UDT"),
    ],
)
def test_a_model_that_the_tagger_cannot_read_is_refused(tmp_path, change, cause):
    with pytest.raises(ConfigError, match=cause):
        train(tmp_path, change).parse([], function_tags=True)


def test_merging_is_refused(english):
    with pytest.raises(ConfigError, match="merge gives no labels"):
        english.parse(TEXT, method="merge", function_tags=True)


def test_a_model_with_its_own_function_tags_keeps_them(tmp_path):
    own = train(tmp_path, lambda text: text.replace("(VP", "(VP-OWN"), keep_function_tags=True)
    text = "the dog sees the cats ."
    assert own.parse(text, function_tags=True) == own.parse(text)


def test_a_users_english_model_gets_them(model):
    [found] = model.parse("the dog sees the cats.", function_tags=True)
    assert str(found).startswith("(S (NP-SBJ (DT the) (NN dog))")


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size < 2_000_000


def test_the_recipe_learns_a_treebanks_tags(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "recipes")
    recipe = import_module("function_tags")
    text = "\n".join(toy_treebank(100, seed=0)).replace("(S (NP", "(S (NP-SBJ-1")
    (tmp_path / "a.mrg").write_text(text.replace("(PP (IN with", "(PP-MNR (IN with"))
    gold = recipe.read([tmp_path / "a.mrg"])
    recipe.fit(recipe.examples(gold * 5, "masc")).save(tmp_path / "own.npz")
    tagger = FunctionTagger.load(tmp_path / "own.npz")
    assert tagger.functions == ["", "-MNR", "-SBJ"]
    assert [tagger.tag(normalize(tree)) for tree in gold] == gold


def test_a_grammars_trees_get_them(run, toy, tmp_path):
    data = toy / "dev.mrg"
    quickly = "--epochs", 1, "--hidden", 4
    assert run("train", "cvg", data, "--dev", data, "--output", tmp_path, *quickly).status == 0
    for method in ("pcfg", "cvg"):
        arguments = "--model", tmp_path, "--method", method, "--function-tags", "--root"
        found = run("parse", "--text", "the dog sees the cats.", *arguments)
        assert found.out.startswith("(ROOT (S (NP-SBJ (DT the)"), found.err
