"""Training sentiment on toy data, and using it."""

import csv
import json
import shutil
from itertools import product

import numpy as np
import pytest

import treewise
from tests.cli.test_text_cases import lines_of, squeezed, texts
from treewise import InputError, SentimentSettings, Tree
from treewise.recursive.compositions import COMPOSITIONS
from treewise.sentiment.gold import gold_trees
from treewise.sentiment.labelled import read_labelled

QUICK = {"hidden": 8, "epochs": 12, "learning_rate": 0.05, "dropout": 0.0, "batch_size": 8}
NOUNS, ADJECTIVES = ("dog", "cat", "bird", "ship", "king"), {"red": "4", "old": "0", "small": "1"}
ROWS = [
    (f"the {adjective} {noun} sees the {other}s.", "pos" if label == "4" else "neg")
    for (adjective, label), noun, other in product(ADJECTIVES.items(), NOUNS, NOUNS[:3])
]


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    path = tmp_path_factory.mktemp("sentiment") / "trees.txt"
    lines = ["(3 dog)", "(2 (2 the) (-1 cat) (2 ship))"]
    for (adjective, label), noun in product(ADJECTIVES.items(), NOUNS[1:]):
        lines.append(f"({label} (2 the) ({label} ({label} {adjective}) (2 {noun})))")
    path.write_text("\n".join(lines))
    return path


def train(data, output, model, composition=None, **options):
    settings = SentimentSettings(composition=composition, **QUICK | options.pop("settings", {}))
    options |= {"output": output, "parser": model.path, "settings": settings}
    return treewise.train_sentiment(data, **options)


@pytest.fixture(scope="module")
def judge(treebank, model):
    return train(treebank, treebank.parent / "model", model, dev=treebank)


@pytest.mark.parametrize("composition", COMPOSITIONS)
def test_each_composition_learns_and_is_saved(composition, treebank, model, tmp_path):
    trained = train(treebank, tmp_path, model, composition, dev=treebank, settings={"epochs": 25})
    scores = treewise.evaluate_sentiment(trained, treebank).to_dict()
    assert scores["fine_all"] == pytest.approx(trained.info()["sentiment"]["dev"]["fine_all"], 1e-4)
    assert scores["fine_all"] > 90
    assert scores["accuracies"]["fine_all"]["n"] == 1 + 3 + 12 * 5
    assert [result.name for result in trained.sentiment(["the red cat", ""])] == [
        "Very positive",
        None,
    ]


def test_formats_and_character_spans(judge, run):
    arguments = ("sentiment", "--text", "the  red cat", "--model", judge.path)
    assert run(*arguments).out == "Very positive\n"
    assert run(*arguments, "--format", "ptb").out == "(4 (2 the) (4 (4 red) (2 cat)))\n"
    assert run(*arguments, "--format", "pretty").out.split("\n")[2].endswith("%  └ red cat")
    record = json.loads(run(*arguments, "--format", "json").out)
    spans = [(phrase["start"], phrase["end"]) for phrase in record["phrases"]]
    assert spans == [(0, 12), (0, 3), (5, 12), (5, 8), (9, 12)]
    assert sum(record["probabilities"]) == pytest.approx(1)


def test_given_trees_keep_their_structure(judge):
    (result,) = judge.sentiment("(X (X (N the) (N wug)) (N cat) (N !))", input="trees")
    assert [phrase.text for phrase in result.phrases[:3]] == [
        "the wug cat !",
        "the wug cat",
        "the wug",
    ]


@texts
def test_awkward_text_gives_a_tree_for_each_line(case, judge, run):
    status, out, _ = run(
        "sentiment", case, "--input", "lines", "--model", judge.path, "--format", "ptb"
    )
    assert status == 0
    for line, tree in zip(lines_of(case), out.split("\n")[:-1], strict=True):
        assert squeezed("".join(Tree.from_string(tree).leaves()) if tree else "") == squeezed(line)


def test_a_table_trains_with_no_dev_and_comes_back_with_columns(model, tmp_path, run):
    with open(tmp_path / "in.csv", "w", newline="") as stream:
        csv.writer(stream).writerows([("review", "verdict"), *ROWS])
    trained = train(tmp_path / "in.csv", tmp_path / "m", model, column="review", label="verdict")
    data = trained.info()["sentiment"]["data"]
    assert (data["train"]["trees"], data["dev"]["trees"]) == (41, 4)
    assert trained.fingerprint("parser") == model.fingerprint("parser")

    (tmp_path / "new.csv").write_text(f"n,text\n1,{ROWS[0][0]}\n2,\n\n3,The cat sees! So do I.\n")
    status, out, err = run(
        "sentiment", tmp_path / "new.csv", "--input", "table", "--model", trained.path
    )
    rows = list(csv.reader(out.splitlines()))
    assert rows[0] == ["n", "text", "sentiment", "p_neg", "p_pos"]
    assert (rows[1][2], rows[2], rows[3]) == ("pos", ["2", "", "NA", "NA", "NA"], [])
    assert float(rows[4][3]) + float(rows[4][4]) == pytest.approx(1, abs=1e-5)
    assert (status, "new.csv:3: the text cell is empty" in err) == (3, True)


@pytest.mark.parametrize(("copy", "labelled"), [(False, 5), (True, 6)])
def test_phrase_labels_go_to_matching_nodes_only(copy, labelled, model, tmp_path, caplog):
    (tmp_path / "blocks").write_text("a the cat\nb The\nb cat the\n\nb the dog\n")
    (tmp_path / "phrases.tsv").write_text("text\tlabel\ncat\ta\nDOG\tb\n")
    conventions = model.conventions("parser")
    examples, phrases = (
        read_labelled(tmp_path / name, column="text", label="label", encoding=None)[0]
        for name in ("blocks", "phrases.tsv")
    )
    options = {"categories": False, "phrases": phrases, "copy_labels": copy}
    first, second = gold_trees(model.parts.parser, examples, "ab", conventions, **options)
    assert first.classes.tolist() == [1, 0, 0]
    assert (np.concatenate([first.classes, second.classes]) >= 0).sum() == labelled
    assert "blocks:3: 'cat the' is not a phrase of any parse" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,label\ngood,pos\nso so,meh\n", "a.csv:3: the label 'meh' is not one of"),
        ("a.csv", "text,label\ngood,pos\n ,neg\n", "a.csv:3: the text cell is empty"),
        ("a.csv", "text,label\ngood,\n", "a.csv: no row has a label"),
        ("a.txt", "(pos a)\n(neg (pos a) (5 b))\n", "a.txt:2: the label '5'"),
        ("a.txt", "pos\tgood\nneg\tbad\n", "a.txt:2: this is not a phrase of the sentence"),
        ("a.txt", "pos so good\nneg bad\npos good\nneg dull\n", "a.txt:2: this is not a phrase"),
        ("a.csv", "text,label\ngood,pos\nbest,TOP\n", "a.csv:3: the label 'TOP'"),
    ],
)
def test_bad_data_is_refused_with_its_line(name, content, message, model, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        train(tmp_path / name, tmp_path / "m", model, classes=["neg", "pos"])
    assert not (tmp_path / "m").exists()


def test_pretrained_vectors_inform_words_that_training_lacks(treebank, model, tmp_path):
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("red 1 0 0\nrosy 1 0 0\nold -1 0 0\naged -1 0 0\nsmall 0 1 0\n")
    trained = train(treebank, tmp_path / "m", model, dev=treebank, vectors=vectors)
    rosy, aged = (result.probabilities for result in trained.sentiment(["rosy", "aged"]))
    assert rosy[4] > aged[4]
    assert aged[0] > rosy[0]


def test_vectors_as_json_array_and_neighbours(judge, tmp_path, run):
    (tmp_path / "in").write_text("the red cat\n\nthe old cat\nthe red ship\n")
    arguments = ("embed", tmp_path / "in", "--model", judge.path)
    first = json.loads(run(*arguments, "--unit", "phrase").out.split("\n")[0])
    assert len(first["phrases"]) == 5
    run(*arguments, "-o", tmp_path / "out.npy")
    array = np.load(tmp_path / "out.npy")
    assert (array.shape, np.isnan(array[1]).all()) == ((4, 8), True)
    assert array[0] == pytest.approx(first["vector"])
    (nearest,) = json.loads(run(*arguments, "--nearest", 1).out.split("\n")[0])["nearest"]
    cosine = array[0] @ array[3] / np.linalg.norm(array[0]) / np.linalg.norm(array[3])
    assert nearest == {"text": "the red ship", "similarity": pytest.approx(cosine, abs=1e-5)}


def test_reparsing_scores_roots_only(judge, treebank, run):
    arguments = ("evaluate", "sentiment", treebank, "--model", judge.path, "--reparse")
    counts = json.loads(run(*arguments, "--format", "json").out)["accuracies"]
    assert counts["fine_all"]["n"] == counts["fine_root"]["n"] == 14


def test_stars_name_the_folders_parser_and_get_no_binary_score(model, tmp_path, run):
    table, folder = tmp_path / "in.csv", shutil.copytree(model.path, tmp_path / "m")
    table.write_text(
        "text,label\n" + "".join(f"{t},{1 + k % 3}\n" for k, (t, _) in enumerate(ROWS))
    )
    status, _, err = run("train", "sentiment", table, "--output", folder, "--epochs", 1)
    assert (status, f"parser that is already in {folder}" in err) == (0, True)
    report = run("evaluate", "sentiment", table, "--model", folder)[1]
    assert ("no binary score" in report, report.count("Confusion")) == (True, 1)
