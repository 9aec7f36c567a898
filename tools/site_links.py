"""A MkDocs hook that makes the links that work in the repository work in the built site too.

A file outside docs/ that a page links to, such as the changelog, is added to the site under
repository/. MkDocs then checks that link and its anchor like any other.
"""

import posixpath
import re
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

_OUTSIDE = "repository"
# Code is matched first, so that what looks like a link in it is left alone.
_CODE_OR_LINK = re.compile(r"(?s:```.*?```)|`[^`\n]*`|\]\((?!\w+:|/)(?P<target>[^)#\s]+)")


def on_config(config: MkDocsConfig) -> None:
    """Give headings the anchors that GitHub gives them."""
    config.mdx_configs.setdefault("toc", {})["slugify"] = _github_anchor


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Add the files outside docs/ that pages link to, and those that these link to in turn."""
    waiting = list(files.documentation_pages())
    while waiting:
        page = waiting.pop()
        for found in _CODE_OR_LINK.finditer(page.content_string):
            if not found["target"]:
                continue
            source, place = _resolve(found["target"], page, config)
            if (
                place.startswith(f"{_OUTSIDE}/")
                and source.is_file()
                and place not in files.src_uris
            ):
                added = File.generated(
                    config, place, abs_src_path=str(source), inclusion=InclusionLevel.NOT_IN_NAV
                )
                files.append(added)
                if added.is_documentation_page():
                    waiting.append(added)


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, **_: Any) -> str:
    """Point each relative link at its file's place in the site."""

    def moved(found: re.Match[str]) -> str:
        if not found["target"]:
            return found[0]
        _, place = _resolve(found["target"], page.file, config)
        return "](" + posixpath.relpath(place, posixpath.dirname(page.file.src_uri) or ".")

    return _CODE_OR_LINK.sub(moved, markdown)


def _resolve(target: str, page: File, config: MkDocsConfig) -> tuple[Path, str]:
    """Return the file that a link means, and its place in the site. A folder means its README."""
    docs = Path(config.docs_dir).resolve()
    source = (Path(str(page.abs_src_path)).parent / target).resolve()
    if source.is_dir():
        source /= "README.md"
    if source.is_relative_to(docs):
        return source, source.relative_to(docs).as_posix()
    if source.is_relative_to(docs.parent):
        return source, f"{_OUTSIDE}/{source.relative_to(docs.parent).as_posix()}"
    return source, target  # outside the repository: MkDocs reports it as not found


def _github_anchor(heading: str, separator: str) -> str:
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", separator)
