"""Labels as people code them, coarse labels, long reviews, and the language of labelled text."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

import treewise
from treewise import InputError, SentimentSettings, Tree
from treewise.sentiment.coding import recode_for_scoring, recode_for_training
from treewise.sentiment.labelled import read_labelled
from treewise.sentiment.labels import find_classes
from treewise.sentiment.task import label_loss

FIVE = tuple("01234")
BLAME = ["It was awful.", "A terrible waste.", "I hated it.", "Dull and ugly."]
PRAISE = ["It was wonderful.", "A lovely gift.", "I loved it.", "Bright and charming."]
CHINESE = [
    "这家店的菜很好吃，服务也很周到。",
    "这家店太难吃了，再也不来了。",
    "房间很干净。",
    "房间很脏。",
]
GERMAN = [
    "Das Zimmer war wirklich schmutzig und leider auch ziemlich laut, deshalb kommen wir nicht.",
    "Die Aussicht ist wunderschön und das Essen schmeckt sehr gut, wir kommen gerne wieder.",
] * 2
QUICK = SentimentSettings(hidden=8, epochs=1)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(rows, name="a.csv"):
    with open(name, "w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("text", "label"), *rows])
    return name


def reviews(bad, good, name="a.csv"):
    return table([(text, bad) for text in BLAME] + [(text, good) for text in PRAISE], name)


def alternating(texts):
    return table((text, k % 2) for k, text in enumerate(texts))


def read(*paths):
    return read_labelled(paths, column="text", label="label", encoding=None)[0]


def labelled(*files):
    """Return the examples of some tables, each given as its labels between commas."""
    rows = ([("It is.", label) for label in labels.split(",")] for labels in files)
    return read(*(table(own, f"{k}.csv") for k, own in enumerate(rows)))


def spelt(recoded):
    return " ".join(example.label for example in recoded[0])


@pytest.mark.parametrize(
    ("labels", "classes", "scale", "expected"),
    [
        ("0,1", FIVE, None, "0|1 3|4"),
        ("0.0,1.0,,NA", FIVE, None, "0|1 3|4"),
        ("-1,0,1", FIVE, None, "0|1 2 3|4"),
        ("-2,-1,0,1,2", FIVE, None, "0 1 2 3 4"),
        ("1,2,3,4,5,-1,99", FIVE, None, "0 1 2 3 4"),
        ("1 star,4 Stars,★★★☆☆", FIVE, None, "0 3 2"),
        ("0,1,4", FIVE, None, "0 1 4"),
        ("FALSE,TRUE", FIVE, None, "0|1 3|4"),
        ("Neg,neutral,POSITIVE,neutral|pos", FIVE, None, "0|1 2 3|4 2|3|4"),
        ("Very negative,Negative,Positive", FIVE, None, "0 1 3"),
        ("0 | 1,2|3", FIVE, None, "0|1 2|3"),
        ("0,1,2", FIVE, "012", "0|1 2 3|4"),
        ("0,1", FIVE, "10", "3|4 0|1"),
        ("0,1", FIVE, "01234", "0 1"),
        ("1,2,3,4", FIVE, "1234", "0|1 0|1 3|4 3|4"),
        ("neg,pos", FIVE, ["pos", "neg"], "0|1 3|4"),
        ("1,2,4,5", ("neg", "pos"), None, "neg neg pos pos"),
        ("neg,pos", tuple("12345"), None, "1|2 4|5"),
        ("1,2", tuple("12345"), None, "1 2"),
        ("1,2", ("pos", "neg"), "12", "neg pos"),
        ("x,y", ("leave", "stay"), "yx", "stay leave"),
        ("NA,EU", ("EU", "NA"), None, "NA EU"),
    ],
)
def test_labels_are_read_as_the_models_classes(labels, classes, scale, expected):
    assert spelt(recode_for_scoring(labelled(labels), classes, scale and [*scale])) == expected


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        *[(labels, FIVE) for labels in ("0,1,2", "1,2", "1,2,3,4", "1", "1,7,10", "0,3,5")],
        *[(labels, FIVE) for labels in ("pos,neg,mixed", "1,4.5,5", "-1,0", "-1,0,1,2")],
        ("0,1", ("-1", "0", "1")),
        ("-1,0,1", ("0", "1")),
        ("neg,pos", ("leave", "stay")),
    ],
)
def test_scoring_refuses_labels_of_doubtful_meaning(labels, classes):
    with pytest.raises(InputError, match=r"(?s)0\.csv.*--classes"):
        recode_for_scoring(labelled(labels), classes, None)


@pytest.mark.parametrize(
    "labels",
    ["pos,neg,none", "1,3,5,99", "0,1,dunno", "-1,0,1,2", ",".join(f"{k}.5" for k in range(12))],
)
def test_training_refuses_labels_of_doubtful_meaning(labels):
    with pytest.raises(InputError, match=r"(?s)0\.csv:\d.*--classes"):
        find_classes(labelled(labels))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["0,1,2,3,4", "1,5", "0,1", "-1,0,1"], "0 1 2 3 4 0 4 0|1 3|4 0|1 2 3|4"),
        (["neg,pos", "1,2,3,4,5", "2,3"], "1|2 4|5 1 2 3 4 5 2 3"),
        (["0,1", "neg,neutral,pos"], "neg pos neg neutral pos"),
        (["-1", "1"], "-1 1"),
        (["0,1", "0,1,2"], "0 1 0 1 2"),
    ],
)
def test_the_finest_scale_of_several_files_gives_the_classes(files, expected):
    examples = labelled(*files)
    recoded = recode_for_training(examples, find_classes(examples), named=False, one_file=False)
    assert spelt(recoded) == expected


def test_three_numbered_classes_are_not_taken_for_the_lowest_of_five():
    with pytest.raises(InputError, match=r"1\.csv: the labels \(0, 1, 2\) may be"):
        recode_for_training(labelled("0,4", "0,1,2"), FIVE, named=True, one_file=False)


@pytest.mark.parametrize(
    ("last", "is_kept"),
    [
        *[(row, False) for row in (",Total,7", "Total,,4", "TOTAL:,2,7", ",2 reviews,Total")],
        *[(row, False) for row in (",Average,3.5", ",Total (n=2),", "id,text,label")],
        *[(row, True) for row in ("3,Average,3", "Total,Cheap petrol.,5", "3,Total rubbish,1")],
    ],
)
def test_a_row_of_totals_is_no_review(last, is_kept):
    Path("a.csv").write_text(f"id,text,label\n1,Fine.,3\n2,Good.,4\n{last}\n")
    assert len(read("a.csv")) == 2 + is_kept


@given(nodes=st.integers(1, 6), classes=st.integers(2, 5), seed=st.integers(0, 2**16))
def test_the_loss_is_that_of_the_summed_probability(nodes, classes, seed):
    random = np.random.default_rng(seed)
    logits = torch.tensor(3 * random.normal(size=(nodes, classes)), requires_grad=True)
    allowed = random.random((nodes, classes)) < 0.4
    literal = 0 * logits.sum()
    for row, own in zip(logits, allowed, strict=True):
        if own.any():
            inside = sum(row[k].exp() for k in range(classes) if own[k])
            literal = literal - (inside / sum(x.exp() for x in row)).log()
    fast = label_loss(logits, allowed)
    assert_close(fast, literal)
    assert_close(*(torch.autograd.grad(loss, logits) for loss in (fast, literal)))


def test_a_very_unlikely_label_has_a_finite_loss():
    loss = label_loss(torch.tensor([[500.0, 0, 0]]), np.array([[False, True, True]]))
    assert loss.item() == pytest.approx(500 - np.log(2))


@pytest.mark.parametrize(("bad", "good"), [(0, 1), (-1, 1), (1, 5), ("FALSE", "TRUE")])
def test_the_bundled_model_is_scored_on_any_usual_scale(bad, good, run):
    scores = json.loads(run("evaluate", "sentiment", reviews(bad, good), "--format", "json").out)
    assert (scores["binary_root"], scores["printed_root"]) == (100, 100)
    assert scores["read_as"]["a.csv"][str(good)].endswith("Very positive")


def test_classes_gives_a_scale_and_the_report_can_be_plotted(run):
    arguments = ("evaluate", "sentiment", reviews(1, 2))
    assert "--classes" in run(*arguments).err
    assert "1 is Very negative or Negative; 2 is" in run(*arguments, "--classes", "1,2").out
    run(*arguments, "--classes", "1,2", "--output", "r.json")
    assert treewise.plot_confusion("r.json").axes[0].get_title() == "Roots: 100.0% of 8 right"


def test_trees_and_tables_of_several_scales_train_one_model(model):
    trees = [Tree.from_string(x) for x in ("(3|4 (2 so) (4 red))", "(0|1 (-1 so) (0 old))")]
    nouns = ("dog", "cat", "bird", "ship")
    pairs = (("small", 0), ("big", 1))
    binary = table([(f"the {word} {noun}", label) for noun in nouns for word, label in pairs])
    stars = table([("the king", 3), ("red dog", 5), ("old dog", 1)], "stars.csv")
    settings = SentimentSettings(hidden=8, epochs=25, learning_rate=0.05, dropout=0.0)
    data = [*trees, binary, stars]
    trained = treewise.train_sentiment(
        data, dev=data, output="m", parser=model.path, settings=settings
    )
    found = [own.label for own in trained.sentiment(["the small cat", "the big cat", "the king"])]
    assert (found[0] in "01", found[1] in "34", found[2]) == (True, True, "2")
    assert treewise.evaluate_sentiment(trained, trees).accuracies["fine_all"].n == 5


def test_the_bundled_classes_are_kept_under_coarser_labels():
    settings = SentimentSettings(epochs=1)
    trained = treewise.train_sentiment(reviews(0, 1), classes=FIVE, output="m", settings=settings)
    found = [own.label for own in trained.sentiment(["It was superb.", "It was horrible."])]
    assert (found[0] in "34", found[1] in "01") == (True, True)


def test_the_limit_on_tokens_is_for_each_sentence_of_a_review(model, monkeypatch, caplog):
    monkeypatch.setenv("TREEWISE_MAX_TOKENS", "5")
    rows = [("The cat sees. " * 3, 1), ("The dog.", 0), ("the cat " * 3, 0), ("A cat. " * 40, 1)]
    data = table(rows)
    trained = treewise.train_sentiment(
        data, dev=data, output="m", parser=model.path, settings=QUICK
    )
    assert trained.info()["sentiment"]["data"]["train"]["words"] == 12 + 3
    assert "a.csv:4: left out: a sentence has 6 tokens" in caplog.text
    assert "a.csv:5: left out: 120 tokens, over a text's limit of 100" in caplog.text


def test_chinese_is_parsed_by_the_chinese_parser_unasked():
    trained = treewise.train_sentiment(alternating(CHINESE), output="m", settings=QUICK)
    assert trained.fingerprint("parser") == treewise.load("zh").fingerprint("parser")
    assert "房间" in trained.sentiment("房间很脏。")[0].tree.leaves()


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (GERMAN, [], "another language"),
        (CHINESE, ["--parser", "en"], "another language"),
        (CHINESE, ["--from", "en"], "leave --from out"),
        (BLAME + PRAISE + CHINESE, [], "a.csv:10: this text seems to be in another"),
        (CHINESE * 2 + BLAME, [], "a.csv:10: this text seems to be in another"),
    ],
)
def test_a_language_that_the_parser_cannot_read_is_refused(texts, options, message, run):
    status, _, err = run("train", "sentiment", alternating(texts), "--output", "m", *options)
    assert (status > 0, message in err, Path("m").exists()) == (True, True, False)


def test_scoring_refuses_or_reports_another_language(run):
    arguments = ("evaluate", "sentiment", alternating(GERMAN))
    assert "--allow-unknown" in run(*arguments).err
    assert run(*arguments, "--allow-unknown").status == 0
    status, _, err = run("evaluate", "sentiment", alternating(BLAME + CHINESE[:1]))
    assert (status, "a.csv:6: this text seems to be in another" in err) == (0, True)


def test_trees_of_another_language_get_no_english_parser(run, tmp_path):
    trees = [
        Tree(str(k % 2), [Tree("0", w) for w in text.split()]) for k, text in enumerate(GERMAN)
    ]
    treewise.train_sentiment(
        trees, dev=trees, output=tmp_path, settings=SentimentSettings(epochs=1)
    )
    status, _, message = run("sentiment", "--text", GERMAN[0], "--model", tmp_path)
    assert status != 0
    assert "--parser" in message
