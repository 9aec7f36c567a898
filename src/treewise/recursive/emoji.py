"""The plain spelling of an emoji or emoticon, under which a model is likelier to know it."""

import re
from functools import lru_cache

_SKIN_TONE_OR_SEX = re.compile("[\U0001f3fb-\U0001f3ff]|\u200d[\u2640\u2642]")
EMOTICON = re.compile(r"([:;=]'?)-?([()dpo/|*])\2*|(</?)(3)+|(\^)_*(\^)")


@lru_cache(maxsize=1 << 16)
def plain_emoji(word: str) -> str:
    """Drop an emoji's skin tone and sex, or an emoticon's nose and repeats: :-))) is :).

    Any other word is returned as it is. `word` is in lower case.
    """
    if emoticon := EMOTICON.fullmatch(word):
        return "".join(part for part in emoticon.groups() if part)
    return word[:1] + _SKIN_TONE_OR_SEX.sub("", word[1:])
