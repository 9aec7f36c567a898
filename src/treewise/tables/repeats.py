"""Refusing a group of rows that holds its text more than once, for readers or conditions."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

import regex

from treewise.core.errors import InputError, quoted
from treewise.tables.table import Table

_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|\w+")
_OPENING = 30  # words, by which two versions of a text are compared

_Word = tuple[tuple[str, ...], str]
"""A word, after the label of its sentence."""


def plain_words(text: str) -> list[str]:
    """Return words with no case or punctuation. A Chinese or Japanese character counts as one."""
    return [*_WORD.findall(text.casefold())]


def check_read_once(
    table: Table, rows: list[int], text_column: int, labels: Mapping[int, tuple[str, ...]]
) -> None:
    """Refuse a text whose rows some column divides into versions of it, or that doubles words."""
    cells = {k: table.rows[k].cell(text_column).strip() for k in rows}
    words = {k: [(labels[k], word) for word in plain_words(cells[k])] for k in rows}
    found = []
    for column, name in enumerate(table.header.cells):
        parts: dict[str, list[int]] = {}
        for k in rows:
            parts.setdefault(table.rows[k].cell(column).strip(), []).append(k)
        if column != text_column and (again := _second_version([*parts.values()], words)):
            # Name a condition or a reader, rather than a row's number or its time.
            worded = all(any(map(str.isalpha, value)) for value in parts)
            rank = ("" in parts or not name.strip(), -len(parts) if worded else len(parts))
            found.append((rank, column, name, again))
    if found:
        *_, name, again = min(found)
        hint = (
            f"if it marks subjects or conditions, add --group {quoted(name)}; or name the column "
            "that numbers the words with --position; if these are the sentences of one text, "
            f"pass --sentence {quoted(name)}"
        )
        problem = f"the text seems to begin again here, where {name} changes"
        raise InputError(table.source, table.rows[again].line, problem, hint)
    doubled = [b for a, b in pairwise(rows) if words[a] and words[a] == words[b]]
    if 3 * len(doubled) >= len(rows) and len({cells[k] for k in doubled}) > 1:
        problem = "this row repeats the one above, as many do, but the rows are read in file order"
        hint = "name the column that numbers the words with --position, or the subject with --group"
        raise InputError(table.source, table.rows[doubled[0]].line, problem, hint)


def _second_version(parts: list[list[int]], words: dict[int, list[_Word]]) -> int | None:
    """If parts that open with much the same words are most of a text, return the second's row."""
    if len(parts) < 2:
        return None
    texts = [[word for k in part for word in words[k]] for part in parts]
    longest = Counter(max(texts, key=len)[:_OPENING])
    least = max(2, longest.total() // 2 + 1)
    alike = [
        n
        for n, text in enumerate(texts)
        if len(text) >= least and (Counter(text[:_OPENING]) & longest).total() >= least
    ]
    if len(alike) > 1 and 2 * sum(len(texts[n]) for n in alike) > sum(map(len, texts)):
        return parts[alike[1]][0]
    return None
