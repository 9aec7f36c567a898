"""Short sentences labelled by rule, as the reviews have few that are plain facts or negations."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from sentiment_task import NEGATIVE, NEUTRAL, POSITIVE, Label

NEGATOR = re.compile(r"(?i)\b(no|not|never|nothing|none|nobody|without|hardly|cannot)\b|n['’]t")
_UNCLEAR = re.compile(r"(?i)\b(but|too|if|though|than|enough|wish|hope|[wc]ould|should)\b|[?,]")
_NEGATED = {POSITIVE: NEGATIVE, NEGATIVE: (3,)}
_NEGATIONS = [
    (r"\b(is|was|are|were|am) ", r"\1 not "),
    (r"\b(is|was|are|were) ", r"\1 never "),
    (r"^(The|This|My|Our) (?=\w+ (is|was|are|were) )", r"None of \1 "),
    (r"^(It|This|That|Everything) (?=(is|was) )", "Nothing "),
    (r"^(I|We|He|She|They|Tom) (?=\w+(ed|s) )(?!has)", "Nobody "),
    (r"^(I|We|He|She|They|It|Tom|The \w+) (?=\w+(ed|s) )(?!was|has|does)", r"\1 never "),
    (r"^(I|We|They) (?=(love|like|hate|enjoy|recommend|regret|trust|feel) )", r"\1 don't "),
    (r"^(It|This|He|She|The \w+) (?!was|has|does|is)(\w+[^se\W])s\b", r"\1 doesn't \2"),
]
_SENSES = ("been", "been", "looked", "felt", "seemed", "sounded", "smelled", "tasted")
_COPULA = r" (is|was|are|were|am) (?:very |so |really )?(\w+)[.!]"
_EMPHASES = [
    (_COPULA, r" has never {0} {1} \2."),
    (_COPULA, r" couldn't be more \2."),
    (
        r"^I (?:\w+ly )?(love|like|recommend|praise|thank|hate) ([\w ]+)[.!]",
        r"I can't \1 \2 enough.",
    ),
]


def rule_label(text: str, lexicon: Mapping[str, Label]) -> Label | None:
    """Return the side of a sentence's opinion words, reversed by a negator just before them."""
    found = [own for own in re.finditer(r"\w+", text.lower()) if own[0] in lexicon]
    sides, negators = {lexicon[own[0]] for own in found}, [*NEGATOR.finditer(text)]
    if len(sides) > 1 or len(negators) > 1 or _UNCLEAR.search(text):
        return None
    if not (found and negators):
        return sides.pop() if found else NEUTRAL
    is_near = len(found) == 1 and 0 < found[0].start() - negators[0].end() < 14
    return _NEGATED[sides.pop()] if is_near else None


def negated(rows: Iterable[tuple[str, Label]]) -> Iterator[tuple[str, Label]]:
    """Negate each short sentence of one clause, in one of the ways that fit it."""
    for k, (text, label) in enumerate(rows):
        if text.count(" ") < 7 and not (NEGATOR.search(text) or re.search(" and | so |!", text)):
            ways = [x for x in (re.sub(*own, text, count=1) for own in _NEGATIONS) if x != text]
            if ways:
                yield ways[k % len(ways)], _NEGATED.get(label, label)


def negated_words(texts: Iterable[str], lexicon: Mapping[str, Label]) -> list[tuple[str, Label]]:
    """Return *not* with the commonest adjectives of opinion, and *no* with such nouns."""
    text, found = " ".join(texts).lower(), []
    for negator, before in (("not", "very|too|so|not"), ("no", "no|any|few|without")):
        counts = Counter(re.findall(rf"\b(?:{before}) (\w+)(?=[.,!]| with| at all)", text))
        words = [word for word, count in counts.items() if count > 1 and word in lexicon]
        for form in ("{}", "{} at all", "It is {}" if negator == "not" else "I had {}"):
            found += [(form.format(f"{negator} {x}"), _NEGATED[lexicon[x]]) for x in words]
    return found


def emphasised(rows: list[tuple[str, Label]]) -> Iterator[tuple[str, Label]]:
    """Give short sentences a negation that strengthens them, or a contrast that they win."""
    plain = [own for own in rows if own[0].count(" ") < 7 and not NEGATOR.search(own[0])]
    draw = random.Random(0)
    for text, label in plain:
        verb, degree = draw.choice(_SENSES), draw.choice(("so", "this", "that", "more"))
        ways = [re.sub(x, y.format(verb, degree), text, count=1) for x, y in _EMPHASES]
        yield from ((own, label) for own in ways if own != text)
        other, opposed = draw.choice(plain)
        if opposed != label and draw.random() < 0.5:
            yield f"{other[:-1]}, but {text}", (3,) if label == POSITIVE else (1,)
