"""Sorting a transformer's pieces into the classes that a generator chooses between."""

from collections import Counter, defaultdict

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from treewise.backend.tensors import indices, take
from treewise.core.arrays import Integers

_COMMONEST = 150
_MOST_ALONE = 400
_CLOSED_TAG = 50  # tokens for each different piece, in a tag such as PRP or MD
_LEAST_ALONE = 5
_NEIGHBOURS = 7


def classify_pieces(tagged: Counter[tuple[int, str]], vectors: Tensor) -> Integers:
    """Return each piece's class, [pieces], given how often each began a token of each tag.

    The commonest pieces, and the function words, have a class each, so that an analysis can prefer
    "themselves" to "himself". Any other piece has the class of its commonest tag. For a piece that
    never began a token, its nearest neighbours among `vectors` vote.
    """
    tags_of: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for (piece, tag), count in sorted(tagged.items()):
        tags_of[piece][tag] = count
    counts = Counter({piece: tags.total() for piece, tags in tags_of.items()})
    tag_of = {piece: tags.most_common(1)[0][0] for piece, tags in tags_of.items()}
    different, tokens = Counter(tag_of.values()), Counter[str]()
    for piece, tag in tag_of.items():
        tokens[tag] += counts[piece]

    alone = [
        piece
        for rank, (piece, count) in enumerate(counts.most_common())
        if count >= _LEAST_ALONE
        and (rank < _COMMONEST or tokens[tag_of[piece]] >= _CLOSED_TAG * different[tag_of[piece]])
    ][:_MOST_ALONE]
    seen = np.array(list(tag_of))
    names, seen_tags = np.unique(list(tag_of.values()), return_inverse=True)
    classes = _vote(vectors, seen, seen_tags)
    classes[seen] = seen_tags
    classes[alone] = len(names) + np.arange(len(alone))
    result: Integers = np.unique(classes, return_inverse=True)[1]
    return result


@torch.no_grad()
def _vote(vectors: Tensor, voters: Integers, votes: Integers) -> Integers:
    directions = functional.normalize(vectors - vectors.mean(dim=0), dim=1)
    known, winners = take(directions, voters), []
    for block in directions.split(2048):
        similarity, nearest = (block @ known.T).topk(min(_NEIGHBOURS, len(voters)), dim=1)
        tally = block.new_zeros((len(block), int(votes.max()) + 1))
        tally.scatter_add_(1, indices(votes, block)[nearest], (10 * similarity).exp())
        winners.append(tally.argmax(dim=1).cpu().numpy())
    return np.concatenate(winners)
