"""English trees made by rule from others, of kinds that the treebanks lack.

Their shortest trees are mostly headings and fragments. A parser that has seen only those takes
"John sleeps." for a noun phrase. And few are questions, commands, headlines or chat.
"""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle

from treewise import Tree

_DO = {"VBD": "did", "VBZ": "does", "VBP": "do"}
_ADJUNCTS = {"PP", "ADVP", ","}
_NEVER_ALONE = {
    *("am", "is", "are", "was", "were", "'m", "'s", "'re"),
    *("has", "have", "had", "'ve", "'d", "do", "does", "did", "say", "says", "said"),
}
_LONGEST_SUBJECT = 3
_CLITICS = {"n't": "nt", "'s": "s", "'m": "m", "'ve": "ve", "'re": "re"}
_AUXILIARIES = {"is", "are", "was", "were", "can", "could", "will", "would", "should"}
_STOP, _QUERY = Tree(".", "."), Tree(".", "?")
_LONGEST = 16  # words


def shortened(clause: Tree) -> Tree | None:
    """Return an intransitive clause as a sentence of its subject and verb, without modifiers."""
    phrases = [own for own in clause.children if own.children]
    if clause.label != "S" or [own.label for own in phrases[-2:]] != ["NP", "VP"]:
        return None
    subject, predicate = phrases[-2:]
    verb, *rest = predicate.children
    if verb.label not in _DO or str(verb.word).lower().replace("’", "'") in _NEVER_ALONE:
        return None
    if not {own.label for own in rest} <= _ADJUNCTS:
        return None
    while subject.children[0].label == "NP" and "CC" not in [n.label for n in subject.children]:
        subject = subject.children[0]
    first, *others = words = subject.children
    if len(words) > _LONGEST_SUBJECT or not all(own.word and own.word.isalpha() for own in words):
        return None
    text = str(first.word)
    subject = Tree("NP", [Tree(first.label, text[0].upper() + text[1:]), *others])
    return Tree("S", [subject, Tree("VP", [verb]), _STOP])


def short_sentences(trees: Iterable[Tree]) -> list[Tree]:
    """Return each different sentence that the trees' clauses give."""
    found = (shortened(node) for tree in trees for node in tree.subtrees())
    return [*{tuple(tree.leaves()): tree for tree in found if tree}.values()]


def retyped(trees: Sequence[Tree]) -> list[Tree]:
    """Drop each tree's closing mark, and every second tree's capitals and apostrophes."""

    def as_chat(word: str) -> str:
        word = word.replace("’", "'")
        return word if "RB-" in word else _CLITICS.get(word, word.lower())

    stopped = [tree for tree in trees if len(tree.children) > 1 and tree.children[-1].label == "."]
    bare = [Tree(tree.label, tree.children[:-1]) for tree in stopped]
    return bare[::2] + [_typed(tree, as_chat) for tree in bare[1::2]]


def _phrases(node: Tree) -> Iterator[Tree]:
    """Yield the short phrases of plain words, except where a wh-phrase may have left a gap."""
    if 2 < len(words := node.leaves()) <= _LONGEST and all(map(str.isalnum, words)):
        yield node
    if node.label in ("S", "VP", "SBAR") and not node.children[0].label.startswith("WH"):
        yield from (phrase for own in node.children if own.children for phrase in _phrases(own))


def _typed(tree: Tree, case: Callable[[str], str], first_only: bool = False) -> Tree:
    if tree.word:
        return tree if first_only and "NNP" in tree.label else Tree(tree.label, case(tree.word))
    rest = tree.children[1:] if first_only else [_typed(own, case) for own in tree.children[1:]]
    return Tree(tree.label, [_typed(tree.children[0], case, first_only), *rest])


def _without_articles(node: Tree, below: Sequence[Tree]) -> Tree:
    kept = [own for own in below if own.word not in ("a", "an", "the")]
    return Tree(node.label, node.word or kept or below)


def _recast(phrase: Tree, verbs: set[str]) -> Iterator[tuple[str, Tree]]:
    """Yield what a phrase can be made into, by kind. `verbs` holds the known base forms."""
    first, *others = phrase.children
    if phrase.label == "VP" and first.label == "VB" and first.word not in {"be", *_NEVER_ALONE}:
        yield "command", Tree("S", [phrase, _STOP])
    if [own.label for own in (phrase, first, *others)] != ["S", "NP", "VP"]:
        return
    subject = _typed(first, lambda own: own.lower() if own.istitle() and own != "I" else own, True)
    verb, *rest = others[0].children
    if verb.label not in {"MD", *_DO} or {"CC", "RB"} & {own.label for own in rest}:
        return
    word, noun = str(verb.word), (first.children[0] if first.depth() > 2 else first).tags()[-1]
    if noun.startswith("NN") and [own.label for own in rest] == ["VP"]:
        if word == "will":  # Firm to close plant
            predicate = Tree("VP", [Tree("TO", "to"), *rest])
            yield "verbless headline", Tree("S", [subject, predicate]).fold(_without_articles)
        elif word in ("was", "were") and rest[0].tags()[0] == "VBN" and rest[0].depth() > 2:
            yield "verbless headline", Tree("S", [subject, *rest]).fold(_without_articles)
    stems = [word[:-1], word[:-2], word[:-3] + "y"] if word.endswith(("s", "ed")) else []
    base = word if verb.label == "VBP" else next((own for own in stems if own in verbs), None)
    if base and verb.label in _DO and word not in _NEVER_ALONE:
        yield "statement", Tree("S", [subject, *others, _STOP])
        if subject.leaves() in (["I"], ["it"]):
            yield "no subject", Tree("S", [*others, _STOP])
        is_regular = base[-1] not in "shxyo" and base != "use" and "CC" not in subject.tags()
        if noun.startswith("NN") and (verb.label != "VBD" or is_regular):
            present = Tree("VBP", base) if noun.endswith("S") else Tree("VBZ", base + "s")
            predicate = Tree("VP", [present if verb.label == "VBD" else verb, *rest])
            yield "headline", Tree("S", [subject, predicate]).fold(_without_articles)
        verb, rest = Tree(verb.label, _DO[verb.label]), [Tree("VP", [Tree("VB", base), *rest])]
    elif word not in _AUXILIARIES or not rest:
        return
    yield "yes or no", Tree("SQ", [verb, subject, *rest, _QUERY])
    head, *after = rest[0].children or rest
    if [own.label for own in rest] == ["VP"] and head.label in ("VB", "VBN", "VBG"):
        wh = Tree("WHADVP", [Tree("WRB", ("why", "when", "how", "where")[len(str(phrase)) % 4])])
        if [own.label for own in after] in (["NP"], ["NP", "PP"]):
            wh, rest = Tree("WHNP", [Tree("WP", "what")]), [Tree("VP", [head, *after[1:]])]
        kind = "passive wh" if head.label == "VBN" else "wh"
        yield kind, Tree("SBARQ", [wh, Tree("SQ", [verb, subject, *rest]), _QUERY])


def _linked(first: Tree, second: Tree, link: str) -> Tree:
    """Join two headlines, as in *Prices fall after talks end*."""
    subject, predicate = first.children
    clause = Tree("SBAR", [Tree("IN", link), _typed(second, str.lower, True)])
    return Tree("S", [subject, Tree("VP", [*predicate.children, clause])])


def everyday(trees: Sequence[Tree], most: int = 450) -> dict[str, list[Tree]]:
    """Return up to `most` trees of each kind, preferring short ones whose verb can be a noun."""
    tagged = {pair for tree in trees for pair in zip(tree.tags(), tree.leaves(), strict=True)}
    verbs, nouns = ({word for tag, word in tagged if tag in own} for own in ({"VB"}, {"NN", "NNS"}))
    phrases = [*dict.fromkeys(phrase for tree in trees for phrase in _phrases(tree))]
    random.Random(0).shuffle(phrases)
    phrases.sort(key=lambda own: len(own.leaves()) > _LONGEST / 2)
    phrases.sort(key=lambda own: not nouns & {n.word for n in own.subtrees() if "VB" in n.label})
    made: dict[str, list[Tree]] = {}
    for kind, tree in (pair for phrase in phrases for pair in _recast(phrase, verbs)):
        if len(made.setdefault(kind, [])) < (most // 4 if "verbless" in kind else most):
            made[kind].append(_typed(tree, lambda own: own[0].upper() + own[1:], True))
    simple = (own for own in made.get("headline", []) if str(own).count("(VP") == 1)
    short = [own for own in simple if len(own.leaves()) < _LONGEST / 2]
    made["two headlines"] = [
        *map(_linked, short[::2], short[1::2], cycle(("as", "after", "while")))
    ]
    mixed, titles = [tree for own in made.values() for tree in own], made.get("headline", [])[::2]
    made["title"] = [_typed(own, lambda w: w[0].upper() + w[1:] if w[2:] else w) for own in titles]
    made["capitals"] = [_typed(tree, str.upper) for tree in mixed[::5]]
    return made | {"retyped": retyped(mixed[1::4])}
