"""Reading the texts as they were shown, to which a table's rows are matched."""

from collections.abc import Sequence

from treewise.core.errors import InputError, quoted, with_hint
from treewise.core.files import PathLike, read_all_lines, source_name
from treewise.core.formats import ending
from treewise.tables.files import read_table
from treewise.tables.groups import group_key
from treewise.tables.repeats import plain_words
from treewise.tables.table import WORKBOOKS, NoColumnError, Table, find_column
from treewise.tables.texts import row_keys


def read_shown(
    path: PathLike,
    table: Table,
    text_column: int,
    group: Sequence[str],
    rows: Sequence[int],
    encoding: str | None,
) -> list[str]:
    """Return the text that each of some rows of `table` belongs to.

    With no `group`, the file is the one text. Otherwise it is a table of texts, with the group's
    columns (a reader's may be left out). Its texts are in the column with the rows' words.
    """
    if not group:
        if ending(path) in (".csv", ".tsv", *WORKBOOKS):
            hint = "name the column that it shares with the rows with --group"
            raise InputError(str(path), None, "a table of texts needs --group", hint)
        return ["\n".join(read_all_lines(str(path), encoding))] * len(rows)
    shown = _open(path, group, encoding)
    shared = [name for name in group if find_column(shown.header.cells, name)]
    others = sorted({*range(len(shown.header.cells))} - {*map(shown.column, shared)})
    if not others:
        raise InputError(shown.source, shown.header.line, "the table has no column of texts")
    keys = row_keys(shown, shared, "text")
    words = {word for row in table.rows for word in plain_words(row.cell(text_column))}
    at = _column_of_texts(shown, others, keys, words)
    texts: dict[tuple[str, ...], str] = {}
    for k, key in keys.items():
        if texts.setdefault(_plain(key), shown.rows[k].cell(at)) != shown.rows[k].cell(at):
            problem = f"a second, different text for {_describe(shared, key)}"
            hint = "give each text one row, or add the column that tells them apart with --group"
            raise InputError(shown.source, shown.rows[k].line, problem, hint)
    found, columns = [], [*map(table.column, shared)]
    for row in (table.rows[k] for k in rows):
        if (key := _plain([group_key(row.cell(column)) for column in columns])) not in texts:
            problem = f"{source_name(str(path))} has no text for {_describe(shared, key)}"
            raise InputError(table.source, row.line, problem)
        found.append(texts[key])
    return found


def _column_of_texts(
    shown: Table, columns: list[int], keys: dict[int, tuple[str, ...]], words: set[str]
) -> int:
    """Return the one column that has the rows' words. Refuse if another has nearly as many."""
    cells = {c: {(key, shown.rows[k].cell(c)) for k, key in keys.items()} for c in columns}
    held = {c: len(words & {w for _, own in cells[c] for w in plain_words(own)}) for c in columns}
    fitting = [c for c in columns if held[c] >= 0.9 * max(held.values())]
    texts = len({*keys.values()})
    fitting = [c for c in fitting if len(cells[c]) == texts] or fitting[:1]  # one cell a text
    best = max(fitting, key=held.__getitem__)
    if held[best] and any(cells[c] != cells[best] for c in fitting):
        names = " or ".join(quoted(shown.header.cell(c)) for c in fitting)
        hint = "give --texts a table with only one of these columns"
        raise InputError(shown.source, shown.header.line, f"the texts could be in {names}", hint)
    return best


def _plain(key: Sequence[str]) -> tuple[str, ...]:
    """Return a key with 1 for 1.0, as a data frame may have written one of the two tables."""
    return tuple(value.removesuffix(".0") for value in key)


def _open(path: PathLike, group: Sequence[str], encoding: str | None) -> Table:
    """Read a table whose header has any of the group's columns."""
    errors = []
    for name in group:
        try:
            return read_table(path, name, encoding)
        except InputError as error:
            errors.append(error)
    other = next((own for own in errors if not isinstance(own, NoColumnError)), None)
    hint = "with --group, --texts takes a table of those columns and the text"
    raise other or with_hint(errors[0], hint)


def _describe(names: Sequence[str], key: Sequence[str]) -> str:
    return ", ".join(f"{name} {quoted(value)}" for name, value in zip(names, key, strict=True))
