"""Opinions: the claims of a parse whose words have a polarity."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from treewise.core.classes import class_names, polarities
from treewise.core.errors import ModelError
from treewise.recursive.indexed import IndexedTree, IndexedTreeBuilder
from treewise.results import Opinion, Sentiment
from treewise.rnng.decoding import greedy_trees
from treewise.rnng.network import RNNG
from treewise.sentiment.classifier import NodeClassifier
from treewise.sentiment.opinion_patterns import Claim, find_claims
from treewise.sentiment.parse_nodes import Nodes
from treewise.sentiment.prediction import classify
from treewise.sentiment.structure import Parser
from treewise.text.sentences import Sentence
from treewise.trees.binary import binarize
from treewise.trees.normal import category
from treewise.trees.tree import Tree

_LEAD = 0.25  # of one polarity's probability over the other's, from which a claim is an opinion


@dataclass(frozen=True, slots=True)
class Judged:
    """A claim, and the summed probabilities of the negative and the positive classes."""

    claim: Claim
    negative: float
    positive: float

    @property
    def sentiment(self) -> str:
        return "positive" if self.positive > self.negative else "negative"


def why_no_opinions(network: NodeClassifier, parser: RNNG) -> str:
    """Return why opinions cannot be found with these parts, or ''."""
    if set(polarities(network.classes) or ()) != {-1, 0, 1}:
        return (
            "opinions need negative, neutral and positive classes, to tell them from facts; this "
            f"model's are {', '.join(class_names(network.classes))}\n"
            "hint: use a bundled model, or train one with classes of those names"
        )
    tags, labels = set(parser.tags), set(map(category, parser.labels))
    is_english = parser.vocabulary.conventions.tokenizer == "english" and {"NN", "JJ"} <= tags
    if not ({"NP", "VP"} <= labels and (is_english or {"NN", "VA"} <= tags)):
        return (
            "opinions are found in English trees with the Penn Treebank's labels and tags, or in "
            "Chinese ones with the Chinese Treebank's; this model's parser learnt others\n"
            "hint: for English or Chinese text, add --parser en or --parser zh"
        )
    return ""


def check_opinions(network: NodeClassifier, parser: RNNG) -> None:
    if problem := why_no_opinions(network, parser):
        raise ModelError(problem)


def classify_with_opinions(
    network: NodeClassifier, parser: Parser, sentences: Sequence[Sentence]
) -> list[Sentiment]:
    """Return what `classify` does, with each sentence's opinions."""
    check_opinions(network, parser())
    parsed = _parsed(parser(), sentences)
    with_trees = [own if own.tree else new for own, new in zip(sentences, parsed, strict=True)]
    results = classify(network, parser, with_trees)
    found = find_opinions(network, parser, parsed)
    return [replace(result, opinions=own) for result, own in zip(results, found, strict=True)]


def find_opinions(
    network: NodeClassifier, parser: Parser, sentences: Sequence[Sentence]
) -> list[tuple[Opinion, ...]]:
    """Return each sentence's opinions."""
    signs = np.array(polarities(network.classes))
    parsed = _parsed(parser(), sentences)
    claims = [find_claims(own.tree) if own.tree and own.usable else [] for own in parsed]
    forests = {
        k: _forest(sentence.tree, own)
        for k, (sentence, own) in enumerate(zip(parsed, claims, strict=True))
        if sentence.tree and own
    }
    encoded = [network.encoder.encode(forest) for forest, _ in forests.values()]
    found: list[tuple[Opinion, ...]] = [()] * len(parsed)
    for (k, (_, roots)), rows in zip(forests.items(), network.probabilities(encoded), strict=True):
        negative, positive = ((rows[roots] @ side).tolist() for side in (signs < 0, signs > 0))
        found[k] = choose_opinions(parsed[k], [*map(Judged, claims[k], negative, positive)])
    return found


def _forest(tree: Tree, claims: Sequence[Claim]) -> tuple[IndexedTree, list[int]]:
    """Return a binary tree for the words of each claim, and their roots.

    All stand on the whole sentence's leaves, so that a pretrained encoder reads words in context.
    """
    builder = IndexedTreeBuilder(tree.leaves())
    leaves = [builder.word(tag, k) for k, tag in enumerate(tree.tags())]

    def add(claim: Claim) -> int:
        own = (leaves[k] for k in sorted(_positions(claim.said)))
        return binarize(pruned(tree, claim.said)).fold(
            lambda node, below: builder.phrase(node.label, *below) if below else next(own)
        )

    roots = [*map(add, claims)]
    return builder.build(), roots


def _positions(nodes: Nodes) -> set[int]:
    return {k for own in nodes for k in range(own.start, own.end)}


def _parsed(parser: RNNG, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Give each usable sentence a parse. A tree with other tags, such as classes, is not one."""
    tags = set(parser.tags)
    lacking = {
        k: own.words
        for k, own in enumerate(sentences)
        if own.usable and not (own.tree and tags.issuperset(own.tree.tags()))
    }
    trees = greedy_trees(parser, [*lacking.values()]) if lacking else []
    found = dict(zip(lacking, trees, strict=True))
    return [replace(own, tree=found.get(k, own.tree)) for k, own in enumerate(sentences)]


def pruned(tree: Tree, kept: Nodes) -> Tree:
    """Return a tree with only the words under `kept`."""
    wanted, positions = _positions(kept), count()

    def rebuild(node: Tree, below: Sequence[list[Tree]]) -> list[Tree]:
        if node.word is not None:
            return [node] if next(positions) in wanted else []
        children = [child for own in below for child in own]
        return [Tree(node.label, children)] if children else []

    return tree.fold(rebuild)[0]


def choose_opinions(sentence: Sentence, judged: Sequence[Judged]) -> tuple[Opinion, ...]:
    """Keep the claims that have a polarity, each judgement once, in the order of their words."""
    polar = [own for own in judged if abs(own.positive - own.negative) >= _LEAD]
    exact = [own for own in polar if not any(_is_more_exact(o.claim, own.claim) for o in polar)]
    kept: list[Judged] = []
    for own in sorted(exact, key=lambda own: -len(_span(own.claim.shown))):
        if not any(_repeats(own, longer) for longer in kept):
            kept.append(own)
    found = (_opinion(sentence, own) for own in kept)
    return tuple(sorted(found, key=lambda own: (own.opinion_end, own.target_start)))


def _span(nodes: Nodes) -> range:
    return range(min(own.start for own in nodes), max(own.end for own in nodes))


def _is_more_exact(inner: Claim, outer: Claim) -> bool:
    if not outer.gives_way_in or inner.said == outer.said:
        return False
    room = _span(outer.gives_way_in)
    return inner.shown[-1].start in room and inner.target[0].start in room


def _repeats(own: Judged, longer: Judged) -> bool:
    """*The inn is a lovely place* praises the inn, and not also a place."""
    words = _span(longer.claim.shown)
    if own.sentiment != longer.sentiment or own.claim.shown[-1].start not in words:
        return False
    return own.claim.target == longer.claim.target or own.claim.target[0].start in words


def _opinion(sentence: Sentence, judged: Judged) -> Opinion:
    tokens, target, words = sentence.tokens, _span(judged.claim.target), _span(judged.claim.shown)
    is_clitic = words[0] > 0 and tokens[words[0]].text.lower() in ("n't", "n’t", "nt")
    start, end = tokens[words[0] - is_clitic].start, tokens[words[-1]].end
    target_start, target_end = tokens[target[0]].start, tokens[target[-1]].end
    return Opinion(
        target=sentence.text[target_start:target_end],
        opinion=sentence.text[start:end],
        opinion_sentiment=judged.sentiment,
        opinion_probability=min(1.0, max(judged.negative, judged.positive)),
        target_start=target_start,
        target_end=target_end,
        opinion_start=start,
        opinion_end=end,
    )
