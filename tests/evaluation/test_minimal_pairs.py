import json

import openpyxl
import pytest

from treewise.core.errors import TreewiseError
from treewise.evaluation.minimal_pairs import PairReader


def read(path, **options):
    unset = dict.fromkeys(("good", "bad", "sheet", "delimiter", "quoting", "encoding"))
    pairs = PairReader(**unset | options).read(str(path))
    return [(pair.good, pair.bad, pair.paradigm, pair.term) for pair in pairs]


@pytest.mark.parametrize(
    ("text", "options", "groups"),
    [
        ("good_sentence;bad_sentence;phenomenon\nO, geldi.;O, geldim.;fiil\n", {}, ("a", "fiil")),
        ('Set 1\n\nUngrammatical,Grammatical\n"O, geldim.","O, geldi."\n,\n', {}, ("a", "other")),
        (
            "good\tsentence_good\tsentence_bad\tUID\n1\tO, geldi.\tO, geldim.\tu\n",
            {},
            ("u", "other"),
        ),
        ("x|y\nO, geldi.|O, geldim.\n", {"good": "x", "bad": "y"}, ("a", "other")),
        ('{"good_sentence": "O, geldi.", "y": "O, geldim."}', {"bad": "y"}, ("a", "other")),
    ],
)
def test_columns_are_found_or_named(text, options, groups, tmp_path):
    (tmp_path / "a.txt").write_text(text)
    assert read(tmp_path / "a.txt", **options) == [("O, geldi.", "O, geldim.", *groups)]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Good sentence", "Bad sentence"])
    book.active.append(["It is.", "It are."])
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == [("It is.", "It are.", "a", "other")]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("x,y\na,b\n", {}, "(?s)a.csv:1: no column is named 'good'.*--good and --bad"),
        ("good,y\na,b\n", {}, "(?s)a.csv:1: no column is named 'bad'.*--good and --bad"),
        ("good,bad\na,b\n", {"bad": "good"}, "both in good"),
        ("good,bad\n", {}, "no pairs found"),
        ("", {}, "no pairs found"),
        ('{"good": "a"}', {}, "a.csv:1: .*sentence_bad"),
    ],
)
def test_refusals(text, options, message, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(TreewiseError, match=message):
        read(tmp_path / "a.csv", **options)


def test_the_command_scores_a_folder_of_tables(tmp_path, run):
    good, bad = "The dog barks.", "Dog the barks."
    (tmp_path / "right.csv").write_text(f"x,y\n{good},{bad}\n{bad},{good}\n")
    (tmp_path / "wrong.tsv").write_text(f"y\tx\n{good}\t{bad}\n")
    options = ["--good", "x", "--bad", "y", "--limit", "1", "--format", "json"]
    paradigms = json.loads(run("evaluate", "blimp", tmp_path, *options)[1])["paradigms"]
    assert {name: own["accuracy"] for name, own in paradigms.items()} == {"right": 100, "wrong": 0}
