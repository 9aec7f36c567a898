"""Typed columns, from which frames are built."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

TEXT, WHOLE, REAL, FLAG = "string", "Int64", "float64", "boolean"
"""pandas' types, each of which has a missing value."""


@dataclass(frozen=True, slots=True)
class Column:
    """A column of a frame, with None for a missing value."""

    name: str
    dtype: str
    values: Sequence[Any]
    categories: Sequence[str] = ()
    """All that it may hold, in order, if it is categorical."""


def attributes(records: Sequence[object], **dtypes: str) -> list[Column]:
    """Return a column for each named attribute. A record that is None gives missing values."""
    columns = []
    for name, dtype in dtypes.items():
        values = [None if record is None else getattr(record, name) for record in records]
        if dtype == TEXT:  # trees are written in brackets
            values = [None if value is None else str(value) for value in values]
        columns.append(Column(name, dtype, values))
    return columns
