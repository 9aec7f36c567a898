"""The mark at the end of a sentence."""

import re

_FINAL_STOP = re.compile(r"[.!?…。！？।؟][^\w,;]*$")


def final_stop(text: str) -> str:
    """Return the stop that ends a text, with any quotes or brackets after it; or "" if none."""
    found = _FINAL_STOP.search(text[-20:])
    return found[0] if found else ""
