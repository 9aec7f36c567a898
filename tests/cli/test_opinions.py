"""sentiment --opinions, its summary and its plot."""

import csv
import json
from itertools import count
from types import SimpleNamespace

import pytest

import treewise
from treewise.plots.figures import plot_opinions
from treewise.recursive.indexed import IndexedTree
from treewise.sentiment import structure
from treewise.sentiment.opinion_ranker import readings
from treewise.sentiment.opinion_summary import summarize_opinions
from treewise.sentiment.opinions import judge_claims, why_no_opinions
from treewise.sentiment.parse_nodes import positions
from treewise.text.sentences import from_tree
from treewise.trees.binary import binarize

TEXT = "Great food but the service was dreadful"
EXPECTED = [("food", "Great", "positive"), ("service", "dreadful", "negative")]
WRITTEN = (
    "target,target_2,opinion,opinion_sentiment\nx,Room,clean,positive\nx,rooms,Clean,positive\n"
    "x,rooms,small,negative\nx,bus,late,negative\nx,bus,slow,negative\nx,NA,NA,NA\n"
)


def triples(rows, target="target"):
    return [(row[target], row["opinion"], row["opinion_sentiment"]) for row in rows]


def pruned(tree, wanted):
    places = count()

    def rebuild(node, below):
        if node.word:
            return node if next(places) in wanted else None
        children = [own for own in below if own is not None]
        return treewise.Tree(node.label, children) if children else None

    return tree.fold(rebuild)


@pytest.fixture
def reviews(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text(f"target,text\n1,We came at six.  {TEXT}\n2,It is Monday.\n")
    return path


@pytest.mark.parametrize("format", ["tsv", "csv", "json"])
def test_text_gets_a_row_for_each_opinion(run, format):
    status, out, _ = run("sentiment", "--text", TEXT, "--opinions", "--format", format)
    lines, delimiter = out.splitlines(), "," if format == "csv" else "\t"
    rows = (
        map(json.loads, lines) if format == "json" else csv.DictReader(lines, delimiter=delimiter)
    )
    assert (status, triples(rows)) == (0, EXPECTED)


def test_python_gives_the_same_beside_the_same_classes():
    model = treewise.load()
    (result,), (plain,) = model.sentiment(TEXT, opinions=True), model.sentiment(TEXT)
    assert triples(treewise.to_frame(result, unit="opinion").to_dict("records")) == EXPECTED
    assert result.phrases == plain.phrases
    assert [own.target for own in summarize_opinions(result).most("negative")] == ["service"]
    with pytest.raises(treewise.ConfigError, match="opinions=True"):
        plain.rows("opinion")
    (given,) = model.sentiment([plain.tree], opinions=True)  # labelled with classes, so parsed anew
    assert given.opinions == result.opinions


def test_each_sentence_is_parsed_once(reviews, monkeypatch):
    model, parse, parsed = treewise.load(), structure.greedy_trees, []
    monkeypatch.setattr(
        structure, "greedy_trees", lambda p, own: parsed.extend(own) or parse(p, own)
    )
    model.sentiment([TEXT, "It is Monday."], opinions=True)
    assert [words[0] for words in parsed] == ["Great", "It"]
    parsed.clear()
    treewise.sentiment_table(model, reviews, key_phrase=True)
    assert [words[0] for words in parsed] == ["We", "Great", "It"]


def test_claims_that_share_leaves_get_the_classes_of_their_own_trees():
    model, text = treewise.load(), "The soup was not very good, but I love the really fresh bread."
    network, (parse,) = model.parts.classifier(), model.parse(text)
    (judged,) = judge_claims(network, model.parts.parser, [from_tree(parse.tree)])
    assert len(judged) >= 2
    for own in judged:
        trees = [pruned(binarize(parse.tree), positions(nodes)) for nodes in readings(own.claim)]
        encoded = [network.encoder.encode(IndexedTree.binarized(tree)) for tree in trees]
        for rows, sums in zip(network.probabilities(encoded), own.probabilities, strict=True):
            assert sums == pytest.approx([rows[-1, :2].sum(), rows[-1, 3:].sum()], abs=1e-5)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The waiter was rude about the price.", "waiter -"),
        ("Friendly staff, terrible breakfast.", "staff + | breakfast -"),
        ("The room was not clean.", "room -"),
        ("My husband hated the noise.", "noise -"),
        ("My wife ordered the delicious salmon.", "salmon +"),
        ("The plot is predictable and the characters are boring.", "plot - | characters -"),
        ("I bought this dress for my daughter and it is gorgeous.", "dress +"),
        ("I would not recommend this company to anyone.", "company -"),
        ("I'm so glad we chose this campsite.", "campsite +"),
        ("The hotel is on Main Street and the staff were lovely.", "staff +"),
        ("My daughter loves it.", ""),
        ("The book has twelve chapters.", ""),
        ("We arrived at six and checked in.", ""),
    ],
)
def test_other_domains_than_electronics(text, expected):
    (result,), signs = treewise.load().sentiment(text, opinions=True), {"p": "+", "n": "-"}
    found = (f"{own.target} {signs[own.opinion_sentiment[0]]}" for own in result.opinions)
    assert " | ".join(found) == expected


def test_a_table_keeps_its_rows_and_columns_with_offsets_into_the_cell(run, reviews):
    status, out, _ = run("sentiment", reviews, "--column", "text", "--opinions")
    *found, none = csv.DictReader(out.splitlines())
    assert (status, triples(found, "target_2")) == (0, EXPECTED)
    assert (none["target"], none["opinion"]) == ("2", "NA")
    for row in found:
        assert row["text"][int(row["target_start"]) : int(row["target_end"])] == row["target_2"]
        assert row["text"][int(row["opinion_start"]) : int(row["opinion_end"])] == row["opinion"]


def test_a_sentence_over_the_limit_costs_no_other_its_opinions(run, reviews):
    reviews.write_text(f"id,text\n1,{'The end ' * 501}came. {TEXT}\n2,\n")
    status, out, err = run("sentiment", reviews, "--column", "text", "--opinions")
    assert (status, triples(csv.DictReader(out.splitlines()))[:2]) == (3, EXPECTED)
    assert "reviews.csv:2: 1,004 tokens" in err
    assert "reviews.csv:3: the text cell is empty" in err


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_written_table_is_summed_and_plotted(run, reviews, ending):
    found, picture = reviews.with_name(f"found.{ending}"), reviews.with_name("found.svg")
    assert run("sentiment", reviews, "--column", "text", "--opinions", "-o", found)[0] == 0
    status, out, _ = run("sentiment", reviews, "--column", "text", "--summary")
    assert (status, out) == (0, f"{summarize_opinions(found)}\n")
    assert run("plot", "opinions", found, "--output", picture)[0] == 0
    assert "service" in picture.read_text("utf-8")


def test_the_summary_joins_cases_and_plurals(tmp_path):
    (path := tmp_path / "found.csv").write_text(WRITTEN)
    assert str(summarize_opinions(path)).splitlines() == [
        "Most praised  positive  negative",
        "room                 2         1  clean",
        "",
        "Most blamed   positive  negative",
        "bus                  0         2  late; slow",
        "room                 2         1  small",
    ]
    (axes,) = plot_opinions(path).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["room", "bus"]
    assert [bar.get_width() for bar in axes.patches] == [-1, -2, 2, 0]
    path.write_text(WRITTEN + "x,bus,late,maybe\n")
    with pytest.raises(treewise.InputError, match=r"found\.csv:8: .*maybe"):
        summarize_opinions(path)


def test_the_key_phrase_names_its_target(reviews):
    reviews.write_text("text\nWe came at six. The service was dreadful.\n")
    (row,) = treewise.sentiment_table(treewise.load(), reviews, key_phrase=True).records()
    assert row["key_phrase"].startswith("The service was dreadful")


def test_parts_that_cannot_find_opinions_are_named():
    english, chinese = (treewise.load(name).parts.parser() for name in ("en", "zh"))
    other = SimpleNamespace(tags=["NN", "ADJD"], labels=["NP", "VP"], vocabulary=english.vocabulary)
    five, two = SimpleNamespace(classes=[*"01234"]), SimpleNamespace(classes=["neg", "pos"])
    assert why_no_opinions(five, english) == why_no_opinions(five, chinese) == ""
    assert "Penn Treebank" in why_no_opinions(five, other)
    assert "are neg, pos" in why_no_opinions(two, english)


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--opinions", "--format", "ptb"], "--format ptb"),
        (["--format", "csv"], "--format csv"),
        (["--opinions", "--key-phrase", "--column", "text"], "choose one"),
    ],
)
def test_flags_that_do_not_fit_are_refused(run, reviews, flags, named):
    status, _, err = run("sentiment", reviews, *flags)
    assert (bool(status), named in err) == (True, True)
