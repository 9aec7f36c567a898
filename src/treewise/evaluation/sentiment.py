"""A sentiment part on held-out data."""

from dataclasses import replace

from treewise.core.options import refuse_unused
from treewise.model import Model
from treewise.sentiment.accuracies import Outcomes, SentimentReport
from treewise.sentiment.gold import gold_trees
from treewise.sentiment.labelled import Labelled, LabelledData, read_labelled
from treewise.sentiment.labels import check_labels
from treewise.tables.dialects import Quoting
from treewise.text.tokens import join_tokens
from treewise.trees.tree import Tree


def evaluate_sentiment(
    model: Model,
    data: LabelledData,
    *,
    column: str = "text",
    label: str = "label",
    sheet: str | None = None,
    delimiter: str | None = None,
    quoting: Quoting | None = None,
    reparse: bool = False,
    encoding: str | None = None,
) -> SentimentReport:
    """Score labelled trees at every node, or a table of text and label at the root.

    Args:
        column: A table's column of text.
        label: A table's column of labels.
        sheet: A workbook's sheet; by default the active or first one with the column.
        delimiter: A table's delimiter, such as "tab", "space" or ";"; by default the header's.
        quoting: "double", "backslash" (as from R) or "none"; by default whichever fits.
        reparse: Turn trees back into raw text, and so score roots through the model's own parser.
    """
    examples, _ = read_labelled(
        data,
        column=column,
        label=label,
        encoding=encoding,
        sheet=sheet,
        delimiter=delimiter,
        quoting=quoting,
    )
    are_trees = [isinstance(example.content, Tree) for example in examples]
    if all(are_trees):
        named = {"column": column != "text", "label": label != "label"}
        refuse_unused("to trees", "", sheet=sheet, delimiter=delimiter, quoting=quoting, **named)
    elif not any(are_trees):
        refuse_unused("to a table, whose text is always parsed", reparse=reparse)
    network, conventions = model.parts.classifier(), model.conventions("sentiment")
    check_labels(examples, network.classes)

    def as_text(example: Labelled) -> Labelled:
        if not (reparse and isinstance(example.content, Tree)):
            return example
        words = [*map(conventions.form, example.content.leaves())]
        return replace(example, content=join_tokens(words, conventions))

    trees = gold_trees(
        model.parts.parser,
        [*map(as_text, examples)],
        network.classes,
        conventions,
        categories=network.encoder.composition.reads_categories,
    )
    found = network.probabilities([network.encoder.encode(tree.indexed) for tree in trees])
    return Outcomes(network.classes, trees, found).report()
