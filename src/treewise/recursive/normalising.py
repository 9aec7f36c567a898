"""English as the bundled sentiment parts read it, so that what should not matter cannot.

The parser and the network both get the words in sentence case, with one name for every person and
with a final stop. Sentences that differ only in those ways therefore get the same probabilities.
A name that is also a common word, such as Mark, is read as that word.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile

from treewise.recursive.emoji import plain_emoji
from treewise.text.conventions import Conventions
from treewise.trees.tree import Tree

NAME, STOP = "John", "."
_CLOSING_MARK = re.compile(r"[.!?]+")


@dataclass(frozen=True, slots=True)
class Normaliser:
    """Respells tokens, one for one."""

    stand_ins: Mapping[str, str]
    """What is read in place of a word in lower case, such as John for omar."""
    conventions: Conventions

    def sentences(self, words: Sequence[str]) -> list[list[str]]:
        """Return the words respelt, and cut before the first word after each closing mark."""
        found: list[list[str]] = [[]]
        for word in words:
            form = plain_emoji(self.conventions.form(word).lower())
            form = self.stand_ins.get(form, form)
            if _is_word(form):
                if is_closed(found[-1]) and _has_a_word(found[-1]):
                    found.append([])
                if not _has_a_word(found[-1]):
                    form = form[0].upper() + form[1:]
            found[-1].append(form)
        return found

    def parse(
        self, parse: Callable[[list[list[str]]], list[Tree]], texts: Sequence[Sequence[str]]
    ) -> list[Tree]:
        """Return trees over the words as given, with the structure of the normalised ones."""
        read = [closed([w for own in self.sentences(words) for w in own]) for words in texts]
        return [*map(_with_words, parse(read), texts)]

    def sparing(self, words: Collection[str]) -> "Normaliser":
        """Return a normaliser under which the names among lower-case `words` can be learnt."""
        kept = {x: y for x, y in self.stand_ins.items() if x not in words or y != NAME}
        return replace(self, stand_ins=kept)

    def to_json(self) -> dict[str, str]:
        groups = defaultdict(list)
        for word, stand_in in self.stand_ins.items():
            groups[stand_in].append(word)
        return {stand_in: " ".join(words) for stand_in, words in groups.items()}

    @staticmethod
    def from_json(groups: Mapping[str, str], conventions: Conventions) -> "Normaliser":
        """`groups` has each stand-in, with the words that it stands for, joined by spaces."""
        stand_ins = {word: own for own, words in groups.items() for word in words.split(" ")}
        return Normaliser(stand_ins, conventions)


def _is_word(token: str) -> bool:
    return token[:1].isalnum()


def _has_a_word(tokens: Sequence[str]) -> bool:
    return any(map(_is_word, tokens))


def is_closed(words: Sequence[str]) -> bool:
    """Return whether a closing mark follows the last word."""
    marks = takewhile(lambda token: not _is_word(token), reversed(words))
    return any(map(_CLOSING_MARK.fullmatch, marks))


def closed(words: Sequence[str]) -> list[str]:
    return [*words] if is_closed(words) else [*words, STOP]


def _with_words(tree: Tree, words: Sequence[str]) -> Tree:
    """Put other words at a tree's leaves, and drop any leaf that is left over."""
    positions = count()

    def rebuild(node: Tree, below: Sequence[list[Tree]]) -> list[Tree]:
        if node.word is not None:
            return [Tree(node.label, words[k])] if (k := next(positions)) < len(words) else []
        children = [child for own in below for child in own]
        return [Tree(node.label, children)] if children else []

    return tree.fold(rebuild)[0]
