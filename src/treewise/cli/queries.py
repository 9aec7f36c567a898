"""treewise trees search|measure"""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Annotated, Literal, TypeVar

from cyclopts import Parameter

from treewise.cli.corpus import DEFAULT_CORPUS_FLAGS, CorpusFlags, CorpusInput
from treewise.cli.output import check_output, choose_format, open_output
from treewise.cli.rows import ROW_FORMATS, RowFormat, write_rows
from treewise.cli.shared import check_typed
from treewise.cli.tables import score_and_write
from treewise.cli.treebanks import DEFAULT_TREEBANKS, Treebanks
from treewise.core.controls import spell_out
from treewise.core.errors import ConfigError, TreewiseError
from treewise.core.escapes import unescape
from treewise.core.files import source_name
from treewise.corpus.measuring import MeasureTable, Unit
from treewise.corpus.patterns import TreePattern, split_named
from treewise.corpus.searching import MATCH_COLUMNS, TreeMatch, find_matches
from treewise.tables.extended import TABLE_FORMATS

log = logging.getLogger("treewise")

_CONTEXT_WORDS = 6
_Row = TypeVar("_Row")


def search(
    pattern: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *paths: str,
    format: Literal["brackets", "context", "count", "tsv", "csv", "json"] | None = None,
    clean: Annotated[bool, Parameter(negative="--raw")] = False,
    parsing: CorpusFlags = DEFAULT_CORPUS_FLAGS,
    files: Treebanks = DEFAULT_TREEBANKS,
) -> int:
    """Find the phrases that match a Tregex pattern, in a treebank or in raw text.

    ```shell
    treewise trees search "NP < (SBAR < WHNP)" treebank/
    treewise trees search "SBAR > NP" texts/ --input text --output found.csv
    ```

    Args:
        pattern: A Tregex pattern, in quotes. Each match is the pattern's first node.
        paths: Files or folders to read. With none, standard input is read.
        format: brackets gives each match as a tree, context shows it among its neighbouring
            words, and count gives only the number. The default is brackets, unless --output ends
            in .tsv, .csv, .json or .xlsx.
        clean: --clean removes traces and function tags before searching. --raw, the default,
            searches the trees as written.
    """
    check_typed("the pattern", pattern)
    compiled = TreePattern(pattern)
    chosen = choose_format(format, files.output, ("brackets", "context", "count", *ROW_FORMATS))
    corpus = CorpusInput(paths, files, parsing, clean, [compiled])
    matches = find_matches(compiled, corpus.trees(prints_as_it_goes=chosen != "count"))
    if chosen == "count":
        with open_output(files.output, corpus.paths) as emit:
            emit(_counts(matches, corpus.paths))
    elif chosen in ("brackets", "context"):
        with open_output(files.output, corpus.paths) as emit:
            emit(map(_brackets if chosen == "brackets" else _in_context, matches))
    else:
        rows = (row for match in matches for row in match.rows())
        write_rows(*corpus.beside_cells(MATCH_COLUMNS, rows), chosen, files.output, corpus.paths)
    return corpus.status


def measure(
    *paths: str,
    by: Unit | None = None,
    count: tuple[str, ...] = (),
    l2sca: Annotated[bool, Parameter(name="--l2sca")] = False,
    per_thousand: bool = False,
    clean: bool = False,
    format: RowFormat | None = None,
    parsing: CorpusFlags = DEFAULT_CORPUS_FLAGS,
    files: Treebanks = DEFAULT_TREEBANKS,
) -> int:
    """Measure syntactic complexity: depth, clauses, phrases, and Yngve and Frazier scores.

    ```shell
    treewise trees measure treebank/ --by file --output measures.csv
    treewise trees measure essays.csv --column essay --l2sca --output out.csv
    ```

    Args:
        paths: Files or folders to read. With none, standard input is read.
        by: What each output row describes. The default is row for a table, file with --l2sca,
            and otherwise sentence.
        count: Written NAME=PATTERN. Adds a column that counts the matches of a Tregex pattern.
            May be repeated.
        l2sca: Give the nine counts and fourteen ratios of Lu's (2010) L2 Syntactic Complexity
            Analyzer instead of the usual measures.
        per_thousand: Also give each count per thousand words, as NAME_per_1000.
        clean: Remove traces and function tags before matching --count, as for the other
            measures.
        format: The default is tsv, unless --output ends in .csv, .json or .xlsx. A table keeps
            its own format.
    """
    check_typed("--count", "".join(count))
    if by == "row" and not parsing.is_table:
        raise ConfigError("--by row is for a table; name its --column")
    by = by or ("row" if parsing.is_table else None)
    table = MeasureTable(by, split_named("--count", count), l2sca, per_thousand)
    chosen = choose_format(format, files.output, TABLE_FORMATS if by == "row" else ROW_FORMATS)
    corpus = CorpusInput(paths, files, parsing, clean, table.patterns.values())
    check_output(files.output, corpus.paths)
    trees = corpus.trees(prints_as_it_goes=False)
    if corpus.texts and by == "row":
        return score_and_write(partial(corpus.texts.measure, table, trees), chosen, files.output)
    try:
        table.add(trees)
    except (TreewiseError, KeyboardInterrupt) as error:
        if chosen == "xlsx" or not any(table.rows()):
            raise
        columns, rows = corpus.beside_cells(table.columns(), table.rows())
        write_rows(columns, _failing(rows, error), chosen, files.output, ())
    if parsing.input not in (None, "trees") and not parsing.is_table:
        measured = {row["source"] for row in table.rows()}
        for name in map(source_name, corpus.paths):
            if name not in measured:
                log.warning("%s: no sentence was parsed, so it has no row", name)
    columns, rows = corpus.beside_cells(table.columns(), table.rows())
    write_rows(columns, list(rows), chosen, files.output, ())
    return corpus.status


def _failing(rows: Iterable[_Row], error: BaseException) -> Iterator[_Row]:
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
