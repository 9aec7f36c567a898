"""Sentence ends with no space after them and no capital, as learners type: "i like it.we play".

Such a stop looks like the dot of an address or a file name, so it counts only before a word that
usually opens a sentence, or in a paragraph that has shown the habit already.
"""

import re
from collections.abc import Iterator

from treewise.text.abbreviations import is_abbreviation
from treewise.text.stop_classifier import bundled_classifier

_MAY_RUN_ON = re.compile(r"[.!?][A-Za-z]")
_LETTERS = r"(?:[^\W_]|['-])++"
_PLAIN_WORDS = re.compile(rf"""["(]?[.!?]?{_LETTERS}(?:[")]?[,.!?]++{_LETTERS})*+[,.!?")]*""")
"""A displayed word with nothing that only an address or code would have, such as a slash or @."""
_STOP = re.compile(r"(?<![.!?])(?P<mark>\.|[!?]++)(?=(?P<right>[A-Za-z][A-Za-z']*+)(?![\w]))")
_LAST_WORD = re.compile(r"(?:(?P<before>\w+)\W+)?(?<![\w'])(?P<left>[\w']+)[ \")]?$")
_FOLLOWING = re.compile(r",? *(?P<word>[\w']+)")
_ADDRESS = re.compile(
    r"""(?i)\bwww\.|\.(?:com?|org|net|edu|gov|int|info|biz|io|ai|app|dev|html?|php|aspx?|txt|pdf
    |docx?|xlsx?|pptx?|csv|tsv|json|xml|ya?ml|toml|ini|cfg|conf|log|dat|bin|exe|zip|tar|rar|jpe?g
    |png|gif|svg|wav|mov|avi|java|tex|mrg|bak|tmp|lock)\b""",
    re.VERBOSE,
)
_SITES = re.compile(r"(?i)amazon|ebay|google|yahoo|facebook|wikipedia|youtube|example")
_BEFORE_NAMES = re.compile(r"(?i)(?:web)?site|domain|address|file|folder|function|method|module")
_SUBJECT = r"(?:i|we|you|he|she|they|it|there|that|this)(?:'[a-z]+)?|im|ive|its|thats"
_DETERMINER = r"the|an?|my|our|your|his|her|their|these|those|some|every|many"
_OPENER = re.compile(
    rf"""(?!(?:it|my|a)$)(?:{_SUBJECT}|{_DETERMINER}|but|and|because|also|then|when|if|after|before
    |although|however|sometimes|usually|finally|firstly|secondly|maybe|everyone|everybody|people
    |what|why|how|yes|please|let's|don't|thanks?|today|yesterday|tomorrow|now|for)""",
    re.VERBOSE,
)
_STARTS_A_PHRASE = re.compile(rf"{_SUBJECT}|{_DETERMINER}")
_FOLLOWS_A_NAME = re.compile(rf"and|or|in|on|at|of|for|to|by|with|from|as|which|{_DETERMINER}")
_WINDOW = 60


def run_on_ends(text: str) -> list[int]:
    """Return the offsets at which a sentence starts against the last one's stop."""
    if not _MAY_RUN_ON.search(text):
        return []
    stops = list(_stops(text))
    return [end for end, _ in stops] if any(sure for _, sure in stops) else []


def _stops(text: str) -> Iterator[tuple[int, bool]]:
    """Yield the end of each stop that may close a sentence, and whether it surely does."""
    for word in re.finditer(r"\S+", text):
        if not _PLAIN_WORDS.fullmatch(word[0]) or _ADDRESS.search(word[0]):
            continue
        for stop in _STOP.finditer(text, *word.span()):
            last = _LAST_WORD.search(text, max(stop.start() - _WINDOW, 0), stop.start())
            following = _FOLLOWING.match(text, stop.end("right"))
            if not last or _is_in_a_name(last["before"] or "", last["left"], stop["mark"]):
                continue
            right, after = stop["right"], following["word"] if following else ""
            if last["left"][-1].isdigit() or stop.start() == word.start():  # as in 3.x, or a .so
                right = right.lower() if right.istitle() else right
                if right != "a" and _opens(right, after):  # "figure .a" has lost its number
                    yield stop.end(), True
            elif right.islower():  # `stops.py` judges those with a capital
                ordinary = len(right) > 4 and bundled_classifier().is_ordinary(right)
                sure = _opens(right, after) or bool(ordinary and after and text[0].islower())
                if sure or len(right) > 3 or (after and _is_short_word(right, after)):
                    yield stop.end(), sure


def _is_short_word(word: str, after: str) -> bool:
    """Return whether up to three letters are likelier a sentence's first word than an extension."""
    return bundled_classifier().is_ordinary(word) and after not in ("and", "or", "is", "was")


def _is_in_a_name(before: str, left: str, mark: str) -> bool:
    if _SITES.fullmatch(left) or _BEFORE_NAMES.fullmatch(before):
        return True
    is_letter = len(left) == 1 and not left.isdigit()
    return mark == "." and (is_letter or is_abbreviation(left))


def _opens(word: str, after: str) -> bool:
    """Return whether two words surely open a sentence. Short ones may also end an address."""
    if word in ("it", "my", "a"):
        is_verb = word != "it" and after in ("is", "was", "has")
        return bool(after) and not (is_verb or _FOLLOWS_A_NAME.fullmatch(after))
    if word in ("so", "in", "at", "on", "as", "to", "do", "is", "are", "can", "no"):
        return bool(_STARTS_A_PHRASE.fullmatch(after))
    return bool(after and _OPENER.fullmatch(word))
