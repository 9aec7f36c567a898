"""Which child heads a phrase, by rules in the manner of Collins (1999)."""

from collections.abc import Sequence

from treewise.trees.normal import category

_NOUNS = "NN NNS NNP NNPS NX NML POS JJR NR NT PN"
_VERBS = "TO VBD VBN MD VBZ VB VBG VBP VV VA VC VE"
_PUNCTUATION = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "PU"})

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
