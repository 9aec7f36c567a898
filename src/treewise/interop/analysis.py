"""What a model found in a sentence, kept as JSON and read back over another library's tokens.

Everything is stored by character offsets in the sentence, so it outlives a change of tokens.
"""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from treewise.core.spans import tokens_in
from treewise.results import Parse, PhraseSentiment, SentenceMeasures, Sentiment
from treewise.trees.tree import Tree

Offsets = tuple[int, int]
"""A half-open span of characters in the sentence."""


def encode(parse: Parse, measures: SentenceMeasures | None, sentiment: Sentiment | None) -> str:
    """Return a sentence's record. Users save these, so a later release must read each key."""
    record: dict[str, Any] = {
        "text": parse.text,
        "tokens": [(token.start, token.end) for token in parse.tokens],
        "tree": str(parse),
    }
    if measures is not None:
        record["surprisal"] = [(token.end, token.surprisal) for token in measures.tokens]
    if sentiment is not None:
        phrases = sentiment.phrases
        record["sentiment"] = [(p.start, p.end, p.label, p.name, p.probabilities) for p in phrases]
    return json.dumps(record, separators=(",", ":"))


@dataclass(frozen=True, slots=True)
class Constituent:
    """A word or a phrase, with the whole chain of only children that shares its span."""

    offsets: Offsets
    tree: Tree
    labels: tuple[str, ...] = ()
    """From the top down, without a word's tag."""
    children: tuple["Constituent", ...] = ()


class SentenceAnalysis:
    """A record, seen through tokens that begin at `starts`.

    The model's tokens within one of those make one leaf, and a phrase that ends inside one gives
    way to its children.
    """

    def __init__(self, encoded: str, starts: Sequence[int]) -> None:
        record = json.loads(encoded)
        self.holds = frozenset(record)
        self.constituents: dict[Offsets, Constituent] = {}
        self.parents: dict[Offsets, Offsets] = {}
        self._text: str = record["text"]
        self._starts: list[int] = [start for start, _ in record["tokens"]]
        self._ends: list[int] = [end for _, end in record["tokens"]]
        self._surprisals: list[tuple[int, float | None]] = record.get("surprisal", [])
        self._measured_ends = [end for end, _ in self._surprisals]
        self._sentiments = {(p[0], p[1]): p[2:] for p in record.get("sentiment", [])}
        if record["tree"]:
            self._project(Tree.from_string(record["tree"]), starts)

    def trim(self, offsets: Offsets) -> Offsets | None:
        """Return a span without white space at its edges, or None if it has nothing else."""
        start, end = offsets
        first, after = bisect_right(self._ends, start), bisect_left(self._starts, end)
        if first >= after:
            return None
        return max(start, self._starts[first]), min(end, self._ends[after - 1])

    def surprisal(self, offsets: Offsets) -> float | None:
        """Return the sum over the model's tokens that end in a span; None if one has no value."""
        own = self._surprisals[tokens_in(offsets, self._measured_ends)]
        known = [bits for _, bits in own if bits is not None]
        return sum(known, 0.0) if len(known) == len(own) else None

    def sentiment(self, offsets: Offsets) -> PhraseSentiment | None:
        """Return the class of a span, if it is a node of the binary tree."""
        trimmed = self.trim(offsets)
        if trimmed is None or trimmed not in self._sentiments:
            return None
        (start, end), (label, name, probabilities) = trimmed, self._sentiments[trimmed]
        return PhraseSentiment(
            text=self._text[start:end],
            start=start,
            end=end,
            label=label,
            name=name,
            probabilities=tuple(probabilities),
        )

    def _project(self, tree: Tree, starts: Sequence[int]) -> None:
        tags, count = tree.tags(), len(self._starts)
        cuts = [
            k
            for k in range(count + 1)
            if k in (0, count)
            or bisect_left(starts, self._ends[k - 1]) < bisect_right(starts, self._starts[k])
        ]
        words = {after: self._word(first, after, tags) for first, after in pairwise(cuts)}
        edges, places = set(cuts), iter(range(count))

        def rebuild(
            node: Tree, below: Sequence[tuple[int, int, list[Constituent]]]
        ) -> tuple[int, int, list[Constituent]]:
            if not below:
                first = next(places)
                return first, first + 1, [words[first + 1]] if first + 1 in words else []
            first, after = below[0][0], below[-1][1]
            children = [child for *_, group in below for child in group]
            whole = first in edges and after in edges
            return first, after, [self._phrase(node.label, children)] if whole else children

        tree.fold(rebuild)

    def _word(self, first: int, after: int, tags: Sequence[str]) -> Constituent:
        """Join some of the model's tokens, under the tag of the last that is not punctuation."""
        offsets = self._starts[first], self._ends[after - 1]
        wordy = [
            k
            for k in range(first, after)
            if any(map(str.isalnum, self._text[self._starts[k] : self._ends[k]]))
        ]
        word = re.sub(r"\s+", "_", self._text[slice(*offsets)])
        self.constituents[offsets] = Constituent(
            offsets, Tree(tags[max(wordy, default=first)], word)
        )
        return self.constituents[offsets]

    def _phrase(self, label: str, children: Sequence[Constituent]) -> Constituent:
        offsets = children[0].offsets[0], children[-1].offsets[1]
        tree = Tree(label, [child.tree for child in children])
        if len(children) == 1:
            phrase = Constituent(offsets, tree, (label, *children[0].labels), children[0].children)
        else:
            phrase = Constituent(offsets, tree, (label,), tuple(children))
            self.parents |= {child.offsets: offsets for child in children}
        self.constituents[offsets] = phrase
        return phrase
