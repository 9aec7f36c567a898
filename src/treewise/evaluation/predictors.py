"""The columns of a regression of reading times, with a row for each word of the texts."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from treewise.core.arrays import Floats, Integers
from treewise.core.letters import last_base
from treewise.core.spans import tokens_in
from treewise.evaluation.timed_words import TimedWords, mean_of_known
from treewise.model import Model
from treewise.surprisal.rows.placing import PlacedRows
from treewise.surprisal.rows.regions import Region, region_values
from treewise.tables.texts import row_keys
from treewise.text.sentences import from_text

_FEWEST_IN_CLASS = 20


@dataclass(frozen=True, slots=True)
class _Word:
    passage: int
    place: int
    text: str
    region: Region
    key: Hashable
    """The same for a word wherever it comes: for each reader, and in each row's prefix."""

    @property
    def partial(self) -> bool:
        """Whether it was read, but is only punctuation or a part of another row's token."""
        whole = self.region.tokens and any(map(str.isalnum, self.text))
        return bool(self.region.length and not whole)


class Predictors:
    """Makes columns over all the words. Those with no row are among them, as lags of others."""

    def __init__(
        self, timed: TimedWords, placed: PlacedRows, measured: list[list[Region]], spillover: int
    ) -> None:
        self._timed, self._placed, self._spillover = timed, placed, spillover
        self._items = _items(timed, placed) if timed.layout.prefix is not None else None
        self._words: list[_Word] = []
        self._firsts = []
        for number, (passage, regions) in enumerate(zip(placed.passages, measured, strict=True)):
            self._firsts.append(len(self._words))
            for k, ((start, end), region) in enumerate(zip(passage.spans, regions, strict=True)):
                key = (self._items[number], passage.text[:end]) if self._items else (number, k)
                self._words.append(_Word(number, k, passage.text[start:end], region, key))
        self._places = np.array([word.place for word in self._words], dtype=int)
        self._partial = np.array([word.partial for word in self._words], dtype=bool)

    def sentences(self) -> Integers:
        """Return each word's cluster."""
        items = self._items
        own = [items[word.passage] if items else word.region.sentence for word in self._words]
        return np.array(own, dtype=int)

    def times(self) -> Floats:
        """Return each word's mean time, once: a word that comes again has NaN."""
        times, seen = self.column(0), set()
        for k, word in enumerate(self._words):
            if word.key in seen:
                times[k] = math.nan
            seen.add(word.key)
        return times

    def column(self, number: int) -> Floats:
        """Return one of the table's columns of numbers, averaged over each word's rows."""
        readers: dict[Hashable, list[float]] = {}
        for row, place in self._placed.places.items():
            for k in place.spans:
                key = self._words[self._firsts[place.passage] + k].key
                readers.setdefault(key, []).append(self._timed.numbers[number][row])
        return np.array([mean_of_known(readers.get(word.key, ())) for word in self._words])

    def positions(self) -> Floats:
        """Return [words, 3]: an intercept, and the positions in the text and in the sentence."""
        rows, start = [], 0
        for k, word in enumerate(self._words):
            if not word.place or word.region.sentence != self._words[k - 1].region.sentence:
                start = k
            rows.append((1, word.place, k - start))
        return np.array(rows, dtype=float).reshape(-1, 3)

    def punctuation(self) -> Floats:
        return np.array([not last_base(word.text).isalnum() for word in self._words], dtype=float)

    def measures(self, names: Sequence[str]) -> dict[str, Floats]:
        """Return the scorer's columns, with NaN where a word has no value."""
        rows = [region_values([word.region], names) for word in self._words]
        return dict(zip(names, np.array(rows, dtype=float).reshape(-1, len(names)).T, strict=True))

    def word_classes(self, model: Model) -> Floats:
        """Return [words, classes]: whether the parser's tag of a word begins with two letters."""
        conventions, passages = model.conventions("parser"), self._placed.passages
        texts = [passage.text[a:b] for passage in passages for a, b in passage.sentences]
        parses = iter(model.parse([from_text(text, conventions, "<text>", 1) for text in texts]))
        classes = []
        for passage in passages:
            ends, tags = [], []
            for (start, _), parse in zip(passage.sentences, parses, strict=False):
                for token, tag in zip(
                    parse.tokens, parse.tree.tags() if parse.tree else (), strict=False
                ):
                    if any(map(str.isalnum, token.text)):
                        ends.append(start + token.end)
                        tags.append(tag[:2])
            classes += ["".join(tags[tokens_in(span, ends)][:1]) for span in passage.spans]
        names, counts = np.unique(classes, return_counts=True)
        return np.array(
            np.array(classes)[:, None] == names[counts >= _FEWEST_IN_CLASS], dtype=float
        )

    def lagged(self, values: Floats) -> Floats:
        """Return [words, 1 + spillover]: a word's value, and those before it in its text.

        A part of a token may have no value, and punctuation has no frequency. As a lag, such a
        row counts as average, so that the words after it are not lost.
        """
        earlier = np.where(self._partial & np.isnan(values), mean_of_known(values.tolist()), values)
        lags = range(1, self._spillover + 1)
        columns = [np.where(self._places >= k, np.roll(earlier, k), math.nan) for k in lags]
        return np.stack([values, *columns], axis=1)


def _items(timed: TimedWords, placed: PlacedRows) -> list[int]:
    """Number the sentence of each row with a prefix: by its group, or by a text that it begins."""
    items = [0] * len(placed.passages)
    if timed.layout.group:
        numbers: dict[tuple[str, ...], int] = {}
        for row, key in row_keys(timed.table, timed.layout.group, "text").items():
            items[placed.places[row].passage] = numbers.setdefault(key, len(numbers))
        return items
    texts = sorted((passage.text, number) for number, passage in enumerate(placed.passages))
    for (before, previous), (text, number) in pairwise(texts):
        items[number] = items[previous] + (not text.startswith(before))
    return items
