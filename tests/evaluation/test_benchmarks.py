"""SyntaxGym, BLiMP and reading times, on the toy model."""

import json
import math

import numpy as np
import pytest

import treewise
from tests.support import DATA, needs_data, toy_treebank
from treewise import BeamConfig, InputError, Tree
from treewise.evaluation.formulas import Formula, FormulaError
from treewise.evaluation.regression import effect, held_out_gain
from treewise.evaluation.suites import read_suite
from treewise.evaluation.timed_words import read_timed_words
from treewise.surprisal.rnng import RNNGLanguageModel
from treewise.surprisal.rows.layout import TableLayout


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("(1;%a%) < (2;%a-b%)", True),
        ("[ (3;%a%) - (1;%a%) ] > [(1;%a%)]", True),
        ("(3;%a%) - (2;%a%) - (1;%a%) = 0", True),
        ("(1;%a%) > (1;%a%)", False),
        ("(1;%a%) = 1.0009", True),
        ("(1;%a%) = 1.002", False),
        ("1 < 2 | 1 < 2 & 2 < 1", False),
        ("1 < 2 | (1 < 2 & 2 < 1)", True),
        ("(*;%a%) + -1 = 5", True),
        ("(" * 3000 + "1 < 2" + ")" * 3000, True),
    ],
    ids=lambda value: str(value)[:40],
)
def test_formulas(formula, holds):
    assert Formula(formula).holds(lambda reference: reference.region or 6) is holds


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("1 < 2 < 3", "< at character 7"),
        ("(1;%a%) * 2 > 1", "at character 9"),
        ("[1 < 2)", "at character 7"),
        ("1 <", "ends too soon"),
        ("(1;%a%)", "compares nothing"),
        ("1 & 2", "two comparisons"),
    ],
)
def test_bad_formulas(formula, message):
    with pytest.raises(FormulaError, match=message):
        Formula(formula)


def write_suite(folder, name, *formulas):
    sentences = {
        "good": ["the dog ", "", "sees", "the cats."],
        "bad": ["the dog", "", "of", "the cats."],
    }
    conditions = [
        {
            "condition_name": condition,
            "regions": [{"region_number": k, "content": text} for k, text in enumerate(texts, 1)],
        }
        for condition, texts in sentences.items()
    ]
    suite = {
        "meta": {"name": name, "metric": "sum"},
        "predictions": [{"type": "formula", "formula": formula} for formula in formulas],
        "items": [{"item_number": 1, "conditions": conditions}],
    }
    (folder / f"{name}.json").write_text(json.dumps(suite, indent=1))
    return folder / f"{name}.json"


def test_syntaxgym_scores_by_prediction_suite_and_circuit(model, tmp_path, run):
    right, wrong = "(3;%good%) < (3;%bad%)", "(3;%good%) = (3;%bad%)"
    write_suite(tmp_path, "number_prep", right, "(2;%good%) = 0")
    write_suite(tmp_path, "cleft", right, wrong)
    write_suite(tmp_path, "fgd_hierarchy", right, wrong)
    write_suite(tmp_path, "fgd-embed3", wrong)
    arguments = ("evaluate", "syntaxgym", tmp_path, "--model", model.path)
    report = json.loads(run(*arguments, "--format", "json").out)
    assert report["accuracy"] == pytest.approx(200 / 3)
    assert report["circuits"] == {"Agreement": 100, "Long-Distance Dependencies": 50}
    assert report["suites"]["cleft"]["by_prediction"] == [100, 0]
    bits = [word.surprisal for word in model.surprisal(["the dog sees the cats."])[0].words]
    regions = report["suites"]["cleft"]["items"][0]["regions"]["good"]
    assert list(regions.values()) == pytest.approx(
        [sum(bits[:2]), 0, bits[2], sum(bits[3:])], abs=1e-4
    )
    assert "Mean of 3 suite(s)" in run(*arguments).out


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("< (3", "<< (3", r"s\.json: predictions\[0\]\.formula: unexpected"),
        ("%bad%", "%worse%", r"items\[0\]: predictions\[0\] needs the condition 'worse'"),
        ("(3;%bad", "(9;%bad", "region 9"),
        ('"sees"', "5", r"items\[0\]\.conditions\[0\]\.regions\[2\]\.content: expected a string"),
        ('"items"', '"things"', '"items" is missing'),
        ('"sum"', '"total"', "meta.metric: unknown metric"),
        ('"sum"', "sum", r"s\.json:4: not valid JSON"),
    ],
)
def test_a_malformed_suite_is_refused_with_its_place(old, new, message, tmp_path):
    path = write_suite(tmp_path, "s", "(3;%good%) < (3;%bad%)")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_suite(str(path))


@needs_data
def test_the_public_suites_read():
    suites = [read_suite(str(path)) for path in (DATA / "syntaxgym").glob("*.json")]
    assert (len(suites), sum(len(suite.items) for suite in suites)) == (34, 842)


def test_blimp_counts_ties_and_resumes(model, tmp_path, monkeypatch):
    good, bad = "the dog sees the cats.", "dog the the cats sees."
    pairs, checkpoint = tmp_path / "order.jsonl", tmp_path / "scores"
    rows = [(good, bad), (bad, good), ("the wug.", "the dax."), (good, "of")]
    pairs.write_text(
        "\n".join(json.dumps({"sentence_good": a, "sentence_bad": b}) for a, b in rows)
    )
    options = {"checkpoint": checkpoint, "vocabulary": "closed"}
    first = treewise.evaluate_blimp(model, pairs, limit=3, **options).all
    assert (first.right, first.wrong, first.ties) == (1, 1, 1)
    assert first.accuracy == pytest.approx(100 / 3)

    checkpoint.write_text(checkpoint.read_text() + '\n{"cut off')
    asked, perplexity = [], RNNGLanguageModel.perplexity
    monkeypatch.setattr(
        RNNGLanguageModel, "perplexity", lambda m, t: asked.extend(t) or perplexity(m, t)
    )
    assert treewise.evaluate_blimp(model, pairs, **options).paradigms["order"].pairs == 4
    assert [sentence.text for sentence in asked] == ["of"]
    with pytest.raises(treewise.ConfigError, match="not a checkpoint of this model"):
        treewise.evaluate_blimp(model, pairs, beam=BeamConfig(action_beam=5), **options)


def test_blimp_warns_of_a_sentence_at_its_own_file_and_line(model, tmp_path, caplog):
    several = "The dog sees. The cats see."
    first, second = tmp_path / "p.csv", tmp_path / "q.csv"
    first.write_text(f"Gut;Schlecht\nthe dog.;dog the.\nthe cats.;{several}\n")
    second.write_text(f"Gut;Schlecht\nA dog sees. {several};the dog.\n")
    treewise.evaluate_blimp(model, [first, second], good="Gut", bad="Schlecht")
    warnings = [message for message in caplog.messages if "several sentences" in message]
    assert [message.split(": ")[0] for message in warnings] == [f"{first}:3", f"{second}:2"]


def test_the_regression_equals_its_textbook_form():
    random = np.random.default_rng(0)
    x, clusters = (
        np.column_stack([np.ones(4000), random.normal(size=(4000, 2))]),
        np.arange(4000) // 8,
    )
    y = x @ [300, 5, 2] + random.normal(size=4000) * 2
    bread = np.linalg.inv(x.T @ x)
    residuals = y - x @ bread @ x.T @ y
    scores = [x[clusters == k].T @ residuals[clusters == k] for k in range(500)]
    covariance = bread @ sum(np.outer(s, s) for s in scores) @ bread * 500 / 499
    both = effect(x, y, clusters, [1, 2])
    assert both.estimate == pytest.approx(7, abs=0.15)
    assert both.standard_error == pytest.approx(math.sqrt(covariance[1:, 1:].sum()))
    # Without the last predictor the residual variance doubles.
    assert held_out_gain(x[:, :2], x, y, clusters).estimate == pytest.approx(
        math.log(2) / 2, abs=0.03
    )


def test_a_planted_effect_is_found_across_two_tables(model, tmp_path, run):
    lines = [" ".join(Tree.from_string(t).leaves()).replace(" .", "!") for t in toy_treebank(60, 5)]
    words = [word for result in model.surprisal(lines) for word in result.words]
    noise = np.random.default_rng(0).normal(size=len(words))
    shown = [f"{word.text}\t{k}\t1" for k, word in enumerate(words)]
    times = [f"1,{k},{300 + 4 * word.surprisal + noise[k]}" for k, word in enumerate(words)]
    (tmp_path / "words.tok").write_text("\n".join(["word\tzone\titem", *shown]))
    (tmp_path / "times.csv").write_text("\n".join(["item,zone,meanItemRT", *times[:-5][::-1]]))
    arguments = ("evaluate", "reading-times", tmp_path, "--model", model.path)
    report = json.loads(run(*arguments, "--format", "json").out)
    assert report["words"] == len(words) - 5 - 2
    assert report["surprisal"]["estimate"] == pytest.approx(4, abs=0.3)
    assert report["gain"]["estimate"] > 0.5
    assert "no column is named 'rt'" in run(*arguments, "--time", "rt").err


def test_tables_of_words_and_times_must_be_in_step(tmp_path, caplog):
    def read(shown, timed):
        (tmp_path / "words.csv").write_text("i,at,w\n" + shown)
        (tmp_path / "times.csv").write_text("i,at,w,t\n" + timed)
        layout = TableLayout(column="w", group=("i",), position="at")
        return read_timed_words(tmp_path, layout, ["t"], None)

    with pytest.raises(InputError, match=r"times\.csv:2: the word is 'b', but 'a' in"):
        read("1,1,a\n1,2,b\n1,3,c\n", "1,1,b,5\n1,2,c,5\n")
    timed = read("1,1,a\n1,2,peeked\n", "1,2,peaked,6\n1,1,a,4\n1,1,a,NA\n1,1,a,6\n")
    assert timed.numbers == [{0: 5, 1: 6}]
    assert "1 row(s) disagree" in caplog.text


def test_a_suite_may_number_its_regions_as_a_data_frame_does(tmp_path):
    path = write_suite(tmp_path, "s", "(3;%good%) < (3;%bad%)")
    path.write_text(path.read_text().replace('"region_number": 3', '"region_number": 3.0'))
    assert read_suite(str(path)).items[0].conditions["good"][3] == "sees"
