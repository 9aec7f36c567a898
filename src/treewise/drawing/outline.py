"""A tree as an outline for the terminal."""

import re
from collections.abc import Sequence

from treewise.trees.tree import Tree, unescape

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def outline(tree: Tree) -> str:
    """Draw one node a line. A phrase of words alone, and a chain of only children, share a line."""
    lines, waiting = [], [(tree, "", "")]
    while waiting:
        node, lead, indent = waiting.pop()
        labels = []
        while len(node.children) == 1 and node.children[0].children:
            labels.append(node.label)
            node = node.children[0]
        head = " ─ ".join([*labels, node.label])
        if node.word is not None:
            lines.append(lead + _tagged(node))
        elif all(child.word is not None for child in node.children):
            lines.append(f"{lead}{head} ─ {' '.join(map(_tagged, node.children))}")
        else:
            lines.append(lead + head)
            indent += " " * (len(head) - len(node.label))
            waiting.append((node.children[-1], indent + "└─ ", indent + "   "))
            waiting += [(child, indent + "├─ ", indent + "│  ") for child in node.children[-2::-1]]
    return _printable(lines)


def sentiment_outline(tree: Tree, notes: Sequence[str], texts: Sequence[str]) -> str:
    """Draw one node a line, given a note and the text for each node in pre-order."""
    lines: list[str] = []
    width, waiting = max(map(len, notes)), [(tree, "", "")]
    while waiting:
        node, lead, indent = waiting.pop()
        lines.append(f"{notes[len(lines)]:>{width}}  {lead}{texts[len(lines)]}")
        waiting += [(child, indent + "└ ", indent + "  ") for child in node.children[-1:]]
        waiting += [(child, indent + "├ ", indent + "│ ") for child in node.children[-2::-1]]
    return _printable(lines)


def _printable(lines: list[str]) -> str:
    return "\n".join(_CONTROL.sub(lambda match: ascii(match[0])[1:-1], line) for line in lines)


def _tagged(node: Tree) -> str:
    return f"{unescape(node.word or '')}/{node.label}"
