"""Finding the text that a table's rows are of, and each row's spans in it."""

import logging
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from treewise.core.errors import InputError, quoted
from treewise.core.spans import Span
from treewise.surprisal.rows.cell_words import cell_words
from treewise.surprisal.rows.joining import detokenize, join_as_typed
from treewise.surprisal.rows.layout import MOST_LAGS, TableLayout
from treewise.surprisal.rows.matching import MatchError, ShownText
from treewise.surprisal.rows.regions import Passage
from treewise.tables.prefixes import read_prefixes
from treewise.tables.shown import read_shown
from treewise.tables.table import Table
from treewise.tables.texts import Slot, TableTexts, read_texts
from treewise.tables.unstated import ends_sentence, starts_small
from treewise.text.conventions import Conventions
from treewise.text.prose import sentence_spans

log = logging.getLogger("treewise")

_GAP_HINT = (
    "give the texts as they were shown with --texts FILE; or pass --allow-gaps, which leaves the "
    "rest of such a sentence without values"
)
_REGION_HINT = (
    "if this condition has no such region, pass --absent-regions, or give the region a row with "
    "an empty cell; otherwise "
)
_SENTENCE_HINT = "if the sentences are unrelated, name their column with --group; otherwise "


@dataclass(frozen=True, slots=True)
class Place:
    """Where a row is."""

    passage: int
    spans: range
    """The numbers of its spans in that passage: one for the cell, or one for each of `parts`."""
    parts: tuple[str, ...]
    """The cell's words or regions, if the layout asks for them; otherwise the cell."""


@dataclass(frozen=True, slots=True)
class PlacedRows:
    """A table as texts. Words with no row have spans too, so a span's neighbour is its lag."""

    passages: list[Passage]
    places: dict[int, Place]
    """By row number. An empty row has none."""
    rows: list[list[int]]
    """For each span of each passage, its first row; or if it has none, a row nearby."""

    def row_at(self, passage: int, offset: int) -> int:
        """Return the row at or after an offset in a passage."""
        span = bisect_right(self.passages[passage].spans, offset, key=lambda span: span[1])
        return self.rows[passage][min(span, len(self.rows[passage]) - 1)]


@dataclass(frozen=True, slots=True)
class _Cell:
    """A slot's text, with no region marks, and the spans of its parts in that."""

    slot: Slot
    text: str
    spans: list[Span]

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(self.text[start:end] for start, end in self.spans)


def place_rows(
    table: Table, layout: TableLayout, conventions: Conventions, encoding: str | None
) -> PlacedRows:
    """Return the passages that the model is to read. Refuse rows that leave a text unknown."""
    return _Placer(table, layout, conventions).place(encoding)


def _lack_first_words(texts: list[list[_Cell]]) -> bool:
    """Return whether texts of several rows end in stops, but nearly all start small.

    Where their later sentences start small too, the texts were shown in lower case.
    """
    long = [[cell.text for cell in cells] for cells in texts if len(cells) > 2]
    later = [b for cells in long for a, b in pairwise(cells) if ends_sentence(a)]
    return (
        5 * sum(starts_small(cells[0]) for cells in long) >= 4 * len(long)
        and 2 * sum(ends_sentence(cells[-1]) for cells in long) > len(long)
        and not (len(later) >= len(long) and all(map(starts_small, later)))
    )


class _Placer:
    def __init__(self, table: Table, layout: TableLayout, conventions: Conventions) -> None:
        self._table, self._layout, self._conventions = table, layout, conventions
        self._at = table.column(layout.column or "")
        self._placed = PlacedRows([], {}, [])
        self._shown = cache(ShownText)
        self._sentence_spans = cache(lambda text: sentence_spans(text, conventions))
        sizes = [size for row in table.rows if (size := len(row.cell(self._at).split()))]
        self._of_regions = 5 * sum(size > 1 for size in sizes) >= len(sizes)

    def place(self, encoding: str | None) -> PlacedRows:
        table, layout, mark = self._table, self._layout, self._layout.region_mark
        if mark and table.rows and not any(mark in row.cell(self._at) for row in table.rows):
            problem = f"no {layout.column} cell holds the --region-mark {quoted(mark)}"
            raise InputError(table.source, None, problem)
        if layout.prefix is not None:
            for k, prefix in read_prefixes(table, layout.prefix, self._at).items():
                self._add_joined([self._cell(Slot([k]))], prefix)
            return self._placed
        given = layout.texts is not None
        read = read_texts(table, self._at, layout.group, layout.position, layout.sentence, given)
        if layout.absent_regions:
            read = replace(read, texts=[[replace(s, missing=0) for s in own] for own in read.texts])
        texts = [[*map(self._cell, slots)] for slots in read.texts]
        if layout.texts is None:
            self._check_gaps(texts, read)
            for cells in texts:
                self._add_joined(cells)
        else:
            firsts = [slots[0].rows[0] for slots in read.texts]
            shown = read_shown(layout.texts, table, self._at, layout.group, firsts, encoding)
            for cells, text in zip(texts, shown, strict=True):
                self._add_matched(cells, text)
        return self._placed

    def _cell(self, slot: Slot) -> _Cell:
        layout, text = self._layout, self._table.rows[slot.rows[0]].cell(self._at).strip()
        spans = [(0, len(text))]
        if mark := layout.region_mark:
            text, spans = join_as_typed(text.removeprefix(mark).removesuffix(mark).split(mark))
        if layout.by_word or (layout.target is not None and not mark):
            spans = self._words(text, 0, len(text))
        if layout.texts is None:
            text, spans = detokenize(text, spans)
        return _Cell(slot, text, spans if text else [])

    def _words(self, text: str, start: int, end: int) -> list[Span]:
        words = cell_words(text[start:end], self._conventions) if text[start:end].strip() else []
        return [(start + word.start, start + word.end) for word in words]

    def _check_gaps(self, texts: list[list[_Cell]], read: TableTexts) -> None:
        """Refuse missing words, or warn of them. Count an empty cell as one where it hides one."""
        gaps: list[tuple[int, str, str]] = []  # the row, the problem, and how its hint begins
        doubtful: list[tuple[int, str, str]] = []  # gaps in a count that the user did not name
        all_late = all(cells[0].slot.missing for cells in texts)
        sure = bool(all_late or self._layout.position or self._of_regions)
        for cells in texts:
            previous, empty = None, list[int]()
            for k, cell in enumerate(cells):
                slot = cell.slot
                if slot.missing:
                    where = "before this row" if k else "at the start of this row's text"
                    problem = f"{read.position} skips {slot.missing} row(s) {where}"
                    hint = _REGION_HINT * self._of_regions
                    (gaps if sure else doubtful).append((slot.rows[0], problem, hint))
                if slot.skips_sentence:
                    problem = f"{self._layout.sentence} skips a sentence before this row"
                    gaps.append((slot.rows[0], problem, _SENTENCE_HINT))
                if not cell.text:
                    empty.append(slot.rows[0])
                    continue
                if empty and self._hides_word(previous, cell):
                    problem = f"the {self._layout.column} cell is empty, within a sentence"
                    gaps.append((empty[0], problem, ""))
                    cells[k] = replace(cell, slot=replace(slot, missing=len(empty)))
                previous, empty = cell, []
        if not (gaps or doubtful) and _lack_first_words(texts):
            cut = [cells for cells in texts if starts_small(cells[0].text)]
            problem = "most texts start in lower case, as here, so their first words are missing"
            for cells in cut:
                gaps.append((cells[0].slot.rows[0], problem, ""))
                cells[0] = replace(cells[0], slot=replace(cells[0].slot, missing=1))
        if gaps and not self._layout.allow_gaps:
            row, problem, hint = gaps[0]
            line = self._table.rows[row].line
            raise InputError(self._table.source, line, problem, hint + _GAP_HINT)
        if not (gaps := gaps + doubtful):
            return
        log.warning(
            "%s:%d: %s; after each of %d gap(s), the rest of the sentence has no values, and later "
            "sentences are read without the missing words, unless --texts gives the whole text",
            *(self._table.source, self._table.rows[gaps[0][0]].line, gaps[0][1], len(gaps)),
        )

    def _hides_word(self, previous: _Cell | None, following: _Cell) -> bool:
        """Return whether an empty cell between two others stands for a word that was lost."""
        if self._of_regions:
            return False  # a region that this condition lacks
        if previous is None:
            return starts_small(following.text)
        if self._layout.sentence:
            return previous.slot.sentence == following.slot.sentence
        return starts_small(following.text) or not ends_sentence(previous.text)

    def _add_joined(self, cells: list[_Cell], prefix: str = "") -> None:
        prefix = prefix.strip()
        prefix, before = detokenize(prefix, self._words(prefix, 0, len(prefix)))
        text, (_, *found) = join_as_typed([prefix, *(cell.text for cell in cells)])
        spans, gaps = [], []
        unreported = {0: before}
        for k, (cell, (start, _)) in enumerate(zip(cells, found, strict=True)):
            spans.append([(start + a, start + b) for a, b in cell.spans])
            if cell.slot.missing:
                gaps.append(start)
                unreported[k] = [(start, start)] * min(cell.slot.missing, MOST_LAGS)
        self._add(text, cells, spans, unreported, gaps)

    def _add_matched(self, cells: list[_Cell], text: str) -> None:
        pieces = [(k, part) for k, cell in enumerate(cells) for part in cell.parts]
        skips: dict[int, int | None] = {}  # by cell; an empty one counts as missing
        skip: int | None = 0
        for k, cell in enumerate(cells):
            skip = None if skip is None or cell.slot.missing is None else skip + cell.slot.missing
            if cell.spans:
                skips[k], skip = skip, 0
            elif skip is not None:
                skip += 1
        missing = [skips[k] if n == 0 else 0 for k in skips for n in range(len(cells[k].spans))]
        try:
            found = self._shown(text).find([part for _, part in pieces], missing)
        except MatchError as error:
            k, part = pieces[error.piece]
            raise self._unmatched(cells[k].slot, part, error.ambiguous) from None
        spans: list[list[Span]] = [[] for _ in cells]
        unreported, end = {}, 0
        for (k, _), span in zip(pieces, found, strict=True):
            if not spans[k]:
                unreported[k] = self._unreported(text, end, span[0], skips[k] if end else None)
            spans[k].append(span)
            end = span[1]
        self._add(text, cells, spans, unreported, [])

    def _unmatched(self, slot: Slot, part: str, ambiguous: bool) -> InputError:
        problem = f"{quoted(part)} is not at this place in its text in {self._layout.texts}"
        hint = (
            "correct the row or the text; rows are matched in order, so if they are in another, "
            "or repeat for each reader, pass --position"
        )
        if ambiguous:
            problem = f"{quoted(part)} fits two places in its text in {self._layout.texts}"
            hint = "name a column that numbers the words of the text with --position"
        return InputError(self._table.source, self._table.rows[slot.rows[0]].line, problem, hint)

    def _unreported(self, text: str, start: int, end: int, count: int | None) -> list[Span]:
        """Return the spans of the `count` rows missing from a stretch; empty ones if unclear."""
        words = self._words(text, start, end)
        by_word = self._layout.by_word or self._layout.target is not None
        if count is None or by_word or count == len(words):
            return words
        if count == 1 and words:
            return [(words[0][0], words[-1][1])]
        if count == 0:  # the rows were numbered without these words
            return [(a, b) for a, b in words if any(map(str.isalnum, text[a:b]))]
        return [(end, end)] * min(count, MOST_LAGS)

    def _add(
        self,
        text: str,
        cells: list[_Cell],
        spans: list[list[Span]],
        unreported: dict[int, list[Span]],
        gaps: Sequence[int],
    ) -> None:
        """Add a passage, given each cell's spans, and those before it that have no row."""
        placed, own, rows = self._placed, list[Span](), list[int]()
        for k, cell in enumerate(cells):
            own += [*unreported.get(k, ()), *spans[k]]
            place = Place(
                len(placed.passages), range(len(own) - len(spans[k]), len(own)), cell.parts
            )
            placed.places.update(dict.fromkeys(cell.slot.rows, place))
            rows += cell.slot.rows[:1] * (len(own) - len(rows))
        placed.passages.append(
            Passage(text, self._sentences(text, cells, spans), (*own,), (*gaps,))
        )
        placed.rows.append(rows or cells[0].slot.rows[:1])

    def _sentences(
        self, text: str, cells: list[_Cell], spans: list[list[Span]]
    ) -> tuple[Span, ...]:
        if self._layout.no_split:
            return ((0, len(text)),)
        if self._layout.sentence is None:
            return tuple(self._sentence_spans(text))
        filled = [(c.slot.sentence, own) for c, own in zip(cells, spans, strict=True) if own]
        if not filled:
            return ()
        cuts = []
        # Between two sentences' rows there may be words with no row. There the splitter decides.
        stops = [end for _, end in self._sentence_spans(text)] if self._layout.texts else []
        edges = [(None, [(0, 0)]), *filled, (None, [(len(text), len(text))])]
        for (first, before), (second, after) in pairwise(edges):
            if first != second:
                end, start = before[-1][1], after[0][0]
                found = stops[bisect_right(stops, end - 1) : bisect_right(stops, start)]
                cuts += found or ([] if None in (first, second) else [end])
        pieces = ((a, text[a:b]) for a, b in pairwise([0, *cuts, len(text)]))
        return tuple(
            (a + len(s) - len(s.lstrip()), a + len(s.rstrip())) for a, s in pieces if s.strip()
        )
