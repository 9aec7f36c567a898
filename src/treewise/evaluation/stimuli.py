"""Adding predictors to a user's table of words, regions or sentences."""

import logging
import os
from collections.abc import Iterable, Sequence
from itertools import count

from treewise.core.errors import InputError
from treewise.core.files import PathLike, find_files
from treewise.core.progress import say
from treewise.evaluation.regions import measure_regions
from treewise.model import Model
from treewise.options import BeamConfig, VocabularyMode, choose_measures
from treewise.results import merge_measures
from treewise.text.table import Cell, Table
from treewise.text.table_files import ExtendedTable, read_table

log = logging.getLogger("treewise")

_SHARE_OF_WORDS = 0.95  # a story shown word by word may still have a few two-word names


def surprisal_table(
    model: Model,
    path: PathLike,
    *,
    column: str,
    group: str | Sequence[str] = (),
    split: bool = True,
    measures: str | Iterable[str] = "surprisal",
    beam: BeamConfig | None = None,
    vocabulary: VocabularyMode | None = None,
    encoding: str | None = None,
    quiet: bool = False,
) -> ExtendedTable:
    """Return a CSV, TSV or xlsx table, row for row, with a column for each measure.

    Args:
        column: The column of text.
        group: Columns whose values mark the rows of one text, which are read in file order.
            Without any, a column of single words is one text, and otherwise each row is its own.
        split: Look for sentence ends inside a text. If false, each text is one sentence.
    """
    chosen = choose_measures(measures)
    if len(find_files(path)) != 1 or os.path.isdir(path):
        raise InputError(os.fspath(path), None, "a folder; name one table")
    table = read_table(os.fspath(path), column, encoding)
    at = table.column(column)
    texts = group_rows(table, at, [group] if isinstance(group, str) else group)
    say(f"{table.source}: {sum(map(len, texts)):,} rows, read as {len(texts):,} text(s)", quiet)
    measured = measure_regions(
        model,
        [[table.rows[k].cell(at) for k in rows] for rows in texts],
        split=split,
        measures=chosen,
        beam=beam,
        vocabulary=vocabulary,
        quiet=quiet,
    )

    values: list[tuple[Cell, ...] | None] = [None] * len(table.rows)
    failures = []
    for rows, regions in zip(texts, measured, strict=True):
        for k, region in zip(rows, regions, strict=True):
            merged = merge_measures(region.tokens, "") if region.tokens else None
            values[k] = tuple(getattr(merged, name, None) for name in chosen)
            if region.failure:
                failures.append(f"{table.source}:{table.rows[k].line}: {region.failure}")
                log.warning(failures[-1])
    names = tuple(_unused(name, table.header.cells) for name in chosen)
    return ExtendedTable(table, names, tuple(values), tuple(failures))


def group_rows(table: Table, text_column: int, group: Sequence[str]) -> list[list[int]]:
    """Return the row numbers of each text. Empty rows belong to none."""
    filled = [k for k, row in enumerate(table.rows) if not row.blank]
    if not group:
        words = sum(len(table.rows[k].cell(text_column).split()) <= 1 for k in filled)
        return [filled] if words >= _SHARE_OF_WORDS * len(filled) else [[k] for k in filled]
    columns = [table.column(name) for name in group]
    texts: dict[tuple[str, ...], list[int]] = {}
    previous, scattered = None, 0
    for k in filled:
        row = table.rows[k]
        key = tuple(row.cell(column).strip() for column in columns)
        if "" in key:
            problem = f"the {group[key.index('')]} cell is empty, so the row belongs to no text"
            raise InputError(table.source, row.line, problem, "fill the column in on every row")
        if key != previous and key in texts:
            scattered = scattered or row.line
        texts.setdefault(key, []).append(k)
        previous = key
    if scattered:
        log.warning(
            "%s:%d: this row's group also has rows further up, and all are read as one text in "
            "file order; if they are separate presentations, group by a further column",
            table.source,
            scattered,
        )
    return list(texts.values())


def _unused(name: str, header: Sequence[str]) -> str:
    taken = {cell.strip().casefold() for cell in header}
    return next(new for k in count(1) if (new := name if k == 1 else f"{name}_{k}") not in taken)
