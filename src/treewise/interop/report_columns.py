"""The columns of evaluation reports, and of a user's table."""

import re
from collections.abc import Iterable, Sequence

from treewise.core.errors import ConfigError
from treewise.interop.columns import FLAG, REAL, TEXT, WHOLE, Column, attributes
from treewise.tables.extended import MISSING, ExtendedTable
from treewise.tables.table import Cell
from treewise.trees.summary import Scores

# No leading zeros and no more digits than a float holds: such cells are codes.
_WHOLE = re.compile(r"-?(0|[1-9][0-9]{0,14})")
_REAL = re.compile(rf"{_WHOLE.pattern}(\.[0-9]+([eE][-+]?[0-9]+)?)?")
_DTYPES = {bool: FLAG, int: WHOLE, str: TEXT}


def report_columns(report: object) -> list[Column]:
    """Return the columns of a report's main table. Scores are in per cent."""
    if isinstance(report, ExtendedTable):
        return _table(report)
    if isinstance(report, Scores):
        counts = dict.fromkeys(("gold", "test", "matched"), WHOLE)
        scores = dict.fromkeys(("precision", "recall", "f1"), REAL)
        return _named("label", report.by_label.items(), **counts, **scores)
    # These wait for torch, which a caller who has one of their reports has already imported.
    from treewise.evaluation.blimp import BlimpReport
    from treewise.evaluation.reading_times import ReadingTimeReport
    from treewise.evaluation.syntaxgym import SyntaxGymReport
    from treewise.sentiment.accuracies import SentimentReport

    if isinstance(report, SentimentReport):
        return _named("measure", report.accuracies.items(), right=WHOLE, n=WHOLE, percent=REAL)
    if isinstance(report, BlimpReport):
        counts = dict.fromkeys(("pairs", "right", "wrong", "ties", "failed"), WHOLE)
        return _named("paradigm", report.paradigms.items(), **counts, accuracy=REAL)
    if isinstance(report, ReadingTimeReport):
        names = ("gain", "surprisal", "surprisal_with_spillover")
        effects = [(name, getattr(report, name)) for name in names]
        effects += [(f"gain_over_others:{k}", own) for k, own in report.gains_over_others.items()]
        if gains := report.measures:
            effects += [("measures:surprisal", gains.surprisal), ("measures", gains.together)]
            effects += [(f"measure:{name}", own) for name, own in gains.each.items()]
        return _named("effect", effects, estimate=REAL, standard_error=REAL, z=REAL, p=REAL)
    if isinstance(report, SyntaxGymReport):
        rows = [
            (suite.name, item, number, holds)
            for suite in report.suites
            for item in suite.items
            for number, holds in enumerate(item.results, 1)
        ]
        return [
            *_named("suite", [row[:2] for row in rows], item_number=WHOLE, failed=FLAG),
            Column("prediction", WHOLE, [row[2] for row in rows]),
            Column("result", FLAG, [row[3] for row in rows]),
        ]
    raise ConfigError(f"to_frame takes results, a table or a report, not {type(report).__name__}")


def _named(heading: str, rows: Iterable[tuple[str, object]], **dtypes: str) -> list[Column]:
    listed = list(rows)
    names = Column(heading, TEXT, [name for name, _ in listed])
    return [names, *attributes([record for _, record in listed], **dtypes)]


def _table(table: ExtendedTable) -> list[Column]:
    rows = [
        pair for pair in zip(table.table.rows, table.values, strict=True) if pair[1] is not None
    ]
    columns = []
    for k, name in enumerate(table.table.header.cells):
        cells = [row.cell(k) for row, _ in rows]
        columns.append(Column(name, TEXT, cells) if k == table.text_column else _typed(name, cells))
    for k, name in enumerate(table.columns):
        values: list[Cell] = [added[k] for _, added in rows if added]
        kind = next((type(value) for value in values if value is not None), float)
        columns.append(Column(name, _DTYPES.get(kind, REAL), values))
    return columns


def _typed(name: str, cells: Sequence[str]) -> Column:
    """Return a user's column as numbers if it holds nothing else, and otherwise as typed."""
    filled = {cell for cell in cells if cell.strip() not in ("", MISSING)}
    for pattern, dtype, convert in ((_WHOLE, WHOLE, int), (_REAL, REAL, float)):
        if filled and all(pattern.fullmatch(cell.strip()) for cell in filled):
            return Column(name, dtype, [convert(c) if c in filled else None for c in cells])
    return Column(name, TEXT, cells)
