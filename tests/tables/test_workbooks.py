"""Text on its way into and out of workbooks."""

import csv
import io
import subprocess
import sys
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS, XLSM, XLSX

from tests.tables.support import extended, read, words
from treewise import TreewiseError
from treewise.cli.tables import score_and_write
from treewise.tables.files import read_table


def workbook(*cells):
    """Return a workbook of one column. A cell is text, or a number and its format."""
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for number, given in enumerate(["word", *cells], 1):
        if isinstance(given, str):
            book.active.cell(number, 1, given).data_type = "s"
        else:
            book.active.cell(number, 1, given[0]).number_format = given[1]
    book.save(stream)
    return stream.getvalue()


def edited(data, changes, parts):
    stream = io.BytesIO()
    with ZipFile(io.BytesIO(data)) as old, ZipFile(stream, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            for before, after in changes.items():
                content = content.replace(before.encode(), after.encode())
            new.writestr(name, content)
        for name, content in parts.items():
            new.writestr(name, content)
    return stream.getvalue()


def test_escapes_are_undone_once(tmp_path):
    stored, typed = "a_x000D_\nb _x005F_x000D_ _xD83D__xDE00_", "a\r\nb _x000D_ \U0001f600"
    assert words(read(tmp_path, workbook(stored))) == [typed]

    part = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/>'
    changes = {'t="n"': 't="s"', "</Types>": part + "</Types>"}
    strings = {
        "xl/sharedStrings.xml": f'<sst xmlns="{SHEET_MAIN_NS}"><si><t>{stored}</t></si></sst>'
    }
    assert words(read(tmp_path, edited(workbook((0, "General")), changes, strings))) == [typed]


def test_text_that_looks_like_an_escape_survives_writing(tmp_path):
    extended(read(tmp_path, "word\n_x0041_\x07!\n"), "_x0042_").write(tmp_path / "out.xlsx")
    assert read_table(tmp_path / "out.xlsx", "word").rows[0].cells == ["_x0041_\x07!", "_x0042_"]


def test_a_number_that_is_shown_otherwise_draws_a_warning(tmp_path, caplog):
    cells = [(0.5, "0%"), (5.5, '"$"#,##0.00'), (1000, "#,##0"), (7, "General"), (8, "0")]
    read(tmp_path, workbook(*cells))
    assert [record.args[1] for record in caplog.records] == [2, 3, 4]
    assert ":2: the cell is read as 0.5, not as its number format '0%'" in caplog.text


def sheet_of(*rows):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("changes", "warned"),
    [
        ({}, True),
        ({"><f>": ' t="str"><f>', "<v></v>": "", "<v />": "", "<v/>": ""}, True),  # as from R
        ({"><f>": ' t="str"><f>'}, False),  # each has the stored result ""
    ],
)
def test_a_formula_with_no_stored_value_draws_a_warning(changes, warned, tmp_path, caplog):
    data = sheet_of(["word", "n"], ["a", "=1+1"], ["=A2", "=2+2"])
    read(tmp_path, edited(data, changes, {}))
    expected = [(2, 2, "B"), (3, 1, "A")]  # the first row, the count and the column
    assert [record.args[1:] for record in caplog.records] == expected * warned
    assert ("no stored value is read as empty" in caplog.text) == warned


def test_a_word_with_a_note_beside_it_is_no_header(tmp_path):
    listed = sheet_of(["word"], ["his"], ["word", "a note"], ["today"])
    assert words(read(tmp_path, listed)) == ["his", "word", "today"]
    assert words(read(tmp_path, sheet_of(["Word"], ["n", "word"], [1, "a"]))) == ["a"]


def test_macros_stay_in_xlsm_and_leave_xlsx(tmp_path, caplog):
    link = '<Relationship Id="v" Type="http://x/vbaProject" Target="vbaProject.bin"/>'
    changes = {XLSX: XLSM, "</Relationships>": link + "</Relationships>"}
    table = extended(read(tmp_path, edited(workbook("a"), changes, {"xl/vbaProject.bin": "x"})))
    for name, kind in (("out.xlsm", XLSM), ("out.xlsx", XLSX)):
        table.write(tmp_path / name)
        with ZipFile(tmp_path / name) as archive:
            assert kind.encode() in archive.read("[Content_Types].xml")
            linked = b"vbaProject" in archive.read("xl/_rels/workbook.xml.rels")
            assert ("xl/vbaProject.bin" in archive.namelist()) == linked == (kind == XLSM)
        assert ("cannot hold the workbook's macros" in caplog.text) == (kind == XLSX)
        assert read_table(tmp_path / name, "word").rows[0].cells == ["a", "1.5"]


def test_a_cell_too_long_for_a_workbook_is_refused_and_the_results_are_kept(tmp_path):
    extended(read(tmp_path, "word\n" + "a" * 32_767)).write(tmp_path / "fits.xlsx")
    assert words(read_table(tmp_path / "fits.xlsx", "word")) == ["a" * 32_767]
    table = extended(read(tmp_path, "word\nb\n" + "a" * 32_768))
    with pytest.raises(TreewiseError, match=r"(?s):3: a cell is too long.*kept in .*\.csv"):
        score_and_write(lambda: table, "xlsx", str(tmp_path / "out.xlsx"))
    assert words(read_table(next(tmp_path.glob("treewise-*.csv")), "word")) == ["b", "a" * 32_768]
    assert not (tmp_path / "out.xlsx").exists()


def test_no_text_of_a_workbook_and_no_added_cell_becomes_a_formula(tmp_path, caplog):
    table = extended(read(tmp_path, workbook("=1+1", "-ish", "@me", "-", (-3.5, "General"))), "+a")
    rows = list(csv.reader(io.StringIO(table.to_text(","))))[1:]
    assert rows == [[word, "'+a"] for word in ("'=1+1", "'-ish", "'@me", "-", "-3.5")]
    assert ":2: 8 cell(s)" in caplog.text
    assert table.records()[0] == {"word": "=1+1", "new": "+a"}


FULL_DISK = """
import resource, sys
from tests.tables.support import extended, read_table
from treewise import TreewiseError
table = extended(read_table(sys.argv[1], "word"))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
try:
    table.write(sys.argv[1] + ".xlsx")
except TreewiseError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="no limit can be set on a file's size")
@pytest.mark.parametrize("rows", [20, 2000])
def test_a_full_disk_under_a_workbook_gives_one_message(rows, tmp_path, request):
    read(tmp_path, "word\n" + "a\n" * rows)
    command = [sys.executable, "-B", "-c", FULL_DISK, tmp_path / "table.txt"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=request.config.rootpath)
    assert done.stderr == ""
    assert "table.txt.xlsx: cannot be written: File too large" in done.stdout
