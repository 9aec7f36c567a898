"""Parsing by enumeration and by greedy merging, written for clarity alone."""

from functools import cache
from itertools import pairwise

import torch

from tests.reference import recursive as literal
from treewise import Tree


def derivations(grammar, words):
    """Return (log-probability, binary tree) for every derivation of a sentence, best first."""
    rules = grammar.rules
    listed = list(zip(rules.parents, rules.lefts, rules.rights, rules.log_probs, strict=True))

    @cache
    def of(symbol, start, end):
        label = grammar.labels[symbol]
        if symbol < grammar.word_symbols:
            own = grammar.word_log_probs(words[start])[symbol]
            return [(own, Tree(label, words[start]))] if end == start + 1 else []
        return [
            (log_prob + p + q, Tree(label, [first, second]))
            for parent, left, right, log_prob in listed
            if parent == symbol
            for split in range(start + 1, end)
            for p, first in of(left, start, split)
            for q, second in of(right, split, end)
        ]

    found = [
        (as_root + log_prob, tree)
        for symbol, as_root in enumerate(grammar.root_log_probs)
        if as_root > -float("inf")
        for log_prob, tree in of(symbol, 0, len(words))
    ]
    return sorted(found, key=lambda entry: -entry[0])


def node_score(network, node):
    """Return v . h of a binary tree's root."""
    left, right = node.children
    pair = network.encoder.pairs.get(f"{left.label} {right.label}", 0)
    return (network.weight + network.own[pair]) @ literal.vectors(network.encoder, node)[-1]


def tree_score(network, tree):
    scores = [node_score(network, node) for node in tree.subtrees() if node.children]
    return sum(scores, torch.zeros((), dtype=torch.float64))


def merge(network, words, gold=None):
    """Return the greedy tree. With `gold` spans, make only those, and return the loss too."""
    row, loss = [(Tree("X", word), k, k + 1) for k, word in enumerate(words)], 0
    while len(row) > 1:
        joined = [(Tree("X", [a[0], b[0]]), a[1], b[2]) for a, b in pairwise(row)]
        scores = [node_score(network, node) for node, _, _ in joined]
        right = [k for k, (_, i, j) in enumerate(joined) if gold is None or (i, j) in gold]
        best = max(right, key=scores.__getitem__)
        loss += sum(max(0, s + 0.1 - scores[best]) for k, s in enumerate(scores) if k not in right)
        row[best : best + 2] = [joined[best]]
    return row[0][0], loss
