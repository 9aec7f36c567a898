"""A table of a corpus's syntactic measures, by sentence, by text or by file."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal

from treewise.core.errors import ConfigError, quoted
from treewise.core.escapes import unescape
from treewise.core.settings import check_choice
from treewise.corpus import l2sca as lu
from treewise.corpus.checks import checked
from treewise.corpus.complexity import complexity, foreign_label
from treewise.corpus.patterns import TreePattern
from treewise.corpus.searching import find_nodes
from treewise.corpus.sources import CorpusTree, Searchable, corpus_trees, warn_of_no_words
from treewise.trees.tree import TOP, Tree

log = logging.getLogger("treewise")

MeasureUnit = Literal["sentence", "file"]
Unit = Literal[MeasureUnit, "row"]

_PLACES = {
    "sentence": ("source", "line", "id", "sentence", "text"),
    "row": ("line",),
    "file": ("source",),
}
_SHARED = ("clauses", "yngve_mean", "yngve_max", "frazier_mean", "frazier_max")
_OF_ONE = ("tokens", "words", "depth", *_SHARED)
_OF_SEVERAL = ("sentences", "tokens", "words", "depth_mean", "depth_max", *_SHARED)
_NEED_PENN_LABELS = {"clauses", "frazier_mean", "frazier_max", *lu.COUNTS[2:], *lu.RATIOS[1:]}
_PHRASES = "phrases"
_BY_LABEL = f"{_PHRASES}_"
_RATE = "_per_1000"


def measure_trees(
    corpus: Searchable,
    *,
    by: MeasureUnit | None = None,
    count: Mapping[str, str] | None = None,
    l2sca: bool = False,
    per_thousand: bool = False,
    encoding: str | None = None,
    clean: bool = False,
    keep_function_tags: bool = False,
    cut_lemmas: bool = False,
    skip_bad: bool = False,
) -> list[dict[str, Any]]:
    """Return rows of words, depth, clauses, Yngve and Frazier depth, and phrases of each kind.

    Every row has the same keys, ready for a data frame. The other arguments are those of
    `read_trees`.

    Args:
        corpus: Treebank files or folders, trees, or the results of `Model.parse`.
        by: What each row describes: a "sentence" (the default) or a "file" (the default with
            `l2sca`).
        count: Tregex patterns whose matches are counted, by column name.
        l2sca: Give the nine counts and fourteen ratios of Lu (2010) in place of those measures.
        per_thousand: Also give each count for a thousand words, as NAME_per_1000.
        clean: Remove traces and function tags before matching `count`, as for the other
            measures.
    """
    check_choice("by", by, MeasureUnit | None)
    table = MeasureTable(by, count or {}, l2sca, per_thousand)
    trees = corpus_trees(
        corpus,
        encoding=encoding,
        clean=clean,
        keep_function_tags=keep_function_tags,
        cut_lemmas=cut_lemmas,
        skip_bad=skip_bad,
    )
    table.add(trees)
    return list(table.rows())


class MeasureTable:
    """Holds rows until the corpus ends, since each phrase label in it becomes a column."""

    def __init__(
        self, by: Unit | None, count: Mapping[str, str], l2sca: bool, per_thousand: bool
    ) -> None:
        self.by = by or ("file" if l2sca else "sentence")
        measures = _OF_ONE if self.by == "sentence" else _OF_SEVERAL
        own = (*_PLACES[self.by], *((*lu.COUNTS, *lu.RATIOS) if l2sca else measures))
        if not isinstance(count, Mapping) or not all(isinstance(name, str) for name in count):
            raise ConfigError('count gives each pattern a name, as in {"relatives": "NP < SBAR"}')
        for name in count:
            is_rate = per_thousand and name.endswith(_RATE)
            if name in (*own, _PHRASES) or name.startswith(_BY_LABEL) or is_rate:
                raise ConfigError(f"{quoted(name)} is kept for another column; rename the count")
        self.patterns = {name: TreePattern(text) for name, text in count.items()}
        self._structures = lu.StructureCounter() if l2sca else None
        self._fixed = (*own, *count) if l2sca else (*own, *count, _PHRASES)
        self._counts = (*lu.COUNTS[1:], *count) if l2sca else ("clauses", *count, _PHRASES)
        self._per_thousand = per_thousand
        self._rows: list[tuple[str, tuple[Any, ...], Counter[str]]] = []
        self._need_penn = [name for name in own if name in _NEED_PENN_LABELS]
        self._seen: dict[str, Counter[str]] = defaultdict(Counter)
        """The phrase labels of each file."""
        self._labels: set[str] = set()

    def add(self, trees: Iterable[CorpusTree]) -> None:
        """Measure trees. If they fail part of the way, the finished rows stay."""
        for source, own in groupby(checked(self.patterns.values(), trees), lambda e: e.source):
            before = len(self._rows)
            with_words = ((entry, entry.normal) for entry in own if entry.normal)
            if self.by == "sentence":
                for entry, tree in with_words:
                    text = unescape(" ".join(tree.leaves()))
                    cells = source, entry.line, entry.id, entry.sentence, text
                    self._add_row(dict(zip(_PLACES[self.by], cells, strict=True)), [(entry, tree)])
            else:
                for line, text_trees in groupby(with_words, self._line_of_row):
                    self._add_row({"source": source, "line": line}, text_trees)
            if len(self._rows) == before:
                warn_of_no_words(source)
        if foreign := self._foreign_labels():
            source, label = next(iter(foreign.items()))
            log.warning(
                "%s: these need the Penn Treebank's labels, not ones like %s, and so are NA: %s; "
                "to count your own clauses, use --count NAME=PATTERN",
                source + (f" and {len(foreign) - 1} more" if len(foreign) > 1 else ""),
                quoted(label),
                ", ".join(self._need_penn),
            )

    def columns(self) -> Sequence[str]:
        by_label = [_BY_LABEL + label for label in sorted(self._labels)]
        rated = [*self._counts, *by_label] if self._per_thousand else []
        return [*self._fixed, *by_label, *(name + _RATE for name in rated)]

    def rows(self) -> Iterator[dict[str, Any]]:
        columns, labels = self.columns(), sorted(self._labels)
        foreign = self._foreign_labels()
        for source, cells, phrases in self._rows:
            row = dict(zip(columns, (*cells, *(phrases[label] for label in labels)), strict=False))
            row |= dict.fromkeys(self._need_penn if source in foreign else ())
            words = row["W" if self._structures else "words"]
            for name in columns[len(row) :]:
                count = row[name.removesuffix(_RATE)]
                row[name] = 1000 * count / words if words and count is not None else None
            yield row

    def _foreign_labels(self) -> dict[str, str]:
        return {
            source: label for source, own in self._seen.items() if (label := foreign_label(own))
        }

    def _line_of_row(self, pair: tuple[CorpusTree, Tree]) -> int | None:
        return pair[0].line if self.by == "row" else None

    def _add_row(self, row: dict[str, Any], trees: Iterable[tuple[CorpusTree, Tree]]) -> None:
        totals, phrases, matches = Counter[str](), Counter[str](), Counter[str]()
        # How often each value occurs, so that a file of any length takes the same memory.
        values: dict[str, Counter[float]] = {k: Counter() for k in ("depth", "yngve", "frazier")}
        for entry, tree in trees:
            self._seen[entry.source].update(label for label, _, _ in tree.spans() if label != TOP)
            for name, pattern in self.patterns.items():
                matches[name] += len(find_nodes(pattern, entry))
            if self._structures:
                totals.update(self._structures.count(entry.normal_nodes, entry.source, entry.line))
                continue
            own = complexity(tree)
            totals.update(sentences=1, tokens=own.tokens, words=len(own.yngve), clauses=own.clauses)
            phrases.update(own.phrases)
            values["depth"][own.depth] += 1
            values["yngve"].update(own.yngve)
            values["frazier"].update(own.frazier)
        for name, seen in values.items():
            total = sum(value * times for value, times in seen.items())
            row[f"{name}_mean"] = total / seen.total() if seen else None
            row[f"{name}_max"] = max(seen, default=None)
        row = {**row, **totals, "depth": row["depth_max"], _PHRASES: phrases.total()}
        row |= {**(lu.ratios(totals) if self._structures else {}), **matches}
        self._rows.append((row["source"], tuple(row[name] for name in self._fixed), phrases))
        self._labels.update(phrases)
