"""Binary trees for recursive networks: those given, or else the parser's."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from treewise.core.limits import SENTENCE_TOKENS
from treewise.recursive.indexed import IndexedTree
from treewise.recursive.normalising import Normaliser
from treewise.rnng.decoding import greedy_trees
from treewise.rnng.network import RNNG
from treewise.text.conventions import Conventions
from treewise.text.prose import sentence_spans
from treewise.text.sentences import Sentence
from treewise.text.tokens import Token, tokenize
from treewise.trees.tree import TOP, Tree

Parser = Callable[[], RNNG]
"""Gives the parser. It is called only if one is needed."""
_TEXT_TO_SENTENCE = 20
"""How many times the limit on a sentence's tokens a whole text may have."""


class RememberingParser:
    """A `Parser` for a job that needs the same sentences' trees twice. It parses each once."""

    def __init__(self, parser: Parser) -> None:
        self._parser, self._trees = parser, dict[tuple[str, ...], Tree]()

    def __call__(self) -> RNNG:
        return self._parser()

    def trees(self, texts: list[list[str]]) -> list[Tree]:
        if new := [words for words in texts if tuple(words) not in self._trees]:
            self._trees.update(zip(map(tuple, new), greedy_trees(self(), new), strict=True))
        return [self._trees[tuple(words)] for words in texts]


def binary_trees(
    parser: Parser, sentences: Sequence[Sentence], categories: bool, normaliser: Normaliser | None
) -> list[IndexedTree]:
    """Binarise usable sentences. With `categories`, even given trees take the parser's."""
    texts = [s.words for s in sentences if categories or s.tree is None]
    parses = iter(parse_words(parser, texts, normaliser))
    found = []
    for sentence in sentences:
        indexed = IndexedTree.binarized(sentence.tree or next(parses))
        if categories and sentence.tree:
            indexed = indexed.with_categories_of(IndexedTree.binarized(next(parses)))
        found.append(indexed)
    return found


def as_wholes(
    parser: Parser, texts: Sequence[str], conventions: Conventions, normaliser: Normaliser | None
) -> list[Sentence]:
    """Return each text as one unit. One of several sentences gets their trees under one root."""
    wholes, pieces = [], []
    for text in texts:
        whole, sentences = _split(text, conventions)
        wholes.append(whole)
        pieces.append([s.words for s in sentences] if len(sentences) > 1 and whole.usable else [])
    parses = iter(parse_words(parser, [words for own in pieces for words in own], normaliser))
    return [
        replace(whole, tree=Tree(TOP, [next(parses) for _ in own])) if own else whole
        for whole, own in zip(wholes, pieces, strict=True)
    ]


def _split(text: str, conventions: Conventions) -> tuple[Sentence, list[Sentence]]:
    """Return a text as one unit, and its sentences. The limit on tokens is for each of those."""
    if (unread := Sentence(text, ())).problem:  # it has too many characters
        return unread, []
    sentences = [
        Sentence(text, tuple(Token(t.text, start + t.start, start + t.end) for t in tokens))
        for start, end in sentence_spans(text, conventions)
        if (tokens := tokenize(text[start:end], conventions))
    ]
    joined = tuple(token for sentence in sentences for token in sentence.tokens)
    flaw = next((f"a sentence has {s.problem}" for s in sentences if s.problem), "")
    if len(joined) > (most := _TEXT_TO_SENTENCE * SENTENCE_TOKENS.value):
        flaw = f"{len(joined):,} tokens, over a text's limit of {most:,} ({SENTENCE_TOKENS.hint})"
    return Sentence(text, joined, flaw=flaw, limited=False), sentences


def parse_words(
    parser: Parser, texts: list[list[str]], normaliser: Normaliser | None
) -> list[Tree]:
    if not texts:
        return []
    parse = (parser if isinstance(parser, RememberingParser) else RememberingParser(parser)).trees
    return normaliser.parse(parse, texts) if normaliser else parse(texts)
