"""Searching and measuring a table's column of texts, such as a corpus of learners' essays."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from treewise.core.errors import quoted
from treewise.core.files import PathLike
from treewise.core.options import ParseMethod
from treewise.core.progress import Progress
from treewise.corpus.measuring import MeasureTable
from treewise.corpus.patterns import TreePattern
from treewise.corpus.sources import CorpusTree, from_parse
from treewise.lexicon.coverage import check_coverage
from treewise.model import Model
from treewise.parsing.methods import find_method, parsing_conventions
from treewise.tables.dialects import Quoting
from treewise.tables.extended import ExtendedTable, TableInterrupt, unused_names
from treewise.tables.files import read_table
from treewise.tables.table import Cell, Row, Table
from treewise.text.input_warnings import InputWarner
from treewise.text.sentences import InputKind, Sentence, read_sentences

log = logging.getLogger("treewise")

_CHUNK = 500  # sentences that are parsed at a time
_JUDGED = 2_000  # sentences, by which the language of a table is judged
_NO_TEXT = ("NA", "NaN", "#N/A")


def measure_table(
    model: Model,
    path: PathLike,
    *,
    column: str = "text",
    count: Mapping[str, str] | None = None,
    l2sca: bool = False,
    per_thousand: bool = False,
    method: ParseMethod | None = None,
    seed: int = 0,
    sheet: str | None = None,
    delimiter: str | None = None,
    quoting: Quoting | None = None,
    encoding: str | None = None,
    allow_unknown: bool = False,
    quiet: bool = False,
) -> ExtendedTable:
    """Return a CSV, TSV or xlsx table, row for row, with the syntactic measures of each text.

    The arguments are those of `measure_trees`, `Model.parse` and `surprisal_table`.
    """
    measures = MeasureTable("row", count or {}, l2sca, per_thousand)
    table = read_table(path, column, encoding, sheet, delimiter=delimiter, quoting=quoting)
    texts = TextColumn(table, column, "text", measures.patterns.values())
    return texts.measure(measures, texts.trees(model, method, seed, allow_unknown, quiet))


class TextColumn:
    """A table's texts, to be parsed for some patterns. A tree has the line of its row."""

    def __init__(
        self, table: Table, column: str, kind: InputKind, patterns: Iterable[TreePattern]
    ) -> None:
        self._table, self._at, self._kind = table, table.column(column), kind
        self._tags = False
        for pattern in patterns:
            pattern.refuse_traces()
            self._tags |= pattern.needs_function_tags
        self.failures: dict[int, str] = {}
        """By line, why a text has no trees or lacks some."""

    def trees(
        self, model: Model, method: ParseMethod | None, seed: int, allow_unknown: bool, quiet: bool
    ) -> Iterator[CorpusTree]:
        conventions, part = parsing_conventions(model.parts, method), find_method(method).part
        rows, warner = self._table.rows, InputWarner(conventions, split=True)

        def sentences(row: Row) -> Iterator[Sentence]:
            cell = row.cell(self._at)
            lines = [] if cell.strip() in _NO_TEXT else cell.replace("\r\n", "\n").split("\n")
            found = [own for own in read_sentences(lines, self._kind, conventions) if own.tokens]
            if not (found or row.blank):
                name = quoted(self._table.header.cell(self._at))
                self._fail(row.line, f"the column {name} has no text here")
            return (replace(own, source=self._table.source, line=row.line) for own in found)

        waiting: Iterator[Sentence] = chain.from_iterable(map(sentences, rows))
        if not allow_unknown and model.parts.find(part):
            first = list(islice(waiting, _JUDGED))
            check_coverage(model.parts.network(part).vocabulary, first, self._table.source)
            waiting = chain(first, waiting)
        line = number = 0
        with Progress("parsing", quiet) as progress:
            while chunk := list(islice(waiting, _CHUNK)):
                for sentence in chunk:
                    warner.check(sentence)
                for parse in model.parse(chunk, method=method, function_tags=self._tags, seed=seed):
                    line, number = parse.line, number + 1 if parse.line == line else 1
                    if parse.status == "ok":
                        yield from_parse(parse, number, self._tags)
                    else:
                        self._fail(line, f"sentence {number}: {parse.message}")
                progress.update(line / rows[-1].line)

    def measure(self, measures: MeasureTable, trees: Iterable[CorpusTree]) -> ExtendedTable:
        """Return the table with each text's measures. One with a failed sentence has none."""
        try:
            measures.add(trees)
        except KeyboardInterrupt as interrupt:
            raise TableInterrupt(self._extended(measures)) from interrupt
        return self._extended(measures)

    def beside_cells(
        self, columns: Sequence[str], rows: Iterable[Mapping[str, Cell]]
    ) -> tuple[list[str], Iterator[dict[str, Cell]]]:
        """Put the table's other columns before rows of matches or sentences.

        The whole text is left out, and so are a tree's source and ID, which say nothing here.
        """
        table = self._table
        own = [name for name in columns if name not in ("source", "id")]
        records = ExtendedTable(table, (), ((),) * len(table.rows)).records()
        theirs = [name for k, name in enumerate(records[0] if records else ()) if k != self._at]
        by_line = {row.line: record for row, record in zip(table.rows, records, strict=True)}
        names = [*theirs, *unused_names(own, replace(table, header=Row(1, theirs)))]

        def joined(row: Mapping[str, Any]) -> dict[str, Cell]:
            cells = [*map(by_line[row["line"]].get, theirs), *map(row.get, own)]
            return dict(zip(names, cells, strict=True))

        return names, map(joined, rows)

    def _extended(self, measures: MeasureTable) -> ExtendedTable:
        columns = [name for name in measures.columns() if name != "line"]
        found = {row["line"]: row for row in measures.rows() if row["line"] not in self.failures}
        values = tuple(
            None if row.blank else tuple(map(found.get(row.line, {}).get, columns))
            for row in self._table.rows
        )
        names, failures = unused_names(columns, self._table), tuple(self.failures.values())
        return ExtendedTable(self._table, names, values, failures, self._at)

    def _fail(self, line: int, problem: str) -> None:
        self.failures[line] = f"{self._table.source}:{line}: {problem}"
        log.warning("%s", self.failures[line])
