"""Measuring texts that come in pieces: the words of a story, or the regions of a stimulus."""

import logging
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from treewise.core.errors import quoted
from treewise.core.progress import Progress
from treewise.measures import WordMeasures
from treewise.pretrained.natural_text import joins_previous
from treewise.results import SentenceMeasures
from treewise.surprisal.context import with_context
from treewise.surprisal.scorer import ConfiguredScorer
from treewise.text.prose import sentence_spans
from treewise.text.sentences import Sentence, from_text

log = logging.getLogger("treewise")


@dataclass(slots=True)
class Region:
    """The tokens of one piece of a text."""

    tokens: list[WordMeasures] = field(default_factory=list)
    places: list[tuple[int, int]] = field(default_factory=list)
    """For each token, its sentence's number among all the texts, and its offset in the piece."""
    failure: str = ""
    """Why the sentence that starts here failed."""

    @property
    def sentence(self) -> int:
        """The number of the sentence in which its last token lies; -1 if it has none."""
        return self.places[-1][0] if self.places else -1

    def add(self, token: WordMeasures, sentence: int, offset: int) -> None:
        self.tokens.append(token)
        self.places.append((sentence, offset))


def measure_regions(
    scorer: ConfiguredScorer,
    texts: Sequence[Sequence[str]],
    *,
    split: bool,
    quiet: bool,
    wanted: Sequence[Sequence[range]] | None = None,
    on_sentence: Callable[[Sentence, int, int], None] | None = None,
    on_interrupt: Callable[[list[list[Region]], KeyboardInterrupt], None] | None = None,
) -> list[list[Region]]:
    """Join each text's pieces with spaces, measure it, and deal the tokens back by their offsets.

    With `split`, a text may hold several sentences. Otherwise it is exactly one.
    `wanted` has, for each piece, the offsets in it of the tokens whose values will be read.
    `on_sentence` is given each sentence before any is measured, with the numbers of the text and
    the piece in which it starts.
    `on_interrupt` is given the regions so far, in which an unfinished one has no tokens.
    """
    if scorer.reads_context:
        _warn_of_detached(texts)
    sentences = []
    for number, pieces in enumerate(texts):
        text = " ".join(pieces)
        spans = sentence_spans(text) if split else [(0, len(text))]
        sentences += [(text[start:end], number, start) for start, end in spans]
    split_up = [
        from_text(text, scorer.conventions, str(number), 1) for text, number, _ in sentences
    ]
    ends = _piece_ends(texts)
    if wanted:
        for k, (_, number, start) in enumerate(sentences):
            places = (_locate(ends[number], start + token.start) for token in split_up[k].tokens)
            skipped = (n for n, (piece, at) in enumerate(places) if at not in wanted[number][piece])
            split_up[k] = replace(split_up[k], skipped=frozenset(skipped))
    if on_sentence:
        for sentence, (_, number, start) in zip(split_up, sentences, strict=True):
            on_sentence(sentence, number, bisect_right(ends[number], start))
    if scorer.scoring.context:
        split_up = [*with_context(split_up)]  # each text is a source of its own
        if not any(sentence.context for sentence in split_up):
            log.warning("context has no effect here, as no text has a second sentence")
    # In sorted order, sentences with a common beginning fall in one chunk and share its work.
    order = sorted(range(len(sentences)), key=lambda k: (split_up[k].context, split_up[k].text))
    results: dict[int, SentenceMeasures] = {}
    size = scorer.batch_size
    try:
        with Progress("searching", quiet) as progress:
            for first in range(0, len(order), size):
                chunk = order[first : first + size]
                found = scorer.measure([split_up[k] for k in chunk])
                results.update(zip(chunk, found, strict=True))
                progress.update(len(results) / len(order))
    except KeyboardInterrupt as interrupt:
        if on_interrupt:
            on_interrupt(_deal(texts, sentences, results), interrupt)
        raise
    return _deal(texts, sentences, results)


def _warn_of_detached(texts: Sequence[Sequence[str]]) -> None:
    words = (word for pieces in texts for word in " ".join(pieces).split()[1:])
    if found := next(filter(joins_previous, words), None):
        log.warning(
            "a pretrained model reads %s with a space before it, as given, which makes it far "
            "less likely; join such marks and clitics to the word before them",
            quoted(found),
        )


def _piece_ends(texts: Sequence[Sequence[str]]) -> list[list[int]]:
    """Return the offset in its text at which each piece ends, with the space after it."""
    return [list(accumulate(len(piece) + 1 for piece in pieces)) for pieces in texts]


def _locate(ends: list[int], offset: int) -> tuple[int, int]:
    """Return the piece that holds an offset of its text, and the offset within that piece."""
    piece = bisect_right(ends, offset)
    return piece, offset - (ends[piece - 1] if piece else 0)


def _deal(
    texts: Sequence[Sequence[str]],
    sentences: list[tuple[str, int, int]],
    results: dict[int, SentenceMeasures],
) -> list[list[Region]]:
    """Give each piece its tokens. A sentence comes with its text's number and its offset there."""
    regions = [[Region() for _ in pieces] for pieces in texts]
    ends = _piece_ends(texts)
    unfinished: list[Region] = []
    for k, (sentence, number, start) in enumerate(sentences):
        if k not in results:
            first, last = (bisect_right(ends[number], start + n) for n in (0, len(sentence) - 1))
            unfinished += regions[number][first : last + 1]
            continue
        for place, token in enumerate(results[k].tokens):
            piece, offset = _locate(ends[number], start + token.start)
            region = regions[number][piece]
            region.add(token, k, offset)
            if place == 0 and results[k].message:
                region.failure = results[k].message
    for region in unfinished:
        region.tokens.clear()
        region.places.clear()
    return regions
