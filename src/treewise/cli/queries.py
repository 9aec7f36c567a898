"""treewise trees search|measure"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from treewise.cli.output import check_output, choose_format, open_output
from treewise.cli.rows import ROW_FORMATS, RowFormat, write_rows
from treewise.cli.shared import check_typed
from treewise.cli.treebanks import (
    DEFAULT_PARSING,
    DEFAULT_TREEBANKS,
    Parsing,
    Treebanks,
    TreeSource,
)
from treewise.core.controls import spell_out
from treewise.core.errors import TreewiseError
from treewise.core.escapes import unescape
from treewise.core.files import source_name
from treewise.corpus.measuring import MeasureTable, MeasureUnit
from treewise.corpus.patterns import TreePattern, split_named
from treewise.corpus.searching import MATCH_COLUMNS, TreeMatch, find_matches

_CONTEXT_WORDS = 6


def search(
    pattern: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *paths: str,
    format: Literal["brackets", "context", "count", "tsv", "csv", "json"] | None = None,
    raw: bool = False,
    parsing: Parsing = DEFAULT_PARSING,
    files: Treebanks = DEFAULT_TREEBANKS,
) -> int:
    """Find the nodes that match a Tgrep pattern, in a treebank or in text that is parsed.

    Args:
        pattern: Such as `NP < (SBAR < WHNP)`, in quotes. Its first node is the one that is found.
        paths: Files or folders; standard input if there are none.
        format: The default is brackets, unless --output ends in .tsv, .csv, .json or .xlsx.
        raw: Search trees as they stand, with their traces and wrappers, not in normal form.
    """
    check_typed("the pattern", pattern)
    compiled = TreePattern(pattern)
    chosen = choose_format(format, files.output, ("brackets", "context", "count", *ROW_FORMATS))
    source = TreeSource(paths, files, parsing, raw)
    matches = find_matches(compiled, source.trees(prints_as_it_goes=chosen != "count"))
    if chosen == "count":
        with open_output(files.output, source.paths) as emit:
            emit(_counts(matches, source.paths))
    elif chosen in ("brackets", "context"):
        with open_output(files.output, source.paths) as emit:
            emit(map(_brackets if chosen == "brackets" else _in_context, matches))
    else:
        rows = (row for match in matches for row in match.rows())
        write_rows(MATCH_COLUMNS, rows, chosen, files.output, source.paths)
    return source.status


def measure(
    *paths: str,
    by: MeasureUnit = "sentence",
    count: Annotated[tuple[str, ...], Parameter(show_default=False)] = (),
    format: RowFormat | None = None,
    parsing: Parsing = DEFAULT_PARSING,
    files: Treebanks = DEFAULT_TREEBANKS,
) -> int:
    """Give a table of words, depth, clauses, Yngve and Frazier depth, and phrases of each kind.

    Args:
        paths: Files or folders; standard input if there are none.
        by: What a row stands for.
        count: NAME=PATTERN: add a column that counts a Tgrep pattern's matches. May be repeated.
        format: The default is tsv, unless --output ends in .csv, .json or .xlsx.
    """
    check_typed("--count", "".join(count))
    table = MeasureTable(by, split_named("--count", count))
    chosen = choose_format(format, files.output, ROW_FORMATS)
    source = TreeSource(paths, files, parsing)
    check_output(files.output, source.paths)
    try:
        table.add(source.trees(prints_as_it_goes=False))
    except (TreewiseError, KeyboardInterrupt) as error:
        if chosen == "xlsx" or not any(table.rows()):
            raise
        write_rows(table.columns(), _failing(table.rows(), error), chosen, files.output, ())
    write_rows(table.columns(), list(table.rows()), chosen, files.output, ())
    return source.status


def _failing(rows: Iterable[dict[str, Any]], error: BaseException) -> Iterator[dict[str, Any]]:
    """Yield the finished rows and then fail, so that they are kept as a draft."""
    yield from rows
    raise error


def _place(match: TreeMatch) -> str:
    return spell_out(f"{match.source}:{match.line} {match.id or ''}".rstrip())


def _brackets(match: TreeMatch) -> str:
    """The place is a comment, so that the output is itself a treebank."""
    return f"# {_place(match)}\n{match.node}"


def _in_context(match: TreeMatch) -> str:
    words = match.tree.leaves()
    left, right = words[: match.start], words[match.end :]
    if len(left) > _CONTEXT_WORDS:
        left = ["...", *left[-_CONTEXT_WORDS:]]
    if len(right) > _CONTEXT_WORDS:
        right = [*right[:_CONTEXT_WORDS], "..."]
    found = f"[[{' '.join(words[match.start : match.end])}]]"
    return f"{_place(match)}: {unescape(' '.join([*left, found, *right]))}"


def _counts(matches: Iterable[TreeMatch], paths: list[str]) -> list[str]:
    """Return a lone number for one source; for several, a line for each and their total."""
    counts = Counter(dict.fromkeys(map(source_name, paths), 0))
    counts.update(match.source for match in matches)
    if len(counts) < 2:
        return [str(counts.total())]
    width, lines = len(str(counts.total())), [*counts.items(), ("total", counts.total())]
    return [f"{number:>{width}}  {spell_out(name)}" for name, number in lines]
