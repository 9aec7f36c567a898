"""Dealing a text's tokens to spans of it: words, regions, a table's rows or spaCy's spans."""

from bisect import bisect_right
from collections.abc import Sequence

Span = tuple[int, int]
"""A half-open span of characters."""


def tokens_in(span: Span, token_ends: Sequence[int]) -> slice:
    """Return which tokens a span is charged for: those that end in it."""
    return slice(bisect_right(token_ends, span[0]), bisect_right(token_ends, span[1]))
