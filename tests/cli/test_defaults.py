"""Commands that must be right with default settings, or say why they cannot be.

A case writes its `files` into an empty folder, and there runs `args`, and `then` if it has one.

    same_total, same_last  The sum, or the last value, of `column` (surprisal) is within `within`
                           (0.02) of that from these other arguments.
    same_output            The output equals that from these other arguments.
    first_at_most          The first surprisal is no more than this.
    matches                The regular expression is found in the output.
    refused                The command fails, and its message holds this text.
    or_refused             Such a refusal is right too.
"""

import csv
import io
import json
import re

import pytest

from tests.support import CASES

_FILES = sorted((CASES / "defaults").glob("*.jsonl"))
_LINES = [line for file in _FILES for line in file.read_text("utf-8").splitlines()]
_SETUP = {"topic", "name", "files", "args", "then", "column", "within", "or_refused"}
_CHECKS = {"same_total", "same_last", "same_output", "first_at_most", "matches", "refused"}
_ERRORS = (1, 2)  # exit statuses; with 3, the command has gone on past failed sentences


def values(table, column):
    """Return a column of a table's numbers. A missing one fails the test."""
    delimiter = max("\t,;", key=table.partition("\n")[0].count)
    quoting = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
    rows = csv.DictReader(io.StringIO(table), delimiter=delimiter, quoting=quoting)
    numbers = [float(row[column].replace(",", ".")) for row in rows]
    assert numbers
    return numbers


def check(case, run, folder):
    assert case.keys() <= _SETUP | _CHECKS
    assert case.keys() & _CHECKS
    for name, text in case.get("files", {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    status, out, err = run(*case["args"])
    if status == 0 and "then" in case:
        status, out, err = run(*case["then"])
    if "refused" in case or (status and "or_refused" in case):
        assert status in _ERRORS, out
        assert case.get("refused", case.get("or_refused")) in err[err.index("error: ") :]
        return
    assert status == 0, err

    def other(key):
        outcome = run(*case[key])
        assert outcome.status == 0, outcome.err
        return outcome.out

    column = case.get("column", "surprisal")
    for key, summary in ("same_total", sum), ("same_last", lambda numbers: numbers[-1]):
        if key in case:
            expected = summary(values(other(key), column))
            assert abs(summary(values(out, column)) - expected) <= case.get("within", 0.02)
    if "same_output" in case:
        assert out == other("same_output")
    if "first_at_most" in case:
        assert values(out, column)[0] <= case["first_at_most"]
    if "matches" in case:
        assert re.search(case["matches"], out), out


@pytest.mark.parametrize("case", [*map(json.loads, _LINES)], ids=lambda case: case["name"])
def test_a_case(case, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check(case, run, tmp_path)


_SAME, _OTHER = (["surprisal", "--text", text] for text in ("It rained", "It sang"))


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("same_total", _SAME, _OTHER),
        ("same_last", _SAME, _OTHER),
        ("first_at_most", 20, 0.1),
        ("matches", "rained", "sang"),
    ],
)
def test_each_check_can_pass_and_fail(key, right, wrong, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"w.csv": "n,word\n1,It\n2,rained\n"}
    case = {"files": files, "args": _OTHER, "then": ["surprisal", "w.csv", "--column", "word"]}
    check(case | {key: right, "or_refused": "--column"}, run, tmp_path)
    with pytest.raises(AssertionError):
        check(case | {key: wrong, "or_refused": "--column"}, run, tmp_path)
