"""Users' text, made safe to show."""

import re

# Controls, line separators, overrides of writing direction, and what XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out, as in \\x1b, each character that would disturb the picture around it."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
