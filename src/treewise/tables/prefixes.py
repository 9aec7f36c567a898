"""Reading the column of words that come before each row's target."""

import re

from treewise.core.errors import InputError, quoted
from treewise.core.final_stop import final_stop
from treewise.tables.repeats import plain_words
from treewise.tables.table import Table
from treewise.tables.unstated import starts_small

_BLANK = re.compile(r"[(\[]?(?:_{2,}|(?<!\S)_(?!\w))[)\]]?")
_DOTS = re.compile(r"(?:\.\.\.|…)$")


def read_prefixes(table: Table, name: str, text_column: int) -> dict[int, str]:
    """Return each filled row's prefix, up to any cloze blank. Refuse those that hold the target."""
    at = table.column(name)
    cells = {k: row.cell(at).strip() for k, row in enumerate(table.rows) if not row.blank}
    dots_are_blanks = 2 * sum(bool(_DOTS.search(cell)) for cell in cells.values()) > len(cells)
    prefixes, holding = {}, []
    for k, cell in cells.items():
        prefix, *after = _BLANK.split(cell)
        if len(after) > 1:
            problem = f"the {name} cell has {len(after)} blanks, so the target's place is unknown"
            hint = "fill in all but the target's blank"
            raise InputError(table.source, table.rows[k].line, problem, hint)
        if dots_are_blanks and not after and _DOTS.search(prefix):
            prefix = prefix.rstrip(".…")
        prefixes[k] = prefix
        if _holds_target(prefix, table.rows[k].cell(text_column)):
            holding.append(k)
    # A word may follow itself, as in "had had", but not in most items, nor after a stop.
    for row, prefix in ((table.rows[k], prefixes[k]) for k in holding):
        target = row.cell(text_column).strip()
        if 2 * len(holding) > len(cells) or (final_stop(target) and prefix.endswith(target)):
            problem = f"the {name} cell already holds the target {quoted(target)}"
            hint = (
                "--prefix takes only the words before it; for whole sentences, pass "
                f"--column {quoted(name)} with --target COLUMN or --by-word"
            )
            raise InputError(table.source, row.line, problem, hint)
    return prefixes


def _holds_target(prefix: str, target: str) -> bool:
    """Return whether a prefix ends with its target, or is the whole sentence round it."""
    before, own = (f" {' '.join(plain_words(text))} " for text in (prefix, target))
    whole = bool(final_stop(prefix)) and starts_small(target)
    return not own.isspace() and (own in before if whole else before.endswith(own))
