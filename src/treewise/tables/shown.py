"""Reading the texts as they were shown, to which a table's rows are matched."""

from collections.abc import Sequence

from treewise.core.errors import InputError, quoted
from treewise.core.files import PathLike, read_all_lines, source_name
from treewise.core.formats import ending
from treewise.tables.files import read_table
from treewise.tables.groups import group_key
from treewise.tables.table import WORKBOOKS, Table, find_column
from treewise.tables.texts import row_keys


def read_shown(
    path: PathLike, table: Table, group: Sequence[str], rows: Sequence[int], encoding: str | None
) -> list[str]:
    """Return the text that each of some rows of `table` belongs to.

    With no `group`, the file is the one text. Otherwise it is a table of texts, with the group's
    columns (a reader's may be left out). Its texts are in the other column that holds the most.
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
    at = max(others, key=lambda k: sum(sum(map(str.isalpha, row.cell(k))) for row in shown.rows))
    texts: dict[tuple[str, ...], str] = {}
    for k, key in row_keys(shown, shared, "text").items():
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
    other = next((own for own in errors if not own.problem.startswith("no column")), None)
    hint = "with --group, --texts takes a table of those columns and the text"
    raise other or InputError(errors[0].source, errors[0].line, errors[0].problem, hint)


def _describe(names: Sequence[str], key: Sequence[str]) -> str:
    return ", ".join(f"{name} {quoted(value)}" for name, value in zip(names, key, strict=True))
