"""Bring mctb-en, MASC and GUM to one set of conventions: those of mctb-en, where they differ.

No NML or NX phrases, no speech repairs or unit marks, every hyphenated word split, *cannot* as two
words, *to* always tagged TO, round brackets as tokens of their own, a relative pronoun as WHNP, and
an abbreviation joined to its full stop. Quoted speech is a clause, as in the Penn Treebank.
"""

import re
from collections.abc import Sequence

from treewise import Tree, normalize
from treewise.text.abbreviations import is_abbreviation

_DROPPED = {"EDITED", "SU"}
_FLATTENED = {"NML", "NX", "NN", "NNS", "NNP", "DT", "IN"}  # the tags stand as phrases by mistake
_CLAUSES = {"S", "SINV", "SQ", "SBAR", "SBARQ", "FRAG", "PRN", "VP", "TOP"}
_WH_TAGS = {"WDT", "WP", "WP$"}
_PUNCTUATION_TAGS = {
    ",": ",", ";": ":", ":": ":", "?": ".", "!": ".",
    "-LRB-": "-LRB-", "[": "-LRB-", "-LSB-": "-LRB-",
    "-RRB-": "-RRB-", "]": "-RRB-", "-RSB-": "-RRB-",
}  # fmt: skip
_MARK = r"""-[LR]RB-|[.,;:?!"'\]]"""
# A rule's group is put under a new label, or loses its brackets: if "word", only round one word.
_SLIPS = {
    r"VP: (?:ADVP )?(VP )(?!.*(?:CC|CONJP|[,:] VP) )": "phrase",  # [[saw] it]
    r"VP: (?:MD|VB.?|TO) (?:RB |ADVP )*(VB(?!.*CC ).*|VP (?:(?:NP|PP|ADJP|PRT|SBAR|S) )+$)": "VP",
    r"(?:S:|PP:|VP: VB.?) (TO VP )$": "VP",
    r"S: (?:NP |(?=VBG|TO))((?:VB.?|MD|TO) (?:[A-Z]+ )*)": "VP",  # [it is good]
    r"(?:PP: (?:IN )?|SBAR: (?:WH\w+ |IN )?)((?:NP )?(?:ADVP )?VP )$": "S",
    r"PP: (PP )NP $": "word",  # [[of] Rome]
    r"NP: (?:(?:DT|PRP\$|JJ|ADJP|QP) )+(NP )$": "phrase",  # [a [new case]]
    r"NP: (?:\S+ )*?((?:ADJP|QP) )NN": "word",  # [a [new] case]
    r"NP: ((?:(?:DT|PRP\$|JJ|CD|NN\w*) )*NN\w* )(?:PP |SBAR )+$": "NP",  # [a set [of films]]
    r"ADJP: (ADVP )(?:ADJP|JJ|VBN) ": "word",  # [[very] warm]
    r"ADJP: RB (ADJP )$": "phrase",
}
_PAST_MENDING = r"VP: (?!.*\b(?:VB|MD|TO|VP))|(?:S|SBARQ): .*(?:VB|MD)|X: ."


def harmonise(tree: Tree) -> Tree | None:
    """Return a normal-form tree in the shared conventions, or None if nothing is left of it."""
    roots = tree.fold(_rebuild)
    return normalize(Tree("TOP", roots)) if roots else None


def _rebuild(node: Tree, rebuilt: Sequence[list[Tree]]) -> list[Tree]:
    if node.label in _DROPPED:
        return []
    if node.word is not None:
        return _split_word(node.label, node.word)
    children = _join_abbreviations([child for group in rebuilt for child in group])
    if not children or node.label in _FLATTENED:
        return children
    for k, child in enumerate(children):
        if child.word == "-" and child.label != "SYM":
            inside = 0 < k < len(children) - 1 and node.label not in _CLAUSES
            children[k] = Tree("HYPH" if inside or child.label == "HYPH" else ":", "-")
    first = children[0]
    if node.label in ("SBAR", "SBARQ") and first.label == "NP" and first.tags()[0] in _WH_TAGS:
        children[0] = Tree("WHNP", first.children)
    return [Tree(node.label, _enclose_speech(children))]


def _enclose_speech(children: list[Tree]) -> list[Tree]:
    """Put an S round the subject and predicate that lie loose in: "I am tired," she said."""
    labels = [child.label for child in children]
    if labels[0] != "``" or "''" not in labels:
        return children
    close = labels.index("''")
    end = close - (labels[close - 1] in (",", ".", ":"))
    if "VP" not in labels[1:end] or "VP" not in labels[close:]:
        return children
    asks = labels[1].startswith(("VB", "MD"))
    label = "SQ" if asks and children[end].word == "?" else "S"
    return [children[0], Tree(label, children[1:end]), *children[end:]]


def _join_abbreviations(children: list[Tree]) -> list[Tree]:
    joined: list[Tree] = []
    for child in children:
        before = joined[-1].word if joined else None
        if child.word == "." and before and is_abbreviation(before) and child.label != ".":
            joined[-1] = Tree(joined[-1].label, before + ".")
        else:
            joined.append(child)
    return joined


def _split_word(tag: str, word: str) -> list[Tree]:
    if word in _PUNCTUATION_TAGS:
        return [Tree(_PUNCTUATION_TAGS[word], word)]
    if word.lower() == "to" and tag == "IN":
        return [Tree("TO", word)]
    if word.lower() == "cannot":
        return [Tree("MD", word[:3]), Tree("RB", word[3:])]
    if word.strip(".") and word != "''" and re.fullmatch(f"(?:{_MARK}){{2,}}", word):
        tags = _PUNCTUATION_TAGS | {".": ".", '"': "''", "'": "''"}
        return [Tree(tags[mark], mark) for mark in re.findall(_MARK, word)]
    if re.fullmatch(r"\w+(?:-\w+)+", word) and "RB-" not in word:
        return [Tree("HYPH" if part == "-" else tag, part) for part in re.split("(-)", word)]
    return [Tree(tag, word)]


def mend(tree: Tree) -> Tree | None:
    """Undo a training tree's slips, as a third of mctb-en's have, or drop it for a stray verb."""
    tree = tree.fold(lambda node, below: node if node.word else _mend(node.label, below))
    rules = (_rule(node.label, node.children) for node in tree.subtrees())
    return None if any(re.match(_PAST_MENDING, rule) for rule in rules) else tree


def _rule(label: str, children: Sequence[Tree]) -> str:
    return f"{label}: " + "".join(f"{child.label} " for child in children)


def _mend(label: str, children: Sequence[Tree]) -> Tree:
    rule = _rule(label, children)
    for pattern, cure in _SLIPS.items():
        if found := re.match(pattern, rule):
            start, end = (rule.count(" ", 0, place) - 1 for place in found.span(1))
            group = children[start:end]
            inner = [_mend(cure, group)] if cure.isupper() else group[0].children
            if inner and (cure != "word" or len(inner) == 1):
                return _mend(label, [*children[:start], *inner, *children[end:]])
    return children[0] if rule in ("NP: NP ", "PP: S ") else Tree(label, children)
