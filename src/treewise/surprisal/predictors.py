"""Predictors that need no language model: length, frequency, and counts in a parser's tree."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import regex

from treewise.core.errors import ConfigError, TreewiseError, quoted
from treewise.core.extras import require
from treewise.core.spans import tokens_in
from treewise.measures import MEASURES, PARSED, merge_measures
from treewise.results import SentenceMeasures
from treewise.text.folding import fold
from treewise.text.sentences import Sentence
from treewise.trees.tree import Tree

Parser = Callable[[Sequence[Sentence]], Iterator[Tree | None]]

WORD = regex.compile(r"\w+(?:(?:['’]|(?<=\d)[.,](?=\d))\w+)*")
_RAREST = 1e-9
"""The share of a word that wordfreq lacks: a tenth of the least that it lists."""
_COMMON, _LEAST_COMMON, _LEAST_WORDS = 3e-4, 0.2, 20
"""In running text of the right language, over a fifth of the words have a share this large."""


class Frequencies:
    """Words' shares of a language's text, from wordfreq. A language not `named` is checked."""

    def __init__(self, language: str, named: bool) -> None:
        self._wordfreq = require("wordfreq", "frequency", "word frequency")
        if language == "zh":  # its segmenter reports every step of loading
            require("jieba", "frequency", "word frequency").setLogLevel("ERROR")
        self._language, self._checked = language, named
        if language not in (known := self._wordfreq.available_languages()):
            choices = ", ".join(sorted(known))
            raise ConfigError(f"wordfreq has no language {quoted(language)}; it has {choices}")

    def __call__(self, sentences: Sequence[SentenceMeasures]) -> list[list[float]]:
        """Return, for each token, the summed log share of the words that begin in it."""
        values, shares = [], []
        for sentence in sentences:
            own, starts = [0.0] * len(sentence.tokens), [token.start for token in sentence.tokens]
            for unit in sentence.words:
                for word in WORD.finditer(unit.text):
                    shares.append(self.share(word[0]))
                    own[bisect_right(starts, unit.start + word.start()) - 1] += math.log(shares[-1])
            values.append(own)
        if not self._checked and len(shares) >= _LEAST_WORDS:
            self._checked = True
            if sum(share > _COMMON for share in shares) < _LEAST_COMMON * len(shares):
                raise ConfigError(
                    f"few of these words are common in the language {quoted(self._language)}, so "
                    "their frequencies may be wrong\nhint: name the language, as in --language de"
                )
        return values

    def share(self, word: str) -> float:
        try:
            return float(self._wordfreq.word_frequency(fold(word), self._language, minimum=_RAREST))
        except ImportError:
            problem = f"wordfreq needs a word segmenter for {quoted(self._language)}"
            raise TreewiseError(f'{problem}\nhint: pip install "wordfreq[cjk]"') from None


def graphemes(text: str) -> int:
    """Return a text's length as shown, without its spaces."""
    return sum(len(regex.findall(r"\X", word)) for word in text.split())


def add_predictors(
    sentences: Sequence[Sentence],
    results: Sequence[SentenceMeasures],
    measures: Sequence[str],
    frequencies: Frequencies | None,
    parse: Parser,
) -> list[SentenceMeasures]:
    """Return the sentences' records with those of `measures` that are found here."""
    columns: list[dict[str, Sequence[Any]]] = [{} for _ in results]
    if "length" in measures:
        for own, result in zip(columns, results, strict=True):
            own["length"] = [graphemes(token.text) for token in result.tokens]
    if frequencies:
        for own, values in zip(columns, frequencies(results), strict=True):
            own["frequency"] = values
    if counts := {name: MEASURES[name].from_tree for name in measures if name in PARSED}:
        trees = parse([sentence for sentence in sentences if not sentence.tree])
        for own, sentence in zip(columns, sentences, strict=True):
            tree = sentence.tree or next(trees)
            own.update({name: [*count(tree)] for name, count in counts.items() if tree and count})
    return [*map(_with_columns, results, columns)]


def _with_columns(result: SentenceMeasures, columns: dict[str, Sequence[Any]]) -> SentenceMeasures:
    if not columns:
        return result
    tokens = [
        replace(token, **{name: values[k] for name, values in columns.items()})
        for k, token in enumerate(result.tokens)
    ]
    ends = [token.end for token in tokens]
    words = (
        merge_measures(tokens[tokens_in((word.start, word.end), ends)], word.text)
        for word in result.words
    )
    # Punctuation alone has no frequency: 0 would be that of the commonest possible word.
    known = (replace(word, frequency=None) if word.frequency == 0 else word for word in words)
    return replace(result, tokens=tuple(tokens), words=tuple(known))
