"""The words within a table's rows: one row for each, a target among them, and their order."""

import csv
import datetime
import json
import random

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treewise
from tests.support import DATA, needs_data
from treewise.surprisal import scorer
from treewise.surprisal.rnng import RNNGLanguageModel
from treewise.surprisal.rows.cell_words import cell_words
from treewise.text.conventions import Conventions

SENTENCES = ["The old dog isn't here.", '"Cats,"  the king said. They see birds!']


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(rows, header=("text", "at")):
    with open("in.csv", "w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([header, *rows])
    return "in.csv"


def add(model, rows, header=("text", "at"), **options):
    return treewise.surprisal_table(model, write(rows, header), column="text", **options)


def column(table, name):
    return [record[name] for record in table.records()]


def near(values):
    return pytest.approx(values, abs=1e-4)


def words_of(model, text, **options):
    return [word for result in model.surprisal(text, **options) for word in result.words]


def test_each_word_gets_a_row_with_the_values_of_plain_text(model):
    table = add(model, zip(SENTENCES, "ab", strict=True), by_word=True, measures="all")
    expected = [word for text in SENTENCES for word in words_of(model, text, measures="all")]
    assert column(table, "word") == " ".join(SENTENCES).split()
    assert column(table, "word_position") == [1, 2, 3, 4, 5, 1, 2, 3, 4, 5, 6, 7]
    assert column(table, "at") == ["a"] * 5 + ["b"] * 7
    for name in ("surprisal", "entropy", "top_down", "unknown"):
        assert column(table, name) == near([getattr(word, name) for word in expected])


def test_the_words_of_a_region_keep_the_regions_before_them(model):
    rows = [("The old", 1), ("", 1), ("dog sees. The cats", 1), ("see.", 1)]
    table = add(model, rows, group="at", by_word=True, positions=True)
    expected = [word.surprisal for word in words_of(model, "The old dog sees. The cats see.")]
    assert column(table, "surprisal") == near([*expected[:2], None, *expected[2:]])
    assert column(table, "word_position") == [1, 2, None, 1, 2, 3, 4, 1]
    assert column(table, "sentence_id") == [1, 1, None, 1, 1, 2, 2, 2]
    assert column(table, "token_id") == [1, 2, None, 3, 4, 1, 2, 3]


@given(st.lists(st.text("ab.,'\"-($é", min_size=1, max_size=6), max_size=6), st.sampled_from(" \n"))
def test_words_are_what_stands_between_spaces(words, space):
    assert [word.text for word in cell_words(space.join(words), Conventions())] == words


def test_chinese_words_are_the_users_or_else_the_models():
    zh = treewise.load("zh")
    table = add(zh, [("我们 喜欢 这本书。", 1), ("我们喜欢这本书。", 1)], by_word=True)
    found = [word.text for word in words_of(zh, "我们喜欢这本书。")]
    assert column(table, "word") == ["我们", "喜欢", "这本书。", *found]
    assert None not in column(table, "surprisal")


@pytest.mark.parametrize("base", [0, 1])
def test_a_target_keeps_the_rows_and_shows_its_word(model, base):
    rows = [(SENTENCES[0], 3 + base), (SENTENCES[1], f"{4 + base}.0")]
    table = add(model, rows, target="at", target_base=base)
    expected = [words_of(model, SENTENCES[0])[3], words_of(model, SENTENCES[1])[4]]
    assert table.columns == ("target_word", "surprisal")
    assert column(table, "target_word") == ["isn't", "They"]
    assert column(table, "surprisal") == near([word.surprisal for word in expected])


def test_spillover_is_merged_with_the_target_or_has_rows_of_its_own(model, caplog):
    words = words_of(model, SENTENCES[0], measures="all")
    options = {"target": "at", "spillover": 2, "measures": ["surprisal", "entropy"]}
    [merged] = add(model, [(SENTENCES[0], 2)], **options).records()
    assert merged["target_word"] == "old dog isn't"
    assert merged["surprisal"] == near(sum(word.surprisal for word in words[1:4]))
    assert merged["entropy"] == near(words[3].entropy)
    assert not caplog.text

    table = add(model, [(SENTENCES[0], 2), (SENTENCES[0], 5)], by_word=True, **options)
    assert column(table, "from_target") == [0, 1, 2, 0]
    assert column(table, "surprisal") == near([word.surprisal for word in words[1:]])
    assert "in.csv:3: fewer than 2 word(s) follow the target" in caplog.text


def test_a_row_with_no_target_is_kept_with_a_warning(model, caplog):
    rows = [("The dog sees.", 2), ("The cats see.", "NA")]
    assert add(model, rows, target="at").values[1] == (None, None)
    assert "in.csv:3: at has no number" in caplog.text
    distances = column(add(model, rows, target="at", by_word=True), "from_target")
    assert distances == [-1, 0, 1, None, None, None]
    kept = add(model, rows, target="at", by_word=True, spillover=0)
    assert column(kept, "word") == ["dog", None]


def test_another_model_is_read_at_the_same_word(model, causal):
    table = add(model, [(SENTENCES[0], 4)], target="at", also=f"hf:{causal}")
    expected = words_of(treewise.load(f"hf:{causal}"), SENTENCES[0])[3].surprisal
    assert column(table, "surprisal_tiny") == near([expected])


@pytest.mark.parametrize(
    ("cell", "flags", "message"),
    [
        ("4", "--target at", "in.csv:3: at is 4, past the end of the 3 word(s) of 'The cats see.'"),
        ("3", "--target at --target-base 0", "in.csv:3: at is 3, past the end"),
        ("0", "--target at", "pass --target-base 0"),
        ("-1", "--target at", "in.csv:3: at is -1, but words are counted from 1"),
        ("1.5", "--target at", "in.csv:3: the at cell holds 1.5, not a whole number"),
        ("inf", "--position at", "in.csv:3: the at cell holds inf, not a whole number"),
        ("cats", "--target at", "in.csv:3: the at cell holds 'cats', which is not a number"),
        ("", "--position at", "in.csv:3: the at cell has no number"),
        ("1", "--target place", "in.csv:1: no column is named 'place'"),
        ("1", "--target at --target-base 2", "target_base is 2"),
        ("1", "--target at --spillover -1", "spillover is -1"),
        ("1", "--spillover 1", "without --target"),
    ],
)
def test_a_bad_position_is_refused(model, run, cell, flags, message):
    table = write([("The dog sees.", 1), ("The cats see.", cell)])
    status, out, err = run(
        "surprisal", table, "--column", "text", *flags.split(), "--model", model.path
    )
    assert (status in (1, 2), out) == (True, "")
    assert message in err


@pytest.mark.parametrize("flag", ["--by-word", "--target a", "--position a", "--spillover 0"])
def test_the_flags_need_a_table(run, flag):
    status, _, err = run("surprisal", "--text", "It is.", *flag.split())
    assert (status, flag.split()[0] in err) == (2, True)


def test_unit_word_points_to_by_word(model, run):
    command = [
        "surprisal",
        write([("The dog sees.", 1)]),
        "--column",
        "text",
        "--model",
        model.path,
    ]
    assert "--by-word" in run(*command, "--unit", "word").err
    assert "--by-word" not in run(*command).err


def test_a_table_too_large_by_word_is_refused(model, monkeypatch):
    monkeypatch.setenv("TREEWISE_MAX_CELLS", "9")
    with pytest.raises(treewise.InputError, match="more than 9 cells"):
        add(model, [(SENTENCES[0], 1)], by_word=True)


def test_an_interrupt_counts_only_the_words_that_are_done(model, run, monkeypatch):
    measure = RNNGLanguageModel.measure

    def interrupting(self, sentences, measures):
        if sentences[0].text.startswith("The"):
            raise KeyboardInterrupt
        return measure(self, sentences, measures)

    monkeypatch.setattr(scorer, "_BATCH", 1)
    monkeypatch.setattr(RNNGLanguageModel, "measure", interrupting)
    table = write([("The dog.", 1), ("A dog sees.", 1)])
    status, out, err = run(
        "surprisal", table, "--column", "text", "--by-word", "--model", model.path
    )
    assert (status, out.splitlines()[1]) == (130, "The dog.,1,The,1,NA")
    assert "3 finished row(s)" in err


@pytest.mark.parametrize("source", ["in.csv", "in.xlsx"])
@pytest.mark.parametrize("flags", [["--by-word"], ["--target", "at"]], ids=" ".join)
def test_a_word_stays_text_in_every_format(model, run, source, flags):
    words = ["=1+1", "@me", "007", '"a,b', "<b>&amp;"]
    rows = [(f"the {word}", 2) for word in words]
    book = openpyxl.Workbook()
    for row in [("text", "at"), *rows]:
        book.active.append(row)
    book.save("in.xlsx")
    write(rows)
    for name in ("out.csv", "out.json", "out.xlsx"):
        command = [
            "surprisal",
            source,
            "--column",
            "text",
            *flags,
            "--model",
            model.path,
            "-o",
            name,
        ]
        assert run(*command).status == 0

    own = slice(1, None, 2) if "--by-word" in flags else slice(None)
    with open("out.csv") as text, open("out.json") as records:
        assert [row[2] for row in csv.reader(text)][1:][own] == ["'=1+1", "'@me", *words[2:]]
        assert [[*json.loads(line).values()][2] for line in records][own] == words
    cells = openpyxl.load_workbook("out.xlsx").active["C"][1:][own]
    assert [(cell.value, cell.data_type) for cell in cells] == [(word, "s") for word in words]


def test_a_workbooks_cells_keep_their_types_when_rows_repeat(model, caplog):
    book, day = openpyxl.Workbook(), datetime.datetime(2020, 1, 2)
    for row in (["Study 1"], ["text", "code", "n", "day", "ok"], ["A dog.", "12", 3, day, True]):
        book.active.append(row)
    book.save("in.xlsx")
    treewise.surprisal_table(model, "in.xlsx", column="text", by_word=True).write("out.xlsx")
    title, _, *rows = openpyxl.load_workbook("out.xlsx").active.values
    assert title[0] == "Study 1"
    assert [row[1:6] for row in rows] == [("12", 3, day, True, word) for word in ("A", "dog.")]
    assert "out.xlsx is a new workbook" in caplog.text


def test_new_columns_are_typed_and_take_no_name_of_the_users(model):
    pytest.importorskip("pandas")
    table = add(model, [("A 12", 2, "x")], ("text", "at", "word"), target="at", by_word=True)
    frame = treewise.to_frame(table)
    assert (list(frame["word"]), list(frame["word_2"])) == (["x", "x"], ["A", "12"])
    assert frame["from_target"].dtype == "Int64"


@pytest.mark.parametrize("group", [(), "story"])
def test_position_orders_the_reading_and_not_the_output(model, caplog, group):
    stories = ["The old dog sees the small cats. The king likes the birds.", "The cooks see."]
    rows = [
        (word.text, k, story, word.surprisal)
        for story, text in enumerate(stories if group else stories[:1])
        for k, word in enumerate(words_of(model, text))
    ]
    random.Random(0).shuffle(rows)
    header = ("text", "zone", "story", "expected")
    table = add(model, rows, header, group=group, position="zone")
    assert column(table, "text") == [row[0] for row in rows]
    assert column(table, "surprisal") == near([row[3] for row in rows])
    assert not caplog.text
    with pytest.raises(treewise.InputError, match="--position"):
        add(model, rows, header, group=group)


@needs_data
def test_the_sap_garden_paths_have_one_target_in_each_item(model):
    table = treewise.surprisal_table(
        model,
        DATA / "sap" / "items_ClassicGP.pivot.csv",
        column="Sentence",
        target="disambPosition_0idx",
        target_base=0,
        beam=treewise.BeamConfig(action_beam=5),
    )
    targets = {(record["item"], record["target_word"]) for record in table.records()}
    assert (len(table.records()), len(targets)) == (72, 12)
    assert ("1", "deserved") in targets
