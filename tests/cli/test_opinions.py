"""sentiment --opinions, its summary and its plot."""

import csv
import json
from types import SimpleNamespace

import pytest

import treewise
from treewise.plots.figures import plot_opinions
from treewise.sentiment.opinion_patterns import find_claims
from treewise.sentiment.opinion_summary import summarize_opinions
from treewise.sentiment.opinions import pruned, why_no_opinions

TEXT = "Great food but the service was dreadful"
EXPECTED = [("food", "Great", "positive"), ("service", "dreadful", "negative")]
WRITTEN = (
    "target,target_2,opinion,opinion_sentiment\nx,Room,clean,positive\nx,rooms,Clean,positive\n"
    "x,rooms,small,negative\nx,bus,late,negative\nx,bus,slow,negative\nx,NA,NA,NA\n"
)


def triples(rows, target="target"):
    return [(row[target], row["opinion"], row["opinion_sentiment"]) for row in rows]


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


def test_claims_that_share_leaves_get_the_classes_of_their_own_trees():
    model, text = treewise.load(), "The soup was not very good, but I love the really fresh bread."
    (parse,), (result,) = model.parse(text), model.sentiment(text, opinions=True)
    claims = find_claims(parse.tree)
    alone = model.sentiment([pruned(parse.tree, claim.said) for claim in claims])
    sums = [max(sum(own.probabilities[:2]), sum(own.probabilities[3:])) for own in alone]
    assert len(result.opinions) >= 2
    for own in result.opinions:
        assert min(abs(own.opinion_probability - total) for total in sums) < 1e-5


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
