"""The two teachers of the sentiment parts. Both read an emoji as the words that it means.

The first, from recipes/treebank_sentiment.py, reads a sentence once and gives each phrase a class.
It often misreads a negation in a short phrase. So DistilBERT, which knows only two classes, reads
those phrases, each by itself, and chooses their side: negative or positive.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import transformers
from sentiment_emoji import MEANINGS, meaning
from sentiment_forest import PHRASE, Forest

from treewise.backend.batching import in_batches
from treewise.backend.runtime import has_bfloat16
from treewise.core.arrays import starts
from treewise.recursive.encoder import Encoded
from treewise.sentiment.classifier import NodeClassifier
from treewise.store.parts import load_part, restore_network

_DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
NEGATORS = {"not", "n't", "nt", "no", "never", "nobody", "nothing", "none", "neither", "nor"}
NEGATORS |= {"without", "hardly", "barely", "scarcely", "rarely", "few", "zero", "far", "less"}
_CUES = {*NEGATORS, *MEANINGS}
_SHORT_PHRASE, _SHORT_SENTENCE = 10, 16  # in words
_TEMPERATURE = 2  # DistilBERT is too sure
_BATCH_WORDS = 600


def _as_read(word: str) -> str:
    return "n't" if word == "nt" else meaning(word)


class TwoClassTeacher:
    """DistilBERT, as its makers fine-tuned it on the phrases of the treebank's training split."""

    def __init__(self, device: torch.device) -> None:
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(_DISTILBERT)
        network = transformers.AutoModelForSequenceClassification.from_pretrained(_DISTILBERT)
        self._network = network.to(device).eval()
        if has_bfloat16(device):
            network.bfloat16()

    @torch.inference_mode()
    def read(self, phrases: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
        """Return each phrase's log-odds of being positive, and its vector in the last layer."""

        def run(batch: list[int]) -> np.ndarray:
            texts = [" ".join(map(_as_read, phrases[k])) for k in batch]
            rows = self._tokenizer(texts, padding=True, return_tensors="pt")
            found = self._network(**rows.to(self._network.device), output_hidden_states=True)
            odds = found.logits.diff(dim=1) / _TEMPERATURE
            return torch.hstack([odds, found.hidden_states[-1][:, 0]]).float().cpu().numpy()

        sizes = [len(words) + len("".join(words)) // 8 for words in phrases]
        found = np.array(in_batches(sizes, _BATCH_WORDS, run))
        return found[:, 0], found[:, 1:]


class Teachers:
    def __init__(self, folder: Path, device: torch.device) -> None:
        large = restore_network(folder, load_part(folder), device, NodeClassifier.shaped_for)
        large.encoder.transformer.speed_up()
        self._large, self._two_class = large.eval(), TwoClassTeacher(device)

    def label(self, forest: Forest) -> Forest:
        found = np.concatenate(self._large.probabilities(self._encode(forest))) + 1e-6
        shares = _two_class_shares(forest)
        nodes = np.flatnonzero(shares)
        _, first, same = np.unique(forest.shape.keys[nodes], return_index=True, return_inverse=True)
        odds = self._two_class.read(forest.phrases(nodes[first]))[0][same]
        found[nodes] = shift_sides(found[nodes], odds, shares[nodes])
        return replace(forest, labels=np.rint(255 * found).astype(np.uint8))

    def _encode(self, forest: Forest) -> list[Encoded]:
        names = [*map(_as_read, forest.word_names)]
        entries, shape, trees = self._large.encoder.look_up(names), forest.shape, []
        for first, size in zip(starts(forest.sizes).tolist(), forest.sizes.tolist(), strict=True):
            nodes = np.arange(first, first + size)
            is_word = forest.words[nodes] != PHRASE
            children = np.column_stack([shape.left[nodes], nodes - 1]) - first
            children[is_word] = 0
            words, heights = forest.words[nodes[is_word]], shape.heights[nodes].astype(np.int32)
            sentence, pairs = [names[word] for word in words], np.zeros(size, np.int32)
            trees.append(Encoded(children, heights, pairs, entries[words], [sentence]))
        return trees


def _two_class_shares(forest: Forest) -> np.ndarray:
    """Return DistilBERT's share in choosing each node's side.

    It is 1 for a short phrase with a negation or an emoji, and 0.5 for any other short sentence.
    """
    lengths, shares = forest.shape.lengths, np.zeros(len(forest.words))
    shares[forest.roots[lengths[forest.roots] <= _SHORT_SENTENCE]] = 0.5
    shares[forest.holds(_CUES) & (lengths > 1) & (lengths <= _SHORT_PHRASE)] = 1
    return shares


def shift_sides(classes: np.ndarray, odds: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Move the log-odds of the positive side a share of the way to `odds`.

    The neutral class keeps its probability, and the two classes of a side keep their ratio.
    """
    negative, positive = classes[:, :2].sum(1), classes[:, 3:].sum(1)
    wanted = 1 / (1 + np.exp(-shares * odds - (1 - shares) * np.log(positive / negative)))
    shifted, polar = classes.copy(), negative + positive
    shifted[:, :2] *= (polar * (1 - wanted) / negative)[:, None]
    shifted[:, 3:] *= (polar * wanted / positive)[:, None]
    return shifted


def less_neutral(forest: Forest, polarity: Mapping[str, float]) -> Forest:
    """Lower the neutral class of short phrases that have an emoji, or negate a polar word.

    The first teacher takes *no complaints* to be neutral. The cut grows with the polarity of the
    phrase's most polar word, from 0 to 1, and with how sure its label is of a side.
    """
    lengths, names = forest.shape.lengths, [name.lower() for name in forest.word_names]
    nodes = np.flatnonzero(forest.holds(_CUES) & (lengths > 1) & (lengths <= _SHORT_SENTENCE))
    polar = {name: 0 if name in NEGATORS else polarity.get(name, 0) for name in names}
    most = np.array([max(polar[word.lower()] for word in own) for own in forest.phrases(nodes)])
    classes = forest.labels[nodes] / 255 + 1e-6
    negative, positive = classes[:, :2].sum(1), classes[:, 3:].sum(1)
    sureness = abs(positive - negative) / (positive + negative)
    neutral = classes[:, 2] * (1 - sureness * most) ** 2
    classes *= ((1 - neutral) / (negative + positive))[:, None]
    classes[:, 2] = neutral
    labels = forest.labels.copy()
    labels[nodes] = np.rint(255 * classes)
    return replace(forest, labels=labels)


def label_emoji(forest: Forest, words: Mapping[str, np.ndarray]) -> Forest:
    """Give each emoji its class probabilities in `words`, whatever its sentence."""
    labels = forest.labels.copy()
    for number, name in enumerate(forest.word_names):
        if name in MEANINGS:
            labels[forest.words == number] = np.rint(255 * words[name])
    return replace(forest, labels=labels)
