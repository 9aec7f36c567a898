"""English trees made by rule from gold ones, of kinds that the treebanks lack.

Their shortest trees are mostly headings and fragments. A parser that has seen only those takes
"John sleeps." for a noun phrase. And few of them are typed as in chat.
"""

from collections.abc import Iterable, Sequence

from treewise import Tree

_FINITE = {"VBD", "VBZ", "VBP"}
_ADJUNCTS = {"PP", "ADVP", ","}
_NEVER_ALONE = {
    *("am", "is", "are", "was", "were", "'m", "'s", "'re"),
    *("has", "have", "had", "'ve", "'d", "do", "does", "did", "say", "says", "said"),
}
_LONGEST_SUBJECT = 3
_CLITICS = {"n't": "nt", "'s": "s", "'m": "m", "'ve": "ve", "'re": "re"}


def shortened(clause: Tree) -> Tree | None:
    """Return an intransitive clause as a sentence of its subject and verb, without modifiers."""
    phrases = [own for own in clause.children if own.children]
    if clause.label != "S" or [own.label for own in phrases[-2:]] != ["NP", "VP"]:
        return None
    subject, predicate = phrases[-2:]
    verb, *rest = predicate.children
    if verb.label not in _FINITE or str(verb.word).lower().replace("’", "'") in _NEVER_ALONE:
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
    return Tree("S", [subject, Tree("VP", [verb]), Tree(".", ".")])


def short_sentences(trees: Iterable[Tree]) -> list[Tree]:
    """Return each different sentence that the trees' clauses give."""
    found = (shortened(node) for tree in trees for node in tree.subtrees())
    return [*{tuple(tree.leaves()): tree for tree in found if tree}.values()]


def retyped(trees: Sequence[Tree]) -> list[Tree]:
    """Drop each tree's closing mark, and every second tree's capitals and apostrophes."""

    def retype(node: Tree, below: Sequence[Tree]) -> Tree:
        if node.word is None:
            return Tree(node.label, below)
        word = node.word.replace("’", "'")
        return Tree(node.label, word if "RB-" in word else _CLITICS.get(word, word.lower()))

    stopped = [tree for tree in trees if len(tree.children) > 1 and tree.children[-1].label == "."]
    bare = [Tree(tree.label, tree.children[:-1]) for tree in stopped]
    return bare[::2] + [tree.fold(retype) for tree in bare[1::2]]
