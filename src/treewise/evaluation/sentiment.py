"""A sentiment part on held-out data, and on a user's table."""

import logging
import re
from dataclasses import replace

from treewise.core.files import PathLike
from treewise.core.progress import Progress
from treewise.evaluation.accuracies import Outcomes, SentimentReport
from treewise.model import Model
from treewise.text.classes import check_labels, class_names, probability_column
from treewise.text.labelled import Labelled, LabelledData, read_labelled
from treewise.text.table import Cell
from treewise.text.table_files import ExtendedTable, read_one_table, unused_names
from treewise.text.tokens import join_tokens
from treewise.trees.tree import Tree
from treewise.verbs.gold import gold_trees
from treewise.verbs.skeletons import as_wholes

log = logging.getLogger("treewise")

_CHUNK = 500
_LIKE_A_FORMULA = re.compile(r"[=@]|[-+](?![\d.]+$)")


def evaluate_sentiment(
    model: Model,
    data: LabelledData,
    *,
    column: str = "text",
    label: str = "label",
    sheet: str | None = None,
    reparse: bool = False,
    encoding: str | None = None,
) -> SentimentReport:
    """Score labelled trees at every node, or a table of text and label at the root.

    Args:
        column: A table's column of text.
        label: A table's column of labels.
        sheet: A workbook's sheet; by default the active or first one with the column.
        reparse: Turn trees back into raw text, and so score roots through the model's own parser.
    """
    examples, _ = read_labelled(data, column=column, label=label, encoding=encoding, sheet=sheet)
    network, conventions = model._parts.classifier(), model.conventions("sentiment")
    check_labels(examples, network.classes)

    def as_text(example: Labelled) -> Labelled:
        if not (reparse and isinstance(example.content, Tree)):
            return example
        words = [*map(conventions.form, example.content.leaves())]
        return replace(example, content=join_tokens(words, conventions))

    trees = gold_trees(
        model._parts.parser,
        [*map(as_text, examples)],
        network.classes,
        conventions,
        categories=network.encoder.composition.reads_categories,
    )
    found = network.probabilities([network.encoder.encode(tree.skeleton) for tree in trees])
    return Outcomes(network.classes, trees, found).report()


def sentiment_table(
    model: Model,
    path: PathLike,
    *,
    column: str = "text",
    sheet: str | None = None,
    encoding: str | None = None,
    quiet: bool = False,
) -> ExtendedTable:
    """Return a CSV, TSV or xlsx table, row for row, with each text's class and probabilities.

    The sentences of one cell are joined under one root, and get one class.
    """
    table = read_one_table(path, column, encoding, sheet)
    at, names = table.column(column), class_names(model._parts.classifier().classes)
    values: list[tuple[Cell, ...] | None] = []
    failures = []
    with Progress("classifying", quiet) as progress:
        for start in range(0, len(table.rows), _CHUNK):
            rows = table.rows[start : start + _CHUNK]
            texts = [row.cell(at) for row in rows]
            wholes = as_wholes(model._parts.parser, texts, model.conventions("sentiment"))
            for row, result in zip(rows, model.sentiment(wholes), strict=True):
                if result.name is not None:
                    guard = "'" if _LIKE_A_FORMULA.match(result.name) else ""
                    values.append((guard + result.name, *result.probabilities))
                    continue
                values.append(None if row.blank else (None,) * (1 + len(names)))
                if not row.blank:
                    problem = result.message or f"the {column} cell is empty"
                    failures.append(f"{table.source}:{row.line}: {problem}")
                    log.warning(failures[-1])
            progress.update(len(values) / len(table.rows))
    columns = ["sentiment", *map(probability_column, names)]
    return ExtendedTable(table, unused_names(columns, table), tuple(values), tuple(failures), at)
