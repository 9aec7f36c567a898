"""Letters with combining marks, such as Indic vowel signs.

`str.isalpha` and the `\\w` of `re` take a mark for punctuation. The `\\w` of `regex` does not.
"""

import unicodedata


def last_base(text: str) -> str:
    """Return the last character that is not a combining mark, or ''."""
    return next((own for own in reversed(text) if unicodedata.category(own)[0] != "M"), "")
