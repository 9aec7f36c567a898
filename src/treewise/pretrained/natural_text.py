"""Tokens as the running text that a pretrained language model expects."""

import re
from collections.abc import Sequence
from itertools import pairwise

from treewise.core.escapes import unescape
from treewise.core.letters import last_base
from treewise.core.words import WrittenWords
from treewise.text.conventions import Conventions
from treewise.text.folding import fold

_QUOTES = {"``": '"', "''": '"', "`": "'"}
_BRACKETS = {"-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_OPENING = frozenset({"``", "`", "“", "‘", "(", "[", "{", "$", "£", "€", "¿", "¡"})
CLITIC = r"(?i:n['’]t|['’](?:s|m|d|ll|re|ve))"
_CLOSING = re.compile(r"''|[”’'%)\]}]|[,.;:!?…]+|" + CLITIC)
SPLIT_WORDS = frozenset({("gon", "na"), ("wan", "na"), ("got", "ta")})
"""Words that treebanks cut in two, and that nobody types with a space."""
_ONE_WORD = SPLIT_WORDS | {("can", "not")}


def natural_text(words: Sequence[str], conventions: Conventions) -> tuple[str, list[int]]:
    """Return the sentence's text, and where each token ends in it.

    Raw text keeps its own spacing. A treebank's tokens are joined as they would have been typed.
    """
    written = words if isinstance(words, WrittenWords) else WrittenWords(words)
    tokens, spaces = list(words), written.spaces
    if spaces is None:
        tokens = [_BRACKETS.get(word, unescape(word)).replace("\\/", "/") for word in words]
        spaces = _guess_spaces(tokens, conventions)
        tokens = [_QUOTES.get(token, token) for token in tokens]
    text, ends, spaced = "", [], False
    for token, space_follows in zip(tokens, spaces, strict=True):
        text += " " * spaced + _encodable(fold(token).strip() or token)
        ends.append(len(text))
        spaced = space_follows
    return text, ends


def joins_previous(token: str) -> bool:
    """Return whether a token is typed with no space before it, like a comma or n't."""
    return bool(_CLOSING.fullmatch(token))


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _guess_spaces(tokens: Sequence[str], conventions: Conventions) -> list[bool]:
    if conventions.tokenizer == "chinese":
        return [a[-1].isascii() and b[0].isascii() for a, b in pairwise(tokens)] + [True]
    spaces, in_quotation = [True] * len(tokens), False
    for k, token in enumerate(tokens):
        before, after = tokens[k - 1] if k else "", "".join(tokens[k + 1 : k + 2])
        opens, closes = token in _OPENING, joins_previous(token)
        if token == '"':  # one that ends the sentence closes a quotation begun in an earlier one
            opens = in_quotation = not in_quotation and bool(after)
            closes = not opens
        elif token == "-" and conventions.split_hyphens:
            opens = closes = last_base(before).isalnum() and after[:1].isalnum()
        if k and (closes or (before.lower(), token.lower()) in _ONE_WORD):
            spaces[k - 1] = False
        if opens and after:
            spaces[k] = False
    return spaces
