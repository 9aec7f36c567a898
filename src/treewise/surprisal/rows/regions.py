"""Measuring spans of texts: the words of a story, or the regions of a stimulus."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from treewise.core.errors import quoted
from treewise.core.progress import Progress
from treewise.core.spans import Span, tokens_in
from treewise.measures import WordMeasures
from treewise.pretrained.natural_text import joins_previous
from treewise.results import SentenceMeasures
from treewise.surprisal.context import with_context
from treewise.surprisal.scorer import ConfiguredScorer
from treewise.text.conventions import Conventions
from treewise.text.folding import fold
from treewise.text.sentences import Sentence, from_text
from treewise.text.tokens import Token

log = logging.getLogger("treewise")


@dataclass(frozen=True, slots=True)
class Passage:
    """A text, and the spans of it that get values. Equal passages are measured once."""

    text: str
    sentences: tuple[Span, ...]
    spans: tuple[Span, ...]
    """In order, and not overlapping."""
    gaps: tuple[int, ...] = ()
    """Where words are missing. From each to the end of its sentence, spans get no tokens."""


@dataclass(slots=True)
class Region:
    """The tokens of one span."""

    tokens: list[WordMeasures] = field(default_factory=list)
    sentence: int = -1
    """The number, among all the passages, of the sentence in which its last token lies."""
    failure: str = ""
    """Why the sentence that starts here failed."""


_Key = tuple[str, tuple[Span, ...]]
"""A text and its sentences: all that the model is given."""


def measure_regions(
    scorer: ConfiguredScorer,
    passages: Sequence[Passage],
    *,
    quiet: bool,
    source: str | None = None,
    wanted: Sequence[Collection[int]] | None = None,
    on_sentence: Callable[[Sentence, int, int], None] | None = None,
    on_interrupt: Callable[[list[list[Region]], KeyboardInterrupt], None] | None = None,
) -> list[list[Region]]:
    """Measure each text once, and return the tokens of each passage's spans.

    With a `source` to name, texts of which a model knows too few words are refused.
    `wanted` has, for each passage, the numbers of the spans whose values will be read.
    `on_sentence` is given each sentence before any is measured, with the number of its passage
    and its offset there.
    `on_interrupt` is given the regions so far, in which an unfinished one has no tokens.
    """
    alike: dict[_Key, list[int]] = {}
    for number, passage in enumerate(passages):
        alike.setdefault((passage.text, passage.sentences), []).append(number)
    sentences: list[Sentence] = []
    firsts: dict[_Key, int] = {}
    for key, numbers in alike.items():
        firsts[key] = len(sentences)
        spans = {span for n in numbers for span in passages[n].spans}
        read = (
            spans if wanted is None else {passages[n].spans[k] for n in numbers for k in wanted[n]}
        )
        found = _sentences(key, spans, read, scorer.conventions, str(numbers[0]))
        for sentence, (start, _) in zip(found, key[1], strict=True):
            sentences.append(sentence)
            if on_sentence:
                on_sentence(sentence, numbers[0], start)
    if source:
        scorer.check_words(sentences, source)
    if scorer.reads_context:
        _warn_of_detached([text for text, _ in alike])
    if scorer.context:
        sentences = [*with_context(sentences)]  # each text is a source of its own
    if scorer.scoring.context and scorer.context and not any(own.context for own in sentences):
        log.warning("context has no effect here, as no text has a second sentence")
    # In sorted order, sentences with a common beginning fall in one chunk and share its work.
    order = sorted(range(len(sentences)), key=lambda k: (sentences[k].context, sentences[k].text))
    results: list[SentenceMeasures | None] = [None] * len(sentences)

    def dealt() -> list[list[Region]]:
        regions, count = [], 0
        for passage in passages:
            first = firsts[passage.text, passage.sentences]
            regions.append(_deal(passage, results[first : first + len(passage.sentences)], count))
            count += len(passage.sentences)
        return regions

    try:
        with Progress("searching", quiet) as progress:
            for first in range(0, len(order), scorer.batch_size):
                chunk = order[first : first + scorer.batch_size]
                measured = scorer.measure([sentences[k] for k in chunk])
                for k, result in zip(chunk, measured, strict=True):
                    results[k] = result
                progress.update((first + len(chunk)) / len(order))
    except KeyboardInterrupt as interrupt:
        if on_interrupt:
            on_interrupt(dealt(), interrupt)
        raise
    return dealt()


def _sentences(
    key: _Key, spans: set[Span], read: set[Span], conventions: Conventions, source: str
) -> Iterator[Sentence]:
    """Yield a text's sentences, with their tokens cut at the edges of spans."""
    text, edges = key[0], sorted({edge for span in spans for edge in span})
    is_read = bytearray(len(text))
    for start, end in read:
        is_read[start:end] = b"\1" * (end - start)
    for (start, end), (following, _) in pairwise([*key[1], (-1, -1)]):
        gap = None if following < 0 else " " * (following > end)
        sentence = from_text(text[start:end].replace("\n", " "), conventions, source, 1)
        tokens = []
        for token in sentence.tokens:
            first = bisect_right(edges, start + token.start)
            cuts = [k - start for k in edges[first : bisect_left(edges, start + token.end)]]
            # Rows "don" and "t" take the tokens do and n't, which a model knows.
            if not cuts or fold(token.text).lower() == "n't":
                tokens.append(token)
            else:
                parts = pairwise([token.start, *cuts, token.end])
                tokens += [Token(sentence.text[a:b], a, b) for a, b in parts]
        skipped = (k for k, token in enumerate(tokens) if not is_read[start + token.end - 1])
        yield replace(sentence, tokens=tuple(tokens), skipped=frozenset(skipped), gap=gap)


def _warn_of_detached(texts: Sequence[str]) -> None:
    words = (word for text in texts for word in text.split()[1:])
    if found := next(filter(joins_previous, words), None):
        log.warning(
            "a pretrained model reads %s with a space before it, as given, which makes it far "
            "less likely; join such marks and clitics to the word before them",
            quoted(found),
        )


def _deal(passage: Passage, results: list[SentenceMeasures | None], count: int) -> list[Region]:
    """Give each span its tokens. `count` sentences come before this passage's."""
    regions, unknown = [Region() for _ in passage.spans], list[Region]()
    starts, ends = ([span[side] for span in passage.spans] for side in (0, 1))
    for number, ((start, end), result) in enumerate(zip(passage.sentences, results, strict=True)):
        first, after = bisect_right(ends, start), bisect_left(starts, end)
        if result is None:
            unknown += regions[first:after]
            continue
        token_ends = [start + token.end for token in result.tokens]
        for k in range(first, after):
            if tokens := result.tokens[tokens_in(passage.spans[k], token_ends)]:
                regions[k].tokens += tokens
                regions[k].sentence = count + number
        if result.message and first < after:
            regions[first].failure = result.message
        for gap in passage.gaps[bisect_left(passage.gaps, start) : bisect_left(passage.gaps, end)]:
            unknown += regions[bisect_right(ends, gap) : after]
    for region in unknown:
        region.tokens.clear()
    return regions
