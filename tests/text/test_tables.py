import csv
import io

import openpyxl
import pytest

from treewise import InputError
from treewise.text.table_files import ExtendedTable, read_table


def read(tmp_path, content, name="table.txt"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(str(tmp_path / name), "word")


def words(table):
    return [row.cell(table.column("word")) for row in table.rows if not row.blank]


def extended(table, value=1.5):
    return ExtendedTable(table, ("new",), tuple(None if r.blank else (value,) for r in table.rows))


@pytest.mark.parametrize(
    "content",
    [
        'id,word\n1,NA\n2,"null,"\n3,"""Go"\n',
        '\ufeffid;word\r\n1;NA\r\n2;null,\r\n3;"""Go"',
        'sep=;\nMy words, 2026\n\n"id";"Word "\n1;NA\n;\n\n2;null,\n3;"Go\n',
        'id\tword\n1\tNA\n2\tnull,\n3\t"Go\n',
        'id\tword\n1\tNA\n2\t"null,"\n3\t"""Go"\n'.encode("utf-16"),
        'word\nNA\nnull,\n"Go\n',
    ],
)
def test_one_table_saved_many_ways(content, tmp_path):
    assert words(read(tmp_path, content)) == ["NA", "null,", '"Go']


def test_a_storys_quotes_stay_in_a_tsv(tmp_path):
    table = read(tmp_path, 'word\tn\n"Go\t1\nhome,"\t2\n"now"\t3\n')
    assert words(table) == ['"Go', 'home,"', '"now"']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('n,word\n1,"Go\n2,home"\n', r":2: a stray double quote.*line 3"),
        ("n,word\n1,a\n2,well, yes\n", ":3: 3 cells, but the header on line 1 has 2"),
        ("n,words\n1,a\n", "(?s):1: no column is named 'word'.*did you mean words"),
        ("word,word\na,b\n", ":1: two columns"),
        ("\n", "the table is empty"),
        (b"PK\x03\x04 cut off", "not a readable xlsx"),
    ],
)
def test_ambiguous_tables_get_a_message(content, message, tmp_path):
    with pytest.raises(InputError, match=message):
        words(read(tmp_path, content))


def test_rows_come_back_as_they_were_spelt(tmp_path):
    table = read(tmp_path, 'Title\nword;rt;note\n"a";0,50;007\n\nb;1,0\n"c\nd";2;=x\n')
    assert extended(table).to_text() == (
        'Title\nword;rt;note;new\n"a";0,50;007;1,500000\n\nb;1,0;;1,500000\n"c\nd";2;=x;1,500000\n'
    )


@pytest.mark.parametrize("content", ['word,n\n"Go,1\nhome,2\n', 'word\n"Go\nwell, yes\n'])
def test_a_table_read_leniently_is_written_as_valid_csv(content, tmp_path):
    table = read(tmp_path, content, "table.csv")
    rows = list(csv.DictReader(io.StringIO(extended(table, '(TOP ", a').to_text())))
    assert [(row["word"], row["new"]) for row in rows] == [(w, '(TOP ", a') for w in words(table)]


def test_a_workbook_keeps_its_cells_and_gains_no_formula(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("items")
    for row in (["My title"], ["n", "word"], [1, "NA"], [], ["=A3+1", 7]):
        sheet.append(row)
    book.save(tmp_path / "in.xlsx")
    table = read_table(str(tmp_path / "in.xlsx"), "word")
    assert words(table) == ["NA", "7"]

    extended(table, "=1+1").write(tmp_path / "out.xlsx")
    saved = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert saved.sheetnames == ["Sheet", "items"]
    cells = [(cell.value, cell.data_type) for cell in saved["items"][5]]
    assert cells == [("=A3+1", "f"), (7, "n"), ("=1+1", "s")]

    extended(read(tmp_path, "word\n=SUM(A1)\n")).write(tmp_path / "new.xlsx")
    assert openpyxl.load_workbook(tmp_path / "new.xlsx").active["A2"].data_type == "s"
