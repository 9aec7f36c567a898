"""How a treebank splits and spells its words. Every trained part saves this."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import regex

from treewise.core.escapes import unescape
from treewise.core.settings import check_types
from treewise.text.chinese import simplify
from treewise.text.folding import STRAIGHT_QUOTES, WESTERN_PUNCTUATION, fold_characters
from treewise.text.splitter import LearntSplitter

Tokenizer = Literal["english", "generic", "chinese"]
Segmenter = Literal["jieba", "treebank"]

_ENGLISH_SPELLINGS = {
    "''": '"', "—": "--", "–": "--", "―": "--", "‒": "--", "…": "...",
    "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}",
}  # fmt: skip
_ENGLISH_WORDS = frozenset({"the", "of", "and", "to", "is", "that", "was", "it", "with"})
_CORNER_QUOTES = str.maketrans("「」『』", "“”‘’")
_MARKUP = re.compile(r"^(?:#(?=[^\W\d_])|_{1,2}(?=[^\W_]))|(?<=[^_])_{1,2}$")
"""The sign of a #hashtag, and the underscores of _italics_."""
_SPACE = re.compile(r"\s")
_HYPHENATED = regex.compile(r"\w-\w")


@dataclass(frozen=True, slots=True, kw_only=True)
class Conventions:
    """What the tokeniser must know to split raw text as the training trees were split."""

    tokenizer: Tokenizer = "generic"
    """Penn Treebank rules; splitting at spaces and off punctuation; or that and segmenting."""
    split_hyphens: bool = False
    """Whether well-known is three tokens."""
    split_unmarked: bool = False
    """Whether dont, typed with no apostrophe, is two tokens."""
    segmenter: Segmenter = "jieba"
    """What the `chinese` tokenizer cuts with: jieba and rules, or a CRF learnt from a treebank.

    Training chooses `treebank`. The default is for parts that were saved without this setting.
    """
    splitter: LearntSplitter | None = None
    """What was learnt from the treebank. It cuts in place of the tokenizer, which still folds."""

    def __post_init__(self) -> None:
        check_types(self)

    @staticmethod
    def infer(counts: Counter[str]) -> "Conventions":
        """Work out a treebank's conventions from its word counts."""
        commonest = {word.lower() for word, _ in counts.most_common(40)}
        hyphenated = sum(n for word, n in counts.items() if _HYPHENATED.search(unescape(word)))
        return Conventions(
            tokenizer="english" if len(commonest & _ENGLISH_WORDS) >= 4 else "generic",
            split_hyphens=counts["-"] > hyphenated,
            split_unmarked=counts["nt"] > counts["dont"],
        )

    def form(self, word: str) -> str:
        """Return the spelling under which a model knows a word. Results keep the word as typed."""
        return word if word.isascii() and word.isalnum() else _form(word, self.tokenizer)


@lru_cache(maxsize=1 << 16)
def _form(word: str, tokenizer: Tokenizer) -> str:
    word = unescape(word)
    # In a vocabulary, an ordinary space marks the entries that are not words.
    word = _SPACE.sub("\u00a0", fold_characters(word) or word)
    if tokenizer == "english":
        word = word.translate(WESTERN_PUNCTUATION).replace("\\/", "/").replace("\\*", "*")
        word = _MARKUP.sub("", word)
        return _ENGLISH_SPELLINGS.get(word, word)
    if tokenizer == "chinese":
        word = simplify(word).translate(_CORNER_QUOTES)
    # Other treebanks tell opening quotes from closing ones, so only apostrophes are folded.
    return word.translate(STRAIGHT_QUOTES) if any(map(str.isalpha, word)) else word
