"""Predictors added to a user's table."""

import csv
import json
from pathlib import Path

import pytest

import treewise
from treewise.sentiment import table_rows, tables
from treewise.surprisal import scorer
from treewise.surprisal.rnng import RNNGLanguageModel

CASES = Path(__file__).parents[1] / "cases" / "tables"
SENTENCES = ["The dog isn't NA.", "The cats see null!"]


def add(model, tmp_path, rows, **options):
    (tmp_path / "in.tsv").write_text("\n".join(["item\ttext\tsurprisal", *rows]))
    return treewise.surprisal_table(model, tmp_path / "in.tsv", column="text", **options)


def bits(table):
    return [record["surprisal_2"] for record in table.records()]


def test_words_regions_and_sentences_give_the_same_values(model, tmp_path):
    words = [word for result in model.surprisal(SENTENCES) for word in result.words]
    expected = [word.surprisal for word in words]
    story = [f"1\t{word.text}\told" for word in words]
    for group in ((), "item"):
        assert bits(add(model, tmp_path, story, group=group)) == pytest.approx(expected, abs=1e-4)

    whole = [sum(expected[:4]), sum(expected[4:])]
    assert bits(add(model, tmp_path, [f"1\t{s}" for s in SENTENCES])) == pytest.approx(
        whole, abs=1e-4
    )

    regions = ["1\tThe dog", "1\t", "", "2\tThe cats see null!", "1\tisn't NA."]
    table = add(model, tmp_path, regions, group="item")
    assert bits(table) == pytest.approx(
        [sum(expected[:2]), None, whole[1], sum(expected[2:4])], abs=1e-4
    )
    assert table.to_text().split("\n")[2:4] == ["1\t\t\tNA", ""]


def test_a_group_can_be_taken_as_one_sentence(model, tmp_path):
    rows = [f"1\t{sentence}" for sentence in SENTENCES]
    split, joined = (bits(add(model, tmp_path, rows, group="item", split=s)) for s in (True, False))
    assert split[0] == pytest.approx(joined[0], abs=1e-4)
    assert joined[1] > split[1] + 1


def test_an_added_cell_never_begins_like_a_formula(model, tmp_path):
    table = add(model, tmp_path, ["1\t=1+1", "2\t@a", "3\t-b"], group="item", measures="all")
    assert [record["partial_tree"][:4] for record in table.records()] == ["(TOP"] * 3


def test_a_failed_sentence_gives_na_and_names_its_row(model, tmp_path, run, monkeypatch):
    monkeypatch.setenv("TREEWISE_MAX_TOKENS", "3")
    (tmp_path / "in.csv").write_text("text,n\nthe dog,1\nthe dog sees the cats,2\n")
    options = ("--input", "table", "--column", "text", "--model", model.path)
    status, out, err = run("surprisal", tmp_path / "in.csv", *options)
    assert (status, out.splitlines()[2]) == (3, "the dog sees the cats,2,NA")
    assert "in.csv:3: 5 tokens" in err


def test_positions_show_where_sentences_were_split(model, tmp_path):
    rows = [f"1\t{word}" for word in ("To", "New York", "Yard.", "", "His", "dog.")]
    records = add(model, tmp_path, rows, positions=True).records()
    places = [(record["sentence_id"], record["token_id"]) for record in records]
    assert places == [(1, 1), (1, 2), (1, 3), (None, None), (2, 1), (2, 2)]


def test_conditions_that_share_a_group_draw_a_warning(model, tmp_path, caplog):
    add(model, tmp_path, ["1\tThe dog sees.", "1\tThe dogs see."], group="item")
    assert not caplog.text
    add(model, tmp_path, ["1\tThe dog sees", "1\tThe dogs see"], group="item")
    assert "in.tsv:3: this row is read as continuing" in caplog.text


@pytest.mark.parametrize("options", ["--column a -o out.xls", "--text a -o out.xlsx"])
def test_an_output_that_cannot_be_written_is_refused_first(options, run):
    status, _, err = run("surprisal", *options.split(), "--model", "missing")
    assert (status, "out.xls" in err) == (2, True)


@pytest.mark.parametrize(
    "path", [p for p in sorted(CASES.iterdir()) if ".plain." not in p.name], ids=lambda p: p.name
)
def test_an_awkward_table_scores_as_its_plain_twin(path, model, run):
    plain = path.with_suffix(".plain.csv")
    grouped = ["--group", "item", "--no-split"] if plain.read_text().startswith("item") else []

    def scores(table):
        options = ["--column", "text", "--format", "json", "--model", model.path, *grouped]
        status, out, _ = run("surprisal", table, *options)
        assert status == 0
        return [
            (row["text"].split(), row["surprisal"]) for row in map(json.loads, out.splitlines())
        ]

    assert scores(path) == scores(plain)


def test_groups_that_differ_only_in_case_draw_a_warning(model, tmp_path, caplog):
    values = bits(add(model, tmp_path, ["a\tThe dog", "A\tThe dog"], group="item"))
    assert values[0] == pytest.approx(values[1])
    assert "in.tsv:3: the item values 'a' and 'A' differ only in case" in caplog.text


def test_the_dialect_flags_reach_the_reader(model, run, tmp_path):
    (tmp_path / "in.txt").write_text('n text\n1 "dog"\n')
    flags = ["--delimiter", "space", "--quoting", "none", "--model", model.path]
    out = run("surprisal", tmp_path / "in.txt", "--column", "text", "--format", "json", *flags).out
    assert json.loads(out)["text"] == '"dog"'


def test_a_token_like_a_formula_is_kept_with_a_warning(model, run):
    _, out, err = run("surprisal", "--text", "the =A1", "--input", "tokens", "--model", model.path)
    assert "\t=A1\t" in out
    assert "the token '=A1' for a formula; xlsx" in err


def interrupt_the_second_call(monkeypatch, module, name):
    function, calls = getattr(module, name), []

    def interrupting(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return function(*arguments)

    monkeypatch.setattr(module, name, interrupting)


def test_an_interrupt_keeps_the_rows_that_are_wholly_done(model, run, tmp_path, monkeypatch):
    (table := tmp_path / "in.csv").write_text("text\nA dog sees.\nA cat sees. The dog sees.\n")
    whole = treewise.surprisal_table(model, table, column="text").values[0][0]
    (tmp_path / "out.partial.csv").write_text("earlier")
    monkeypatch.setattr(scorer, "_BATCH", 2)
    interrupt_the_second_call(monkeypatch, RNNGLanguageModel, "measure")
    options = ["--column", "text", "--model", model.path, "-o", tmp_path / "out.csv"]
    status, _, err = run("surprisal", table, *options)

    kept = tmp_path / "out.partial-2.csv"
    first, second = (row["surprisal"] for row in csv.DictReader(kept.read_text().splitlines()))
    assert (status, float(first), second) == (130, pytest.approx(whole, abs=1e-3), "NA")
    assert f"1 finished row(s) are in {kept}" in err
    assert not (tmp_path / "out.csv").exists()


def test_an_interrupt_keeps_the_classified_rows(run, tmp_path, monkeypatch):
    (table := tmp_path / "in.csv").write_text("text\ngood\nbad\nfine\n")
    monkeypatch.setattr(table_rows, "_CHUNK", 2)
    interrupt_the_second_call(monkeypatch, tables, "classify")
    status, _, err = run("sentiment", table, "--column", "text", "-o", tmp_path / "out.json")
    rows = map(json.loads, (tmp_path / "out.partial.json").read_text().splitlines())
    assert (status, [row["sentiment"] is None for row in rows]) == (130, [False, False, True])
    assert "out.partial.json" in err
