"""Counting what is in trees."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from treewise.trees.tree import TOP, Tree


def node_counts(tree: Tree) -> list[tuple[int, int]]:
    """Return, for each word, how many phrases open just before it and close just after it.

    Tags and a TOP root do not count.
    """
    spans = tree.spans()[:-1] if tree.label == TOP else tree.spans()
    opened, closed = Counter(start for _, start, _ in spans), Counter(end for _, _, end in spans)
    return [(opened[k], closed[k + 1]) for k in range(len(tree.leaves()))]


def opened_counts(tree: Tree) -> list[int]:
    return [opened for opened, _ in node_counts(tree)]


def closed_counts(tree: Tree) -> list[int]:
    return [closed for _, closed in node_counts(tree)]


def word_depths(tree: Tree) -> list[int]:
    """Return, for each word, how many phrases contain it."""
    counts = node_counts(tree)
    after = accumulate(opened - closed for opened, closed in counts)
    return [still_open + closed for still_open, (_, closed) in zip(after, counts, strict=True)]


def left_corner_counts(tree: Tree) -> list[int]:
    """Return, for each word, how many phrases have a first child that ends at it."""
    counts: list[int] = []

    def last_word(node: Tree, of_children: Sequence[int]) -> int:
        if not of_children:
            counts.append(0)
        elif not (node is tree and node.label == TOP):
            counts[of_children[0]] += 1
        return len(counts) - 1

    tree.fold(last_word)
    return counts


@dataclass(frozen=True, slots=True)
class TreebankStats:
    """A treebank in figures. The counters list the commonest first."""

    trees: int
    words: int
    word_types: int
    phrases: int
    mean_length: float
    max_length: int
    max_depth: int
    labels: dict[str, int]
    tags: dict[str, int]


def treebank_stats(trees: Iterable[Tree]) -> TreebankStats:
    """Count the trees, words, labels and tags of a treebank."""
    labels, tags, types = Counter[str](), Counter[str](), set()
    count = max_length = max_depth = 0
    for tree in trees:
        words = tree.leaves()
        types.update(words)
        tags.update(tree.tags())
        labels.update(label for label, _, _ in tree.spans())
        count, max_length = count + 1, max(max_length, len(words))
        max_depth = max(max_depth, tree.depth())
    return TreebankStats(
        trees=count,
        words=tags.total(),
        word_types=len(types),
        phrases=labels.total(),
        mean_length=round(tags.total() / max(count, 1), 2),
        max_length=max_length,
        max_depth=max_depth,
        labels=dict(labels.most_common()),
        tags=dict(tags.most_common()),
    )
