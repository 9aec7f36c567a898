"""The bundled models."""

import math
import sys
from pathlib import Path

import pytest

import treewise
from tests.support import CASES, DATA, needs_data
from treewise import Tree
from treewise.parts import BUNDLED
from treewise.pretrained import hub
from treewise.store.folders import read_settings
from treewise.store.parts import load_part

ROOT = Path(__file__).parents[1]
PARTS = sorted(BUNDLED.glob("*/*/"))


@pytest.fixture(scope="module")
def english():
    return treewise.load()


def test_raw_text_gives_tagged_trees(run):
    status, out, _ = run("parse", "--text", "The old man the boats. She didn't (really) mind.")
    first, second = map(Tree.from_string, out.splitlines())
    assert (status, first.tags()[:2]) == (0, ["DT", "JJ"])
    assert second.leaves() == ["She", "did", "n't", "-LRB-", "really", "-RRB-", "mind", "."]
    assert (second.label, second.tags()[:3]) == ("S", ["PRP", "VBD", "RB"])


def test_an_interjection_is_no_name(english):
    texts = ["lol he forgot his shoes", "Wow, it works!", "ugh my back hurts", "haha I know"]
    firsts = [parse.tree.children[0] for parse in english.parse(texts)]
    assert [(own.label, own.tags()) for own in firsts] == [("INTJ", ["UH"])] * len(texts)


def test_a_generated_word_is_tagged_in_its_context(english):
    [sentence] = english.generate(prefix='" They book the book , " she said', max_words=3)
    assert sentence.tree.tags()[:7] == ["``", "PRP", "VBP", "DT", "NN", ",", "''"]


def test_the_second_half_of_a_contrast_decides(english):
    [result] = english.sentiment("The plot is dull, but the ending is wonderful.")
    assert "positive" in result.name.lower()


def test_english_is_likelier_than_its_shuffle(caplog):
    texts = ["She gave him the book.", "Book gave the she him."]
    good, bad = treewise.load().perplexity(texts).sentences
    assert not caplog.text
    assert good.log_prob > bad.log_prob + 5


def test_todays_words_are_known(english):
    text = "She took the umbrellas and her iPhone to the barber"
    (found,) = english.surprisal(text, measures="unknown")
    assert all(token.surprisal < 25 and token.unknown is False for token in found.tokens)


@pytest.mark.parametrize(("noun", "right", "wrong"), [("wug", "is", "are"), ("wugs", "are", "is")])
def test_an_unseen_noun_has_its_number(english, noun, right, wrong):
    texts = [f"The {noun} {verb} here." for verb in (right, wrong)]
    good, bad = english.surprisal(texts, measures="unknown")
    assert good.tokens[1].unknown
    assert good.tokens[2].surprisal < bad.tokens[2].surprisal - 2


def test_the_beams_shortcut_saves_work_and_keeps_the_probability(english):
    text = "The horse raced past the barn fell. While she dressed the baby slept in its cot."
    quick, full = (
        [
            token
            for sentence in english.surprisal(text, measures="distance", beam=beam)
            for token in sentence.tokens
        ]
        for beam in (treewise.BeamConfig(), treewise.BeamConfig(exhaustive=True))
    )
    assert [t.surprisal for t in quick] == pytest.approx([t.surprisal for t in full], abs=0.05)
    assert sum(t.distance for t in quick) < sum(t.distance for t in full)


def test_the_longest_case_gets_finite_surprisal_at_the_default_beam(english):
    results = english.surprisal((CASES / "text" / "long-sentence.txt").read_text(), input="lines")
    assert len(results[1].tokens) > 400
    assert all(0 < token.surprisal < math.inf for result in results for token in result.tokens)


@needs_data
def test_the_card_gives_the_parsers_score(english):
    f1 = treewise.evaluate_parser(english, DATA / "mctb-en" / "dev").f1
    stated = english.info()["parser"]["scores"]["mctb-en/dev F1"]
    assert 80 <= f1 == pytest.approx(stated, abs=0.1)


def test_the_parser_is_fine_tuned_with_no_extra(english, toy, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    trees, text = treewise.read_trees(toy / "dev.mrg")[:8], "Water the plants."
    settings = treewise.TrainSettings(epochs=1, learning_rate=1e-5)
    tuned = treewise.train_parser(
        trees, dev=trees, output=tmp_path, from_model="en", settings=settings, quiet=True
    )
    assert tuned.fingerprint("parser") != english.fingerprint("parser")
    assert tuned.parse(text)[0].tree == english.parse(text)[0].tree


def test_raw_chinese_is_split_segmented_and_parsed(run):
    status, out, _ = run("parse", "--model", "zh", "--text", "他不喜欢这个城市。我们明天去北京。")
    first, second = map(Tree.from_string, out.splitlines())
    assert (status, first.label, second.leaves()) == (0, "IP", ["我们", "明天", "去", "北京", "。"])
    (measured,) = treewise.load("zh").surprisal("我们明天去北京。")
    assert [word.text for word in measured.words] == second.leaves()


@pytest.mark.parametrize("folder", PARTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_every_part_is_intact_and_has_a_whole_card(folder):
    card = load_part(folder).card
    assert {"data", "credits", "terms", "command", "training", "scores", "limits"} <= {*card}
    assert card["data"]["train"]["sources"]


def test_info_gives_each_text_and_credit_a_line(run):
    lines = [line.strip() for line in run("info", "en").out.splitlines()]
    assert any(line.startswith("fiction: ") and "Gulliver's Travels" in line for line in lines)
    assert {*treewise.load().info()["lm"]["credits"]} <= {*lines}


@pytest.mark.parametrize("name", ["en", "zh", "en-large", "en-large-top-down"])
def test_a_parser_and_its_generator_have_the_same_labels(name):
    described = treewise.load(name).info()
    assert described["parser"]["labels"] == described["lm"]["labels"]


def test_the_weights_are_small():
    sizes = [path.stat().st_size for path in BUNDLED.rglob("*.*")]
    assert sum(sizes) < 100e6
    assert max(sizes) < 35e6


def test_the_large_generators_differ_in_their_system_and_share_a_parser():
    names = {"en-large": "in-order", "en-large-top-down": "top-down"}
    for name, system in names.items():
        assert read_settings(BUNDLED / name / "lm")["architecture"]["transitions"] == system
    assert len({treewise.load(name).fingerprint("parser") for name in names}) == 1


def test_the_large_generators_learnt_alike_and_list_the_raw_texts():
    names = ("en-large", "en-large-top-down", "en")
    in_order, top_down, small = (treewise.load(name).info()["lm"] for name in names)
    assert all(in_order[key] == top_down[key] for key in ("data", "settings", "texts"))
    assert in_order["texts"] == small["texts"]


@pytest.mark.parametrize(
    ("command", "name", "advice"),
    [
        ("surprisal", "zh-large", "write --model zh --parser zh-large"),
        ("sentiment", "en-large-top-down", "the same parser; write --model en-large"),
    ],
)
def test_a_part_that_a_large_model_lacks_is_found_in_another(run, command, name, advice):
    status, _, err = run(command, "--model", name, "--text", "Good")
    assert (status, advice in err) == (1, True)


@pytest.mark.parametrize("name", ["en-large", "en-large-top-down", "zh-large"])
def test_a_large_model_is_described_with_no_download(name, monkeypatch):
    monkeypatch.delattr(hub, "_open")
    assert all(part["weights"] > 1e6 for part in treewise.load(name).info().values())


@pytest.mark.parametrize("name", ["en-large", "en-large-top-down"])
def test_the_large_english_models_know_todays_words(name):
    model, text = treewise.load(name), "She charged her iPhone."
    tree = "(S (NP (PRP She)) (VP (VBD charged) (NP (PRP$ her) (NNP iPhone))) (. .))"
    (parse,) = model.parse(text, method="rerank")
    assert [*parse.tree.spans()] == [*Tree.from_string(tree).spans()]
    assert all(0 < word.surprisal < 20 for word in model.surprisal(text)[0].words)


def test_the_large_english_model_parses_short_sentences():
    model = treewise.load("en-large")
    described = model.info()
    parses = model.parse("John sleeps. John left. Children play.")
    assert [parse.tree.label for parse in parses] == ["S"] * 3
    model.open_all()
    assert model.info() == described


def test_the_large_chinese_model_parses_raw_text():
    (parse,) = treewise.load("zh-large").parse("我们明天去北京。")
    assert [child.label for child in parse.tree.children] == ["NP", "VP", "PU"]
