"""Where a parse may hold an opinion, and what that would be about. No class is known here.

Claims are proposed freely, often several for the same words, and `opinion_ranker` scores them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice, pairwise, takewhile

from treewise.sentiment.opinion_targets import complement, compounds, subject_targets, targets
from treewise.sentiment.parse_nodes import (
    ADJECTIVES,
    ADVERBS,
    BE,
    CONJUNCTIONS,
    MARKS,
    NOUNS,
    VERBS,
    Nodes,
    ParseNode,
)
from treewise.trees.tree import Tree

_PEOPLE = {"i", "we", "you", "he", "she", "我", "我们", "你", "他", "她"}
_DEFINITE = {"the", "this", "that", "these", "those", "my", "our", "its", "their"}
_CONDITIONS = {"if", "unless", "whether", "如果", "要是"}
_WISHES = {
    "wish", "wishes", "wished", "hope", "hopes", "hoped", "hoping",
    "expect", "expects", "expected", "expecting", "want", "wants", "wanted", "希望",
}  # fmt: skip
# The subject of these words is the judge, and not what is judged.
_JUDGING = re.compile("(lov|(dis)?lik|hat|ador)e[sd]?|(enjoy|recommend)(s|ed)?|喜欢|讨厌|推荐")
# These only report a purchase, though good reviews have them most.
_PURCHASES = {"bought", "ordered", "purchased", "received"}
# *It works well* is about working, but *would not go back* is not about going.
_NO_FEATURE = re.compile("be|(go|do)(es)?|went|felt|came|(come|feel|get|visit|return)(s|ed)?")
_PLEASED = re.compile(
    "(dis|un)?(happy|pleased|satisfied|impressed|disappointed|thrilled|delighted)|angry|furious"
)
_ATTRIBUTES = ADJECTIVES | {"VBG", "CP"}
_PREDICATES = ("VP", "ADJP", "UCP")
_BREAKS = MARKS - {"``", "''"}
_ANTECEDENTS = 3  # how many noun phrases a pronoun may look back over


@dataclass(frozen=True, slots=True)
class Claim:
    """Something that may be said of a target."""

    relation: str
    """What the target is to the words, such as their subject."""
    target: Nodes
    said: Nodes
    """The words that are classified."""
    shown: Nodes
    """Those that are reported as the opinion, with any between them."""
    subject: ParseNode | None = None
    """That of the words, if they are a predicate."""

    @property
    def is_copular(self) -> bool:
        return any(own.word in BE for own in self.said)


def find_claims(tree: Tree) -> list[Claim]:
    """Pair the things that a sentence names with all that it may assert of them."""
    claims: list[Claim] = []
    named: list[ParseNode] = []
    asserted = [*filter(_is_asserted, ParseNode.of(tree).descend(_is_asserted))]
    for node in asserted:
        if node.label in ("NP", "WHNP", "FRAG") and not _is_setting(node):
            claims += _modifiers(node)
            if node.parent and node.parent.label != "NP" and targets(node):
                named.append(node)
        elif _is_predicate(node):
            earlier = [own for own in named if own.end <= node.start][-_ANTECEDENTS:]
            for above, parts in _predicates(node):
                if parts[0].word not in _PURCHASES or any(own.negates for own in above):
                    claims += _about(node, above, parts, earlier)
    return [*claims, *_mentions(asserted)]


def _mentions(nodes: Nodes) -> Iterator[Claim]:
    """Pair each thing named with all the words round it, as far as a word such as *but*.

    This serves where no other pattern does, as in *I am so glad that we chose this campsite*.
    """
    phrases = (own for own in nodes if own.label == "NP" and not _is_setting(own))
    runs = {run[0].words()[0]: run for own in phrases for run in compounds(own)}
    for predicate in filter(_is_predicate, nodes):
        subject = _subject(predicate)
        if subject and any(_has_judge(parts) for _, parts in _predicates(predicate)):
            for word in subject.words():
                runs.pop(word, None)
    for _, words in groupby((own for own in nodes if own.word), lambda own: own.contrasts):
        said = [*words]
        shown = [own for own in said if own.label not in MARKS]
        yield from (Claim("mentioned", runs[own], said, shown) for own in said if own in runs)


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
        if found := [k for k, o in enumerate(earlier) if o.label in _ATTRIBUTES or o.word == "no"]:
            said = [*_adverbs_before(earlier[found[0]]), *earlier[found[0] : found[-1] + 1]]
            said[:0] = [] if _negated(said) else _negation_over(said[0])
            named = targets(run[0]) if run[0].label == "NP" else [run]
            yield from (Claim("modified", target, said, said) for target in named)
    head, thing = phrase.children[0], complement(phrase, "with", "about", "in")
    if thing and head.label == "NP" and not targets(head):
        said = [*_negation_over(head), head]
        yield from (Claim("complement", target, said, said) for target in targets(thing))


def _is_predicate(node: ParseNode) -> bool:
    """Return whether a phrase is a whole predicate, and neither part of one nor an attribute."""
    if node.label not in _PREDICATES or not node.parent:
        return node.label in _PREDICATES
    is_attribute = any(own.start >= node.end for own in node.parent.having(*NOUNS))
    return not is_attribute and node.parent.label not in (*_PREDICATES, "PP")


def _subject(predicate: ParseNode) -> ParseNode | None:
    """Return the noun phrase before a predicate, or before its clause if that has none."""
    for node in (predicate, *takewhile(_shares_subject, predicate.ancestors())):
        if earlier := [own for own in node.before() if own.label == "NP"]:
            return earlier[-1]
    return None


def _shares_subject(clause: ParseNode) -> bool:
    if clause.parent and clause.parent.label == "VP":
        return False
    return clause.label == "S" or bool(clause.having("WHNP"))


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


def _about(top: ParseNode, above: Nodes, parts: Nodes, earlier: Nodes) -> Iterator[Claim]:
    """Yield every target that a predicate may have. A pronoun may stand for any of `earlier`."""
    subject = _subject(top)
    first = subject.words()[:1] if subject else []
    if not _negated([*above, *parts]):  # yet it may be, as in *none of the keys work*
        above = [*(first if _negated(first) else _negation_over(subject or top)), *above]
    is_copular = parts[0].word in BE or parts[0].label not in VERBS - {"VA"}
    if is_copular and any(own.label == "SBAR" for own in parts[:2]):
        return  # *The trouble is that it leaks*: the clause speaks for itself.
    pronoun = first[0].word if first else None
    is_judge = pronoun in _PEOPLE or _has_judge(parts)
    is_complement = any(own.label in ("VP", "ADJP", "PP") for own in top.ancestors())
    inside = (own for part in parts for own in part.descend(lambda o: o.label != "SBAR"))
    runs = (run for own in inside if own.label == "NP" for run in compounds(own))
    found = {"inner": [*islice(runs, 1)]}  # *it would not hang up on calls*
    if not is_judge:
        found["subject"] = subject_targets(subject) if subject else []
        is_bare = all(own.label in ADVERBS | ADJECTIVES | {"PRT"} for own in parts[1:2])
        if not (found["subject"] or is_copular) and is_bare and (above or parts[1:]):
            found["verb"] = [] if _NO_FEATURE.fullmatch(parts[0].word) else [parts[:1]]
        elif pronoun in ("it", "they") or not (subject or is_complement):
            found["antecedent"] = [target for own in earlier for target in targets(own)]
    for relation, named in found.items():
        for target in named:
            yield Claim(relation, target, [*above, *parts], _shown(above, parts), subject)
    if subject and is_copular and parts[1:] and parts[1].first_word in _DEFINITE:
        for target in targets(parts[1]):  # *my only complaint is the battery*
            yield Claim("identified", target, [subject], [subject], subject)
    for relation, target, words in _governed(parts):
        if relation != "oblique" or is_judge or not subject:
            yield Claim(relation, target, [*above, *words], _shown(above, words), subject)


def _governed(parts: Nodes) -> Iterator[tuple[str, Nodes, Nodes]]:
    """Yield a predicate's own targets, with the words before them.

    *Love the screen*; *happy with the screen*; *easy to clean*.
    """
    words: list[ParseNode] = []
    before = ""
    for own in (own for part in parts for own in part.descend(_leads_on) if not _leads_on(own)):
        if own.label == "NP" and (named := targets(own)):
            relation = "object" if own in parts and parts[0].word not in BE else "oblique"
            yield from ((relation, target, words) for target in named if words)
            return
        is_feature = before == "TO" and own.label == "VB" and not _NO_FEATURE.fullmatch(own.word)
        if is_feature and words and words[-1].label in ADJECTIVES:
            yield "infinitive", [own], [*words]
        if (before := own.label) not in ("IN", "TO", "P") and own.word not in BE:
            words.append(own)


def _leads_on(node: ParseNode) -> bool:
    """Return whether a phrase is only the way to a target, and has no subject of its own."""
    if node.label == "NP":
        return bool(node.having("PP")) and not targets(node)
    return node.label in ("ADJP", "PP", "VP") or (node.label == "S" and not node.having("NP"))


def _has_judge(parts: Nodes) -> bool:
    """Return True for *loved the spa* and *was happy with it*, but not for *is recommended*."""
    level = [own for part in parts for own in part.descend(lambda o: o.label == "ADJP")]
    is_active = any(own.label == "NP" for own in parts) or parts[0].label != "VBN"
    is_judging = is_active and _JUDGING.fullmatch(parts[0].word)
    only_reports = parts[0].word in ("says", "said") and all(own.label != "NP" for own in parts)
    return bool(is_judging) or only_reports or any(_PLEASED.fullmatch(own.word) for own in level)


def _shown(above: Nodes, parts: Nodes) -> Nodes:
    """Leave out *be*, and auxiliaries that stand before another conjunct, unless they negate."""
    is_near = _negated(above) or (above and above[-1].end == parts[0].start)
    words = [*above, *parts] if is_near else parts
    return [own for own in words if own.word not in BE] or words
