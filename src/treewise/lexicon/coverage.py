"""Refusing a text of which a model can read too little, such as one in another language.

Words that the vocabulary lacks count against a text, and words that it has count for it. The
commonest count most: technical English has many unknown words, but also `the` and `with`.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from treewise.core.errors import InputError, quoted
from treewise.core.letters import last_base
from treewise.lexicon.unknown import is_type
from treewise.lexicon.vocabulary import Vocabulary
from treewise.text.chinese import HAN, is_chinese
from treewise.text.sentences import Sentence

_COMMON, _RARE = 3e-4, 1e-5
"""Shares of the training tokens. Rarer words include the scraps of other languages in it."""
_COMMON_POINTS, _KNOWN_POINTS, _UNKNOWN_POINTS = -3.0, -0.5, 1.0
_ALLOWED, _ALLOWED_A_WORD = 5.5, 0.04
_FEW_TOKENS = 60_000
"""A model that was trained on this many tokens is allowed twice the points."""
_MANY_NEW = 0.1
"""If more of the training tokens were too rare to learn, as in Turkish, more may be unknown."""
_SHORTEST = 3  # letters; shorter words are shared by many languages
_RARE_SCRIPT = 0.1
"""A model cannot read a text that is mostly in scripts with a smaller share of its tokens."""
_TOY_TOKENS = 10_000  # a model trained on fewer has hardly seen any script
_HAN = re.compile(f"[{HAN}]")


class CoverageCheck:
    """Takes the words of one text, and can judge those so far at any time."""

    def __init__(self, vocabulary: Vocabulary, source: str) -> None:
        self._form, self._source = vocabulary.conventions.form, source
        self._segments = vocabulary.conventions.tokenizer == "chinese"
        self._shares, self._letters, new = _known_words(vocabulary)
        self._scripts = _known_scripts(vocabulary) if sum(vocabulary.counts) > _TOY_TOKENS else None
        self._foreign: Counter[str] = Counter()
        """The words in other scripts."""
        self._allowed = _ALLOWED * (1 + _FEW_TOKENS / sum(vocabulary.counts))
        self._allowed_a_word = _ALLOWED_A_WORD + 2 * max(0, new - _MANY_NEW)
        self._points = self._words = 0.0
        self._unknown: Counter[str] = Counter()
        self._unknown_capitalised = 0

    def add(self, words: Iterable[str]) -> None:
        """Take a sentence. A word that it repeats counts against it once."""
        counted = set()
        for word in words:
            if not word[:1].isalpha():
                continue
            self._words += 1
            form = self._form(word).lower()
            if self._scripts and _script(form) not in self._scripts:
                self._foreign[word] += 1
            han = [] if form.isascii() else _HAN.findall(form)
            share = self._shares.get(form, 0)
            if not han and (len(form) < _SHORTEST or not last_base(form).isalpha()):
                continue
            if share >= _RARE:
                self._points += _COMMON_POINTS if share >= _COMMON else _KNOWN_POINTS
            elif word[0].isupper():
                self._unknown_capitalised += 1
            elif form not in counted and not (han and self._segments):  # Chinese coins compounds
                counted.add(form)
                # A run of Han characters may be many words, of about two characters each.
                unseen = sum(letter not in self._letters for letter in han)
                self._points += _UNKNOWN_POINTS * (max(1, len(han) / 2) + unseen)
                self._unknown[word] += 1

    def judge(self) -> None:
        """Raise an error if the model can read too little of the text."""
        # Capitalised words are names, unless other words are unknown too, as around German nouns.
        nouns = min(self._unknown_capitalised, self._unknown.total()) * _UNKNOWN_POINTS / 2
        foreign = 2 * self._foreign.total() > self._words
        allowed = self._allowed + self._allowed_a_word * self._words
        if not foreign and self._points + nouns <= allowed:
            return
        examples = [
            word for word, _ in (self._foreign if foreign else self._unknown).most_common(3)
        ]
        advice = "use a model of its language (surprisal and perplexity take --model hf:NAME)"
        if is_chinese(max(examples, key=len)):
            advice = "for Chinese, use --model zh, or a model trained with --tokenizer chinese"
        elif self._segments:
            advice = f"for English, use --model en; otherwise {advice}"
        raise InputError(
            self._source,
            None,
            f"the model knows too few of these words (not {', '.join(map(quoted, examples))}), "
            "so the text seems to be in another language",
            f"{advice}; to use the text anyway, as in a study of nonwords, add --allow-unknown "
            "(allow_unknown=True)",
        )


def check_coverage(vocabulary: Vocabulary, sentences: Iterable[Sentence], source: str) -> None:
    """Raise an error if a part can read too little of a whole text."""
    check = CoverageCheck(vocabulary, source)
    for sentence in sentences:
        check.add(sentence.words if sentence.usable else ())
    check.judge()


def _script(word: str) -> str:
    """Return the script of a word's first letter, such as LATIN. Kana go with Han characters."""
    name = unicodedata.name(word[:1] or " ", "").partition(" ")[0]
    return "CJK" if name in ("HIRAGANA", "KATAKANA") else name


@lru_cache(maxsize=4)
def _known_scripts(vocabulary: Vocabulary) -> set[str]:
    shares: dict[str, float] = {}
    for word, share in _known_words(vocabulary)[0].items():
        if word[:1].isalpha():
            shares[_script(word)] = shares.get(_script(word), 0) + share
    return {name for name, own in shares.items() if own >= _RARE_SCRIPT * sum(shares.values())}


@lru_cache(maxsize=4)
def _known_words(vocabulary: Vocabulary) -> tuple[dict[str, float], set[str], float]:
    """Return each word's share of the tokens, their letters, and the share of unlearnt tokens."""
    shares: dict[str, float] = {}
    tokens = sum(vocabulary.counts)
    for entry, count in zip(vocabulary.entries, vocabulary.counts, strict=False):
        if not is_type(entry):
            word = entry.lower()
            shares[word] = shares.get(word, 0) + count / tokens
    new = 1 - sum(shares.values()) + vocabulary.counts.count(1) / tokens
    return shares, set("".join(shares)), new
