"""Opinions: the likeliest claims of a parse, of those whose words have a polarity."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np

from treewise.core.arrays import Integers
from treewise.core.classes import class_names, polarities
from treewise.core.errors import ModelError
from treewise.recursive.indexed import IndexedTree, IndexedTreeBuilder
from treewise.recursive.normalising import Normaliser
from treewise.results import Opinion, Sentiment
from treewise.rnng.network import RNNG
from treewise.sentiment.classifier import NodeClassifier
from treewise.sentiment.opinion_patterns import Claim, find_claims
from treewise.sentiment.opinion_ranker import Judged, Weights, bundled_weights, readings
from treewise.sentiment.parse_nodes import CONJUNCTIONS, ParseNode, positions
from treewise.sentiment.prediction import classify
from treewise.sentiment.structure import Parser, RememberingParser, parse_words
from treewise.text.sentences import Sentence
from treewise.trees.normal import category
from treewise.trees.tree import Tree

_LEAST_CHANCE = 0.25
"""How likely a claim must be to match an annotator's. recipes/opinions.py shows the trade-off."""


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
    parser = RememberingParser(parser)
    results = classify(network, parser, sentences)
    found = find_opinions(network, parser, sentences)
    return [replace(result, opinions=own) for result, own in zip(results, found, strict=True)]


def find_opinions(
    network: NodeClassifier, parser: Parser, sentences: Sequence[Sentence]
) -> list[tuple[Opinion, ...]]:
    """Return each sentence's opinions."""
    judged = judge_claims(network, parser, sentences)
    return [choose_opinions(*own, bundled_weights()) for own in zip(sentences, judged, strict=True)]


def judge_claims(
    network: NodeClassifier, parser: Parser, sentences: Sequence[Sentence]
) -> list[list[Judged]]:
    """Return each sentence's claims that have a polarity."""
    signs = np.array(polarities(network.classes))
    sides = np.column_stack([signs < 0, signs > 0])
    trees = _parses(parser, sentences, network.encoder.normaliser)
    claims = {k: own for k, tree in trees.items() if (own := find_claims(tree))}
    forests = {k: _forest(trees[k], own) for k, own in claims.items()}
    encoded = [network.encoder.encode(forest) for forest, _ in forests.values()]
    found: list[list[Judged]] = [[] for _ in sentences]
    for (k, (_, roots)), rows in zip(forests.items(), network.probabilities(encoded), strict=True):
        judged = map(Judged, claims[k], (rows @ sides)[roots].tolist())
        found[k] = [own for own in judged if own.is_polar]
    return found


def _forest(tree: Tree, claims: Sequence[Claim]) -> tuple[IndexedTree, Integers]:
    """Prune a tree to each of the claims' `readings`, and return the roots, [claims, readings].

    All stand on the whole sentence's leaves, so that a pretrained encoder reads words in context.
    """
    whole = IndexedTree.binarized(tree)
    builder = IndexedTreeBuilder(whole.words)
    nodes = [*zip(whole.categories, whole.spans, whole.children.tolist(), strict=True)]

    @cache
    def add(wanted: frozenset[int]) -> int:
        kept: list[int] = []  # what is left of each node, or -1
        for label, (start, _), (left, right) in nodes:
            if not right:
                leaf = builder.word(label, start)
                kept.append(leaf if start in wanted else -1)
            elif min(pair := (kept[left], kept[right])) < 0:
                kept.append(max(pair))
            else:
                kept.append(builder.phrase(label, *pair))
        return kept[-1]

    roots = np.array([[add(positions(own)) for own in readings(claim)] for claim in claims])
    return builder.build(), roots


def _parses(
    parser: Parser, sentences: Sequence[Sentence], normaliser: Normaliser | None
) -> dict[int, Tree]:
    """Return each usable sentence's parse. A tree with other tags, such as classes, is not one."""
    tags, usable = set(parser().tags), {k: own for k, own in enumerate(sentences) if own.usable}
    given = {k: o.tree for k, o in usable.items() if o.tree and tags.issuperset(o.tree.tags())}
    lacking = {k: own.words for k, own in usable.items() if k not in given}
    trees = parse_words(parser, [*lacking.values()], normaliser)
    return given | dict(zip(lacking, trees, strict=True))


def choose_opinions(
    sentence: Sentence, judged: Sequence[Judged], weights: Weights, least: float = _LEAST_CHANCE
) -> tuple[Opinion, ...]:
    """Give each judging word to its likeliest claim, and to a mere mention only if it has no other.

    Opinions come in the order of their words.
    """
    likely = [own for own in judged if own.chance(weights) >= least]
    modifiers = positions(
        [n for o in likely if o.claim.relation == "modified" for n in o.claim.said]
    )
    predicates = positions([n for o in likely if o.claim.is_copular for n in o.claim.shown])

    def rank(own: Judged) -> tuple[bool, bool, float]:
        claim = own.claim
        is_action = claim.relation in ("subject", "antecedent") and not claim.is_copular
        # *Takes great pictures* is about the pictures, more exactly than about the camera.
        gives_way = claim.relation == "inner" or (is_action and modifiers & positions(claim.shown))
        # *The inn is a good place* is about the inn.
        gives_way = gives_way or (
            claim.relation == "modified" and positions(claim.target) <= predicates
        )
        # The target's own words have no say here, or *price* would win in every sentence.
        chance = own.chance(weights, with_words=False)
        return claim.relation == "mentioned", bool(gives_way), -chance

    kept: list[Judged] = []
    for own in sorted(likely, key=rank):
        if not any(_are_rivals(own.claim, better.claim) for better in kept):
            kept.append(own)
    found = (as_opinion(sentence, own) for own in kept)
    return tuple(sorted(found, key=lambda own: (own.opinion_end, own.target_start)))


def _are_rivals(one: Claim, other: Claim) -> bool:
    """Return whether claims share words, other than as in *the bed and the bath were good*."""
    if (one.relation, one.said) == (other.relation, other.said):
        if one.relation == "mentioned":
            return not _are_conjuncts(one.target[0], other.target[0])
        return one.relation == "antecedent"
    return not positions(one.shown).isdisjoint(positions(other.shown))


def _are_conjuncts(one: ParseNode, other: ParseNode) -> bool:
    """Return whether two nouns are joined as in *bed and bath*, or *the bed and the bath*."""
    near = {*islice(other.ancestors(), 2)}
    both = next((own for own in islice(one.ancestors(), 2) if own in near), None)
    return bool(both and both.label == "NP" and both.having(*CONJUNCTIONS))


def as_opinion(sentence: Sentence, judged: Judged) -> Opinion:
    tokens = sentence.tokens
    target, words = (sorted(positions(own)) for own in (judged.claim.target, judged.claim.shown))
    is_clitic = words[0] > 0 and tokens[words[0]].text.lower() in ("n't", "n’t", "nt")
    start, end = tokens[words[0] - is_clitic].start, tokens[words[-1]].end
    target_start, target_end = tokens[target[0]].start, tokens[target[-1]].end
    return Opinion(
        target=sentence.text[target_start:target_end],
        opinion=sentence.text[start:end],
        opinion_sentiment=judged.sentiment,
        opinion_probability=min(1.0, max(judged.polarity)),
        target_start=target_start,
        target_end=target_end,
        opinion_start=start,
        opinion_end=end,
    )
