"""Sentences ready for a model, from each kind of input."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from treewise.core.errors import ConfigError, InputError, quoted
from treewise.core.limits import SENTENCE_TOKENS
from treewise.core.settings import check_choice
from treewise.core.words import NO_CONTEXT, Context
from treewise.text.conventions import Conventions
from treewise.text.input_warnings import InputWarner
from treewise.text.prose import paragraphs, sentence_spans
from treewise.text.tokens import Token, split_at_spaces, tokenize
from treewise.trees.dependencies import with_plain_tags
from treewise.trees.normal import normalize
from treewise.trees.reader import TreebankReader
from treewise.trees.tree import Tree

InputKind = Literal["lines", "text", "tokens", "tagged", "trees"]
_SPACE = re.compile(r"[ \t\n\r\f\v]")


@dataclass(frozen=True, slots=True)
class Sentence:
    """One sentence of input. A blank line is a sentence with no tokens."""

    text: str
    tokens: tuple[Token, ...]
    source: str = "<text>"
    line: int = 1
    tags: tuple[str, ...] | None = None
    tree: Tree | None = None
    flaw: str = ""
    starts_paragraph: bool = False
    """Whether it is the first that was found in a paragraph of prose."""
    gap: str | None = None
    """What parts it from the next sentence of its text: " " or "". None if none is known."""
    context: Context = NO_CONTEXT
    """Its place in running text, for a model that can read what comes before."""
    limited: bool = True
    """Whether the limits on a sentence's length apply."""
    pretokenized: bool = False
    """Whether the user gave the tokens, so that spaces in `text` are not those of running text."""
    skipped: frozenset[int] = frozenset()
    """The indices of tokens whose values nobody will read, so that costly ones can be left out."""

    @property
    def words(self) -> list[str]:
        return [token.text for token in self.tokens]

    @property
    def problem(self) -> str:
        """Why a model cannot take this sentence, or ''."""
        if not self.limited:
            return self.flaw
        if len(self.text) > (longest := _longest_text()):
            return (
                f"{len(self.text):,} characters, over the limit of {longest:,}, so the rest is "
                f"left out ({SENTENCE_TOKENS.hint})"
            )
        if len(self.tokens) > SENTENCE_TOKENS.value:
            return (
                f"{len(self.tokens):,} tokens, over the limit of {SENTENCE_TOKENS.value:,} "
                f"({SENTENCE_TOKENS.hint})"
            )
        return self.flaw

    @property
    def usable(self) -> bool:
        return bool(self.tokens) and not self.problem


Text = str | Tree | Iterable[str | Sequence[str] | Sequence[tuple[str, str]] | Tree | Sentence]
"""What the methods of a model take: see `as_sentences`."""


def read_sentences(
    lines: Iterable[str], kind: InputKind, conventions: Conventions, source: str = "<text>"
) -> Iterator[Sentence]:
    """Yield the sentences of a file's lines."""
    if kind == "trees":
        reader = TreebankReader()
        for found in reader.read(lines, source):
            yield replace(from_tree(found.tree), source=source, line=found.line)
        reader.finish()
    elif kind == "text":
        for number, paragraph in paragraphs(lines, source):
            counted, last_end, held = 0, 0, None
            for start, end in sentence_spans(paragraph, conventions):
                number, counted = number + paragraph.count("\n", counted, start), start
                text = paragraph[start:end].replace("\n", " ")
                if tokens := tuple(tokenize(text[: _longest_text()], conventions)):
                    if held:
                        yield replace(held, gap=" " * (start > last_end))
                    held = Sentence(text, tokens, source, number, starts_paragraph=not held)
                    last_end = end
            if held:
                yield held
    else:
        for number, line in enumerate(lines, 1):
            yield replace(_from_line(line, kind, conventions), source=source, line=number)


def as_sentences(text: Text, kind: InputKind | None, conventions: Conventions) -> list[Sentence]:
    """Return the sentences of a Python argument.

    A string is prose, unless `kind` says otherwise. A list holds one sentence an item: a string,
    a `Tree`, a list of tokens (`kind` "tokens") or a list of (word, tag) pairs ("tagged"). An
    item that cannot be read gives a sentence with a `flaw`.
    Any `input_warnings` are logged, except for a `Sentence`, which whoever made it has checked.
    """
    check_choice("input", kind, InputKind | None)
    warner = InputWarner(conventions, split=kind is not None or isinstance(text, str))
    if isinstance(text, str):
        sentences = _from_string(text, kind or "text", conventions)
        for sentence in sentences:
            warner.check(sentence)
        return sentences
    if isinstance(text, Tree):
        text = [text]
    if not isinstance(text, Iterable):
        raise ConfigError(f"expected text or a list of sentences, not {type(text).__name__}")
    sentences = []
    for number, item in enumerate(text, 1):
        if isinstance(item, Sentence):
            sentences.append(item)
        else:
            sentences.append(replace(_from_item(item, kind, conventions), line=number))
            warner.check(sentences[-1])
    return sentences


def from_text(text: str, conventions: Conventions, source: str, line: int) -> Sentence:
    """Return raw text as one sentence, whatever stops it has."""
    return replace(_from_line(text, "lines", conventions), source=source, line=line)


def without_limit(sentence: Sentence, conventions: Conventions) -> Sentence:
    """Return all of a sentence, however long, for a model that reads in windows."""
    if len(sentence.text) <= _longest_text():
        return replace(sentence, limited=False)
    if sentence.tags:  # its words cannot be found again in its text
        return sentence
    text, given = sentence.text, sentence.pretokenized
    tokens = split_at_spaces(text) if given else tokenize(text, conventions)
    return replace(sentence, tokens=tuple(tokens), limited=False)


def _from_string(text: str, kind: InputKind, conventions: Conventions) -> list[Sentence]:
    lines = text.lstrip("\ufeff").replace("\r\n", "\n").removesuffix("\n").split("\n")
    return list(read_sentences(lines if text else [], kind, conventions))


def _from_item(item: object, kind: InputKind | None, conventions: Conventions) -> Sentence:
    if isinstance(item, Tree):
        tree = normalize(item, keep_function_tags=True)
        return from_tree(with_plain_tags(tree)) if tree else Sentence("", ())
    if isinstance(item, str) and kind in ("trees", "text"):
        try:
            if kind == "text":
                found = _from_string(item, kind, conventions)
            else:  # one item may be only markup or a CODE node, though a file may not
                lines = item.lstrip("\ufeff").split("\n")
                found = [from_tree(own.tree) for own in TreebankReader().read(lines, "<text>")]
        except InputError as error:
            return Sentence(item, (), flaw=error.problem)
        if len(found) > 1:
            advice = "give each an item of its own, or pass one string in place of the list"
            return Sentence(item, (), flaw=f"this item holds {len(found)} sentences; {advice}")
        return found[0] if found else Sentence("", ())
    if isinstance(item, str):
        return _from_line(item, kind or "lines", conventions)
    if item is None or (isinstance(item, float) and math.isnan(item)):  # as from a data frame
        return Sentence("", (), flaw=f"this item is {item}, not text")
    if isinstance(item, Sequence) and kind == "tokens":
        if all(isinstance(word, str) for word in item):
            return _from_words(item)
        return Sentence("", (), flaw=f"{quoted(str(item))} is not a list of strings")
    if isinstance(item, Sequence) and kind == "tagged":
        if all(_is_pair(pair) for pair in item):
            return _from_words([word for word, _ in item], [tag for _, tag in item])
        return Sentence("", (), flaw=f"{quoted(str(item))} is not a list of (word, tag) pairs")
    raise ConfigError(
        'a sentence must be a string or a Tree, a list of strings with input="tokens", or a list '
        f'of (word, tag) pairs with input="tagged"; got {quoted(str(item))}'
    )


def _longest_text() -> int:
    """Return how many characters are split at most: millions of tokens would fill the memory."""
    return 100 * max(SENTENCE_TOKENS.value, SENTENCE_TOKENS.default)


def _is_pair(pair: object) -> bool:
    return isinstance(pair, tuple | list) and [type(half) for half in pair] == [str, str]


def _from_line(line: str, kind: InputKind, conventions: Conventions) -> Sentence:
    beginning = line[: _longest_text()]
    if kind == "lines":
        return Sentence(line, tuple(tokenize(beginning, conventions)))
    tokens = split_at_spaces(beginning)
    if kind == "tokens":
        return Sentence(line, tuple(tokens), pretokenized=True)
    words, tags = [], []
    mark = max("/_", key=lambda mark: sum(mark in token.text[1:-1] for token in tokens))
    for token in tokens:
        cut = token.text.rfind(mark if mark in token.text else "/_".strip(mark))
        if not 0 < cut < len(token.text) - 1:
            flaw = f"{quoted(token.text)} has no tag; write word/TAG or word_TAG"
            return Sentence(line, tuple(tokens), flaw=flaw)
        words.append(Token(token.text[:cut], token.start, token.start + cut))
        tags.append(token.text[cut + 1 :])
    return Sentence(line, tuple(words), tags=tuple(tags), pretokenized=True)


def _from_words(words: Sequence[str], tags: Sequence[str] | None = None) -> Sentence:
    text = " ".join(words)
    for item in (*words, *(tags or ())):
        if not item or _SPACE.search(item):
            flaw = f"the token or tag {quoted(item)} is empty or holds a space"
            return Sentence(text, tuple(split_at_spaces(text)), flaw=flaw)
    tokens, start = [], 0
    for word in words:
        tokens.append(Token(word, start, start + len(word)))
        start += len(word) + 1
    return Sentence(text, tuple(tokens), tags=tuple(tags) if tags else None, pretokenized=True)


def from_tree(tree: Tree) -> Sentence:
    """Return a tree's words as a sentence that keeps the tree."""
    return replace(_from_words(tree.leaves(), tree.tags()), tree=tree)
