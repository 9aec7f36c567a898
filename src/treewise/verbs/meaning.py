"""A class and a vector for every phrase."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from treewise.nn.levels import Floats
from treewise.phrases import Embedding, PhraseSentiment, PhraseVector, Sentiment
from treewise.recursive.classifier import NodeClassifier
from treewise.recursive.encoder import Encoded, by_tree
from treewise.recursive.scorer import TreeScorer
from treewise.recursive.skeleton import Skeleton
from treewise.text.classes import class_names, tree_label
from treewise.text.sentences import Sentence
from treewise.verbs.common import header
from treewise.verbs.margins import own_skeletons, why_unparsed
from treewise.verbs.skeletons import Parser, skeletons


def classify(
    network: NodeClassifier, parser: Parser, sentences: Sequence[Sentence]
) -> list[Sentiment]:
    """Return the likeliest class, and every class's probability, at each node."""
    results, classes, names = [], network.classes, class_names(network.classes)
    in_trees = [*map(tree_label, classes)]
    for sentence, found in _compute(network, parser, sentences, network.probabilities):
        if found is None:
            results.append(Sentiment(**header(sentence), classes=classes))
            continue
        skeleton, probabilities = found
        best, rows = probabilities.argmax(axis=1).tolist(), probabilities.tolist()
        phrases = tuple(
            PhraseSentiment(
                **place, label=classes[best[k]], name=names[best[k]], probabilities=tuple(rows[k])
            )
            for k, place in _places(sentence, skeleton)
        )
        results.append(
            Sentiment(
                **header(sentence),
                classes=classes,
                label=phrases[0].label,
                name=phrases[0].name,
                probabilities=phrases[0].probabilities,
                tree=skeleton.to_tree([in_trees[number] for number in best]),
                phrases=phrases,
            )
        )
    return results


def embed(
    network: NodeClassifier | TreeScorer, parser: Parser, sentences: Sequence[Sentence]
) -> list[Embedding]:
    """Return the vector at each node. A max-margin part finds its own trees."""
    results, encoder = [], network.encoder
    for sentence, found in _compute(network, parser, sentences, lambda t: by_tree(t, encoder)):
        places = _places(sentence, found[0]) if found else ()
        rows = found[1].tolist() if found else []
        phrases = tuple(PhraseVector(**place, vector=tuple(rows[k])) for k, place in places)
        fields = header(sentence, "" if found else why_unparsed(sentence))
        results.append(
            Embedding(**fields, vector=phrases[0].vector if found else None, phrases=phrases)
        )
    return results


def _compute(
    network: NodeClassifier | TreeScorer,
    parser: Parser,
    sentences: Sequence[Sentence],
    compute: Callable[[list[Encoded]], list[Floats]],
) -> Iterator[tuple[Sentence, tuple[Skeleton, Floats] | None]]:
    usable = [sentence for sentence in sentences if sentence.usable]
    shapes: Sequence[Skeleton | None]
    if isinstance(network, TreeScorer):
        shapes = own_skeletons(network, usable)
    else:
        shapes = skeletons(parser, usable, network.encoder.composition.reads_categories)
    values = iter(compute([network.encoder.encode(shape) for shape in shapes if shape]))
    found = ((shape, next(values)) if shape else None for shape in shapes)
    return ((sentence, next(found) if sentence.usable else None) for sentence in sentences)


def _places(sentence: Sentence, skeleton: Skeleton) -> Iterator[tuple[int, dict[str, Any]]]:
    for node in skeleton.preorder():
        first, after = skeleton.spans[node]
        start, end = sentence.tokens[first].start, sentence.tokens[after - 1].end
        yield node, {"text": sentence.text[start:end], "start": start, "end": end}
