"""Numbers and bullets before a sentence, as in "(1) a. John left."

Treebanks have few of them, so a parser takes one for part of the subject. The sentence is parsed
without them, and they then become the first children of its top phrase.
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
from treewise.trees.tree import TOP, Tree

_DIGITS = r"\d{1,3}(?:\.\d{1,2})*[a-z]?"
_NUMBER = rf"(?:{_DIGITS}|[a-z]|[ivx]{{2,4}}|[IVX]{{2,4}}|[一二三四五六七八九十]{{1,3}})"
_CLOSED = rf"(?:{_NUMBER}|[A-Z]) ?[)）\]]"
# These match tokens that are each followed by a space.
_CERTAIN = rf"{_DIGITS} ?[.．] |{_CLOSED} |[•‣◦▪●①-⑳] "
_DOUBTFUL = rf"[(（\[] ?{_CLOSED} |{_NUMBER} ?\. |[-–—*?#]+ "
"""Before lower case or a digit, these are words: "(1) is wrong", "e. coli", "- 5 degrees"."""

_MARKER = re.compile(f"{_CERTAIN}|{_DOUBTFUL}")
_MENTIONED = re.compile(r"(?:[,，、中里和与及或的是]|and|or) ")
"""What follows a number that is part of the sentence, as in "1) and 2) differ"."""

_PENN_MARKS = (
    {".": ".", "．": "."} | dict.fromkeys("(（[", "-LRB-") | dict.fromkeys(")）]", "-RRB-")
)


def find_markers(words: Sequence[str]) -> list[list[str]]:
    """Return the tokens of each marker at the start of a sentence."""
    rest, markers = unescape(" ".join(words)), []
    while found := _MARKER.match(rest):
        markers.append(found[0])
        rest = rest[found.end() :]
    first = next(filter(str.isalnum, rest), "")
    if not first or _MENTIONED.match(rest):
        return []
    is_subexample = re.match(r"\W*\d+\W+[a-z] ?\. $", "".join(markers))  # (4) a. the old man
    if (first.islower() or first.isdigit()) and not is_subexample:
        while markers and not re.fullmatch(_CERTAIN, markers[-1]):
            markers.pop()
    return [marker.split() for marker in markers]


def _is_number(token: str) -> bool:
    return any(map(str.isalnum, token))


def _penn_tag(token: str) -> str:
    return "LS" if _is_number(token) else _PENN_MARKS.get(token, ":")


def _chinese_tag(token: str) -> str:
    return "CD" if _is_number(token) else "PU"


def parse_without_markers(
    parse: Callable[[Sequence[Sentence]], list[Parse]],
    network: RNNG,
    confidence: bool,
    sentences: Sequence[Sentence],
) -> list[Parse]:
    """Parse, with markers set aside if the model has the Penn or Chinese Treebank's LST."""
    tags = network.vocabulary.tags
    tag = _chinese_tag if "PU" in tags else _penn_tag if "PRP$" in tags else None
    if not tag or "LST" not in network.labels:
        return parse(sentences)
    leads = [find_markers(own.words) if own.usable else [] for own in sentences]
    sizes = [sum(map(len, markers)) for markers in leads]
    bare = [
        replace(own, tokens=own.tokens[size:], tags=own.tags and own.tags[size:])
        for own, size in zip(sentences, sizes, strict=True)
    ]
    parses = []
    for sentence, markers, found in zip(sentences, leads, parse(bare), strict=True):
        if markers:
            nodes = [_as_tree(marker, tag) for marker in markers]
            best = [_put_back(nodes, own, sentence, confidence) for own in found.nbest]
            found = as_parse(sentence, best, found.message)
        parses.append(found)
    return parses


def _as_tree(marker: list[str], tag: Callable[[str], str]) -> Tree:
    """Return a number as an LST phrase, and a bullet as a punctuation mark."""
    leaves = [Tree(tag(token), token) for token in marker]
    return Tree("LST", leaves) if any(map(_is_number, marker)) else leaves[0]


def _put_back(
    markers: list[Tree], candidate: Candidate, sentence: Sentence, confidence: bool
) -> Candidate:
    top = candidate.tree if candidate.tree.children else Tree(TOP, [candidate.tree])  # a lone word
    whole = replace(candidate, tree=Tree(top.label, [*markers, *top.children]))
    if not confidence:
        return whole
    first, *others = [bracket.probability for bracket in candidate.brackets] or [1.0]
    certain = [1.0 for marker in markers if marker.children]
    shares = dict(zip(numbered_spans(whole.tree), [first, *certain, *others], strict=True))
    return with_brackets(whole, sentence, shares)
