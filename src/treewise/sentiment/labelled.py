"""Labelled text for sentiment: trees with a class at each node, tables, and CoreNLP's blocks."""

import logging
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat

from treewise.core.classes import OR, alternatives
from treewise.core.errors import InputError, quoted
from treewise.core.files import Paths, find_files, read_lines, source_name
from treewise.tables.dialects import Quoting
from treewise.tables.files import read_table
from treewise.tables.table import WORKBOOKS, Row, Table
from treewise.text.prose import paragraphs
from treewise.trees.tree import Tree, parse_lines
from treewise.trees.treebank import trees_and_paths

log = logging.getLogger("treewise")

LabelledData = Paths | Iterable[Tree]
_WRAPPERS = ("", "ROOT", "TOP")
_TABLES = (".csv", ".tsv", *WORKBOOKS)
_TOTAL = r"(?:grand |sub-?)?totals?|合计|总计"
_SUMMARY = re.compile(rf"(?:({_TOTAL})|sum|average|avg|mean|count)(?:n ?=|[\W\d])*", re.I)


@dataclass(frozen=True, slots=True)
class Labelled:
    """A tree whose labels are classes, or raw text with one label."""

    content: Tree | str
    label: str
    source: str
    line: int
    phrases: Sequence["Labelled"] = field(default=())
    """Labels for parts of the raw text."""
    recoded: Mapping[str, str] = field(default_factory=dict)
    """The labels that stand in for those which a tree has."""

    def labels(self) -> Iterator[tuple[str, int]]:
        """Yield every label, with its line."""
        if isinstance(self.content, Tree):
            labels = (node.label for node in self.content.subtrees())
            yield from ((self.recoded.get(x, x), self.line) for x in labels if x not in _WRAPPERS)
        else:
            yield from ((part.label, part.line) for part in (self, *self.phrases))


def read_labelled(
    data: LabelledData,
    *,
    column: str,
    label: str,
    encoding: str | None,
    sheet: str | None = None,
    delimiter: str | None = None,
    quoting: Quoting | None = None,
) -> tuple[list[Labelled], list[str]]:
    """Return the examples of an argument that holds paths or trees, and its paths.

    A table is known by its name; with a `delimiter`, every file that is not of trees is one.
    """
    trees, paths = trees_and_paths(data)
    examples = [Labelled(tree, tree.label, "<trees>", k) for k, tree in enumerate(trees, 1)]
    for path in find_files(paths):
        name = path.lower().removesuffix(".gz")
        if name.endswith(_TABLES) or (delimiter and not _holds_trees(path, encoding)):
            own_sheet = sheet if name.endswith(WORKBOOKS) else None
            table = read_table(
                path, column, encoding, own_sheet, delimiter=delimiter, quoting=quoting
            )
            examples += _from_table(table, column, label)
        else:
            examples += _from_lines(read_lines(path, encoding), source_name(path))
    if not examples:
        raise InputError(", ".join(paths) or "<trees>", None, "no labelled text found")
    return examples, paths


def _holds_trees(path: str, encoding: str | None) -> bool:
    """Look at the start of a file. A pipe, which can be read only once, is not looked at."""
    lines = read_lines(path, encoding) if os.path.isfile(path) else ()
    return next((line for line in lines if line.strip()), "").lstrip().startswith("(")


def _from_table(table: Table, column: str, label: str) -> Iterator[Labelled]:
    text_at, label_at = table.column(column), table.column(label)
    rows = [row for row in table.rows if not row.blank and row.cells != table.header.cells]
    totals = _totals(rows, text_at, label_at)
    for row in rows:
        text, given = row.cell(text_at).strip(), spell_label(row.cell(label_at).strip())
        if row.line in totals:
            log.warning("%s:%d: left out: a row of totals", table.source, row.line)
        elif text or not given:
            yield Labelled(text, given, table.source, row.line)
        else:
            hint = "fill it in, or delete the row"
            raise InputError(table.source, row.line, f"the {column} cell is empty", hint)


def _totals(rows: Sequence[Row], text_at: int, label_at: int) -> set[int]:
    """Return the lines that sum a table up. A review may be the one word Average, and is kept."""

    def may_be(row: Row) -> bool:
        text, label = row.cell(text_at).strip(), _SUMMARY.fullmatch(row.cell(label_at).strip())
        if _SUMMARY.fullmatch(text) or (label and label[1] and row is rows[-1]):
            return True
        has_words = any(map(str.isalpha, text))
        return not has_words and any(_SUMMARY.fullmatch(cell.strip()) for cell in row.cells)

    found = {row.line: row for row in rows if may_be(row)}
    labels = {spell_label(row.cell(label_at).strip()) for row in rows if row.line not in found}
    return {
        line
        for line, row in found.items()
        if not row.cell(text_at).strip() or spell_label(row.cell(label_at).strip()) not in labels
    }


def _from_lines(lines: Iterator[str], source: str) -> Iterator[Labelled]:
    blanks, begun = next(((k, line) for k, line in enumerate(lines) if line.strip()), (0, ""))
    whole = chain(repeat("", blanks), [begun], lines)
    if begun.lstrip().startswith(("(", "#", "<")):
        for number, tree in parse_lines(whole, source):
            yield Labelled(tree, tree.label, source, number)
        return
    for first, block in paragraphs(whole, source):
        rows = [_from_line(text, source, k) for k, text in enumerate(block.split("\n"), first)]
        sentence = "".join(str(rows[0].content).split()).lower()
        strays = [r for r in rows[1:] if "".join(str(r.content).split()).lower() not in sentence]
        if 2 * len(strays) >= len(rows):
            problem = f"this is not a phrase of the sentence on line {first}"
            hint = "expected trees, a table named .csv, .tsv or .xlsx, or lines of LABEL TEXT "
            raise InputError(source, strays[0].line, problem, hint + "with blank lines between")
        yield Labelled(rows[0].content, rows[0].label, source, first, rows[1:])


def _from_line(line: str, source: str, number: int) -> Labelled:
    label, *text = line.split(maxsplit=1)
    if not text:
        hint = "expected trees, a table named .csv, .tsv or .xlsx, or lines of LABEL TEXT"
        raise InputError(source, number, f"{quoted(label)} has no text after it", hint)
    return Labelled(text[0].strip(), spell_label(label), source, number)


def spell_label(label: str) -> str:
    """Write a whole number one way, as programs save 1 as 1.0 in some rows or files."""
    if OR in label and all(parts := alternatives(label)):
        spelt = [*map(spell_label, parts)]
        return label if spelt == parts else OR.join(spelt)
    plain = unicodedata.normalize("NFKC", label).replace("\N{MINUS SIGN}", "-")
    number = re.fullmatch(r"\+?(-?\d+)(\.0+|,00?)?", plain)
    return number[1] if number else label
