"""Where sentences end in text that has spaces between its words.

Patterns find each stop together with what clings to it, and settle what layout or grammar makes
certain: list numbers, titles, speech tags, names that end in a mark, and stops before numbers. A
classifier judges the other stops.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from treewise.text.abbreviations import BEFORE_NUMBERS, TITLES, is_abbreviation
from treewise.text.run_ons import run_on_ends
from treewise.text.stop_classifier import Stop, bundled_classifier
from treewise.text.tokens import SMILEY, SUPERSCRIPTS

_EMOJI = rf"(?:[\u2600-\u27bf\u2b50\U0001f1e6-\U0001faff]|{SMILEY})"
_STOP = re.compile(
    rf"""
    (?=[.!?…:;=<^\-\u2600-\U0001faff])                        # only to pass over letters quickly
    (?:(?P<mark>[.!?…]++(?:[ ]\.(?!\w))*+)
        (?P<closers>(?:["')\]}}_*]|</\w{{1,8}}>|-R[RS]B-|[ ](?:\)|-RRB-)(?!\S))*+)
        (?:[ ]?\[(?:\d[\d,–\- ]{{0,20}}|[a-z]|[a-z]+[ ](?:\d+|needed))\](?![ ][a-z]) # footnotes
            | [{SUPERSCRIPTS}†‡] | (?<=[a-z]{{3}}\.)\d{{1,3}}(?:[,–-]\d{{1,3}})*(?=\s+[A-Z]))*+
      | (?={_EMOJI}))
    (?P<emoji>(?:[ ]?{_EMOJI})*+)
    """,
    re.VERBOSE,
)
_WINDOW = 80
"""How many characters on each side of a stop are looked at."""
_NEXT_SENTENCE = re.compile(
    r"""["(]?(?:[A-Z][a-z]+|I)(?:'[a-z]+)?(?:[,;:!?]*[")]?(?:\s|\.?$)|[,;:!?]+"?\w|[.!?]")"""
)
_PLAIN_WORD = re.compile(
    r"""(?:[\w.,;:!?"'()-]*[,;:!?])?["'(]*(?P<word>[^\W\d_]{2,}(?:['-][a-z]+)*)"""
    r"""(?P<closers>(?:[!?]?["')])*)"""
)
"""A word in any quotes or brackets. Others may run into it, as in *first,eat*."""
_WORD = re.compile(r"[^\W_]")
_LONE_QUOTE = re.compile(r' "(?!\S)')
_OPENING_QUOTE = re.compile(r'"[A-Z][^"]{0,400}(?<!\s)"')
_TITLE = re.compile(rf"\W*(?:{TITLES}|(?i:vs|cf|viz|e\.g|i\.e))")
_HEADING_NUMBER = re.compile(r"\s*(?:\d{1,2}(?:\.\d{1,2})+|[A-Za-z]|[IVX]+|[ivx]+)")
_LIST_NUMBER = re.compile(r"(?:^[ \t]*|(?<=[.!?:;] )|(?<=[.!?:;]  ))(\d{1,2})[.)](?=\s)", re.M)
_BULLET = re.compile(r"^[ \t]*[-*•‣◦▪●][ \t]", re.M)
_NUMBERED = re.compile(
    rf"\W*(?:{BEFORE_NUMBERS}|[b-df-hj-np-tv-xzB-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]+)"
)
"""A word that may label a number. One with no vowel, such as pt, is an abbreviation too."""
_LABEL = re.compile(r"\d|[A-Z]\d+[A-Za-z]?\b|[IVX]{2,}\b")
_CUT_DECIMAL = re.compile(r"\W*\d{1,2} \d\d(?![\d/%])")
_SCORE = re.compile(r"\d[\d.,]*(?:%|/(?:5|10|100)\b)")
_BEFORE_NOUNS = frozenset({"a", "an", "my", "his", "her", "said", "say", "says"})
_NAME = re.compile(r"""["'(]*([A-Z]\w*[a-z](?:'s)?)""")
_YEAR = re.compile(r"\(\d{4}\)")
_CONTINUES = re.compile(
    r"(?:and|or|in|on|at|of|for|to|by|with|from|as|is|was|ha[sd]|which|who)\b(?!')"
)
_OPENS_A_CLAUSE = re.compile(r"(?:i|we|you|he|she|it|they|this|that|there|the|my|what|how|why)\b")
_SPEECH_TAG = re.compile(
    r"""
    \s*(?!(?:He|She|It|We|They|You|The|Then|But|And|So|No|Nobody)\s)
    (?:[^\W\d_a-z][\w.'-]*\s+){1,3}(?:\w+ly\s+|had\s+|would\s+)?
    (?:sa(?:id|ys?)|(?:ask|answer|shout|yell|scream|whisper|mutter|murmur|exclaim|call|add|demand
        |repeat|insist|gasp|groan|growl|roar|shriek|wonder|protest|explain|respond|retort|plead
        |interrupt|warn|order|sigh|laugh|remark|suggest|stammer|hiss|bellow|wail)(?:ed|s)?
      |(?:cr|repl|quer)(?:ied|ies)|(?:[ie]nquire|continue|declare|announce|urge|agree|observe)[ds]
      |snapped|begged|sobbed|told|thought|wrote|began)
    \b(?!\s+(?:nothing|no|that|it|so|about|of|for|if|whether)\b)(?P<last>\.)?
    """,
    re.VERBOSE,
)


def sentence_ends(text: str) -> Iterator[int]:
    """Yield the offsets, in no order, at which a folded paragraph is cut into sentences."""
    classifier = bundled_classifier()
    items = _list_items(text)
    yield from (item.start() for item in items if not text.endswith((": ", "; "), 0, item.start()))
    yield from run_on_ends(text)
    start = 0
    for position, stop in find_stops(text):
        if _HEADING_NUMBER.fullmatch(text, start, position):
            continue
        if _labels_a_number(stop) or _ends_a_name(stop):
            continue
        if _precedes_a_quantity(stop) or (
            classifier.ends_sentence(stop) if stop.mark else classifier.opens(stop.after)
        ):
            yield (start := stop.end)


def find_stops(text: str) -> Iterator[tuple[int, Stop]]:
    """Yield each stop or run of emoji that might end a sentence, after the offset of its start."""
    numbered = {item.end() - 1 for item in _list_items(text)}
    quotes = [quote.start() for quote in re.finditer('"', text)]
    for match in _STOP.finditer(text):
        (start, end), mark = match.span(), match["mark"] or ""
        closers = match["closers"] or ""
        in_quotation = bisect_left(quotes, end) % 2
        if in_quotation and _LONE_QUOTE.match(text, end):
            end, closers = end + 2, closers + '"'
        elif in_quotation and _OPENING_QUOTE.match(text, end - 1):
            end, closers = end - 1, closers[:-1]
        before = text[max(start - _WINDOW, 0) : start].rsplit(None, 2)[-2:]
        after = text[end : end + _WINDOW].split(None, 2)[:2]
        if not before or start in numbered or not _WORD.search(text, end, end + _WINDOW):
            continue
        before, after = ["", *before], [*after, ""]
        stop = Stop(before[-2], before[-1], mark, closers, after[0], after[1], end)
        touches = not (text[end].isspace() or match["emoji"])
        if touches and not _lacks_a_space(stop, text[end : end + _WINDOW]):
            continue
        if not _is_title(stop) and not _has_speech_tag(stop, text):
            yield start, stop


def _list_items(text: str) -> list[re.Match[str]]:
    """Return the bullets, and the numbers that open the text or count on from one another."""
    bullets, numbers = list(_BULLET.finditer(text)), list(_LIST_NUMBER.finditer(text))
    values = {int(number[1]) for number in numbers}
    return (bullets if len(bullets) > 1 else []) + [
        number
        for number in numbers
        if number.start() == 0 or values & {int(number[1]) - 1, int(number[1]) + 1}
    ]


def _lacks_a_space(stop: Stop, rest: str) -> bool:
    """Return whether a stop inside a displayed word is like that of "good.Then", not of a link."""
    plain = _PLAIN_WORD.fullmatch(stop.word)
    return bool(
        plain
        and (plain["closers"] or not is_abbreviation(plain["word"]))
        and not stop.mark.startswith(("..", "…"))
        and not stop.closers.endswith("'")  # which may as well open the next sentence
        and _NEXT_SENTENCE.match(rest)
    )


def _is_title(stop: Stop) -> bool:
    """Return whether the stop is that of a title with a name after it, or of a word like e.g."""
    if stop.mark != "." or stop.closers or not _TITLE.fullmatch(stop.word):
        return False
    if "." in stop.word or stop.word.endswith(("vs", "cf", "viz")):
        return True
    if stop.word == "ms" and stop.before[-1:].isdigit():
        return False
    return not bundled_classifier().opens(stop.after)


def _labels_a_number(stop: Stop) -> bool:
    """Return whether the stop is like that of "fig. 2", and not of "a fig. 2 more fell"."""
    if stop.mark != "." or stop.closers or not _NUMBERED.fullmatch(stop.word):
        return False
    is_noun = stop.word.islower() and stop.before.lower() in _BEFORE_NOUNS
    is_unit = stop.before[-1:].isdigit() and stop.word.islower() and stop.second.islower()
    return bool(_LABEL.match(stop.after)) and not (is_noun or is_unit or _SCORE.match(stop.after))


def _precedes_a_quantity(stop: Stop) -> bool:
    """Return whether a whole word has a stop and then a number, as in "late. 20 people left"."""
    if stop.mark != "." or not stop.after[:1].isdigit():
        return False
    kind = bundled_classifier().kind_before(stop)
    if kind not in ("word", "number", "none") or stop.word.lower() in ("min", "max", "avg", "est"):
        return False
    if _CUT_DECIMAL.match(f"{stop.word} {stop.after}"):  # as in "at 2. 56 p.m."
        return False
    # After a capital or a number it may be a reference, as in "Biol. 12, 34".
    in_prose = stop.second[:1].isalpha() or _SCORE.match(stop.after)
    return bool(in_prose or (kind == "word" and stop.word.islower()))


def _ends_a_name(stop: Stop) -> bool:
    """Return whether a mark belongs to a name or title, as in "Yahoo! in" or "Rabbit? is"."""
    name = _NAME.fullmatch(stop.word)
    if not name or stop.mark not in ("!", "?"):
        return False
    classifier = bundled_classifier()
    if name[1] == "Yahoo" or _YEAR.match(stop.after):
        return not classifier.opens(stop.after)
    if not stop.after.islower() or _OPENS_A_CLAUSE.match(stop.after):
        return False
    # The capital of a sentence's first word, as in "Great! will go again", shows no name.
    continues = bool(_CONTINUES.match(stop.after))
    if stop.before[-1:] in ".!?":
        return continues and not classifier.is_ordinary(name[1])
    return continues or not classifier.opens(stop.before)


def _has_speech_tag(stop: Stop, text: str) -> bool:
    """Return whether a quotation goes on with who spoke it, as in "Go!" Ann said."""
    if not stop.closers.endswith(('"', "'")):
        return False
    if stop.mark != "." and stop.after[0].islower():
        return True
    tag = _SPEECH_TAG.match(text, stop.end, stop.end + _WINDOW)
    return bool(tag and (stop.mark != "." or tag["last"]))
