"""Training the max-margin parsers on the toy treebank, and using them."""

import json
import shutil

import pytest

import treewise
from tests.cli.test_text_cases import lines_of, texts
from treewise import StructureSettings, Tree

QUICK = {"hidden": 12, "epochs": 3, "learning_rate": 0.03, "batch_size": 8}
SENTENCE = "(S (NP (DT the) (NN dog)) (VP (VBZ sees) (NP (DT the) (JJ red) (NNS cats))) (. .))"


def train(part, toy, output, resume=False, **settings):
    chosen = StructureSettings(**QUICK | settings)
    options = {"dev": toy / "dev.mrg", "output": output, "settings": chosen, "resume": resume}
    return getattr(treewise, f"train_{part}")(toy / "train.mrg", **options)


@pytest.fixture(scope="module")
def both(toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("margins")
    train("merge", toy, folder)
    return train("cvg", toy, folder, candidates=10)


@pytest.mark.parametrize("method", ["pcfg", "cvg"])
def test_the_grammar_parses_raw_text(method, both, run):
    arguments = ("parse", "--text", "the dog sees the red cats.", "--model", both.path)
    assert run(*arguments, "--method", method)[:2] == (0, SENTENCE + "\n")
    best = both.parse("the dog sees the red cats.", method=method, nbest=4)[0].nbest
    assert len({candidate.tree for candidate in best}) == 4
    assert [c.score for c in best] == sorted((c.score for c in best), reverse=True)
    assert (best[0].score == best[0].joint_log_prob) == (method == "pcfg")


@pytest.mark.parametrize(("method", "key"), [("cvg", "f1"), ("merge", "unlabelled_f1")])
def test_the_card_gives_the_saved_parts_score(method, key, both, toy):
    f1 = treewise.evaluate_parser(both, toy / "dev.mrg", method=method).f1
    assert 60 < f1 == pytest.approx(both.info()[method]["dev"][key], abs=0.001)


def test_merged_trees_are_binary_and_scored_unlabelled(both, run, tmp_path):
    tree = both.parse("the dog sees the red cats.", method="merge")[0].tree
    assert {(node.label, len(node.children)) for node in tree.subtrees() if node.children} == {
        ("X", 2)
    }
    assert tree.tags() == Tree.from_string(SENTENCE).tags()
    (tmp_path / "gold").write_text(SENTENCE), (tmp_path / "test").write_text(str(tree))
    arguments = ("score", tmp_path / "gold", tmp_path / "test", "--format", "json")
    assert json.loads(run(*arguments).out)["f1"] == 0
    assert json.loads(run(*arguments, "--unlabelled").out)["f1"] > 60


@pytest.mark.parametrize("method", ["pcfg", "cvg", "merge"])
def test_one_word_unknown_words_and_given_tags(method, both):
    one, unknown, blank = both.parse(["dog", "the zorb sees the Q9s.", ""], method=method)
    assert (one.status, one.tree.tags(), unknown.status, blank.tree) == ("ok", ["NN"], "ok", None)
    assert both.parse([[("dog", "T")]], input="tagged", method=method)[0].tree.tags() == ["T"]


@texts
@pytest.mark.parametrize("method", ["cvg", "merge"])
def test_awkward_text_gives_a_line_for_each_line(case, method, both, run):
    status, out, _ = run(
        "parse", case, "--input", "lines", "--model", both.path, "--method", method
    )
    assert status in (0, 3)
    assert len(out.splitlines()) == len(lines_of(case))


def test_a_sentence_too_long_for_the_chart_fails_alone(both, monkeypatch):
    monkeypatch.setenv("TREEWISE_MAX_CHART", "6")
    given = ["the dog sees the red cats.", "the dog sees the cats."]
    for long, short in (both.parse(given, method="cvg"), both.embed(given, part="cvg")):
        assert (long.status, short.status) == ("failed", "ok")
        assert "TREEWISE_MAX_CHART" in long.message


@pytest.mark.parametrize("part", ["cvg", "merge"])
def test_each_part_embeds_its_own_trees_and_given_ones(part, both):
    (own,), (given,) = (
        both.embed("the dog sees the red cats.", part=part),
        both.embed([SENTENCE], input="trees", part=part),
    )
    assert (len(own.phrases), len(given.phrases), len(own.vector)) == (13, 13, 12)
    assert "the red cats" in [phrase.text for phrase in given.phrases]


def test_kept_candidates_train_the_same_weights(both, toy, tmp_path, monkeypatch):
    shutil.copytree(
        both.path / "checkpoints/cvg-candidates", tmp_path / "checkpoints/cvg-candidates"
    )
    monkeypatch.setattr("treewise.grammar.candidates.k_best", None)
    assert train("cvg", toy, tmp_path, candidates=10).fingerprint("cvg") == both.fingerprint("cvg")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("merge", "--composition", "su-rnn"), "needs categories"),
        (("merge", "--candidates", "5"), "`train cvg` alone"),
        (("cvg", "--candidates", "1"), "candidates is 1"),
        (("cvg", "--composition", "lstm"), "unknown composition"),
    ],
)
def test_wrong_settings_are_refused(arguments, message, toy, run, tmp_path):
    status, _, err = run(
        "train", *arguments, toy / "dev.mrg", "--dev", toy / "dev.mrg", "-o", tmp_path
    )
    assert (status, message in err) == (2, True)


def test_damaged_candidates_are_parsed_again(both, toy, tmp_path):
    shutil.copytree(both.path / "checkpoints", tmp_path / "checkpoints")
    (path,) = tmp_path.glob("checkpoints/cvg-candidates/*/0.json.gz")
    path.write_bytes(path.read_bytes()[:50])
    assert train("cvg", toy, tmp_path, candidates=10).fingerprint("cvg") == both.fingerprint("cvg")


def test_a_resumed_run_gets_the_examples_that_it_had(toy, tmp_path, capsys):
    def examples():
        return capsys.readouterr().err.split(" trees, ")[0].split()[-1]

    train("cvg", toy, tmp_path, candidates=3, minutes=1e-6)
    before = examples()
    shutil.rmtree(tmp_path / "checkpoints" / "cvg-candidates")
    train("cvg", toy, tmp_path, resume=True, candidates=3, minutes=1)
    assert examples() == before
    assert int(before) < 30


def test_one_tree_is_too_few_for_a_vector_grammar(run, tmp_path):
    (path := tmp_path / "one.mrg").write_text(SENTENCE)
    status, _, err = run("train", "cvg", path, "--dev", path, "-o", tmp_path / "model")
    assert (status, "train on more trees" in err) == (1, True)


def test_a_model_with_no_parser_names_the_methods_that_it_has(both, run):
    assert "--method cvg or pcfg or merge" in run("parse", "--text", "a", "--model", both.path).err
