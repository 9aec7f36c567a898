"""Reading minimal pairs, from JSON lines such as BLiMP's or from any table."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from treewise.core.errors import ConfigError, InputError, with_hint
from treewise.core.files import open_bytes, read_all_lines, source_name
from treewise.core.settings import check_choice
from treewise.evaluation.documents import parse_json
from treewise.tables.delimited import parse_delimited
from treewise.tables.dialects import Quoting, choose_delimiter
from treewise.tables.files import read_table
from treewise.tables.stray_rows import warn_of_stray_rows
from treewise.tables.table import NoColumnError, Table, find_column

_FORMS = ("sentence_{}", "{}_sentence", "{} sentence", "{}")
_GOOD = [form.format(word) for form in _FORMS for word in ("good", "grammatical", "acceptable")]
_BAD = [form.format(word) for form in _FORMS for word in ("bad", "ungrammatical", "unacceptable")]
_GROUPINGS = {
    "paradigm": ("UID", "paradigm"),
    "term": ("linguistics_term", "phenomenon"),
    "field": ("field",),
}
_SAME_NAMES = {"s-selection": "argument_structure", "syntax/semantics": "syntax_semantics"}
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NAME_THEM = "name the two columns of sentences with --good and --bad"

Record = tuple[int, Mapping[str, str]]
"""A line's number, and its two sentences and any groupings, under the names of `Pair`."""


@dataclass(frozen=True, slots=True)
class Pair:
    good: str
    bad: str
    paradigm: str
    term: str
    field: str
    place: str


@dataclass(frozen=True, kw_only=True)
class PairReader:
    """The options are those of `evaluate_blimp`."""

    good: str | None
    bad: str | None
    sheet: str | None
    delimiter: str | None
    quoting: Quoting | None
    encoding: str | None

    def __post_init__(self) -> None:
        check_choice("quoting", self.quoting, Quoting | None)

    def read(self, path: str) -> list[Pair]:
        """Return a file's pairs. Unless they name a paradigm, the file's name does."""
        source, pairs = source_name(path), []
        name = Path(source.removesuffix(".gz")).stem
        for line, own in self._records(path, source):
            term, field = (own.get(key) or "other" for key in ("term", "field"))
            term, field = _SAME_NAMES.get(term, term), _SAME_NAMES.get(field, field)
            paradigm = own.get("paradigm") or name
            pairs.append(Pair(own["good"], own["bad"], paradigm, term, field, f"{source}:{line}"))
        if not pairs:
            raise InputError(source, None, "no pairs found")
        return pairs

    @property
    def _names(self) -> dict[str, Sequence[str]]:
        """The names that each column may have, in order of preference."""
        good, bad = [self.good] if self.good else _GOOD, [self.bad] if self.bad else _BAD
        return {"good": good, "bad": bad, **_GROUPINGS}

    def _records(self, path: str, source: str) -> Iterator[Record]:
        if self.sheet is not None or _is_workbook(path):
            return self._rows(partial(read_table, path, sheet=self.sheet))
        lines = read_all_lines(path, self.encoding)
        if next((line.strip() for line in lines if line.strip()), "{").startswith("{"):
            return self._objects(lines, source)
        delimiter = None if self.delimiter is None else choose_delimiter(self.delimiter)

        def parse(column: str) -> Table:
            table = parse_delimited(source, lines, column, delimiter, self.quoting)
            warn_of_stray_rows(table)
            return table

        return self._rows(parse)

    def _objects(self, lines: list[str], source: str) -> Iterator[Record]:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            node = parse_json(line, source, number)
            keys = self._choose(node.of(dict).__contains__, prefix="sentence_")
            yield number, {role: node.get(key).of(str) for role, key in keys.items()}

    def _rows(self, read: Callable[[str], Table]) -> Iterator[Record]:
        table = self._find_table(read)
        names = self._choose(lambda name: bool(find_column(table.header.cells, name)))
        try:
            columns = {role: table.column(name) for role, name in names.items()}
        except InputError as error:
            raise _with_advice(error) from None
        if columns["good"] == columns["bad"]:
            raise ConfigError(f"the good and bad sentences are both in {names['good']}")
        for row in table.rows:
            if not row.blank:
                yield row.line, {role: row.cell(k).strip() for role, k in columns.items()}

    def _find_table(self, read: Callable[[str], Table]) -> Table:
        """Read a table by the first name of the good column that it has."""
        errors = {}
        for name in self._names["good"]:
            try:
                return read(name)
            except NoColumnError as error:
                errors[name] = error
        raise _with_advice(errors[self.good or "good"])

    def _choose(self, has: Callable[[str], bool], prefix: str = "") -> dict[str, str]:
        """Return the name in use for each column. A sentence's column gets one even if absent."""
        found = {role: [*filter(has, names)] for role, names in self._names.items()}
        usual = {"good": self.good or f"{prefix}good", "bad": self.bad or f"{prefix}bad"}
        return usual | {role: names[0] for role, names in found.items() if names}


def _with_advice(error: InputError) -> InputError:
    return with_hint(error, "; ".join(filter(None, [_NAME_THEM, error.hint])))


def _is_workbook(path: str) -> bool:
    if not os.path.isfile(path):  # a pipe can be opened only once
        return False
    with open_bytes(path) as stream:
        return stream.peek(4).startswith(_WORKBOOK_STARTS)
