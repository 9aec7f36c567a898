"""Which child heads a phrase.

Patterns use the rules of Collins (1999, appendix A). Binarising uses looser ones, which also know
Chinese labels; stored models depend on those.
"""

from collections.abc import Sequence

from treewise.trees.normal import category

_NOUNS = "NN NNS NNP NNPS NX NML POS JJR NR NT PN"
_VERBS = "TO VBD VBN MD VBZ VB VBG VBP VV VA VC VE"
_PUNCTUATION = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "PU"})
_UPOS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN SCONJ SYM VERB X"
_HEAD_TAGS = {f"{tag}P": tag for tag in _UPOS.split()}
"""The tag that heads each phrase of a converted dependency tree."""

# For each phrase: the end from which to search, then sets of labels in order of preference.
_RULES = {
    "ADJP": "right | JJ JJR JJS | VBN VBG | ADJP | NN NNS QP",
    "ADVP": "right | RB RBR RBS AD | ADVP | JJ JJR | IN",
    "CONJP": "right | CC | RB | IN",
    "FRAG": "right",
    "IP": "right | VP | IP",
    "NML": f"right | {_NOUNS}",
    "PP": "left | IN TO P | VBG VBN RP | PP",
    "PRN": "left | VP NP PP S SBAR",
    "PRT": "right | RP",
    "QP": "left | $ | IN | NNS NN | JJ RB | CD",
    "S": "left | TO | VP | S | SBAR | ADJP | UCP | NP",
    "SBAR": "left | WHNP WHPP WHADVP WHADJP | IN DT | S SQ SINV SBAR FRAG",
    "SBARQ": "left | SQ | S SINV SBARQ FRAG",
    "SINV": f"left | {_VERBS} | VP | S SINV | ADJP NP",
    "SQ": f"left | {_VERBS} | VP | SQ",
    "UCP": "right",
    "VP": f"left | {_VERBS} | VP | ADJP | NN NNS NP",
    "WHADJP": "right | JJ ADJP | WRB",
    "WHNP": f"right | {_NOUNS} | WDT WP WP$ WHNP",
    "WHPP": "left | IN TO",
}


def head_index(label: str, children: Sequence[str]) -> int:
    """Return which of a phrase's children, given by their labels, is its head.

    With no rule that applies, it is the first that is not punctuation.
    """
    label, children = category(label), [*map(category, children)]
    if (tag := _HEAD_TAGS.get(label)) in children:
        return children.index(tag)
    if label == "NP":
        rule = f"right | {_NOUNS}" if set(children) & set(_NOUNS.split()) else "left | NP"
        rule = rule if "NP" in children else f"right | {_NOUNS} | $ ADJP | CD | JJ JJS RB QP"
    else:
        rule = _RULES.get(label, "left")
    side, *preferences = rule.split(" | ")
    order = range(len(children))[:: 1 if side == "left" else -1]
    for wanted in map(str.split, preferences):
        for k in order:
            if children[k] in wanted:
                return k
    return next((k for k in order if children[k] not in _PUNCTUATION), order[0])


# For each phrase: the end from which to search, then single labels in order of preference.
_COLLINS = {
    "ADJP": "left NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB",
    "ADVP": "right RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN",
    "CONJP": "right CC RB IN",
    "FRAG": "right",
    "LST": "right LS :",
    "NAC": "left NN NNS NNP NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW",
    "PP": "right IN TO VBG VBN RP FW",
    "PRT": "right RP",
    "QP": "left $ IN NNS NN JJ RB DT CD NCD QP JJR JJS",
    "RRC": "right VP NP ADVP ADJP PP",
    "S": "left TO IN VP S SBAR ADJP UCP NP",
    "SBAR": "left WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG",
    "SBARQ": "left SQ S SINV SBARQ FRAG",
    "SINV": "left VBZ VBD VBP VB MD VP S SINV ADJP NP",
    "SQ": "left VBZ VBD VBP VB MD VP SQ",
    "UCP": "right",
    "VP": "left TO VBD VBN MD VBZ VB VBG VBP AUX AUXG VP ADJP NN NNS NP",
    "WHADJP": "left CC WRB JJ ADJP",
    "WHADVP": "right CC WRB",
    "WHNP": "left WDT WP WP$ WHADJP WHPP WHNP",
    "WHPP": "right IN TO FW",
    "X": "right",
}
# A noun phrase looks for any of several labels at once, and not always from the same end.
_COLLINS_NP = [
    ("right", "NN NNP NNPS NNS NX POS JJR"),
    ("left", "NP"),
    ("right", "$ ADJP PRN"),
    ("right", "CD"),
    ("right", "JJ JJS RB QP"),
]


def collins_head_index(label: str, children: Sequence[str]) -> int:
    """Return which child is the head by Collins's rules. NML, which is newer, is taken for NP.

    A head that follows a conjunction gives way to the conjunct before that. With no rule that
    applies, it is the child at the end from which the search began.
    """
    label, categories = category(label), [*map(category, children)]
    if (tag := _HEAD_TAGS.get(label)) in categories:
        # Where relations are kept, only the head has none: (NOUNP (NOUN-compound a) (NOUN b)).
        return children.index(tag) if tag in children else categories.index(tag)
    if label in ("NP", "NML"):
        side, searches = "right", _COLLINS_NP
    else:
        side, *preferred = _COLLINS.get(label, "left").split()
        searches = [(side, wanted) for wanted in preferred]
    orders = {"left": range(len(children)), "right": range(len(children))[::-1]}
    found = (k for end, wanted in searches for k in orders[end] if categories[k] in wanted.split())
    if (head := next(found, None)) is None:
        return orders[side][0]
    is_conjunct = head >= 2 and categories[head - 1] in ("CC", "CONJP")
    return head - 2 if is_conjunct and categories[head - 2] not in _PUNCTUATION - {"HYPH"} else head
