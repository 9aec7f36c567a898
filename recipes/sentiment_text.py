"""Choose the sentences and words that the sentiment parts are to learn from.

    python recipes/sentiment_text.py DATA WORK

This follows recipes/sentences.py. It leaves everyday.txt, a sentence a line, and words.npz, a
vector and class probabilities for each word, in WORK/sentiment.
"""

import re
from argparse import Namespace
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from arguments import parse_arguments
from languages import ENCODERS, ENGLISH
from sentiment_emoji import MEANINGS, meaning
from sentiment_forest import CLASSES
from sentiment_teachers import NEGATORS, TwoClassTeacher
from torch.nn import functional

import treewise
from treewise.backend.runtime import find_device
from treewise.pretrained.encoder import PretrainedEncoder
from treewise.pretrained.word_vectors import word_vectors
from treewise.text.tokens import join_tokens, tokenize

_SENTENCES, _LENGTHS = 24_000, range(3, 21)
_WORDS, _MEANING_SIZE, _FEELING_SIZE = 39_000, 96, 32
_EVERYDAY_GENRES = ("tatoeba", "stories")
_CUES = NEGATORS | {"very", "really", "so", "too", "quite", "extremely", "rather"}
_CUES |= {"but", "though", "although", "yet", "despite", "however"}
_PERSONAL = {"i", "you", "we", "my", "our"}
_ARCHAIC = re.compile(r"\b(?:thou|thee|thy|hath|shall|upon|mr|mrs|sir)\b|;")


def typed_words(path: Path) -> list[list[str]]:
    """Return a treebank's sentences, split as they would be if they came as raw text."""
    conventions, trees = ENGLISH, treewise.read_trees(path)
    texts = (join_tokens([*map(conventions.form, own.leaves())], conventions) for own in trees)
    return [[token.text for token in tokenize(text, conventions)] for text in texts]


def appeal(line: str, genre: str, polarity: Mapping[str, float]) -> float:
    """Prefer what is everyday, has a negation, intensifier or contrast, and is not neutral."""
    line = line.lower().replace("’", "'")
    words = set(line.split())
    plain = 1.5 * (genre in _EVERYDAY_GENRES) - bool(_ARCHAIC.search(line)) - 0.05 * len(words)
    polar = max(polarity.get(word, 0) for word in words - _CUES | {""})
    return plain + bool(words & _CUES) + 0.5 * bool(words & _PERSONAL) + 3 * polar


def choose_sentences(lines: list[tuple[str, str]], polarity: Mapping[str, float]) -> list[str]:
    lines = [(line, genre) for line, genre in lines if line.count(" ") + 1 in _LENGTHS]
    random = np.random.default_rng(0)
    scores = np.array([appeal(*own, polarity) for own in lines]) + random.random(len(lines))
    return [lines[k][0] for k in random.permutation(np.argsort(-scores)[:_SENTENCES])]


def choose_words(lines: list[tuple[str, str]], treebank: Path) -> list[str]:
    """Return every emoji, the treebank's words, and the commonest others, in lower case."""
    form, counts = ENGLISH.form, Counter[str]()
    for word, count in Counter(word for line, _ in lines for word in line.split()).items():
        if (word.islower() and word.isalpha()) or count >= 100:  # most of the others are names
            counts[form(word).lower()] += count
    required = {form(word).lower() for words in typed_words(treebank) for word in words}
    common = (word for word, _ in counts.most_common())
    return [*dict.fromkeys([*MEANINGS, *sorted(required), *common])][:_WORDS]


def describe_words(words: list[str], device: torch.device) -> np.ndarray:
    """A word's vector has components of RoBERTa's input layer, and of DistilBERT's last."""
    states = TwoClassTeacher(device).read([[word] for word in words])[1]
    states -= states.mean(0)
    feelings = states @ np.linalg.eigh(states.T @ states)[1][:, ::-1][:, :_FEELING_SIZE]
    feelings /= np.sqrt(feelings.std(0))  # or the first two components would drown the rest
    encoder = PretrainedEncoder(ENCODERS["en"], 1, False, meaning)
    meanings = word_vectors(encoder, words, _MEANING_SIZE).numpy()
    return np.hstack([meanings, feelings / feelings.std()]) / 3


def classify_words(words: list[str], vectors: np.ndarray, treebank: Path) -> np.ndarray:
    """Return [words, classes], by logistic regression on the words that the treebank labels."""
    nodes = (node for tree in treewise.read_trees(treebank) for node in tree.subtrees())
    gold = {node.word: int(node.label) for node in nodes if node.word}
    known = [row for row, word in enumerate(words) if word in gold]
    inputs, classes = torch.from_numpy(vectors), torch.tensor([gold[words[row]] for row in known])
    regression = torch.nn.Linear(vectors.shape[1], len(CLASSES))
    optimizer = torch.optim.Adam(regression.parameters(), 0.05)
    for _ in range(400):
        optimizer.zero_grad()
        functional.cross_entropy(regression(inputs[known]), classes).backward()
        optimizer.step()
    return regression(inputs).softmax(1).detach().numpy()


def word_polarity(words: list[str], probabilities: np.ndarray) -> dict[str, float]:
    """Return how far each word is from neutral, from 0 to 1."""
    return dict(zip(words, (1 - probabilities[:, 2]).tolist(), strict=True))


def choose_text(arguments: Namespace) -> None:
    (folder := arguments.work / "sentiment").mkdir(exist_ok=True)
    torch.manual_seed(0)
    lines = [
        (" ".join(token.text for token in tokenize(line, ENGLISH)), path.stem[:-4])
        for path in sorted((arguments.work / "sentences").iterdir())
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    words = choose_words(lines, treebank := arguments.data / "sst" / "train.txt")
    vectors = describe_words(words, find_device(arguments.device))
    probabilities = classify_words(words, vectors, treebank)
    np.savez(
        folder / "words.npz",
        words=np.array(words),
        vectors=vectors.astype(np.float16),
        probabilities=probabilities,
    )
    sentences = choose_sentences(lines, word_polarity(words, probabilities))
    (folder / "everyday.txt").write_text("\n".join(sentences) + "\n", encoding="utf-8")
    print(f"{len(sentences):,} sentences of {len(lines):,}, such as", sentences[:8])


if __name__ == "__main__":
    choose_text(parse_arguments(__doc__))
