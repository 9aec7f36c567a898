"""Turning docstrings into Markdown that GitHub and MkDocs read alike."""

import re

from docstring_parser import Docstring, DocstringStyle, parse

_CODE_OR_MARK = re.compile(r"((?s:```.*?```)|`[^`]*`)|([*<])")


def read_docstring(text: str | None) -> Docstring:
    return parse(text or "", DocstringStyle.GOOGLE)


def description(docstring: Docstring) -> str:
    """Return what stands before any list of arguments."""
    return escaped(docstring.description or "").strip()


def escaped(text: str) -> str:
    """Keep * and < from being read as markup, outside code."""
    return _CODE_OR_MARK.sub(lambda m: m[1] or {"*": r"\*", "<": "&lt;"}[m[2]], text)


def item(name: str, text: str | None) -> str:
    """Return a line of a list of options, arguments or fields."""
    return f"- `{name}`" + (f": {escaped(' '.join(text.split()))}" if text else "")


def link(text: str, heading: str) -> str:
    anchor = re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
    return f"[{text}](#{anchor})"
