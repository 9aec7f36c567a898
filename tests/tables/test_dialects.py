"""Delimiters, quoting and rows that are not data."""

import csv
import io
from itertools import product

import pytest

from tests.tables.support import extended, read, words
from treewise import ConfigError, InputError
from treewise.evaluation.timed_words import read_timed_words
from treewise.plots.trials import open_table, trials_of_table
from treewise.sentiment.labelled import read_labelled
from treewise.surprisal.rows.layout import TableLayout
from treewise.tables.extended import ExtendedTable
from treewise.tables.groups import group_key
from treewise.tables.texts import read_texts

TEXTS = ['"Go', 'home."', 'a ", b', "C:\\new dir", "it's; ok | #1", '"', "one\ntwo, \tx", "NA"]


def write_table(names, rows, sep, row_names, escape):
    """Write as R's write.table does: text is quoted, and nothing in it but a quote is escaped."""

    def spell(cell):
        return '"' + cell.replace('"', escape) + '"' if isinstance(cell, str) else str(cell)

    named = [[str(k)] * row_names + list(row) for k, row in enumerate(rows, 1)]
    return "".join(sep.join(map(spell, row)) + "\n" for row in [names, *named])


@pytest.mark.parametrize(
    ("sep", "row_names", "escape"), [*product(" \t,;|", (True, False), ('\\"', '""'))]
)
def test_whatever_r_writes_is_read_and_comes_back_as_csv(sep, row_names, escape, tmp_path):
    for names, texts in product(
        (["n", "word"], ["word", "n"], ["word"]), [TEXTS, *([text] for text in TEXTS)]
    ):
        rows = [[text if name == "word" else 7 for name in names] for text in texts]
        table = read(tmp_path, write_table(names, rows, sep, row_names, escape))
        assert words(table) == texts
        assert words(read(tmp_path, extended(table).to_text())) == texts
        back = csv.DictReader(io.StringIO(extended(table, '", x').to_text(",")), strict=True)
        assert [(row["word"], row["new"]) for row in back] == [(text, '", x') for text in texts]


@pytest.mark.parametrize(
    ("content", "expected", "warning"),
    [
        ('n,word\n1,"Go\n2,home"\n', ["Go\n2,home"], ":2: quotes join lines"),
        ('word\n"Go\nhome"\n', ["Go\nhome"], ":2: quotes join lines"),
        ('n,word\n1,"Go\nhome"\n', ["Go\nhome"], ""),
        ('n,word\n1,"Go\n2\n3,home"\n', ["Go\n2\n3,home"], ":2: quotes join lines"),
        ('word,n\n"Go,1\nnow\nhome",3\n', ["Go,1\nnow\nhome"], ":2: quotes join lines"),
        ('word,n\n"Go,1\nhome"\n', ["Go,1\nhome"], ":2: quotes join lines"),
        ('n,word\n1,"Go\n2,home,"\n', ["Go\n2,home,"], ":2: quotes join lines"),
        ('n,word,rt\n1,"Go\n2,home",6\n', ["Go\n2,home"], ":2: quotes join lines"),
        ('n, word\n1, "Go\n2, home"\n', ["Go\n2, home"], ":2: quotes join lines"),
        ('n,word\n1,"Go on, now.\n2,Go, do."\n', ["Go on, now.\n2,Go, do."], ":2: quotes join"),
        ('word,rt\n"Go,NA\nhome",3\n', ["Go,NA\nhome"], ":2: quotes join lines"),
        ('word\n"Go on.\nNow."\nHe went.\n', ["Go on.\nNow.", "He went."], ":2: quotes join"),
        ('n,word,rt\n1,"Go\nnow\nhome",6\n', ["Go\nnow\nhome"], ""),
        ('word\tn\n"Go\t1\nnow\nhome"\t3\n', ['"Go', "now", 'home"'], ":2: the quotes are read"),
        ('word\tn\n"\t1\nnow\n"\t3\n', ['"', "now", '"'], ""),
        ('word\n"Go",\nhe\n', ['"Go",', "he"], ":2: quotes that do not enclose"),
        ("Word\n\nn,word\n1,a\n", ["a"], ":3: this row also names the column"),
        ("Word\nn\tword\n1\ta\n", ["a"], ""),
        ("word\nA, word, b.\nC, d.\n", ["A, word, b.", "C, d."], ":2: this row also names"),
        ("Title\nn, word\n1, a\n", [" a"], ""),
        ("token\nHe\nkept\nhis\nword\ntoday\n", ["today"], ":5: this row is taken for the header"),
        ('n,word\n1,"Go" now\n', ['"Go" now'], ":2: quotes that do not enclose"),
        ('n\tword\n1\t"now"\n', ['"now"'], ":2: the quotes are read as part of the text"),
        ('n\tword\n1\t"a,b"\n', ["a,b"], ":2: the quotes round cells"),
        ('n\tword\n1\t"\n2\ta\n3\t"\n', ['"', "a", '"'], ""),
        ('n,word\n1,"C:\\"\n2,"say \\""hi"""\n', ["C:\\", 'say \\"hi"'], ""),
        ('n,word\n1,a \\"b\n', ['a \\"b'], ":2: the backslash before a quote"),
        ("n\tword\n1\t7\ta\n2\t7\tb\n", ["a", "b"], ":2: each row has a cell more"),
        ("word\n1\ta b\n2\tc\n", ["a b", "c"], ":2: each row has a cell more"),
        ("word\n1 a\n2 b\n", ["1 a", "2 b"], ":2: the number that starts each row"),
        ('"n","word"\n"1","a",\n"2","b",\n', ["a", "b"], ""),
        ("n,word\n1,a\nN, Word\n2,b\n", ["a", " Word", "b"], ":3: this row repeats the header"),
        ("n,word\n1,a\nTotal,1\n\n", ["a", "1"], ":3: the row 'Total'"),
        ("n,word,rt\n,grand total:,9\n1,a,2\n", ["grand total:", "a"], ":2: the row 'grand"),
        (",n,word\n1,1,a\n2,Total,\n", ["a", ""], ":3: the row 'Total'"),
        ("word,n\na,1\ntotal,2\nword,3\nmess,4\n", ["a", "total", "word", "mess"], ""),
    ],
)
def test_a_doubtful_reading_draws_a_warning(content, expected, warning, tmp_path, caplog):
    assert words(read(tmp_path, content, "table.csv")) == expected
    assert len(caplog.records) == bool(warning)
    assert warning in caplog.text


ESSAYS = [
    "Dear Sir,\n\nFirst, I agree. Cities are big, loud, and dear.\n\nSincerely,\nAnn",
    "However, it rains.\nLater, it snows.",
    'I like apples,pears,and plums.\nMy mother,who said "no",paid over 1,000 for them.',
]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(
    "names", ["word", "id word", "word id", "name word", "word name", "id name word score"]
)
def test_essays_of_several_paragraphs_are_read_quietly(names, quoting, tmp_path, caplog):
    writer = csv.DictWriter(out := io.StringIO(), names.split(), "", "ignore", quoting=quoting)
    writer.writeheader()
    writer.writerows({"id": 1, "name": "Ann", "word": essay, "score": 4.5} for essay in ESSAYS)
    assert words(read(tmp_path, out.getvalue(), "essays.csv")) == ESSAYS
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ('n,word\n1,"Go\n2,home"\n', {"quoting": "none"}, ['"Go', 'home"']),
        ('n,word\n1,"Go\n2,home"\n', {"quoting": "double"}, ["Go\n2,home"]),
        ('n\tword\n1\t"now"\n', {"quoting": "double"}, ["now"]),
        ('n,word\n1,a \\"b\n', {"quoting": "backslash"}, ['a "b']),
        ("n  word\n 1  a\n10  b\n", {"delimiter": "space"}, ["a", "b"]),
        ("word\nword,a\nb,c\n", {"delimiter": "tab"}, ["word,a", "b,c"]),
        ("Word\nword, n\na, 1\n", {"delimiter": ","}, ["a"]),
        ("n:word\n1:a,b\n", {"delimiter": ":"}, ["a,b"]),
        ("n\tword\n1\ta\n", {"delimiter": "\\t"}, ["a"]),
    ],
)
def test_a_named_dialect_is_taken_at_its_word(content, options, expected, tmp_path, caplog):
    table = read(tmp_path, content, **options)
    assert (words(table), caplog.text) == (expected, "")
    assert words(read(tmp_path, extended(table, "a, b").to_text(","))) == expected


@pytest.mark.parametrize("name", ["table.csv", "table.tsv"])
@pytest.mark.parametrize("after", [[], ["then", "he", "left, sadly"]])
@pytest.mark.parametrize(
    "line", ["word;—but", "Word,—and", "a|word", "A deed, word, and look.", "Word; deed.", "word,"]
)
def test_text_that_names_a_lone_column_is_not_its_header(line, after, name, tmp_path, caplog):
    texts = ["He", "kept", "his", line, *after]
    table = read(tmp_path, "\n".join(["word", *texts]), name)
    assert (words(table), caplog.text) == (texts, "")


def test_a_sentence_does_not_stand_in_for_a_missing_header(tmp_path):
    with pytest.raises(InputError, match=":1: no column is named 'word'"):
        read(tmp_path, "sentence\nA deed, word, and look.\nHe left.\n")


def test_a_dialect_that_does_not_fit_is_refused(tmp_path):
    with pytest.raises(InputError, match=":2: a stray double quote"):
        read(tmp_path, 'n,word\n1,"Go\n', quoting="double")
    for options in ({"delimiter": "tabs"}, {"delimiter": '"'}, {"quoting": "r"}):
        with pytest.raises(ConfigError, match=next(iter(options))):
            read(tmp_path, "word\n", **options)


def test_the_csv_modules_limit_is_put_back(tmp_path):
    before = csv.field_size_limit(1000)
    try:
        assert words(read(tmp_path, f'n,word\n1,"{"a" * 2000}"\n')) == ["a" * 2000]
        with pytest.raises(InputError):
            read(tmp_path, "n,other\n")
        assert csv.field_size_limit() == 1000
    finally:
        csv.field_size_limit(before)


def test_columns_that_share_a_name_all_reach_the_records(tmp_path):
    table = ExtendedTable(read(tmp_path, "x,word,x,,\n1,a,2,3,4\n"), ("x_2",), ((0.5,),))
    assert table.records() == [{"x": "1", "word": "a", "x_3": "2", "": "3", "_2": "4", "x_2": 0.5}]


def test_groups_are_compared_as_they_read():
    alike = ["caf\xe9 1", "cafe\u0301\xa01", " caf\xe9\u200b \uff11"]
    assert {*map(group_key, alike)} == {"caf\xe9 1"}
    assert group_key("10\xb2") != group_key("102")


def test_every_reader_takes_a_dialect_and_compares_groups_alike(tmp_path):
    path, dialect = tmp_path / "in.txt", {"delimiter": "space", "quoting": "none"}
    path.write_text('item n word\n\xe9 1 "Go\ne\u0301 2 home"\n', "utf-8")
    expected = ['"Go', 'home"']

    examples, _ = read_labelled(path, column="word", label="n", encoding=None, **dialect)
    assert [example.content for example in examples] == expected
    timed = read_timed_words(path, TableLayout(column="word", **dialect), ["n"], None)
    assert [row.cell(2) for row in timed.table.rows] == expected
    assert len(read_texts(timed.table, 2, timed.layout.group, "n").texts) == 1
    table = open_table(path, "n", "word", None, None, **dialect)
    (trial,) = trials_of_table(table, ["item"], ["n"], "word", None, None)
    assert trial.steps == expected
