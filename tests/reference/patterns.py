"""Tregex's links and conditions as they are defined, tried on one pair of nodes at a time.

A pattern is nested tuples, which `spell` writes out:

    node  (description, name or None, links or None)
    links ("link", symbol, node), ("chain", symbol, label, node), ("children", nodes),
          ("!", links), ("?", links), ("&", links, links) or ("|", links, links)
"""

from collections import namedtuple

from treewise.trees.heads import collins_head_index

Node = namedtuple("Node", "label path start end sisters is_word is_head")


def nodes_of(tree, path=(), start=0, sisters=1, is_head=True):
    """Yield every node in pre-order. A word is the only child of its tag."""
    yield Node(tree.label, path, start, start + len(tree.leaves()), sisters, False, is_head)
    if tree.word is not None:
        yield Node(tree.word, (*path, 0), start, start + 1, 1, True, True)
        return
    head = collins_head_index(tree.label, [child.label for child in tree.children])
    for k, child in enumerate(tree.children):
        yield from nodes_of(child, (*path, k), start, len(tree.children), k == head)
        start += len(child.leaves())


def above(a, b):
    return len(a.path) < len(b.path) and b.path[: len(a.path)] == a.path


def parent(a, b):
    return above(a, b) and len(b.path) == len(a.path) + 1


def sister(a, b):
    return a.path != b.path and len(a.path) == len(b.path) and a.path[:-1] == b.path[:-1]


_FORWARD = {
    ("<", ">"): parent,
    ("<<", ">>"): above,
    ("<,", ">,"): lambda a, b: parent(a, b) and a.start == b.start,
    ("<-", ">-"): lambda a, b: parent(a, b) and a.end == b.end,
    ("<`", ">`"): lambda a, b: parent(a, b) and a.end == b.end,
    ("<2", ">2"): lambda a, b: parent(a, b) and b.path[-1] == 1,
    ("<-2", ">-2"): lambda a, b: parent(a, b) and b.path[-1] == b.sisters - 2,
    ("<:", ">:"): lambda a, b: parent(a, b) and b.sisters == 1,
    ("<#", ">#"): lambda a, b: parent(a, b) and b.is_head,
    ("<<,", ">>,"): lambda a, b: above(a, b) and a.start == b.start,
    ("<<-", ">>-"): lambda a, b: above(a, b) and a.end == b.end,
    ("<<:", ">>:"): lambda a, b: above(a, b) and (a.start, a.end) == (b.start, b.end),
    (".", ","): lambda a, b: a.end == b.start,
    ("..", ",,"): lambda a, b: a.end <= b.start,
    ("$", "%"): sister,
    ("$+", "$-"): lambda a, b: sister(a, b) and a.end == b.start,
    ("$.", "$,"): lambda a, b: sister(a, b) and a.end == b.start,
    ("$++", "$--"): lambda a, b: sister(a, b) and a.end <= b.start,
    ("$..", "$,,"): lambda a, b: sister(a, b) and a.end <= b.start,
}
_PAIRS = {
    **{symbol: holds for (symbol, _), holds in _FORWARD.items()},
    **{symbol: lambda a, b, holds=holds: holds(b, a) for (_, symbol), holds in _FORWARD.items()},
    "==": lambda a, b: a == b,
    "<=": lambda a, b: a == b or parent(a, b),
    "<<<": lambda a, b: above(a, b) and b.is_word,
    "<<<2": lambda a, b: above(a, b) and b.is_word and b.start == a.start + 1,
    "<<<-1": lambda a, b: (above(a, b) or a == b) and b.is_word and b.end == a.end,
}
LINKS = (*_PAIRS, "<<#", ">>#")


def _related(nodes, a, symbol):
    if symbol in ("<<#", ">>#"):
        return _chain(nodes, a, symbol[1:], "__")
    return [b for b in nodes if _PAIRS[symbol](a, b)]


def _chain(nodes, a, symbol, label):
    reached = _related(nodes, a, symbol)
    for b in reached:  # which grows meanwhile
        if label in (b.label, "__"):
            reached += [c for c in _related(nodes, b, symbol) if c not in reached]
    return reached


def ways(nodes, a, pattern, bound):
    """Yield the names and variables of each way in which node `a` matches."""
    description, name, links = pattern
    if description[0] in "=~":
        other = bound.get(description[1:])
        fits = other is not None and (
            a == other if description[0] == "=" else a.label == other.label
        )
    elif description == "/^(.)/#1%v":
        fits = bound.get("%v", a.label[0]) == a.label[0]
        bound = bound | {"%v": a.label[0]}
    else:
        fits = (description.lstrip("!") in (a.label, "__")) != (description[0] == "!")
    if fits and bound.get(name, a) == a:
        bound = bound | {name: a} if name else bound
        yield from _links(nodes, a, links, bound) if links else [bound]


def _links(nodes, a, links, bound):
    kind, *parts = links
    if kind in ("link", "chain"):
        for b in (_related if kind == "link" else _chain)(nodes, a, *parts[:-1]):
            yield from ways(nodes, b, parts[-1], bound)
    elif kind == "children":
        children = _related(nodes, a, "<")
        found = [bound] if len(children) == len(parts[0]) else []
        for child, pattern in zip(children, parts[0], strict=False):
            found = [after for before in found for after in ways(nodes, child, pattern, before)]
        yield from found
    elif kind == "&":
        for after in _links(nodes, a, parts[0], bound):
            yield from _links(nodes, a, parts[1], after)
    elif kind == "|":
        for part in parts:
            yield from _links(nodes, a, part, bound)
    elif kind == "?":
        yield from list(_links(nodes, a, parts[0], bound)) or [bound]
    elif next(_links(nodes, a, parts[0], bound), None) is None:
        yield bound


def spell(pattern):
    description, name, links = pattern
    return f"({description}{f'={name}' if name else ''} {_spell_links(links) if links else ''})"


def _spell_links(links):
    kind, *parts = links
    if kind == "link":
        return f"{parts[0]} {spell(parts[1])}"
    if kind == "chain":
        return f"{parts[0]}+({parts[1]}) {spell(parts[2])}"
    if kind == "children":
        return f"<... {{ {' ; '.join(map(spell, parts[0]))} }}"
    if kind in "!?":
        return f"{kind}[{_spell_links(parts[0])}]"
    return f"[{_spell_links(parts[0])} {kind} {_spell_links(parts[1])}]"
