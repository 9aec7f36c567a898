"""Measuring spans of texts: the words of a story, or the regions of a stimulus."""

import logging
import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import regex

from treewise.core.errors import quoted
from treewise.core.progress import Progress
from treewise.core.spans import Span, tokens_in
from treewise.measures import WordMeasures, merge_measures
from treewise.results import SentenceMeasures
from treewise.surprisal.context import with_context
from treewise.surprisal.predictors import WORD, Frequencies, graphemes
from treewise.surprisal.rows.joining import UNSPACED
from treewise.surprisal.scorer import ConfiguredScorer
from treewise.text.folding import fold
from treewise.text.sentences import Sentence, from_text
from treewise.text.tokens import Token, tokenize

log = logging.getLogger("treewise")

CUT_HINT = "merge the two, or use a Hugging Face model (hf:NAME), which reads smaller pieces"
_HAN_WORD = regex.compile(r"\p{Han}{2}")
_LAST_LETTER = regex.compile(r"(?r)\w")
_WITHIN_WORD = regex.compile(r"(?i)(?<=\w)(?!n['’]?t\b)\w")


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
    """The tokens that one span pays for, and the measures of its own text."""

    tokens: list[WordMeasures] = field(default_factory=list)
    sentence: int = -1
    """The number, among all the passages, of the sentence in which its last token lies."""
    failure: str = ""
    """Why the sentence that starts here failed."""
    length: int | None = None
    """That of the span's own text, if it was asked for and the span was reached."""
    log_shares: dict[int, float] = field(default_factory=dict)
    """The frequency of each word of which the span has a part, by the word's offset."""


def region_values(regions: Sequence[Region], columns: Sequence[str]) -> tuple[Any, ...]:
    """Return the columns of neighbouring regions taken as one, with None where there is none."""
    tokens = [token for region in regions for token in region.tokens]
    merged = merge_measures(tokens, "") if tokens else None
    lengths = [region.length for region in regions if region.length is not None]
    shares = {start: own for region in regions for start, own in region.log_shares.items()}
    shown = {
        "length": sum(lengths) if lengths else None,
        "frequency": sum(shares.values()) if shares else None,
    }
    return tuple(
        shown[name] if name in shown else merged and merged.value(name) for name in columns
    )


def _is_segmented(scorer: ConfiguredScorer, text: str, spans: Iterable[Span]) -> bool:
    """Return whether the spans are words, not characters, and the main model reads Chinese."""
    chinese = scorer.conventions.tokenizer == "chinese"
    return chinese and any(_HAN_WORD.search(text, *span) for span in spans)


def cut_token(
    scorer: ConfiguredScorer, passage: Passage, edges: Iterable[int]
) -> tuple[int, str] | None:
    """Return the first edge that cuts a model's token between letters, and the problem in words."""
    inner = sorted(edge for edge in edges if _WITHIN_WORD.match(passage.text, edge))
    whole = scorer.whole_tokens
    if _is_segmented(scorer, passage.text, passage.spans):
        whole = whole[1:]  # the main model takes the rows as its words
    for start, end in passage.sentences:
        own = inner[bisect_right(inner, start) : bisect_left(inner, end)]
        for conventions in whole if own else ():
            for token in tokenize(passage.text[start:end], conventions):
                k = bisect_right(own, start + token.start)
                cut = own[k] - start - token.start if k < len(own) else len(token.text)
                if cut < len(token.text) and token.text.lower() != "nt":
                    parts = f"{quoted(token.text[:cut])} and {quoted(token.text[cut:])}"
                    return own[k], f"the model reads {parts} as one word, so has no value for each"
    return None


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
        found = _sentences(key, spans, read, scorer, str(numbers[0]))
        for sentence, (start, _) in zip(found, key[1], strict=True):
            sentences.append(sentence)
            if on_sentence:
                on_sentence(sentence, numbers[0], start)
    if source:
        scorer.check_words(sentences, source)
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
            own = results[first : first + len(passage.sentences)]
            regions.append(_deal(passage, own, count, scorer))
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
    key: _Key, spans: set[Span], read: set[Span], scorer: ConfiguredScorer, source: str
) -> Iterator[Sentence]:
    """Yield a text's sentences, with a plain model's tokens, or Chinese words, cut by the spans."""
    text, conventions = key[0], scorer.conventions
    cutting = _is_segmented(scorer, text, spans) or not scorer.model.provenance.beam
    edges = sorted({k for span in spans for k in span}) if cutting else []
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
        skipped = (k for k, token in enumerate(tokens) if not is_read[start + _charged_at(token)])
        yield replace(sentence, tokens=tuple(tokens), skipped=frozenset(skipped), gap=gap)


def _charged_at(token: Token | WordMeasures) -> int:
    """Return the offset whose span pays for a token: its last letter or digit, or else its end."""
    letter = None if token.text[-1:].isalnum() else _LAST_LETTER.search(token.text)
    return token.start + letter.start() if letter else token.end - 1


def _deal(
    passage: Passage, results: list[SentenceMeasures | None], count: int, scorer: ConfiguredScorer
) -> list[Region]:
    """Give each span its tokens. `count` sentences come before this passage's."""
    regions, unknown = [Region() for _ in passage.spans], list[Region]()
    starts, ends = ([span[side] for span in passage.spans] for side in (0, 1))
    for number, ((start, end), result) in enumerate(zip(passage.sentences, results, strict=True)):
        first, after = bisect_right(ends, start), bisect_left(starts, end)
        if result is None:
            unknown += regions[first:after]
            continue
        charged = [start + _charged_at(token) for token in result.tokens]
        words = _words(passage.text, start, result) if scorer.frequencies else []
        for region, (a, b) in zip(regions[first:after], passage.spans[first:after], strict=True):
            region.tokens += result.tokens[bisect_left(charged, a) : bisect_left(charged, b)]
            if a < b:
                region.sentence = count + number
                region.length = (
                    graphemes(passage.text[a:b]) if "length" in scorer.measures else None
                )
                if scorer.frequencies:
                    region.log_shares |= _log_shares(
                        passage.text, words, (a, b), scorer.frequencies
                    )
        if result.message and first < after:
            regions[first].failure = result.message
        for gap in passage.gaps[bisect_left(passage.gaps, start) : bisect_left(passage.gaps, end)]:
            unknown += regions[bisect_right(ends, gap) : after]
    for region in unknown:
        region.tokens, region.length, region.log_shares = [], None, {}
    return regions


def _words(text: str, start: int, result: SentenceMeasures) -> list[Span]:
    """Return the words of the sentence at `start`. In a script with no spaces they are tokens."""
    ends, spans = [token.end for token in result.tokens], []
    for word in result.words:
        tokens = result.tokens[tokens_in((word.start, word.end), ends)]
        for unit in tokens if UNSPACED.search(word.text) else [word]:
            spans += [
                own.span() for own in WORD.finditer(text, start + unit.start, start + unit.end)
            ]
    return spans


def _log_shares(
    text: str, words: list[Span], span: Span, frequencies: Frequencies
) -> dict[int, float]:
    """Return the frequencies of the words that have a letter or digit in a span."""
    first = bisect_right(words, span[0], key=lambda word: word[1])
    after = bisect_left(words, span[1], key=lambda word: word[0])
    return {
        start: math.log(frequencies.share(text[start:end]))
        for start, end in words[first:after]
        if _LAST_LETTER.search(text, max(start, span[0]), min(end, span[1]))
    }
