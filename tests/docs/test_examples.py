"""The manual's examples run, in order, a page at a time; and its links lead somewhere."""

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
_BLOCK = re.compile(r"(<!-- not run: .+ -->\n)?```(sh|python)\n((?s:.*?))```")
_QUICKLY = ["--epochs", "1", "--hidden", "8"]
by_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def pipelines(block):
    """Yield each line's commands, as lists of words, and any file that it is sent to."""
    for line in block.replace("|\n", "| ").splitlines():
        words, target = shlex.split(line, comments=True), None
        if ">" in words:
            *words, _, target = words
        commands = [list(own) for pipe, own in groupby(words, "|".__eq__) if not pipe]
        yield [command[command[0] == "./run" :] for command in commands], target


@by_page
def test_the_examples_run(page, model, run, tmp_path, monkeypatch):
    workspace.fill(tmp_path, model.path)
    monkeypatch.chdir(tmp_path)
    names = {}
    for left_out, language, block in _BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(block, names)
            continue
        for commands, target in pipelines(block):
            passed = ""
            for program, *arguments in commands:
                if left_out or program == "pytest":
                    if program == "treewise":  # its flags, at least, must exist
                        app.parse_args(arguments, exit_on_error=False)
                    continue
                assert program == "treewise", f"mark the block of {program} as not run"
                stream = io.BufferedReader(io.BytesIO(passed.encode()))
                monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
                status, passed, messages = run(*arguments, *_QUICKLY * (arguments[0] == "train"))
                assert status == 0, f"treewise {shlex.join(arguments)}\n{messages}"
                assert passed or "--output" in arguments
            if target:
                Path(target).write_text(passed, encoding="utf-8")


@by_page
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
