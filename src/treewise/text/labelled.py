"""Labelled text for sentiment: trees with a class at each node, tables, and CoreNLP's blocks."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from treewise.core.errors import InputError, quoted
from treewise.core.files import Paths, find_files, read_lines, source_name
from treewise.text.prose import paragraphs
from treewise.text.table_files import read_table
from treewise.trees.brackets import parse_lines
from treewise.trees.tree import Tree

log = logging.getLogger("treewise")

LabelledData = Paths | Iterable[Tree]
_UNLABELLED = ("-1", "", "ROOT", "TOP")
_TABLES = (".csv", ".tsv", ".xlsx")
_FIVE_CLASSES = {
    "0": "Very negative", "1": "Negative", "2": "Neutral", "3": "Positive", "4": "Very positive",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Labelled:
    """A tree whose labels are classes, or raw text with one label."""

    content: Tree | str
    label: str
    source: str
    line: int
    phrases: Sequence["Labelled"] = field(default=())
    """Labels for parts of the raw text."""

    def labels(self) -> Iterator[tuple[str, int]]:
        """Yield every label, with its line."""
        if isinstance(self.content, Tree):
            yield from ((node.label, self.line) for node in self.content.subtrees())
        else:
            yield from ((part.label, part.line) for part in (self, *self.phrases))


def read_labelled(
    data: LabelledData, *, column: str, label: str, encoding: str | None
) -> tuple[list[Labelled], list[str]]:
    """Return the examples of an argument that holds paths or trees, and its paths."""
    items = [data] if isinstance(data, str | os.PathLike | Tree) else list(data)
    paths = [os.fspath(item) for item in items if not isinstance(item, Tree)]
    trees = [item for item in items if isinstance(item, Tree)]
    examples = [Labelled(tree, tree.label, "<trees>", k) for k, tree in enumerate(trees, 1)]
    for path in find_files(paths):
        if path.lower().removesuffix(".gz").endswith(_TABLES):
            examples += _from_table(path, column, label, encoding)
        else:
            examples += _from_lines(read_lines(path, encoding), source_name(path))
    if not examples:
        raise InputError(", ".join(paths) or "<trees>", None, "no labelled text found")
    return examples, paths


def _from_table(path: str, column: str, label: str, encoding: str | None) -> Iterator[Labelled]:
    table = read_table(path, column, encoding)
    columns = {name: table.column(name) for name in (column, label)}
    for row in table.rows:
        if row.blank:
            continue
        cells = {name: row.cell(at).strip() for name, at in columns.items()}
        for name in (name for name, cell in cells.items() if not cell):
            raise InputError(table.source, row.line, f"the {name} cell is empty")
        yield Labelled(cells[column], cells[label], table.source, row.line)


def _from_lines(lines: Iterator[str], source: str) -> Iterator[Labelled]:
    begun = []
    for line in lines:
        begun.append(line)
        if line.strip():
            break
    whole = chain(begun, lines)
    if "".join(begun).lstrip().startswith(("(", "#", "<")):
        for number, tree in parse_lines(whole, source):
            yield Labelled(tree, tree.label, source, number)
        return
    for first, block in paragraphs(whole):
        rows = [_from_line(text, source, k) for k, text in enumerate(block.split("\n"), first)]
        sentence = "".join(str(rows[0].content).split()).lower()
        if len(rows) > 1 and not any(
            "".join(str(row.content).split()).lower() in sentence for row in rows[1:]
        ):
            problem = f"this is not a phrase of the sentence on line {first}"
            hint = "put a blank line between sentences, or name a table .csv, .tsv or .xlsx"
            raise InputError(source, first + 1, problem, hint)
        yield Labelled(rows[0].content, rows[0].label, source, first, rows[1:])


def _from_line(line: str, source: str, number: int) -> Labelled:
    label, *text = line.split(maxsplit=1)
    if not text:
        hint = "expected trees, a table named .csv, .tsv or .xlsx, or lines of LABEL TEXT"
        raise InputError(source, number, f"{quoted(label)} has no text after it", hint)
    return Labelled(text[0].strip(), label, source, number)


def find_classes(examples: Iterable[Labelled]) -> tuple[str, ...]:
    """Return the labels that occur, in order: as numbers if all are."""
    found = {label for example in examples for label, _ in example.labels()} - set(_UNLABELLED)
    return tuple(sorted(found, key=int if all(map(str.isdecimal, found)) else str))


def check_labels(examples: Sequence[Labelled], classes: Sequence[str]) -> None:
    """Refuse a label outside the classes. -1 means unlabelled, unless it is one of them."""
    allowed = {*classes, *_UNLABELLED}
    for example in examples:
        for label, line in example.labels():
            if label not in allowed:
                problem = f"the label {quoted(label)} is not one of {', '.join(classes)}"
                raise InputError(example.source, line, problem)
    bare = [e for e in examples if e.label == "-1" and isinstance(e.content, str) and not e.phrases]
    if bare and "-1" not in classes:
        log.warning(
            "%s:%d: -1 means unlabelled, so %d row(s) are left out; --classes can make it a class",
            bare[0].source,
            bare[0].line,
            len(bare),
        )


def class_names(classes: Sequence[str]) -> tuple[str, ...]:
    """Return the classes as people read them: 0 to 4 are those of the sentiment treebank."""
    five = set(classes) == _FIVE_CLASSES.keys()
    return tuple(_FIVE_CLASSES[label] if five else label for label in classes)


def polarities(classes: Sequence[str]) -> tuple[int, ...] | None:
    """Return -1, 0 or 1 for each class, if their names tell negative from positive.

    Of exactly two classes with other names, the first counts as negative.
    """
    names = [name.lower() for name in class_names(classes)]
    signs = tuple(("pos" in name) - ("neg" in name) for name in names)
    return signs if {-1, 1} <= set(signs) else (-1, 1) if len(classes) == 2 else None
