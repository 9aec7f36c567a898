"""What a generator says of words apart from their context."""

from collections.abc import Sequence

import numpy as np
import torch

from treewise.core.arrays import Floats
from treewise.core.errors import ConfigError
from treewise.lexicon.unknown import is_type, stand_in
from treewise.rnng.backbone import BackboneRNNG
from treewise.rnng.network import RNNG

_SPELLING_TRIES = 50


def spelling(generator: RNNG, words: Sequence[str], vocabulary: str | None) -> Floats:
    """Return each word's log-probability of being spelt so: all 0 with a closed vocabulary."""
    if vocabulary_mode(generator, vocabulary) == "closed" or generator.architecture.backbone:
        return np.zeros(len(words))
    if generator.vocabulary.features != "pieces":
        return generator.vocabulary.spelling_log_probs(words)
    log_probs = np.zeros(len(words))
    if rare := [k for k, word in enumerate(words) if not generator.vocabulary.knows(word)]:
        with torch.inference_mode():
            log_probs[rare] = generator.spelling_log_probs([words[k] for k in rare]).cpu().numpy()
    return log_probs


def draw_spelling(generator: RNNG, entry: str, random: np.random.Generator) -> str:
    """Return a word entry itself, or for a type a new word that would be read as that type."""
    vocabulary = generator.vocabulary
    if not is_type(entry):
        return entry
    for _ in range(_SPELLING_TRIES):
        if vocabulary.features == "pieces":
            vectors = generator.embedding.weight
            word = generator.speller.sample(entry, random, vectors, generator.words)
        else:
            word = vocabulary.speller.sample(entry, random)
        if word and word.isprintable() and vocabulary.entries[vocabulary.word_id(word)] == entry:
            return word
    return stand_in(entry)


def vocabulary_mode(generator: RNNG, requested: str | None) -> str:
    if generator.architecture.backbone and requested == "closed":
        raise ConfigError("a generator with a backbone spells out every word, so is never closed")
    return requested or ("open" if generator.architecture.open_vocabulary else "closed")


def commonest_tags(generator: RNNG, words: Sequence[str]) -> list[str]:
    return [generator.vocabulary.tags[generator.vocabulary.word_id(word)] for word in words]


def is_unknown(generator: RNNG, word: str) -> bool:
    """Return whether a word is generated as an unknown-word type. With a backbone, none is."""
    return not (generator.architecture.backbone or generator.vocabulary.knows(word))


def vocabulary_size(generator: RNNG) -> int:
    """Return how many entries, or with a backbone pieces, a generator chooses between."""
    if isinstance(generator, BackboneRNNG):
        return len(generator.backbone.model.texts)
    return generator.vocabulary.size
