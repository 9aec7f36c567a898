"""Results as pandas frames."""

from typing import TYPE_CHECKING, Literal

from treewise.core.errors import ConfigError
from treewise.core.extras import require
from treewise.core.settings import check_choice
from treewise.interop.report_columns import report_columns
from treewise.interop.result_columns import result_columns

if TYPE_CHECKING:
    import pandas

FrameUnit = Literal["sentence", "word", "token", "phrase", "candidate", "bracket", "opinion"]


def to_frame(results: object, *, unit: FrameUnit | None = None) -> "pandas.DataFrame":
    """Return what a model, a table function, a search or an evaluation gave as a tidy frame.

    A sentence that is blank or failed keeps a row, with its `status` and missing values.

    Args:
        unit: What a row is. By default it is a sentence, or for surprisal a displayed word. Parses
            also have "token", "candidate" and, with `confidence`, "bracket"; surprisal "token";
            sentiment and vectors "phrase"; and sentiment with `opinions`, "opinion".
    """
    library = require("pandas", "pandas", "to_frame")
    check_choice("unit", unit, FrameUnit | None)
    columns = result_columns(results, unit)
    if columns is None:
        columns = report_columns(results)
        if unit is not None:
            raise ConfigError("a table or a report has one kind of row; leave unit out")
    arrays = [
        library.Categorical(column.values, column.categories)
        if column.categories
        else library.Series(column.values, dtype=column.dtype)
        for column in columns
    ]
    # By position, as a user's table may have two columns of one name.
    return library.DataFrame(dict(enumerate(arrays))).set_axis([c.name for c in columns], axis=1)
