import json
import math
import shutil
import subprocess
import sys

import pytest

import treewise
from tests.support import CASES
from treewise import Tree

TEXT = "the dog sees the old cats."


def test_parse_formats(model, run):
    arguments = ("parse", "--text", TEXT, "--model", model.path)
    tree = "(S (NP (DT the) (NN dog)) (VP (VBZ sees) (NP (DT the) (JJ old) (NNS cats))) (. .))"
    assert run(*arguments).out == tree + "\n"
    assert run(*arguments, "--format", "pretty").out.startswith("S\n├─ NP ─ the/DT dog/NN\n")
    record = json.loads(run(*arguments, "--format", "json").out)
    assert (record["line"], record["status"], record["tree"]) == (1, "ok", tree)
    assert record["tokens"][-1] == {"text": ".", "start": 25, "end": 26}
    assert not any(key.startswith("_") for key in record)
    assert run(*arguments, "--nbest", 2, "--method", "beam").out.startswith(
        "# line 1, rank 1, score -"
    )


@pytest.mark.parametrize("method", ["rerank", "beam"])
def test_nbest_trees_are_distinct_ranked_and_scored_as_log_prob_does(method, model):
    (result,) = model.parse(["dog wug cats of of"], method=method, nbest=3)
    trees, scores = [c.tree for c in result.nbest], [c.score for c in result.nbest]
    assert (len(set(trees)), trees[0], scores) == (3, result.tree, sorted(scores, reverse=True))
    assert [c.joint_log_prob for c in result.nbest] == pytest.approx(
        model.log_prob(trees), abs=1e-3
    )


def test_a_users_tags_are_kept(model):
    (result,) = model.parse([[("the", "MINE"), ("dog", "NN")]], input="tagged")
    assert result.tree.tags() == ["MINE", "NN"]


def test_both_perplexities_agree_and_say_how_they_were_made(model, toy, run):
    arguments = ("perplexity", toy / "dev.mrg", "--input", "trees", "--model", model.path)
    sampled, searched = (
        json.loads(run(*arguments, "--method", method, "--format", "json").out)
        for method in ("importance", "beam")
    )
    assert sampled["perplexity"] == pytest.approx(searched["perplexity"], rel=0.05)
    assert sampled["perplexity"] == pytest.approx(
        math.exp(-sampled["log_prob"] / sampled["tokens"])
    )
    assert 1 <= sampled["effective_samples"] <= 100.001
    assert f"vocabulary size    {sampled['vocabulary_size']}" in run(*arguments).out


def test_an_open_vocabulary_makes_a_rare_word_costly(model):
    def bits(word, vocabulary):
        return model.surprisal([f"the {word}"], vocabulary=vocabulary)[0].words[1].surprisal

    assert bits("dog", "open") == bits("dog", "closed")
    assert bits("wug", "closed") == bits("wugglewump", "closed")
    assert bits("wugglewump", "open") > bits("wug", "open") > bits("wug", "closed")


def test_surprisal_rows_are_words_as_shown_and_sum_their_tokens(model, run):
    arguments = ("surprisal", "--text", TEXT, "--model", model.path)
    header, *words = (line.split("\t") for line in run(*arguments).out.splitlines())
    tokens = [line.split("\t") for line in run(*arguments, "--unit", "token").out.splitlines()]
    assert header == ["sentence_id", "token_id", "token", "surprisal"]
    assert words[-1][:3] == ["1", "6", "cats."]
    assert float(words[-1][3]) == pytest.approx(
        float(tokens[-2][3]) + float(tokens[-1][3]), abs=1e-5
    )
    settings = json.loads(run(*arguments, "--format", "json").out)["settings"]
    assert list(settings.values()) == [model.fingerprint("lm"), "adaptive 0.005", "open", False]
    more = run(*arguments, "--measures", "unknown", "entropy").out
    assert more.startswith("sentence_id\ttoken_id\ttoken\tsurprisal\tentropy\tunknown\n")


def test_node_counts_come_from_gold_trees_with_no_generator(model, run, tmp_path):
    shutil.copytree(model.path / "parser", tmp_path / "parser")
    options = ("--input", "trees", "--model", tmp_path, "--measures", "top_down", "bottom_up")
    out = run("surprisal", "--text", "(ROOT (S (NP (N a)) (VP (V b))))", *options).out
    assert out.splitlines()[1:] == ["1\t1\ta\t2\t1", "1\t2\tb\t1\t2"]


def test_generation_is_seeded_starts_with_its_prefix_and_ends(model, run):
    arguments = ("generate", "--model", model.path, "--prefix", "the wug", "--format", "ptb")
    five = run(*arguments, "--count", 5).out
    assert five.startswith(run(*arguments, "--count", 2).out)
    assert five != run(*arguments, "--count", 5, "--seed", 1).out
    assert [Tree.from_string(tree).leaves()[:2] for tree in five.splitlines()] == [
        ["the", "wug"]
    ] * 5
    assert model.generate(prefix="“a - b” ( c )")[0].text.startswith("“a - b” ( c )")
    wild = model.generate(5, temperature=50, max_words=4)
    assert all(len(result.tree.leaves()) <= 4 and result.log_prob > -math.inf for result in wild)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("parse --text a --method best", 2, "--method"),
        ("parse --text a --fromat ptb", 2, "--fromat"),
        ("parse --text a --nbest 0", 2, "nbest is 0"),
        ("parse --text a --nbest 2 --method greedy", 2, "one tree"),
        ("parse --text a --device moon", 2, "not available"),
        ("parse missing.txt", 1, "missing.txt: no such file"),
        ("surprisal --text a --word-beam 200", 2, "word_beam is 200"),
        ("surprisal --text a --measures joy", 2, "unknown measure 'joy'"),
        ("surprisal --text a --group item", 2, "--input table"),
    ],
)
def test_wrong_options_give_one_message(arguments, status, message, model, run):
    outcome = run(*arguments.split(), "--model", model.path)
    assert (outcome.status, outcome.out, outcome.err.count("error:")) == (status, "", 1)
    assert message in outcome.err


def test_a_broken_treebank_or_setting_stops_training_at_once(toy, tmp_path, run):
    arguments = ("train", "rnng", toy / "train.mrg", "--output", tmp_path / "model", "--dev")
    status, _, err = run(*arguments, CASES / "refuse" / "extra-close.in")
    assert (status, "extra-close.in:3:" in err) == (1, True)
    status, _, err = run(*arguments, toy / "dev.mrg", "--dropout", 2)
    assert (status, "dropout is 2" in err) == (2, True)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("weights.safetensors", lambda data: data[:-9], "weights.safetensors: damaged"),
        ("weights.safetensors", lambda data: data[:-1] + b"?", "weights.safetensors: damaged"),
        ("vocabulary.json", lambda data: b"", "vocabulary.json: damaged"),
        ("settings.json", lambda data: data[:30], "settings.json: damaged"),
        ("settings.json", lambda data: b"[]", "settings.json: damaged"),
        ("settings.json", lambda data: data.replace(b'"hidden": 24', b'"hidden": 9'), "damaged"),
        ("settings.json", lambda data: data.replace(b'"format": ', b'"format": 9'), "newer"),
    ],
)
def test_a_damaged_or_newer_model_gives_one_message(file, damage, message, model, tmp_path, run):
    target = shutil.copytree(model.path / "parser", tmp_path / "parser") / file
    target.write_bytes(damage(target.read_bytes()))
    status, _, err = run("parse", "--text", TEXT, "--model", tmp_path)
    assert (status, message in err) == (1, True)


def test_a_missing_part_names_its_command_and_a_parser_can_be_borrowed(model, tmp_path, run):
    shutil.copytree(model.path / "lm", tmp_path / "lm")
    arguments = ("perplexity", "--text", TEXT, "--model")
    assert "treewise train parser" in run(*arguments, tmp_path).err
    assert run(*arguments, tmp_path, "--parser", model.path).out == run(*arguments, model.path).out


def test_a_failure_or_a_clash_leaves_the_output_file_alone(tmp_path, run):
    precious = tmp_path / "precious"
    precious.write_text("(N a)")
    assert run("trees", "clean", precious, "-o", precious).status == 2
    assert run("trees", "clean", CASES / "refuse" / "log-line.in", "-o", precious).status == 1
    assert precious.read_text() == "(N a)"
    assert sorted(file.name for file in tmp_path.iterdir()) == ["precious", "precious.partial"]


def test_tree_commands_read_standard_input_and_never_import_torch():
    script = (
        "import sys, treewise.cli as c; c.main(['trees', 'actions']); print('torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], input=b"(S (N a))", capture_output=True)
    assert done.stdout == b"NT(S) SHIFT REDUCE\nFalse\n"


def test_every_public_name_exists():
    assert all(getattr(treewise, name).__name__ == name for name in treewise.__all__)


def test_a_tag_may_hold_the_other_separator(model):
    parses = model.parse(["Juan/PROP_N a_b/V", "1/2_CD cup_NN"], input="tagged")
    assert [parse.tree.tags() for parse in parses] == [["PROP_N", "V"], ["CD", "NN"]]


def test_a_treebank_read_as_text_draws_a_warning(model, toy, tmp_path, run):
    (tmp_path / "prose").write_text("(A) or (B)\n")
    assert "--input trees" in run("parse", toy / "dev.mrg", "--model", model.path).err
    assert not run("parse", tmp_path / "prose", "--model", model.path).err


def test_lines_before_a_fault_still_come_out(model, tmp_path, run):
    (tmp_path / "text").write_bytes(b"the dog\n\xe9\n")
    status, out, _ = run("parse", tmp_path / "text", "--model", model.path)
    assert (status, Tree.from_string(out).leaves()) == (1, ["the", "dog"])


@pytest.mark.parametrize(
    "mistake",
    [
        lambda model: treewise.score(Tree("N", "a"), model.parse("a")),
        lambda model: Tree("NP", ["a", "b"]),
        lambda model: treewise.train_parser([], dev=[], output="none", settings={"epochs": 1}),
        lambda model: model.surprisal("a", beam=5),
        lambda model: model.parse("a", nbest=2.0),
        lambda model: model.fingerprint("generator"),
    ],
)
def test_mistakes_in_python_get_our_own_errors(mistake, model):
    with pytest.raises(treewise.TreewiseError):
        mistake(model)


def test_a_file_that_is_named_twice_draws_a_warning(tmp_path, run):
    (path := tmp_path / "a.mrg").write_text("(S (NP (NNS Bells)) (VP (VBP ring)))\n")
    assert "is named" not in run("trees", "measure", tmp_path, "--by", "file").err
    status, _, err = run("trees", "measure", tmp_path, path, "--by", "file")
    assert (status, "a.mrg is named 2 times" in err) == (0, True)
