"""The manual's examples run, in order, a page at a time, and give the output that it shows."""

import io
import re
import shlex
import sys
from itertools import groupby
from pathlib import Path

import pytest

from tests.docs import workspace
from treewise.cli import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_BLOCK = re.compile(
    r"(?:<!-- (?P<note>not run|file): (?P<detail>.+) -->\n)?"
    r"```(?P<language>sh|python|text)\n(?P<body>(?s:.*?))```"
)
_DECIMAL = re.compile(r"\d+\.\d+")
_QUICKLY = ["--epochs", "1", "--hidden", "8"]
_GENERATED = ("commands.md", "python.md")


def pipelines(block):
    """Yield each line's commands, as lists of words."""
    for line in block.replace("|\n", "| ").splitlines():
        words = shlex.split(line, comments=True)
        commands = [list(own) for pipe, own in groupby(words, "|".__eq__) if not pipe]
        yield [command[command[0] == "./run" :] for command in commands]


def shows(shown, actual):
    """Return whether a page shows this output. A line of `...` stands for any lines.

    Decimals may differ a little, as they do between processors.
    """
    pattern = ""
    for line in shown.splitlines():
        parts = map(re.escape, _DECIMAL.split(line.rstrip()))
        pattern += r"(?:.*\n)*?" if line == "..." else f"({_DECIMAL.pattern})".join(parts) + r" *\n"
    found = re.fullmatch(pattern, actual.rstrip() + "\n")
    expected = pytest.approx([*map(float, _DECIMAL.findall(shown))], abs=0.02)
    return bool(found) and [*map(float, found.groups())] == expected


@pytest.mark.parametrize(
    ("shown", "same"),
    [
        ("a 1.50\nb 2\n", True),
        ("a 1.51\n...\n", True),
        ("a 1.60\n...\n", False),
        ("a 1.50\nb 3\n", False),
        ("a 1.50\n", False),
    ],
)
def test_shown_output_is_compared(shown, same):
    assert shows(shown, "a 1.5 \nb 2") == same


def run_commands(block, run, monkeypatch):
    """Run a shell block, and return what its last line prints."""
    monkeypatch.setattr("treewise.rnng.teaching._LEAST_F1", 0)  # one epoch makes a poor teacher
    for commands in pipelines(block):
        passed = ""
        for program, *arguments in commands:
            assert program == "treewise", f"mark the block of {program} as not run"
            stream = io.BufferedReader(io.BytesIO(passed.encode()))
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
            status, passed, messages = run(*arguments, *_QUICKLY * (arguments[0] == "train"))
            assert status == 0, f"treewise {shlex.join(arguments)}\n{messages}"
            if "--output" in arguments:
                assert Path(arguments[arguments.index("--output") + 1]).stat().st_size
            else:
                assert passed
    return passed


def check_flags(block):
    for commands in pipelines(block):
        for program, *arguments in commands:
            if program == "treewise":
                app.parse_args(arguments, exit_on_error=False)


def blocks(page):
    return [*_BLOCK.finditer(page.read_text("utf-8"))]


def page_id(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name not in _GENERATED and blocks(page)], ids=page_id
)
def test_the_examples_do_what_the_page_shows(page, model, run, capsys, tmp_path, monkeypatch):
    workspace.fill(tmp_path, model.path)
    monkeypatch.chdir(tmp_path)
    names, printed = {}, ""
    for note, detail, language, body in (block.groups() for block in blocks(page)):
        if language == "text":
            actual = Path(detail).read_text("utf-8") if note == "file" else printed
            assert shows(body, actual), f"the page shows\n{body}\nbut the output is\n{actual}"
        elif note == "not run":
            check_flags(body if language == "sh" else "")
        elif language == "sh":
            printed = run_commands(body, run, monkeypatch)
        else:
            capsys.readouterr()
            exec(body, names)
            printed = capsys.readouterr().out


def test_the_readmes_scores_are_those_of_the_results_page():
    table = re.findall(r"(?m)^\|.*", (ROOT / "README.md").read_text("utf-8"))
    scores = {*_DECIMAL.findall("\n".join(table))}
    results = {*_DECIMAL.findall((ROOT / "docs/reference/results.md").read_text("utf-8"))}
    assert scores
    assert scores <= results


def test_the_index_lists_every_page():
    listed = re.findall(r"\]\(([^)#]+)", (ROOT / "docs/index.md").read_text("utf-8"))
    assert {ROOT / "docs" / path for path in listed} >= {*(ROOT / "docs").glob("*/*.md")}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=page_id)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
