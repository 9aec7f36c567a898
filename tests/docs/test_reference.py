"""The generated reference is up to date, and the built site has no broken link."""

import logging
import re
import shutil

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config

import treewise
from tools.reference import COMMAND, FOLDER, PAGES, generate

ROOT = FOLDER.parents[1]


@pytest.mark.parametrize("name", PAGES)
def test_the_generated_page_is_up_to_date(name):
    current = (FOLDER / name).read_text("utf-8") == generate(name)
    assert current, f"docs/reference/{name} is out of date; run: {COMMAND}"


def test_the_reference_has_every_public_name():
    headings = re.findall(r"(?m)^### (\w+)$", (FOLDER / "python.md").read_text("utf-8"))
    assert sorted(headings) == treewise.__all__


def build_site(root, index):
    """Build a small manual with the project's settings, and return its first page."""
    for name in ("docs", "tools", "recipes"):
        (root / name).mkdir()
    for name in ("mkdocs.yml", "tools/site_links.py"):
        shutil.copy(ROOT / name, root / name)
    (root / "docs/index.md").write_text(f"# Start\n\n{index}")
    (root / "recipes/README.md").write_text("# A - b\n\n[back](../docs/index.md#start) [x](x.py)")
    (root / "recipes/x.py").write_text("pass")
    build(load_config(str(root / "mkdocs.yml")))
    return (root / "site/index.html").read_text("utf-8")


def warnings(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]


def test_a_link_out_of_docs_leads_to_a_copy_in_the_site(tmp_path, caplog):
    page = build_site(tmp_path, "[recipes](../recipes/#a---b) `[code](../x.md)`")
    assert warnings(caplog) == []
    assert 'href="repository/recipes/index.html#a---b"' in page
    assert "[code](../x.md)" in page
    copies = tmp_path / "site/repository/recipes"
    assert 'href="../../index.html#start"' in (copies / "index.html").read_text("utf-8")
    assert (copies / "x.py").read_text() == "pass"


@pytest.mark.parametrize("target", ["no.md", "#no", "../no.md", "../recipes/README.md#no"])
def test_a_broken_link_is_reported(target, tmp_path, caplog):
    build_site(tmp_path, f"[link]({target})")
    assert len(warnings(caplog)) == 1
