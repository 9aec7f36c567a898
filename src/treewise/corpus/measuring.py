"""A table of a corpus's syntactic measures, by sentence or by file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal

from treewise.core.errors import ConfigError, quoted
from treewise.core.escapes import unescape
from treewise.core.settings import check_choice
from treewise.corpus.complexity import complexity
from treewise.corpus.patterns import TreePattern
from treewise.corpus.searching import checking_names, find_nodes
from treewise.corpus.sources import Searchable, corpus_trees, numbered
from treewise.trees.reader import LocatedTree

MeasureUnit = Literal["sentence", "file"]

_SHARED = ("clauses", "yngve_mean", "yngve_max", "frazier_mean", "frazier_max")
_COLUMNS = {
    "sentence": ("source", "line", "id", "sentence", "text", "tokens", "words", "depth", *_SHARED),
    "file": ("source", "sentences", "tokens", "words", "depth_mean", "depth_max", *_SHARED),
}
_PHRASES = "phrases"
_BY_LABEL = f"{_PHRASES}_"


def measure_trees(
    corpus: Searchable,
    *,
    by: MeasureUnit = "sentence",
    count: Mapping[str, str] | None = None,
    encoding: str | None = None,
    keep_function_tags: bool = False,
    cut_lemmas: bool = False,
    skip_bad: bool = False,
) -> list[dict[str, Any]]:
    """Return rows of words, depth, clauses, Yngve and Frazier depth, and phrases of each kind.

    Every row has the same keys, ready for a data frame. The other arguments are those of
    `read_trees`.

    Args:
        corpus: Treebank files or folders, trees, or the results of `Model.parse`.
        by: What a row stands for.
        count: Tgrep patterns whose matches are counted, by column name. They need the `nltk` extra.
    """
    table = MeasureTable(by, count or {})
    trees = corpus_trees(
        corpus,
        encoding=encoding,
        keep_function_tags=keep_function_tags,
        cut_lemmas=cut_lemmas,
        skip_bad=skip_bad,
    )
    table.add(trees)
    return list(table.rows())


class MeasureTable:
    """Holds rows until the corpus ends, since each phrase label in it becomes a column."""

    def __init__(self, by: MeasureUnit, count: Mapping[str, str]) -> None:
        check_choice("by", by, MeasureUnit)
        if not isinstance(count, Mapping) or not all(isinstance(name, str) for name in count):
            raise ConfigError('count gives each pattern a name, as in {"relatives": "NP < SBAR"}')
        for name in count:
            if name in (*_COLUMNS[by], _PHRASES) or name.startswith(_BY_LABEL):
                raise ConfigError(f"{quoted(name)} is kept for another column; rename the count")
        self._by = by
        self._patterns = {name: TreePattern(text) for name, text in count.items()}
        self._fixed = (*_COLUMNS[by], *count, _PHRASES)
        self._rows: list[tuple[tuple[Any, ...], Counter[str]]] = []
        self._labels: set[str] = set()

    def add(self, trees: Iterable[LocatedTree]) -> None:
        """Measure trees in normal form. If they fail part of the way, the finished rows stay."""
        trees = checking_names(self._patterns.values(), trees)
        if self._by == "file":
            for source, own in groupby(trees, lambda entry: entry.source):
                self._add_row({"source": source}, own)
            return
        for number, entry in numbered(trees):
            text = unescape(" ".join(entry.tree.leaves()))
            place = {"source": entry.source, "line": entry.line, "id": entry.id, "sentence": number}
            self._add_row(place | {"text": text}, [entry])

    def columns(self) -> Sequence[str]:
        return [*self._fixed, *(_BY_LABEL + label for label in sorted(self._labels))]

    def rows(self) -> Iterator[dict[str, Any]]:
        columns, labels = self.columns(), sorted(self._labels)
        for cells, phrases in self._rows:
            yield dict(zip(columns, (*cells, *(phrases[label] for label in labels)), strict=True))

    def _add_row(self, row: dict[str, Any], trees: Iterable[LocatedTree]) -> None:
        totals, phrases, matches = Counter[str](), Counter[str](), Counter[str]()
        # How often each value occurs, so that a file of any length takes the same memory.
        values: dict[str, Counter[float]] = {k: Counter() for k in ("depth", "yngve", "frazier")}
        for entry in trees:
            own = complexity(entry.tree)
            totals.update(sentences=1, tokens=own.tokens, words=len(own.yngve), clauses=own.clauses)
            phrases.update(own.phrases)
            values["depth"][own.depth] += 1
            values["yngve"].update(own.yngve)
            values["frazier"].update(own.frazier)
            for name, pattern in self._patterns.items():
                matches[name] += len(find_nodes(pattern, entry))
        for name, seen in values.items():
            total = sum(value * times for value, times in seen.items())
            row[f"{name}_mean"] = total / seen.total() if seen else None
            row[f"{name}_max"] = max(seen, default=None)
        row = {**row, **totals, "depth": row["depth_max"], _PHRASES: phrases.total(), **matches}
        self._rows.append((tuple(row[name] for name in self._fixed), phrases))
        self._labels.update(phrases)
