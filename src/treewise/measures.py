"""The one table of measures: the fields of `WordMeasures`. See docs/reference/measures.md.

A field says how its value is found, and how the values of several tokens become one. The choices
of `--measures`, the columns of tables and frames, and the outputs of the search all follow from it.
"""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, fields
from operator import itemgetter
from typing import Any

from treewise.core.errors import ConfigError
from treewise.trees.counts import closed_counts, left_corner_counts, opened_counts, word_depths
from treewise.trees.tree import Tree

BITS = 1 / math.log(2)
"""In a nat."""


@dataclass(frozen=True, slots=True)
class SearchedToken:
    """What a generator's search found at one token. Its own numbers are in bits."""

    beam: Any
    """The `Survivors`, whose numbers are in nats."""
    syntactic: float
    lexical: float
    entropy: float
    previous_entropy: float
    show: Callable[[list[int]], str]
    """Writes actions as a partial tree."""


@dataclass(frozen=True, slots=True)
class Measure:
    """How one column is filled."""

    merge: Callable[[list[Any]], Any]
    """From the values of neighbouring tokens to that of the word or region which they make."""
    from_search: Callable[[SearchedToken], Any] | None = None
    """None for a measure that each language model supplies itself."""
    needs: str | None = None
    """The field of `BeamOutputs` that the search must be asked for."""
    from_tree: Callable[[Tree], Iterable[int]] | None = None
    """Each token's value in a tree that the user gave, which takes the place of the search's."""
    kind: type = float
    from_model: bool = True
    """False if `surprisal/predictors.py` finds it, for any model. "all" leaves those out."""


def _column(*arguments: Any, **keywords: Any) -> Any:
    return field(default=None, metadata={"measure": Measure(*arguments, **keywords)})


def _parsed(merge: Callable[[list[Any]], Any], count: Callable[[Tree], Iterable[int]]) -> Any:
    return _column(merge, from_tree=count, kind=int, from_model=False)


_last = itemgetter(-1)


@dataclass(frozen=True, slots=True, kw_only=True)
class Analysis:
    """A partial tree of the words so far, as kept by the search."""

    partial_tree: str
    probability: float
    """Its share of the probability of all the analyses that were kept at this token."""
    continues: int | None
    """The index, from 0, of the previous token's analysis that this one extends. None at the
    first token, and for an analysis that the search resumed from an earlier word."""


@dataclass(frozen=True, slots=True, kw_only=True)
class WordMeasures:
    """The measures of one word or token. A measure that was not asked for, or failed, is None.

    docs/reference/measures.md defines each. Surprisal and entropy are in bits.
    """

    text: str
    start: int
    end: int
    surprisal: float | None = _column(sum, lambda t: t.syntactic + t.lexical)
    syntactic_surprisal: float | None = _column(sum, lambda t: t.syntactic)
    lexical_surprisal: float | None = _column(sum, lambda t: t.lexical)
    entropy: float | None = _column(_last, lambda t: t.entropy)
    entropy_change: float | None = _column(sum, lambda t: t.entropy - t.previous_entropy)
    next_word_entropy: float | None = _column(
        _last, lambda t: t.beam.next_entropy and t.beam.next_entropy * BITS, "next_entropy"
    )
    distance: int | None = _column(sum, lambda t: t.beam.rounds, kind=int)
    open_phrases: float | None = _column(_last, lambda t: t.beam.containing, "open_counts")
    top_down: float | None = _column(sum, lambda t: t.beam.begun, "open_counts", opened_counts)
    bottom_up: float | None = _column(sum, lambda t: t.beam.closed, "closing_counts", closed_counts)
    left_corner: float | None = _column(
        sum, lambda t: t.beam.left_corners, "closing_counts", left_corner_counts
    )
    search_error: float | None = _column(sum, lambda t: t.beam.error * BITS)
    unknown: bool | None = _column(any, kind=bool)
    partial_tree: str | None = _column(
        _last, lambda t: t.show(t.beam.actions[0]), "actions", kind=str
    )
    length: int | None = _column(sum, kind=int, from_model=False)
    frequency: float | None = _column(sum, from_model=False)
    tree_top_down: int | None = _parsed(sum, opened_counts)
    tree_bottom_up: int | None = _parsed(sum, closed_counts)
    tree_left_corner: int | None = _parsed(sum, left_corner_counts)
    tree_depth: int | None = _parsed(_last, word_depths)
    also: tuple[tuple[str, float | None], ...] = ()
    """Other models' surprisal, each with the name of its column."""
    analysis: tuple[tuple[str, float | None], ...] = ()
    """Each pattern's name, and the probability that the finished tree matches it."""
    nbest: tuple[Analysis, ...] = ()
    """The likeliest analyses after its last token, best first."""

    @property
    def other_columns(self) -> dict[str, float | None]:
        """`analysis` and `also`, by name."""
        return dict(self.analysis + self.also)

    def value(self, column: str) -> Any:
        """Return a measure, or one of the `other_columns`."""
        return getattr(self, column) if column in MEASURES else self.other_columns.get(column)


MEASURES: dict[str, Measure] = {
    own.name: own.metadata["measure"] for own in fields(WordMeasures) if own.metadata
}
NODE_COUNTS = frozenset(name for name, measure in MEASURES.items() if measure.from_tree)
OF_MODELS = tuple(name for name, measure in MEASURES.items() if measure.from_model)
PARSED = NODE_COUNTS.difference(OF_MODELS)
"""Counted in the parser's tree, unless the user gives one."""


def choose_measures(names: Iterable[str], offered: Collection[str] = OF_MODELS) -> tuple[str, ...]:
    """Return the columns that `names` ask for, in the standard order.

    Surprisal is always among them, unless only node counts are named. "all" is those `offered`.
    """
    chosen = set(" ".join(names).replace("-", "_").replace(",", " ").split())
    for name in sorted(chosen - {"all", *MEASURES}):
        hint = "\nhint: name files before --measures" if "." in name or "/" in name else ""
        choices = f"choose all, or from {', '.join(MEASURES)}"
        raise ConfigError(f"unknown measure {name!r}; {choices}{hint}")
    if not chosen or not chosen <= NODE_COUNTS:
        chosen.add("surprisal")
    return tuple(
        name for name in MEASURES if name in chosen or ("all" in chosen and name in offered)
    )


def merge_measures(parts: Sequence[WordMeasures], text: str) -> WordMeasures:
    """Return the measures of neighbouring tokens as one: costs add up, states are the last's."""
    merged = {name: getattr(parts[-1], name) for name in ("end", "analysis", "nbest")}
    for name, measure in MEASURES.items():
        values = [getattr(part, name) for part in parts]
        merged[name] = None if None in values else measure.merge(values)
    merged["also"] = tuple(
        (pairs[0][0], None if any(v is None for _, v in pairs) else sum(v for _, v in pairs))
        for pairs in zip(*(part.also for part in parts), strict=True)
    )
    return WordMeasures(text=text, start=parts[0].start, **merged)
