"""Numbers and bullets before a sentence, as in "(1) a. John left."

Treebanks have few of them, so a parser takes one for part of the subject. The sentence is parsed
without them, and they then become the first children of its root.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from treewise.core.escapes import unescape
from treewise.outcomes import as_parse
from treewise.parsing.confidence import with_brackets
from treewise.results import Candidate, Parse
from treewise.rnng.network import RNNG
from treewise.text.sentences import Sentence
from treewise.trees.numbering import numbered_spans
from treewise.trees.tree import Tree

_DIGITS = r"\d{1,3}(?:\.\d{1,2})*[a-z]?"
_NUMBER = rf"(?:{_DIGITS}|[a-z]|[ivx]{{2,4}}|[IVX]{{2,4}}|[一二三四五六七八九十]{{1,3}})"
# These match tokens that are each followed by a space.
_CERTAIN = rf"{_DIGITS} ?[.．] |(?:{_NUMBER}|[A-Z]) [)）] |[•‣◦▪●] "
_DOUBTFUL = rf"[(（] (?:{_NUMBER}|[A-Z]) [)）] |{_NUMBER} \. |[-–—*] "
"""Markers only before a capital or a script with no case: not in "(1) is wrong" or "e. coli"."""

_MARKER = re.compile(f"{_CERTAIN}|{_DOUBTFUL}")
_PENN_MARKS = {"(": "-LRB-", "（": "-LRB-", ")": "-RRB-", "）": "-RRB-", ".": ".", "．": "."}


def find_markers(words: Sequence[str]) -> list[list[str]]:
    """Return the tokens of each marker at the start of a sentence."""
    rest, markers = unescape(" ".join(words)), []
    while found := _MARKER.match(rest):
        markers.append(found[0])
        rest = rest[found.end() :]
    first = next(filter(str.isalnum, rest), "")
    if first.islower() or first.isdigit():
        while markers and not re.fullmatch(_CERTAIN, markers[-1]):
            markers.pop()
    return [marker.split() for marker in markers] if first else []


def _penn_tag(token: str) -> str:
    return "LS" if token[0].isalnum() else _PENN_MARKS.get(token, ":")


def _chinese_tag(token: str) -> str:
    return "CD" if token[0].isalnum() else "PU"


def parse_without_markers(
    parse: Callable[[Sequence[Sentence]], list[Parse]], network: RNNG, sentences: Sequence[Sentence]
) -> list[Parse]:
    """Parse, with markers set aside if the model has the Penn or Chinese Treebank's LST."""
    tags = network.vocabulary.tags
    tag = _chinese_tag if "PU" in tags else _penn_tag if "PRP$" in tags else None
    if not tag or "LST" not in network.labels:
        return parse(sentences)
    markers = [find_markers(own.words) if own.usable else [] for own in sentences]
    sizes = [sum(map(len, own)) for own in markers]
    bare = [
        replace(own, tokens=own.tokens[size:], tags=own.tags and own.tags[size:])
        for own, size in zip(sentences, sizes, strict=True)
    ]
    parses = []
    for sentence, own, found in zip(sentences, markers, parse(bare), strict=True):
        if own:
            nodes = [_as_tree(marker, tag) for marker in own]
            best = [_put_back(nodes, candidate, sentence) for candidate in found.nbest]
            found = as_parse(sentence, best, found.message)
            found = replace(found, brackets=best[0].brackets if best else ())
        parses.append(found)
    return parses


def _as_tree(marker: list[str], tag: Callable[[str], str]) -> Tree:
    """Return a number as an LST phrase, and a bullet as a punctuation mark."""
    leaves = [Tree(tag(token), token) for token in marker]
    return Tree("LST", leaves) if any(token[0].isalnum() for token in marker) else leaves[0]


def _put_back(markers: list[Tree], candidate: Candidate, sentence: Sentence) -> Candidate:
    tree = Tree(candidate.tree.label, [*markers, *candidate.tree.children])
    if not candidate.brackets:
        return replace(candidate, tree=tree)
    root, *others = (bracket.probability for bracket in candidate.brackets)
    certain = [1.0 for marker in markers if marker.children]
    shares = dict(zip(numbered_spans(tree), [root, *certain, *others], strict=True))
    return with_brackets(replace(candidate, tree=tree), sentence, shares)
