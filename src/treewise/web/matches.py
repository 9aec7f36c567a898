"""A pattern's matches in one parse, listed and marked in its picture."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident
from typing import Any

from treewise.core.errors import ConfigError, InputError
from treewise.corpus.searching import search_trees
from treewise.drawing.diagram import Diagram
from treewise.drawing.svg import to_svg
from treewise.results import Parse
from treewise.web.messages import for_the_page

log = logging.getLogger("treewise")


def find_matches(pattern: str, parse: Parse) -> tuple[list[dict[str, Any]], str, list[str]]:
    """Return the matches, the picture in which they are marked, and any warnings."""
    assert parse.tree is not None
    try:
        with _collecting_warnings() as warnings:
            matches = [*search_trees(pattern, parse)]
    except InputError as error:  # as for a slow regular expression; there is no file to name
        raise ConfigError(error.problem) from None

    found, diagram = {(match.start, match.node) for match in matches}, Diagram.of(parse.tree)
    start = 0
    for node, subtree in zip(diagram.nodes, parse.tree.subtrees(), strict=True):
        node.matched = (start, subtree) in found
        start += subtree.word is not None
    rows = [
        {
            "label": match.node.label,
            "text": parse.text[parse.tokens[match.start].start : parse.tokens[match.end - 1].end],
            "start": parse.tokens[match.start].start,
            "end": parse.tokens[match.end - 1].end,
        }
        for match in matches
    ]
    warnings = [own.replace("no tree has the", "this tree has no") for own in warnings]
    return rows, to_svg([diagram]), [*map(for_the_page, warnings)]


@contextmanager
def _collecting_warnings() -> Iterator[list[str]]:
    """Take what this thread logs, which is for the page and not for the server's terminal."""
    warnings, thread = list[str](), get_ident()

    def passes(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            warnings.append(record.getMessage())
        return record.thread != thread

    log.addFilter(passes)
    try:
        yield warnings
    finally:
        log.removeFilter(passes)
