"""Train the sentiment part of en-large, and then that of en, after recipes/sentiment_texts.py.

    python recipes/sentiment_english.py DATA WORK --model en-large

The large part reads only some of the texts, as RoBERTa is slow. The small one learns from them all,
and from the large one's classes for every phrase. `--without` leaves sources out, for a trial.
"""

import json
from argparse import Namespace
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import sentiment_task as task
import torch
from arguments import parse_arguments
from languages import ENCODERS, ENGLISH
from sentiment_task import NEGATIVE, NEUTRAL, POSITIVE, Label, Sources, Text
from sentiment_words import spacy_vectors

from treewise import Tree
from treewise.lexicon.vocabulary import Vocabulary, build_vocabulary
from treewise.pretrained.encoder import PretrainedEncoder
from treewise.pretrained.word_vectors import word_vectors
from treewise.recursive.encoder import Encoder, RecursiveArchitecture
from treewise.recursive.indexed import IndexedTree
from treewise.recursive.normalising import STOP, Normaliser, closed, is_closed
from treewise.sentiment.classifier import NodeClassifier
from treewise.training.settings import Hyperparameters

_READ_BY_LARGE = {"clothing": 2600, "clothing-titles": 4000, "pros-cons": 7000, "goemotions": 6000}
_READ_BY_LARGE |= {"opinion-words": 4000, "clothing-praise": 1200, "emphases": 0}
_SHORT = ("restaurants", "dynasent", "uci-sentences", "pros-cons", "clothing-titles")
_JOINED = (*_SHORT, "negations", "negated-pros")  # to neutral sentences
_REPEATS = {"en-large": {"dynasent": 3, "negations": 2}}
_REPEATS["en"] = {"dynasent": 3, "negations": 3, "complaints": 2, "sst-parsed": 2}
_CHUNK = 2000
_FIXED_VECTORS, _OWN_VECTORS = 42_000, 9_000
_LARGE = RecursiveArchitecture(
    composition="tree-lstm", hidden=150, dropout=0.25, output_dropout=0.25, word_dropout=30.0,
    encoder=ENCODERS["en"], encoder_layers=11,
)  # fmt: skip
_SMALL = RecursiveArchitecture(
    composition="tree-lstm", hidden=128, dropout=0.2, output_dropout=0.1, word_dropout=10.0
)
_TEACHER = Hyperparameters(epochs=3, batch_size=96, learning_rate=0.002, optimizer="muon")
_STUDENT = Hyperparameters(epochs=3, batch_size=96, learning_rate=0.003, optimizer="muon")


def confirmed(sources: Sources) -> dict[str, Label]:
    """Return the lexicon's words, but for those that reviews often use on the other side."""
    uses = {side: Counter[str]() for side in (NEGATIVE, POSITIVE)}
    for text in (text for name in _SHORT for text in sources.get(name, ())):
        for side in (side for side in uses if {*text.label} <= {*side}):
            uses[side].update({word.lower() for word in text.tree.words})
    sides = {"".join(own.tree.words).lower(): own.label for own in sources["opinion-words"]}
    return {
        word: (1,) if side == NEGATIVE else (3,)
        for word, side in sides.items()
        if uses[side][word] >= 0.75 * (uses[NEGATIVE][word] + uses[POSITIVE][word])
    }


def label_phrases(sources: Sources) -> None:
    """Give short phrases the classes that they have in the treebank, and common words as texts.

    The treebank finds *awful*, *broken* and *useful* neutral, so there the lexicon overrules it.
    """

    def short(text: Text) -> dict[tuple[int, int], str]:
        words, spans = text.tree.words, text.tree.spans
        return {(i, j): " ".join(words[i:j]).lower() for i, j in spans if j - i <= 4}

    lexicon = confirmed(sources)
    known = dict(lexicon)
    for text in sources["sst"] + sources["sst-parsed"]:
        for span, phrase in short(text).items():
            is_polar = not lexicon.keys().isdisjoint(phrase.split())
            if is_polar and text.labels.get(span) == NEUTRAL and span != text.tree.spans[-1]:
                del text.labels[span]
            elif span in text.labels and not (is_polar and text.labels[span] == NEUTRAL):
                known[phrase] = text.labels[span]
    for text in (text for own in sources.values() for text in own):
        text.labels = {x: known[y] for x, y in short(text).items() if y in known} | text.labels
    counts = count_words([text.tree.words for name in _SHORT for text in sources.get(name, ())])
    common = [word for word, _ in counts.most_common(2500) if word in known and word.isalpha()]
    sources["words"] = [Text(IndexedTree.of(Tree("X", x)), {(0, 1): known[x]}) for x in common]


def remember(transformer: PretrainedEncoder, sentences: list[list[str]], folder: Path) -> None:
    """Have the transformer read sentences once, and keep its vectors in files."""
    folder.mkdir(exist_ok=True)
    transformer.speed_up()
    saved = {key: own for path in folder.glob("*.pt") for key, own in torch.load(path).items()}
    lacking = sorted({*map(tuple, map(closed, sentences))} - saved.keys(), key=len)
    for first in range(0, len(lacking), _CHUNK):
        transformer.remember(lacking[first : first + _CHUNK])
        torch.save(transformer.memory, folder / "partial")
        (folder / "partial").rename(folder / f"{len(saved)}.pt")
        saved |= transformer.memory or {}
    transformer.memory = saved


def count_words(sentences: list[list[str]]) -> Counter[str]:
    return Counter(word.lower() for own in sentences for word in own)


def own_words(counts: Counter[str]) -> Vocabulary:
    pairs = Counter({(word, "X"): count for word, count in counts.items()})
    least = counts.most_common(_OWN_VECTORS)[-1][1] + 1
    return build_vocabulary(pairs, features="word+type", min_count=least, conventions=ENGLISH)


def fixed_vectors(counts: Counter[str], normaliser: Normaliser) -> dict[str, np.ndarray]:
    """A word has spaCy's vector, and components of RoBERTa's. Those of the texts come first."""
    known = spacy_vectors()
    common = (word for word in known if word.isalpha() and word.islower())
    seen = (word for word, count in counts.most_common() if word in known or count > 2)
    words = [x for x in dict.fromkeys([*seen, *common]) if x not in normaliser.stand_ins]
    del words[_FIXED_VECTORS:]
    pieces = word_vectors(PretrainedEncoder(ENCODERS["en"], 1, False, str), words, 200) / 20
    table = np.stack([known.get(word, 0 * known["a"]) for word in words])
    return dict(zip(words, np.hstack([table, pieces.numpy()]), strict=True))


def train_english(arguments: Namespace) -> None:
    folder, without = arguments.work / "sentiment", tuple(arguments.without)
    normaliser = Normaliser.from_json(json.loads((folder / "stand-ins.json").read_text()), ENGLISH)
    sources, dev = task.read_sources(folder)
    sources = {x: own for x, own in sources.items() if not x.startswith(without)}
    label_phrases(sources)
    fewer = {name: own[: _READ_BY_LARGE.get(name)] for name, own in sources.items()}
    home = "-".join(("without", *without)) if without else "models"

    def sentences(*some: Sources) -> list[list[str]]:
        texts = (text for chosen in some for own in chosen.values() for text in own)
        return [own for text in texts for own in normaliser.sentences(text.tree.words)]

    def extended(some: Sources) -> Sources:
        some = {x: own * _REPEATS[arguments.model].get(x, 1) for x, own in some.items()}
        opinions = [x for name in _JOINED for x in some.get(name, ()) if len(x.tree.words) < 25]
        stop = Text(IndexedTree.of(Tree("X", STOP)), {})  # or a text would run into the next
        opinions = [
            own if is_closed(own.tree.words) else task.joined([own, stop], own.label)
            for own in opinions
        ]
        return some | {"joined": task.long_texts(opinions, some["facts"], 8000)}

    if arguments.model == "en-large":

        def large() -> NodeClassifier:
            encoder = Encoder(_LARGE, own_words(count_words(sentences(fewer))), (), (), normaliser)
            remember(encoder.transformer, sentences(fewer, dev), folder / "vectors")
            return NodeClassifier(encoder, task.CLASSES)

        task.train(f"{home}/en-large", large, extended(fewer), dev, _TEACHER, arguments)
    else:
        teacher = task.open_trained(f"{home}/en-large", arguments)
        remember(teacher.encoder.transformer, sentences(fewer), folder / "vectors")
        task.teach(teacher, [text for own in fewer.values() for text in own])
        counts = count_words(sentences(sources))
        vocabulary, vectors = own_words(counts), fixed_vectors(counts, normaliser)
        small = partial(task.with_vectors, _SMALL, vocabulary, vectors, normaliser)
        task.train(f"{home}/wide/en", small, extended(sources), dev, _STUDENT, arguments)
        task.shrink(f"{home}/wide/en", arguments.work / home / "en", len(vectors), arguments)


if __name__ == "__main__":
    models = {"choices": ("en-large", "en"), "required": True}
    left_out = {"nargs": "+", "default": (), "metavar": "SOURCE"}
    train_english(parse_arguments(__doc__, model=models, without=left_out))
