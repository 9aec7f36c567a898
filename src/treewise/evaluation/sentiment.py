"""A sentiment part on held-out data."""

from collections.abc import Sequence
from dataclasses import replace

from treewise.core.options import refuse_unused
from treewise.model import Model
from treewise.sentiment.accuracies import Outcomes, SentimentReport
from treewise.sentiment.coding import listed_classes, recode_for_scoring
from treewise.sentiment.gold import gold_trees
from treewise.sentiment.labelled import Labelled, LabelledData, read_labelled
from treewise.sentiment.language import check_language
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
    classes: Sequence[str] | None = None,
    reparse: bool = False,
    allow_unknown: bool = False,
    encoding: str | None = None,
) -> SentimentReport:
    """Score labelled trees at every node, or a table of text and label at the root.

    Args:
        column: A table's column of text.
        label: A table's column of labels.
        sheet: A workbook's sheet; by default the active or first one with the column.
        delimiter: A table's delimiter, such as "tab", "space" or ";"; by default the header's.
        quoting: "double", "backslash" (as from R) or "none"; by default whichever fits.
        classes: The data's labels, from the most negative to the most positive. The model's own
            classes need no list, nor do the usual scales, such as 0 and 1, stars, or pos and neg.
        reparse: Ignore the given trees: parse each sentence from raw text, and score only its
            overall class.
        allow_unknown: Accept text that seems to be in a language that the parser does not know.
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
    scale = listed_classes(classes) if classes else None
    examples, readings = recode_for_scoring(examples, network.classes, scale)
    categories = network.encoder.composition.reads_categories
    parsed = [own for own in examples if reparse or categories or isinstance(own.content, str)]
    if parsed and not allow_unknown:
        check_language(model.parts.parser().vocabulary, parsed, "use a --model of its language")

    def as_text(example: Labelled) -> Labelled:
        if not (reparse and isinstance(example.content, Tree)):
            return example
        words = [*map(conventions.form, example.content.leaves())]
        return replace(example, content=join_tokens(words, conventions))

    given = [*map(as_text, examples)]
    trees = gold_trees(
        model.parts.parser,
        given,
        network.classes,
        conventions,
        categories=categories,
        normaliser=network.encoder.normaliser,
    )
    found = network.probabilities([network.encoder.encode(tree.indexed) for tree in trees])
    return replace(Outcomes(network.classes, trees, found).report(), read_as=readings)
