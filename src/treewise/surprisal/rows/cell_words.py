"""The words within a table's cells, and the target that another column points to."""

import logging
from itertools import pairwise

from treewise.core.errors import InputError, quoted
from treewise.surprisal.rows.layout import TableLayout
from treewise.tables.table import Table
from treewise.text.conventions import Conventions
from treewise.text.folding import fold
from treewise.text.input_warnings import is_segmented
from treewise.text.tokens import Token, tokenize

log = logging.getLogger("treewise")


def cell_words(text: str, conventions: Conventions) -> list[Token]:
    """Return the displayed words. In Chinese that has no spaces, they are the model's tokens."""
    tokens = list(tokenize(text, conventions))
    if not tokens or (conventions.tokenizer == "chinese" and not is_segmented(text)):
        return tokens
    spans = [(tokens[0].start, tokens[0].end)]
    for before, token in pairwise(tokens):
        spaced = any(map(str.isspace, fold(text[before.end : token.start])))
        spans.append((token.start if spaced else spans.pop()[0], token.end))
    return [Token(text[start:end], start, end) for start, end in spans]


def find_targets(
    table: Table, words: list[tuple[str, ...]], layout: TableLayout
) -> list[int | None]:
    """Return each row's target as an index into its `words`; None if its cell has no number."""
    if layout.target is None:
        return [None] * len(table.rows)
    name, base = layout.target, 0 if layout.target_base == 0 else 1
    positions = table.whole_numbers(table.column(name))
    targets: list[int | None] = []
    without, cut_short = list[int](), list[int]()
    for row, own in zip(table.rows, words, strict=True):
        if (position := positions.get(row.line)) is None:
            targets.append(None)
            without += [] if row.blank else [row.line]
            continue
        if position < base:
            problem = f"{name} is {position}, but words are counted from {base}"
            hint = "if the column counts from 0, pass --target-base 0" if position == 0 else ""
            raise InputError(table.source, row.line, problem, hint)
        if position - base >= len(own):
            text = quoted(" ".join(own))
            problem = f"{name} is {position}, past the end of the {len(own)} word(s) of {text}"
            hint = f"it is read as counting the words of its own row, from {base}"
            raise InputError(table.source, row.line, problem, hint)
        targets.append(position - base)
        if position - base + (layout.spillover or 0) >= len(own):
            cut_short.append(row.line)
    if without:
        message = "%s:%d: %s has no number, so there is no target, in %d row(s) from here"
        log.warning(message, table.source, without[0], name, len(without))
    if cut_short:
        log.warning(
            "%s:%d: fewer than %d word(s) follow the target, in %d row(s) from here; those that "
            "do are used",
            *(table.source, cut_short[0], layout.spillover, len(cut_short)),
        )
    return targets
