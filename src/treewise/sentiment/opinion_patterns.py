"""Where a parse may hold an opinion, and what that would be about. No class is known here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

from treewise.sentiment.opinion_targets import complement, compounds, subject_targets, targets
from treewise.sentiment.parse_nodes import (
    ADJECTIVES,
    ADVERBS,
    CONJUNCTIONS,
    MARKS,
    NOUNS,
    VERBS,
    Nodes,
    ParseNode,
)
from treewise.trees.tree import Tree

_BE = {"be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m", "是"}
_PEOPLE = {"i", "we", "you", "he", "she", "我", "我们", "你", "他", "她"}
_DEFINITE = {"the", "this", "that", "these", "those", "my", "our", "its", "their"}
_CONDITIONS = {"if", "unless", "whether", "如果", "要是"}
_WISHES = {
    "wish", "wishes", "wished", "hope", "hopes", "hoped", "hoping",
    "expect", "expects", "expected", "expecting", "want", "wants", "wanted", "希望",
}  # fmt: skip
# The subject of these words is the judge, and not what is judged.
_LIKING = re.compile("(lov|(dis)?lik|hat|ador)e[sd]?|(enjoy|recommend)(s|ed)?|喜欢|讨厌|推荐")
_PLEASED = re.compile("(dis|un)?(happy|pleased|satisfied|impressed|disappointed|thrilled)")
_ATTRIBUTES = ADJECTIVES | {"VBG", "CP"}
_BREAKS = MARKS - {"``", "''"}


@dataclass(frozen=True, slots=True)
class Claim:
    """Something said of a target. It is an opinion if its words have a polarity."""

    target: Nodes
    said: Nodes
    """The words that are classified."""
    shown: Nodes
    """Those that are reported as the opinion, with any between them."""
    gives_way_in: Nodes = ()
    """An opinion within these is the more exact: *takes great pictures* is about the pictures."""


def find_claims(tree: Tree) -> list[Claim]:
    """Return what a sentence asserts of the things that it names."""
    claims: list[Claim] = []
    for node in filter(_is_asserted, ParseNode.of(tree).descend(_is_asserted)):
        if node.label in ("NP", "WHNP", "FRAG") and not _is_setting(node):
            claims += _modifiers(node)
        if node.label not in ("VP", "ADJP", "UCP", "PP"):
            claims += _predications(node)
    return claims


def _is_asserted(node: ParseNode) -> bool:
    """Return False for a question, a condition or a wish."""
    if node.label in ("SQ", "SBARQ") or (node.children and node.children[-1].word in ("?", "？")):
        return False
    if node.label in ("SBAR", "IP", "CP") and not node.having("IP", "CP")[1:]:
        return node.first_word not in _CONDITIONS
    return not (node.label == "VP" and node.children[0].word in _WISHES)


def _is_setting(phrase: ParseNode) -> bool:
    """Return whether a noun phrase only says where or when, as in *on a sunny day*."""
    above = next((own for own in phrase.ancestors() if own.label != "NP"), phrase)
    return above.label == "PP" and above.first_word not in ("with", "for", "at", "of")


def _is_adjunct(node: ParseNode) -> bool:
    """Return whether a node is an aside, or a clause that begins with a word such as *because*."""
    return node.label == "PRN" or (
        node.label == "SBAR" and node.children[0].label != "S" and node.first_word != "that"
    )


def _negation_over(node: ParseNode) -> Nodes:
    """Return the nearest negator that governs a node from outside, as in *not a good idea*."""
    is_presupposed = False  # in *do not buy this awful kettle*, the kettle is still awful
    for own in (node, *node.ancestors()):
        if _is_adjunct(own):
            break
        for sibling in own.before()[::-1]:
            if sibling.negates:
                return [sibling]
            if sibling.label in MARKS or sibling.word == "and" or sibling.contrasts:
                return []
            if is_presupposed and sibling.label in VERBS:
                return []
        if own.parent and own.parent.label == "NP" and own.parent.first_word in _DEFINITE:
            is_presupposed = True
    return []


def _adverbs_before(node: ParseNode) -> Nodes:
    return [*takewhile(lambda own: own.label in ADVERBS, node.before()[::-1])][::-1]


def _negated(words: Nodes) -> bool:
    return any(own.negates for own in words)


def _modifiers(phrase: ParseNode) -> Iterator[Claim]:
    """*Great food*; *not a good camera*; *no problems with the battery*."""
    start = 0
    for run in compounds(phrase) or [[own] for own in phrase.having("NP")[-1:]]:
        earlier = [own for own in run[0].before() if own.start >= start]
        start = run[-1].end
        if found := [k for k, own in enumerate(earlier) if own.label in _ATTRIBUTES]:
            said = [*_adverbs_before(earlier[found[0]]), *earlier[found[0] : found[-1] + 1]]
            said[:0] = [] if _negated(said) else _negation_over(said[0])
            named = targets(run[0]) if run[0].label == "NP" else [run]
            yield from (Claim(target, said, said) for target in named)
    head = phrase.children[0]
    if head.label == "NP" and not targets(head) and (thing := complement(phrase, "with", "about")):
        said = [*_negation_over(head), head]
        yield from (Claim(target, said, said, [thing]) for target in targets(thing))


def _predications(node: ParseNode) -> Iterator[Claim]:
    """Pair each predicate among a node's children with the subject before it, if there is one."""
    subject = _antecedent(node)
    last_noun = max((own.start for own in node.having(*NOUNS)), default=-1)
    for child in node.children:
        if child.label == "NP":
            subject = child
        is_predicate = child.label in ("VP", "ADJP", "UCP") and child.start > last_noun
        if is_predicate and _is_asserted(child) and (subject or node.label != "NP"):
            for above, parts in _predicates(child):
                yield from _about(subject, above, parts)


def _antecedent(clause: ParseNode) -> ParseNode | None:
    """Return the noun phrase that a relative clause describes."""
    relative = clause.parent
    if relative and relative.label == "SBAR" and relative.having("WHNP"):
        return next((own for own in relative.before()[::-1] if own.label == "NP"), None)
    return None


def _predicates(top: ParseNode) -> Iterator[tuple[Nodes, Nodes]]:
    """Yield each conjunct of a predicate: the auxiliaries and adverbs over it, and its parts."""
    waiting = [(_adverbs_before(top), top)]
    while waiting:
        above, node = waiting.pop()
        parts = list(node.children) if node.label == "VP" else [node]
        inner = node.having("VP") if node.label == "VP" else []
        if inner == parts[:1]:
            parts[:1] = inner[0].children
        elif inner:
            shared = [own for own in inner[0].before() if own.label not in MARKS | CONJUNCTIONS]
            waiting += [([*above, *shared], own) for own in inner[::-1] if _is_asserted(own)]
            continue
        parts[1:] = takewhile(lambda o: o.label not in _BREAKS and not _is_adjunct(o), parts[1:])
        yield from _split_at_contrasts(above, parts)


def _split_at_contrasts(above: Nodes, parts: Nodes) -> Iterator[tuple[Nodes, Nodes]]:
    """*Was not large but clean* says two things, and only the first is negated."""
    for k, part in enumerate(parts):
        cuts = [j for j, own in enumerate(part.children) if own.contrasts]
        if cuts and part.label in ("ADJP", "UCP"):
            for before, after in pairwise([-1, *cuts, len(part.children)]):
                if half := [o for o in part.children[before + 1 : after] if o.label not in MARKS]:
                    yield (above, [*parts[:k], *half]) if before < 0 else ([], half)
            return
    yield above, parts


def _about(subject: ParseNode | None, above: Nodes, parts: Nodes) -> Iterator[Claim]:
    """Choose a predicate's target: a subject that names a thing, or else a part of its own."""
    if not _negated([*above, *parts]):
        top = subject or (above or parts)[0]
        first = subject.words()[:1] if subject else []  # as in *none of the keys*
        above = [*(first if _negated(first) else _negation_over(top)), *above]
    is_copular = parts[0].word in _BE or parts[0].label not in VERBS
    if is_copular and any(own.label == "SBAR" for own in parts[:2]):
        return  # *The trouble is that it leaks*: the clause speaks for itself.
    if _has_judge(parts):
        subject = None
    if subject and is_copular and subject.first_word in ("it", "they"):
        subject = _named_earlier(subject) or subject
    if subject and is_copular and _identifies(subject, parts):
        yield from (Claim(target, [subject], [subject]) for target in targets(parts[1]))
    elif subject and (named := subject_targets(subject)):
        said, shown = [*above, *parts], _shown(above, parts)
        yield from (Claim(target, said, shown, [] if is_copular else parts) for target in named)
    else:
        yield from _within(subject, above, parts, is_copular)


def _has_judge(parts: Nodes) -> bool:
    """Return True for *loved the spa* and *was happy with it*, but not for *is recommended*."""
    level = [own for part in parts for own in part.descend(lambda o: o.label == "ADJP")]
    is_active = any(own.label == "NP" for own in parts) or parts[0].label != "VBN"
    is_liking = is_active and _LIKING.fullmatch(parts[0].word)
    return bool(is_liking) or any(_PLEASED.fullmatch(own.word) for own in level)


def _identifies(subject: ParseNode, parts: Nodes) -> bool:
    """Return whether the judgement comes first, as in *my only complaint is the battery*."""
    if len(parts) != 2 or parts[1].label != "NP" or parts[1].first_word != "the":
        return False
    is_plain = not any(own.label in ADJECTIVES for own in parts[1].words()[:3])
    return is_plain and subject.end - subject.start > 1 and bool(targets(parts[1]))


def _within(
    subject: ParseNode | None, above: Nodes, parts: Nodes, is_copular: bool
) -> Iterator[Claim]:
    """*I love the screen*; *happy with the screen*; *it is easy to clean*; *it works well*."""
    may_be_person = subject is None or subject.first_word in _PEOPLE
    may_be_thing = subject is None or not may_be_person
    opened = (own for part in parts for own in part.descend(lambda o: o.label in ("ADJP", "PP")))
    level = [own for own in opened if own.label not in ("ADJP", "PP")]
    lead = [*takewhile(lambda own: own.label not in ("NP", "S"), level)]
    words = [own for own in lead if own.label not in ("IN", "TO")]
    thing = level[len(lead)] if len(lead) < len(level) else None
    is_adjectival = any(own.label in ADJECTIVES for own in lead)
    named: list[Nodes] = []
    if thing is None:
        if may_be_thing and not is_copular and parts[-1].label in ("ADVP", "ADJP"):
            named = [parts[:1]]
    elif thing.label == "NP":
        if may_be_person and (is_adjectival or (thing in parts and not is_copular)):
            named = targets(thing)
    elif may_be_thing and is_adjectival and [w.label for w in thing.words()[:2]] == ["TO", "VB"]:
        named = [] if any(own.label == "NP" for own in thing.nodes()) else [thing.words()[1:2]]
    for target in named if words else ():
        yield Claim(target, [*above, *lead], _shown(above, words), parts)


def _shown(above: Nodes, parts: Nodes) -> Nodes:
    """Leave out *be*, and auxiliaries that stand before another conjunct, unless they negate."""
    is_near = _negated(above) or (above and above[-1].end == parts[0].start)
    words = [*above, *parts] if is_near else parts
    return [own for own in words if own.word not in _BE] or words


def _named_earlier(pronoun: ParseNode) -> ParseNode | None:
    """Return what the clause before names first, as in *I had the lamb and it was dry*."""
    clauses = [own for own in (pronoun.parent or pronoun).before() if own.label == "S"]
    found = (own for clause in clauses[-1:] for own in clause.nodes() if own.label == "NP")
    return next(filter(targets, found), None)
