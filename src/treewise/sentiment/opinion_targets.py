"""The things that a noun phrase names."""

from treewise.sentiment.parse_nodes import (
    ADJECTIVES,
    ADVERBS,
    CONJUNCTIONS,
    NOUNS,
    Nodes,
    ParseNode,
)

_LONGEST = 6  # tokens, of a target with *of*
_TIMES = "minute hour day night week month year morning afternoon evening weekend"
_RELATIVES = "husband wife son daughter kid sister brother niece nephew mom mum dad family"
_NO_TARGETS = {
    *(a + b for a in ("any", "every", "no", "some") for b in ("thing", "one", "body")),
    *("none", "one", "ones", "mine", "ours", "yours", "theirs"),
    *("thing", "things", "way", "lot", "lots", "bit", "plenty"),
    *("fact", "people", "problem", "problems", "issue", "issues", "complaint", "complaints"),
    *("trouble", "time", "times", "downside", "drawback", "flaw"),
    *(a + "day" for a in ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun", "to", "yester")),
    *(a + b for a in f"{_TIMES} {_RELATIVES}".split() for b in ("", "s")),
    *(a + b for a in ("", "grand") for b in ("mother", "father", "parents", "children")),
}
"""Pro-forms, nouns that name nothing by themselves, times, and the writer's family."""


def compounds(phrase: ParseNode) -> list[Nodes]:
    """Return the last run of nouns in each conjunct of a flat phrase, such as *battery life*."""
    runs: list[list[ParseNode]] = [[]]
    closed = False
    for child in () if phrase.having("POS") else phrase.children:
        is_noun = child.label in NOUNS or child.label == "NML"
        if is_noun or (child.label == "VBG" and child is phrase.children[-1]):
            runs[-1], closed = [child] if closed else [*runs[-1], child], False
        elif child.label in CONJUNCTIONS or child.label in (",", "PU"):
            runs.append([])
        elif runs[-1] and not closed and child.label in ("CD", "HYPH", "VBG", "SYM"):
            runs[-1].append(child)
        else:
            closed = closed or child.label in ADJECTIVES or child.label in ("NP", "DT", ":", ".")
    trimmed = (run[:-1] if run and run[-1].label in ("HYPH", "SYM") else run for run in runs)
    return [run for run in trimmed if run and (run[1:] or run[0].word not in _NO_TARGETS)]


def targets(phrase: ParseNode) -> list[Nodes]:
    """Return a target for each conjunct, without its modifiers; none for a pronoun."""
    found, waiting = [], [phrase]
    while waiting:
        node = waiting.pop()
        inner = [own for own in node.having("NP") if not own.having("POS")]
        if runs := compounds(node):
            found += runs
        elif node.having(*CONJUNCTIONS, ","):
            waiting += inner[::-1]
        elif inner and (whole := complement(node, "of")):
            parts = compounds(inner[0])
            if len(parts) == 1 and compounds(whole) and whole.end - parts[0][0].start <= _LONGEST:
                found.append([*parts[0], *whole.before(), whole])  # the size of the screen
            else:
                waiting.append(inner[0] if parts else whole)  # some of the keys
        else:
            waiting += inner[:1]
    return found


def subject_targets(subject: ParseNode) -> list[Nodes]:
    """Leave out a fragment that the parser took for a conjunct: *great food but the wine was*."""
    start = max((own.end for own in subject.children if own.contrasts), default=0)
    last = subject.children[-1] if subject.having(*CONJUNCTIONS) else subject
    if last.first_word == "the" and subject.words()[0].label in ADJECTIVES | ADVERBS:
        start = last.start
    return [target for target in targets(subject) if target[0].start >= start]


def complement(phrase: ParseNode, *prepositions: str) -> ParseNode | None:
    """Return the object of a phrase's first preposition, if that is one of these."""
    for own in phrase.having("PP")[:1]:
        if own.children[0].word in prepositions:
            return next(iter(own.having("NP")), None)
    return None
