"""A class for every phrase."""

from collections.abc import Sequence

from treewise.core.classes import class_names, tree_label
from treewise.outcomes import header
from treewise.recursive.phrases import TreeFinder, at_every_node, phrase_places
from treewise.results import PhraseSentiment, Sentiment
from treewise.sentiment.classifier import NodeClassifier
from treewise.sentiment.structure import Parser, binary_trees
from treewise.text.sentences import Sentence


def classifier_trees(network: NodeClassifier, parser: Parser) -> TreeFinder:
    """Return the function that gives sentences the binary trees which a classifier reads."""
    categories = network.encoder.composition.reads_categories
    return lambda sentences: binary_trees(parser, sentences, categories, network.encoder.normaliser)


def classify(
    network: NodeClassifier, parser: Parser, sentences: Sequence[Sentence]
) -> list[Sentiment]:
    """Return the likeliest class, and every class's probability, at each node."""
    results, classes, names = [], network.classes, class_names(network.classes)
    in_trees = [*map(tree_label, classes)]
    find_trees = classifier_trees(network, parser)
    for sentence, found in at_every_node(
        network.encoder, sentences, find_trees, network.probabilities
    ):
        if found is None:
            results.append(Sentiment(**header(sentence), classes=classes))
            continue
        indexed, probabilities = found
        best, rows = probabilities.argmax(axis=1).tolist(), probabilities.tolist()
        phrases = tuple(
            PhraseSentiment(
                **place, label=classes[best[k]], name=names[best[k]], probabilities=tuple(rows[k])
            )
            for k, place in phrase_places(sentence, indexed)
        )
        results.append(
            Sentiment(
                **header(sentence),
                classes=classes,
                label=phrases[0].label,
                name=phrases[0].name,
                probabilities=phrases[0].probabilities,
                tree=indexed.to_tree([in_trees[number] for number in best]),
                phrases=phrases,
            )
        )
    return results
