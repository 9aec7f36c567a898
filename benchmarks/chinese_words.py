"""Word F1 and speed of the Chinese segmenters, on a treebank's sentences written as raw text.

python benchmarks/chinese_words.py DATA [--trees mctb-zh/dev] [--errors] [--hold-out]

Spaces are kept only between words in Latin letters. Scoring jieba needs the `zh` extra.
"""

import argparse
import re
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from pathlib import Path

import rjieba

import treewise
from treewise.core.escapes import unescape
from treewise.text.conventions import Conventions, Segmenter
from treewise.text.tokens import tokenize

sys.path.append(str(Path(__file__).parents[1] / "recipes"))
from segmenter import harmonised, plain, train, word_spans


def read_words(folder: Path) -> list[list[str]]:
    """Return the words of each of a treebank's sentences."""
    return [[*map(unescape, tree.leaves())] for tree in treewise.read_trees(folder)]


def raw_text(words: Sequence[str]) -> str:
    """Return a sentence as it would be typed, with spaces only between words in Latin letters."""
    return re.sub("(?<![A-Za-z]) | (?![A-Za-z])", "", " ".join(words))


def word_f1(gold: Iterable[Sequence[str]], found: Iterable[Sequence[str]]) -> float:
    """Return F1 in percent. A word is right if both of its ends are."""
    pairs = [*zip(map(word_spans, gold), map(word_spans, found), strict=True)]
    return 200 * sum(len(x & y) for x, y in pairs) / sum(len(x) + len(y) for x, y in pairs)


def as_a_model_splits(segmenter: Segmenter) -> Callable[[str], list[str]]:
    conventions = Conventions(tokenizer="chinese", split_hyphens=True, segmenter=segmenter)
    return lambda text: [token.text for token in tokenize(text, conventions)]


SPLITTERS: dict[str, Callable[[str], list[str]]] = {
    "jieba alone": lambda text: [word for run in text.split() for word in rjieba.cut(run)],
    "jieba and rules": as_a_model_splits("jieba"),
    "treebank": as_a_model_splits("treebank"),
}


def show_errors(wanted: list[str], found: list[str]) -> None:
    for kind, a, b, c, d in SequenceMatcher(None, wanted, found, autojunk=False).get_opcodes():
        if kind != "equal":
            print("  wanted", *wanted[a:b], "| found", *found[c:d])


def score_unseen_domains(treebank: Path) -> None:
    paths = sorted((treebank / "train").iterdir())
    print("domain\ttreebank\tjieba and rules")
    for path in paths:
        segmenter = train([harmonised(x) for own in paths if own != path for x in read_words(own)])
        dev = [plain(words).split() for words in read_words(treebank / "dev" / path.name)]
        texts = [*map(raw_text, dev)]
        ours = [[word for run in text.split() for word in segmenter.segment(run)] for text in texts]
        jieba = map(SPLITTERS["jieba and rules"], texts)
        print(path.name, *(f"{word_f1(dev, found):.1f}" for found in (ours, jieba)), sep="\t")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder of corpora")
    options.add_argument("--trees", default="mctb-zh/dev", help="a file or folder in DATA")
    options.add_argument("--errors", action="store_true", help="show those of `treebank`")
    options.add_argument("--hold-out", action="store_true", help="train without each genre in turn")
    arguments = options.parse_args()
    if arguments.hold_out:
        return score_unseen_domains(arguments.data / "mctb-zh")
    gold = read_words(arguments.data / arguments.trees)
    texts = [*map(raw_text, gold)]
    print("segmenter\tF1\tcharacters/s")
    for name, split in SPLITTERS.items():
        split("先读词典。")  # so that loading is not timed
        began = time.process_time()
        found = [*map(split, texts)]
        speed = sum(map(len, texts)) / max(time.process_time() - began, 1e-9)
        print(name, f"{word_f1(gold, found):.2f}", f"{speed:,.0f}", sep="\t")
        if arguments.errors and name == "treebank":
            for pair in zip(gold, found, strict=True):
                show_errors(*pair)


if __name__ == "__main__":
    main()
