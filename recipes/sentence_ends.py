"""Rebuild the classifier that tells which stops end an English sentence.

python recipes/sentence_ends.py DATA

DATA holds text/, masc/, and the train/ of craft/, gum/ and mctb-en/. It takes about a minute.
"""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import cyclopts
from regression import Example, regress
from running_text import paragraphs

from treewise.text.folding import fold
from treewise.text.stop_classifier import BUNDLED, StopClassifier, bundled_classifier
from treewise.text.stops import find_stops

TREEBANKS = {"craft/train": 0.5, "gum/train": 1.0, "masc": 1.0, "mctb-en/train": 1.0}
"""The weight of each one's examples."""
LOWER_CASE_WEIGHT = 0.1
"""The weight of a copy typed with no capitals, as in chat."""
CHARACTERS_PER_CORPUS = 8_000_000
LEAST_FEATURE, PENALTY = 3, 0.3


def raw_texts(folder: Path) -> Iterator[str]:
    """Yield the beginning of each file, so that no corpus outweighs the rest."""
    for corpus in sorted(path for path in folder.iterdir() if path.is_dir()):
        files = sorted(corpus.glob("*.txt.gz"))
        for path in files:
            with gzip.open(path, "rt", encoding="utf-8") as file:
                yield fold(file.read(CHARACTERS_PER_CORPUS // len(files)))


def word_lists(folder: Path) -> dict[str, list[str]]:
    """Count how words are capitalised and stopped, where the text leaves no doubt."""
    opening, inside, bare, stopped, goes_on = (Counter[str]() for _ in range(5))
    for text in raw_texts(folder):
        opening.update(re.findall(r"""(?:[a-z]{4}[.!?]["']?\s+|\n\n)"?([A-Z][a-z]*)\b""", text))
        inside.update(re.findall(r"(?<=[a-z,])\s([A-Z][a-z]*)\b", text))
        lower = text.lower()
        bare.update(re.findall(r"\s([a-z]{2,6})(?=[\s,])", lower))
        stopped.update(re.findall(r"[\s(]([a-z]{2,6})\.(?=[\s,])", lower))
        goes_on.update(map(str.lower, re.findall(r"[\s(]([A-Za-z]{2,6})\.(?=,| [a-z\d])", text)))
    openers = {w for w, n in opening.items() if n >= 20 and n >= 4 * inside[w] and len(w) > 1}
    openers |= {"A", "I"}  # as initials, and as I, they have their capitals everywhere
    common = {w for w, n in opening.items() if n >= 3 and n >= inside[w]} - openers
    short = {w for w, n in goes_on.items() if n >= max(3, stopped[w] / 5) and stopped[w] > bare[w]}
    found = {"openers": openers, "common": common, "abbreviations": short}
    return {name: sorted(map(str.lower, words)) for name, words in found.items()}


def examples(data: Path, classifier: StopClassifier) -> Iterator[Example]:
    """Yield the features of each stop in the treebanks, whether it is an end, and its weight."""
    for folder, weight in TREEBANKS.items():
        for typed in paragraphs(data / folder):
            for change, share in ((str, 1.0), (str.lower, LOWER_CASE_WEIGHT)):
                sentences = [change(fold(sentence)) for sentence in typed]
                ends = {end - 1 for end in accumulate(len(own) + 1 for own in sentences)}
                for _, stop in find_stops(" ".join(sentences)):
                    if stop.mark:
                        yield classifier.features(stop), stop.end in ends, weight * share


def fit(cases: list[Example]) -> dict[str, float]:
    weights = regress(cases, LEAST_FEATURE, PENALTY)
    return {name: round(weight, 2) for name, weight in weights.items() if abs(weight) >= 0.05}


def save(words: dict[str, list[str]], weights: dict[str, float]) -> None:
    saved = {"words": {name: " ".join(own) for name, own in words.items()}, "weights": weights}
    BUNDLED.write_text(json.dumps(saved, indent=0) + "\n", encoding="utf-8", newline="\n")
    bundled_classifier.cache_clear()


def main(data: Path) -> None:
    words = word_lists(data / "text")
    save(words, {})  # finding the stops needs the word lists
    save(words, fit(list(examples(data, bundled_classifier()))))


if __name__ == "__main__":
    cyclopts.App(help=__doc__, default_command=main)()
