"""Features of each phrase's place in an English tree, from which its function is told.

They follow Blaheta and Charniak (2000) and Gabbard, Marcus and Kulick (2006): the labels and head
words of the phrase, its parent and its sisters, the verb that governs it, and a preposition's
object. After any change here, run recipes/function_tags.py.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from treewise.text.conventions import Conventions
from treewise.trees.heads import head_index
from treewise.trees.tree import Tree

CLAUSES = frozenset({"S", "SQ", "SINV"})
_PUNCTUATION = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"})
_CONTENT_IN = {
    "PP": ("NP", "S", "SBAR", "PP"),
    "SBAR": ("VP", "S"),
    "SQ": ("VP", "S"),
    "SINV": ("VP",),
    "VP": ("VP",),
}
"""For a phrase that a function word heads, the children in which its content word is sought."""
_ENGLISH = Conventions(tokenizer="english")
_ENDING = re.compile(r"(?<=...)(?:ie[sd]|ing|e[sd]|[esy])$")
_VERBS = """
be/am/is/are/was/were/been/being/'s/'re/'m have/has/had/'ve do/does/did/done/doing
go/goes/went/gone/going come/came become/became get/got/gotten/getting give/gave/given
take/took/taken make/made say/says/said tell/told see/saw/seen/seeing know/knew/known
think/thought find/found keep/kept feel/felt bring/brought send/sent spend/spent pay/paid
run/ran/running sit/sat/sitting stand/stood put/putting begin/began/begun speak/spoke/spoken
write/wrote/written hold/held lead/led grow/grew/grown fall/fell/fallen use/used/using
"""
_IRREGULAR = {form: own.split("/")[0] for own in _VERBS.split() for form in own.split("/")}
_KINDS = {
    "day": "yesterday today tomorrow tonight monday tuesday wednesday thursday friday saturday "
    "sunday january february march april may june july august september october november december "
    "christmas easter noon midnight midday dawn dusk sunrise sunset o'clock a.m. p.m. pm",
    "period": "second minute hour day week weekend fortnight month year decade century morning "
    "afternoon evening night spring summer autumn winter season semester time moment while period "
    "era age childhood future past min h hr",
    "when": "now then soon already always never often sometimes usually seldom rarely ever once "
    "twice again ago later earlier early late recently lately currently formerly immediately "
    "eventually finally frequently occasionally daily weekly monthly yearly forever overnight",
    "place": "house home room kitchen bedroom bathroom garden yard garage office school library "
    "church hospital hotel restaurant cafe shop store market station airport park beach street "
    "road bridge town city village country region area place building floor wall door window "
    "table desk chair bed sofa shelf box bag drawer pocket car bus train river lake sea island "
    "mountain hill forest field farm tree ground sky corner world",
    "where": "here there everywhere somewhere anywhere nowhere elsewhere upstairs downstairs "
    "inside outside indoors outdoors abroad overseas nearby",
    "way": "up down back away out off around forward backward ahead along across through "
    "toward towards into onto north south east west",
    "person": "mom mum dad mother father sir madam ma'am honey dear darling friend guys folks "
    "everyone everybody gentlemen ladies doctor mr. mrs. ms. dr.",
    "be": "be am is are was were been being 's 're 'm ai",
    "seem": "become became seem appear remain stay look sound feel felt taste smell",
    "move": "go goes going went gone come came walk run ran running drive drove driven fly flew "
    "flown ride rode move travel return rush hurry climb jump swim swam sail fall fell head",
    "give": "give gave given send sent tell told show shown hand lend lent offer bring brought "
    "teach taught pass sell sold pay paid",
}


def _stem(word: str) -> str:
    return _ENDING.sub("", _IRREGULAR.get(word, word))


_KIND_OF = {
    form: kind
    for kind, words in _KINDS.items()
    for word in words.split()
    for form in (word, f"{word}s", f"{word.removesuffix('e')}ed", f"{word.removesuffix('e')}ing")
    if form == word or kind in ("seem", "move", "give") or form == f"{word}s"
}


@dataclass(frozen=True, slots=True)
class _Leaf:
    text: str
    stem: str
    tag: str
    kind: str
    """Its list in `_KINDS`, or else its tag."""


@dataclass(slots=True, eq=False)
class PlacedNode:
    """A node that knows its parent and its words."""

    label: str
    children: Sequence["PlacedNode"]
    head: _Leaf
    content: _Leaf
    """The head, but a preposition's object, or the main verb below auxiliaries."""
    first: _Leaf
    last: _Leaf
    length: int = 1
    head_child: int = 0
    parent: "PlacedNode | None" = None
    mark_before: str = ""
    """The tag of a punctuation mark that is its sister, or ^ if it is the first child."""
    mark_after: str = ""
    """Likewise, or $ if it is the last."""


_NO_WORD = _Leaf("", "", "", "")
_NOWHERE = PlacedNode("", (), _NO_WORD, _NO_WORD, _NO_WORD, _NO_WORD)


def places(tree: Tree) -> list[PlacedNode]:
    """Return a tree's phrases, children first. Their `children` leave out punctuation."""
    found = []

    def place(node: Tree, below: Sequence[PlacedNode]) -> PlacedNode:
        if node.word is not None:
            word = _word(node.word, node.label)
            return PlacedNode(node.label, (), word, word, word, word)
        children = [own for own in below if own.label not in _PUNCTUATION or own.children] or below
        k = head_index(node.label, [own.label for own in children])
        wanted = _CONTENT_IN.get(node.label, ())
        content = next((own for own in children if own.label in wanted), children[k]).content
        ends = children[0].first, children[-1].last
        length = sum(own.length for own in children)
        found.append(PlacedNode(node.label, children, children[k].head, content, *ends, length, k))
        marks = ["^", *(own.label * (own.label in _PUNCTUATION) for own in below), "$"]
        for own, before, after in zip(below, marks, marks[2:], strict=False):
            own.parent, own.mark_before, own.mark_after = found[-1], before, after
        return found[-1]

    tree.fold(place)
    return found


def _word(written: str, tag: str) -> _Leaf:
    text = _ENGLISH.form(written).lower()
    kind = "day" if re.fullmatch(r"(?:1\d|20)\d\d|\d*0s|\d\d?:\d\d", text) else tag
    text = re.sub(r"\d+", "0", text)
    return _Leaf(text, _stem(text), tag, _KIND_OF.get(text, kind))


def features(place: PlacedNode) -> list[str]:
    """Return the names of the features that hold of a phrase."""
    parent = place.parent or _NOWHERE
    above = parent.parent or _NOWHERE
    sisters = parent.children or [place]
    k = sisters.index(place)
    before = [*sisters[max(0, k - 2) : k][::-1], _NOWHERE, _NOWHERE]
    after = [*sisters[k + 1 : k + 3], _NOWHERE, _NOWHERE]
    label, head, content, verb = place.label, place.head, place.content, parent.content
    side = "<=>"[(k >= parent.head_child) + (k > parent.head_child)]
    where = f"{label} {parent.label} {side}"
    later = {own.label for own in sisters[k + 1 :]}
    earlier = {own.label for own in sisters[:k]}
    inner = place.children[-1] if label in ("PP", "SBAR") else place
    set_off = bool(place.mark_before and place.mark_after)
    found = [
        f"label {label}",
        f"where {where}",
        f"above {where} {above.label}",
        f"above first {parent.label} {above.label} {above.first.tag}",
        f"before {where} {before[0].label}",
        f"after {where} {after[0].label}",
        f"two before {label} {before[1].label} {before[0].label}",
        f"two after {label} {after[0].label} {after[1].label}",
        f"kind before {label} {before[0].label} {before[0].content.kind}",
        f"kind after {label} {after[0].label} {after[0].content.kind} {after[0].head.tag}",
        f"others {where} {'NP' in earlier} {'NP' in later} {'CC' in earlier | later}",
        f"children {label} {' '.join(own.label for own in place.children[:3])}",
        f"length {label} {min(place.length, 5)}",
        f"head tag {label} {head.tag}",
        f"kind {label} {content.kind}",
        f"kind where {where} {content.kind}",
        f"first tag {label} {inner.first.tag}",
        f"last kind {label} {place.last.kind}",
        f"verb tag {where} {parent.head.tag} {verb.tag}",
        f"verb kind {where} {verb.kind}",
        f"above kind {parent.label} {above.label} {above.head.kind}",
        f"head {label} {head.text}",
        f"mark before {where} {place.mark_before}",
        f"mark after {where} {place.mark_after}",
        f"set off {label} {set_off} {content.kind}",
        f"set off where {where} {set_off}",
    ]
    if label == "NP" and parent.label in ("NP", "PP"):  # which seldom has a function
        preposition = parent.head.text if parent.label == "PP" else ""
        return [*found, f"governor {preposition} {above.head.tag}"]
    timely = any(own.kind in ("day", "period", "when") for own in (content, place.last))
    found += [
        f"content {content.stem}",
        f"ending {label} {content.text[-2:]}",
        f"first {label} {inner.first.text}",
        f"verb {verb.stem}",
        f"time {label} {timely}",
        f"time where {where} {timely}",
        f"comma {where} {place.mark_after == ','} {parent.head.tag} {'NP' in later}",
    ]
    if label in CLAUSES or label == "SBAR":
        clause = inner if label == "SBAR" else place
        predicate = clause.children[clause.head_child] if clause.children else clause
        shape = f"{any(own.label == 'NP' for own in clause.children)} {predicate.head.tag}"
        found += [
            f"clause {label} {shape}",
            f"clause where {where} {shape}",
            f"clause marks {label} {shape} {place.mark_before} {place.mark_after}",
            f"opening {place.first.text} {predicate.head.text} {place.length < 3}",
        ]
    if label == "SBAR":
        found.append(f"conjunction {place.first.text} {parent.label} {place.children[0].label}")
    if parent.label == "VP":
        found.append(f"verb label {verb.stem} {label}")
        found.append(f"verb after {label} {before[0].label} {verb.kind}")
    if label in ("PP", "SBAR", "ADVP"):
        found += [
            f"head where {where} {head.text}",
            f"head kind {head.text} {content.kind}",
            f"head content {head.text} {content.stem}",
            f"head inner {head.text} {inner.label} {inner.first.tag}",
            f"head after {head.text} {parent.label} {before[0].content.kind}",
            f"head first {head.text} {inner.first.text}",
            f"verb head {verb.stem} {head.text}",
            f"verb kind head {verb.kind} {head.text} {before[0].label}",
        ]
    return found
