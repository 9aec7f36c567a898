"""The phrase that weighed most in a text's class."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treewise.core.classes import polarities
from treewise.pretrained.natural_text import CLITIC
from treewise.recursive.emoji import EMOTICON
from treewise.results import Opinion, PhraseSentiment, Sentiment
from treewise.sentiment.accuracies import NEGATORS

_KEPT = 0.75  # of the whole text's lead over chance
_NEGATORS = NEGATORS | {
    "nt",
    "barely",
    "scarcely",
    "rarely",
    "不",
    "不是",
    "没",
    "没有",
    "别",
    "未",
    "无",
}
_NEGATIVE_PRONOUNS = {"nobody", "nothing", "none", "no one"}
_IN_A_WORD = re.compile(rf"(?i:(?<=[a-z])-?[a-z]|(?<=[a-z]-)[a-z])|{CLITIC}\b")
"""Matches between the tokens of one word, as in it|'s, do|nt and well|-|made."""
_JOINING_MARK = re.compile(r"[,;:，、；：]+|[-–—]+")
_CLOSING_MARK = re.compile(r"[.!?…。！？)\]）”]+")


def _negates_its_sibling(words: list[str]) -> bool:
    return words[-1].lower() in _NEGATORS or " ".join(words).lower() in _NEGATIVE_PRONOUNS


def _is_punctuation(text: str) -> bool:
    marks = "".join(text.split())
    return all(unicodedata.category(own)[0] == "P" for own in marks) and not EMOTICON.search(marks)


def find_key_phrase(result: Sentiment) -> PhraseSentiment:
    """Go down from the root while a child has its class and is nearly as sure: by the surer.

    Classes of one polarity count together, so that *wonderful* can account for a text that is only
    positive. A neutral text is its own key phrase, as any dull word would account for it.
    The way down never leads to a bare negator, or to punctuation.
    """
    signs, best = polarities(result.classes), int(np.argmax(result.probabilities))
    if signs and not signs[best]:
        return result.phrases[0]
    alike = np.equal(signs, signs[best]) if signs else np.arange(len(result.classes)) == best
    rows = np.array([phrase.probabilities for phrase in result.phrases])
    leads = np.where(alike[rows.argmax(axis=1)], rows @ alike - alike.mean(), -np.inf)
    at, node = 0, result.tree
    while node and node.word is None:
        # In pre-order, the right child follows the 2n - 1 nodes over the left one's n words.
        places = at + 1, at + 2 * len(node.children[0].leaves())
        for place in places:
            if _is_punctuation(result.phrases[place].text):
                leads[place] = -np.inf
        side = int(leads[places[1]] > leads[places[0]])
        is_negator = _negates_its_sibling(node.children[side].leaves())
        if is_negator or leads[places[side]] < _KEPT * leads[0]:
            break
        at, node = places[side], node.children[side]
    return result.phrases[at]


def with_target(
    result: Sentiment, key: PhraseSentiment, opinions: Sequence[Opinion]
) -> PhraseSentiment:
    """Widen a key phrase that is part of an opinion, so that it says what it is about.

    That is the smallest phrase with the opinion and its target, if it has the key's polarity.
    """
    signs = dict(zip(result.classes, polarities(result.classes) or (), strict=False))
    for own in opinions:
        if own.opinion_start < key.end and key.start < own.opinion_end:
            start = min(key.start, own.opinion_start, own.target_start)
            end = max(key.end, own.opinion_end, own.target_end)
            wider = [p for p in result.phrases if p.start <= start and end <= p.end][-1]
            if signs.get(wider.label) == signs.get(key.label):
                return wider
    return key


def as_quoted(result: Sentiment, key: PhraseSentiment) -> PhraseSentiment:
    """Widen a key phrase to a phrase of whole words, and drop the marks that tie it to the rest."""
    around = [own for own in result.phrases if own.start <= key.start and key.end <= own.end]
    key = next((own for own in reversed(around) if not _cuts_a_word(result.text, own)), around[0])
    nodes = result.tree.subtrees() if result.tree else ()
    tokens = [
        own
        for own, node in zip(result.phrases, nodes, strict=True)
        if node.word is not None and key.start <= own.start < key.end
        if not _JOINING_MARK.fullmatch(own.text)
    ]
    start = next((own.start for own in tokens if not _CLOSING_MARK.fullmatch(own.text)), None)
    if start is None:
        return key
    return replace(key, text=result.text[start : tokens[-1].end], start=start, end=tokens[-1].end)


def _cuts_a_word(text: str, phrase: PhraseSentiment) -> bool:
    return any(_IN_A_WORD.match(text, edge) for edge in (phrase.start, phrase.end))
