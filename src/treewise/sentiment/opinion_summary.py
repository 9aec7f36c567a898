"""What is most praised and most blamed."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from rich.cells import cell_len

from treewise.core.errors import ConfigError, InputError, quoted
from treewise.core.files import PathLike
from treewise.core.settings import check_count
from treewise.results import OPINION_COLUMNS, Sentiment
from treewise.tables.dialects import Quoting
from treewise.tables.extended import MISSING, ExtendedTable
from treewise.tables.files import read_table
from treewise.tables.table import Table, no_column

OpinionData = PathLike | ExtendedTable | Sentiment | Iterable[Sentiment]
SUMMARY_COLUMNS = ("target", "positive", "negative", "praise", "blame")
_READ = OPINION_COLUMNS[:3]
_EXAMPLES, _LONGEST_EXAMPLE = 3, 40
_HINT = "make one with `treewise sentiment --opinions`, or with opinions=True"


@dataclass(frozen=True, slots=True, kw_only=True)
class TargetCounts:
    """How often one target was praised and blamed, and in which words most often."""

    target: str
    positive: int
    negative: int
    praise: str
    blame: str


@dataclass(frozen=True, slots=True)
class OpinionSummary:
    """Opinions counted by target. It prints as the most praised and the most blamed."""

    targets: tuple[TargetCounts, ...]
    """All of them, the most often judged first."""

    def most(self, sentiment: str, count: int = 10) -> list[TargetCounts]:
        """Return the targets with most opinions that are "positive", or "negative"."""
        check_count("count", count, 1)
        if sentiment not in ("positive", "negative"):
            raise ConfigError(f"sentiment is {sentiment!r}; choose positive or negative")
        judged = (own for own in self.targets if getattr(own, sentiment))
        return sorted(judged, key=lambda own: -getattr(own, sentiment))[:count]

    def rows(self) -> list[dict[str, Any]]:
        """Return a dictionary for each target."""
        return [{name: getattr(own, name) for name in SUMMARY_COLUMNS} for own in self.targets]

    def __str__(self) -> str:
        if not self.targets:
            return "No opinions were found."
        blocks = [
            (title, [(own, getattr(own, words)) for own in self.most(sentiment)])
            for title, sentiment, words in (
                ("Most praised", "positive", "praise"),
                ("Most blamed", "negative", "blame"),
            )
        ]
        width = max(12, *(cell_len(own.target) for _, listed in blocks for own, _ in listed))
        lines = []
        for title, listed in blocks:
            lines += ["", f"{title:<{width}}  positive  negative"] if listed else []
            for own, words in listed:
                name = own.target + " " * (width - cell_len(own.target))
                lines.append(f"{name}  {own.positive:>8,}  {own.negative:>8,}  {words}")
        return "\n".join(lines[1:])


def summarize_opinions(
    data: OpinionData,
    *,
    sheet: str | None = None,
    delimiter: str | None = None,
    quoting: Quoting | None = None,
    encoding: str | None = None,
) -> OpinionSummary:
    """Count opinions by target. Case is ignored, and a plural joins its singular if both occur.

    Args:
        data: What `Model.sentiment` or `sentiment_table` gave with `opinions=True`, or the path of
            a table that `sentiment --opinions` wrote. The other arguments say how to read that.
    """
    if isinstance(data, str | os.PathLike):
        table = read_table(data, _READ[2], encoding, sheet, delimiter=delimiter, quoting=quoting)
        found = _of_file(table)
    else:
        found = _of_extended(data) if isinstance(data, ExtendedTable) else _of_results(data)
    opinions = [[" ".join(cell.lower().split()) for cell in own] for own in found]
    names = {target for target, _, _ in opinions}
    words: dict[str, dict[str, Counter[str]]] = {}
    for target, opinion, sentiment in opinions:
        own = words.setdefault(
            _singular(target, names), {"positive": Counter(), "negative": Counter()}
        )
        own[sentiment][opinion] += 1
    counts = (
        TargetCounts(
            target=target,
            positive=own["positive"].total(),
            negative=own["negative"].total(),
            praise=_commonest(own["positive"]),
            blame=_commonest(own["negative"]),
        )
        for target, own in words.items()
    )
    return OpinionSummary(tuple(sorted(counts, key=lambda o: (-o.positive - o.negative, o.target))))


def _singular(name: str, names: set[str]) -> str:
    endings = ("(?<=..[^s])s$", ""), ("(?<=ch|sh|ss|.x)es$", ""), ("ies$", "y")
    forms = (re.sub(plural, singular, name) for plural, singular in endings)
    return next((form for form in forms if form != name and form in names), name)


def _commonest(words: Counter[str]) -> str:
    best = sorted(words, key=lambda own: (-words[own], len(own), own))[:_EXAMPLES]
    cut = _LONGEST_EXAMPLE
    return "; ".join(own if len(own) <= cut else own[: cut - 1] + "…" for own in best)


def _of_results(results: Sentiment | Iterable[Sentiment]) -> Iterator[list[str]]:
    for result in results if isinstance(results, Iterable) else [results]:
        if not isinstance(result, Sentiment) or result.opinions is None:
            raise ConfigError("expected the results of model.sentiment(..., opinions=True)")
        yield from ([getattr(own, name) for name in _READ] for own in result.opinions)


def _of_extended(table: ExtendedTable) -> Iterator[list[str]]:
    if _last_named(table.columns, _READ[2]) != 2:
        raise ConfigError(f"this table has no opinions\nhint: {_HINT}")
    return ([*map(str, own[:3])] for own in table.values if own and own[2])


def _of_file(table: Table) -> Iterator[list[str]]:
    places = [_last_named(table.header.cells, name) for name in _READ]
    if -1 in places:
        raise no_column(table.source, table.header, _READ[places.index(-1)], _HINT)
    for row in table.rows:
        cells = [row.cell(at).strip() for at in places]
        if cells[2].lower() in ("positive", "negative"):
            yield cells
        elif cells[2] not in ("", MISSING):
            problem = f"the {_READ[2]} cell holds {quoted(cells[2])}, not positive or negative"
            raise InputError(table.source, row.line, problem)


def _last_named(header: Iterable[str], name: str) -> int:
    """Return the place of the added column, which is target_2 if the user had a target; or -1."""
    fits = re.compile(rf"{name}(_\d+)?", re.IGNORECASE).fullmatch
    return max((k for k, cell in enumerate(header) if fits(cell.strip())), default=-1)
