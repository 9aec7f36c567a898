"""A treebank's own way of cutting text into tokens and sentences, as two linear classifiers.

Each starts from what the built-in rules say, and overrules them where the treebank did.
`text/learning.py` finds the weights. Stored models hold the features' names, so none may change.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any

from treewise.text.folding import STRAIGHT_QUOTES

PRIOR = {"rule True": 30, "rule False": -30, "within": -40, "after a known token": -50}
"""The weights before training, with which a splitter follows the rules but cuts no known token."""
BEFORE_LOWER_CASE = "short word before lower case"
"""The feature of a stop like that of "usw. und", unless its paragraph starts in lower case."""
OPENING_MARKS = "\"'([¿¡"
LONGEST_TOKEN = 24  # characters of a token that is looked up
_WINDOWS = ((-1, 0), (0, 1), (-2, 0), (-1, 1), (0, 2), (-3, 0), (-2, 1), (-1, 2), (0, 3), (-2, 2))
"""The runs of characters that are features, as offsets from a cut."""
_STOP = re.compile(r"""([.!?…;])([.!?…"')\]]{0,8}+)(?=\s)""")
_NEXT_WORD = re.compile(r"(?:[^\S\n\u2029]*+\n)?[^\S\n\u2029]*+(\S{1,24})")
"""It is not found beyond the end of a paragraph."""
_SHORT_WORD = re.compile(r"\b\w{1,5}\.(?!\.)\W?$")
_LONE_CLOSER = re.compile(r"[^\S\n][»”)\]](?!\S)")
_LONE_QUOTE = re.compile(r' "(?!\S)')


@dataclass(frozen=True, slots=True, eq=False)
class LearntSplitter:
    """Weights by feature. Splitters compare by identity, so that hashing one is quick."""

    divisible: frozenset[str]
    """The pairs of kinds of letter or digit between which the treebank ever cuts."""
    tokens: frozenset[str]
    """Its tokens that could have been cut, such as abbreviations, in lower case."""
    token_weights: Mapping[str, int]
    sentence_weights: Mapping[str, int]

    def token_cuts(self, word: str, by_rule: Collection[int]) -> list[int]:
        """Return where a folded displayed word is cut. Nothing outside it is looked at."""
        gaps = token_gaps(word, by_rule, self.divisible, self.tokens)
        return [at for at, features in gaps if _says_cut(features, self.token_weights)]

    def sentence_ends(self, text: str, by_rule: Collection[int]) -> list[int]:
        """Return where a folded paragraph is cut. The rules alone judge all but plain stops."""
        ends = set(by_rule)
        for start, end, features in sentence_gaps(text, by_rule, self.tokens):
            ends -= {*range(start, end + 1)}
            if _says_cut(features, self.sentence_weights):
                ends.add(end)
        return sorted(ends)

    def to_json(self) -> dict[str, Any]:
        return {
            "divisible": sorted(self.divisible),
            "tokens": sorted(self.tokens),
            "token_weights": dict(self.token_weights),
            "sentence_weights": dict(self.sentence_weights),
        }

    @staticmethod
    def from_json(saved: Mapping[str, Any]) -> "LearntSplitter":
        divisible, tokens = frozenset(saved["divisible"]), frozenset(saved["tokens"])
        return LearntSplitter(divisible, tokens, saved["token_weights"], saved["sentence_weights"])


def _says_cut(features: Iterable[str], weights: Mapping[str, int]) -> bool:
    return sum(weights.get(name, 0) for name in features) > 0


@lru_cache(maxsize=1 << 14)
def kind(character: str) -> str:
    """Return 9 for a digit, a letter's script (in lower case unless it is a capital), or itself."""
    if not character.isalnum():
        return character
    if not character.isalpha():
        return "9"
    script = unicodedata.name(character, "CJK")[:3]
    return script if character.isupper() else script.lower()


def plain(word: str) -> str:
    """Return a word in lower case, with straight quotes. Each character stays one."""
    return word.replace("İ", "i").lower().translate(STRAIGHT_QUOTES)


def possible_cuts(word: str, divisible: Collection[str]) -> list[int]:
    """Return the offsets in a word that are beside a mark, or between `divisible` characters."""
    return [
        k
        for k in range(1, len(word))
        if not word[k - 1 : k + 1].isalnum() or kind(word[k - 1]) + kind(word[k]) in divisible
    ]


def token_gaps(
    word: str, by_rule: Collection[int], divisible: Collection[str], tokens: Collection[str]
) -> Iterator[tuple[int, list[str]]]:
    """Yield each possible cut in a displayed word, with the names of its features."""
    if not (cuts := possible_cuts(word, divisible)):
        return
    text, edges = plain(word), [0, *cuts, len(word)]
    known = _known_tokens(text, edges, tokens)
    padded, kinds = f"   {text}   ", [*"   ", *map(kind, word.translate(STRAIGHT_QUOTES)), *"   "]
    for before, at, after in zip(edges, cuts, edges[2:], strict=False):
        k, left, right = at + 3, text[before:at][-LONGEST_TOKEN:], text[at:after][:LONGEST_TOKEN]
        pair = kinds[k - 1] + kinds[k]
        features = [f"rule {at in by_rule}", f"rule+kinds {at in by_rule} {pair}"]
        for i, j in _WINDOWS:
            features.append(f"{i}:{j} {padded[k + i : k + j]}")
            features.append(f"kinds{i}:{j} {''.join(kinds[k + i : k + j])}")
        features += (f"{name} {pair}" for name in known[at])
        features += dict.fromkeys(name.split()[0] for name in known[at])
        if len(left) > 1 or len(right) > 1 or not (left + right).isalnum():
            near = max(at - 8, 0)
            shape_left, shape_right = _shape(word[near:at]), _shape(word[at : at + 8])
            features += [
                f"left {left} {text[at]}",
                f"right {text[at - 1]} {right}",
                f"both {left} {right}",
                f"start {text[near:at]} {text[at]}",
                f"rest {text[at - 1]} {text[at : at + 8]}",
                f"shapes {shape_left} {shape_right}",
                f"length {kinds[before + 3]} {min(len(left), 6)} {text[at]} {kinds[k + 1]}",
            ]
        yield at, features


def _known_tokens(text: str, edges: list[int], tokens: Collection[str]) -> dict[int, list[str]]:
    """Return for each edge whether known tokens begin at it, end at it, or cover it."""
    found: dict[int, dict[str, None]] = {edge: {} for edge in edges}
    for i, start in enumerate(edges):
        for j, end in enumerate(edges[i + 2 : i + LONGEST_TOKEN + 1], i + 2):
            if text[start:end] in tokens:
                size = min(j - i, 4)
                found[start][f"begins {size}"] = found[end][f"ends {size}"] = None
                for inner in edges[i + 1 : j]:
                    found[inner][f"within {size}"] = None
    return {edge: list(names) for edge, names in found.items()}


def sentence_gaps(
    folded: str, by_rule: Collection[int], tokens: Collection[str]
) -> Iterator[tuple[int, int, list[str]]]:
    """Yield the span and features of each stop, with its closing marks, that a word follows."""
    text = folded.translate(STRAIGHT_QUOTES)
    uses_capitals = not text.lstrip()[:1].islower()
    for stop in _STOP.finditer(text):
        start, end = stop.span()
        # French puts a space before a closing mark. Only the rules can tell which way " faces.
        if _LONE_CLOSER.match(folded, end) or (end + 2 in by_rule and _LONE_QUOTE.match(text, end)):
            end += 2
        if not (after := _NEXT_WORD.match(text, end)):
            continue
        *_, before, word = ["", "", *text[max(start - 40, 0) : start].split()]
        word, following = word.lstrip(OPENING_MARKS), after[1]
        mark, ruled = stop[1] + text[start + 1 : end][-1:], end in by_rule or stop.end() in by_rule
        known = plain(word) + stop[1] in tokens
        left = "short" if known else f"{_shape(word)} {min(len(word), 5)}"
        right = _shape(following[:2])
        features = [
            f"rule {ruled}",
            f"rule+mark {ruled} {mark}",
            f"right {right}",
            f"mark+right {mark} {right}",
            f"left {mark} {left}",
            f"left+right {mark} {left} {right}",
            word_feature(word + stop[1]),
            f"word+right {plain(word)}{stop[1]} {right}",
            f"next {following}",
            f"next+left {following} {left}",
            f"before+left {plain(before)} {left}",
        ]
        if uses_capitals and following[0].islower() and _SHORT_WORD.search(word + stop[0][:2]):
            features.append(BEFORE_LOWER_CASE)
        yield start + 1, end, features + ["after a known token"] * known


def word_feature(with_stop: str) -> str:
    """Return the name of the feature that a stop has after this very word."""
    return f"word {plain(with_stop)}"


def _shape(text: str) -> str:
    """Return the kinds of a text's characters, with each run written once."""
    return "".join(own for own, _ in groupby(map(kind, text.translate(STRAIGHT_QUOTES))))
